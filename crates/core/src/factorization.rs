//! One factorisation, from which every λ and every target follows.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::choice::{Choice, HeldOutErrors, Mode, Summary};
use crate::error::Error;
use crate::holdout::{ErrorSums, Holdout};
use crate::kernel::ScaledKernel;
use crate::matrix::to_array;
use crate::planning::{Dimensions, Options, factorise};
use crate::predictor::Predictor;
use crate::problem::{Problem, Weighted};
use crate::progress::Progress;
use crate::solver::{Solve, Solver};

/// A problem's Gram matrix in a form that makes each further λ cheap.
pub struct Factorization {
    problem: Weighted,
    solver: Box<dyn Solve>,
    centres: Option<usize>,
    scratch: u64,
    /// How many fits are worked on at a time.
    batch: usize,
}

impl Factorization {
    /// Factorises `problem` under `kernel`.
    pub fn new(
        problem: Problem,
        kernel: &ScaledKernel,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let problem = Weighted::new(problem, kernel)?;
        let (solver, footprint) = factorise(&problem, options, progress)?;
        let scratch = options.memory.saturating_sub(footprint.fixed);
        let batch = (scratch / 2 / footprint.per_fit).max(1) as usize;
        Ok(Self {
            centres: options.fallback(Dimensions::of(&problem)).0,
            problem,
            solver,
            scratch,
            batch,
        })
    }

    /// The bytes of the budget that the factorisation leaves for work on it. Its own methods use up
    /// to half, so that their results can have the rest.
    pub fn scratch(&self) -> u64 {
        self.scratch
    }

    /// The solver that was used.
    pub fn solver(&self) -> Solver {
        self.solver.kind()
    }

    /// The number of Nyström centres that were allowed, of which equal ones count once in the fit.
    pub fn centres(&self) -> Option<usize> {
        self.centres.filter(|_| self.solver().is_approximate())
    }

    /// About the largest eigenvalue. The eigenvalues are known to a few ε of this.
    pub fn rounding_scale(&self) -> f64 {
        self.solver.rounding_scale()
    }

    /// A λ from which on rounding leaves at least five digits of any fit.
    pub fn safe_lambda(&self) -> f64 {
        self.solver.safe_lambda()
    }

    /// The relative error that rounding may cause in a fit at `lambda`.
    pub fn rounding(&self, lambda: f64) -> f64 {
        self.solver.rounding(lambda).min(1.0)
    }

    /// What the solver's own rounding adds to αᵀKα of a fit with this training error.
    pub(crate) fn norm_noise(&self, lambda: f64, train_mse: f64) -> f64 {
        self.solver.norm_noise(lambda, self.problem.total_weight * train_mse)
    }

    /// Each fit's norm, effective dimension and training error.
    pub fn summaries(&self, choices: &[Choice]) -> Result<Vec<Summary>, Error> {
        self.check(choices)?;
        Ok(self.solver.summaries(&self.problem, choices))
    }

    /// The fitted functions, one for each choice.
    pub fn predictor(&self, choices: &[Choice]) -> Result<Predictor, Error> {
        self.check(choices)?;
        Ok(self.solver.predictor(&self.problem, choices))
    }

    /// As [`Self::predictor`] and [`Predictor::predict`], in bounded memory however many the choices.
    pub fn predict(&self, choices: &[Choice], x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.check(choices)?;
        let queries = self.problem.kernel.map.apply(x)?;
        let evaluate =
            |some: &[Choice]| self.solver.evaluate(&self.problem, some, &queries, self.scratch / 2);
        if choices.len() <= self.batch {
            return Ok(evaluate(choices));
        }
        let mut values = Array2::zeros((x.nrows(), choices.len()));
        for (mut values, some) in
            values.axis_chunks_iter_mut(Axis(1), self.batch).zip(choices.chunks(self.batch))
        {
            values.assign(&evaluate(some));
        }
        Ok(values)
    }

    /// The coefficients of f = Σ αᵢ k(xᵢ, ·), rows by choices. For Nyström only the centres have any.
    pub fn alpha(&self, choices: &[Choice]) -> Result<Array2<f64>, Error> {
        self.check(choices)?;
        let alpha = self.solver.alpha(&self.problem, choices);
        match alpha.is_all_finite() {
            true => Ok(to_array(alpha.as_ref())),
            false => Err(Error::Singular { lambda: 0.0, floor: self.safe_lambda() }),
        }
    }

    /// The weights wᵢ with which the fit at `lambda` is Σ wᵢ yᵢ at the `query`, whatever the targets.
    pub fn target_weights(&self, lambda: f64, query: ArrayView1<f64>) -> Result<Vec<f64>, Error> {
        self.check(&[Choice { lambda, target: 0 }])?;
        let problem = &self.problem;
        let query = problem.kernel.map.apply(query.insert_axis(Axis(0)))?;
        let mut weights = self.solver.target_weights(problem, lambda, &query);
        for (weight, s) in weights.iter_mut().zip(&problem.root_weights) {
            *weight += f64::from(problem.intercept) * s * s / problem.total_weight;
        }
        if weights.iter().all(|weight| weight.is_finite()) {
            Ok(weights)
        } else {
            Err(Error::FarRow)
        }
    }

    /// The exact errors of refits that each leave out one group of `holdout`.
    ///
    /// The refits estimate the intercept again, and keep λ and any Nyström centres.
    pub fn held_out(
        &self,
        choices: &[Choice],
        holdout: &Holdout,
        keep_residuals: bool,
        progress: &dyn Progress,
    ) -> Result<HeldOutErrors, Error> {
        self.check(choices)?;
        if holdout.row_count() != self.problem.len() || holdout.groups().len() < 2 {
            return Err(Error::Invalid("a holdout needs every row, in at least two groups"));
        }
        let exact =
            self.solver.exact_holdout().ok_or(Error::Unsupported("exact held-out error"))?;
        let mut sums = ErrorSums::new(&self.problem, choices.len(), keep_residuals);
        for some in choices.chunks(self.batch) {
            exact.held_out(&self.problem, some, holdout, &mut sums, progress)?;
            sums.first += some.len();
        }
        Ok(sums.finish())
    }

    /// The `count` largest eigenvalues of the weighted Gram matrix, which is centred if there is an
    /// intercept. Those that are rounding noise may be 0, and none is negative. A solver without a
    /// spectrum gives none.
    pub fn eigenvalues(&self, count: usize) -> Vec<f64> {
        let Some(spectrum) = self.solver.spectrum() else { return Vec::new() };
        let mut values = spectrum.leading_eigenvalues(count);
        values.resize(count.min(self.problem.len()), 0.0);
        values.into_iter().map(|value| value.max(0.0)).collect()
    }

    /// The modes of the Gram matrix in descending order, with one fit and one row in them.
    pub fn modes(&self, choice: Choice, row: usize) -> Result<Vec<Mode>, Error> {
        self.check(&[choice])?;
        if row >= self.problem.len() {
            return Err(Error::Invalid("the problem has no such row"));
        }
        let spectrum = self.solver.spectrum().ok_or(Error::Unsupported("spectrum"))?;
        Ok(spectrum.modes(&self.problem, choice, row))
    }

    fn check(&self, choices: &[Choice]) -> Result<(), Error> {
        if !choices.iter().all(|choice| choice.lambda >= 0.0 && choice.lambda.is_finite()) {
            return Err(Error::Invalid("λ must be finite and not negative"));
        }
        if choices.iter().any(|choice| choice.target >= self.problem.offsets.len()) {
            return Err(Error::Invalid("a choice names a column that y lacks"));
        }
        let lambda = choices.iter().map(|choice| choice.lambda).fold(f64::INFINITY, f64::min);
        match self.solver.resolves(lambda) {
            true => Ok(()),
            false => Err(Error::Singular { lambda, floor: self.safe_lambda() }),
        }
    }
}
