//! How often the intervals hold what was observed.

use ridgebook_core::Precision;
use ridgebook_data::Rows;

use super::scores::mean_over;
use crate::numbers::{Estimate, Real};
use crate::predictions::Predictions;

/// The share of `rows` inside their intervals, in all and in each fifth by prediction.
pub fn coverage(
    rows: &Rows,
    predictions: &Predictions,
    target: usize,
    precision: Precision,
) -> Option<(Estimate, Option<Vec<Real>>)> {
    let (band, predicted) = (predictions.band.as_ref()?, predictions.values.column(target));
    let is_inside = |row: usize| {
        let (lower, upper) = (band.lower[[row, target]], band.upper[[row, target]]);
        // An exact fit's intervals are only rounding, which must not decide its coverage.
        let slack = precision.error_noise(0.0) + Precision::FLOOR * predicted[row].abs();
        f64::from((lower - slack..=upper + slack).contains(&rows.y[[row, target]]))
    };
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by(|&a, &b| predicted[a].total_cmp(&predicted[b]));
    // Tied rows are dealt by their hashes, since the file may be sorted by the target.
    let is_tied =
        |&a: &usize, &b: &usize| predicted[b] - predicted[a] <= precision.error_noise(0.0);
    order.chunk_by_mut(is_tied).for_each(|tied| tied.sort_by_key(|&row| (rows.keys[row], row)));
    let fifth = |at: usize| {
        let members = || order[at * order.len() / 5..(at + 1) * order.len() / 5].iter();
        let inside: f64 = members().map(|&row| rows.weight(row) * is_inside(row)).sum();
        Real::share(inside / members().map(|&row| rows.weight(row)).sum::<f64>())
    };
    let by_fifth = (rows.len() >= 5).then(|| (0..5).map(fifth).collect());
    Some((Estimate::of(mean_over(rows, is_inside), Real::share), by_fifth))
}
