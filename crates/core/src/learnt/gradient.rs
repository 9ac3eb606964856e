//! The derivatives of a batch's criterion by the numbers of a map.
//!
//! The criterion gives dJ = tr(M dK). With W = M ∘ (the slope of K by its metric), a mapped row has
//! ∂J/∂zᵢ = 4 Σⱼ Wᵢⱼ (zᵢ − zⱼ) under squared distances, and 2 Σⱼ Wᵢⱼ sign(zᵢ − zⱼ) under city blocks.

use faer::{Mat, MatMut, MatRef, Par};
use ndarray::ArrayView2;

use super::basis::Basis;
use super::map::{Map, Part, side_by_side, warp};
use super::response::Response;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, Metric, ScaledKernel, Term, Terms};
use crate::matrix::{BigMatrix, add_product, column, column_mut, pieces, product};
use crate::points::{PANEL, Points};
use crate::problem::Weighted;
use crate::simd::vectorised;
use crate::tune::{Rule, Sensitivity, Trial, mirror};

/// Rows that are scored together.
pub(super) struct Batch<'a> {
    pub basis: &'a Basis,
    pub x: ArrayView2<'a, f64>,
    pub response: &'a Response,
    /// Group after group.
    pub rows: &'a [usize],
    pub holdout: &'a Holdout,
    pub rule: Rule,
    pub par: Par,
}

impl Batch<'_> {
    /// The criterion, and a map that holds its derivative by each number of `map`.
    pub fn gradient(&self, map: &Map, scratch: &mut [BigMatrix; 4]) -> Option<(f64, Map)> {
        let Self { basis, x, rows, holdout, par, .. } = *self;
        let (size, width) = (rows.len(), basis.axes.len());
        let warped: Vec<_> =
            map.parts.iter().map(|part| warp(&part.slopes, basis, x, rows)).collect();
        let mixed = map.parts.iter().zip(&warped).map(|(part, warped)| part.mix(warped, width));
        let sample = self.sample(map, side_by_side(mixed.collect(), width));
        let (points, lambda) = (&sample.points, map.lambda);
        let trial = Trial { sample: &sample, holdout, pooled: true, points, lambda, par };
        let [g, work, m, mut pulls] =
            scratch.each_mut().map(|all| all.view_mut().get_mut(..size, ..size));
        let Sensitivity { value, share, lower } = trial.sensitivity(self.rule, [g, work, m])?;
        let by_lambda = share * lower.as_ref().diagonal().column_vector().sum();
        let terms = sample.kernel.terms.0.iter().zip(&map.parts).zip(&warped);
        let part = |((term, part), warped): ((&Term, &Part), &Vec<f64>)| {
            let by_weight = fill_pulls(&sample, term, lower.as_ref(), share, pulls.as_mut());
            let all = MatRef::from_row_major_slice(points.all(), size, points.width());
            let own = all.get(.., term.coordinates.clone()).to_owned();
            let by_point = match term.kernel.metric() {
                Metric::CityBlock => by_city_block(pulls.as_ref(), own.as_ref()),
                _ => by_distance(pulls.as_ref(), own.as_ref()),
            };
            Part { weight: by_weight, ..self.through(part, warped, by_point) }
        };
        let by = Map { parts: terms.map(part).collect(), lambda: by_lambda };
        let is_finite =
            |part: &Part| part.slopes.iter().chain([&by_lambda]).all(|by| by.is_finite());
        (value.is_finite() && by.parts.iter().all(is_finite)).then_some((value, by))
    }

    fn sample(&self, map: &Map, points: Points) -> Weighted {
        let Response { values, root_weights, .. } = self.response;
        let root_weights: Vec<f64> = self.rows.iter().map(|&row| root_weights[row]).collect();
        let target = |i: usize, t: usize| root_weights[i] * values[[self.rows[i], t]];
        let kernel = ScaledKernel::shared(Kernel::Linear, 1.0, 0);
        Weighted {
            kernel: ScaledKernel { terms: map.terms(self.basis), ..kernel },
            targets: Mat::from_fn(self.rows.len(), values.ncols(), target),
            total_weight: root_weights.iter().map(|s| s * s).sum(),
            offsets: vec![0.0; values.ncols()],
            intercept: true,
            root_weights,
            points,
        }
    }

    /// Carries derivatives by the mapped rows back through the mixing and the warps.
    fn through(&self, part: &Part, warped: &[f64], mut by_point: Mat<f64>) -> Part {
        let (size, width) = by_point.shape();
        let mut mixing = vec![0.0; part.mixing.len()];
        if !mixing.is_empty() {
            let warped = MatRef::from_row_major_slice(warped, size, width);
            let by_mixing = MatMut::from_row_major_slice_mut(&mut mixing, width, width);
            add_product(by_mixing, 1.0, warped.transpose(), by_point.as_ref(), Par::Seq);
            let matrix = MatRef::from_row_major_slice(&part.mixing, width, width);
            by_point += product(by_point.as_ref(), matrix.transpose(), Par::Seq);
        }
        let mut slopes = vec![0.0; part.slopes.len()];
        for (index, (axis, segments)) in self.basis.segments().enumerate() {
            let (slopes, cells) = (&mut slopes[segments], self.x.column(axis.column));
            let mut within = vec![0.0; slopes.len()];
            for (&row, by) in self.rows.iter().zip(column(by_point.as_ref(), index)) {
                let (segment, offset) = axis.locate(cells[row]);
                slopes[segment] += by * offset;
                within[segment] += by;
            }
            // A segment also lifts every row past it. Where the axis is 0 does not matter.
            let mut past = 0.0;
            for ((slope, within), width) in slopes.iter_mut().zip(within).zip(axis.widths()).rev() {
                *slope += past * width;
                past += within;
            }
        }
        Part { slopes, mixing, ..*part }
    }
}

/// Writes all of W for one term, and returns the derivative by the term's weight.
fn fill_pulls(
    sample: &Weighted,
    term: &Term,
    lower: MatRef<f64>,
    share: f64,
    mut pulls: MatMut<f64>,
) -> f64 {
    let (points, scales, size) = (&sample.points, &sample.root_weights, sample.len());
    let (panels, mut by_weight) = (points.panels(), 0.0);
    let is_weighed = sample.kernel.terms.0.len() > 1;
    let alone = Terms(vec![Term { weight: 1.0, ..term.clone() }]);
    for own in pieces(0..size, 2 * PANEL) {
        let mut strip = pulls.as_mut().get_mut(own.start.., own.clone());
        let queries = points.slice(own.clone());
        if is_weighed {
            panels.values(&alone, own.start, queries, strip.as_mut());
            for j in own.clone() {
                let values = &column(strip.as_ref(), j - own.start)[j - own.start..];
                let pairs = values.iter().zip(&column(lower, j)[j..]).zip(&scales[j..]);
                let sum: f64 = pairs.map(|((k, m), s)| k * m * s).sum();
                by_weight += share * scales[j] * (2.0 * sum - lower[(j, j)] * scales[j]);
            }
        }
        panels.slopes(term, own.start, queries, strip.as_mut());
        for j in own.clone() {
            let pulls = &mut column_mut(strip.as_mut(), j - own.start)[j - own.start..];
            let factor = share * scales[j];
            for ((pull, m), s) in pulls.iter_mut().zip(&column(lower, j)[j..]).zip(&scales[j..]) {
                // Equal points have no direction, and the cusp of a rough kernel no slope.
                *pull = if *pull < -1e7 { 0.0 } else { *pull * factor * m * s };
            }
            pulls[0] = 0.0;
        }
    }
    mirror(pulls);
    by_weight
}

fn by_distance(pulls: MatRef<f64>, points: MatRef<f64>) -> Mat<f64> {
    let sums: Vec<f64> = pulls.col_iter().map(|pulls| pulls.sum()).collect();
    let mut by =
        Mat::from_fn(points.nrows(), points.ncols(), |i, c| 4.0 * sums[i] * points[(i, c)]);
    add_product(by.as_mut(), -4.0, pulls, points, Par::Seq);
    by
}

fn by_city_block(pulls: MatRef<f64>, points: MatRef<f64>) -> Mat<f64> {
    const LANES: usize = 64;
    let (size, width) = points.shape();
    let mut by = Mat::zeros(size, width);
    // Signs need few digits, and single precision doubles the lanes.
    let mut strip = vec![[0f32; LANES]; size];
    let values: Vec<f32> = points.col_iter().flat_map(|c| c.iter()).map(|&z| z as f32).collect();
    for own in pieces(0..size, LANES) {
        for (j, lanes) in strip.iter_mut().enumerate() {
            lanes.iter_mut().zip(&column(pulls, j)[own.clone()]).for_each(|(l, &w)| *l = w as f32);
        }
        for (index, values) in values.chunks(size).enumerate() {
            let mut mine = [0f32; LANES];
            mine[..own.len()].copy_from_slice(&values[own.clone()]);
            let sums = vectorised(
                #[inline(always)]
                || {
                    let mut sums = [0f32; LANES];
                    for (pulls, &other) in strip.iter().zip(values) {
                        for lane in 0..LANES {
                            let above = if mine[lane] > other { pulls[lane] } else { 0.0 };
                            let below = if mine[lane] < other { pulls[lane] } else { 0.0 };
                            sums[lane] += above - below;
                        }
                    }
                    sums
                },
            );
            own.clone().zip(sums).for_each(|(i, sum)| by[(i, index)] = 2.0 * f64::from(sum));
        }
    }
    by
}
