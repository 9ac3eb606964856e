//! The rows that stand for a table.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::value_of;
use crate::error::Error;
use crate::estimator::FeatureColumns;
use crate::random::{Purpose, Stream};

/// More rows would change no picture, and would take longer to sort than to predict.
const MOST_ROWS: usize = 5000;

/// A table, and up to 5,000 of its rows in random order, so that any first few are a sample too.
#[derive(Debug, Clone)]
pub struct RowSample<'a> {
    pub(super) x: ArrayView2<'a, f64>,
    weights: Option<&'a [f64]>,
    pub(super) rows: Vec<usize>,
    /// Whether it stands for every row of `x`, or only for a part that was selected.
    pub(super) is_whole: bool,
    seed: u64,
}

impl<'a> RowSample<'a> {
    /// Draws from the rows of `x`, whose `weights` are positive.
    pub fn new(
        x: ArrayView2<'a, f64>,
        weights: Option<&'a [f64]>,
        seed: u64,
    ) -> Result<Self, Error> {
        if x.is_empty() || weights.is_some_and(|weights| weights.len() != x.nrows()) {
            return Err(Error::Invalid("a sample needs rows, and a weight for each"));
        }
        let rows = Stream::new(seed, Purpose::Effects).choose(x.nrows(), MOST_ROWS);
        Ok(Self { x, weights, rows, is_whole: true, seed })
    }

    /// Another draw from the table, of at most `count` rows.
    #[must_use]
    pub fn redrawn(&self, count: usize) -> Self {
        let rows = Stream::new(self.seed, Purpose::Effects).choose(self.x.nrows(), count.max(1));
        Self { rows, is_whole: true, ..*self }
    }

    /// The sampled rows in which a feature has a `wanted` value, if there are any.
    pub fn with(&self, feature: &FeatureColumns, wanted: impl Fn(f64) -> bool) -> Option<Self> {
        let rows = self.rows.iter().copied().filter(|&row| wanted(self.value(feature, row)));
        let rows: Vec<usize> = rows.collect();
        (!rows.is_empty()).then_some(Self { rows, is_whole: false, ..*self })
    }

    /// A feature's value in each of the first `count` sampled rows.
    pub fn values(&self, feature: &FeatureColumns, count: usize) -> Vec<f64> {
        self.first_rows(count).iter().map(|&row| self.value(feature, row)).collect()
    }

    /// The first `count` sampled rows, or all of them.
    pub(super) fn first(&self, count: usize) -> Array2<f64> {
        self.x.select(Axis(0), self.first_rows(count))
    }

    pub(super) fn first_rows(&self, count: usize) -> &[usize] {
        &self.rows[..count.clamp(1, self.rows.len())]
    }

    pub(super) fn row(&self, row: usize) -> ArrayView1<'_, f64> {
        self.x.row(row)
    }

    pub(super) fn value(&self, feature: &FeatureColumns, row: usize) -> f64 {
        value_of(feature, self.row(row))
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub(super) fn weight_of(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weight(row)).sum()
    }

    /// As many rows as were sampled, each as often as its weight makes it, in a new order.
    pub(super) fn resampled(&self) -> Vec<usize> {
        // A row is taken each time the running weight passes a mark.
        let step = self.weight_of(&self.rows) / self.rows.len() as f64;
        let (mut seen, mut rows) = (0.0, Vec::new());
        for &row in &self.rows {
            seen += self.weight(row);
            rows.resize(((seen / step + 0.5) as usize).max(rows.len()), row);
        }
        Stream::new(!self.seed, Purpose::Effects).shuffle(&mut rows);
        rows
    }

    /// The mean and the standard deviation of a column's filled cells in the first few hundred rows.
    pub(super) fn moments(&self, column: usize) -> (f64, f64) {
        let cells = self.first_rows(500).iter().map(|&row| self.x[[row, column]]);
        let cells: Vec<f64> = cells.filter(|cell| !cell.is_nan()).collect();
        let (count, first) = (cells.len().max(1) as f64, cells.first().copied().unwrap_or(0.0));
        let mean = first + cells.iter().map(|cell| cell - first).sum::<f64>() / count;
        let norm = cells.iter().fold(0.0, |norm: f64, cell| norm.hypot(cell - mean));
        (mean, norm / count.sqrt())
    }
}
