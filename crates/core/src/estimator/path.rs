//! The fits along the λ path, and the one that is selected.

use std::ops::Range;

use super::params::Select;
use super::precision::Precision;

/// The path of one target, or of all classes together.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// The columns of y.
    pub columns: Range<usize>,
    /// In the order in which the values of λ were given, or else ascending.
    pub points: Vec<PathPoint>,
    /// The position of the chosen point.
    pub selected: usize,
    /// The position that the held-out error would choose.
    pub best_held_out: Option<usize>,
}

impl Path {
    /// The chosen point.
    pub fn point(&self) -> &PathPoint {
        &self.points[self.selected]
    }
}

/// The fit at one λ. Classes add their norms and average their errors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PathPoint {
    /// On the scale of the [`Loss`](super::Loss).
    pub lambda: f64,
    /// αᵀKα.
    pub rkhs_norm_sq: f64,
    /// The trace of the hat matrix, in which an intercept counts as one.
    pub effective_dimension: f64,
    /// The weighted mean squared residual.
    pub train_mse: f64,
    /// Leave-one-out or k-fold. Absent where rounding decides a refit.
    pub held_out_mse: Option<f64>,
    /// Absent for a fit that interpolates.
    pub gcv: Option<f64>,
    /// Absent without test rows.
    pub test_mse: Option<f64>,
    /// How many digits of these numbers rounding leaves.
    pub precision: Precision,
}

impl PathPoint {
    pub(super) fn error(&self, rule: Select) -> Option<f64> {
        match rule {
            Select::Loo | Select::Kfold { .. } => self.held_out_mse,
            Select::Gcv => self.gcv,
            Select::Test => self.test_mse,
        }
    }

    /// The rounding noise of that error.
    pub(super) fn noise(&self, rule: Select) -> f64 {
        self.precision.squared_noise(self.error(rule).unwrap_or(0.0), 1.0)
    }
}
