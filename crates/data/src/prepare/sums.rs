//! A spreadsheet's error values, which must not become the levels of a category.

use super::sample::Sample;
use crate::error::{DataError, Result, quoted};

/// Refuses a cell such as `#VALUE!`. Among numbers or dates, it has been refused as a stray.
pub(super) fn check(sample: &Sample) -> Result<()> {
    for column in sample.features.iter().chain(&sample.targets).chain(&sample.group) {
        let Some(level) = column.levels.iter().position(|level| is_error(level)) else { continue };
        let cell = quoted(&column.levels[level]);
        let error = DataError::new(
            format!("{cell} is a spreadsheet's error value"),
            format!("Correct its formula or, if it marks a missing value, set `na = [{cell}]`"),
        );
        let row = (0..sample.lines.len()).find(|&row| column.level(row) == Some(level));
        return Err(error.on_line(sample.lines[row.unwrap_or(0)]).in_column(&column.name));
    }
    Ok(())
}

/// Spreadsheets translate the word, and keep its form: `#REF!`, `#WERT!`, `#¡VALOR!`, `#NAME?`.
fn is_error(cell: &str) -> bool {
    let word = cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    word.is_some_and(|word| word.contains(char::is_uppercase) && !word.contains(char::is_lowercase))
}
