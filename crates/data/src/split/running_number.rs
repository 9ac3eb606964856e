//! Recognising a running number, which would tell a model how the file was sorted.

use super::{hash, scatter};
use crate::error::{Advice, DataError, Result};
use crate::names;
use crate::spec::ColumnType;
use crate::table::Column;

/// Fewer targets than this may all rise with a dose.
const SURELY_SORTED: usize = 30;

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

/// Whether a running number is a measurement on an even grid after all. It is a row number if the
/// rows were sorted by the target, or if it looks like one and adds nothing to the `others`, which
/// are the other features. Otherwise only the user can tell.
pub(super) fn is_measured(
    column: &Column,
    others: &[&Column],
    targets: &[Column],
    rows: &[usize],
) -> Result<bool> {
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
    if targets.iter().any(|target| is_sorted(&target) && has_even_steps(column, target, &order)) {
        return Ok(true);
    }
    let stretches = order.chunks(order.len().isqrt()).map(|rows| rows.iter().copied());
    let along = scatter::within(targets, stretches.clone(), rows);
    let explains = |sorted: &Column| {
        let ties = order.chunk_by(|&a, &b| sorted.values[a] == sorted.values[b]);
        scatter::within(targets, ties.map(|rows| rows.iter().copied()), rows) <= 2.0 * along
    };
    let adds_nothing = || {
        let left: Vec<_> = targets.iter().map(|y| scatter::residuals(y, others, rows)).collect();
        // Four standard deviations of the share that chance explains.
        let chance = 4.0 * (2.0 * stretches.len() as f64).sqrt() / order.len() as f64;
        along >= 0.5 && scatter::within(&left, stretches.clone(), rows) >= 1.0 - chance.max(0.2)
    };
    let may_be_years = column.filled(rows).all(|value| (1800.0..=2100.0).contains(&value));
    let is_sort_order =
        order.len() >= SURELY_SORTED && !may_be_years && targets.iter().any(|y| is_sorted(&y));
    let follows_feature = || others.iter().copied().filter(is_sorted).any(explains);
    let is_numbering = names::is_counter(&column.name) || starts_as_numbering(column, &order);
    if is_sort_order || (is_numbering && (follows_feature() || adds_nothing())) {
        return Ok(false);
    }
    Err(in_doubt(column))
}

/// Whether numbers in rising `order` start where people start to count, or are long serial numbers.
fn starts_as_numbering(column: &Column, order: &[usize]) -> bool {
    let is_next = |two: &[usize]| column.values[two[1]] - column.values[two[0]] == 1.0;
    match column.values[order[0]] as i64 {
        // The first rows may have been deleted.
        0..=3 | 101..=103 | 1000..=1003 => order.windows(2).any(is_next),
        first => first >= 10_000,
    }
}

/// Whether whole numbers that repeat or restart rank a target: down the file they count in long
/// runs, and each run is sorted by the target, as a sample is and no smooth function.
pub(super) fn ranks_target(column: &Column, targets: &[Column], rows: &[usize]) -> bool {
    const LEAST_VALUES: usize = 14;
    let values = &column.values;
    let ranks = |target: &Column, step: f64| {
        let (mut counted, mut rough) = (0, 0);
        let continues =
            |&a: &usize, &b: &usize| (0.0..=5.0).contains(&((values[b] - values[a]) * step));
        for run in rows.chunk_by(continues) {
            let y = || target.filled(run);
            if !(y().is_sorted() || y().is_sorted_by(|a, b| a >= b)) {
                return false;
            }
            let firsts = run.chunk_by(|&a, &b| values[a] == values[b]).map(|ties| ties[0]);
            if firsts.clone().count() >= LEAST_VALUES && y().next() != y().last() {
                let is_smooth = has_even_steps(column, target, &firsts.collect::<Vec<_>>());
                rough += if is_smooth { 0 } else { run.len() };
            }
            counted += run.len();
            if (counted - rough) * 2 > rows.len().min(2 * (rough + 1000)) {
                return false;
            }
        }
        rough >= SURELY_SORTED
    };
    column.kind == ColumnType::Number
        && targets.iter().any(|target| ranks(target, 1.0) || ranks(target, -1.0))
        && column.filled(rows).all(|value| value.fract() == 0.0)
}

pub(super) fn in_doubt(Column { name, .. }: &Column) -> DataError {
    DataError::new("the column counts like a row number, but may be a measurement", "")
        .advise("If it numbers or ranks the rows", Advice::new("ignore", name))
        .advise("If it is a measurement or the time", Advice::for_column("types", name, "number"))
        .in_column(name)
}

/// Whether a target moves along a column as a smooth function does. In a sorted sample, two slopes
/// in a row differ by half their sum on average.
fn has_even_steps(column: &Column, target: &Column, order: &[usize]) -> bool {
    let slope = |from: usize, to: usize| {
        (target.values[to] - target.values[from])
            / (column.values[to] - column.values[from]).abs().max(1.0)
    };
    let unevenness = |rows: &[usize]| {
        let (a, b) = (slope(rows[0], rows[1]), slope(rows[1], rows[2]));
        if a + b == 0.0 { 1.0 } else { ((a - b) / (a + b)).abs() }
    };
    order.windows(3).map(unevenness).sum::<f64>() < 0.25 * (order.len() - 2) as f64
}
