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
