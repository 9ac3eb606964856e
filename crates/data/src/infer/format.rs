//! One settled way to turn a column's cells into values.

use super::conventions::Conventions;
use super::profile::ColumnProfile;
use crate::cell::{CellReader, ParsedCell, Unit, date};
use crate::error::Result;
use crate::limits::MAX_MAGNITUDE;
use crate::notation::{Notation, TrainingColumn};
use crate::spec::ColumnType;

/// How a column is written. `convention` is its decimal mark or its order of dates, as an index into
/// a cell's [`Readings`](crate::cell::Readings).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum ColumnFormat {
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

impl ColumnFormat {
    /// The format, and whether it took the training file's notation to settle it.
    pub(super) fn settle(
        name: &str,
        kind: ColumnType,
        profile: &ColumnProfile,
        file: &Conventions<'_>,
        trained: Option<TrainingColumn>,
    ) -> Result<(Self, bool)> {
        let notation = trained.map(|trained| trained.notation).unwrap_or_default();
        let (convention, as_trained) = match kind {
            ColumnType::Number => file.decimal_mark(&profile.numbers, notation)?,
            ColumnType::Date => file.date_order(&profile.dates, notation)?,
            ColumnType::Boolean | ColumnType::Category => (0, false),
        };
        let mut format = Self::new(kind, profile, convention);
        if let Self::Date { first_year, .. } = &mut format {
            *first_year =
                profile.years.first_year(convention, trained.map(|trained| trained.range), name);
        }
        Ok((format, as_trained))
    }

    /// The best guess from a column's own cells.
    pub(super) fn likely(profile: &ColumnProfile) -> Self {
        let kind = profile.guess();
        let counts = if kind == ColumnType::Date { &profile.dates } else { &profile.numbers };
        Self::new(kind, profile, counts.leaders()[0])
    }

    pub(super) fn new(kind: ColumnType, profile: &ColumnProfile, convention: usize) -> Self {
        match kind {
            ColumnType::Number => Self::Number { convention, unit: profile.unit() },
            ColumnType::Date => {
                let years = profile.dates.cells + profile.digit_dates == 0;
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

    /// Whether every cell is valid, and has the value that [`ColumnProfile::add`] returned for it.
    pub(super) fn confirms(self, profile: &ColumnProfile) -> bool {
        let (counts, convention) = match self {
            Self::Number { convention, unit } => {
                if profile.needs_rereading || profile.with_unit(unit) < profile.numbers.cells {
                    return false;
                }
                (&profile.numbers, convention)
            }
            Self::Date { convention, first_year: date::FIRST_YEAR, .. } => {
                (&profile.dates, convention)
            }
            Self::Date { .. } => return false,
            Self::Boolean => return profile.booleans.iter().sum::<usize>() == profile.filled(),
            Self::Category => return profile.blanks == profile.cells,
        };
        counts.cells == profile.filled()
            && counts.against[convention] == 0
            && (convention == 0 || counts.ambiguous.is_none())
    }

    /// The value of a cell outside a category: NaN for a blank, `None` for a cell that does not fit.
    #[inline]
    pub fn value(self, text: &str, reader: &CellReader) -> Option<f64> {
        match (self, reader.read(text)) {
            (_, ParsedCell::Blank | ParsedCell::SoftBlank | ParsedCell::Kept) => Some(f64::NAN),
            (Self::Number { convention, unit }, ParsedCell::Number(readings, found))
                if found == unit =>
            {
                let value = Some(readings[convention]).filter(|v| v.abs() <= MAX_MAGNITUDE)?;
                Some(if reader.is_na(value) { f64::NAN } else { value + 0.0 })
            }
            (Self::Number { convention, unit }, ParsedCell::Below(limit, found))
                if found == unit =>
            {
                Some(limit[convention] * reader.below_limit?).filter(|v| *v <= MAX_MAGNITUDE)
            }
            (Self::Number { .. }, ParsedCell::Zero) => Some(0.0),
            (Self::Date { convention, first_year, .. }, ParsedCell::Date(mut readings)) => {
                if first_year != date::FIRST_YEAR {
                    readings = date::read(text, first_year)?;
                }
                Some(readings[convention]).filter(|days| !days.is_nan())
            }
            (Self::Date { years: true, .. }, ParsedCell::Number([n, ..], _)) => {
                date::from_year_or_month(n)
            }
            (Self::Date { .. }, ParsedCell::Number([n, ..], _)) => date::from_digits(n),
            (Self::Boolean, ParsedCell::Boolean(truth)) => Some(f64::from(truth)),
            (Self::Boolean, ParsedCell::Number([n @ (0.0 | 1.0), ..], Unit::None)) => Some(n + 0.0),
            _ => None,
        }
    }

    /// What the column's cells show of how it is written.
    pub(super) fn notation(self, profile: &ColumnProfile) -> Notation {
        match self {
            Self::Number { convention, unit } => {
                let mark = match &profile.numbers.ambiguous {
                    Some((_, text)) => Some(if text.contains('.') { '.' } else { ',' }),
                    None => (profile.numbers.against[1 - convention] > 0)
                        .then(|| ['.', ','][convention]),
                };
                let mark = mark.map(|mark| (mark, convention));
                Notation { unit, seconds: profile.clocks.has_seconds(), mark, order: None }
            }
            Self::Date { convention, .. } => {
                let has_order =
                    profile.dates.against != [0; 3] || profile.dates.ambiguous.is_some();
                Notation { order: has_order.then_some(convention), ..Notation::default() }
            }
            Self::Boolean | Self::Category => Notation::default(),
        }
    }

    /// The choices that were made, for the summary.
    pub(super) fn describe(self, profile: &ColumnProfile, as_trained: bool) -> Option<String> {
        let notation = self.notation(profile);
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
                [order, (profile.digit_dates > 0).then_some("YYYYMMDD")]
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
