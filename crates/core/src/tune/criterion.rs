//! What the bandwidth search minimises, with its gradient.
//!
//! With G = (K + λI)⁻¹ on the complement of the constant and α = G y, any criterion J changes by
//! dJ = tr(M dK) for some symmetric M:
//!
//! - Held-out error. The residuals are r_g = G_gg⁻¹ α_g. With p_g = G_gg⁻¹ ∂J/∂r_g and B the block
//!   diagonal of p rᵀ, M = G B G − G p αᵀ.
//! - Marginal likelihood, with the signal's variance at its best value: M = ½ (G − n α αᵀ / yᵀα).

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::gradient::column_gradient;
use crate::holdout::Holdout;
use crate::matrix::{
    BigMatrix, add_lower_product_on, add_product, as_column, cholesky, product, solve_positive,
    threads,
};
use crate::points::{Points, lower_gram};
use crate::problem::Weighted;

/// How bandwidths are judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// The marginal likelihood of a Gaussian process. It makes the most of few rows.
    Likelihood,
    /// The exact held-out error. It assumes nothing about the noise, and wins on enough rows.
    HeldOut,
}

pub(super) struct Criterion<'a> {
    pub sample: &'a Weighted,
    holdout: &'a Holdout,
    /// Whether the targets' errors are added before the logarithm is taken.
    pooled: bool,
    scratch: [BigMatrix; 3],
}

/// The criterion in nats, and its derivatives.
pub(super) struct Score {
    pub value: f64,
    pub by_log_bandwidth: Vec<f64>,
    pub by_lambda: f64,
}

impl<'a> Criterion<'a> {
    pub fn new(sample: &'a Weighted, holdout: &'a Holdout, pooled: bool) -> Self {
        let scratch = [(); 3].map(|()| BigMatrix::zeros(sample.len(), sample.len()));
        Self { sample, holdout, pooled, scratch }
    }

    /// Each group's held-out squared error, groups by targets. Classes count as one target.
    pub fn group_errors(&mut self, points: &Points, lambda: f64) -> Option<Mat<f64>> {
        let Self { sample, holdout, pooled, .. } = *self;
        let [mut g, work, _] = self.scratch.each_mut().map(BigMatrix::view_mut);
        invert(
            Trial { sample, holdout, pooled, points, lambda, par: threads() },
            g.as_mut(),
            work,
        )?;
        let alpha = product(g.as_ref(), self.sample.targets.as_ref(), threads());
        let (residuals, groups) =
            (solve_groups(g.as_ref(), self.holdout, alpha.as_ref()), self.holdout.labels());
        let targets = if self.pooled { 1 } else { residuals.ncols() };
        let mut errors = Mat::zeros(self.holdout.groups().len(), targets);
        for (target, residuals) in residuals.col_iter().enumerate() {
            groups
                .iter()
                .zip(residuals.iter())
                .for_each(|(&group, r)| errors[(group, target % targets)] += r * r);
        }
        Some(errors)
    }

    /// The score with the sample's points moved to `points`, unless K + λI is singular.
    pub fn score(&mut self, rule: Rule, points: &Points, lambda: f64) -> Option<Score> {
        let Self { sample, holdout, pooled, .. } = *self;
        let trial = Trial { sample, holdout, pooled, points, lambda, par: threads() };
        let Sensitivity { value, share, lower } =
            trial.sensitivity(rule, self.scratch.each_mut().map(BigMatrix::view_mut))?;
        let by_lambda = share * lower.as_ref().diagonal().column_vector().sum();
        let by_column =
            column_gradient(&sample.kernel.terms, points, &sample.root_weights, lower.as_ref());
        let by_log_bandwidth = by_column.into_iter().map(|slope| share * slope).collect();
        (value.is_finite() && by_lambda.is_finite()).then_some(Score {
            value,
            by_log_bandwidth,
            by_lambda,
        })
    }
}

/// A sample with its points moved, at one λ.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub sample: &'a Weighted,
    /// Its groups are consecutive rows.
    pub holdout: &'a Holdout,
    pub pooled: bool,
    pub points: &'a Points,
    pub lambda: f64,
    pub par: Par,
}

/// The criterion in nats. M is `share` times the symmetric matrix with this `lower` triangle.
pub(crate) struct Sensitivity<'a> {
    pub value: f64,
    pub share: f64,
    pub lower: MatMut<'a, f64>,
}

impl Trial<'_> {
    /// Nothing if K + λI is singular. Each of `scratch` is as large as K.
    pub fn sensitivity(self, rule: Rule, scratch: [MatMut<f64>; 3]) -> Option<Sensitivity> {
        let (Self { sample, holdout, par, .. }, [mut g, mut work, m]) = (self, scratch);
        let log_det = invert(self, g.as_mut(), work.as_mut())?;
        let alpha = product(g.as_ref(), sample.targets.as_ref(), par);
        let half_count = 0.5 * (sample.len() - usize::from(sample.intercept)) as f64;
        let scaled = |matrix: &Mat<f64>, by: &[f64]| {
            Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, t| 2.0 * by[t] * matrix[(i, t)])
        };

        // M is `share` times (`m` less the symmetric part of `pull` αᵀ).
        let (value, share, mut m, pull) = match rule {
            Rule::Likelihood => {
                let fits =
                    (0..alpha.ncols()).map(|t| sample.targets.col(t).transpose() * alpha.col(t));
                let (value, by_fit) = mean_log(&fits.collect::<Vec<_>>(), self.pooled, half_count);
                (value + 0.5 * log_det, 0.5, g, scaled(&alpha, &by_fit))
            }
            Rule::HeldOut => {
                let (g, mut m) = (g.as_ref(), m);
                let residuals = solve_groups(g, holdout, alpha.as_ref());
                let squares: Vec<f64> = residuals.col_iter().map(|r| r.squared_norm_l2()).collect();
                let (value, by_squares) = mean_log(&squares, self.pooled, half_count);
                let p = solve_groups(g, holdout, scaled(&residuals, &by_squares).as_ref());
                times_blocks(g, holdout, p.as_ref(), residuals.as_ref(), work.as_mut());
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    m.as_mut(),
                    lower,
                    Accum::Replace,
                    work.as_ref(),
                    full,
                    g,
                    full,
                    1.0,
                    par,
                );
                (value, 1.0, m, product(g, p.as_ref(), par))
            }
        };
        let (left, right) = (faer::concat![[pull, alpha]], faer::concat![[alpha, pull]]);
        add_lower_product_on(m.as_mut(), -0.5, left.as_ref(), right.transpose(), par);
        Some(Sensitivity { value, share, lower: m })
    }
}

/// `factor` times the mean of ln(sum), or the logarithm of their total, and its derivative by each.
fn mean_log(sums: &[f64], pooled: bool, factor: f64) -> (f64, Vec<f64>) {
    let total: f64 = sums.iter().sum();
    if pooled {
        return (factor * total.ln(), vec![factor / total; sums.len()]);
    }
    // A constant target has nothing to say.
    let factor = factor / sums.iter().filter(|&&sum| sum != 0.0).count() as f64;
    let value = sums.iter().filter(|&&sum| sum != 0.0).map(|sum| sum.ln()).sum::<f64>();
    (factor * value, sums.iter().map(|&sum| if sum == 0.0 { 0.0 } else { factor / sum }).collect())
}

/// Writes all of G, and returns the log determinant of K + λI on the complement of the constant.
fn invert(
    Trial { sample, points, lambda, par, .. }: Trial,
    mut g: MatMut<f64>,
    mut work: MatMut<f64>,
) -> Option<f64> {
    use BlockStructure::{TriangularLower, TriangularUpper};
    let size = sample.len();
    lower_gram(&sample.kernel.terms, points, &sample.root_weights, g.as_mut());
    (0..size).for_each(|i| g[(i, i)] += lambda);
    cholesky(g.as_mut(), par)?;
    let mut log_det: f64 = (0..size).map(|i| 2.0 * g[(i, i)].ln()).sum();
    invert_lower_triangular(work.as_mut(), g.as_ref(), par);
    let root = work.as_ref();
    triangular::matmul(
        g.as_mut(),
        TriangularLower,
        Accum::Replace,
        root.transpose(),
        TriangularUpper,
        root,
        TriangularLower,
        1.0,
        par,
    );
    mirror(g.as_mut());
    if let Some(constant) = sample.constant_direction() {
        let image = product(g.as_ref(), as_column(&constant), Par::Seq);
        let along = image.col(0).transpose() * as_column(&constant).col(0);
        add_product(g, -along.recip(), image.as_ref(), image.transpose(), Par::Seq);
        log_det += along.ln();
    }
    Some(log_det)
}

/// Copies the lower triangle to the upper, in blocks that fit the cache.
pub(crate) fn mirror(matrix: MatMut<f64>) {
    let size = matrix.nrows();
    if size <= 32 {
        let mut matrix = matrix;
        return (0..size).for_each(|j| (0..j).for_each(|i| matrix[(i, j)] = matrix[(j, i)]));
    }
    let (first, upper, lower, second) = matrix.split_at_mut(size / 2, size / 2);
    upper.par_col_chunks_mut(32).zip(lower.as_ref().par_row_chunks(32)).for_each(
        |(mut upper, lower)| {
            for i in 0..upper.nrows() {
                upper.as_mut().row_mut(i).copy_from(lower.col(i).transpose());
            }
        },
    );
    mirror(first);
    mirror(second);
}

/// G_gg⁻¹ rhs_g for each group.
fn solve_groups(g: MatRef<f64>, holdout: &Holdout, rhs: MatRef<f64>) -> Mat<f64> {
    let mut solved = Mat::zeros(rhs.nrows(), rhs.ncols());
    for rows in holdout.groups() {
        let mut block = Mat::from_fn(rows.len(), rows.len(), |i, j| g[(rows[i], rows[j])]);
        let mut own = Mat::from_fn(rows.len(), rhs.ncols(), |i, t| rhs[(rows[i], t)]);
        solve_positive(block.as_mut(), own.as_mut());
        rows.iter().enumerate().for_each(|(i, &row)| solved.row_mut(row).copy_from(own.row(i)));
    }
    solved
}

/// Writes G B, where B is the symmetric part of p rᵀ within each group. Groups are consecutive rows.
fn times_blocks(
    g: MatRef<f64>,
    holdout: &Holdout,
    p: MatRef<f64>,
    r: MatRef<f64>,
    mut out: MatMut<f64>,
) {
    for group in holdout.groups() {
        let rows = group[0]..group[0] + group.len();
        let block = product(p.get(rows.clone(), ..), r.get(rows.clone(), ..).transpose(), Par::Seq);
        let block = &block + block.transpose();
        let out = out.as_mut().get_mut(.., rows.clone());
        faer::linalg::matmul::matmul(out, Accum::Replace, g.get(.., rows), block, 0.5, Par::Seq);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::{Kernel, Problem, ScaledKernel};

    #[test]
    fn the_gradient_matches_central_differences() {
        let mut rng = fastrand::Rng::with_seed(0);
        let [x, y] = [3, 2].map(|width| Array2::from_shape_fn((45, width), |_| rng.f64()));
        let weights: Vec<f64> = (0..45).map(|_| 0.5 + rng.f64()).collect();
        let holdout =
            Holdout::by_label(&(0..45usize).map(|row| row.isqrt() + row / 2).collect::<Vec<_>>());
        let sum = ScaledKernel::shared(Kernel::Gaussian, 1.0, 1).on_columns(&[2], 3).unwrap()
            + 0.3 * ScaledKernel::shared(Kernel::Laplacian, 1.0, 2).on_columns(&[0, 1], 3).unwrap();
        let kernels = Kernel::ALL.map(|kernel| ScaledKernel::shared(kernel, 1.0, 3));
        let cases = (kernels.iter().chain([&sum]))
            .flat_map(|kernel| [(kernel, Rule::Likelihood), (kernel, Rule::HeldOut)]);
        for (index, (kernel, rule)) in cases.enumerate() {
            let problem = Problem {
                x: x.view(),
                y: y.view(),
                weights: Some(&weights),
                intercept: index % 5 != 2,
            };
            let sample = Weighted::new(problem, kernel).unwrap();
            let mut criterion = Criterion::new(&sample, &holdout, index % 3 == 0);
            let mut score = |log_bandwidth: f64, lambda: f64| {
                let factors = [1.0, (-log_bandwidth).exp(), 1.0].into_iter().cycle();
                let moved = sample.points.all().iter().zip(factors).map(|(x, factor)| x * factor);
                criterion.score(rule, &Points::new(3, moved.collect()), lambda).unwrap()
            };
            let (at, step) = (score(0.0, 0.2), 1e-5);
            let by_bandwidth = (score(step, 0.2).value - score(-step, 0.2).value) / (2.0 * step);
            let by_lambda =
                (score(0.0, 0.2 + step).value - score(0.0, 0.2 - step).value) / (2.0 * step);
            assert!((at.by_log_bandwidth[1] - by_bandwidth).abs() < 1e-6, "{kernel:?}");
            assert!((at.by_lambda - by_lambda).abs() < 1e-6, "{kernel:?}");
        }
    }
}
