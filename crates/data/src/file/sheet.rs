//! A worksheet as CSV text, a line to a row, so that one reader serves both.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use calamine::{Data, Dimensions, ExcelDateTime};
use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::source::too_large_to_hold;
use super::spelling;
use crate::error::{DataError, Result};
use crate::limits::MAX_HELD_BYTES;

/// A row and a column, from 0.
pub(super) type Position = (u32, u32);

#[derive(Default)]
pub(super) struct Csv {
    text: String,
    /// The last cell written.
    at: Position,
    /// The next cell of each merged range that has begun. A workbook stores only the first.
    merged: BTreeMap<Position, (Dimensions, Data)>,
    /// The columns of dates around 1900. A workbook counts days from then, so that in any other
    /// column the first two days are times without a date.
    old_dates: BTreeSet<u32>,
}

impl Csv {
    pub fn new(old_dates: BTreeSet<u32>) -> Self {
        Self { old_dates, ..Self::default() }
    }

    /// Adds the next cell in reading order, which may start a merged range.
    pub fn add(&mut self, at: Position, value: Data, merged: Option<Dimensions>) -> Result<()> {
        self.fill_merged(at)?;
        self.put(at, &value)?;
        if let Some(range) = merged {
            self.spread(at, range, value);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<String> {
        self.fill_merged((self.at.0, u32::MAX))?;
        Ok(self.text)
    }

    fn put(&mut self, (row, column): Position, value: &Data) -> Result<()> {
        if !self.text.is_empty() && (row, column) <= self.at {
            return Err(DataError::new("the worksheet's cells are out of order", "Save it again"));
        }
        let commas = (column - if row == self.at.0 { self.at.1 } else { 0 }) as usize;
        let line_ends = (row - self.at.0) as usize;
        if self.text.len() + line_ends + commas > MAX_HELD_BYTES {
            return Err(too_large_to_hold());
        }
        self.text.extend(std::iter::repeat_n('\n', line_ends));
        self.text.extend(std::iter::repeat_n(',', commas));
        write_cell(&mut self.text, value, self.old_dates.contains(&column))
            .expect("a String takes any text");
        self.at = (row, column);
        Ok(())
    }

    /// Queues a range's next cell. Text goes only down: merged across, it is a title or a note.
    fn spread(&mut self, (row, column): Position, range: Dimensions, value: Data) {
        let is_text = matches!(value, Data::String(_));
        if !is_text && column < range.end.1 {
            self.merged.insert((row, column + 1), (range, value));
        } else if row < range.end.0 {
            self.merged.insert((row + 1, range.start.1), (range, value));
        }
    }

    /// Writes the merged cells before `next`, which has a value of its own.
    fn fill_merged(&mut self, next: Position) -> Result<()> {
        while let Some(entry) = self.merged.first_entry().filter(|entry| *entry.key() <= next) {
            let (position, (range, value)) = entry.remove_entry();
            if position < next {
                self.put(position, &value)?;
            }
            self.spread(position, range, value);
        }
        Ok(())
    }
}

fn write_cell(out: &mut String, cell: &Data, is_date: bool) -> std::fmt::Result {
    let quote =
        |text: &str| format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "));
    let clock = |out: &mut String, seconds: f64| {
        spelling::duration(out, i128::from((seconds * 1e3).round() as i64) * 1_000_000)
    };
    match cell {
        Data::Empty => Ok(()),
        Data::String(text) | Data::DateTimeIso(text) => out.write_str(&quote(text)),
        Data::Int(number) => write!(out, "{number}"),
        Data::Float(number) => write!(out, "{number}"),
        Data::Bool(flag) => write!(out, "{flag}"),
        Data::Error(error) => out.write_str(&quote(&error.to_string())),
        Data::DurationIso(text) => match iso_seconds(text) {
            Some(seconds) => clock(out, seconds),
            None => out.write_str(&quote(text)),
        },
        Data::DateTime(time) if time.is_duration() || (time.as_f64().abs() < 2.0 && !is_date) => {
            clock(out, time.as_f64() * 86_400.0)
        }
        Data::DateTime(time) => match time.as_datetime() {
            // calamine makes up for Excel's 29 February 1900 even before the day 0.
            Some(time) if time < DAY_ZERO.and_time(NaiveTime::MIN) => {
                spelling::moment(out, time.checked_sub_signed(TimeDelta::days(1)).unwrap_or(time))
            }
            Some(time) => spelling::moment(out, time),
            None => write!(out, "{}", time.as_f64()),
        },
    }
}

const DAY_ZERO: NaiveDate = NaiveDate::from_ymd_opt(1899, 12, 31).expect("a date");

/// Whether a cell is surely a date, and within about ten years of the day 0.
pub(super) fn is_near_1900(time: &ExcelDateTime) -> bool {
    time.is_datetime() && (2.0..4000.0).contains(&time.as_f64().abs())
}

/// A time as `.ods` stores it, such as `PT06H30M00S`.
fn iso_seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (hours, rest) = text.strip_prefix("PT")?.strip_suffix('S')?.split_once('H')?;
    let (minutes, seconds) = rest.split_once('M')?;
    let [hours, minutes, seconds] = [hours, minutes, seconds].map(|part| part.parse::<f64>().ok());
    Some(sign * (hours? * 3600.0 + minutes? * 60.0 + seconds?))
}
