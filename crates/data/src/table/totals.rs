//! Totals that no label gives away, and that show only in how they divide up a whole column.

use super::{Column, Table};
use crate::error::{DataError, Result};
use crate::spec::ColumnType;

/// Refuses a table that falls into groups from end to end, each with its sum above or below it.
pub(super) fn check(table: &Table) -> Result<()> {
    let columns = || table.features.iter().chain(&table.targets);
    // A total has a name. Without any, this is a series such as Fibonacci's.
    if columns().all(|column| column.kind != ColumnType::Category) {
        return Ok(());
    }
    for column in columns().filter(|column| column.kind == ColumnType::Number) {
        let above = totals(column, (0..table.len()).rev()).and_then(|rows| rows.last().copied());
        let below = || totals(column, 0..table.len()).map(|rows| rows[0]);
        let found = above.map(|row| (row, "below")).or_else(|| Some((below()?, "above")));
        if let Some((row, side)) = found {
            let problem = format!("the cell is the sum of the rows {side} it");
            let fix = "Delete every row of totals or, if these are data, reorder the rows";
            return Err(table.at_cell(row, column, DataError::new(problem, fix)));
        }
    }
    Ok(())
}

/// The rows that each add up those since the last, if one ends the column and chance is ruled out.
fn totals(column: &Column, rows: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
    const MOST_TERMS: usize = 1000;
    const LEAST_DIGITS: f64 = 4.0;
    let (mut found, mut sum, mut terms, mut grand) = (Vec::new(), 0.0_f64, 0, 0.0);
    for row in rows {
        let value = column.values[row];
        // A total may have been added up before its terms were rounded.
        let equals = |sum: f64| sum != 0.0 && (value - sum).abs() <= 1e-4 * sum.abs();
        if terms > 1 && equals(sum) {
            found.push(row);
            (grand, sum, terms) = (grand + sum, 0.0, 0);
        } else if terms == MOST_TERMS {
            return None;
        } else if value.abs() > 0.0 && !(terms == 0 && found.len() > 1 && equals(grand)) {
            (sum, terms) = (sum + value, terms + 1);
        }
    }
    // A design may repeat 5, 5, 10, so each total counts once.
    let mut sizes: Vec<f64> = found.iter().map(|&row| column.values[row].abs()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.dedup();
    let digits = |size: f64| (size.log10() + if size.fract() == 0.0 { 0.0 } else { 2.0 }).min(4.0);
    (terms == 0 && sizes.into_iter().map(digits).sum::<f64>() >= LEAST_DIGITS).then_some(found)
}
