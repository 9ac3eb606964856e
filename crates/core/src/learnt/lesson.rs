//! What was learnt, in few bytes. Learning does not repeat to the digit on another machine, but the
//! fit that follows from a lesson does.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::map::{Map, Part};
use super::response::Scale;
use crate::stored::BaseKernel;

/// The maps and shares that a [`Learner`](super::Learner) found on some rows. It holds only for
/// those rows and that seed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// The members of each target.
    pub(super) targets: Vec<Members>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Members {
    pub kernels: Vec<Taught>,
    /// The per cent of the additive member, which needs no more than that to be fitted again.
    pub additive: u8,
}

impl Members {
    pub fn total(&self) -> f64 {
        self.kernels.iter().map(|own| own.percent).chain([self.additive]).map(f64::from).sum()
    }
}

/// One member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Taught {
    pub percent: u8,
    pub scale: Scale,
    /// The map that was learnt without each fold.
    pub folds: Vec<RoundedMap>,
    /// The final map, unless that is the mean of those.
    pub whole: Option<RoundedMap>,
}

/// A map in small whole numbers: logarithms in 64ths, and mixing in 128ths.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RoundedMap {
    lambda: i16,
    parts: Vec<RoundedPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RoundedPart {
    kernel: BaseKernel,
    weight: i16,
    /// Each less the one before it.
    slopes: Vec<i16>,
    mixing: Vec<i16>,
}

fn round_log(value: f64) -> i16 {
    (64.0 * value.ln().clamp(-200.0, 200.0)).round() as i16
}

fn from_log(steps: i16) -> f64 {
    (f64::from(steps) / 64.0).exp()
}

impl RoundedMap {
    pub fn new(map: &Map) -> Self {
        let step = |last: &mut i16, &slope: &f64| {
            let log = round_log(slope);
            Some(log - std::mem::replace(last, log))
        };
        let part = |part: &Part| RoundedPart {
            kernel: part.kernel.into(),
            weight: round_log(part.weight),
            slopes: part.slopes.iter().scan(0, step).collect(),
            mixing: part.mixing.iter().map(|entry| (128.0 * entry).round() as i16).collect(),
        };
        Self { lambda: round_log(map.lambda), parts: map.parts.iter().map(part).collect() }
    }

    pub fn map(&self) -> Map {
        let slope = |log: &mut i16, &step: &i16| {
            *log = log.saturating_add(step);
            Some(from_log(*log))
        };
        let part = |part: &RoundedPart| Part {
            kernel: part.kernel.into(),
            weight: from_log(part.weight),
            slopes: part.slopes.iter().scan(0, slope).collect(),
            mixing: part.mixing.iter().map(|&entry| f64::from(entry) / 128.0).collect(),
        };
        Map { parts: self.parts.iter().map(part).collect(), lambda: from_log(self.lambda) }
    }

    fn shape(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.mixing.len()).collect()
    }
}

impl Taught {
    pub fn final_map(&self) -> Map {
        match (&self.whole, &self.folds[..]) {
            (Some(only), _) | (None, [only]) => only.map(),
            (None, folds) => Map::mean(&folds.iter().map(RoundedMap::map).collect::<Vec<_>>()),
        }
    }
}

impl Lesson {
    /// Whether it can be one of a table with this basis, and so many targets and folds.
    pub(super) fn suits(&self, basis: &Basis, targets: usize, folds: usize) -> bool {
        let suits = |member: &Taught| {
            let mut maps = member.folds.iter().chain(&member.whole);
            member.folds.len() == folds
                && member.percent > 0
                && maps.all(|map| map.map().suits(basis) && map.shape() == member.folds[0].shape())
        };
        self.targets.len() == targets
            && self
                .targets
                .iter()
                .all(|members| members.total() > 0.0 && members.kernels.iter().all(suits))
    }
}
