//! Dates and times as days since 1970, in UTC.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Weekday};

use super::time::{self, DAY, digits};
use super::{Readings, UNREADABLE};

/// Two-digit years fall in the century from this year on, unless their column shows otherwise.
pub(crate) const FIRST_YEAR: i32 = 1950;
/// No smaller number is a date as YYYYMMDD.
pub(crate) const FIRST_DIGIT_DATE: f64 = 18_000_101.0;
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A date's value if it starts with the day, the month or the year. A two-digit year falls in the
/// century from `first_year` on.
pub(crate) fn read(text: &str, first_year: i32) -> Option<Readings> {
    if let Some(days) = read_iso(text) {
        return Some([days; 3]);
    }
    if !(6..=48).contains(&text.len()) || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (date, seconds) = match time::split(text) {
        None => (text, 0.0),
        Some((date, time)) => {
            (date.strip_suffix(['T', ' '])?, time::of_day(time, date.ends_with('T'))?)
        }
    };
    if let Some(days) = read_iso(date) {
        return Some([days + seconds / DAY; 3]);
    }
    let dates = calendar_dates(date, first_year).or_else(|| Some([Some(period(date)?); 3]))?;
    let value = |date: Option<NaiveDate>| date.map_or(UNREADABLE, |d| days(d) + seconds / DAY);
    (dates != [None; 3]).then(|| dates.map(value))
}

/// The quick way to the commonest date, YYYY-MM-DD.
#[inline]
fn read_iso(text: &str) -> Option<f64> {
    let &[y0 @ b'1'..=b'2', y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text.as_bytes() else {
        return None;
    };
    let year = digits([y0, y1, y2, y3])? as i32;
    NaiveDate::from_ymd_opt(year, digits([m0, m1])?, digits([d0, d1])?).map(days)
}

/// The date that a number spells as YYYYMMDD.
#[inline]
pub(crate) fn from_digits(number: f64) -> Option<f64> {
    if !(FIRST_DIGIT_DATE..22_000_000.0).contains(&number) || number.fract() != 0.0 {
        return None;
    }
    let digits = number as u32;
    NaiveDate::from_ymd_opt((digits / 10_000) as i32, digits / 100 % 100, digits % 100).map(days)
}

/// The first day of a four-digit year, or of a month as YYYYMM.
pub(crate) fn from_year_or_month(number: f64) -> Option<f64> {
    if (180_001.0..220_000.0).contains(&number) && number.fract() == 0.0 {
        return from_digits(number * 100.0 + 1.0);
    }
    let is_year = (1000.0..3000.0).contains(&number) && number.fract() == 0.0;
    NaiveDate::from_yo_opt(is_year.then_some(number as i32)?, 1).map(days)
}

/// Days since 1970 as an ISO date, with the time unless it is midnight.
pub fn format_date(days: f64) -> String {
    match DateTime::from_timestamp((days * DAY).round() as i64, 0) {
        Some(time) if time.time() == NaiveTime::MIN => time.date_naive().to_string(),
        Some(time) => time.naive_utc().to_string(),
        None => days.to_string(),
    }
}

/// Whether a date is the first or the last day of its month.
pub(crate) fn is_month_edge(days: f64) -> bool {
    let is_first = |days| NaiveDate::from_epoch_days(days).is_some_and(|date| date.day() == 1);
    is_first(days.floor() as i32) || is_first(days.floor() as i32 + 1)
}

/// The month and the number in `Jan-19`, a spreadsheet's way to write a month and its year.
#[inline]
pub(crate) fn short_month(text: &str) -> Option<(u32, u32)> {
    let (month, year) = text.starts_with(char::is_alphabetic).then(|| text.split_once('-'))??;
    let year = digits(year).filter(|_| year.len() == 2)?;
    Some((number_in(&MONTHS, month)?, year))
}

/// Whether a cell is a date and time but for its ending, such as the zone `CST` or a second time.
pub(crate) fn has_unclear_ending(text: &str) -> bool {
    let is_date = |text| read(text, FIRST_YEAR).is_some();
    let start = time::split(text).and_then(|(_, time)| text.strip_suffix(time::ending(time)));
    start.is_some_and(is_date) && !is_date(text)
}

/// The year with these last two digits in the century from `first_year` on.
pub(super) fn full_year(year: u32, first_year: i32) -> i32 {
    first_year + (year as i32 - first_year).rem_euclid(100)
}

/// The number, from 1, of the name that starts with a word of three letters or more.
fn number_in(names: &[&str], word: &str) -> Option<u32> {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    let initial = word.bytes().next().filter(|_| word.len() >= 3)?.to_ascii_lowercase();
    let found = names.iter().position(|name| name.as_bytes()[0] == initial && starts(name));
    found.map(|at| at as u32 + 1)
}

/// The first day of `2000Q1`, `2000M01` or the ISO week `2020-W02`.
fn period(text: &str) -> Option<NaiveDate> {
    let (year, rest) = text.split_at_checked(4)?;
    let year = digits(year).filter(|year| (1800..2200).contains(year))? as i32;
    let (letter, number) = rest.strip_prefix(['-', ' ']).unwrap_or(rest).split_at_checked(1)?;
    match (letter, digits(number).filter(|_| number.len() <= 2)?) {
        ("Q" | "q", quarter @ 1..=4) => NaiveDate::from_ymd_opt(year, 3 * quarter - 2, 1),
        ("M" | "m", month) => NaiveDate::from_ymd_opt(year, month, 1),
        ("W", week) => NaiveDate::from_isoywd_opt(year, week, Weekday::Mon),
        _ => None,
    }
}

fn days(date: NaiveDate) -> f64 {
    f64::from(date.to_epoch_days())
}

/// One of the up to three parts of a date.
#[derive(Clone, Copy)]
enum DatePart {
    /// One or two digits.
    Small(u32),
    Year(i32),
    Month(u32),
    Quarter(u32),
}

fn part(text: &str) -> Option<DatePart> {
    match (text.len(), digits(text)) {
        (1 | 2, Some(number)) => Some(DatePart::Small(number)),
        (4, Some(year @ 1000..3000)) => Some(DatePart::Year(year as i32)),
        (2, None) => text.strip_prefix('Q').and_then(digits).map(DatePart::Quarter),
        _ => number_in(&MONTHS, text).map(DatePart::Month),
    }
}

fn calendar_dates(text: &str, first_year: i32) -> Option<[Option<NaiveDate>; 3]> {
    use DatePart::{Month, Quarter, Small, Year};
    let date = NaiveDate::from_ymd_opt;
    let century = |year| full_year(year, first_year);
    if let Some((month, year)) = short_month(text) {
        return Some([date(century(year), month, 1); 3]);
    }

    let mut words =
        text.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty()).peekable();
    words.next_if(|word| number_in(&WEEKDAYS, word).is_some());
    let mut parts = [None; 3];
    for (at, word) in words.enumerate() {
        *parts.get_mut(at)? = Some(part(word)?);
    }
    // Digits alone need one mark between them: "1 2 2020" and "1-2.25" are no dates.
    let marks = |mark: u8| text.bytes().filter(|&byte| byte == mark).count();
    let is_marked = || b"-/.".iter().any(|&mark| marks(mark) >= 2);
    let certain = match parts {
        [Some(Year(y)), Some(Small(m)), Some(Small(d))] if is_marked() => date(y, m, d),
        [Some(Small(a)), Some(Small(b)), Some(Year(y))] if is_marked() => {
            return Some([date(y, b, a), date(y, a, b), None]);
        }
        [Some(Small(a)), Some(Small(b)), Some(Small(c))] if is_marked() => {
            let has_year = text.as_bytes()[1].is_ascii_digit();
            let year_first = date(century(a), b, c).filter(|_| has_year);
            return Some([date(century(c), b, a), date(century(c), a, b), year_first]);
        }
        [Some(Year(y)), Some(Month(m)), Some(Small(d))]
        | [Some(Small(d)), Some(Month(m)), Some(Year(y))]
        | [Some(Month(m)), Some(Small(d)), Some(Year(y))] => date(y, m, d),
        [Some(Small(d)), Some(Month(m)), Some(Small(y))]
        | [Some(Month(m)), Some(Small(d)), Some(Small(y))] => date(century(y), m, d),
        [Some(Month(m)), Some(Year(y)), None] | [Some(Year(y)), Some(Month(m)), None] => {
            date(y, m, 1)
        }
        [Some(Year(y)), Some(Small(m)), None] | [Some(Small(m)), Some(Year(y)), None]
            if marks(b'-') + marks(b'/') == 1 =>
        {
            date(y, m, 1)
        }
        [Some(Year(y)), Some(Quarter(q @ 1..=4)), None]
        | [Some(Quarter(q @ 1..=4)), Some(Year(y)), None] => date(y, 3 * q - 2, 1),
        _ => None,
    };
    Some([certain; 3])
}
