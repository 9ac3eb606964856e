//! Numbers as people write them.

use serde::{Deserialize, Serialize};

use super::{Readings, UNREADABLE};

const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What stands with a number. It must be the same all the way down a column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Unit {
    #[default]
    None,
    /// Read as a fraction, which is what a spreadsheet holds.
    Percent,
    Currency(char),
    /// `h:mm` or `h:mm:ss`, read as hours.
    Clock,
}

/// A number as programs write it. It may be infinite or NaN.
#[inline]
pub(crate) fn plain(text: impl AsRef<[u8]>) -> Option<f64> {
    match text.as_ref() {
        // Flags and zeros fill many tables.
        &[digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
        text => fast_float2::parse(text).ok(),
    }
}

/// A number's value with a decimal point and with a decimal comma. It may be infinite.
#[inline]
pub(crate) fn read(text: &str) -> Option<(Readings, Unit)> {
    if let Some(value) = plain(text) {
        let readings = [value, with_mark_as_thousands(text.as_bytes(), value), UNREADABLE];
        return (!value.is_nan()).then_some((readings, Unit::None));
    }
    // A decimal comma with nothing else to it is common enough for a quick way.
    let mut buffer = [0; 32];
    if let Some(swapped) = buffer.get_mut(..text.len())
        && let Some(comma) = text.bytes().position(|byte| byte == b',')
    {
        swapped.copy_from_slice(text.as_bytes());
        swapped[comma] = b'.';
        if let Some(value) = plain(&swapped) {
            return Some(([with_mark_as_thousands(swapped, value), value, UNREADABLE], Unit::None));
        }
    }
    read_decorated(text)
}

/// The positive limit in `<0.05`, `<= 0.05` or `≤0.05`.
pub(super) fn read_limit(text: &str) -> Option<(Readings, Unit)> {
    let limit = text.strip_prefix("<=").or_else(|| text.strip_prefix(['<', '≤', '＜']))?;
    read(limit.trim_start()).filter(|&(limit, _)| super::first(limit) > 0.0)
}

/// What a plain number is if its point separates thousands.
#[inline]
fn with_mark_as_thousands(text: &[u8], value: f64) -> f64 {
    match text {
        [whole @ .., b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => match whole {
            [b'-' | b'+', b'1'..=b'9', rest @ ..] | [b'1'..=b'9', rest @ ..] if rest.len() < 3 => {
                (value * 1000.0).round()
            }
            _ => UNREADABLE,
        },
        _ if text.contains(&b'.') => UNREADABLE,
        _ => value,
    }
}

fn read_decorated(text: &str) -> Option<(Readings, Unit)> {
    // A dash or a slash among the digits is a date's, and dates are many.
    let is_dashed = |pair: &[u8]| pair[0].is_ascii_digit() && matches!(pair[1], b'-' | b'/');
    if text.len() > 64
        || text.as_bytes().windows(2).any(is_dashed)
        || !text.contains(char::is_numeric)
    {
        return None;
    }
    if !text.is_ascii() && text.contains(|c| ascii(c) != c) {
        return read(&text.chars().map(ascii).collect::<String>());
    }
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (mut negative, text) = bracketed.map_or_else(|| split_sign(text), |inner| (true, inner));
    let (unit, mut digits) = split_unit(text);
    if unit != Unit::None && !negative {
        (negative, digits) = split_sign(digits);
    }
    let read_with = |decimal, thousands| match unit {
        Unit::Clock => hours(digits),
        _ => unsigned(digits, decimal, thousands, unit == Unit::Percent),
    };
    let readings = [read_with('.', ','), read_with(',', '.'), None];
    let signed = |value: f64| if negative { -value } else { value };
    (readings != [None; 3]).then(|| (readings.map(|value| value.map_or(UNREADABLE, signed)), unit))
}

/// The ASCII for a typographic minus or a full-width character.
fn ascii(c: char) -> char {
    match c {
        '−' | '–' => '-',
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

pub(super) fn split_unit(text: &str) -> (Unit, &str) {
    if let Some(digits) = text.strip_suffix('%') {
        return (Unit::Percent, digits.trim_end());
    }
    let ends = [text.chars().next(), text.chars().next_back()];
    match ends.into_iter().flatten().find(|c| CURRENCIES.contains(c)) {
        Some(sign) => (Unit::Currency(sign), text.trim_matches(sign).trim()),
        None if text.contains(':') => (Unit::Clock, text),
        None => (Unit::None, text),
    }
}

fn unsigned(text: &str, decimal: char, thousands: char, percent: bool) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let is_group_mark = |c: char| c == thousands || GROUP_MARKS.contains(&c);
    let whole = text.split(decimal).next()?;
    if text[whole.len()..].contains(is_group_mark)
        || (whole.contains(is_group_mark) && !is_grouped(whole, is_group_mark))
    {
        return None;
    }
    // Parsing the plain spelling gives the very bits that a clean file would.
    let (mut spelling, mut length) = ([0; 68], 0);
    let exponent = if percent { "e-2" } else { "" };
    for c in text.chars().chain(exponent.chars()).filter(|&c| !is_group_mark(c)) {
        spelling[length] = u8::try_from(if c == decimal { '.' } else { c }).ok()?;
        length += 1;
    }
    plain(&spelling[..length])
}

/// Whether digits are grouped in threes, or in twos before the last three as in India.
fn is_grouped(whole: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let groups: Vec<&str> = whole.split(is_mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let all_of = |length| first.len() <= length && middle.iter().all(|group| group.len() == length);
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || all_of(2))
}

fn hours(text: &str) -> Option<f64> {
    super::time::seconds(text).map(|seconds| seconds / 3600.0)
}
