//! A calibration as plain data.

use serde::{Deserialize, Serialize};

use super::convert::ensure;
use super::{Intervals, Model};
use crate::calibration::{self as live, Bounds, Link};
use crate::error::Error;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calibration {
    pub intervals: Vec<Reaches>,
    /// Each quantity's lower and upper bound.
    pub bounds: Vec<[Option<f64>; 2]>,
    pub bounds_predictions: bool,
    pub probabilities: Option<Logits>,
    pub positive: Option<usize>,
    pub threshold: Option<f64>,
}

/// How far an interval reaches per unit of spread, at some predictions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reaches {
    pub knots: Vec<f64>,
    pub below: Vec<f64>,
    pub above: Vec<f64>,
    pub piles: [Option<f64>; 2],
    pub least_spread: f64,
}

/// An offset for each class, plus a piecewise linear function of its score that is 0 at `origin`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logits {
    pub offsets: Vec<f64>,
    pub origin: f64,
    pub knots: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Calibration {
    /// What a model holds itself, in a file that has no calibration.
    pub fn within(model: &Model) -> Self {
        let Model::KernelRidge { intervals: Some(intervals), .. } = model else {
            return Self::default();
        };
        let (Intervals::Neighbours { scales, .. } | Intervals::Leverage { scales, .. }) = intervals;
        let even = |&scale: &f64| Reaches::from(&live::Intervals::even(scale));
        Self { intervals: scales.iter().map(even).collect(), ..Self::default() }
    }

    /// The calibration of a model whose scores have so many `columns`.
    pub fn live(self, columns: usize) -> Result<live::Calibration, Error> {
        let Self { intervals, bounds, bounds_predictions, probabilities, positive, threshold } =
            self;
        ensure([intervals.len(), bounds.len()].iter().all(|count| [0, columns].contains(count)))?;
        ensure(positive.is_none_or(|class| class < 2 && columns == 1))?;
        let intervals =
            intervals.into_iter().map(|Reaches { knots, below, above, piles, least_spread }| {
                ensure(!knots.is_empty() && [below.len(), above.len()] == [knots.len(); 2])?;
                Ok(live::Intervals { knots, reaches: [below, above], piles, least_spread })
            });
        let probabilities = probabilities.map(|Logits { offsets, origin, knots, slopes }| {
            ensure(offsets.len() == columns.max(2) && slopes.len() == knots.len() + 1)?;
            Ok::<_, Error>(live::Probabilities { link: Link { origin, knots, slopes }, offsets })
        });
        Ok(live::Calibration {
            intervals: intervals.collect::<Result<_, Error>>()?,
            bounds: bounds.into_iter().map(|[lower, upper]| Bounds { lower, upper }).collect(),
            probabilities: probabilities.transpose()?,
            bounds_predictions,
            positive,
            threshold,
        })
    }
}

impl From<&live::Intervals> for Reaches {
    fn from(intervals: &live::Intervals) -> Self {
        let live::Intervals { knots, reaches: [below, above], piles, least_spread } =
            intervals.clone();
        Self { knots, below, above, piles, least_spread }
    }
}

impl From<&live::Calibration> for Calibration {
    fn from(calibration: &live::Calibration) -> Self {
        let logits = |live::Probabilities { link: Link { origin, knots, slopes }, offsets }| {
            Logits { offsets, origin, knots, slopes }
        };
        Self {
            intervals: calibration.intervals.iter().map(Reaches::from).collect(),
            bounds: calibration.bounds.iter().map(|bounds| [bounds.lower, bounds.upper]).collect(),
            bounds_predictions: calibration.bounds_predictions,
            probabilities: calibration.probabilities.clone().map(logits),
            positive: calibration.positive,
            threshold: calibration.threshold,
        }
    }
}
