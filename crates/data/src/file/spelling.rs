//! Stored values as the text that reads back to them, and to nothing else.

use std::fmt::{Debug, Result, Write};

use chrono::{NaiveDateTime, NaiveTime};

/// A float in the fewest digits that give it back, as CSV writers spell it. NaN is a blank.
pub(super) fn float(out: &mut String, value: impl Debug + Into<f64> + Copy) -> Result {
    if value.into().is_nan() {
        return Ok(());
    }
    // Debug, unlike Display, writes 1e-300 with an exponent.
    write!(out, "{value:?}")?;
    end_number(out);
    Ok(())
}

/// `digits` / 10^`scale`.
pub(super) fn decimal(out: &mut String, digits: i128, scale: usize) -> Result {
    let (sign, width) = (if digits < 0 { "-" } else { "" }, scale + 1);
    let digits = format!("{:0width$}", digits.unsigned_abs());
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    write!(out, "{sign}{whole}.{:0<1}", fraction.trim_end_matches('0'))?;
    end_number(out);
    Ok(())
}

/// Drops the `.0` of a whole number, and adds a zero to three decimals, which could be thousands.
fn end_number(out: &mut String) {
    match out.as_bytes() {
        [.., b'.', b'0'] => out.truncate(out.len() - 2),
        [.., b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => out.push('0'),
        _ => {}
    }
}

/// An ISO date, with the time unless it is midnight.
pub(super) fn moment(out: &mut String, time: NaiveDateTime) -> Result {
    match time.time() == NaiveTime::MIN {
        true => write!(out, "{}", time.date()),
        false => write!(out, "{time}"),
    }
}

/// A duration or a time of day as `h:mm:ss`.
pub(super) fn duration(out: &mut String, nanoseconds: i128) -> Result {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let (seconds, fraction) =
        (nanoseconds.abs() / 1_000_000_000, nanoseconds.abs() % 1_000_000_000);
    write!(out, "{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    match fraction {
        0 => Ok(()),
        _ => out.write_str(format!(".{fraction:09}").trim_end_matches('0')),
    }
}
