//! Reduces a symmetric matrix to a band, A = Q T Qᵀ, with matrix products alone.
//!
//! This is the first stage of the two-stage eigensolvers (Bischof, Lang and Sun 2000, *A framework
//! for symmetric band reduction*). Each step reflects one panel of columns into the band, and the
//! trailing matrix becomes A − V Wᵀ − W Vᵀ. That update waits for the next step's product A V,
//! so that each step passes over memory once.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::band::Band;
use super::reflectors::{Reflectors, block_factor, triangularise};
use crate::error::Error;
use crate::matrix::{BigMatrix, add_product, column_mut, pieces, product};
use crate::points::TILE;
use crate::progress::Task;

/// A wider band makes the products faster and each λ slower.
fn band_width(size: usize) -> usize {
    match size {
        ..1500 => 8,
        1500..2500 => 12,
        2500..3500 => 16,
        3500..6000 => 24,
        _ => 32,
    }
}

/// Reduces the matrix that [`crate::points::lower_gram`] wrote.
///
/// Given a unit vector to `deflate`, Q's first column is that vector and T describes the others.
pub(super) fn reduce(
    mut storage: BigMatrix,
    deflate: Option<&[f64]>,
    task: &Task,
) -> Result<(Band, Reflectors), Error> {
    let mut matrix = storage.view_mut();
    let (size, lead) = (matrix.nrows(), usize::from(deflate.is_some()));
    let width = band_width(size);
    let merged = (8 * width).min(TILE) / width * width;
    let mut band = Band::zeros(size - lead, width);
    let mut update = Update::none(size);

    if let Some(direction) = deflate {
        let mut vector = Mat::from_fn(size, 1, |row, _| direction[row]);
        triangularise(vector.as_mut());
        update = step(matrix.rb_mut(), &update, vector.as_ref());
        matrix.rb_mut().get_mut(.., ..1).copy_from(vector);
    }
    for columns in pieces(lead..size, width) {
        let (first, next) = (columns.start, columns.end);
        let (panel, trailing) = matrix.rb_mut().get_mut(.., first..).split_at_col_mut(next - first);
        let (above, mut panel) = panel.split_at_row_mut(first);
        update.apply(panel.rb_mut(), first, first);
        let (mut diagonal, mut vectors) = panel.split_at_row_mut(next - first);
        let triangle = triangularise(vectors.rb_mut());
        for j in 0..columns.len() {
            let entries = column_mut(diagonal.rb_mut(), j)[j..].iter();
            let entries = entries.chain(triangle.col(j).iter().take(j + 1));
            for (below, &entry) in entries.enumerate() {
                band.set(first - lead + j + below, first - lead + j, entry);
            }
        }
        // Neighbouring panels are later applied as one block, which needs zeros above each.
        diagonal.fill(0.0);
        above.get_mut(first.saturating_sub(merged).., ..).fill(0.0);
        if next < size {
            update = step(trailing.get_mut(next.., ..), &update, vectors.rb());
        }
        task.reach(1.0 - (1.0 - next as f64 / size as f64).powi(3))?;
    }

    let panels = pieces(lead..size, merged).map(|columns| (columns.start + width, columns));
    let parts = deflate.map(|_| (0, 0..1)).into_iter().chain(panels.filter(|part| part.0 < size));
    Ok((band, Reflectors::new(storage, parts.collect())))
}

/// The pending A −= \[V W\] \[W V\]ᵀ on the matrix from row and column `first`.
struct Update {
    first: usize,
    /// \[W V W\], which holds both factors.
    factors: Mat<f64>,
}

impl Update {
    fn none(size: usize) -> Self {
        Self { first: 0, factors: Mat::zeros(size, 0) }
    }

    fn apply(&self, block: MatMut<f64>, row: usize, column: usize) {
        let width = self.factors.ncols() / 3;
        let left = self.factors.submatrix(row - self.first, width, block.nrows(), 2 * width);
        let right = self.factors.submatrix(column - self.first, 0, block.ncols(), 2 * width);
        add_product(block, -1.0, left, right.transpose(), Par::Seq);
    }

    /// Where a trailing matrix of `size` rows starts.
    fn start_of(&self, size: usize) -> usize {
        self.first + self.factors.nrows() - size
    }
}

/// Applies the pending update to `trailing`, and returns the one that reflects it by `vectors`.
fn step(trailing: MatMut<f64>, pending: &Update, vectors: MatRef<f64>) -> Update {
    let (size, width) = vectors.shape();
    let transposed = vectors.transpose().to_owned();
    let image = update_and_multiply(trailing, pending, vectors, transposed.as_ref());

    // W = A V T − ½ V Tᵀ Vᵀ A V T.
    let factor = block_factor(product(transposed.as_ref(), vectors, Par::Seq));
    let inner = product(transposed.as_ref(), image.as_ref(), Par::Seq);
    let inner = factor.transpose() * inner * &factor;
    let mut factors = Mat::zeros(size, 3 * width);
    factors.par_row_chunks_mut(512).enumerate().for_each(|(index, rows)| {
        let own = 512 * index..512 * index + rows.nrows();
        let (mut w, rest) = rows.split_at_col_mut(width);
        add_product(w.rb_mut(), 1.0, image.get(own.clone(), ..), factor.as_ref(), Par::Seq);
        add_product(w.rb_mut(), -0.5, vectors.get(own.clone(), ..), inner.as_ref(), Par::Seq);
        let (mut v, mut again) = rest.split_at_col_mut(width);
        v.copy_from(vectors.get(own, ..));
        again.copy_from(w);
    });
    Update { first: pending.start_of(size), factors }
}

/// A V, after the update. Each tile below the diagonal also serves as its mirror image.
fn update_and_multiply(
    mut trailing: MatMut<f64>,
    pending: &Update,
    vectors: MatRef<f64>,
    transposed: MatRef<f64>,
) -> Mat<f64> {
    const TILE_ROWS: usize = 192;
    let (size, width) = vectors.shape();
    let first = pending.start_of(size);

    // Later strips are shorter, so they go to the threads in the order 0, 1, 1, 0, … That evens
    // the work out, and a fixed order keeps the rounding the same from run to run.
    let threads = rayon::current_num_threads().min(size.div_ceil(TILE));
    let mut dealt: Vec<Vec<(usize, MatMut<f64>)>> = (0..threads).map(|_| Vec::new()).collect();
    for turn in 0.. {
        let start = size - trailing.ncols();
        if start == size {
            break;
        }
        let (strip, rest) =
            trailing.split_at_col_mut((TILE - (first + start) % TILE).min(size - start));
        let place = turn % (2 * threads);
        dealt[place.min(2 * threads - 1 - place)].push((start, strip));
        trailing = rest;
    }

    let work = |strips: Vec<(usize, MatMut<f64>)>| {
        let mut image = Mat::zeros(size, width);
        for (start, mut strip) in strips {
            let own = start..start + strip.ncols();
            let mut mirrored = Mat::zeros(width, own.len());
            for rows in std::iter::once(own.clone()).chain(pieces(own.end..size, TILE_ROWS)) {
                let mut tile = strip.rb_mut().get_mut(rows.clone(), ..);
                pending.apply(tile.rb_mut(), first + rows.start, first + start);
                let own_vectors = vectors.get(own.clone(), ..);
                add_product(image.get_mut(rows.clone(), ..), 1.0, tile.rb(), own_vectors, Par::Seq);
                if rows != own {
                    add_product(
                        mirrored.as_mut(),
                        1.0,
                        transposed.get(.., rows),
                        tile.rb(),
                        Par::Seq,
                    );
                }
            }
            let mut own_rows = image.get_mut(own, ..);
            own_rows += mirrored.transpose();
        }
        image
    };
    let mut images: Vec<Mat<f64>> = dealt.into_par_iter().map(work).collect();
    let mut sum = images.swap_remove(0);
    images.into_iter().for_each(|image| sum += image);
    sum
}
