//! The part of a kernel that a few centres span, fitted to all rows.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::solve::{CONSTANT, System};
use crate::error::Error;
use crate::expansion::Features;
use crate::matrix::{add_lower_product_on, add_product, cholesky, solve_positive};
use crate::progress::Task;

/// The rows are summed in so many parts, added in order, which rounds alike on any number of threads.
pub(super) const PARTS: usize = 16;

pub(super) struct Centres {
    pub rows: Vec<usize>,
    kernel: Features,
    /// L⁻¹, where L Lᵀ is the kernel among the centres. A row's features are φ = L⁻¹ k.
    pub whitening: Mat<f64>,
    /// The weights of the features, by outputs: from all rows, and then without the wanted ones.
    pub weights: Mat<f64>,
}

/// The two sides of the normal equations.
type Sums = (Mat<f64>, Mat<f64>);

impl Centres {
    pub fn fit(system: &System, rows: &[usize], task: &Task) -> Result<Self, Error> {
        let (count, own) = (rows.len(), system.points.select(rows));
        let kernel = Features::Kernel { terms: system.terms.clone(), centres: own.clone() };
        let mut gram = kernel.at(&own) + Mat::full(count, count, CONSTANT);
        // Two centres may coincide. What this takes from them, the leaves make up.
        (0..count).for_each(|i| gram[(i, i)] += (1e-2 * system.lambda).max(1e-9));
        cholesky(gram.as_mut(), Par::Seq).ok_or(Error::NoConvergence)?;
        let mut whitening = Mat::zeros(count, count);
        invert_lower_triangular(whitening.as_mut(), gram.as_ref(), Par::Seq);
        let centres = Self { rows: rows.to_vec(), kernel, whitening, weights: Mat::new() };

        let total = |rows: &[usize], start: Sums| -> Result<Sums, Error> {
            let part = |at: usize| &rows[rows.len() * at / PARTS..rows.len() * (at + 1) / PARTS];
            let sums = |at| task.step().map(|()| centres.sums(system, part(at)));
            let parts: Vec<Sums> =
                (0..PARTS).into_par_iter().map(sums).collect::<Result<_, _>>()?;
            Ok(parts.into_iter().fold(start, |sum, part| (sum.0 + part.0, sum.1 + part.1)))
        };
        let (wanted, others): (Vec<_>, Vec<_>) =
            (0..system.wanted.len()).partition(|&row| system.wanted[row]);
        let outputs = system.response.values.ncols();
        let without = total(&others, (Mat::identity(count, count), Mat::zeros(count, outputs)))?;
        let [all, without] =
            [total(&wanted, without.clone())?, without].map(|(mut left, mut right)| {
                solve_positive(left.as_mut(), right.as_mut());
                right
            });
        let weights = faer::concat![[all, without]];
        weights.is_all_finite().then_some(Self { weights, ..centres }).ok_or(Error::NoConvergence)
    }

    /// Rows by features, each row times the root of its weight.
    pub fn features(&self, system: &System, rows: &[usize]) -> Mat<f64> {
        use BlockStructure::{Rectangular, TriangularUpper};
        let mut kernel = self.kernel.at(&system.points.select(rows));
        let scales = system.root_weights(rows);
        for j in 0..kernel.ncols() {
            let values = kernel.col_as_slice_mut(j).iter_mut();
            values.zip(&scales).for_each(|(k, s)| *k = (*k + CONSTANT) * s);
        }
        let (mut out, upper) =
            (Mat::zeros(rows.len(), self.rows.len()), self.whitening.transpose());
        matmul(
            &mut out,
            Rectangular,
            Accum::Replace,
            &kernel,
            Rectangular,
            upper,
            TriangularUpper,
            1.0,
            Par::Seq,
        );
        out
    }

    /// What the centres miss of a row counts as its noise.
    fn sums(&self, system: &System, rows: &[usize]) -> Sums {
        let (count, outputs) = (self.rows.len(), system.response.values.ncols());
        let prior = CONSTANT + system.terms.0.iter().map(|term| term.weight).sum::<f64>();
        let (mut left, mut right) = (Mat::zeros(count, count), Mat::zeros(count, outputs));
        for rows in rows.chunks(512) {
            let mut features = self.features(system, rows);
            let mut missed: Vec<f64> =
                system.root_weights(rows).iter().map(|s| prior * s * s).collect();
            for j in 0..count {
                missed
                    .iter_mut()
                    .zip(features.col_as_slice(j))
                    .for_each(|(rest, f)| *rest -= f * f);
            }
            let scales: Vec<f64> =
                missed.iter().map(|rest| (system.lambda + rest.max(0.0)).sqrt().recip()).collect();
            for j in 0..count {
                features.col_as_slice_mut(j).iter_mut().zip(&scales).for_each(|(f, s)| *f *= s);
            }
            let targets =
                Mat::from_fn(rows.len(), outputs, |i, t| scales[i] * system.target(rows[i], t));
            add_lower_product_on(
                left.as_mut(),
                1.0,
                features.transpose(),
                features.as_ref(),
                Par::Seq,
            );
            add_product(right.as_mut(), 1.0, features.transpose(), targets.as_ref(), Par::Seq);
        }
        (left, right)
    }
}
