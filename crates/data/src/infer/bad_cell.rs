//! Why a cell does not fit its column, and what would mend that.

use super::format::ColumnFormat;
use super::parser::ColumnParser;
use crate::cell::{self, ParsedCell, date};
use crate::error::{Advice, DataError, quoted};
use crate::limits::MAX_MAGNITUDE;

/// The problem and the fix for a cell of which [`date::has_unclear_ending`] holds.
pub(crate) const UNCLEAR_ENDING: (&str, &str) = (
    "is a time whose ending is no clear zone",
    "Write one moment, with any zone as an offset like that of 2024-01-31T08:00-05:00",
);

/// Whether a text is what laboratories write for a result below the detection limit.
pub(crate) fn is_undetected(text: &str) -> bool {
    let word = text.trim_start_matches(['<', ' ']).to_lowercase();
    ["nd", "n.d.", "bdl", "bql", "blq", "lod", "loq"].contains(&word.as_str())
}

impl ColumnParser {
    /// Why [`ColumnFormat::value`] refused a cell.
    pub(super) fn bad_cell(&self, text: &str) -> DataError {
        let refuse =
            |problem: &str, fix| DataError::new(format!("{} {problem}", quoted(text)), fix);
        let guessed = self.guessed.then_some(self.name.as_str());
        let (cell, mut other_type) = (self.reader.read(text), "category");
        if let (ColumnFormat::Number { .. }, Some(error)) = (self.format, self.censored(text, cell))
        {
            return error.or_retype(guessed.filter(|_| self.is_coarse), other_type);
        }
        let problem = match (self.format, cell) {
            (
                ColumnFormat::Number { unit, .. },
                ParsedCell::Number(_, found) | ParsedCell::Below(_, found),
            ) if found != unit => "is not in the unit of the column's other numbers".to_owned(),
            (
                ColumnFormat::Number { convention, .. },
                ParsedCell::Number(all, _) | ParsedCell::Below(all, _),
            ) => match all[convention] {
                value if value.is_nan() => {
                    let mark = ["point", "comma"][convention];
                    format!("does not fit the decimal {mark} of the other numbers")
                }
                value if value.is_infinite() => "is infinite".to_owned(),
                _ => format!("is larger than the limit of {MAX_MAGNITUDE:e}"),
            },
            // The cell holds a value, which `na` would lose.
            (ColumnFormat::Number { .. }, _) if is_flagged_number(text) => {
                let fix = "Write the number alone or, if it is a detection limit, like <0.05";
                let error = refuse("is not a number", fix);
                return error.or_retype(guessed.filter(|_| self.is_coarse), other_type);
            }
            (ColumnFormat::Number { .. }, _) => "is not a number".to_owned(),
            (ColumnFormat::Date { .. }, ParsedCell::Date(_)) => {
                "has its day and month in another order than the other dates".to_owned()
            }
            (ColumnFormat::Date { .. }, _) if date::has_unclear_ending(text) => {
                return refuse(UNCLEAR_ENDING.0, UNCLEAR_ENDING.1);
            }
            (ColumnFormat::Date { .. }, ParsedCell::Text)
                if text.contains(char::is_numeric) && text.contains(char::is_alphabetic) =>
            {
                let fix = "Write it like 2024-01-31, or with the month's English name";
                return refuse("is not a date", fix);
            }
            (ColumnFormat::Date { .. }, cell) => {
                if matches!(cell, ParsedCell::Number(..)) {
                    other_type = "number";
                }
                "is not a date, such as 2024-01-31".to_owned()
            }
            _ => "is not true or false".to_owned(),
        };
        refuse(&problem, "")
            .advise("Correct the cell or, if it marks a missing value", Advice::new("na", text))
            .or_retype(guessed, other_type)
    }

    /// The error for a cell that gives a bound in place of a number. It says much about the value,
    /// so taking it for a blank would harm the fit.
    fn censored(&self, text: &str, cell: ParsedCell) -> Option<DataError> {
        let refuse =
            |problem: &str, fix| DataError::new(format!("{} {problem}", quoted(text)), fix);
        let half = Advice::new("below_limit", "half");
        let upper = text.strip_prefix(['>', '≥']).map(|rest| rest.trim_start_matches(['=', ' ']));
        if matches!(cell, ParsedCell::Below(..)) && self.reader.below_limit.is_none() {
            let error = refuse("is below a detection limit", "");
            Some(error.advise("To read such cells as half their limit", half))
        } else if is_undetected(text) {
            let fix = "If it was not measured, leave the cell empty";
            let case =
                "If it was not detected, write the limit, like <0.05, and to read half of it";
            Some(refuse("is not a number", fix).advise(case, half))
        } else {
            let fix = "Write a number in its place, such as the bound itself";
            upper.is_some_and(cell::is_number).then(|| refuse("is a bound, not a number", fix))
        }
    }
}

/// Whether a text is a number with a unit or a mark after it: `0.1 U`, `12 kg`, `4+`, `3.2*`.
fn is_flagged_number(text: &str) -> bool {
    cell::is_number(text.trim_end_matches(|c: char| !c.is_ascii_digit()))
}
