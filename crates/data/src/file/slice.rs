//! Rows of typed columns, spelled as cells. So a file and its CSV twin are read by the same rules.

use std::fmt::{self, Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use chrono::{DateTime, NaiveDate};
use polars::prelude::{DataType, PolarsResult, Series, TimeUnit, polars_bail};

use super::block::RowBlock;
use super::grid::CellGrid;
use super::spelling;
use crate::cell::trim;
use crate::error::{DataError, Result};
use crate::limits::MAX_HELD_BYTES;

/// Some consecutive rows.
pub(super) struct Slice {
    /// Runs of rows, each with the usable columns.
    pub parts: Vec<Vec<Series>>,
    /// For each column of the table, its place among the usable ones.
    pub places: Vec<Option<usize>>,
    /// The first row's line in the CSV twin, whose header is line 1.
    pub line: u64,
    pub is_last: bool,
}

impl Slice {
    pub fn spell(self) -> Result<RowBlock> {
        let (rows, width) = (self.parts.iter().map(|part| part[0].len()).sum(), self.places.len());
        // A column that cannot be used must not pass for an empty one.
        let text = String::from("(unreadable)");
        let mut grid = CellGrid {
            cells: vec![0..text.len() as u32; rows * width],
            text,
            starts: (0..=rows).map(|row| row * width).collect(),
            lines: (self.line..).take(rows).collect(),
        };
        let mut padded = vec![false; width];
        for (column, place) in self.places.iter().enumerate() {
            let mut speller = Speller { grid: &mut grid, at: column, width };
            for series in self.parts.iter().filter_map(|part| part.get((*place)?)) {
                padded[column] = series.dtype().is_float() || series.dtype().is_decimal();
                guarded(|| speller.add(series))?;
            }
        }
        Ok(RowBlock::of_columns(grid, padded, self.line == 2, self.is_last))
    }
}

/// Fills one column of a grid, downwards.
struct Speller<'a> {
    grid: &'a mut CellGrid,
    at: usize,
    width: usize,
}

impl Speller<'_> {
    fn add(&mut self, series: &Series) -> PolarsResult<()> {
        let nanoseconds = |unit: TimeUnit, count: i64| match unit {
            TimeUnit::Nanoseconds => i128::from(count),
            TimeUnit::Microseconds => i128::from(count) * 1_000,
            TimeUnit::Milliseconds => i128::from(count) * 1_000_000,
        };
        let stored = series.to_physical_repr();
        match *series.dtype() {
            DataType::Float64 => self.each(series.f64()?.iter(), spelling::float),
            DataType::Float32 => self.each(series.f32()?.iter(), spelling::float),
            DataType::Int64 => self.each(series.i64()?.iter(), plain),
            DataType::Int32 => self.each(series.i32()?.iter(), plain),
            DataType::Decimal(_, scale) => {
                self.each(stored.i128()?.iter(), |out, n| spelling::decimal(out, n, scale))
            }
            DataType::Date => self.each(stored.i32()?.iter(), |out, days| {
                plain(out, NaiveDate::from_epoch_days(days).unwrap_or(NaiveDate::MAX))
            }),
            // A time with a zone is stored in UTC.
            DataType::Datetime(unit, ref zone) => self.each(stored.i64()?.iter(), |out, count| {
                let time = match unit {
                    TimeUnit::Nanoseconds => Some(DateTime::from_timestamp_nanos(count)),
                    TimeUnit::Microseconds => DateTime::from_timestamp_micros(count),
                    TimeUnit::Milliseconds => DateTime::from_timestamp_millis(count),
                };
                match time.map(|time| time.naive_utc()) {
                    Some(time) if zone.is_some() => write!(out, "{time}Z"),
                    time => spelling::moment(out, time.unwrap_or(chrono::NaiveDateTime::MAX)),
                }
            }),
            DataType::Time => {
                self.each(stored.i64()?.iter(), |out, n| spelling::duration(out, n.into()))
            }
            DataType::Duration(unit) => self
                .each(stored.i64()?.iter(), |out, n| spelling::duration(out, nanoseconds(unit, n))),
            _ => self.each(series.cast(&DataType::String)?.str()?.iter(), |out, text| {
                out.write_str(text)
            }),
        }
    }

    fn each<T>(
        &mut self,
        values: impl Iterator<Item = Option<T>>,
        spell: impl Fn(&mut String, T) -> fmt::Result,
    ) -> PolarsResult<()> {
        let (CellGrid { text, cells, .. }, mut cell) = (&mut *self.grid, String::new());
        for value in values {
            cell.clear();
            value.map_or(Ok(()), |value| spell(&mut cell, value)).expect("a String takes any text");
            let start = text.len();
            *text += trim(&cell);
            if text.len() > MAX_HELD_BYTES {
                polars_bail!(ComputeError: "a few rows hold more than a gigabyte of text");
            }
            cells[self.at] = start as u32..text.len() as u32;
            self.at += self.width;
        }
        Ok(())
    }
}

fn plain(out: &mut String, value: impl Display) -> fmt::Result {
    write!(out, "{value}")
}

/// polars panics on some damaged files.
pub(super) fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => format!(" ({})", error.to_string().lines().next().unwrap_or_default()),
        Err(_) => String::new(),
    };
    let problem = format!("the Parquet or Arrow file is cut short or cannot be read{cause}");
    Err(DataError::new(problem, "Copy it again, or save it again as Parquet"))
}
