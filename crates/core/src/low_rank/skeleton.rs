//! Finds a few rows whose kernel functions span those of all others, by pivoted
//! Cholesky (Harbrecht, Peters and Schneider 2012).
//!
//! The pivots are chosen within a small pool of rows and then checked against every row. Rows that
//! fail join the pool, and the choice starts again, since only greedy pivots are stable.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatMut, Par};
use rayon::prelude::*;

use crate::error::Error;
use crate::expansion::Features;
use crate::kernel::Terms;
use crate::matrix::{BigMatrix, add_lower_product, add_product, pieces, to_array, view_of};
use crate::points::{Points, lower_gram};
use crate::progress::Task;
use crate::random::Stream;

/// The share of the largest k(x, x) at which a residual is rounding: about a hundred ε.
const NEGLIGIBLE: f64 = 2e-14;
/// Recomputing a residual adds some rounding of its own.
const ACCEPTED: f64 = 5.0 * NEGLIGIBLE;

/// The rows that serve as centres.
pub(crate) struct Skeleton {
    pub rows: Vec<usize>,
    pub factor: CentreFactor,
}

/// L of K_CC = L Lᵀ for centres C, so that φ(x) = L⁻¹ k(C, x) has k(x, x′) ≈ φ(x)·φ(x′).
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct CentreFactor {
    pub lower: ndarray::Array2<f64>,
    /// The largest k(x, x), against which a residual is measured.
    pub largest_diagonal: f64,
}

impl Skeleton {
    /// How often the pool may grow.
    pub const ROUNDS: usize = 24;

    /// As many of `pool` as are independent to working precision.
    pub fn within(terms: &Terms, points: &Points, pool: &[usize]) -> Self {
        pivot(terms, points, pool, pool.len()).0
    }

    /// At most `max_rank` centres that reproduce the kernel on all `points` to rounding.
    ///
    /// Unless `patient`, it gives up as soon as the residual falls too slowly.
    pub fn exact(
        terms: &Terms,
        points: &Points,
        max_rank: usize,
        patient: bool,
        task: &Task,
    ) -> Result<Option<Self>, Error> {
        let mut unused: Vec<usize> = (0..points.len()).collect();
        Stream::fixed(0).shuffle(&mut unused);
        let mut pool = Vec::new();
        let mut wanted: usize = 128;
        for _ in 0..Self::ROUNDS {
            task.step()?;
            pool.extend(unused.drain(unused.len().saturating_sub(wanted)..));
            pool.sort_unstable();
            pool.dedup();
            let limit = if unused.is_empty() { max_rank } else { max_rank.min(pool.len() * 2 / 3) };
            let (skeleton, residuals) = pivot(terms, points, &pool, limit);
            if residuals[skeleton.rows.len()] > NEGLIGIBLE {
                if limit == max_rank || (!patient && forecast_rank(&residuals) > max_rank as f64) {
                    return Ok(None);
                }
                wanted = pool.len().min(max_rank * 3 / 2 + 1 - pool.len().min(max_rank * 3 / 2));
                continue;
            }
            let mut missed = skeleton.factor.misses(&skeleton.features(terms, points), points);
            if missed.is_empty() {
                return Ok(Some(skeleton));
            }
            // The worst rows bound the data; a spread of the others fills the gaps.
            missed.sort_by(|a, b| b.1.total_cmp(&a.1));
            let room = (pool.len() / 4).max(128);
            let stride = missed.len().div_ceil(room);
            pool.extend(
                missed.iter().take(room).chain(missed.iter().step_by(stride)).map(|miss| miss.0),
            );
            wanted = 0;
            if pool.len() > Self::largest_pool(max_rank) {
                return Ok(None);
            }
        }
        Ok(None)
    }

    pub fn largest_pool(max_rank: usize) -> usize {
        (3 * max_rank).max(1024)
    }

    pub fn features(&self, terms: &Terms, points: &Points) -> Features {
        Features::Kernel { terms: terms.clone(), centres: points.select(&self.rows) }
    }
}

impl CentreFactor {
    /// Turns rows of k(x, C) into rows of φ(x).
    pub fn whiten(&self, values: MatMut<f64>) {
        solve_lower_triangular_in_place(view_of(&self.lower), values.transpose_mut(), Par::Seq);
    }

    /// Turns columns of weights on φ into coefficients of k(C, x).
    pub fn unwhiten(&self, weights: MatMut<f64>) {
        let upper = view_of(&self.lower).transpose();
        faer::linalg::triangular_solve::solve_upper_triangular_in_place(
            upper,
            weights,
            crate::matrix::threads(),
        );
    }

    /// The points whose kernel functions the centres do not span, each with its residual.
    pub fn misses(&self, features: &Features, points: &Points) -> Vec<(usize, f64)> {
        let Features::Kernel { terms, .. } = features else { return Vec::new() };
        let check = |rows: std::ops::Range<usize>| {
            let mut phi =
                features.at(&Points::new(points.width(), points.slice(rows.clone()).to_vec()));
            self.whiten(phi.as_mut());
            let mut residuals: Vec<f64> =
                rows.clone().map(|row| terms.diagonal(points.point(row))).collect();
            for column in phi.col_iter() {
                residuals.iter_mut().zip(column.iter()).for_each(|(rest, phi)| *rest -= phi * phi);
            }
            let sizes = residuals.into_iter().map(f64::abs);
            rows.zip(sizes).filter(|(_, size)| *size > ACCEPTED * self.largest_diagonal)
        };
        pieces(0..points.len(), 512)
            .collect::<Vec<_>>()
            .into_par_iter()
            .flat_map_iter(check)
            .collect()
    }
}

/// The rank at which the residual would vanish if it kept falling as it last did. It never falls
/// faster, so this errs toward going on.
fn forecast_rank(residuals: &[f64]) -> f64 {
    let rank = residuals.len() - 1;
    let fall_per_pivot = (residuals[rank / 2] / residuals[rank]).ln() / (rank - rank / 2) as f64;
    rank as f64 + (residuals[rank] / NEGLIGIBLE).ln() / fall_per_pivot.max(1e-9)
}

/// Greedy pivots within `pool`, and the largest relative residual after 0, 1, … of them.
fn pivot(terms: &Terms, points: &Points, pool: &[usize], limit: usize) -> (Skeleton, Vec<f64>) {
    const BLOCK: usize = 64;
    let size = pool.len();
    let (mut schur, mut factor) = (BigMatrix::zeros(size, size), BigMatrix::zeros(size, limit));
    let (mut schur, mut factor) = (schur.view_mut(), factor.view_mut());
    lower_gram(terms, &points.select(pool), &vec![1.0; size], schur.as_mut());
    let mut diagonal: Vec<f64> = (0..size).map(|i| schur[(i, i)]).collect();
    let largest_diagonal = diagonal.iter().copied().fold(f64::MIN_POSITIVE, f64::max);

    let (mut pivots, mut residuals) = (Vec::new(), Vec::new());
    loop {
        let best = (0..size).fold(0, |best, i| if diagonal[i] > diagonal[best] { i } else { best });
        let rank = pivots.len();
        residuals.push(diagonal[best] / largest_diagonal);
        if rank == limit || residuals[rank] <= NEGLIGIBLE {
            break;
        }
        let (earlier, later) = factor.as_mut().split_at_col_mut(rank);
        if rank > 0 && rank % BLOCK == 0 {
            let block = earlier.as_ref().get(.., rank - BLOCK..);
            add_lower_product(schur.as_mut(), -1.0, block, block.transpose());
        }
        let mut column = later.get_mut(.., ..1);
        (0..size).for_each(|i| column[(i, 0)] = schur[(i.max(best), i.min(best))]);
        let recent = earlier.as_ref().get(.., rank / BLOCK * BLOCK..);
        add_product(
            column.as_mut(),
            -1.0,
            recent,
            recent.get(best..best + 1, ..).transpose(),
            Par::Seq,
        );
        let root = diagonal[best].sqrt();
        for (entry, rest) in column.as_mut().col_mut(0).iter_mut().zip(&mut diagonal) {
            *entry /= root;
            *rest -= *entry * *entry;
        }
        column[(best, 0)] = root;
        diagonal[best] = 0.0;
        pivots.push(best);
    }
    let entry = |i: usize, j| if j <= i { factor[(pivots[i], j)] } else { 0.0 };
    let lower = to_array(Mat::from_fn(pivots.len(), pivots.len(), entry).as_ref());
    let rows = pivots.iter().map(|&pivot| pool[pivot]).collect();
    (Skeleton { rows, factor: CentreFactor { lower, largest_diagonal } }, residuals)
}
