//! The dense factorisation as a solver, with the theory of its rounding.

use std::array::from_fn;

use faer::Mat;

use super::band::{Factors, LANES};
use super::{Dense, modes};
use crate::choice::{Choice, Mode, Summary};
use crate::expansion::{Expansion, Features};
use crate::matrix::{column, dot};
use crate::points::Points;
use crate::predictor::Predictor;
use crate::problem::Weighted;
use crate::solver::{ExactHoldout, SAFE_LAMBDA, Solve, Solver, Spectrum};

impl Dense {
    /// Whether every eigenvalue of K + λI exceeds `floor`.
    fn exceeds(&self, lambda: f64, floor: f64) -> bool {
        lambda >= floor || self.band.is_positive_with(lambda - floor)
    }
}

impl Solve for Dense {
    fn kind(&self) -> Solver {
        Solver::Dense
    }

    fn rounding_scale(&self) -> f64 {
        self.rounding_scale
    }

    fn resolves(&self, lambda: f64) -> bool {
        self.exceeds(lambda, self.safe_lambda())
    }

    fn rounding(&self, lambda: f64) -> f64 {
        // A well-conditioned matrix needs no penalty, so a small λ gets a bound on its smallest mode.
        let scale = self.rounding_scale;
        let floors = [1e-2, 1e-4, 1e-6, 1e-8, SAFE_LAMBDA].map(|share| share * scale);
        let smallest =
            floors.into_iter().find(|&floor| lambda < 1e-7 * scale && self.exceeds(0.0, floor));
        f64::EPSILON * (1.0 + scale / (lambda + smallest.unwrap_or(0.0)))
    }

    /// Null modes are kept. Their eigenvalues are rounding, and their α is residual / λ.
    fn norm_noise(&self, lambda: f64, squares: f64) -> f64 {
        match lambda >= self.safe_lambda() {
            true => f64::EPSILON * (self.rounding_scale / lambda) * (squares / lambda),
            false => 0.0,
        }
    }

    fn summaries(&self, problem: &Weighted, choices: &[Choice]) -> Vec<Summary> {
        let rows = problem.len() as f64;
        self.for_each_fit(choices, Factors::inverse_trace, |x, traces| {
            let (norms, traces) = (self.band.quadratic_form(x), *traces);
            let squares = x.iter().fold([0.0; LANES], |sum, x| from_fn(|i| sum[i] + x[i] * x[i]));
            move |lane: usize, lambda: f64| Summary {
                rkhs_norm_sq: norms[lane].max(0.0),
                effective_dimension: (rows - lambda * traces[lane]).max(0.0),
                train_mse: lambda * (lambda * squares[lane]) / problem.total_weight,
            }
        })
    }

    fn alpha(&self, problem: &Weighted, choices: &[Choice]) -> Mat<f64> {
        let mut alpha = self.weighted_alpha(choices);
        for column in alpha.col_iter_mut() {
            column.iter_mut().zip(&problem.root_weights).for_each(|(alpha, s)| *alpha *= s);
        }
        alpha
    }

    fn predictor(&self, problem: &Weighted, choices: &[Choice]) -> Predictor {
        let (alpha, features) = (self.alpha(problem, choices), Features::of_every_row(problem));
        let mut intercepts = vec![0.0; choices.len()];
        if problem.intercept {
            // The residuals have a weighted mean of 0.
            let means = features.means(problem);
            for (j, choice) in choices.iter().enumerate() {
                let rest =
                    dot(&problem.root_weights, column(problem.targets.as_ref(), choice.target));
                let fitted = dot(&means, column(alpha.as_ref(), j));
                intercepts[j] =
                    problem.offsets[choice.target] + (rest / problem.total_weight - fitted);
            }
        }
        let expansion = Expansion::new(features, alpha.as_ref(), intercepts);
        Predictor { kernel: problem.kernel.clone(), expansion, shortcut: None }
    }

    /// The system is symmetric, so these are the α of a fit to the query's own kernel values.
    fn target_weights(&self, problem: &Weighted, lambda: f64, query: &Points) -> Vec<f64> {
        let (features, roots) = (Features::of_every_row(problem), &problem.root_weights);
        let (values, means) =
            (features.at(query), problem.intercept.then(|| features.means(problem)));
        let centred =
            |row: usize| values[(0, row)] - means.as_ref().map_or(0.0, |means| means[row]);
        let rotated = self.rotate(Mat::from_fn(problem.len(), 1, |i, _| roots[i] * centred(i)));
        let mut x: Vec<_> = rotated.col(0).iter().map(|&value| [value; LANES]).collect();
        self.band.factorise([lambda]).solve(&mut x);
        let weights = self.unrotate(Mat::from_fn(x.len(), 1, |i, _| x[i][0]).as_ref());
        weights.col(0).iter().zip(roots).map(|(weight, s)| weight * s).collect()
    }

    fn spectrum(&self) -> Option<&dyn Spectrum> {
        Some(self)
    }

    fn exact_holdout(&self) -> Option<&dyn ExactHoldout> {
        Some(self)
    }
}

impl Spectrum for Dense {
    fn leading_eigenvalues(&self, count: usize) -> Vec<f64> {
        modes::leading_eigenvalues(&self.band, count)
    }

    fn modes(&self, problem: &Weighted, choice: Choice, row: usize) -> Vec<Mode> {
        let unit = self.rotate(Mat::from_fn(problem.len(), 1, |i, _| f64::from(i == row)));
        let vectors =
            (0..self.band.size).map(|i| [self.rotated_targets[(i, choice.target)], unit[(i, 0)]]);
        let mode = |(eigenvalue, [y, row]): (f64, [f64; 2])| Mode {
            eigenvalue,
            alpha: y / (eigenvalue + choice.lambda),
            row,
        };
        modes::diagonalise(&self.band, vectors.collect()).into_iter().map(mode).collect()
    }
}
