//! A column of values.

use polars::prelude::{PlHashMap, PlHashSet, PlIndexSet};

use crate::cell::date::{self, format_date};
use crate::cell::{ParsedCell, as_boolean, as_number};
use crate::error::{DataError, Result, quoted};
use crate::levels;
use crate::memory::WORD;
use crate::notation::Notation;
use crate::spec::ColumnType;

/// Up to this many levels, a column of text identifies rows only if no two are alike.
pub(crate) const FEW_LEVELS: usize = 20;

/// Numbers, days since 1970, 0 and 1, or indices into `levels`. A blank is NaN.
#[derive(Default, Clone)]
pub(crate) struct Column {
    pub name: String,
    /// The name for figures, where `labels` gives one.
    pub label: Option<String>,
    pub kind: ColumnType,
    pub values: Vec<f64>,
    /// In order of first appearance.
    pub levels: PlIndexSet<String>,
    pub notation: Notation,
    /// Whether `types` or `time` names the column.
    pub is_declared: bool,
    /// Whether its header is empty, so that `name` was made up.
    pub is_unnamed: bool,
}

impl Column {
    /// A cell's value in a category, which gains the level if it is new.
    pub fn level_of(&mut self, cell: ParsedCell, text: &str) -> f64 {
        match cell {
            ParsedCell::Blank => f64::NAN,
            _ => self.levels.insert_full(levels::name(text)).0 as f64,
        }
    }

    /// Adds the rows below. Returns the memory that their new levels take.
    pub fn append(&mut self, later: Self) -> usize {
        let known = self.levels.len();
        let merged: Vec<usize> =
            later.levels.into_iter().map(|level| self.levels.insert_full(level).0).collect();
        if merged.is_empty() {
            self.values.extend(later.values);
        } else {
            let renumber =
                |&value: &f64| if value.is_nan() { value } else { merged[value as usize] as f64 };
            self.values.extend(later.values.iter().map(renumber));
        }
        self.level_bytes(known)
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

    /// Gives the column another type, if each of its values has a meaning in that type.
    pub fn cast(&mut self, kind: ColumnType) -> Result<()> {
        use ColumnType::{Boolean, Category, Date, Number};
        if self.kind == kind {
            return Ok(());
        }
        if kind == Category {
            self.relevel(Self::spell);
            return Ok(());
        }
        let convert = |value: f64| match (self.kind, kind) {
            _ if value.is_nan() => Some(value),
            (Category, Number) => as_number(&self.levels[value as usize]),
            (Category, Boolean) => as_boolean(&self.levels[value as usize]).map(f64::from),
            (Number, Boolean) => [0.0, 1.0].contains(&value).then_some(value),
            (Boolean, Number) => Some(value),
            (Number, Date) => date::from_digits(value).or(date::from_year_or_month(value)),
            _ => None,
        };
        let refuse = |value: f64| {
            let wanted = format!("{kind:?}").to_lowercase();
            let problem = format!("{} is not a {wanted}", quoted(&self.spell(value)));
            DataError::new(problem, format!("Convert the column to {wanted}s"))
                .in_column(&self.name)
        };
        let values = self.values.iter().map(|&value| convert(value).ok_or_else(|| refuse(value)));
        (self.values, self.kind) = (values.collect::<Result<_>>()?, kind);
        self.levels.clear();
        Ok(())
    }

    /// A value that is not blank, as a file would spell it.
    pub fn spell(&self, value: f64) -> String {
        match self.kind {
            ColumnType::Number => value.to_string(),
            ColumnType::Date => format_date(value),
            ColumnType::Boolean => (value != 0.0).to_string(),
            ColumnType::Category => self.levels[value as usize].clone(),
        }
    }

    /// The first row that holds a level.
    pub fn first_row_of(&self, level: usize) -> usize {
        self.values.iter().position(|&value| value == level as f64).unwrap_or(0)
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

    /// Whether each of a category's levels occurs in `rows`.
    pub fn occurring_levels(&self, rows: &[usize]) -> Vec<bool> {
        let mut occurs = vec![false; self.levels.len()];
        self.filled(rows).for_each(|level| occurs[level as usize] = true);
        occurs
    }

    /// Whether most of a category's levels occur once in `rows`, as names do.
    pub fn identifies_rows(&self, rows: &[usize]) -> bool {
        let levels = self.occurring_levels(rows).into_iter().filter(|&occurs| occurs).count();
        let filled = self.filled(rows).count();
        (levels == filled && filled > 2) || (levels > FEW_LEVELS && levels * 2 > filled)
    }

    /// The memory that the levels take, from the `first` on.
    fn level_bytes(&self, first: usize) -> usize {
        /// A level's string and hash, its place in a growing table, and its key in a split.
        const LEVEL: usize = 14 * WORD;
        self.levels.as_slice()[first..].iter().map(|name| LEVEL + name.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        WORD * self.values.len() + self.level_bytes(0)
    }
}
