//! Cells that each read well, and that only their whole column shows to be in doubt.

use super::profile::ColumnProfile;
use crate::cell::{self, CellReader, ParsedCell, Unit, date};
use crate::error::{Advice, DataError, Result, quoted};
use crate::notation::are_times_of_day;

/// A cell's line and text.
type Example = Option<(u64, String)>;

/// Whether a number is written as in accounts: with a currency, in brackets or in groups.
#[inline]
pub(super) fn is_amount(value: f64, unit: Unit, text: &str) -> bool {
    let is_grouped =
        || !text.bytes().take(4).all(|b| b.is_ascii_digit()) && !text.contains(['e', 'E']);
    matches!(unit, Unit::Currency(_)) || text.starts_with('(') || (value >= 1e3 && is_grouped())
}

/// Accounts write zero as a dash. So among amounts that are never 0, a dash may be no blank.
pub(super) fn check_dashes(
    profile: &ColumnProfile,
    reader: &CellReader,
    column: &str,
) -> Result<()> {
    let dash = profile.spellings.iter().find(|dash| {
        let is_in_accounts = profile.has_amounts || dash.text == cell::PADDED_DASH;
        cell::is_dash(&dash.text)
            && is_in_accounts
            && matches!(reader.read(&dash.text), ParsedCell::SoftBlank)
    });
    let Some(dash) = dash.filter(|_| !profile.has_zero) else { return Ok(()) };
    let text = dash.text.trim();
    Err(DataError::new(format!("{} may be a blank, or zero as in accounts", quoted(text)), "")
        .advise("If it is zero", Advice::for_column("keep", column, text))
        .advise("If it marks a missing value", Advice::for_column("na", column, text))
        .on_line(dash.line))
}

/// The numbers like `1,3`, which may be two answers to one question.
#[derive(Default, Clone)]
pub(super) struct Lists {
    first: Example,
    /// Whether a number with a comma, such as `2,2` or `1,05`, is no pair of answers.
    has_decimal: bool,
    /// Whether a pair has its larger answer first.
    has_unsorted: bool,
}

impl Lists {
    #[inline]
    pub fn add(&mut self, text: &str, line: impl FnOnce() -> u64) {
        if !self.has_decimal
            && let Some((a, b)) = text.split_once(',')
        {
            match (a.parse::<u8>(), b.parse::<u8>()) {
                (Ok(first), Ok(second))
                    if first != second && b.len() < 3 && !b.starts_with('0') =>
                {
                    self.has_unsorted |= first > second;
                    self.first.get_or_insert_with(|| (line(), text.to_owned()));
                }
                _ => self.has_decimal = true,
            }
        }
    }

    pub fn append(&mut self, later: &Self) {
        self.first = self.first.take().or_else(|| later.first.clone());
        self.has_decimal |= later.has_decimal;
        self.has_unsorted |= later.has_unsorted;
    }

    /// Whether every number with a comma is a pair in rising order, as a form would list answers.
    pub fn are_sorted(&self) -> bool {
        !(self.has_decimal || self.has_unsorted)
    }

    /// The error for a column in which every number with a comma may be a pair of answers.
    /// `guessed` is its name if `types` could help.
    pub fn check(&self, guessed: Option<&str>) -> Result<()> {
        let Some((line, text)) = self.first.as_ref().filter(|_| !self.has_decimal) else {
            return Ok(());
        };
        Err(DataError::new(format!("{} may be two answers or one number", quoted(text)), "")
            .or_retype(guessed, "category")
            .advise("If its comma is a decimal mark", Advice::new("decimal", ","))
            .on_line(*line))
    }
}

/// The cells like `55:00`, and those like `1:00:10`: the most hours in each, and the first.
#[derive(Default, Clone)]
pub(super) struct Clocks([(f64, Example); 2]);

impl Clocks {
    pub fn add(&mut self, hours: f64, text: &str, line: impl FnOnce() -> u64) {
        let (most, first) = &mut self.0[usize::from(text.matches(':').count() > 1)];
        *most = most.max(hours.abs());
        first.get_or_insert_with(|| (line(), text.to_owned()));
    }

    pub fn append(&mut self, later: &Self) {
        for ((most, first), later) in self.0.iter_mut().zip(&later.0) {
            *most = most.max(later.0);
            *first = first.take().or_else(|| later.1.clone());
        }
    }

    pub fn has_seconds(&self) -> bool {
        self.0[1].1.is_some()
    }

    /// A stopwatch shows `mm:ss` until the first hour.
    pub fn check(&self) -> Result<()> {
        let [(short, Some((line, text))), (long, Some((_, other)))] = &self.0 else {
            return Ok(());
        };
        if are_times_of_day(*short, *long) {
            return Ok(());
        }
        Err(DataError::new(
            format!("{} beside {} may be mm:ss or h:mm", quoted(text), quoted(other)),
            "Write every cell as h:mm:ss",
        )
        .on_line(*line))
    }
}

/// The cells like `Jan-19`: a bit for each month and for each number, and the first.
#[derive(Default, Clone)]
pub(super) struct ShortMonths {
    months: u16,
    numbers: u128,
    first: Example,
}

impl ShortMonths {
    #[inline]
    pub fn add(&mut self, text: &str, line: impl FnOnce() -> u64) {
        if let Some((month, number)) = date::short_month(text) {
            self.months |= 1 << month;
            self.numbers |= 1 << number;
            self.first.get_or_insert_with(|| (line(), text.to_owned()));
        }
    }

    pub fn append(&mut self, later: &Self) {
        self.months |= later.months;
        self.numbers |= later.numbers;
        self.first = self.first.take().or_else(|| later.first.clone());
    }

    /// Numbers from 1 to 31 that vary far more than the months do may be days.
    pub fn check(&self, column: &str) -> Result<()> {
        let Some((line, text)) = &self.first else { return Ok(()) };
        let (least, most) = (self.numbers.trailing_zeros(), self.numbers.ilog2());
        if least == 0 || most > 31 || most - least < 2 * self.months.count_ones() {
            return Ok(());
        }
        let problem = format!("{} may end in a day or in a year", quoted(text));
        Err(DataError::new(problem, "If it is a day, add the year to each cell")
            .advise("If it is a year", Advice::for_column("types", column, "date"))
            .on_line(*line))
    }
}
