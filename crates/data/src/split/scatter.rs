//! How closely the targets of some rows agree.

use crate::table::Column;

/// The targets' variance within `sets` of rows, as a share of that in all `rows`: 0 if the rows of
/// each set agree, and about 1 if the sets say nothing about the targets.
pub(super) fn within(
    targets: &[Column],
    sets: impl Iterator<Item = impl Iterator<Item = usize>> + Clone,
    rows: &[usize],
) -> f64 {
    let share = |target| match variance(target, std::iter::once(rows.iter().copied())) {
        0.0 => 1.0,
        total => variance(target, sets.clone()) / total,
    };
    targets.iter().map(share).sum::<f64>() / targets.len() as f64
}

/// What is left of a numeric target once each feature's own line, or its levels' means, are taken
/// off. Classes stay as they are.
pub(super) fn residuals(target: &Column, features: &[&Column], rows: &[usize]) -> Column {
    /// Correlated features take off more in each round.
    const ROUNDS: usize = 3;
    let mut left = target.clone();
    let rounds = if target.levels.is_empty() { ROUNDS } else { 0 };
    for feature in std::iter::repeat_n(features, rounds).flatten() {
        let filled = || rows.iter().copied().filter(|&row| !feature.values[row].is_nan());
        let centre = feature.filled(rows).sum::<f64>() / filled().count() as f64;
        let mean = left.filled(rows).sum::<f64>() / rows.len() as f64;
        // A row's term in the fit, and its value there.
        let term = |row: usize| match feature.levels.is_empty() {
            true => (0, feature.values[row] - centre),
            false => (feature.values[row] as usize, 1.0),
        };
        let mut sums = vec![(0.0, f64::MIN_POSITIVE); feature.levels.len().max(1)];
        for (row, (at, x)) in filled().map(|row| (row, term(row))) {
            sums[at] = (sums[at].0 + x * (left.values[row] - mean), sums[at].1 + x * x);
        }
        for (row, (at, x)) in filled().map(|row| (row, term(row))) {
            left.values[row] -= x * sums[at].0 / sums[at].1;
        }
    }
    left
}

/// The pooled variance. That of classes is the sum over a 0/1 column for each.
fn variance(target: &Column, sets: impl Iterator<Item = impl Iterator<Item = usize>>) -> f64 {
    let (mut squares, mut freedom) = (0.0, 0.0_f64);
    // For each class, the last set that had it and how often.
    let mut counts = vec![(0, 0.0); target.levels.len()];
    for (at, set) in sets.enumerate() {
        let (mut size, mut mean, mut count_squares) = (0.0, 0.0, 0.0);
        for value in set.map(|row| target.values[row]) {
            size += 1.0;
            if let Some((last, count)) = counts.get_mut(value as usize) {
                *count = if std::mem::replace(last, at) == at { *count + 1.0 } else { 1.0 };
                count_squares += 2.0 * *count - 1.0;
            } else {
                let step = value - mean;
                mean += step / size;
                squares += step * (value - mean);
            }
        }
        if !counts.is_empty() {
            squares += size - count_squares / size;
        }
        freedom += size - 1.0;
    }
    squares / freedom.max(1.0)
}
