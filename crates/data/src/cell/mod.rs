//! What one cell can mean, before its column settles which meaning holds.

pub(crate) mod date;
mod number;
mod reader;
pub(crate) mod time;
mod years;

pub(crate) use number::{Unit, plain as plain_number, read as read_number};
pub(crate) use reader::CellReader;
pub(crate) use years::Years;

/// A cell's value under each convention, in the order of [`DecimalMark`](crate::DecimalMark) for a
/// number and of [`DateOrder`](crate::DateOrder) for a date.
pub(crate) type Readings = [f64; 3];
/// The reading under a convention that the cell does not follow.
const UNREADABLE: f64 = f64::NAN;
/// A dash with space on both sides, which is how the accounting format writes zero.
pub(crate) const PADDED_DASH: &str = " - ";

#[derive(Debug, Clone, Copy)]
pub(crate) enum ParsedCell {
    Blank,
    /// Blank, unless its column is a category.
    SoftBlank,
    /// A spelling of a blank that `keep` lists. It is a level, unless its column holds values.
    Kept,
    /// A dash that stands for zero: one with a currency's sign, or one that `keep` lists.
    Zero,
    Number(Readings, Unit),
    /// Below a detection limit, as `<0.05` is.
    Below(Readings, Unit),
    Date(Readings),
    Boolean(bool),
    Text,
}

/// The value under the first convention that the cell follows.
#[inline]
pub(crate) fn first(readings: Readings) -> f64 {
    readings.into_iter().find(|value| !value.is_nan()).unwrap_or(UNREADABLE)
}

/// Whether two conventions give the cell different values.
#[inline]
pub(crate) fn is_ambiguous(readings: Readings) -> bool {
    let first = first(readings);
    readings.iter().any(|&value| !value.is_nan() && value != first)
}

pub(crate) fn is_dash(text: &str) -> bool {
    matches!(text, "-" | "--" | "–" | "—" | PADDED_DASH)
}

pub(crate) fn as_boolean(text: &str) -> Option<bool> {
    let words = [("true", true), ("false", false), ("yes", true), ("no", false)];
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|&(_, truth)| truth)
}

/// A finite number's value, with a decimal point if it can have one.
pub(crate) fn as_number(text: &str) -> Option<f64> {
    number::read(text).map(|(readings, _)| first(readings)).filter(|value| value.is_finite())
}

pub(crate) fn is_number(text: &str) -> bool {
    as_number(text).is_some()
}

/// A cell without its padding, visible or not. Only a [`PADDED_DASH`] keeps some.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    let bytes = text.as_bytes();
    if bytes.first().is_some_and(u8::is_ascii_graphic)
        && bytes.last().is_some_and(u8::is_ascii_graphic)
    {
        return text;
    }
    trim_padded(text)
}

fn trim_padded(text: &str) -> &str {
    let trimmed = text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
    });
    if trimmed == "-" { text.matches(PADDED_DASH).next().unwrap_or(trimmed) } else { trimmed }
}
