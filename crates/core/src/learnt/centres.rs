//! The part of a kernel that a few centres span, fitted to all rows.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::plan::Sizes;
use super::solve::{CONSTANT, System};
use super::tree::Tree;
use crate::error::Error;
use crate::expansion::Features;
use crate::matrix::{add_lower_product_on, cholesky, solve_positive};
use crate::progress::Task;

/// The rows are summed in so many parts, added in order, which rounds alike on any number of threads.
pub(super) const PARTS: usize = 16;
/// What the centres miss is alike in neighbouring rows. Within blocks of so many, the fit allows for that.
const BLOCK: usize = 256;

pub(super) struct Centres {
    pub rows: Vec<usize>,
    kernel: Features,
    /// L⁻¹, where L Lᵀ is the kernel among the centres. A row's features are φ = L⁻¹ k.
    pub whitening: Mat<f64>,
    /// The weights of the features, by outputs: from all rows, and then without the wanted ones.
    pub weights: Mat<f64>,
}

impl Centres {
    pub fn fit(system: &System, rows: &[usize], task: &Task) -> Result<Self, Error> {
        let (count, own) = (rows.len(), system.points.select(rows));
        let outputs = system.response.values.ncols();
        let kernel = Features::Kernel { terms: system.terms.clone(), centres: own.clone() };
        let mut gram = kernel.at(&own) + Mat::full(count, count, CONSTANT);
        // Two centres may coincide. What this takes from them, the leaves make up.
        (0..count).for_each(|i| gram[(i, i)] += (1e-2 * system.lambda).max(1e-9));
        cholesky(gram.as_mut(), Par::Seq).ok_or(Error::NoConvergence)?;
        let mut whitening = Mat::zeros(count, count);
        invert_lower_triangular(whitening.as_mut(), gram.as_ref(), Par::Seq);
        let centres = Self { rows: rows.to_vec(), kernel, whitening, weights: Mat::new() };

        let (_, blocks) = Tree::new(system.points, Sizes { inner: BLOCK, halo: 0, centres: 0 });
        let part = |at: usize| {
            let own = &blocks[blocks.len() * at / PARTS..blocks.len() * (at + 1) / PARTS];
            let mut sums = [(); 2].map(|()| Mat::zeros(count + outputs, count + outputs));
            own.iter().try_for_each(|block| centres.add_block(system, &block.inner, &mut sums))?;
            task.step().map(|()| sums)
        };
        let parts: Vec<_> = (0..PARTS).into_par_iter().map(part).collect::<Result<_, _>>()?;
        let mut total = Mat::identity(count + outputs, count + outputs);
        let [without, all] = [0, 1].map(|side| {
            parts.iter().for_each(|part| total += &part[side]);
            let mut weights = total.get(count.., ..count).transpose().to_owned();
            solve_positive(total.get(..count, ..count).to_owned().as_mut(), weights.as_mut());
            weights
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

    /// Adds [Φ y]ᵀ R⁻¹ [Φ y] of some neighbouring rows, where R holds λ and all that the centres miss
    /// of them. The first of `sums` gets the rows that are not wanted, and the second the rest.
    fn add_block(
        &self,
        system: &System,
        rows: &[usize],
        sums: &mut [Mat<f64>; 2],
    ) -> Result<(), Error> {
        let (wanted, others): (Vec<usize>, Vec<_>) =
            rows.iter().partition(|&&row| system.wanted[row]);
        let rows = [&others[..], &wanted].concat();
        let (features, mut factor) =
            (self.features(system, &rows), Mat::zeros(rows.len(), rows.len()));
        system.factorise(&rows, Some(&features), factor.as_mut(), Par::Seq)?;
        let outputs = system.response.values.ncols();
        let targets = Mat::from_fn(rows.len(), outputs, |i, t| system.target(rows[i], t));
        let mut whitened = faer::concat![[features, targets]];
        solve_lower_triangular_in_place(factor.as_ref(), whitened.as_mut(), Par::Seq);
        let (first, second) = whitened.split_at_row(others.len());
        for (sum, own) in sums.iter_mut().zip([first, second]) {
            add_lower_product_on(sum.as_mut(), 1.0, own.transpose(), own, Par::Seq);
        }
        Ok(())
    }
}
