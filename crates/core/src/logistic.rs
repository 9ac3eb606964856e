//! Logistic regression: the straight line that a fit of classes is compared with.
//!
//! It minimises −Σ wᵢ ln p(yᵢ | xᵢ) + ½‖θ‖² with a free intercept, which is scikit-learn's
//! `LogisticRegression` at C = 1: one logit for two classes, and a softmax for more. Newton's steps
//! come from conjugate gradients, so the Hessian of all classes together is never formed.

use faer::linalg::solvers::{Llt, Solve};
use faer::{Col, ColRef, Mat, Par, Scale, Side, unzip, zip};
use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel};
use crate::matrix::{add_lower_product, pieces, product, view_of};
use crate::moments::Moments;
use crate::newton::{inner, minimise, softmax};
use crate::predictor::Predictor;
use crate::problem::Problem;
use crate::random::{Purpose, Stream};

/// The fewest and the most rows that stand for a large table. Wide rows and many classes get fewer.
const ROWS: (usize, usize) = (5_000, 100_000);
const TERMS: usize = 10_000_000;
/// The most products that go into the preconditioner of one step.
const PRECONDITIONER_TERMS: usize = 400_000_000;
/// It keeps the intercept of a class without rows finite.
const INTERCEPT_PENALTY: f64 = 1e-8;

/// A logistic regression of the columns of y = ±1.
pub struct Logistic {
    /// Its functions are the logits.
    pub predictor: Predictor,
    /// The rows that were fitted, and those rows with a last column of ones.
    rows: Vec<usize>,
    design: Mat<f64>,
    /// 0 or 1, rows by logits.
    targets: Mat<f64>,
    weights: Vec<f64>,
    theta: Mat<f64>,
}

impl Logistic {
    /// Fits x divided by `scales`. Of a large table, `seed` draws the rows that stand for it.
    pub fn fit(problem: Problem, scales: &[f64], seed: u64) -> Result<Self, Error> {
        problem.check()?;
        let ((count, width), logits) = (problem.x.dim(), problem.y.ncols());
        if scales.len() != width {
            return Err(Error::Width { expected: scales.len(), found: width });
        }
        let most = (TERMS / (width * logits).max(1)).clamp(ROWS.0, ROWS.1);
        let rows = Stream::new(seed, Purpose::Calibration).subset(count, most);
        let means = Moments::means(problem.x, problem.weights);
        let design = Mat::from_fn(rows.len(), width + 1, |i, j| {
            if j < width { (problem.x[[rows[i], j]] - means[j]) / scales[j] } else { 1.0 }
        });
        if !(0.0..1e100).contains(&design.norm_max()) {
            return Err(Error::Overflow);
        }
        let targets =
            Mat::from_fn(rows.len(), logits, |i, j| f64::from(problem.y[[rows[i], j]] > 0.0));
        let weight = |&row: &usize| problem.weights.map_or(1.0, |weights| weights[row]);
        let weights: Vec<f64> = rows.iter().map(weight).collect();
        let theta = Loss { design: &design, targets: &targets, weights: &weights }
            .minimise(Mat::zeros(width + 1, logits));
        let kernel =
            ScaledKernel::new(Kernel::Linear, means.into_iter().zip(scales.iter().copied()));
        Ok(Self { predictor: predictor(kernel, &theta), rows, design, targets, weights, theta })
    }

    /// The logits of each training row in `x`, from a refit without its fold.
    pub fn held_out(&self, x: ArrayView2<f64>, folds: &Holdout) -> Result<Array2<f64>, Error> {
        let mut logits = Array2::zeros((x.nrows(), self.theta.ncols()));
        for fold in folds.groups() {
            let kept = |(row, weight)| if fold.binary_search(row).is_ok() { 0.0 } else { weight };
            let weights: Vec<f64> = self.rows.iter().zip(self.weights.clone()).map(kept).collect();
            let loss = Loss { design: &self.design, targets: &self.targets, weights: &weights };
            let refit =
                predictor(self.predictor.kernel.clone(), &loss.minimise(self.theta.clone()));
            for rows in fold.chunks(4096) {
                let found = refit.predict(x.select(Axis(0), rows).view())?;
                rows.iter()
                    .zip(found.rows())
                    .for_each(|(&row, own)| logits.row_mut(row).assign(&own));
            }
        }
        Ok(logits)
    }

    /// Rows by classes.
    pub fn probabilities(logits: ArrayView2<f64>) -> Array2<f64> {
        let mut probabilities = with_first_class(logits.dim(), |row, own| logits[[row, own]]);
        probabilities.rows_mut().into_iter().for_each(|row| _ = softmax(row));
        probabilities
    }
}

/// A logit for each class. The first of two has none of its own, and gets 0.
fn with_first_class(
    (rows, own): (usize, usize),
    logit: impl Fn(usize, usize) -> f64,
) -> Array2<f64> {
    Array2::from_shape_fn((rows, own.max(2)), |(row, class)| {
        class.checked_sub(usize::from(own == 1)).map_or(0.0, |own| logit(row, own))
    })
}

fn predictor(kernel: ScaledKernel, theta: &Mat<f64>) -> Predictor {
    let width = theta.nrows() - 1;
    let intercepts = theta.row(width).iter().copied().collect();
    let expansion = Expansion::new(Features::Columns { width }, theta.get(..width, ..), intercepts);
    Predictor { kernel, expansion, shortcut: None }
}

struct Loss<'a> {
    design: &'a Mat<f64>,
    targets: &'a Mat<f64>,
    weights: &'a [f64],
}

impl Loss<'_> {
    fn minimise(&self, start: Mat<f64>) -> Mat<f64> {
        let (rows, own) = self.targets.shape();
        let loss = |theta: &Mat<f64>| {
            let logits = product(self.design.as_ref(), theta.as_ref(), Par::Seq);
            let mut found = with_first_class((rows, own), |row, own| logits[(row, own)]);
            let mut loss = inner(theta, &self.penalised(theta)) / 2.0;
            for (row, found) in found.rows_mut().into_iter().enumerate() {
                let right: f64 = (0..own).map(|j| logits[(row, j)] * self.targets[(row, j)]).sum();
                loss += self.weights[row] * (softmax(found) - right);
            }
            (loss, view_of(&found).get(.., found.ncols() - own..).to_owned())
        };
        minimise(start, loss, |theta, probabilities| {
            let descent = self.gathered(self.targets - probabilities) - self.penalised(theta);
            let step = self.solve(probabilities, &descent);
            (descent, step)
        })
    }

    fn penalty(&self, coefficient: usize) -> f64 {
        if coefficient + 1 < self.design.ncols() { 1.0 } else { INTERCEPT_PENALTY }
    }

    fn penalised(&self, theta: &Mat<f64>) -> Mat<f64> {
        Mat::from_fn(theta.nrows(), theta.ncols(), |i, j| self.penalty(i) * theta[(i, j)])
    }

    /// The weighted sum of the rows, each times its `factors`.
    fn gathered(&self, factors: Mat<f64>) -> Mat<f64> {
        let weighted = ColRef::from_slice(self.weights).as_diagonal() * factors;
        product(self.design.transpose(), weighted.as_ref(), Par::Seq)
    }

    /// Newton's step, to a part in thirty.
    fn solve(&self, probabilities: &Mat<f64>, descent: &Mat<f64>) -> Mat<f64> {
        let curved = |direction: &Mat<f64>| {
            let mut moves = product(self.design.as_ref(), direction.as_ref(), Par::Seq);
            let mut means = Col::<f64>::zeros(moves.nrows());
            for (moves, found) in moves.col_iter().zip(probabilities.col_iter()) {
                zip!(&mut means, moves, found).for_each(|unzip!(mean, own, p)| *mean += own * p);
            }
            for (moves, found) in moves.col_iter_mut().zip(probabilities.col_iter()) {
                zip!(moves, &means, found)
                    .for_each(|unzip!(own, mean, p)| *own = p * (*own - mean));
            }
            self.gathered(moves) + self.penalised(direction)
        };
        let blocks = self.blocks(probabilities);
        let precondition = |residual: &Mat<f64>| {
            let mut solved = residual.clone();
            for (block, own) in blocks.iter().flatten().zip(solved.col_iter_mut()) {
                block.solve_in_place(own.as_mat_mut());
            }
            // Moving all classes alike changes no probability, and the minimum has none of that.
            for row in solved.row_iter_mut().filter(|row| row.ncols() > 1) {
                let mean = row.sum() / row.ncols() as f64;
                row.iter_mut().for_each(|value| *value -= mean);
            }
            solved
        };
        let (mut step, mut residual) =
            (Mat::zeros(descent.nrows(), descent.ncols()), descent.clone());
        let mut direction = precondition(&residual);
        let mut size = inner(&residual, &direction);
        let enough = 1e-3 * size;
        for _ in 0..200 {
            let bent = curved(&direction);
            let length = size / inner(&direction, &bent);
            if !length.is_normal() {
                break;
            }
            step += Scale(length) * &direction;
            residual -= Scale(length) * &bent;
            let solved = precondition(&residual);
            let next = inner(&residual, &solved);
            if next <= enough {
                break;
            }
            (direction, size) = (solved + Scale(next / size) * &direction, next);
        }
        step
    }

    /// Each logit's own Hessian, factorised, from as many rows as are quick. Very wide rows have none.
    fn blocks(&self, probabilities: &Mat<f64>) -> Option<Vec<Llt<f64>>> {
        let (rows, size) = self.design.shape();
        let affordable = PRECONDITIONER_TERMS / (size * size * probabilities.ncols());
        if affordable < 2 * size {
            return None;
        }
        // Runs of rows from all over the table, which may be sorted.
        let runs = || pieces(0..rows, 128).step_by(rows.div_ceil(affordable));
        let factor = rows as f64 / runs().map(|run| run.len()).sum::<usize>() as f64;
        let block = |found: ColRef<f64>| {
            let mut hessian = Mat::from_fn(size, size, |i, j| f64::from(i == j));
            for run in runs() {
                let curvature = |row: usize| self.weights[row] * found[row] * (1.0 - found[row]);
                let curvatures: Vec<f64> = run.clone().map(curvature).collect();
                let some = self.design.get(run, ..);
                let scaled = ColRef::from_slice(&curvatures).as_diagonal() * some;
                add_lower_product(hessian.as_mut(), factor, scaled.transpose(), some);
            }
            hessian.llt(Side::Lower).ok()
        };
        probabilities.col_iter().map(block).collect()
    }
}
