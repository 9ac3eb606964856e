//! Scaled points, and the metric between two sets of them on vector instructions.

use std::ops::Range;

use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut};
use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::kernel::{Metric, Term, Terms};
use crate::matrix::{column_mut, pieces};

/// Points whose coordinates are already divided by their bandwidths, one after another.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Points {
    width: usize,
    coordinates: Vec<f64>,
}

impl Points {
    pub fn new(width: usize, coordinates: Vec<f64>) -> Self {
        Self { width, coordinates }
    }

    pub fn len(&self) -> usize {
        self.coordinates.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn point(&self, index: usize) -> &[f64] {
        self.slice(index..index + 1)
    }

    /// The coordinates of consecutive points.
    pub fn slice(&self, range: Range<usize>) -> &[f64] {
        &self.coordinates[range.start * self.width..range.end * self.width]
    }

    pub fn all(&self) -> &[f64] {
        &self.coordinates
    }

    /// Points by coordinates.
    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.len(), self.width), self.all()).expect("the points are whole")
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        let mut coordinates = Vec::with_capacity(indices.len() * self.width);
        indices.iter().for_each(|&index| coordinates.extend_from_slice(self.point(index)));
        Self::new(self.width, coordinates)
    }

    pub fn panels(&self) -> Panels {
        let mut coordinates = vec![0.0; self.len().next_multiple_of(PANEL) * self.width];
        for (index, point) in self.coordinates.chunks(self.width).enumerate() {
            let first = index / PANEL * PANEL * self.width + index % PANEL;
            for (feature, &value) in point.iter().enumerate() {
                coordinates[first + feature * PANEL] = value;
            }
        }
        Panels { width: self.width, coordinates }
    }
}

/// Points that lie side by side in memory.
pub(crate) const PANEL: usize = 16;
/// Queries that share one pass over a panel.
const QUERIES: usize = 4;
/// What a core's second cache holds with room to spare.
const CACHED_COORDINATES: usize = 1 << 15;

/// Points laid out for vector loads: by panel, then by feature.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Panels {
    width: usize,
    coordinates: Vec<f64>,
}

impl Panels {
    /// Sets `out[(i, j)]` to the metric between point `first + i` and query `j`.
    ///
    /// `first` is a multiple of [`PANEL`]. Differences are taken directly: expanding the square
    /// would lose every digit on features such as timestamps.
    pub fn sums(&self, metric: Metric, first: usize, queries: &[f64], out: MatMut<f64>) {
        self.fill(metric, 0..self.width, first, queries, out, |_| ());
    }

    /// As [`Self::sums`], with the term's derivative by its metric.
    pub fn slopes(&self, term: &Term, first: usize, queries: &[f64], out: MatMut<f64>) {
        let (metric, coordinates) = (term.kernel.metric(), term.coordinates.clone());
        self.fill(metric, coordinates, first, queries, out, |sums| term.slope(sums));
    }

    /// As [`Self::sums`], with the kernel's values.
    pub fn values(&self, terms: &Terms, first: usize, queries: &[f64], mut out: MatMut<f64>) {
        let write = |term: &Term, queries: &[f64], out: MatMut<f64>| {
            let (metric, coordinates) = (term.kernel.metric(), term.coordinates.clone());
            self.fill(metric, coordinates, first, queries, out, |sums| term.profile(sums));
        };
        write(&terms.0[0], queries, out.rb_mut());
        for term in &terms.0[1..] {
            let mut values = Mat::zeros(out.nrows(), QUERIES);
            for some in pieces(0..out.ncols(), QUERIES) {
                let mut values = values.get_mut(.., ..some.len());
                write(
                    term,
                    &queries[some.start * self.width..some.end * self.width],
                    values.rb_mut(),
                );
                let mut sum = out.rb_mut().get_mut(.., some);
                sum += values;
            }
        }
    }

    /// Works in blocks, so that the points stay in the cache for all queries and the sums for `finish`.
    fn fill(
        &self,
        metric: Metric,
        coordinates: Range<usize>,
        first: usize,
        queries: &[f64],
        mut out: MatMut<f64>,
        finish: impl Fn(&mut [f64]),
    ) {
        let width = self.width;
        let block = (CACHED_COORDINATES / width).clamp(PANEL, 1024) / PANEL * PANEL;
        for rows in pieces(0..out.nrows(), block) {
            let panels = &self.coordinates[(first + rows.start) * width..];
            let mut columns = out.rb_mut().get_mut(rows, ..).col_iter_mut();
            for some in queries.chunks(QUERIES * width) {
                let mut outs: [&mut [f64]; QUERIES] = Default::default();
                for (out, column) in outs.iter_mut().zip(&mut columns) {
                    *out = column_mut(column.as_mat_mut(), 0);
                }
                Arch::new().dispatch(Sums {
                    metric,
                    width,
                    coordinates: coordinates.clone(),
                    panels,
                    queries: some,
                    outs: &mut outs,
                });
                outs.into_iter().for_each(&finish);
            }
        }
    }
}

/// The side of the square blocks on the diagonal that [`lower_gram`] fills whole.
pub(crate) const TILE: usize = 128;

/// Writes sᵢ k(xᵢ, xⱼ) sⱼ on and below the diagonal blocks of `out`.
pub(crate) fn lower_gram(terms: &Terms, points: &Points, scales: &[f64], out: MatMut<f64>) {
    let panels = points.panels();
    let scaled = scales.iter().any(|&scale| scale != 1.0);
    out.par_col_chunks_mut(TILE).enumerate().for_each(|(index, block)| {
        let first = index * TILE;
        let mut block = block.get_mut(first.., ..);
        panels.values(terms, first, points.slice(first..first + block.ncols()), block.rb_mut());
        for j in (0..block.ncols()).filter(|_| scaled) {
            let entries = column_mut(block.rb_mut(), j).iter_mut();
            entries.zip(&scales[first..]).for_each(|(entry, s)| *entry *= s * scales[first + j]);
        }
    });
}

struct Sums<'a, 'out> {
    metric: Metric,
    width: usize,
    /// Those that the metric sums over.
    coordinates: Range<usize>,
    panels: &'a [f64],
    /// Up to [`QUERIES`]. The column of a missing one is empty.
    queries: &'a [f64],
    outs: &'a mut [&'out mut [f64]; QUERIES],
}

impl WithSimd for Sums<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.metric {
            Metric::SquaredDistance => self.run::<S, { Metric::SquaredDistance as u8 }>(simd),
            Metric::CityBlock => self.run::<S, { Metric::CityBlock as u8 }>(simd),
            Metric::Dot => self.run::<S, { Metric::Dot as u8 }>(simd),
        }
    }
}

impl Sums<'_, '_> {
    #[inline(always)]
    fn run<S: Simd, const METRIC: u8>(self, simd: S) {
        let Self { width, panels, outs, .. } = self;
        let (skipped, used) = (self.coordinates.start, self.coordinates.len());
        let (lanes, last) = (S::F64_LANES, self.queries.len() - width);
        let query = |index: usize| &self.queries[last.min(index * width) + skipped..][..used];
        let queries: [_; QUERIES] = [query(0), query(1), query(2), query(3)];
        for index in 0..outs[0].len().div_ceil(PANEL) {
            let panel = &panels.as_chunks::<PANEL>().0[index * width + skipped..][..used];
            for part in 0..PANEL / (2 * lanes) {
                let mut sums = [[simd.splat_f64s(0.0); 2]; QUERIES];
                for (feature, values) in panel.iter().enumerate() {
                    let values = &S::as_simd_f64s(values).0[2 * part..];
                    for (sums, query) in sums.iter_mut().zip(queries) {
                        let query = simd.splat_f64s(query[feature]);
                        sums[0] = add_term::<S, METRIC>(simd, sums[0], values[0], query);
                        sums[1] = add_term::<S, METRIC>(simd, sums[1], values[1], query);
                    }
                }
                let row = index * PANEL + 2 * part * lanes;
                for (out, sums) in outs.iter_mut().zip(sums) {
                    if let Some(whole) = out.get_mut(row..row + 2 * lanes) {
                        S::as_mut_simd_f64s(whole).0.copy_from_slice(&sums);
                    } else if row < out.len() {
                        store_some::<S>(out, row, sums);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_term<S: Simd, const METRIC: u8>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
    let difference = simd.sub_f64s(a, b);
    if METRIC == Metric::SquaredDistance as u8 {
        simd.mul_add_e_f64s(difference, difference, sum)
    } else if METRIC == Metric::CityBlock as u8 {
        simd.add_f64s(simd.abs_f64s(difference), sum)
    } else {
        simd.mul_add_e_f64s(a, b, sum)
    }
}

/// Stores what fits of the last vectors.
#[cold]
fn store_some<S: Simd>(out: &mut [f64], row: usize, sums: [S::f64s; 2]) {
    out.iter_mut().skip(row).zip(bytemuck::cast_slice(&sums)).for_each(|(out, sum)| *out = *sum);
}
