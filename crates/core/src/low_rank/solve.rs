//! The low-rank factorisation as a solver, with the theory of its rounding.

use faer::Mat;
use ndarray::{Array2, Axis};

use super::LowRank;
use crate::choice::{Choice, Mode, Summary};
use crate::expansion::{Expansion, Features};
use crate::matrix::pieces;
use crate::points::Points;
use crate::predictor::{Predictor, Shortcut};
use crate::problem::Weighted;
use crate::solver::{ExactHoldout, Solve, Solver, Spectrum};

impl LowRank {
    /// The fits on the centres, where those stand for an exact fit on every row.
    fn shortcut(&self, problem: &Weighted, choices: &[Choice]) -> Option<Shortcut> {
        let skeleton = self.skeleton.as_ref().filter(|_| !self.kind.is_approximate())?;
        Some(Shortcut {
            factor: skeleton.factor.clone(),
            expansion: self.expansion(problem, choices),
        })
    }

    fn on_every_row(&self, problem: &Weighted, choices: &[Choice]) -> Expansion {
        let (alpha, zeros) = (self.alpha(problem, choices), vec![0.0; choices.len()]);
        let mut expansion = Expansion::new(Features::of_every_row(problem), alpha.as_ref(), zeros);
        drop(alpha);
        if problem.intercept {
            // Near the rows a sum of kernels can be almost constant, so this form and the centres'
            // differ in their intercepts. Matching them at one row settles it.
            let row = problem.points.select(&[0]);
            let on_centres = self.expansion(problem, choices).evaluate(&row);
            expansion.intercepts = (on_centres - expansion.evaluate(&row)).into_iter().collect();
        }
        expansion
    }
}

impl Solve for LowRank {
    fn kind(&self) -> Solver {
        self.kind
    }

    fn rounding_scale(&self) -> f64 {
        self.rounding_scale
    }

    fn resolves(&self, lambda: f64) -> bool {
        lambda > 0.0 || self.is_resolved()
    }

    fn rounding(&self, lambda: f64) -> f64 {
        // Without its null space, a well-conditioned matrix needs no penalty.
        let smallest = self.modes.eigenvalues.last().filter(|_| self.is_resolved());
        let condition = 1.0 + self.rounding_scale / (lambda + smallest.unwrap_or(&0.0));
        // QR, which the linear kernel uses, loses only half as many digits.
        f64::EPSILON * if self.skeleton.is_none() { condition.sqrt() } else { condition }
    }

    fn summaries(&self, problem: &Weighted, choices: &[Choice]) -> Vec<Summary> {
        choices.iter().map(|&choice| self.summary(problem, choice)).collect()
    }

    fn alpha(&self, problem: &Weighted, choices: &[Choice]) -> Mat<f64> {
        let Some(skeleton) = &self.skeleton else { return self.residual_alpha(problem, choices) };
        // Below the safe λ, residual / λ is noise, and the centres' own coefficients are all there is.
        let on_centres =
            |choice: &Choice| self.kind.is_approximate() || choice.lambda < self.safe_lambda();
        let mut alpha = match choices.iter().all(on_centres) {
            true => Mat::zeros(problem.len(), choices.len()),
            false => self.residual_alpha(problem, choices),
        };
        let expansion = self.expansion(problem, choices);
        for j in (0..choices.len()).filter(|&j| on_centres(&choices[j])) {
            alpha.col_mut(j).fill(0.0);
            for (&row, &coefficient) in
                skeleton.rows.iter().zip(expansion.coefficients().col(j).iter())
            {
                alpha[(row, j)] = coefficient;
            }
        }
        alpha
    }

    fn predictor(&self, problem: &Weighted, choices: &[Choice]) -> Predictor {
        let shortcut = self.shortcut(problem, choices);
        let expansion = match shortcut {
            Some(_) => self.on_every_row(problem, choices),
            None => self.expansion(problem, choices),
        };
        Predictor { kernel: problem.kernel.clone(), expansion, shortcut }
    }

    /// The form on every row is made only for the queries that need it, a few choices at a time.
    fn evaluate(
        &self,
        problem: &Weighted,
        choices: &[Choice],
        queries: &Points,
        scratch: u64,
    ) -> Array2<f64> {
        let Some(shortcut) = self.shortcut(problem, choices) else {
            return self.expansion(problem, choices).evaluate(queries);
        };
        shortcut.evaluate(queries, |missed| {
            let mut values = Array2::zeros((missed.len(), choices.len()));
            for some in pieces(0..choices.len(), (scratch as usize / 64 / problem.len()).max(1)) {
                let expansion = self.on_every_row(problem, &choices[some.clone()]);
                values.slice_axis_mut(Axis(1), some.into()).assign(&expansion.evaluate(missed));
            }
            values
        })
    }

    /// These are √w U times the query's own row of U, shrunk mode by mode.
    fn target_weights(&self, problem: &Weighted, lambda: f64, query: &Points) -> Vec<f64> {
        let mut own = self.design.features.at(query);
        own.row_mut(0).iter_mut().zip(&self.design.means).for_each(|(value, mean)| *value -= mean);
        let (along, values) = (own * &self.modes.basis, &self.modes.eigenvalues);
        let kept =
            Mat::from_fn(self.rank(), 1, |k, _| along[(0, k)] * values[k] / (values[k] + lambda));
        let weights = self.along_modes(kept.as_ref(), vec![0.0]).evaluate(&problem.points);
        weights.iter().zip(&problem.root_weights).map(|(weight, s)| weight * s * s).collect()
    }

    fn spectrum(&self) -> Option<&dyn Spectrum> {
        Some(self)
    }

    fn exact_holdout(&self) -> Option<&dyn ExactHoldout> {
        Some(self)
    }
}

impl Spectrum for LowRank {
    fn leading_eigenvalues(&self, count: usize) -> Vec<f64> {
        self.modes.eigenvalues.iter().take(count).copied().collect()
    }

    fn modes(&self, problem: &Weighted, choice: Choice, row: usize) -> Vec<Mode> {
        let u = self.left_vectors(problem, &[row]);
        let mode = |(k, &eigenvalue): (usize, &f64)| {
            let alpha = self.modes.amounts[(k, choice.target)] / (eigenvalue + choice.lambda);
            Mode { eigenvalue, alpha, row: u[(0, k)] }
        };
        self.modes.eigenvalues.iter().enumerate().map(mode).collect()
    }
}
