//! What turns any model's scores into intervals and probabilities.
//!
//! It is learnt from the scores of rows that were left out, and knows nothing of the model.

mod intervals;
mod likelihood;
mod link;
mod probabilities;
mod quantiles;

pub use self::intervals::{Intervals, Miss};
pub(crate) use self::link::Link;
pub use self::probabilities::{ClassScores, Probabilities};
use self::quantiles::quantile;

/// The share of new rows that an interval is to hold.
const COVERAGE: f64 = 0.95;

/// How a model's scores are read. By default they stand as they are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Calibration {
    /// One for each quantity, or none.
    pub intervals: Vec<Intervals>,
    /// One for each quantity, or none. They hold the intervals.
    pub bounds: Vec<Bounds>,
    /// Whether the bounds hold the predictions too.
    pub bounds_predictions: bool,
    /// Of classes.
    pub probabilities: Option<Probabilities>,
    /// Of two classes, the one that sensitivity and the threshold refer to.
    pub positive: Option<usize>,
    /// The probability from which a row is called positive, in place of its likelier class.
    pub threshold: Option<f64>,
}

/// What a quantity can be.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Bounds {
    /// The least value, if there is one.
    pub lower: Option<f64>,
    /// The greatest value, if there is one.
    pub upper: Option<f64>,
}

impl Bounds {
    /// The possible value that is nearest to this one.
    pub fn hold(self, value: f64) -> f64 {
        let value = self.lower.map_or(value, |lower| value.max(lower));
        self.upper.map_or(value, |upper| value.min(upper))
    }
}

/// The threshold that finds at least the share `sensitivity` of new positive rows, on average.
///
/// `positives` holds the left-out probability and the weight of each positive row.
pub fn threshold_for(sensitivity: f64, positives: &[(f64, f64)]) -> f64 {
    let count = positives.len().max(1) as f64;
    let descending = positives.iter().map(|&(probability, weight)| (-probability, weight));
    -quantile(descending.collect(), sensitivity * (count + 1.0) / count)
}
