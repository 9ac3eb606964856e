//! A number as a text prints it, such as `0.42`, `−1.5e-3`, `1,024` or `99.3%`.

use std::str::FromStr;

use ridgebook_experiments::numbers::Real;

use crate::snapshot::decimal;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Printed {
    digits: i64,
    /// The power of ten of the last digit.
    place: i32,
    scientific: bool,
    percent: bool,
    plus: bool,
    typeset_minus: bool,
    grouped: bool,
}

impl FromStr for Printed {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let bare = text.trim().trim_end_matches('%').trim_end().replace(['−', '–'], "-");
        let whole = bare.split(['.', 'e', 'E']).next().unwrap_or_default();
        let mut groups = whole.split(',');
        // "0,420" has a decimal comma, and must not pass for 420.
        let leads =
            groups.next().is_some_and(|first| !first.trim_matches(['+', '-', '0']).is_empty());
        if whole.contains(',') && !(leads && groups.all(|group| group.len() == 3)) {
            return Err(());
        }
        let (digits, place) =
            decimal(&bare.replacen(whole, &whole.replace(',', ""), 1)).ok_or(())?;
        Ok(Self {
            digits,
            place,
            scientific: bare.contains(['e', 'E']),
            percent: text.contains('%'),
            plus: bare.starts_with('+'),
            typeset_minus: text.contains(['−', '–']),
            grouped: whole.contains(','),
        })
    }
}

impl Printed {
    /// Whether `real` rounds to these digits. A tie may go either way.
    pub fn agrees_with(self, real: Real) -> bool {
        let per_unit = self.scale() / 10f64.powi(self.place);
        let (units, noise) = (real.value * per_unit, real.noise * per_unit);
        (units - self.digits as f64).abs() <= 0.5 + noise + 4.0 * f64::EPSILON * units.abs()
    }

    /// `value` in this number's style, with `extra` more digits.
    pub fn restyle(self, value: f64, extra: usize) -> String {
        let value = value * self.scale();
        let significant = self.digits.unsigned_abs().to_string().len();
        let mut text = if value == 0.0 {
            // The decimals stay, or a later value would be compared to none.
            let decimals = if self.scientific { 0 } else { (-self.place).max(0) as usize };
            format!("{:.decimals$}", 0.0)
        } else if self.scientific {
            format!("{value:.0$e}", significant - 1 + extra)
        } else {
            // A number that has shrunk gains decimals, so that it does not lose its digits.
            let leading = value.abs().log10().floor() as i32;
            let kept = if self.place < 0 { significant as i32 } else { 1 };
            let needed = if self.digits == 0 { 0 } else { kept - 1 - leading };
            format!("{value:.0$}", needed.max(-self.place).max(0) as usize + extra)
        };
        if self.grouped && !self.scientific {
            let start = usize::from(text.starts_with('-'));
            let end = text.find('.').unwrap_or(text.len());
            (start + 1..end).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
        }
        if self.typeset_minus {
            text = text.replace('-', "−");
        }
        let plus = if self.plus && value >= 0.0 { "+" } else { "" };
        format!("{plus}{text}{}", if self.percent { "%" } else { "" })
    }

    fn scale(self) -> f64 {
        if self.percent { 100.0 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_to_the_digits_printed() {
        for (text, value, expected) in [
            ("0.42", 0.4198, true),
            ("0.420", 0.4184, false),
            ("0.028", 0.02748, false),
            ("0.13", 0.125, true),
            ("99.3%", 0.992_857, true),
            ("50%", 0.51, false),
            ("−0.34", -0.341, true),
            ("+1.04", -1.04, false),
            ("2e-9", 1.68e-9, true),
            ("2e-9", 2e-16, false),
            ("1,024", 1024.0, true),
        ] {
            let printed: Printed = text.parse().unwrap();
            assert_eq!(printed.agrees_with(Real::exact(value)), expected, "{text}");
        }
    }

    #[test]
    fn a_new_value_keeps_the_style() {
        for (text, value, expected) in [
            ("0.42", 12.345, "12.35"),
            ("0.42", 0.001_234, "0.0012"),
            ("99.3%", 0.5, "50.0%"),
            ("+1.04", 2.0, "+2.00"),
            ("−0.34", -0.5, "−0.50"),
            ("1.7e-9", 0.000_25, "2.5e-4"),
            ("1,024", -1_234_567.0, "-1,234,567"),
            ("400", 40.0, "40"),
            ("2", 0.03, "0.03"),
            ("1.7e-9", 0.0, "0"),
            ("99.3%", -0.0, "0.0%"),
        ] {
            assert_eq!(text.parse::<Printed>().unwrap().restyle(value, 0), expected);
        }
    }

    #[test]
    fn a_decimal_comma_is_refused() {
        for text in ["0,42", "0,420", "1.5,0", "about 3", ""] {
            assert_eq!(text.parse::<Printed>(), Err(()), "{text}");
        }
    }
}
