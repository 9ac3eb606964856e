//! One column of the file, and its place in the encoded rows.

use std::ops::Range;

use crate::cell::date::{self, format_date};
use crate::cell::{self, CellReader, ParsedCell, Unit, Years};
use crate::error::{DataError, Result, quoted};
use crate::infer::ColumnFormat;
use crate::limits::MAX_MAGNITUDE;
use crate::notation::{Notation, TrainingColumn};
use crate::spec::ColumnType;
use crate::{levels, names};

/// The name of the level that blanks in a category take.
pub const MISSING_LEVEL: &str = "(missing)";

/// A feature with its statistics over the weighted training rows.
///
/// Its value is a number, days since 1970 for a date, or a level's index.
#[derive(Debug, Clone, PartialEq)]
pub struct Feature {
    pub name: String,
    /// The name for figures.
    pub label: String,
    pub kind: FeatureKind,
    /// Its columns in an encoded row: one for each level of a category, else one.
    pub columns: Range<usize>,
    /// What a blank becomes. For a category, the index of its commonest level.
    pub mean: f64,
    /// With divisor Σw, after imputing. Zero for a category.
    pub std_dev: f64,
    pub min: f64,
    pub max: f64,
    pub(crate) notation: Notation,
}

/// What a feature holds.
#[derive(Debug, Clone, PartialEq)]
pub enum FeatureKind {
    Number,
    Date,
    /// One 0/1 column. The levels are the names of false and true.
    Boolean {
        levels: [String; 2],
    },
    /// One 0/1 column for each level. A level unseen in training has none of them set.
    Category {
        levels: Vec<String>,
    },
}

impl Feature {
    /// The names of a category's or a boolean's values.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.kind {
            FeatureKind::Number | FeatureKind::Date => None,
            FeatureKind::Boolean { levels } => Some(levels),
            FeatureKind::Category { levels } => Some(levels),
        }
    }

    /// The mean, or the commonest level.
    pub fn typical(&self) -> f64 {
        if self.levels().is_some() { self.mean.round() } else { self.mean }
    }

    /// The feature's value in an encoded row. An unseen level reads as the commonest, and an
    /// imputed boolean as the nearer of its two.
    pub fn get(&self, row: &[f64]) -> f64 {
        match self.kind {
            FeatureKind::Number | FeatureKind::Date => row[self.columns.start],
            FeatureKind::Boolean { .. } => row[self.columns.start].round(),
            FeatureKind::Category { .. } => self.level_in(row).map_or(self.mean, |at| at as f64),
        }
    }

    /// Writes a value into an encoded row.
    pub fn set(&self, row: &mut [f64], value: f64) {
        let cells = &mut row[self.columns.clone()];
        if let FeatureKind::Category { .. } = self.kind {
            cells.fill(0.0);
            if let Some(cell) = cells.get_mut(value.round() as usize) {
                *cell = 1.0;
            }
        } else {
            cells[0] = value;
        }
    }

    /// A value as a file would spell it: a level's name, an ISO date or a number.
    pub fn format(&self, value: f64) -> String {
        match self.levels().and_then(|levels| levels.get(value.round() as usize)) {
            Some(level) => level.clone(),
            None if self.kind == FeatureKind::Date => format_date(value),
            None => value.to_string(),
        }
    }

    /// The value of a cell typed in the config, where a point is the decimal mark.
    pub fn parse(&self, text: &str) -> Result<f64> {
        let text = cell::trim(text);
        let (value, example) = match (&self.kind, CellReader::default().read(text)) {
            (FeatureKind::Category { levels }, _) => {
                let level = levels::Matcher::new(levels).find(&levels::name(text));
                let unknown = || names::unknown("level", levels, text).in_column(&self.name);
                return level.map(|at| at as f64).ok_or_else(unknown);
            }
            (FeatureKind::Number, ParsedCell::Number(readings, unit)) => {
                let is_clear = !(cell::is_ambiguous(readings) && text.contains(','));
                let value = cell::first(readings);
                if unit == Unit::Clock {
                    let seconds = text.matches(':').count() > 1;
                    let found = Notation { unit, seconds, ..Notation::default() };
                    self.trained()
                        .check(found, &[value])
                        .map_err(|(_, e)| e.in_column(&self.name))?;
                }
                ((is_clear && value.abs() <= MAX_MAGNITUDE).then_some(value), "1234.5")
            }
            (FeatureKind::Number, _) => (None, "1234.5"),
            (FeatureKind::Date, ParsedCell::Date(readings)) if !cell::is_ambiguous(readings) => {
                let order = readings.iter().position(|days| !days.is_nan()).unwrap_or(0);
                let mut years = Years::default();
                years.add(text, readings[order]);
                let first_year = years.first_year(order, Some(self.trained().range), &self.name);
                (date::read(text, first_year).map(cell::first), "2024-01-31")
            }
            (FeatureKind::Date, ParsedCell::Number([number, ..], Unit::None)) => {
                (date::from_digits(number).or(date::from_year_or_month(number)), "2024-01-31")
            }
            (FeatureKind::Date, _) => (None, "2024-01-31"),
            (FeatureKind::Boolean { .. }, _) => (
                ColumnFormat::Boolean.value(text, &CellReader::default()).filter(|v| !v.is_nan()),
                "true or false",
            ),
        };
        value.ok_or_else(|| {
            let problem = format!("{} is not a clear value of this feature", quoted(text));
            DataError::new(problem, format!("Write it like {example}")).in_column(&self.name)
        })
    }

    pub(crate) fn trained(&self) -> TrainingColumn {
        TrainingColumn { notation: self.notation, range: [self.min, self.max] }
    }

    pub(crate) fn column_type(&self) -> ColumnType {
        match self.kind {
            FeatureKind::Number => ColumnType::Number,
            FeatureKind::Date => ColumnType::Date,
            FeatureKind::Boolean { .. } => ColumnType::Boolean,
            FeatureKind::Category { .. } => ColumnType::Category,
        }
    }

    /// Whether the row's value is outside the training range, or a level unseen in training.
    pub fn extrapolated(&self, row: &[f64]) -> bool {
        match self.kind {
            FeatureKind::Category { .. } => self.level_in(row).is_none(),
            _ => !(self.min..=self.max).contains(&row[self.columns.start]),
        }
    }

    fn level_in(&self, row: &[f64]) -> Option<usize> {
        row[self.columns.clone()].iter().position(|&cell| cell > 0.5)
    }
}
