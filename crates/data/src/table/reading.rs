//! One settled way to turn a column's cells into values.

use super::conventions::Conventions;
use super::tally::Tally;
use crate::cell::{Cell, CellReader, Unit, date};
use crate::error::Result;
use crate::limits::MAX_MAGNITUDE;
use crate::notation::{Notation, Trained};
use crate::spec::ColumnType;

/// `convention` is an index into a cell's readings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Reading {
    Number {
        convention: usize,
        unit: Unit,
    },
    /// With `years`, a bare year or YYYYMM is its first day. A two-digit year falls in the century
    /// from `first_year` on.
    Date {
        convention: usize,
        years: bool,
        first_year: i32,
    },
    Boolean,
    #[default]
    Category,
}

impl Reading {
    /// The reading, and whether it took the training file's notation to settle it.
    pub(super) fn settle(
        kind: ColumnType,
        tally: &Tally,
        file: &Conventions<'_>,
        trained: Option<Trained>,
    ) -> Result<(Self, bool)> {
        let notation = trained.map(|trained| trained.notation).unwrap_or_default();
        let (convention, as_trained) = match kind {
            ColumnType::Number => file.decimal_mark(&tally.numbers, notation)?,
            ColumnType::Date => file.date_order(&tally.dates, notation)?,
            ColumnType::Boolean | ColumnType::Category => (0, false),
        };
        let mut reading = Self::new(kind, tally, convention);
        if let Self::Date { first_year, .. } = &mut reading {
            *first_year = tally.years.first_year(convention, trained.map(|trained| trained.range));
        }
        Ok((reading, as_trained))
    }

    /// The best guess from a column's own cells.
    pub(super) fn likely(tally: &Tally) -> Self {
        let kind = tally.guess();
        let votes = if kind == ColumnType::Date { &tally.dates } else { &tally.numbers };
        Self::new(kind, tally, votes.leaders()[0])
    }

    fn new(kind: ColumnType, tally: &Tally, convention: usize) -> Self {
        match kind {
            ColumnType::Number => Self::Number { convention, unit: tally.unit() },
            ColumnType::Date => {
                let years = tally.dates.cells + tally.digit_dates == 0;
                Self::Date { convention, years, first_year: date::FIRST_YEAR }
            }
            ColumnType::Boolean => Self::Boolean,
            ColumnType::Category => Self::Category,
        }
    }

    pub fn kind(self) -> ColumnType {
        match self {
            Self::Number { .. } => ColumnType::Number,
            Self::Date { .. } => ColumnType::Date,
            Self::Boolean => ColumnType::Boolean,
            Self::Category => ColumnType::Category,
        }
    }

    /// Whether every cell is valid, and has the value that [`Tally::add`] returned for it.
    pub(super) fn confirms(self, tally: &Tally) -> bool {
        let (votes, convention) = match self {
            Self::Number { convention, unit } => {
                if tally.needs_rereading || tally.with_unit(unit) < tally.numbers.cells {
                    return false;
                }
                (&tally.numbers, convention)
            }
            Self::Date { convention, first_year: date::FIRST_YEAR, .. } => {
                (&tally.dates, convention)
            }
            Self::Date { .. } => return false,
            Self::Boolean => return tally.booleans.iter().sum::<usize>() == tally.filled(),
            Self::Category => return tally.blanks == tally.cells,
        };
        votes.cells == tally.filled()
            && votes.against[convention] == 0
            && (convention == 0 || votes.ambiguous.is_none())
    }

    /// The value of a cell outside a category: NaN for a blank, `None` for a stray.
    #[inline]
    pub fn value(self, text: &str, reader: &CellReader) -> Option<f64> {
        match (self, reader.read(text)) {
            (_, Cell::Blank | Cell::Gap | Cell::Kept) => Some(f64::NAN),
            (Self::Number { convention, unit }, Cell::Number(readings, found)) if found == unit => {
                let value = Some(readings[convention]).filter(|v| v.abs() <= MAX_MAGNITUDE)?;
                Some(if reader.is_na(value) { f64::NAN } else { value + 0.0 })
            }
            (Self::Number { convention, unit }, Cell::Below(limit, found)) if found == unit => {
                Some(limit[convention] * reader.below_limit?).filter(|v| *v <= MAX_MAGNITUDE)
            }
            (Self::Number { .. }, Cell::Zero) => Some(0.0),
            (Self::Date { convention, first_year, .. }, Cell::Date(mut readings)) => {
                if first_year != date::FIRST_YEAR {
                    readings = date::read(text, first_year)?;
                }
                Some(readings[convention]).filter(|days| !days.is_nan())
            }
            (Self::Date { years: true, .. }, Cell::Number([n, ..], _)) => {
                date::from_year_or_month(n)
            }
            (Self::Date { .. }, Cell::Number([n, ..], _)) => date::from_digits(n),
            (Self::Boolean, Cell::Boolean(truth)) => Some(f64::from(truth)),
            (Self::Boolean, Cell::Number([n @ (0.0 | 1.0), ..], Unit::None)) => Some(n + 0.0),
            _ => None,
        }
    }

    /// What the column's cells show of how it is written.
    pub(super) fn notation(self, tally: &Tally) -> Notation {
        match self {
            Self::Number { convention, unit } => {
                let mark = match &tally.numbers.ambiguous {
                    Some((_, text)) => Some(if text.contains('.') { '.' } else { ',' }),
                    None => {
                        (tally.numbers.against[1 - convention] > 0).then(|| ['.', ','][convention])
                    }
                };
                let mark = mark.map(|mark| (mark, convention));
                Notation { unit, seconds: tally.clocks.has_seconds(), mark, order: None }
            }
            Self::Date { convention, .. } => {
                let has_order = tally.dates.against != [0; 3] || tally.dates.ambiguous.is_some();
                Notation { order: has_order.then_some(convention), ..Notation::default() }
            }
            Self::Boolean | Self::Category => Notation::default(),
        }
    }

    /// The choices that were made, for the summary.
    pub(super) fn describe(self, tally: &Tally, as_trained: bool) -> Option<String> {
        let notation = self.notation(tally);
        let remarks = match self {
            Self::Number { convention, unit } => {
                let is_notable = notation.mark.is_some() && (convention == 1 || as_trained);
                let unit = match unit {
                    Unit::Percent => Some("percentages as fractions"),
                    Unit::Clock if notation.seconds => Some("1:30:00 as 1.5"),
                    Unit::Clock => Some("1:30 as 1.5"),
                    Unit::None | Unit::Currency(_) => None,
                };
                [is_notable.then_some(["decimal point", "decimal comma"][convention]), unit]
            }
            Self::Date { .. } => {
                let order = notation.order.map(|at| ["day first", "month first", "year first"][at]);
                [order, (tally.digit_dates > 0).then_some("YYYYMMDD")]
            }
            Self::Boolean | Self::Category => [None; 2],
        };
        let mut remarks = remarks.map(|remark| remark.map(str::to_owned));
        if as_trained && let Some(convention) = &mut remarks[0] {
            *convention += " as in training";
        }
        remarks.into_iter().flatten().reduce(|a, b| format!("{a}, {b}"))
    }
}
