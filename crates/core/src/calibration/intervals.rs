//! 95% prediction intervals that follow the noise.
//!
//! An interval reaches below and above the prediction by the model's relative spread, times a
//! piecewise linear function of the prediction for each side. The functions come from left-out
//! residuals over their spreads, in three steps:
//!
//! 1. Their mean size near each knot gives a scale, which even a few rows can tell.
//! 2. Each side's quantile of the scaled residuals gives the shape. That takes many rows, so a knot's
//!    own quantile is shrunk toward that of all rows, and that toward a symmetric one.
//! 3. One conformal factor makes 95% of the rows fall inside, whatever the first two steps found.
//!    A knot that it leaves far short gets a larger one.

use super::quantiles::{conformal_quantile, effective_count, quantile};
use super::{Bounds, COVERAGE};

const ROWS_PER_SEGMENT: usize = 50;
const MOST_SEGMENTS: usize = 12;
/// The rows at which a knot's own scale, and its own shape, count as much as the common one.
const SCALE_PRIOR_ROWS: f64 = 3.0;
const SHAPE_PRIOR_ROWS: f64 = 200.0;
/// Rows that cannot be missed, such as sure zeros, would let the common factor starve the others. A
/// knot's factor is raised to hold this share of its own rows, as far as their number bears that out.
const LEAST_COVERAGE: f64 = 0.92;
const FLOOR_PRIOR_ROWS: f64 = 50.0;
const TAIL: f64 = (1.0 - COVERAGE) / 2.0;
/// Where rows pile up on a bound, as zeros do in counts, an end that stops just short of it would miss
/// them all. It is stretched by up to this factor.
const STRETCH: f64 = 1.25;

/// A left-out prediction of a quantity.
#[derive(Debug, Clone, Copy)]
pub struct Miss {
    /// What the model gave without the row.
    pub predicted: f64,
    /// The row's target.
    pub observed: f64,
    /// The model's relative spread there, or 1 if it has none.
    pub spread: f64,
    /// The row's weight.
    pub weight: f64,
}

impl Miss {
    fn residual(&self) -> f64 {
        (self.observed - self.predicted) / self.spread
    }
}

/// The 95% prediction intervals of one quantity.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals {
    /// Predictions, ascending. There is at least one.
    pub(crate) knots: Vec<f64>,
    /// The reach per unit of spread at each knot, below and above.
    pub(crate) reaches: [Vec<f64>; 2],
    /// The lower and the upper bound, where rows pile up on them.
    pub(crate) piles: [Option<f64>; 2],
    /// A smaller spread counts as this. A model can be sure of a row that repeats a training row's
    /// features, and no left-out row shows whether it is right to be.
    pub(crate) least_spread: f64,
}

impl Intervals {
    /// `optimism` is the factor by which new rows' errors exceed these `misses`.
    pub fn new(mut misses: Vec<Miss>, bounds: Bounds, optimism: f64) -> Self {
        let spreads = misses.iter().map(|miss| (miss.spread, miss.weight));
        let least_spread = quantile(spreads.collect(), 0.25);
        misses.iter_mut().for_each(|miss| miss.spread = miss.spread.max(least_spread));
        let overall = mean(&misses, |miss| miss.weight, |miss| miss.residual().abs());
        if !overall.is_normal() {
            return Self::even(0.0);
        }
        misses.sort_by(|a, b| a.predicted.total_cmp(&b.predicted));
        let peaks = peaks(&misses);
        let near = |knot: usize, miss: &Miss| miss.weight * hat(&peaks, knot, miss.predicted);
        let each_knot = |at: &dyn Fn(usize) -> f64| (0..peaks.len()).map(at).collect::<Vec<_>>();
        let knots =
            each_knot(&|knot| mean(&misses, |miss| near(knot, miss), |miss| miss.predicted));
        let counts = each_knot(&|knot| effective_count(misses.iter().map(|miss| near(knot, miss))));
        let count = effective_count(misses.iter().map(|miss| miss.weight));

        let scales = each_knot(&|knot| {
            let own = mean(&misses, |miss| near(knot, miss), |miss| miss.residual().abs());
            // A few rows can make the scale look small by luck, but large errors are to be believed.
            own.max(overall * (own / overall).max(1e-6).powf(trust(counts[knot], SCALE_PRIOR_ROWS)))
        });
        let scaled = |miss: &Miss| miss.residual() / curve(&knots, &scales, miss.predicted);
        let sizes = misses.iter().map(|miss| (scaled(miss).abs(), miss.weight));
        let symmetric = quantile(sizes.collect(), COVERAGE).max(1e-6);
        let mut reaches = [-1.0, 1.0].map(|sign| {
            let tail = |weight: &dyn Fn(&Miss) -> f64| {
                let rows = misses.iter().map(|miss| (sign * scaled(miss), weight(miss)));
                quantile(rows.filter(|row| row.1 > 0.0).collect(), 1.0 - TAIL)
            };
            let shrunk = |own: f64, common: f64, count: f64| {
                common + (own - common) * trust(count, SHAPE_PRIOR_ROWS)
            };
            let common = shrunk(tail(&|miss| miss.weight), symmetric, count);
            each_knot(&|knot| {
                let shape = shrunk(tail(&|miss| near(knot, miss)), common, counts[knot]);
                scales[knot] * shape.max(0.05 * symmetric)
            })
        });

        let needed = |miss: &Miss| {
            let side = &reaches[usize::from(miss.residual() > 0.0)];
            (miss.residual().abs() / curve(&knots, side, miss.predicted), miss.weight)
        };
        // Two values at each knot were fitted to these same rows.
        let optimism = optimism * (1.0 + 2.0 * knots.len() as f64 / count);
        let common = conformal_quantile(misses.iter().map(needed).collect());
        let factors = each_knot(&|knot| {
            let rows = misses.iter().map(|miss| (needed(miss).0, near(knot, miss)));
            let own = quantile(rows.filter(|row| row.1 > 0.0).collect(), LEAST_COVERAGE);
            optimism * (common + (own - common).max(0.0) * trust(counts[knot], FLOOR_PRIOR_ROWS))
        });
        for side in &mut reaches {
            side.iter_mut().zip(&factors).for_each(|(reach, factor)| *reach *= factor);
        }
        let is_pile = |&bound: &f64| {
            mean(&misses, |miss| miss.weight, |miss| f64::from(miss.observed == bound)) > TAIL
        };
        let piles = [bounds.lower, bounds.upper].map(|bound| bound.filter(is_pile));
        Self { knots, reaches, piles, least_spread }
    }

    /// The same `reach` per unit of spread on both sides of every prediction.
    pub(crate) fn even(reach: f64) -> Self {
        let reaches = [vec![reach], vec![reach]];
        Self { knots: vec![0.0], reaches, piles: [None; 2], least_spread: 0.0 }
    }

    /// How far the interval reaches below and above a prediction, before bounds cut it.
    pub fn reach(&self, predicted: f64, spread: f64) -> [f64; 2] {
        let spread = spread.max(self.least_spread);
        [0, 1].map(|side| {
            let reach = spread * curve(&self.knots, &self.reaches[side], predicted);
            match self.piles[side] {
                Some(pile) if (pile - predicted).abs() < STRETCH * reach => STRETCH * reach,
                _ => reach,
            }
        })
    }
}

/// The predictions about which rows are pooled, at even steps through the sorted `misses`.
///
/// Rows that share a prediction get left-out ones that fall as their targets rise. Peaks therefore
/// keep apart by a share of the residuals, so as not to take that for a pattern.
fn peaks(misses: &[Miss]) -> Vec<f64> {
    let segments = (misses.len() / ROWS_PER_SEGMENT).min(MOST_SEGMENTS);
    let row_at = |share: f64| ((0.01 + 0.98 * share) * (misses.len() - 1) as f64) as usize;
    let mut last = row_at(0.0);
    let mut peaks = vec![misses[last].predicted];
    for next in (1..=segments).map(|step| row_at(step as f64 / segments as f64)) {
        let error = mean(&misses[last..=next], |_| 1.0, |m| (m.observed - m.predicted).abs());
        if misses[next].predicted - misses[last].predicted > 0.25 * error {
            peaks.push(misses[next].predicted);
            last = next;
        }
    }
    peaks
}

/// 1 at the peak `own`, falling to 0 at its neighbours. The outer hats stay at 1 beyond their peaks.
fn hat(peaks: &[f64], own: usize, at: f64) -> f64 {
    let neighbour = if at < peaks[own] { own.checked_sub(1) } else { Some(own + 1) };
    let neighbour = neighbour.and_then(|neighbour| peaks.get(neighbour));
    neighbour.map_or(1.0, |other| ((at - other) / (peaks[own] - other)).max(0.0))
}

/// The line through the `values` at the `knots`. Beyond them it goes on only if it rises.
fn curve(knots: &[f64], values: &[f64], at: f64) -> f64 {
    if knots.len() == 1 {
        return values[0];
    }
    let right = knots.partition_point(|&knot| knot < at).clamp(1, knots.len() - 1);
    let share = (at - knots[right - 1]) / (knots[right] - knots[right - 1]).max(f64::MIN_POSITIVE);
    let line = |share: f64| values[right - 1] + share * (values[right] - values[right - 1]);
    line(share).max(line(share.clamp(0.0, 1.0)))
}

fn mean(misses: &[Miss], weight: impl Fn(&Miss) -> f64, value: impl Fn(&Miss) -> f64) -> f64 {
    let total: f64 = misses.iter().map(&weight).sum();
    misses.iter().map(|miss| weight(miss) / total * value(miss)).sum()
}

/// The weight of an estimate from so many rows, against a prior.
fn trust(rows: f64, prior_rows: f64) -> f64 {
    rows / (rows + prior_rows)
}
