//! A table from values that are typed already.

use std::collections::HashSet;

use polars::prelude::PlHashMap;

use super::roles::Roles;
use super::{Column, Table};
use crate::cell::{self, CellReader, ParsedCell};
use crate::error::{DataError, Result, quoted};
use crate::infer::{ColumnParser, TypedColumns};
use crate::limits::MAX_MAGNITUDE;
use crate::names;
use crate::spec::{ColumnType, DatasetSpec};
use crate::summary::{ColumnSummary, FileSummary, count};

/// The values of one column. A blank is NaN or `None`.
#[derive(Debug, Clone, Copy)]
pub enum ColumnData<'a> {
    Numbers(&'a [f64]),
    /// Days since 1970, in UTC.
    Dates(&'a [f64]),
    Booleans(&'a [Option<bool>]),
    Categories(&'a [Option<&'a str>]),
}

impl Table {
    /// A table of named columns, with the roles and checks that it would have as a CSV file. So its
    /// first row is line 2 in a message. A spec without targets makes a table that is only encoded.
    pub fn from_columns(columns: &[(&str, ColumnData<'_>)], spec: &DatasetSpec) -> Result<Self> {
        let convert = |at: usize, _| {
            Ok(match columns[at].1 {
                ColumnData::Numbers(values) => scalars(ColumnType::Number, values.to_vec()),
                ColumnData::Dates(days) => scalars(ColumnType::Date, days.to_vec()),
                ColumnData::Booleans(truths) => booleans(truths.iter().copied()),
                ColumnData::Categories(levels) => categories(levels.iter().copied()),
            })
        };
        Self::from_memory(columns.iter().map(|&(name, _)| name), spec, convert)
    }

    /// `convert` gives the values at a position, and is told the type that they will be cast to.
    pub(super) fn from_memory<'a>(
        names: impl Iterator<Item = &'a str>,
        spec: &DatasetSpec,
        convert: impl Fn(usize, Option<ColumnType>) -> Result<Column>,
    ) -> Result<Self> {
        let names: Vec<String> = names.map(names::clean).collect();
        assemble(&names, spec, convert).map_err(|error| error.in_file(&spec.path))
    }
}

fn assemble(
    names: &[String],
    spec: &DatasetSpec,
    convert: impl Fn(usize, Option<ColumnType>) -> Result<Column>,
) -> Result<Table> {
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
        let problem = format!("two columns are named {}", quoted(name));
        return Err(DataError::new(problem, "Rename one of them"));
    }
    let roles = Roles::resolve(spec, names)?;
    let readers = CellReader::for_columns(names, &spec.read);
    let load = |at: usize| {
        let column = convert(at, roles.required_type(at)).map_err(|e| e.in_column(&names[at]))?;
        apply_na(Column { name: names[at].clone(), ..column }, &readers[at])
    };
    let mut loaded: Vec<Option<Result<Column>>> =
        (0..names.len()).map(|at| Some(load(at))).collect();
    let own_type = |at: usize| match &loaded[at] {
        Some(Ok(column)) if column.values.iter().any(|value| !value.is_nan()) => Some(column.kind),
        _ => None,
    };
    let (mut columns, mut parsers) = (Vec::<Column>::new(), Vec::new());
    for (at, kind) in roles.requests(spec, names, own_type) {
        // The time may be a feature too, and is then loaded twice.
        let mut column = loaded[at].take().unwrap_or_else(|| load(at))?;
        column.cast(kind.unwrap_or(column.kind))?;
        if let Some(first) = columns.first().filter(|c| c.values.len() != column.values.len()) {
            let [own, other] = [&column, first].map(|column| count(column.values.len(), "row"));
            let problem = format!("the column has {own}, and {} has {other}", quoted(&first.name));
            let error = DataError::new(problem, "Give every column the same number of rows");
            return Err(error.in_column(&column.name));
        }
        parsers.push(ColumnParser::of_typed(at, &column, &readers[at]));
        columns.push(column);
    }
    let rows = columns.first().map_or(0, |column| column.values.len());
    let summary = FileSummary {
        path: spec.path.display().to_string(),
        rows,
        columns: columns.iter().map(summary).collect(),
        skipped: Vec::new(),
    };
    let lines = (0..rows).map(line_of).collect();
    Table::new(spec, &roles, names, TypedColumns { columns, parsers, lines, summary })
}

/// A row's line in a CSV file, whose header is line 1.
fn line_of(row: usize) -> u64 {
    row as u64 + 2
}

pub(super) fn scalars(kind: ColumnType, values: Vec<f64>) -> Column {
    Column { kind, values, ..Column::default() }
}

pub(super) fn booleans(truths: impl Iterator<Item = Option<bool>>) -> Column {
    scalars(ColumnType::Boolean, truths.map(|truth| truth.map_or(f64::NAN, f64::from)).collect())
}

pub(super) fn categories<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Column {
    let (mut column, mut known) = (scalars(ColumnType::Category, Vec::new()), PlHashMap::default());
    for text in cells.map(|text| cell::trim(text.unwrap_or_default())) {
        let cell = if text.is_empty() { ParsedCell::Blank } else { ParsedCell::Text };
        let level = *known.entry(text).or_insert_with(|| column.level_of(cell, text));
        column.values.push(level);
    }
    column
}

/// Blanks the values that `na` lists, and refuses any other that is too large.
fn apply_na(mut column: Column, reader: &CellReader) -> Result<Column> {
    match column.kind {
        ColumnType::Category if column.levels.iter().any(|level| reader.lists_as_na(level)) => {
            let level = |row| column.level(row).map(|level| column.levels[level].as_str());
            let cells =
                (0..column.values.len()).map(|row| level(row).filter(|l| !reader.lists_as_na(l)));
            column = Column { name: column.name.clone(), ..categories(cells) };
        }
        // Adding 0 turns -0 into 0, as reading it from text does.
        ColumnType::Number => (column.values.iter_mut())
            .for_each(|value| *value = if reader.is_na(*value) { f64::NAN } else { *value + 0.0 }),
        _ => {}
    }
    let Some(row) = column.values.iter().position(|value| value.abs() > MAX_MAGNITUDE) else {
        return Ok(column);
    };
    let problem = format!("{:e} is larger than the limit of {MAX_MAGNITUDE:e}", column.values[row]);
    let error = DataError::new(problem, "Correct the value, or make it a blank");
    Err(error.on_line(line_of(row)).in_column(&column.name))
}

fn summary(column: &Column) -> ColumnSummary {
    ColumnSummary {
        name: column.name.clone(),
        kind: column.kind,
        blanks: column.values.iter().filter(|value| value.is_nan()).count(),
        blank_spellings: Vec::new(),
        detail: None,
    }
}
