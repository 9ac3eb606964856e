//! The century of a column's two-digit years.

use super::date::{FIRST_YEAR, full_year};
use super::time;
use crate::names;
use crate::spec::DateOrder;

/// The years of a column's dates.
#[derive(Default, Clone)]
pub(crate) struct Years {
    /// A bit for each two-digit year: if the year comes last, and if it comes first.
    short: [u128; 2],
    /// The earliest and the latest date whose year is written in full.
    full: Option<[f64; 2]>,
}

impl Years {
    /// Adds a date as it is written, and as days since 1970.
    #[inline]
    pub fn add(&mut self, text: &str, days: f64) {
        match short_year(text) {
            Some(years) => self.append(&Self { short: years.map(|year| 1 << year), full: None }),
            None => self.append(&Self { short: [0; 2], full: Some([days; 2]) }),
        }
    }

    #[inline]
    pub fn append(&mut self, later: &Self) {
        self.short = [0, 1].map(|at| self.short[at] | later.short[at]);
        let both = self.full.into_iter().chain(later.full);
        self.full = both.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    }

    /// The first year of the century that gives the shortest span to these dates and those of
    /// training. Of equal spans, the latest that ends before 2050 wins, or before 2030 if the
    /// column's `name` says that they are births.
    pub fn first_year(&self, order: usize, trained: Option<[f64; 2]>, name: &str) -> i32 {
        let usual = if names::is_birth(name) { FIRST_YEAR - 20 } else { FIRST_YEAR };
        let short = self.short[usize::from(order == DateOrder::YearFirst as usize)];
        if short == 0 {
            return FIRST_YEAR;
        }
        let short: Vec<u32> = (0..100).filter(|year| short >> year & 1 == 1).collect();
        let known = self.full.into_iter().chain(trained).flatten();
        let known = known.map(|days| 1970 + (days / 365.25).floor() as i32);
        let rank = |&first: &i32| {
            // Two-digit years wrap around at the century's start: the one just after it is the
            // earliest, and the one just before it is the latest.
            let turn = short.partition_point(|&year| year < first as u32 % 100);
            let ends = [turn, turn + short.len() - 1].map(|at| short[at % short.len()]);
            let years = ends.into_iter().map(|year| full_year(year, first)).chain(known.clone());
            let span = years.clone().max().zip(years.min()).map(|(to, from)| to - from);
            (span, first > usual, first.abs_diff(usual))
        };
        (1800..2100).min_by_key(rank).unwrap_or(FIRST_YEAR)
    }
}

/// A date's two-digit year if that comes last, and if it comes first.
#[inline]
fn short_year(text: &str) -> Option<[u32; 2]> {
    if text.as_bytes().get(..4)?.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let date = time::split(text).map_or(text, |(date, _)| date);
    let mut numbers =
        date.as_bytes().split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty());
    let short = |run: &[u8]| time::digits(run).filter(|_| run.len() <= 2);
    let last = short(numbers.next_back()?)?;
    let first = numbers.next().map_or(Some(last), short)?;
    // Beside a month's name, the year comes last.
    Some([last, if numbers.next().is_some() { first } else { last }])
}
