//! A weighted sum of base kernels, each on some coordinates of the mapped rows.

use std::ops::Range;

use super::base::Kernel;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Term {
    pub weight: f64,
    pub kernel: Kernel,
    pub coordinates: Range<usize>,
}

impl Term {
    /// Turns sums of the metric into values of the term.
    pub fn profile(&self, sums: &mut [f64]) {
        self.kernel.profile(sums);
        self.weigh(sums);
    }

    /// Turns sums of the metric into the derivative of [`Self::profile`] there.
    pub fn slope(&self, sums: &mut [f64]) {
        self.kernel.slope(sums);
        self.weigh(sums);
    }

    fn weigh(&self, values: &mut [f64]) {
        if self.weight != 1.0 {
            values.iter_mut().for_each(|value| *value *= self.weight);
        }
    }
}

/// At least one term. No two share a coordinate.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Terms(pub Vec<Term>);

impl Terms {
    pub fn is_stationary(&self) -> bool {
        self.0.iter().all(|term| term.kernel.is_stationary())
    }

    /// Whether the sum is the plain dot product of the points.
    pub fn is_linear(&self) -> bool {
        self.0.iter().all(|term| term.kernel == Kernel::Linear && term.weight == 1.0)
    }

    /// k(x, x).
    pub fn diagonal(&self, point: &[f64]) -> f64 {
        let own =
            |term: &Term| term.weight * term.kernel.diagonal(&point[term.coordinates.clone()]);
        self.0.iter().map(own).sum()
    }
}
