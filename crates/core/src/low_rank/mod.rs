//! The low-rank solver: ridge regression on a few features Φ with K ≈ Φ Φᵀ.
//!
//! The linear kernel, pivoted Cholesky and Nyström differ only in their features. With the weighted
//! and centred Φ = U S Vᵀ, the fit keeps the share sₖ²/(sₖ² + λ) of each mode of y. Neither Φ nor U
//! is stored: blocks of rows are computed when needed, so memory does not grow with rows × rank.

mod centres;
mod decompose;
mod held_out;
mod skeleton;
mod solve;

use faer::{Mat, MatRef, Par};

use self::decompose::Modes;
pub(crate) use self::skeleton::{CentreFactor, Skeleton};
use crate::choice::{Choice, Summary};
use crate::engine::Engine;
use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::matrix::{column, column_mut, dot, product, threads, view_of};
use crate::planning::{Dimensions, Footprint, PATH};
use crate::problem::Weighted;
use crate::progress::Progress;
use crate::solver::Solver;

/// Rows in a block.
const BLOCK: usize = 512;
/// Blocks that are held at once. It is fixed so that sums do not depend on the threads.
const WAVE: usize = 8;

/// The features, less their means if there is an intercept, and multiplied by √w.
struct Design {
    features: Features,
    means: Vec<f64>,
}

impl Design {
    fn new(problem: &Weighted, features: Features) -> Self {
        let means =
            if problem.intercept { features.means(problem) } else { vec![0.0; features.len()] };
        Self { features, means }
    }

    fn block(&self, problem: &Weighted, rows: &[usize]) -> Mat<f64> {
        let mut block = self.features.at(&problem.points.select(rows));
        let scales: Vec<f64> = rows.iter().map(|&row| problem.root_weights[row]).collect();
        for (j, mean) in self.means.iter().enumerate() {
            column_mut(block.as_mut(), j)
                .iter_mut()
                .zip(&scales)
                .for_each(|(x, s)| *x = (*x - mean) * s);
        }
        block
    }
}

pub(crate) struct LowRank {
    kind: Solver,
    engine: Engine,
    design: Design,
    /// Absent for the linear kernel.
    skeleton: Option<Skeleton>,
    modes: Modes,
    rounding_scale: f64,
}

impl LowRank {
    /// The square matrices of an eigendecomposition, and a wave of blocks.
    pub fn footprint(shape: Dimensions, rank: usize) -> Footprint {
        let wave = shape.rows.min(WAVE * BLOCK);
        let fixed = 8 * rank * rank.min(shape.rows) + 2 * wave * rank + 6 * rank * shape.targets;
        let batch = (rank as u64).clamp(PATH / 2, PATH * shape.targets as u64);
        Footprint { fixed: 8 * fixed as u64, per_fit: 8 * (wave + 4 * rank) as u64, batch }
    }

    /// QR works on blocks of the columns and the targets together, and on a stack of their triangles.
    pub fn linear_footprint(shape: Dimensions) -> Footprint {
        let (rows, columns) = (shape.rows, shape.width + shape.targets);
        let numbers = columns * (5 * rows.min(8 * columns.max(256)) + 3 * rows.min(9 * columns));
        Footprint { fixed: 8 * numbers as u64, ..Self::footprint(shape, shape.width) }
    }

    pub fn linear(
        problem: &Weighted,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let design = Design::new(problem, Features::Columns { width: problem.points.width() });
        let modes = Modes::of_columns(problem, &design, engine, progress)?;
        Ok(Self::new(problem, design, None, modes, engine))
    }

    pub fn on(
        problem: &Weighted,
        skeleton: Skeleton,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let design =
            Design::new(problem, skeleton.features(&problem.kernel.terms, &problem.points));
        let modes = Modes::of_centres(problem, &design, &skeleton, engine, progress)?;
        Ok(Self::new(problem, design, Some(skeleton), modes, engine))
    }

    pub fn nystrom(
        problem: &Weighted,
        count: usize,
        seed: u64,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let pool = centres::choose(&problem.points, count, seed, progress)?;
        let skeleton = Skeleton::within(&problem.kernel.terms, &problem.points, &pool);
        Ok(Self { kind: Solver::Nystrom, ..Self::on(problem, skeleton, engine, progress)? })
    }

    fn new(
        problem: &Weighted,
        design: Design,
        skeleton: Option<Skeleton>,
        modes: Modes,
        engine: Engine,
    ) -> Self {
        let rounding_scale = problem.rounding_scale(*modes.eigenvalues.first().unwrap_or(&0.0));
        Self { kind: Solver::LowRank, engine, design, skeleton, modes, rounding_scale }
    }

    /// Whether every mode stands clear of rounding, so that the rank and the limit at λ = 0 are known.
    fn is_resolved(&self) -> bool {
        self.modes.error < 1e-5
    }

    fn rank(&self) -> usize {
        self.modes.eigenvalues.len()
    }

    /// Rows of U.
    fn left_vectors(&self, problem: &Weighted, rows: &[usize]) -> Mat<f64> {
        product(self.design.block(problem, rows).as_ref(), self.modes.basis.as_ref(), Par::Seq)
    }

    fn summary(&self, problem: &Weighted, Choice { lambda, target }: Choice) -> Summary {
        let mut summary =
            Summary { effective_dimension: f64::from(problem.intercept), ..Summary::default() };
        let mut squares = self.modes.unexplained[target];
        for (value, amount) in
            self.modes.eigenvalues.iter().zip(self.modes.amounts.col(target).iter())
        {
            let alpha = amount / (value + lambda);
            summary.rkhs_norm_sq += value * alpha * alpha;
            summary.effective_dimension += value / (value + lambda);
            squares += (lambda * alpha).powi(2);
        }
        Summary { train_mse: squares.max(0.0) / problem.total_weight, ..summary }
    }

    /// The fits as sums over the features.
    fn expansion(&self, problem: &Weighted, choices: &[Choice]) -> Expansion {
        let offsets = choices.iter().map(|choice| problem.offsets[choice.target]).collect();
        self.along_modes(self.kept_amounts(choices).as_ref(), offsets)
    }

    /// The fitted values in the columns of U.
    fn kept_amounts(&self, choices: &[Choice]) -> Mat<f64> {
        Mat::from_fn(self.rank(), choices.len(), |k, j| {
            let value = self.modes.eigenvalues[k];
            self.modes.amounts[(k, choices[j].target)] * (value / (value + choices[j].lambda))
        })
    }

    /// The functions whose values on the training rows are offset + U · amounts / √w.
    fn along_modes(&self, amounts: MatRef<f64>, mut offsets: Vec<f64>) -> Expansion {
        let coefficients = product(self.modes.basis.as_ref(), amounts, threads());
        for (j, offset) in offsets.iter_mut().enumerate() {
            *offset -= dot(&self.design.means, column(coefficients.as_ref(), j));
        }
        Expansion::new(self.design.features.clone(), coefficients.as_ref(), offsets)
    }

    /// α = w · residual / λ, rows by choices.
    ///
    /// The division magnifies the residuals' rounding, most harmfully along the modes. One round of
    /// refinement removes that part, since there Uᵀα is known.
    fn residual_alpha(&self, problem: &Weighted, choices: &[Choice]) -> Mat<f64> {
        let fitted =
            self.along_modes(self.kept_amounts(choices).as_ref(), vec![0.0; choices.len()]);
        let fitted = fitted.evaluate(&problem.points);
        let mut alpha = Mat::from_fn(problem.len(), choices.len(), |i, j| {
            let s = problem.root_weights[i];
            s * (problem.targets[(i, choices[j].target)] - s * fitted[[i, j]]) / choices[j].lambda
        });
        drop(fitted);

        balance(problem, &mut alpha);
        let sums = self.design.features.sums_over(&problem.points, alpha.as_ref());
        let along = product(self.modes.basis.transpose(), view_of(&sums), threads());
        let excess = Mat::from_fn(self.rank(), choices.len(), |k, j| {
            let (value, Choice { lambda, target }) = (self.modes.eigenvalues[k], choices[j]);
            // A mode below λ magnifies nothing, and is too inexact to correct along.
            let known = self.modes.amounts[(k, target)] / (value + lambda);
            if value > lambda { along[(k, j)] - known } else { 0.0 }
        });
        let excess = self.along_modes(excess.as_ref(), vec![0.0; choices.len()]);
        for ((i, j), excess) in excess.evaluate(&problem.points).indexed_iter() {
            alpha[(i, j)] -= problem.root_weights[i].powi(2) * excess;
        }
        balance(problem, &mut alpha);
        alpha
    }
}

/// With an intercept Σ αᵢ is 0. What rounding leaves of it would bend the fit beyond the rows.
fn balance(problem: &Weighted, alpha: &mut Mat<f64>) {
    for column in alpha.col_iter_mut().filter(|_| problem.intercept) {
        let share = column.as_ref().sum() / problem.total_weight;
        column.iter_mut().zip(&problem.root_weights).for_each(|(alpha, s)| *alpha -= s * s * share);
    }
}
