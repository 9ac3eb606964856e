//! A table from values that are typed already.

use polars::prelude::PlHashMap;

use super::roles::Roles;
use super::{Column, Table, spellings};
use crate::cell::{self, CellReader, ParsedCell};
use crate::error::{DataError, Result, quoted};
use crate::infer::{ColumnParser, TypedColumns, Wanted, read_texts};
use crate::limits::{MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS};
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
    /// Cells as a file would hold them, which may turn out to be of any type.
    Text(&'a [Option<&'a str>]),
}

impl ColumnData<'_> {
    /// Only text is read as the wanted type. Other values keep theirs.
    pub(crate) fn read(self, wanted: Wanted) -> Result<Column> {
        let column = match self {
            Self::Numbers(values) => scalars(ColumnType::Number, values.to_vec()),
            Self::Dates(days) => scalars(ColumnType::Date, days.to_vec()),
            Self::Booleans(truths) => booleans(truths.iter().copied()),
            Self::Categories(levels) => categories(levels.iter().copied()),
            Self::Text(cells) => {
                let (column, parser) =
                    read_texts(cells, wanted).map_err(|error| error.in_column(wanted.name))?;
                if wanted.trained.is_none() {
                    spellings::check_na(&parser, &column, false)?;
                }
                column
            }
        };
        apply_na(column, wanted)
    }
}

impl Table {
    /// A table of named columns, with the roles and checks that it would have as a CSV file. So its
    /// first row is line 2 in a message. A spec without targets makes a table that is only encoded.
    pub fn from_columns(columns: &[(&str, ColumnData<'_>)], spec: &DatasetSpec) -> Result<Self> {
        let convert = |at: usize, wanted: Wanted| columns[at].1.read(wanted);
        Self::from_memory(columns.iter().map(|&(name, _)| name), spec, convert)
    }

    /// `convert` gives the values at a position, and is told the type that they will be cast to.
    pub(super) fn from_memory<'a>(
        names: impl Iterator<Item = &'a str>,
        spec: &DatasetSpec,
        convert: impl Fn(usize, Wanted) -> Result<Column>,
    ) -> Result<Self> {
        let names: Vec<String> = names.map(names::clean).collect();
        assemble(&names, spec, convert).map_err(|error| error.in_file(&spec.path))
    }
}

fn assemble(
    names: &[String],
    spec: &DatasetSpec,
    convert: impl Fn(usize, Wanted) -> Result<Column>,
) -> Result<Table> {
    check_limit(names.len(), MAX_COLUMNS, "column")?;
    names::check_distinct(names)?;
    let roles = Roles::resolve(spec, names)?;
    let readers = CellReader::for_columns(names, &spec.read);
    let load = |at: usize| {
        let (name, kind, reader) = (&names[at], roles.required_type(at), &readers[at]);
        convert(at, Wanted { name, kind, reader, options: &spec.read, trained: None })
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
        check_length(&column, &columns)?;
        parsers.push(ColumnParser::of_typed(at, &column, &readers[at]));
        columns.push(column);
    }
    let rows = columns.first().map_or(0, |column| column.values.len());
    check_limit(rows, MAX_ROWS, "row")?;
    let summary = FileSummary {
        path: spec.path.display().to_string(),
        rows,
        columns: columns.iter().map(summary).collect(),
        skipped: Vec::new(),
    };
    let lines = (0..rows).map(line_of).collect();
    Table::new(spec, &roles, names, TypedColumns { columns, parsers, lines, summary })
}

fn check_limit(found: usize, most: usize, noun: &str) -> Result<()> {
    let problem = || format!("there are {}, and the limit is {most}", count(found, noun));
    if found > most { Err(DataError::new(problem(), "Leave some out")) } else { Ok(()) }
}

/// Refuses a column that is not as long as the `earlier` ones.
pub(crate) fn check_length(column: &Column, earlier: &[Column]) -> Result<()> {
    let first = earlier.first().filter(|first| first.values.len() != column.values.len());
    let Some(first) = first else { return Ok(()) };
    let [own, other] = [column, first].map(|column| count(column.values.len(), "row"));
    let problem = format!("the column has {own}, and {} has {other}", quoted(&first.name));
    Err(DataError::new(problem, "Give every column the same number of rows")
        .in_column(&column.name))
}

/// A row's line in a CSV file, whose header is line 1.
pub(crate) fn line_of(row: usize) -> u64 {
    row as u64 + 2
}

/// The row of a table from memory, counted from 0, that has this line.
pub fn row_of(line: u64) -> u64 {
    line.saturating_sub(line_of(0))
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

/// Names a column, blanks the values that `na` lists, and refuses any other that is too large.
pub(super) fn apply_na(column: Column, Wanted { name, reader, .. }: Wanted) -> Result<Column> {
    let mut column = Column { name: name.to_owned(), ..column };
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
    let problem = match column.values[row] {
        value if value.is_infinite() => "the value is infinite".to_owned(),
        value => format!("{value:e} is larger than the limit of {MAX_MAGNITUDE:e}"),
    };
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
