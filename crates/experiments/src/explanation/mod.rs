//! What a model has learnt: which features matter, how each moves the prediction, and why one row
//! gets its own. All of it is found by asking the model to predict.

mod effects;
mod importance;
mod interactions;
mod numbers;
mod probe;
mod query;
mod refit;
mod shapley;
mod shuffles;
mod tables;

use std::ops::Range;

use ridgebook_core::explain::NearCopies;

pub use self::effects::{Effect, EffectCurve};
pub use self::importance::{Importance, Shuffled, ShuffledOn};
pub(crate) use self::interactions::pairs;
pub use self::interactions::{GroupCurve, Interaction, RowGroup};
pub(crate) use self::probe::Probe;
pub(crate) use self::query::cell;
pub use self::query::{ByFeature, Contribution, Influence};
pub(crate) use self::refit::Refit;
pub use self::shapley::Attribution;
pub(crate) use self::shapley::background;
pub use self::shuffles::Shuffles;
use crate::error::StageError;
use crate::findings::Findings;
use crate::trained::Trained;

/// With fewer rows, nobody misses an importance.
const FEWEST_ROWS: usize = 10;

/// What a model has learnt about one target.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Explanation {
    /// What each layer of a curve is of: the target's name, the positive class, or every class.
    pub layers: Vec<String>,
    /// Absent if no model could be made that has not seen every row.
    pub importance: Option<Importance>,
    /// The strongest first. Of a very wide table, only those of the features that matter most.
    pub effects: Vec<Effect>,
    pub spectrum: Option<Channels>,
    pub interactions: Vec<Interaction>,
    /// How many features the model has.
    pub features: usize,
}

/// Many neighbouring features that are near-copies, as the channels of an instrument are.
#[derive(Debug, Clone, PartialEq)]
pub struct Channels {
    /// Their positions among the features.
    pub channels: Range<usize>,
    pub labels: Vec<String>,
    /// Each channel's mean and standard deviation.
    pub moments: Vec<(f64, f64)>,
}

/// Explains each target, and adds the tables.
pub(crate) fn explain(
    trained: &Trained,
    findings: &mut Findings,
) -> Result<Vec<Explanation>, StageError> {
    let (input, features) = (trained.train_input(), &trained.data.encoder.features);
    let probe = Probe::new(trained, input.view())?;
    let (studied, copies) = (probe.studied()?, near_copies(trained));
    let importance = importance::measure(&probe, &studied, &copies)?;
    if importance[0].is_none() && trained.refit.is_some() && trained.data.train.len() >= FEWEST_ROWS
    {
        let note = "The model could not be fitted again on fewer rows, so it has no importance. A \
                    test set or `cv` gives it.";
        findings.notes.push(note.to_owned());
    }
    // A forecast shows what time does as its parts, where no coarse curve could follow a cycle.
    let time = trained.model.fitted.time(features);
    let curved: Vec<usize> = studied.iter().copied().filter(|&at| Some(at) != time).collect();
    let effects = effects::measure(&probe, &curved)?;
    let mut interactions = interactions::measure(&probe)?.into_iter();
    let spectrum = copies.spectrum.map(|channels| Channels {
        labels: features[channels.clone()].iter().map(|one| one.label.clone()).collect(),
        moments: features[channels.clone()].iter().map(|one| (one.mean, one.std_dev)).collect(),
        channels,
    });
    let of_target = |(target, (importance, effects))| Explanation {
        layers: probe.layers(target).map(|output| probe.name_of(output).to_owned()).collect(),
        importance,
        effects,
        spectrum: spectrum.clone(),
        interactions: interactions.next().unwrap_or_default(),
        features: features.len(),
    };
    let all: Vec<_> = importance.into_iter().zip(effects).enumerate().map(of_target).collect();
    tables::add(findings, trained, &all)?;
    Ok(all)
}

/// Among rows from all over the file, so that every fold of a data set finds the same ones. No
/// target has a part in this.
fn near_copies(trained: &Trained) -> NearCopies {
    const ROWS: usize = 500;
    const CELLS: usize = 1 << 20;
    let data = trained.data;
    let sides = || [&data.train].into_iter().chain(&data.test);
    let lines = || sides().flat_map(|rows| rows.lines.iter().copied());
    let wanted = (CELLS / data.encoder.width()).clamp(50, ROWS);
    // A stride could fall in step with a design that repeats. Golden-ratio hashing cannot.
    let bar = (u64::MAX / lines().count() as u64).saturating_mul(wanted as u64);
    let is_taken = |line: u64| line.wrapping_mul(0x9e37_79b9_7f4a_7c15) <= bar;
    let rows = sides().flat_map(|rows| rows.x.rows().into_iter().zip(&rows.lines));
    let cells: Vec<f64> =
        rows.filter(|&(_, &line)| is_taken(line)).flat_map(|(row, _)| row).copied().collect();
    let shape = (cells.len() / data.encoder.width(), data.encoder.width());
    let x = ndarray::ArrayView2::from_shape(shape, &cells).expect("whole rows were taken");
    NearCopies::find(x, &trained.model.feature_columns())
}
