//! What all the cells of a column say about its type and its conventions.

use std::hash::BuildHasher;

use polars::prelude::PlFixedStateQuality;

use super::ambiguities::{Clocks, Lists, ShortMonths, is_amount};
use super::convention_counts::ConventionCounts;
use crate::cell::{self, CellReader, ParsedCell, Unit, Years, date};
use crate::limits::MAX_MAGNITUDE;
use crate::spec::{ColumnType, DecimalMark};

/// Counts of what a column's cells look like. They are taken block by block, and added up.
#[derive(Default, Clone)]
pub(crate) struct ColumnProfile {
    pub cells: usize,
    /// Cells with nothing in them at all.
    pub empty: usize,
    pub blanks: usize,
    /// Cells such as `-`, which are blank unless the column is a category.
    pub soft_blanks: usize,
    /// The cells, other than empty ones, that some reading takes for a blank.
    pub(super) spellings: Vec<Spelling>,
    /// Whether `keep` made a level of a blank's spelling.
    has_kept: bool,
    pub numbers: ConventionCounts,
    pub dates: ConventionCounts,
    /// The counts of false and of true.
    pub booleans: [usize; 2],
    /// Numbers that are also dates as YYYYMMDD.
    pub digit_dates: usize,
    /// Numbers below a detection limit.
    below: usize,
    /// Whether a number needs more than its first reading: it may be too large, or listed in `na`.
    pub(super) needs_rereading: bool,
    pub(super) has_zero: bool,
    /// Whether a number is written as in accounts: with a currency, in brackets or in groups.
    pub(super) has_amounts: bool,
    pub(super) years: Years,
    pub(super) lists: Lists,
    pub(super) clocks: Clocks,
    pub(super) short_months: ShortMonths,
    /// The count of numbers with each unit other than none.
    units: Vec<(Unit, usize)>,
    distinct_values: Distinct,
    distinct_texts: Distinct,
}

/// One spelling of a blank, with its count and its first line.
#[derive(Clone)]
pub(super) struct Spelling {
    pub text: String,
    pub cells: usize,
    pub line: u64,
}

/// The first few different values of a column.
#[derive(Default, Clone)]
struct Distinct(Vec<u64>);

impl Distinct {
    const ENOUGH: usize = 8;

    #[inline]
    fn insert(&mut self, key: impl FnOnce() -> u64) {
        if self.0.len() < Self::ENOUGH {
            let key = key();
            if self.0.first() != Some(&key) && !self.0.contains(&key) {
                self.0.push(key);
            }
        }
    }
}

impl ColumnProfile {
    /// Whether a plain number has nothing to add but its count: it is too small for a date, and has
    /// no point or follows enough numbers whose point can only be the decimal mark.
    #[inline]
    pub fn takes_as_plain(&self, value: f64, text: &str) -> bool {
        const PROOF: usize = 8;
        value.abs() < date::FIRST_DIGIT_DATE
            && (self.numbers.against[DecimalMark::Comma as usize] >= PROOF
                || !text.bytes().any(|byte| byte == b'.'))
    }

    /// The quick form of [`Self::add`] for a number that [`Self::takes_as_plain`].
    #[inline]
    pub fn add_plain(&mut self, value: f64) -> f64 {
        self.cells += 1;
        self.numbers.cells += 1;
        // A number has two conventions, so none follows the third.
        self.numbers.against[2] += 1;
        self.has_zero |= value == 0.0;
        self.distinct_values.insert(|| value.to_bits());
        value + 0.0
    }

    /// Counts a cell. Returns its value under the first convention that it follows, or NaN.
    #[inline]
    pub fn add(
        &mut self,
        cell: ParsedCell,
        text: &str,
        reader: &CellReader,
        line: impl Fn() -> u64,
    ) -> f64 {
        self.cells += 1;
        match cell {
            ParsedCell::Number(readings, unit) => {
                let value = cell::first(readings) + 0.0;
                if self.numbers.add(readings, text, &line)
                    && readings.iter().any(|&reading| reader.is_na(reading))
                {
                    self.needs_rereading = true;
                    self.count_spelling(text, 1, &line);
                }
                self.digit_dates += usize::from(date::from_digits(value).is_some());
                self.needs_rereading |= value.abs() > MAX_MAGNITUDE / 1000.0;
                self.has_zero |= value == 0.0;
                self.has_amounts = self.has_amounts || is_amount(value, unit, text);
                self.count_unit(unit, 1);
                if unit == Unit::Clock {
                    self.clocks.add(value, text, &line);
                }
                self.lists.add(text, line);
                self.distinct_values.insert(|| value.to_bits());
                return value;
            }
            ParsedCell::Below(limit, unit) => {
                self.numbers.add(limit, text, line);
                self.count_unit(unit, 1);
                (self.below, self.needs_rereading) = (self.below + 1, true);
            }
            ParsedCell::Date(readings) => {
                let days = cell::first(readings);
                if self.dates.add(readings, text, &line) {
                    self.dates.spans.add(readings);
                }
                self.years.add(text, days);
                self.short_months.add(text, line);
                self.distinct_values.insert(|| days.to_bits());
                return days;
            }
            ParsedCell::Blank if text.is_empty() => {
                self.blanks += 1;
                self.empty += 1;
            }
            ParsedCell::Blank => {
                self.blanks += 1;
                self.count_spelling(text, 1, line);
            }
            ParsedCell::SoftBlank | ParsedCell::Kept => {
                self.soft_blanks += 1;
                self.has_kept |= matches!(cell, ParsedCell::Kept);
                self.count_spelling(text, 1, line);
            }
            // A dash that means zero shows neither a unit nor a decimal mark.
            ParsedCell::Zero => {}
            ParsedCell::Boolean(truth) => {
                self.booleans[usize::from(truth)] += 1;
                self.distinct_texts.insert(|| u64::from(truth));
                return f64::from(truth);
            }
            ParsedCell::Text => {
                self.distinct_texts.insert(|| PlFixedStateQuality::default().hash_one(text));
            }
        }
        f64::NAN
    }

    #[inline]
    fn count_unit(&mut self, unit: Unit, numbers: usize) {
        match self.units.iter_mut().find(|(known, _)| *known == unit) {
            Some((_, count)) => *count += numbers,
            None if unit == Unit::None => {}
            None => self.units.push((unit, numbers)),
        }
    }

    fn count_spelling(&mut self, text: &str, cells: usize, line: impl FnOnce() -> u64) {
        match self.spellings.iter_mut().find(|known| known.text == text) {
            Some(known) => known.cells += cells,
            None => self.spellings.push(Spelling { text: text.to_owned(), cells, line: line() }),
        }
    }

    pub fn append(&mut self, later: &Self) {
        self.cells += later.cells;
        self.empty += later.empty;
        self.blanks += later.blanks;
        self.soft_blanks += later.soft_blanks;
        self.numbers.append(&later.numbers);
        self.dates.append(&later.dates);
        self.booleans = std::array::from_fn(|at| self.booleans[at] + later.booleans[at]);
        self.digit_dates += later.digit_dates;
        self.below += later.below;
        self.has_kept |= later.has_kept;
        self.needs_rereading |= later.needs_rereading;
        self.has_zero |= later.has_zero;
        self.has_amounts |= later.has_amounts;
        self.years.append(&later.years);
        self.lists.append(&later.lists);
        later.spellings.iter().for_each(|s| self.count_spelling(&s.text, s.cells, || s.line));
        self.clocks.append(&later.clocks);
        self.short_months.append(&later.short_months);
        later.units.iter().for_each(|&(unit, numbers)| self.count_unit(unit, numbers));
        later.distinct_values.0.iter().for_each(|&key| self.distinct_values.insert(|| key));
        later.distinct_texts.0.iter().for_each(|&key| self.distinct_texts.insert(|| key));
    }

    /// The cells that hold a value.
    pub fn filled(&self) -> usize {
        self.cells - self.blanks - self.soft_blanks
    }

    /// Whether the column has few enough different values to serve as a category.
    pub fn is_coarse(&self) -> bool {
        self.distinct_values.0.len() < Distinct::ENOUGH
    }

    /// The count of numbers with a unit.
    pub fn with_unit(&self, unit: Unit) -> usize {
        let counted = self.units.iter().filter(|(known, _)| unit == Unit::None || *known == unit);
        let counted = counted.map(|(_, count)| count).sum();
        if unit == Unit::None { self.numbers.cells - counted } else { counted }
    }

    /// The unit that most numbers have.
    pub fn unit(&self) -> Unit {
        let units = self.units.iter().map(|&(unit, _)| unit).chain([Unit::None]);
        units.max_by_key(|&unit| self.with_unit(unit)).unwrap_or_default()
    }

    /// The column's type. Numbers or dates decide it if they are half of the cells, or more varied
    /// than the text, so that a stray cell becomes an error and not a category. A cell like
    /// `<18` may be a number or a level, so it counts for neither.
    pub fn guess(&self) -> ColumnType {
        let values = self.numbers.cells - self.below + self.dates.cells;
        let more_varied = self.distinct_values.0.len() > self.distinct_texts.0.len();
        let is_half = values * 2 + self.below >= self.filled() && (values > 0 || self.below == 0);
        if is_half || more_varied {
            let is_digit_dates =
                self.digit_dates > 0 && self.digit_dates * 4 >= self.numbers.cells * 3;
            let is_dates = is_digit_dates || self.dates.cells > self.numbers.cells;
            if is_dates { ColumnType::Date } else { ColumnType::Number }
        } else if self.booleans.iter().sum::<usize>() == self.filled()
            && !self.booleans.contains(&0)
            && !self.has_kept
        {
            ColumnType::Boolean
        } else {
            ColumnType::Category
        }
    }
}
