//! The values of the keys on what a target can be, and on when a class is called.

use ridgebook_data::{BoundsSpec, Ends};
use ridgebook_experiments::settings::Threshold;

use super::entry::{Checked, Entry};

/// A pair of ends or `false`, or a table of those by target.
pub fn bounds(entry: &Entry) -> Checked<BoundsSpec> {
    Ok(match entry.value.is_table() {
        true => BoundsSpec { everywhere: None, by_column: entry.by_column(ends)? },
        false => BoundsSpec { everywhere: Some(ends(entry)?), ..BoundsSpec::default() },
    })
}

fn ends(entry: &Entry) -> Checked<Ends> {
    match entry.items().iter().map(Entry::real).collect::<Vec<_>>()[..] {
        _ if entry.value.as_bool() == Some(false) => Ok([None; 2]),
        [Some(lower), Some(upper)] if lower < upper => {
            Ok([lower, upper].map(|end| end.is_finite().then_some(end + 0.0)))
        }
        _ => {
            Err(entry.expected("a lower and a higher number, as in [0, 100] or [1, inf], or false"))
        }
    }
}

pub fn threshold(entry: &Entry) -> Checked<Threshold> {
    const FORMS: &str = "a probability between 0 and 1, or a share as in `{ sensitivity = 0.9 }`";
    let share = |value: &Entry| {
        value
            .real()
            .filter(|&share| 0.0 < share && share < 1.0)
            .ok_or_else(|| entry.expected(FORMS))
    };
    match entry.entries().as_deref() {
        Ok([only]) if only.key == "sensitivity" => share(only).map(Threshold::Sensitivity),
        _ => share(entry).map(Threshold::Probability),
    }
}
