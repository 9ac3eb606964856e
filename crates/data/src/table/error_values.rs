//! A spreadsheet's error values, which must not become the levels of a category.

use super::Column;
use crate::error::{Advice, DataError, Result, quoted};

/// Refuses a cell such as `#VALUE!`. A column of numbers or dates has refused it already.
pub(crate) fn check(column: &Column, line: impl Fn(usize) -> u64) -> Result<()> {
    let Some(level) = column.levels.iter().position(|level| is_error(level)) else { return Ok(()) };
    let cell = &column.levels[level];
    Err(DataError::new(format!("{} is a spreadsheet's error value", quoted(cell)), "")
        .advise("Correct its formula or, if it marks a missing value", Advice::new("na", cell))
        .on_line(line(column.first_row_of(level)))
        .in_column(&column.name))
}

/// Spreadsheets translate the word, and keep its form: `#REF!`, `#WERT!`, `#¡VALOR!`, `#NAME?`.
fn is_error(cell: &str) -> bool {
    let word = cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    word.is_some_and(|word| word.contains(char::is_uppercase) && !word.contains(char::is_lowercase))
}
