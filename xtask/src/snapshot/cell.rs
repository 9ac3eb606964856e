//! One value as a snapshot records it, and when two such values match.

use std::fmt;
use std::str::FromStr;

use ridgebook_experiments::numbers::{Real, Value};

const SIGNIFICANT_DIGITS: i32 = 6;
/// A bound is two units of its decimal place, since a value just under one unit on this machine
/// may be just over it on another.
const UNITS_IN_BOUND: f64 = 2.0;
/// Two machines may disagree on how many digits are sound, but not by more than this.
const DIGITS_OF_DOUBT: i32 = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cell {
    Count(u64),
    Label(String),
    Undefined,
    /// A real number that is exactly zero.
    Zero,
    /// `digits` × 10^`place`.
    Number {
        digits: i64,
        place: i32,
    },
    /// A number that rounding cannot tell from zero at the decimal place 10^`place`.
    Below {
        place: i32,
    },
}

impl From<Real> for Cell {
    fn from(Real { value, noise, .. }: Real) -> Self {
        // Rounding takes up half a unit of the last digit; the noise must fit in the other half.
        let floor = (noise > 0.0).then(|| (2.0 * noise).log10().ceil().min(300.0) as i32);
        match floor {
            Some(place) if value.abs() < power_of_ten(place) => Self::Below { place },
            None if value == 0.0 => Self::Zero,
            _ => {
                let leading = value.abs().log10().floor() as i32;
                let sound = floor.map_or(SIGNIFICANT_DIGITS, |place| leading - place + 1);
                let decimals = sound.clamp(1, SIGNIFICANT_DIGITS) as usize - 1;
                format!("{value:.decimals$e}").parse().unwrap_or(Self::Undefined)
            }
        }
    }
}

impl From<&Value> for Cell {
    /// A list or a record has no cell of its own, and is undefined.
    fn from(value: &Value) -> Self {
        match value {
            Value::Count(count) => Self::Count(*count),
            Value::Label(label) => Self::Label(label.clone()),
            Value::Real(real) => (*real).into(),
            Value::Undefined | Value::List(_) | Value::Record(_) => Self::Undefined,
        }
    }
}

impl Cell {
    /// Counts and labels match exactly, other numbers within one unit of the last digit.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            // An exact zero is written `0`, and so it is read back as a count.
            (
                Self::Below { .. } | Self::Zero | Self::Count(0),
                Self::Below { .. } | Self::Zero | Self::Count(0),
            ) => true,
            (&Self::Number { digits, place }, &Self::Number { digits: others, place: at }) => {
                within(1.0, (digits, place), (others, at))
            }
            (&Self::Number { digits, place }, &Self::Below { place: at })
            | (&Self::Below { place: at }, &Self::Number { digits, place }) => {
                within(UNITS_IN_BOUND, (digits, place), (0, at))
            }
            _ => self == other,
        }
    }

    /// The value, and how far from it the number that it stands for may be.
    pub fn real(&self) -> Option<Real> {
        let (value, noise) = match *self {
            Self::Count(count) => (count as f64, 0.0),
            Self::Zero => (0.0, 0.0),
            Self::Number { digits, place } => {
                (digits as f64 * power_of_ten(place), power_of_ten(place) / 2.0)
            }
            Self::Below { place } => (0.0, power_of_ten(place)),
            Self::Label(_) | Self::Undefined => return None,
        };
        Some(Real::plain(value, noise))
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    10f64.powf(f64::from(exponent))
}

/// Whether two decimals lie within so many units of the coarser one's last place.
fn within(units: f64, a: (i64, i32), b: (i64, i32)) -> bool {
    let (fine, coarse) = if a.1 <= b.1 { (a, b) } else { (b, a) };
    let gap = (coarse.1 - fine.1).min(20);
    let distance = (coarse.0 as f64 * 10f64.powi(gap) - fine.0 as f64).abs();
    distance <= units * 10f64.powi(gap.min(DIGITS_OF_DOUBT))
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Label(ref label) => write!(f, "{}", serde_json::Value::from(label.as_str())),
            Self::Undefined => f.write_str("undefined"),
            Self::Zero => f.write_str("0"),
            Self::Below { place } => write!(f, "<{UNITS_IN_BOUND}e{place}"),
            Self::Number { digits, place } => {
                let sign = if digits < 0 { "-" } else { "" };
                let digits = digits.unsigned_abs().to_string();
                let leading = place + digits.len() as i32 - 1;
                if place < 0 && leading >= -4 {
                    let decimals = place.unsigned_abs() as usize;
                    let padded = format!("{digits:0>width$}", width = decimals + 1);
                    let (whole, fraction) = padded.split_at(padded.len() - decimals);
                    write!(f, "{sign}{whole}.{fraction}")
                } else {
                    let (first, rest) = digits.split_at(1);
                    let point = if rest.is_empty() { "" } else { "." };
                    write!(f, "{sign}{first}{point}{rest}e{leading}")
                }
            }
        }
    }
}

impl FromStr for Cell {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let cell = if text == "undefined" {
            Some(Self::Undefined)
        } else if text.starts_with('"') {
            serde_json::from_str(text).ok().map(Self::Label)
        } else if let Some(bound) = text.strip_prefix('<') {
            decimal(bound).map(|(_, place)| Self::Below { place })
        } else if let Ok(count) = text.parse() {
            Some(Self::Count(count))
        } else {
            decimal(text).map(|(digits, place)| match digits {
                0 => Self::Zero,
                _ => Self::Number { digits, place },
            })
        };
        cell.ok_or_else(|| format!("`{text}` is not a value"))
    }
}

/// The digits of a decimal such as `-1.25e-3`, and the power of ten of the last one.
pub fn decimal(text: &str) -> Option<(i64, i32)> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}").parse().ok()?;
    let place = i32::from(exponent.parse::<i16>().ok()?) - i32::try_from(fraction.len()).ok()?;
    (place.abs() < 400 && text.parse::<f64>().is_ok()).then_some((digits, place))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn cell(value: f64, noise: f64) -> Cell {
        Real::plain(value, noise).into()
    }

    #[test]
    fn records_six_digits_or_as_many_as_are_sound() {
        for (value, noise, text) in [
            (2.0, 0.0, "2.00000"),
            (-0.027_479_593, 1e-15, "-0.0274796"),
            (123_456.7, 0.0, "1.23457e5"),
            (9.999_999_6, 0.0, "10.0000"),
            (2.859_941e-5, 0.0, "2.85994e-5"),
            (9.779_918e-10, 1e-12, "9.8e-10"),
            (1.84e-11, 1e-12, "2e-11"),
            (-4e-16, 1e-12, "<2e-11"),
            (0.0, 0.0, "0"),
            (-0.0, 0.0, "0"),
        ] {
            assert_eq!(cell(value, noise).to_string(), text);
        }
    }

    #[test]
    fn matches_within_one_unit_of_the_last_digit() {
        for (old, new, expected) in [
            ("0.419838", "0.419839", true),
            ("0.419838", "0.419840", false),
            ("9.99999", "10.0000", true),
            ("0.5", "0.419838", false),
            ("40", "41", false),
            ("<1e-11", "0", true),
            ("0.0", "0", true),
            ("<1e-11", "1", false),
            ("0", "1.00000e-30", false),
            ("<2e-11", "1e-11", true),
            ("<2e-11", "5e-11", false),
            ("<2e0", "0.419838", false),
            ("0.0", "1.00000e-30", false),
            ("\"dense\"", "\"low_rank\"", false),
            ("undefined", "0.0", false),
        ] {
            let (a, b): (Cell, Cell) = (old.parse().unwrap(), new.parse().unwrap());
            assert_eq!((a.matches(&b), b.matches(&a)), (expected, expected), "{old} and {new}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn holds_when_another_engine_moves_a_value_by_its_noise(
            size in -30.0..30.0f64, below in -2.0..9.0f64, shift in -1.0..1.0f64, doubt in 0.9..1.1f64,
        ) {
            let (value, noise) = (10f64.powf(size), 10f64.powf(size - below));
            let (here, there) = (cell(value, noise), cell(value + shift * noise, noise * doubt));
            prop_assert!(here.matches(&there), "{here} and {there}");
            prop_assert_eq!(here.to_string().parse(), Ok(here));
        }
    }
}
