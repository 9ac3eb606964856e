//! How the training file wrote a column, which a test or `predict` file is held against.

use crate::cell::Unit;
use crate::error::DataError;
use crate::spec::DecimalMark;

/// A convention is an index into a cell's readings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Notation {
    pub unit: Unit,
    /// Whether clock times have seconds.
    pub seconds: bool,
    /// The point or comma that the numbers hold, and the convention by which it was read.
    pub mark: Option<(char, usize)>,
    /// The convention of dates that have an order.
    pub order: Option<usize>,
}

/// A column as it was in training.
#[derive(Clone, Copy)]
pub(crate) struct TrainingColumn {
    pub notation: Notation,
    /// The least and the greatest value.
    pub range: [f64; 2],
}

/// Whether times like `6:30`, up to `short`, and like `6:30:00`, up to `long`, both count hours.
/// Times of day stay within 24 hours, and are not all in the small hours as a stopwatch's are.
pub(crate) fn are_times_of_day(short: f64, long: f64) -> bool {
    short <= 24.0 && (6.0..=24.0).contains(&long)
}

impl TrainingColumn {
    pub fn has_decimal_comma(self) -> bool {
        self.notation.mark == Some((',', DecimalMark::Comma as usize))
    }

    /// Refuses later values whose notation puts them on another scale than training's. The error
    /// comes with the position of the first.
    pub fn check(self, found: Notation, values: &[f64]) -> Result<(), (usize, DataError)> {
        let Self { notation, range } = self;
        if (notation.unit, notation.seconds) == (found.unit, found.seconds) {
            return Ok(());
        }
        let largest = range[0].abs().max(range[1].abs());
        let in_range = |value: f64| (range[0]..=range[1]).contains(&value);
        let latest = values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let fits = |value: f64| match (notation.unit, found.unit) {
            (Unit::None, Unit::Currency(_)) | (Unit::Currency(_), Unit::None) => true,
            // 0.5 is right for 50%, and 50 is not. Nor is 0.5 where training ends at 0.9%.
            (Unit::Percent, Unit::None) => {
                value.abs() <= (2.0 * largest).max(1.0).min(10.0 * largest)
            }
            // Training must have held fractions, and not percentages without their sign.
            (Unit::None, Unit::Percent) => {
                largest <= 2.0 && (in_range(value) || !in_range(value * 100.0))
            }
            // A bare number counts the first unit of training's times, whichever that is.
            (Unit::Clock, Unit::None) => in_range(value),
            (Unit::Clock | Unit::None, Unit::Clock) => {
                let [short, long] =
                    if found.seconds { [largest, latest] } else { [latest, largest] };
                in_range(value) && are_times_of_day(short, long)
            }
            _ => false,
        };
        let Some(at) = values.iter().position(|&value| !value.is_nan() && !fits(value)) else {
            return Ok(());
        };
        let problem = format!(
            "the cell is {}, which may be misread: each in the training file is {}",
            found.describe(),
            notation.describe()
        );
        Err((at, DataError::new(problem, "Write it in the same unit and form as in training")))
    }
}

impl Notation {
    fn describe(self) -> String {
        match self.unit {
            Unit::None => "a bare number".into(),
            Unit::Percent => "a percentage with its % sign".into(),
            Unit::Currency(sign) => format!("an amount in {sign}"),
            Unit::Clock if self.seconds => "a time in three parts, like 1:00:10".into(),
            Unit::Clock => "a time in two parts, like 6:30".into(),
        }
    }
}
