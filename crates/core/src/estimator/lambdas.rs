//! The automatic values of λ, and the rules that pick one.

use std::ops::Range;

use super::params::Select;
use super::path::PathPoint;

const PER_DECADE: f64 = 5.0;
/// The points that an automatic path reports: six decades.
const WINDOW: usize = 31;
/// An error within this share of the least is as good.
const FLAT: f64 = 1e-4;

/// The fixed steps, five to a decade, from `least` to `most`.
pub(super) fn lattice(least: f64, most: f64) -> Vec<f64> {
    let step = |lambda: f64| (PER_DECADE * lambda.log10()).ceil() as i32;
    let value = |step: i32| match step.rem_euclid(PER_DECADE as i32) {
        0 => format!("1e{}", step / PER_DECADE as i32).parse().unwrap_or(1.0),
        _ => 10f64.powf(f64::from(step) / PER_DECADE),
    };
    (step(least)..=step(most)).map(value).collect()
}

/// The part of the ascending lattice to report: around the optimum, or from where the curve is flat.
///
/// Coming from the largest λ, a second dip counts only if it is deeper than chance makes one on
/// `rows` rows. Such a fit bends wildly between the rows.
pub(super) fn window(lattice: &[PathPoint], rule: Select, rows: usize) -> Range<usize> {
    let error = |step: usize| lattice[step].error(rule).unwrap_or(f64::INFINITY);
    // Well above the noise, so that rounding decides neither the window nor a tie within it.
    let beats = |a: usize, b: usize, margin: f64| {
        let noise = lattice[a].noise(rule).max(lattice[b].noise(rule));
        error(a) * (1.0 + margin) + 4.0 * noise < error(b)
    };
    let (mut best, mut past_a_rise) = (lattice.len() - 1, false);
    for step in (0..best).rev() {
        if beats(step, best, if past_a_rise { 12.0 / rows as f64 } else { FLAT }) {
            (best, past_a_rise) = (step, false);
        }
        past_a_rise |= beats(best, step, FLAT);
    }
    let rise = (0..best).rev().find(|&step| beats(best, step, FLAT));
    let start = match rise {
        None if best + 1 < lattice.len() => best,
        _ => {
            let other_dip = (0..rise.unwrap_or(0)).rev().find(|&step| error(step) < error(best));
            let centred = best.saturating_sub(WINDOW / 2).min(lattice.len().saturating_sub(WINDOW));
            centred.max(other_dip.map_or(0, |step| step + 1))
        }
    };
    start..lattice.len().min(start + WINDOW)
}

/// The position of the least error. Ties, to within rounding, go to the larger λ.
pub(super) fn best(points: &[PathPoint], rule: Select) -> Option<usize> {
    let ceiling = |point: &PathPoint| Some(point.error(rule)? + point.noise(rule));
    let least = points.iter().filter_map(ceiling).min_by(f64::total_cmp)?;
    let tied = (0..points.len()).filter(|&i| points[i].error(rule).is_some_and(|e| e <= least));
    tied.max_by(|&a, &b| points[a].lambda.total_cmp(&points[b].lambda))
}
