//! Means over the rows: of the outputs, and of their slopes.

use ndarray::{Array1, Array2};

use super::{BlackBox, RowSample, set_value};
use crate::error::Error;

/// Half the step of a difference quotient, in standard deviations of its feature. It leaves about
/// eight digits, against both curvature and rounding.
pub const SLOPE_STEP: f64 = 1e-4;

impl BlackBox<'_> {
    /// The weighted mean of each output over the first `rows` of the sample.
    pub fn mean(&self, sample: &RowSample, rows: usize) -> Result<Array1<f64>, Error> {
        self.check(sample.x)?;
        let (rows, mut sum) = (sample.first_rows(rows), Array1::zeros(self.outputs));
        self.ask(
            rows.iter().copied(),
            |&row, mut copy| copy.assign(&sample.row(row)),
            |row, outputs| sum.scaled_add(sample.weight(row), &outputs),
        )?;
        Ok(sum / sample.weight_of(rows))
    }

    /// The weighted mean of each output when every sampled row has one level of a category: levels by
    /// outputs.
    pub fn means_by_level(&self, sample: &RowSample, feature: usize) -> Result<Array2<f64>, Error> {
        self.check(sample.x)?;
        let feature = &self.features[feature];
        let mut sums = Array2::zeros((feature.columns.len().max(2), self.outputs));
        self.ask(
            (0..sums.nrows()).flat_map(|level| sample.rows.iter().map(move |&row| (level, row))),
            |&(level, row), mut moved| {
                moved.assign(&sample.row(row));
                set_value(feature, &mut moved, level as f64);
            },
            |(level, row), outputs| sums.row_mut(level).scaled_add(sample.weight(row), &outputs),
        )?;
        Ok(sums / sample.weight_of(&sample.rows))
    }

    /// The weighted mean slope per unit of each of `columns`, over at most `rows` rows of the sample
    /// in which it is not blank: columns by outputs. `spreads` has each one's standard deviation.
    ///
    /// At a kink it is the mean of the slopes on either side.
    pub fn mean_slopes(
        &self,
        sample: &RowSample,
        columns: &[usize],
        spreads: &[f64],
        rows: usize,
    ) -> Result<Array2<f64>, Error> {
        self.check(sample.x)?;
        let ends = |(at, (&column, &spread)): (usize, (&usize, &f64))| {
            let filled = sample.rows.iter().filter(|&&row| !sample.x[[row, column]].is_nan());
            let filled: Vec<usize> = filled.copied().take(rows).collect();
            let total = sample.weight_of(&filled);
            filled.into_iter().flat_map(move |row| {
                let value = sample.x[[row, column]];
                let step = SLOPE_STEP * if spread > 0.0 { spread } else { 1.0 };
                let step = step.max(4.0 * f64::EPSILON * value.abs());
                let (low, high) = (value - step, value + step);
                let factor = sample.weight(row) / total / (high - low);
                [(at, row, low, None), (at, row, high, Some(factor))]
            })
        };
        let mut slopes = Array2::zeros((columns.len(), self.outputs));
        let mut below = Array1::zeros(self.outputs);
        self.ask(
            columns.iter().zip(spreads).enumerate().flat_map(ends),
            |&(at, row, value, _), mut moved| {
                moved.assign(&sample.row(row));
                moved[columns[at]] = value;
            },
            |(at, _, _, factor), outputs| match factor {
                None => below.assign(&outputs),
                Some(factor) => {
                    below -= &outputs;
                    slopes.row_mut(at).scaled_add(-factor, &below);
                }
            },
        )?;
        Ok(slopes)
    }
}
