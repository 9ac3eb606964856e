//! Times of day, with their zones.

use chrono::FixedOffset;

pub(super) const DAY: f64 = 86_400.0;
/// Hours ahead of UTC. `CST`, `IST` and `BST` each name several zones, so they are not here.
#[rustfmt::skip]
const ZONES: [(&str, i8); 29] = [
    ("", 0), ("Z", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("WEST", 1), ("CET", 1), ("CEST", 2),
    ("EET", 2), ("EEST", 3), ("SAST", 2), ("HKT", 8), ("SGT", 8), ("JST", 9), ("KST", 9),
    ("AEST", 10), ("AEDT", 11), ("NZST", 12), ("NZDT", 13), ("EDT", -4), ("EST", -5), ("CDT", -5),
    ("MDT", -6), ("MST", -7), ("PDT", -7), ("PST", -8), ("AKDT", -8), ("AKST", -9), ("HST", -10),
];

/// What stands before a cell's time, and the time with all that follows it.
pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    let colon = text.bytes().position(|byte| byte == b':')?;
    let hour = text.as_bytes()[..colon].iter().rev().take_while(|byte| byte.is_ascii_digit());
    Some(text.split_at(colon - hour.count()))
}

/// What follows the digits of a time.
pub(super) fn ending(time: &str) -> &str {
    time.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c))
}

/// Seconds after midnight UTC, for a time with or without AM, PM or a zone. `is_iso` says
/// that a `T` came before it.
pub(super) fn of_day(text: &str, is_iso: bool) -> Option<f64> {
    let suffix = ending(text);
    let time = seconds(&text[..text.len() - suffix.len()]).filter(|&time| time <= DAY)?;
    let on_dial = || (3600.0..13.0 * 3600.0).contains(&time).then_some(time % (DAY / 2.0));
    let suffix = suffix.trim_start();
    let (time, zone) = match suffix.split_at_checked(2) {
        Some(("AM" | "am", zone)) => (on_dial()?, zone.trim_start()),
        Some(("PM" | "pm", zone)) => (on_dial()? + DAY / 2.0, zone.trim_start()),
        _ => (time, suffix),
    };
    if let Some(&(_, hours)) = ZONES.iter().find(|(name, _)| *name == zone) {
        return Some(time - f64::from(hours) * 3600.0);
    }
    // What is written like the time before it, as in 08:00-09:00, may be the end of a period.
    let colons = |text: &str| text.matches(':').count();
    if zone.starts_with('-') && colons(text) == 2 * colons(zone) && !is_iso {
        return None;
    }
    let offset = zone.parse().or_else(|_| format!("{zone}:00").parse::<FixedOffset>());
    let ahead = offset.ok().filter(|_| zone.len() <= "+00:00".len())?.local_minus_utc();
    (-12 * 3600..=14 * 3600).contains(&ahead).then(|| time - f64::from(ahead))
}

/// `h:mm` or `h:mm:ss`, whose seconds may have a fraction, in seconds.
pub(super) fn seconds(text: &str) -> Option<f64> {
    let (hours, rest) = text.as_bytes().split_at(text.bytes().position(|byte| byte == b':')?);
    let (minutes, seconds, fraction) = match *rest {
        [b':', m0, m1] => ([m0, m1], *b"00", &b"0"[..]),
        [b':', m0, m1, b':', s0, s1] => ([m0, m1], [s0, s1], &b"0"[..]),
        [b':', m0, m1, b':', s0, s1, b'.' | b',', ref fraction @ ..] => {
            ([m0, m1], [s0, s1], fraction)
        }
        _ => return None,
    };
    let sixtieths = |pair| digits(pair).filter(|&value| value < 60);
    let fraction = f64::from(digits(fraction)?) / f64::from(10_u32.pow(fraction.len() as u32));
    let within_hour = sixtieths(minutes)? * 60 + sixtieths(seconds)?;
    Some(f64::from(digits(hours)?) * 3600.0 + f64::from(within_hour) + fraction)
}

/// The value of one to nine digits.
#[inline]
pub(super) fn digits(text: impl AsRef<[u8]>) -> Option<u32> {
    let text = Some(text.as_ref()).filter(|text| (1..=9).contains(&text.len()))?;
    text.iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))
}
