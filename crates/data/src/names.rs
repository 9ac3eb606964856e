//! Finding a name that was typed in another letter case, and suggesting one that was mistyped.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::error::{DataError, Result, quoted};

/// Text without the differences that nobody can see: kinds of space, and how accents are stored.
pub(crate) fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !cleaned.is_empty() {
            cleaned.push(' ');
        }
        if word.is_ascii() { cleaned.push_str(word) } else { cleaned.extend(word.nfc()) }
    }
    cleaned
}

/// A name as it is compared: clean, and in lower case.
pub(crate) fn fold(name: &str) -> String {
    clean(name).to_lowercase()
}

/// A name's words in lower case: `PatientID`, `patient_id` and `Patient id` have the same two.
pub(crate) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a name is that of an identifier: `id`, `patient_id`, `PassengerId`. `ID (mm)` is an
/// inner diameter.
pub(crate) fn is_id(name: &str) -> bool {
    let words = words(name);
    let is_length = |unit: &String| {
        ["nm", "um", "µm", "μm", "mm", "cm", "m", "in", "inch", "inches", "ft"]
            .contains(&unit.as_str())
    };
    [words.first(), words.last()].into_iter().flatten().any(|word| word == "id")
        && !words.last().is_some_and(is_length)
}

/// Whether a name says that its column counts or ranks: `Lfd. Nr.`, `PatientNumber`, `Rank`.
pub(crate) fn is_counter(name: &str) -> bool {
    const WORDS: [&str; 10] =
        ["no", "nr", "num", "number", "nummer", "row", "obs", "serial", "rank", "rang"];
    words(name).last().is_none_or(|word| WORDS.contains(&word.as_str()))
}

pub(crate) fn is_birth(name: &str) -> bool {
    words(name).iter().any(|word| word.contains("birth") || word == "dob" || word == "born")
}

/// The exact match, or else the only one that differs in case. `T` and `t` may both be columns.
pub(crate) fn find(known: &[impl AsRef<str>], name: &str) -> Option<usize> {
    known.iter().position(|candidate| candidate.as_ref() == name).or_else(|| {
        let folded = fold(name);
        let mut matches = (0..known.len()).filter(|&at| fold(known[at].as_ref()) == folded);
        matches.next().filter(|_| matches.next().is_none())
    })
}

/// The position among the `known` columns of each that is `sought`.
pub(crate) fn find_all<'a>(
    known: &[impl AsRef<str>],
    sought: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<usize>> {
    // Searching the list for each name would take a wide table quadratic time.
    let exact: HashMap<&str, usize> = known.iter().map(AsRef::as_ref).zip(0..).collect();
    let position = |name| {
        let at = exact.get(name).copied().or_else(|| find(known, name));
        at.ok_or_else(|| unknown("column", known, name))
    };
    sought.into_iter().map(position).collect()
}

pub(crate) fn check_distinct(columns: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    let Some(name) = columns.iter().find(|&name| !seen.insert(name)) else { return Ok(()) };
    Err(DataError::new(format!("two columns are named {}", quoted(name)), "Rename one of them"))
}

/// The error for a name that [`find`] did not find. `what` is "column", "feature" or the like.
pub(crate) fn unknown(what: &str, known: &[impl AsRef<str>], name: &str) -> DataError {
    let folded = fold(name);
    let likeness = |candidate: &str| strsim::jaro_winkler(&fold(candidate), &folded);
    let nearest = (known.iter().map(AsRef::as_ref))
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|&(likeness, _)| likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest.map(|(_, nearest)| format!("Did you mean {}? ", quoted(nearest)));
    DataError::new(
        format!("there is no {what} {}", quoted(name)),
        format!("{}The {what}s are {}", hint.unwrap_or_default(), list(known, 30)),
    )
}

/// Up to `most` names in quotes, and a count of the rest.
pub(crate) fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|name| quoted(name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
