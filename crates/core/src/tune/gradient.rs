//! The derivative of tr(M K) by each coordinate's log bandwidth.

use faer::{Mat, MatRef};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::kernel::{Metric, Term, Terms};
use crate::matrix::{column, column_mut, pieces};
use crate::points::{PANEL, Points};

/// `lower` holds M's lower triangle, and K is sᵢ k(xᵢ, xⱼ) sⱼ.
pub(super) fn column_gradient(
    terms: &Terms,
    points: &Points,
    scales: &[f64],
    lower: MatRef<f64>,
) -> Vec<f64> {
    terms.0.iter().flat_map(|term| term_gradient(term, points, scales, lower)).collect()
}

fn term_gradient(term: &Term, points: &Points, scales: &[f64], lower: MatRef<f64>) -> Vec<f64> {
    let (size, width, metric) = (points.len(), points.width(), term.kernel.metric());
    let panels = points.panels();
    let by_column = MatRef::from_row_major_slice(points.all(), size, width).to_owned();
    let strip = |own: std::ops::Range<usize>| {
        let mut pulls = Mat::zeros(size - own.start, own.len());
        panels.slopes(term, own.start, points.slice(own.clone()), pulls.as_mut());
        for j in own.clone() {
            let (above, pulls) =
                column_mut(pulls.as_mut(), j - own.start).split_at_mut(j - own.start);
            above.fill(0.0);
            for ((pull, m), s) in pulls.iter_mut().zip(&column(lower, j)[j..]).zip(&scales[j..]) {
                *pull *= 2.0 * m * s * scales[j];
            }
            // The diagonal has no mirror image.
            pulls[0] *= 0.5;
        }
        let sum = |feature: usize| {
            let values = &column(by_column.as_ref(), feature)[own.start..];
            let pairs =
                |j| PairSum { metric, pulls: column(pulls.as_ref(), j), values, query: values[j] };
            (0..own.len()).map(|j| Arch::new().dispatch(pairs(j))).sum::<f64>()
        };
        term.coordinates.clone().map(sum).collect::<Vec<f64>>()
    };
    let strips: Vec<Vec<f64>> =
        pieces(0..size, PANEL).collect::<Vec<_>>().into_par_iter().map(strip).collect();
    // A coordinate's part of the metric is proportional to 1/σ or to 1/σ².
    let power = if metric == Metric::CityBlock { -1.0 } else { -2.0 };
    (0..term.coordinates.len())
        .map(|feature| power * strips.iter().map(|strip| strip[feature]).sum::<f64>())
        .collect()
}

/// Σᵢ pullᵢ · term(valueᵢ, query).
struct PairSum<'a> {
    metric: Metric,
    pulls: &'a [f64],
    values: &'a [f64],
    query: f64,
}

impl WithSimd for PairSum<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> f64 {
        let query = self.query;
        match self.metric {
            Metric::SquaredDistance => self.sum(|x| (x - query) * (x - query)),
            Metric::CityBlock => self.sum(|x| (x - query).abs()),
            Metric::Dot => self.sum(|x| x * query),
        }
    }
}

impl PairSum<'_> {
    #[inline(always)]
    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        let ((pulls, last_pulls), (values, last_values)) =
            (self.pulls.as_chunks::<16>(), self.values.as_chunks::<16>());
        let mut sums = [0.0; 16];
        for (pulls, values) in pulls.iter().zip(values) {
            for lane in 0..16 {
                sums[lane] += pulls[lane] * term(values[lane]);
            }
        }
        let last = last_pulls.iter().zip(last_values).map(|(pull, &value)| pull * term(value));
        sums.into_iter().chain(last).sum()
    }
}
