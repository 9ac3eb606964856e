//! Recognising a time axis.

use crate::names;
use crate::spec::ColumnType;

const TIME_WORDS: [&str; 8] =
    ["timestamp", "datetime", "date", "year", "time", "month", "week", "day"];

/// The likeliest time axis among columns given as (key, name, type): the first date that is not
/// one of birth, or else a number that is named like a time.
pub(crate) fn choose<'a, T>(columns: impl Iterator<Item = (T, &'a str, ColumnType)>) -> Option<T> {
    let ranked = columns.filter_map(|(key, name, kind)| Some((rank(name, kind)?, key)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, key)| key)
}

/// Where a column that may be the time stands among others. The lowest is the likeliest.
pub(crate) fn rank(name: &str, kind: ColumnType) -> Option<usize> {
    let words = names::words(name);
    match kind {
        ColumnType::Date => (!names::is_birth(name)).then_some(0),
        // The first word only, with at most a unit after it: "time (s)" but no "cooking time".
        ColumnType::Number if (1..=2).contains(&words.len()) => {
            let has_unit = words.get(1).is_none_or(|unit| unit.len() <= 3);
            TIME_WORDS.iter().position(|&time| has_unit && time == words[0]).map(|at| at + 1)
        }
        _ => None,
    }
}
