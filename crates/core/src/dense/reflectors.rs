//! An orthogonal matrix held as a product of Householder reflections.

use std::ops::Range;

use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::error::Error;
use crate::matrix::{BigMatrix, add_product, as_column, column_mut, dot, product};
use crate::progress::Task;
use crate::simd::vectorised;

/// Factorises `panel` as QR. It ends as the vectors V of Q = I − V T Vᵀ, and R is returned.
///
/// faer's QR drops columns that are small beside their neighbours, and the tail of a kernel's
/// spectrum is made of those.
pub(super) fn triangularise(mut panel: MatMut<f64>) -> Mat<f64> {
    let (rows, columns) = panel.shape();
    let mut triangle = Mat::zeros(rows.min(columns), columns);
    for j in 0..columns {
        let (done, mut later) = panel.rb_mut().split_at_col_mut(j + 1);
        let (above, vector) = column_mut(done, j).split_at_mut(j.min(rows));
        for (i, entry) in above.iter_mut().enumerate() {
            triangle[(i, j)] = std::mem::take(entry);
        }
        let Some(&head) = vector.first() else { continue };
        let norm = as_column(vector).norm_l2().copysign(head);
        let scale = if norm.abs() > 1e-290 { (head + norm).recip() } else { 0.0 };
        vector.iter_mut().for_each(|entry| *entry *= scale);
        vector[0] = 1.0;
        triangle[(j, j)] = -norm;

        let factor = 2.0 / dot(vector, vector);
        for other in 0..later.ncols() {
            let other = &mut column_mut(later.rb_mut(), other)[j..];
            let amount = factor * dot(vector, other);
            vectorised(
                #[inline(always)]
                || {
                    for (entry, v) in other.iter_mut().zip(&*vector) {
                        *entry -= amount * v;
                    }
                },
            );
        }
    }
    triangle
}

/// T of I − V T Vᵀ, from VᵀV: the inverse of its upper triangle with the diagonal halved
/// (Puglisi 1992, *Modification of the Householder method based on the compact WY representation*).
pub(super) fn block_factor(mut gram: Mat<f64>) -> Mat<f64> {
    for i in 0..gram.nrows() {
        // A panel with fewer rows than columns ends in zero vectors, which reflect nothing.
        gram[(i, i)] = if gram[(i, i)] > 0.0 { 0.5 * gram[(i, i)] } else { 1.0 };
    }
    let mut factor = Mat::zeros(gram.nrows(), gram.nrows());
    invert_upper_triangular(factor.as_mut(), gram.as_ref(), Par::Seq);
    factor
}

/// Q = Π (I − V T Vᵀ), with each V a part of `storage`.
pub(super) struct Reflectors {
    storage: BigMatrix,
    blocks: Vec<BlockReflector>,
}

struct BlockReflector {
    first_row: usize,
    columns: Range<usize>,
    factor: Mat<f64>,
}

impl Reflectors {
    /// `parts` holds the first row and the columns of each V.
    pub fn new(storage: BigMatrix, parts: Vec<(usize, Range<usize>)>) -> Self {
        let block = |(first_row, columns): (usize, Range<usize>)| {
            let vectors = storage.view().get(first_row.., columns.clone());
            BlockReflector {
                first_row,
                columns,
                factor: block_factor(product(vectors.transpose(), vectors, Par::Seq)),
            }
        };
        Self { blocks: parts.into_par_iter().map(block).collect(), storage }
    }

    pub fn size(&self) -> usize {
        self.storage.view().nrows()
    }

    /// Multiplies by Q.
    pub fn apply(&self, mut matrix: MatMut<f64>) {
        for block in self.blocks.iter().rev() {
            self.reflect(block, block.factor.as_ref(), matrix.rb_mut());
        }
    }

    /// Multiplies by Qᵀ.
    pub fn apply_transpose(&self, mut matrix: MatMut<f64>) {
        for block in &self.blocks {
            self.reflect(block, block.factor.transpose(), matrix.rb_mut());
        }
    }

    /// Q itself.
    pub fn explicit(&self, task: &Task) -> Result<BigMatrix, Error> {
        let size = self.size();
        let mut q = BigMatrix::zeros(size, size);
        // The system clears each page at its first write, which is slow enough to share out.
        q.view_mut().par_col_iter_mut().enumerate().for_each(|(j, mut column)| column[j] = 1.0);
        for block in self.blocks.iter().rev() {
            // The columns before the block are still those of the identity.
            let columns = q.view_mut().get_mut(.., block.first_row..);
            self.reflect(block, block.factor.as_ref(), columns);
            task.reach((1.0 - block.first_row as f64 / size as f64).powi(3))?;
        }
        Ok(q)
    }

    fn reflect(&self, block: &BlockReflector, factor: MatRef<f64>, matrix: MatMut<f64>) {
        let vectors = self.storage.view().get(block.first_row.., block.columns.clone());
        let matrix = matrix.get_mut(block.first_row.., ..);
        // Columns are independent, and a few stay in the cache from the first product to the last.
        let together = matrix
            .ncols()
            .div_ceil(2 * rayon::current_num_threads())
            .next_multiple_of(8)
            .clamp(16, 256);
        matrix.par_col_chunks_mut(together).for_each(|columns| {
            let along = product(vectors.transpose(), columns.rb(), Par::Seq);
            let amounts = product(factor, along.as_ref(), Par::Seq);
            add_product(columns, -1.0, vectors, amounts.as_ref(), Par::Seq);
        });
    }
}
