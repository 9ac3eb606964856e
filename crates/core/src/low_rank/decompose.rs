//! The singular values and right singular vectors of a tall feature matrix, streamed in blocks.

use faer::Mat;
use rayon::prelude::*;

use super::Design;
use super::skeleton::Skeleton;
use crate::engine::Engine;
use crate::error::Error;
use crate::matrix::{add_lower_product, pieces, product, threads};
use crate::problem::Weighted;
use crate::progress::{Progress, Task};

/// The design matrix as U S Vᵀ, without U and without the modes that are rounding.
pub(super) struct Modes {
    /// S², descending.
    pub eigenvalues: Vec<f64>,
    /// Features by modes: the design matrix times this is U.
    pub basis: Mat<f64>,
    /// Uᵀy, modes by targets.
    pub amounts: Mat<f64>,
    /// ‖y − U Uᵀy‖² for each target.
    pub unexplained: Vec<f64>,
    /// How far U's columns are from orthonormal.
    pub error: f64,
}

impl Modes {
    /// By QR, which keeps the digits that the normal equations would lose.
    pub fn of_columns(
        problem: &Weighted,
        design: &Design,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (width, targets) = (design.features.len(), problem.offsets.len());
        // Householder QR and the SVD stay accurate on badly scaled columns if the large ones come first.
        let mut norms = vec![0.0; width];
        for point in problem.points.all().chunks(width) {
            norms.iter_mut().zip(point).for_each(|(norm, x)| *norm += x * x);
        }
        let mut order: Vec<usize> = (0..width).collect();
        order.sort_by(|&a, &b| norms[b].total_cmp(&norms[a]));

        let blocks: Vec<_> = pieces(0..problem.len(), 8 * (width + targets).max(256)).collect();
        let task = Task::new(progress, "factorising", blocks.len());
        let triangle_of = |rows: &std::ops::Range<usize>| {
            let block = design.block(problem, &rows.clone().collect::<Vec<_>>());
            let entry = |i, j: usize| match order.get(j) {
                Some(&feature) => block[(i, feature)],
                None => problem.targets[(rows.start + i, j - width)],
            };
            task.step()?;
            engine.triangle(Mat::from_fn(rows.len(), width + targets, entry).as_ref())
        };
        let mut triangle = Mat::zeros(0, width + targets);
        for wave in blocks.chunks(8) {
            let mut parts = wave.par_iter().map(triangle_of).collect::<Result<Vec<_>, _>>()?;
            parts.push(triangle);
            let rows: Vec<_> = parts.iter().flat_map(|part| part.row_iter()).collect();
            triangle = engine
                .triangle(Mat::from_fn(rows.len(), width + targets, |i, j| rows[i][j]).as_ref())?;
        }

        let (r, rotated) = triangle.split_at_col(width);
        let singular = engine.singular(r)?;
        let floor = singular.values[0]
            * f64::EPSILON
            * 32.0
            * (width as f64).max((problem.len() as f64).sqrt());
        let kept = singular.values.iter().take_while(|&&s| s > floor).count();
        let values = &singular.values[..kept.min(problem.len() - usize::from(problem.intercept))];
        let sorted_basis =
            Mat::from_fn(width, values.len(), |i, k| singular.vectors[(i, k)] / values[k]);
        // One round of refinement repairs what U lacks in orthogonality.
        let u = r * &sorted_basis;
        let mut amounts = u.transpose() * rotated;
        amounts += u.transpose() * (rotated - &u * &amounts);
        let rest = rotated - &u * &amounts;
        let mut basis = Mat::zeros(width, values.len());
        order
            .iter()
            .enumerate()
            .for_each(|(i, &feature)| basis.row_mut(feature).copy_from(sorted_basis.row(i)));
        Ok(Self {
            eigenvalues: values.iter().map(|s| s * s).collect(),
            error: (u.transpose() * &u - Mat::<f64>::identity(values.len(), values.len()))
                .norm_max(),
            unexplained: rest.col_iter().map(|rest| rest.squared_norm_l2()).collect(),
            basis,
            amounts,
        })
    }

    /// By the eigendecomposition of ΦᵀΦ, whose rounding is no worse than the Gram matrix's own.
    pub fn of_centres(
        problem: &Weighted,
        design: &Design,
        skeleton: &Skeleton,
        engine: Engine,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (rank, targets) = (design.features.len(), problem.offsets.len());
        let (mut gram, mut moments) = (Mat::zeros(rank, rank), Mat::zeros(rank, targets));
        let blocks: Vec<_> = pieces(0..problem.len(), super::BLOCK).collect();
        let task = Task::new(progress, "factorising", blocks.len());
        for wave in blocks.chunks(super::WAVE) {
            let whitened = |rows: &std::ops::Range<usize>| {
                let mut phi = design.block(problem, &rows.clone().collect::<Vec<_>>());
                skeleton.factor.whiten(phi.as_mut());
                let moments =
                    product(phi.transpose(), problem.targets.get(rows.clone(), ..), faer::Par::Seq);
                (phi, moments)
            };
            for (phi, block_moments) in wave.par_iter().map(whitened).collect::<Vec<_>>() {
                add_lower_product(gram.as_mut(), 1.0, phi.transpose(), phi.as_ref());
                moments += block_moments;
                task.step()?;
            }
        }

        let task = Task::new(progress, "finding the modes", 1);
        let spectrum = engine.eigen(gram.as_ref())?;
        task.step()?;
        let scale = problem.rounding_scale(spectrum.values.first().copied().unwrap_or(0.0));
        let kept =
            spectrum.values.iter().take_while(|&&value| value > 4.0 * f64::EPSILON * scale).count();
        let eigenvalues =
            spectrum.values[..kept.min(problem.len() - usize::from(problem.intercept))].to_vec();
        let mut basis = Mat::from_fn(rank, eigenvalues.len(), |i, k| {
            spectrum.vectors[(i, k)] / eigenvalues[k].sqrt()
        });
        let amounts = product(basis.transpose(), moments.as_ref(), threads());
        skeleton.factor.unwhiten(basis.as_mut());
        let rest = |t| problem.targets.col(t).squared_norm_l2() - amounts.col(t).squared_norm_l2();
        Ok(Self {
            error: eigenvalues.last().map_or(0.0, |smallest| f64::EPSILON * scale / smallest),
            unexplained: (0..targets).map(rest).collect(),
            eigenvalues,
            basis,
            amounts,
        })
    }
}
