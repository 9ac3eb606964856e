//! What to fit, and what to leave to the estimator's choice.

use super::data::Observations;
use crate::error::Error;
use crate::kernel::Kernel;
use crate::planning::Options;

/// The bandwidth σ, or how to find it. Bandwidths are one value for all features, or one for each.
#[derive(Debug, Clone, PartialEq)]
pub enum Sigma<Bandwidths = Vec<f64>> {
    /// These.
    Fixed(Bandwidths),
    /// Shared bandwidths, of which [`Params::select`] picks one.
    Candidates(Vec<f64>),
    /// Tune one for all features.
    Shared,
    /// Tune one for each feature.
    PerFeature,
}

impl<Bandwidths> Sigma<Bandwidths> {
    /// Whether a search finds it.
    pub fn is_tuned(&self) -> bool {
        matches!(self, Self::Shared | Self::PerFeature)
    }
}

/// The penalty λ, or how to find it.
#[derive(Debug, Clone, PartialEq)]
pub enum Lambda {
    /// The best of a lattice that spans all that rounding allows.
    Auto,
    /// The best of these. The path keeps their order.
    Values(Vec<f64>),
    /// The smallest that keeps the squared norm within this cap.
    NormBound(f64),
}

/// What λ is weighed against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// The sum of squared errors, as with scikit-learn's `alpha`.
    Sum,
    /// Their mean.
    Mean,
}

/// The error that chooses λ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Select {
    /// Leaving out one row, or one group.
    Loo,
    /// Generalised cross-validation.
    Gcv,
    /// Leaving out one fold.
    Kfold {
        /// Two or more.
        folds: usize,
    },
    /// The error on the test rows, which it makes optimistic.
    Test,
}

/// Which of the given values were themselves chosen on the training rows. Intervals allow for that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct ChosenBefore {
    /// A fixed σ.
    pub sigma: bool,
    /// A single λ.
    pub lambda: bool,
}

/// The parameters of kernel ridge, before [`KernelRidge::new`](super::KernelRidge::new) checks them.
#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    /// Matérn 5/2 by default.
    pub kernel: Kernel,
    /// The linear kernel has none, and ignores this.
    pub sigma: Sigma,
    /// What the same search found earlier. It stands in for the search, which rounding can sway.
    pub pinned: Option<Vec<f64>>,
    /// Each target gets its own, and all classes share one.
    pub lambda: Lambda,
    /// What λ is weighed against.
    pub loss: Loss,
    /// Whether an unpenalised constant is fitted too.
    pub intercept: bool,
    /// Whether σ and λ apply to standardised features.
    pub standardize: bool,
    /// The error that chooses λ, and among candidates for σ.
    pub select: Select,
    /// Whether a regression keeps what intervals need: its held-out residuals and its spread.
    pub intervals: bool,
    /// How many leading eigenvalues to list.
    pub eigenvalues: usize,
    /// What was chosen on these rows before.
    pub chosen_before: ChosenBefore,
    /// The solver, the memory budget and the seed.
    pub options: Options,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            kernel: Kernel::Matern52,
            sigma: Sigma::PerFeature,
            pinned: None,
            lambda: Lambda::Auto,
            loss: Loss::Sum,
            intercept: true,
            standardize: true,
            select: Select::Loo,
            intervals: true,
            eigenvalues: 0,
            chosen_before: ChosenBefore::default(),
            options: Options::default(),
        }
    }
}

impl Params {
    /// What turns λ into the value on the Gram matrix's diagonal.
    pub(super) fn loss_scale(&self, train: Observations) -> f64 {
        if self.loss == Loss::Mean { train.total_weight() } else { 1.0 }
    }

    /// The listed values of λ, as they stand on that diagonal.
    pub(super) fn given_lambdas(&self, train: Observations) -> Vec<f64> {
        let (Lambda::Values(values), scale) = (&self.lambda, self.loss_scale(train)) else {
            return Vec::new();
        };
        values.iter().map(|value| value * scale).collect()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let all = |values: &[f64], holds: fn(f64) -> bool| {
            !values.is_empty() && values.iter().all(|&value| value.is_finite() && holds(value))
        };
        let sigmas = match &self.sigma {
            Sigma::Fixed(values) | Sigma::Candidates(values) => Some(values),
            Sigma::Shared | Sigma::PerFeature => self.pinned.as_ref(),
        };
        let (name, problem) = match (&self.lambda, self.select) {
            _ if !self.kernel.is_valid() => {
                ("kernel", "the degree must be positive, and the offset not negative")
            }
            _ if sigmas.is_some_and(|sigmas| !all(sigmas, |sigma| sigma > 0.0)) => {
                ("sigma", "σ needs positive, finite values")
            }
            _ if self.options.centres == 0 => ("centers", "Nyström needs at least one centre"),
            (Lambda::Values(values), _) if !all(values, |lambda| lambda >= 0.0) => {
                ("lambda", "λ needs finite values of 0 or more")
            }
            (&Lambda::NormBound(cap), _) if !all(&[cap], |cap| cap > 0.0) => {
                ("norm_bound", "the cap on the norm must be positive and finite")
            }
            (_, Select::Kfold { folds: ..2 }) => ("folds", "there must be at least two folds"),
            _ => return Ok(()),
        };
        Err(Error::parameter(name, problem))
    }
}
