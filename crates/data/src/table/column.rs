//! A column of values.

use polars::prelude::{PlHashMap, PlHashSet, PlIndexSet};

use super::outliers;
use super::reading::Reading;
use crate::cell::{Cell, CellReader};
use crate::error::Result;
use crate::file::Block;
use crate::levels;
use crate::notation::{Notation, Trained};
use crate::spec::ColumnType;

/// Numbers, days since 1970, 0 and 1, or indices into `levels`. A blank is NaN.
#[derive(Default)]
pub(crate) struct Column {
    pub name: String,
    pub kind: ColumnType,
    pub values: Vec<f64>,
    /// In order of first appearance.
    pub levels: PlIndexSet<String>,
    pub notation: Notation,
}

/// A column of a file, and how to read it.
#[derive(Default)]
pub(crate) struct Plan {
    pub position: usize,
    pub name: String,
    pub reading: Reading,
    pub reader: CellReader,
    /// Whether the type was a guess, which `types` can overrule.
    pub guessed: bool,
    /// Whether the column has few enough different values to serve as a category.
    pub is_coarse: bool,
    /// The first line with an `NA` on which neither `na` nor `keep` has ruled.
    pub bare_na: Option<u64>,
    pub notation: Notation,
    /// In a test or `predict` file, the column as it was in training.
    pub trained: Option<Trained>,
    /// Whether the file left a convention open, and the training file's was taken.
    pub as_trained: bool,
}

impl Plan {
    /// Gives values this column's name, type and notation.
    pub(super) fn name(&self, values: Column) -> Column {
        Column {
            name: self.name.clone(),
            kind: self.reading.kind(),
            notation: self.notation,
            ..values
        }
    }

    /// Reads a block's columns. Of several stray cells, the error names the topmost.
    pub fn read_all(plans: &[&Self], block: &Block) -> Result<Vec<Column>> {
        let mut columns: Vec<_> = plans.iter().map(|plan| plan.read(block)).collect();
        if columns.iter().any(Result::is_err) {
            columns.sort_by_key(|column| column.as_ref().err().and_then(|error| error.line()));
        }
        columns.into_iter().collect()
    }

    pub(super) fn read(&self, block: &Block) -> Result<Column> {
        let reader = &self.reader;
        let mut column = self.name(Column::default());
        let mut spellings = PlHashMap::default();
        for (row, text) in block.column(self.position).enumerate() {
            let value = if self.reading == Reading::Category {
                *spellings.entry(text).or_insert_with(|| column.level_of(reader.read(text), text))
            } else {
                self.reading.value(text, reader).ok_or_else(|| {
                    let error = self.stray(text);
                    let error = match block.advice_on_row(row, text) {
                        Some(fix) => error.with_fix(fix),
                        None => error,
                    };
                    error.on_line(block.line(row)).in_column(&self.name)
                })?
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
        if self.reading.kind() != ColumnType::Number {
            return Ok(());
        }
        (self.trained.map_or(Ok(()), |trained| trained.check(self.notation, values)))
            .and_then(|()| outliers::check(self, values, is_target))
            .map_err(|(row, error)| error.on_line(line(row)).in_column(&self.name))
    }
}

impl Column {
    /// A cell's value in a category, which gains the level if it is new.
    pub(super) fn level_of(&mut self, cell: Cell, text: &str) -> f64 {
        match cell {
            Cell::Blank => f64::NAN,
            _ => self.levels.insert_full(levels::name(text)).0 as f64,
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        if later.levels.is_empty() {
            return self.values.extend(later.values);
        }
        let merged: Vec<usize> =
            later.levels.into_iter().map(|level| self.levels.insert_full(level).0).collect();
        let renumber =
            |&value: &f64| if value.is_nan() { value } else { merged[value as usize] as f64 };
        self.values.extend(later.values.iter().map(renumber));
    }

    /// Turns the column into a category, whose levels `name` makes of its values.
    pub fn relevel(&mut self, name: impl Fn(&Self, f64) -> String) {
        let (mut levels, mut known) = (PlIndexSet::default(), PlHashMap::default());
        let values = self.values.iter().map(|&value| match value.is_nan() {
            true => value,
            false => *known
                .entry(value.to_bits())
                .or_insert_with(|| levels.insert_full(name(self, value)).0 as f64),
        });
        (self.values, self.kind) = (values.collect(), ColumnType::Category);
        self.levels = levels;
    }

    /// The index of a category's level in a row, unless it is blank.
    pub fn level(&self, row: usize) -> Option<usize> {
        Some(self.values[row]).filter(|value| !value.is_nan()).map(|value| value as usize)
    }

    /// The values in `rows` that are not blank.
    pub fn filled(&self, rows: &[usize]) -> impl Iterator<Item = f64> + Clone {
        rows.iter().map(|&row| self.values[row]).filter(|value| !value.is_nan())
    }

    /// The number of different values in `rows`, counted no further than `enough`.
    pub fn distinct(&self, rows: &[usize], enough: usize) -> usize {
        let mut seen = PlHashSet::default();
        self.filled(rows).filter(|value| seen.insert(value.to_bits())).take(enough).count()
    }
}
