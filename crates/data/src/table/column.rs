//! A column of values.

use polars::prelude::{PlHashMap, PlHashSet, PlIndexSet};

use crate::cell::Cell;
use crate::levels;
use crate::notation::Notation;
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
