//! What every solver does, and what some offer besides.

use faer::Mat;
use ndarray::Array2;

use crate::choice::{Choice, Mode, Summary};
use crate::error::Error;
use crate::holdout::{ErrorSums, Holdout};
use crate::points::Points;
use crate::predictor::Predictor;
use crate::problem::Weighted;
use crate::progress::Progress;

/// The share of the rounding scale from which λ keeps five digits of a fit.
pub(crate) const SAFE_LAMBDA: f64 = 1e-11;

/// The solver that was used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Solver {
    /// The whole Gram matrix.
    Dense,
    /// A factor that reproduces the Gram matrix to rounding.
    LowRank,
    /// An approximation on a subset of the rows.
    Nystrom,
}

impl Solver {
    /// `dense`, `low_rank` or `nystrom`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dense => "dense",
            Self::LowRank => "low_rank",
            Self::Nystrom => "nystrom",
        }
    }

    /// Whether its fits differ from the exact ones by more than rounding.
    pub fn is_approximate(self) -> bool {
        self == Self::Nystrom
    }
}

/// A factorised `problem`. Every call gets that same problem, and choices that it resolves.
pub(crate) trait Solve: Send + Sync {
    fn kind(&self) -> Solver;

    /// The size against which the Gram matrix was rounded.
    fn rounding_scale(&self) -> f64;

    fn safe_lambda(&self) -> f64 {
        SAFE_LAMBDA * self.rounding_scale()
    }

    /// Whether rounding leaves the fit at `lambda` determined.
    fn resolves(&self, lambda: f64) -> bool;

    /// The relative error of the fit at `lambda`.
    fn rounding(&self, lambda: f64) -> f64;

    /// The error of αᵀKα beyond that, for a fit with this sum of squared residuals.
    fn norm_noise(&self, _lambda: f64, _squares: f64) -> f64 {
        0.0
    }

    fn summaries(&self, problem: &Weighted, choices: &[Choice]) -> Vec<Summary>;

    /// α, rows by choices.
    fn alpha(&self, problem: &Weighted, choices: &[Choice]) -> Mat<f64>;

    fn predictor(&self, problem: &Weighted, choices: &[Choice]) -> Predictor;

    /// How far the fit at one `query` moves with each row's target, beyond that row's share of the mean.
    fn target_weights(&self, problem: &Weighted, lambda: f64, query: &Points) -> Vec<f64>;

    /// The fits' values, queries by choices. Work beyond the solver's footprint may take `scratch` bytes.
    fn evaluate(
        &self,
        problem: &Weighted,
        choices: &[Choice],
        queries: &Points,
        _scratch: u64,
    ) -> Array2<f64> {
        self.predictor(problem, choices).evaluate(queries)
    }

    fn spectrum(&self) -> Option<&dyn Spectrum> {
        None
    }

    fn exact_holdout(&self) -> Option<&dyn ExactHoldout> {
        None
    }
}

/// The eigenvalues of the Gram matrix, and fits in its eigenvectors.
pub(crate) trait Spectrum {
    /// Descending. Those past the rank may be left out.
    fn leading_eigenvalues(&self, count: usize) -> Vec<f64>;

    fn modes(&self, problem: &Weighted, choice: Choice, row: usize) -> Vec<Mode>;
}

/// The residuals of refits, without refitting.
pub(crate) trait ExactHoldout {
    fn held_out(
        &self,
        problem: &Weighted,
        choices: &[Choice],
        holdout: &Holdout,
        sums: &mut ErrorSums,
        progress: &dyn Progress,
    ) -> Result<(), Error>;
}
