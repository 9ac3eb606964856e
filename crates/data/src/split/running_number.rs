//! Recognising a running number, which would tell a model how the file was sorted.

use super::{hash, scatter};
use crate::error::{Advice, DataError, Result};
use crate::spec::ColumnType;
use crate::table::Column;

/// Whether whole numbers lie so close together that, were they measured, more would be equal.
pub(crate) fn is_running(column: &Column, rows: &[usize]) -> bool {
    /// The values that are looked at, in stretches of 256.
    const SAMPLE: usize = 1 << 14;
    let is_whole = |value: f64| value as i64 as f64 == value;
    if column.kind != ColumnType::Number || !column.filled(rows).all(is_whole) {
        return false;
    }
    let is_sampled = |v: &i64| hash::is_sampled(hash::mix(0, (v >> 8) as u64), SAMPLE, rows.len());
    let mut values: Vec<i64> = column.filled(rows).map(|v| v as i64).filter(is_sampled).collect();
    values.sort_unstable();
    let gaps = values.windows(2).map(|two| two[0].abs_diff(two[1]) as f64);
    let gaps: Vec<f64> = gaps.filter(|&gap| gap > 0.0).collect();
    let ties = values.len().saturating_sub(gaps.len() + 1);
    let step = gaps.iter().copied().fold(f64::INFINITY, f64::min);
    // Crowding measures how densely the values fill their range, and is the number of rows less two
    // if none is skipped. Measurements tie about half as often as this, and a running number does
    // not. At worst, one column of measurements in 400 passes the test below.
    let crowding: f64 = gaps.windows(2).map(|two| step / (two[0] + two[1] - step)).sum();
    crowding >= (12 + 10 * ties) as f64
}

/// Whether a running number is a measurement on an even grid after all. One that predicts the
/// target is so, or else the rows were sorted before they were numbered. If the file shows neither,
/// only the user can tell. `others` are the other features.
pub(super) fn is_measured(
    column: &Column,
    others: &[&Column],
    targets: &[Column],
    rows: &[usize],
) -> Result<bool> {
    /// Fewer targets than this may all rise with a dose.
    const SURELY_SORTED: usize = 30;
    let mut order: Vec<usize> = rows.to_vec();
    order.retain(|&row| !column.values[row].is_nan());
    order.sort_unstable_by(|&a, &b| column.values[a].total_cmp(&column.values[b]));
    let is_sorted = |other: &&Column| {
        let values = || other.filled(&order);
        let changes = || values().zip(values().skip(1)).filter(|(a, b)| a != b).count();
        match other.kind {
            ColumnType::Category => changes() < other.distinct(&order, usize::MAX),
            _ => values().is_sorted() || values().is_sorted_by(|a, b| a >= b),
        }
    };
    if targets.iter().any(|target| is_sorted(&target) && has_even_steps(target, &order)) {
        return Ok(true);
    }
    let stretches = order.chunks(order.len().isqrt()).map(|rows| rows.iter().copied());
    let along = scatter::within(targets, stretches, rows);
    let explains = |sorted: &Column| {
        let ties = order.chunk_by(|&a, &b| sorted.values[a] == sorted.values[b]);
        scatter::within(targets, ties.map(|rows| rows.iter().copied()), rows) <= 2.0 * along
    };
    let sort_keys = targets.iter().filter(|_| order.len() >= SURELY_SORTED);
    if along >= 0.5 || sort_keys.chain(others.iter().copied()).filter(is_sorted).any(explains) {
        return Ok(false);
    }
    let name = &column.name;
    Err(DataError::new("the column counts up like a row number, yet it predicts the target", "")
        .advise("If it numbers the rows", Advice::new("ignore", name))
        .advise("If it is a measurement or the time", Advice::for_column("types", name, "number"))
        .in_column(name))
}

/// Whether a target moves as a smooth function does. In a sorted sample, two steps in a row differ
/// by half their sum on average.
fn has_even_steps(target: &Column, order: &[usize]) -> bool {
    let unevenness = |rows: &[usize]| {
        let [a, b, c] = [0, 1, 2].map(|at| target.values[rows[at]]);
        if a == c { 1.0 } else { ((a - 2.0 * b + c) / (a - c)).abs() }
    };
    order.windows(3).map(unevenness).sum::<f64>() < 0.25 * (order.len() - 2) as f64
}
