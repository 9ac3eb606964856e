//! Levels that are one value typed in several ways, or that are spelt like a blank.

use std::collections::HashMap;

use super::column::{Column, FEW_LEVELS};
use crate::cell::as_boolean;
use crate::error::{Advice, DataError, Result, quoted};
use crate::infer::ColumnParser;
use crate::levels;

/// Makes one level of `Male`, `male` and `MALE.`, under the commonest spelling. In a code such as
/// the genotype `Aa`, case may be the meaning, so that is an error.
pub(super) fn merge(column: &mut Column, lines: &[u64]) -> Result<()> {
    // Names and identifiers are left out whatever their spelling.
    let is_names = || column.identifies_rows(&(0..lines.len()).collect::<Vec<_>>());
    if column.levels.is_empty() || (column.levels.len() > FEW_LEVELS && is_names()) {
        return Ok(());
    }
    let mut counts = vec![0_usize; column.levels.len()];
    (0..lines.len()).filter_map(|row| column.level(row)).for_each(|level| counts[level] += 1);
    let meanings: Vec<String> = column.levels.iter().map(|level| levels::meaning(level)).collect();
    let mut commonest = HashMap::new();
    for (level, meaning) in meanings.iter().enumerate() {
        let best = commonest.entry(meaning).or_insert(level);
        let (name, other) = (&column.levels[level], &column.levels[*best]);
        if level != *best && !(is_word(name) && is_word(other)) {
            let problem = format!("{} may be the same level as {}", quoted(name), quoted(other));
            let error = DataError::new(problem, "").advise(
                "Spell them alike or, if they differ",
                Advice::for_column("types", &column.name, "category"),
            );
            return Err(error.on_line(lines[column.first_row_of(level)]).in_column(&column.name));
        }
        if counts[level] > counts[*best] {
            *best = level;
        }
    }
    if commonest.len() < meanings.len() {
        column.relevel(|column, level| column.levels[commonest[&meanings[level as usize]]].clone());
    }
    Ok(())
}

/// Refuses `NA` where it may be North America: among levels that are mostly codes in capitals, or
/// in a target where it is as common as a class, whose rows would be dropped.
pub(super) fn check_na(parser: &ColumnParser, column: &Column, is_target: bool) -> Result<()> {
    let Some(line) = parser.bare_na else { return Ok(()) };
    let levels = column.levels.iter().filter(|level| as_boolean(level).is_none());
    let is_code = |level: &&String| {
        (2..=5).contains(&level.len()) && level.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let blanks = || column.values.iter().filter(|value| value.is_nan()).count();
    let is_class = is_target && blanks() * 2 * (column.levels.len() + 1) >= column.values.len();
    let is_in_doubt = is_class || levels.clone().filter(is_code).count() * 2 > column.levels.len();
    let example = levels.clone().find(is_code).or(levels.clone().next());
    let Some(code) = example.filter(|_| is_in_doubt) else { return Ok(()) };
    Err(DataError::new(format!("\"NA\" may be a blank, or a level like {}", quoted(code)), "")
        .advise("If it is a level", Advice::for_column("keep", &column.name, "NA"))
        .advise("If it marks a missing value", Advice::new("na", "NA"))
        .on_line(line)
        .in_column(&column.name))
}

/// Whether a level has three letters or more, in capitals or with none inside a word.
fn is_word(level: &str) -> bool {
    let is_plain = |word: &str| {
        !word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase)
    };
    as_boolean(level).is_some()
        || (level.chars().filter(|c| c.is_alphabetic()).count() > 2
            && level.split(|c: char| !c.is_alphabetic()).all(is_plain))
}
