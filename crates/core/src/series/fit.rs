//! What a forecaster finds.

use std::ops::Range;
use std::sync::Arc;

use super::{Horizon, Naive, Period, SeriesModel, SeriesPoint};
use crate::estimator::Precision;

/// What the search found for one target, to three digits. Rounding can sway a search, so keep this
/// to repeat a fit exactly.
#[derive(Debug, Clone, PartialEq)]
pub struct Tuned {
    /// Whether the target's logarithm is fitted.
    pub in_logs: bool,
    /// The noise, and the weight of each kernel.
    pub weights: Vec<f64>,
    /// Of the kernel that holds the features' interactions.
    pub bandwidths: Vec<f64>,
}

/// A fitted model, with what was learnt about its rows.
#[derive(Debug, Clone)]
pub struct SeriesFit {
    /// It forecasts from the last row of each series.
    pub model: Arc<SeriesModel>,
    /// The columns of each feature that tells the series apart.
    pub keys: Vec<Range<usize>>,
    /// The rows of each series, in order of time.
    pub series: Vec<Vec<usize>>,
    /// The usual gap between two times, in their own units.
    pub step: f64,
    /// The cycles that the rows cover, each with its length in steps.
    pub cycles: Vec<(Period, f64)>,
    /// One for each column of y.
    pub targets: Vec<TargetFit>,
}

/// What a fit says about one target.
#[derive(Debug, Clone)]
pub struct TargetFit {
    /// The forecasts of training rows from earlier origins, the nearest first.
    pub horizons: Vec<Horizon>,
    /// The later four fifths of each series, each fifth forecast from its start: rows, ascending,
    /// with their forecasts. The rows are the same for every target.
    pub unseen: Vec<(usize, f64)>,
    /// What the band was multiplied by to hold them.
    pub widening: f64,
    /// The forecasts to beat.
    pub naive: Naive,
    /// With λ ascending, if it was asked for.
    pub path: Vec<SeriesPoint>,
    /// How many digits of a forecast rounding leaves.
    pub precision: Precision,
}
