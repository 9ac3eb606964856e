//! Numbers as a paper prints them.

use ridgebook_experiments::numbers::{Estimate, Real, Unit};
use ridgebook_experiments::outcome::Headline;

/// What stands for a number that does not exist.
pub(crate) const UNDEFINED: &str = "–";

/// What stands for a number that is 0 but for rounding.
const NOISE: &str = "≈ 0";

/// Three significant digits, as on a figure.
pub(crate) fn short(value: f64) -> String {
    significant(value, 3)
}

/// At most `digits` significant digits, but every digit before the point up to ten million.
pub(crate) fn significant(value: f64, digits: i32) -> String {
    if !value.is_finite() {
        return UNDEFINED.to_owned();
    }
    match exponent(value) {
        power @ -3..7 => trimmed(&decimal(value, digits - 1 - power)).to_owned(),
        _ => scientific(value, digits - 1),
    }
}

/// Down to the digit of 10^`place`, in plain or in scientific form, whichever suits `largest`.
/// Values that share `place` and `largest`, such as an axis's ticks, share their form.
pub(crate) fn to_place(value: f64, place: i32, largest: f64) -> String {
    if place > 4 && exponent(largest) > 5 || exponent(largest) < -3 {
        scientific(value, exponent(value) - place)
    } else {
        decimal(value, -place)
    }
}

pub(crate) fn at_lambda(lambda: f64) -> String {
    format!("at λ = {}", short(lambda))
}

pub(crate) fn signed(value: f64) -> String {
    if value > 0.0 { format!("+{}", short(value)) } else { short(value) }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", trimmed(&decimal(100.0 * share, 1)))
}

/// A share in per cent, and any other number to `digits`. Rounding noise is not quoted as a result.
pub(crate) fn real(real: Real, digits: i32) -> String {
    match real.unit {
        _ if real.is_noise() && real.value != 0.0 => NOISE.to_owned(),
        Unit::Share => percent(real.value),
        Unit::Count => grouped(real.value as usize),
        _ => significant(real.value, digits),
    }
}

pub(crate) fn estimate(estimate: Estimate) -> String {
    with_error(estimate.value, estimate.standard_error.value)
}

pub(crate) fn headline(headline: &Headline) -> String {
    with_error(headline.value, headline.standard_error.unwrap_or(0.0))
}

/// A value and its standard error, both in per cent or both down to the error's second digit.
fn with_error(number: Real, standard_error: f64) -> String {
    let value = number.value;
    if number.is_noise() || !(standard_error.is_finite() && standard_error > 1e-6 * value.abs()) {
        return real(number, 4);
    }
    let show = |size: f64| match number.unit {
        Unit::Share => percent(size),
        _ => to_place(size, exponent(standard_error) - 1, value.abs().max(standard_error)),
    };
    format!("{} ± {}", show(value), show(standard_error))
}

/// "1 row", or "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "a", "a and b", or "a, b and c".
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// A Greek letter is a symbol, and its capital would be another one.
pub(crate) fn capitalised(text: &str) -> String {
    if let Some(rest) =
        text.strip_prefix("cv").filter(|rest| rest.is_empty() || rest.starts_with(' '))
    {
        return format!("CV{rest}");
    }
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(characters)
        .collect()
}

/// The power of ten of a number's first digit, and 0 for 0.
pub(crate) fn exponent(value: f64) -> i32 {
    if value == 0.0 { 0 } else { (value.abs().log10() + 1e-12).floor() as i32 }
}

fn decimal(value: f64, decimals: i32) -> String {
    let digits = format!("{:.*}", decimals.max(0) as usize, value.abs());
    let negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    let digits = separated(digits);
    if negative { format!("−{digits}") } else { digits }
}

/// A count, with separators if it is large.
pub(crate) fn grouped(count: usize) -> String {
    separated(count.to_string())
}

/// From five digits up, since four may be a year.
fn separated(mut digits: String) -> String {
    let whole = digits.find('.').unwrap_or(digits.len());
    for at in (1..whole).rev().skip(2).step_by(3).filter(|_| whole > 4) {
        digits.insert(at, ',');
    }
    digits
}

pub(crate) fn scientific(value: f64, decimals: i32) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let text = format!("{:.*e}", decimals.max(0) as usize, value.abs());
    let (mantissa, power) = text.split_once('e').unwrap_or((&text, "0"));
    let raise = |c: char| c.to_digit(10).and_then(|d| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(d as usize));
    let power: String = power.chars().map(|c| raise(c).unwrap_or('⁻')).collect();
    let sign = if value < 0.0 { "−" } else { "" };
    match trimmed(mantissa) {
        "1" => format!("{sign}10{power}"),
        mantissa => format!("{sign}{mantissa}×10{power}"),
    }
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_print() {
        let cases = [
            (0.0, "0"),
            (14.0, "14"),
            (100.0, "100"),
            (-0.3412, "−0.341"),
            (0.99996, "1"),
            (2007.0, "2007"),
            (-1206855.8, "−1,206,856"),
            (0.001, "0.001"),
            (1e-9, "10⁻⁹"),
            (-2.514e12, "−2.51×10¹²"),
            (f64::NAN, "–"),
        ];
        for (value, text) in cases {
            assert_eq!(short(value), text);
        }
    }

    #[test]
    fn a_symbol_keeps_its_case() {
        assert_eq!(["test RMSE", "λ"].map(capitalised), ["Test RMSE", "λ"]);
    }

    #[test]
    fn an_estimate_stops_at_the_second_digit_of_its_error() {
        let show = |value, standard_error| with_error(Real::exact(value), standard_error);
        assert_eq!(show(54.2371, 3.149), "54.2 ± 3.1");
        assert_eq!(show(0.10482, 0.00304), "0.1048 ± 0.0030");
        assert_eq!(show(2.0, 0.0), "2");
        assert_eq!(with_error(Real::share(0.9583), 0.029), "95.8% ± 2.9%");
        assert_eq!(with_error(Real::plain(1e-15, 1e-12), 1e-16), NOISE);
    }
}
