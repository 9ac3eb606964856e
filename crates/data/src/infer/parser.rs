//! How to read one column of a file.

use polars::prelude::PlHashMap;

use super::conventions::Conventions;
use super::format::ColumnFormat;
use super::profile::ColumnProfile;
use super::{ambiguities, outliers};
use crate::cell::{CellReader, ParsedCell};
use crate::error::{DataError, Result};
use crate::file::RowBlock;
use crate::notation::{Notation, TrainingColumn};
use crate::spec::ColumnType;
use crate::summary::ColumnSummary;
use crate::table::Column;

/// A column of a file, and how to read it.
#[derive(Default)]
pub(crate) struct ColumnParser {
    pub position: usize,
    pub name: String,
    pub format: ColumnFormat,
    pub reader: CellReader,
    /// Whether the type was a guess, which `types` can overrule.
    pub guessed: bool,
    /// Whether the column has few enough different values to serve as a category.
    pub is_coarse: bool,
    /// The first line with an `NA` that neither `na` nor `keep` lists.
    pub bare_na: Option<u64>,
    pub notation: Notation,
    /// In a test or `predict` file, the column as it was in training.
    pub trained: Option<TrainingColumn>,
    /// Whether the file left a convention open, and the training file's was taken.
    pub as_trained: bool,
}

impl ColumnParser {
    /// Settles how to read a column from all its cells. Without `kind`, its type is guessed.
    pub(super) fn new(
        profile: &ColumnProfile,
        reader: &CellReader,
        name: &str,
        kind: Option<ColumnType>,
        conventions: &Conventions<'_>,
        trained: Option<TrainingColumn>,
    ) -> Result<Self> {
        let (guessed, kind) =
            (kind.is_none().then_some(name), kind.unwrap_or_else(|| profile.guess()));
        if kind == ColumnType::Number {
            profile.clocks.check()?;
            ambiguities::check_dashes(profile, reader, name)?;
            if trained.map_or(guessed.is_some(), |trained| !trained.has_decimal_comma()) {
                conventions.check_lists(profile, guessed)?;
            }
        }
        // Version numbers like 1.2.10 look like dates, so an error on a guessed date offers a category.
        let guessed_date = guessed.filter(|_| kind == ColumnType::Date);
        let (format, as_trained) = guessed_date
            .map_or(Ok(()), |name| profile.short_months.check(name))
            .and_then(|()| ColumnFormat::settle(name, kind, profile, conventions, trained))
            .map_err(|error| {
                error.or_retype(guessed_date.filter(|_| profile.is_coarse()), "category")
            })?;
        let is_open =
            || !reader.lists_as_na("NA") && matches!(reader.read("NA"), ParsedCell::Blank);
        Ok(Self {
            position: 0,
            name: name.to_owned(),
            format,
            reader: reader.clone(),
            guessed: guessed.is_some(),
            is_coarse: profile.is_coarse(),
            bare_na: profile
                .spellings
                .iter()
                .find(|s| s.text == "NA" && is_open())
                .map(|na| na.line),
            notation: format.notation(profile),
            trained,
            as_trained,
        })
    }

    /// The parser of a column that came typed, which only its [`check`](Self::check) needs.
    pub fn of_typed(position: usize, column: &Column, reader: &CellReader) -> Self {
        let format = ColumnFormat::new(column.kind, &ColumnProfile::default(), 0);
        Self {
            position,
            name: column.name.clone(),
            format,
            reader: reader.clone(),
            notation: column.notation,
            ..Self::default()
        }
    }

    pub(super) fn summary(&self, profile: &ColumnProfile) -> ColumnSummary {
        let Self { name, format, reader, as_trained, .. } = self;
        let blanks = profile.spellings.iter().filter(|blank| match format {
            ColumnFormat::Category => matches!(reader.read(&blank.text), ParsedCell::Blank),
            _ => format.value(&blank.text, reader).is_some_and(f64::is_nan),
        });
        ColumnSummary {
            name: name.clone(),
            kind: format.kind(),
            blanks: profile.empty + blanks.clone().map(|blank| blank.cells).sum::<usize>(),
            blank_spellings: blanks.map(|blank| blank.text.clone()).collect(),
            detail: format.describe(profile, *as_trained),
        }
    }

    /// Gives values this column's name, type and notation.
    pub(super) fn name(&self, values: Column) -> Column {
        Column {
            name: self.name.clone(),
            kind: self.format.kind(),
            notation: self.notation,
            ..values
        }
    }

    /// Reads a block's columns. Of several bad cells, the error names the topmost.
    pub fn read_all(parsers: &[&Self], block: &RowBlock) -> Result<Vec<Column>> {
        let mut columns: Vec<_> = parsers.iter().map(|parser| parser.read(block)).collect();
        if columns.iter().any(Result::is_err) {
            columns.sort_by_key(|column| column.as_ref().err().and_then(|error| error.line()));
        }
        columns.into_iter().collect()
    }

    pub(super) fn read(&self, block: &RowBlock) -> Result<Column> {
        self.read_cells(block.column(self.position), |row, text| {
            let error = self.bad_cell(text);
            let error = match block.advice_on_row(row, text) {
                Some(fix) => error.with_fix(fix),
                None => error,
            };
            error.on_line(block.line(row))
        })
    }

    /// `refuse` gives the error for a row whose cell does not fit.
    pub(super) fn read_cells<'a>(
        &self,
        cells: impl Iterator<Item = &'a str>,
        refuse: impl Fn(usize, &'a str) -> DataError,
    ) -> Result<Column> {
        let reader = &self.reader;
        let mut column = self.name(Column::default());
        let mut spellings = PlHashMap::default();
        for (row, text) in cells.enumerate() {
            let value = if self.format == ColumnFormat::Category {
                *spellings.entry(text).or_insert_with(|| column.level_of(reader.read(text), text))
            } else {
                let value = self.format.value(text, reader);
                value.ok_or_else(|| refuse(row, text).in_column(&self.name))?
            };
            column.values.push(value);
        }
        Ok(column)
    }

    /// Refuses numbers on another scale than training's, or far from all others.
    pub fn check(
        &self,
        values: &[f64],
        is_target: bool,
        line: impl Fn(usize) -> u64,
    ) -> Result<()> {
        if self.format.kind() != ColumnType::Number {
            return Ok(());
        }
        (self.trained.map_or(Ok(()), |trained| trained.check(self.notation, values)))
            .and_then(|()| outliers::check(self, values, is_target))
            .map_err(|(row, error)| error.on_line(line(row)).in_column(&self.name))
    }
}
