//! Fitted functions, ready for new rows.

use ndarray::{Array2, ArrayView2};

use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::kernel::ScaledKernel;
use crate::low_rank::CentreFactor;
use crate::points::Points;

/// One or more fitted functions. It needs nothing else to predict.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictor {
    pub(crate) kernel: ScaledKernel,
    pub(crate) expansion: Expansion,
    pub(crate) shortcut: Option<Shortcut>,
}

/// The same functions on a few centres. They are exact wherever the centres span the kernel at
/// the query, which is among the training rows but not far from them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Shortcut {
    pub factor: CentreFactor,
    pub expansion: Expansion,
}

impl Shortcut {
    /// Evaluates `queries`, asking `in_full` for those that the centres do not span.
    pub fn evaluate(
        &self,
        queries: &Points,
        in_full: impl FnOnce(&Points) -> Array2<f64>,
    ) -> Array2<f64> {
        let mut values = self.expansion.evaluate(queries);
        let missed = self.factor.misses(&self.expansion.features, queries);
        let missed: Vec<usize> = missed.into_iter().map(|(row, _)| row).collect();
        if !missed.is_empty() {
            let exact = in_full(&queries.select(&missed));
            missed
                .iter()
                .zip(exact.rows())
                .for_each(|(&row, exact)| values.row_mut(row).assign(&exact));
        }
        values
    }
}

impl Predictor {
    /// The functions' values, rows by functions.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        if !x.iter().all(|value| value.is_finite()) {
            return Err(Error::Invalid("x must be finite"));
        }
        finite(self.evaluate(&self.kernel.map.apply(x)?))
    }

    pub(crate) fn evaluate(&self, queries: &Points) -> Array2<f64> {
        match &self.shortcut {
            Some(shortcut) => shortcut.evaluate(queries, |missed| self.expansion.evaluate(missed)),
            None => self.expansion.evaluate(queries),
        }
    }

    /// About how many kernel values one prediction costs. A line counts as one.
    pub fn term_count(&self) -> usize {
        let all = self.expansion.features.len();
        match (&self.expansion.features, &self.shortcut) {
            (Features::Columns { .. }, _) => 1,
            (_, None) => all,
            // A query is checked against the centres, and now and then they do not span it.
            (_, Some(Shortcut { expansion, .. })) => {
                let centres = expansion.features.len();
                2 * centres + centres.pow(2) / 16 + all / 16
            }
        }
    }

    /// The kernel, about the origin that the fit uses.
    pub fn kernel(&self) -> &ScaledKernel {
        &self.kernel
    }

    /// Each function's b.
    pub fn intercepts(&self) -> &[f64] {
        &self.expansion.intercepts
    }

    /// For the linear kernel: the slopes in the units of x, columns by functions, and each
    /// function's value at x = 0.
    pub fn line(&self) -> Option<(Array2<f64>, Vec<f64>)> {
        let Features::Columns { .. } = self.expansion.features else { return None };
        let weights = self.expansion.coefficients.t();
        let coordinates = self.kernel.map.coordinates.iter();
        let zero: ndarray::Array1<f64> = coordinates.map(|c| c.at(0.0)).collect();
        let intercepts = zero.dot(&weights) + ndarray::aview1(self.intercepts());
        Some((self.by_column(weights.to_owned()), intercepts.to_vec()))
    }

    /// Turns slopes by coordinate into slopes by column of x.
    fn by_column(&self, slopes: Array2<f64>) -> Array2<f64> {
        let mut by_column = Array2::zeros((self.kernel.map.width, slopes.ncols()));
        for (slopes, c) in slopes.rows().into_iter().zip(&self.kernel.map.coordinates) {
            by_column
                .row_mut(c.column)
                .zip_mut_with(&slopes, |sum, slope| *sum += slope / c.bandwidth);
        }
        by_column
    }
}

pub(crate) fn finite(values: Array2<f64>) -> Result<Array2<f64>, Error> {
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Error::FarRow) }
}
