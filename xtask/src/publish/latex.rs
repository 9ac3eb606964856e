//! The study's numbers for a LaTeX paper: `\result{sweep.selected.lambda}`.

use std::collections::HashMap;

use ridgebook_experiments::numbers::{NumberPath, Step, Value};

use super::Records;
use super::claims::as_real;
use super::scores::{self, ScoreCell, ScoreTable};
use crate::names;
use crate::results::is_large;
use crate::snapshot::Cell;
use crate::study::Study;

/// Defines the macros, and opens a group to whose end `\newresult` and `\newentry` last.
const PREAMBLE: &str = include_str!("preamble.tex");

pub fn macros(study: &Study, records: &Records) -> String {
    let mut text = PREAMBLE.replace('\r', "");
    let is_large = is_large(records.iter().flatten().map(|record| &record.results));
    for (stage, record) in study.config.stage_names().zip(records) {
        let Some(record) = record else { continue };
        let (numbers, mut exact) = (&record.results.numbers, HashMap::new());
        numbers.leaves().into_iter().for_each(|(path, value)| note_exact(path, value, &mut exact));
        let mut entries = record.snapshot().listing.entries();
        // The lists of hundreds of variants would exhaust TeX's memory.
        let are_many = is_large || record.results.has_many_variants();
        entries.retain(|(name, _)| !(are_many && name.contains('[')));
        for (name, cell) in entries {
            let (key, shown) = (key(&names::join(stage, &name)), typeset(&cell));
            let exact = exact.get(&name).copied().or(cell.real().map(|real| real.value));
            let exact = exact.map(|value| format!("{value:e}")).unwrap_or_default();
            text += &format!("\\newresult{{{key}}}{{{shown}}}{{{exact}}}%\n");
        }
        for (name, table) in scores::tables(numbers) {
            let key = key(names::join(stage, &name).trim_end_matches('.'));
            text += &format!("\\newentry{{table}}{{{key}}}{{{}}}%\n", tabular(&table));
        }
    }
    text + "\\endgroup\n"
}

/// Notes each number within `value` at full precision, since rounding twice may give another digit.
fn note_exact(path: NumberPath, value: &Value, exact: &mut HashMap<String, f64>) {
    match value {
        Value::List(items) => {
            items
                .iter()
                .zip(0..)
                .for_each(|(item, at)| note_exact(path.then(Step::Item(at)), item, exact));
        }
        Value::Record(fields) => {
            fields
                .leaves()
                .into_iter()
                .for_each(|(inner, leaf)| note_exact(path.join(&inner), leaf, exact));
        }
        single => exact.extend(as_real(single).map(|real| (path.to_string(), real.value))),
    }
}

fn tabular(table: &ScoreTable) -> String {
    let cell = |cell: &ScoreCell| match *cell {
        ScoreCell::Text(ref text) => {
            typeset(&Cell::Label(text.clone())).replace('²', r"\ensuremath{^2}")
        }
        ScoreCell::Estimate(value, error) => {
            format!("${}$", scores::digits(value, error).map(|number| math(&number)).join(r"\pm"))
        }
    };
    let row =
        |row: &Vec<ScoreCell>| row.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let (columns, body) =
        ("r".repeat(table[0].len() - 1), table[1..].iter().map(row).collect::<String>());
    format!(
        "\\begin{{tabular}}{{l{columns}}}\\hline\n{}\\hline\n{body}\\hline\\end{{tabular}}",
        row(&table[0])
    )
}

/// A number for math mode.
fn math(number: &str) -> String {
    match number.split_once('e') {
        Some((digits, exponent)) => format!(r"{digits}\times10^{{{exponent}}}"),
        None => number.to_owned(),
    }
}

/// A name without its quotes, and with what TeX would act on as `+` and a code in hexadecimal.
fn key(name: &str) -> String {
    let spell = |c: char| match c {
        '\\' | '{' | '}' | '%' | '#' | '^' | '+' => format!("+{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    name.chars().filter(|&c| c != '"').map(spell).collect()
}

fn typeset(cell: &Cell) -> String {
    let escape = |c: char| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '<' | '>' | '|' => format!(r"\ensuremath{{{c}}}"),
        '{' | '}' | '%' | '#' | '&' | '$' | '_' => format!(r"\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    match cell {
        Cell::Label(label) => label.chars().map(escape).collect(),
        Cell::Undefined => cell.to_string(),
        number => format!(r"\ensuremath{{{}}}", math(&number.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_the_data_stays_text() {
        assert_eq!(key(r#"s.sigma."50% {a}""#), "s.sigma.50+25 +7Ba+7D");
        assert_eq!(
            typeset(&Cell::Label(r"\input{a_b}".to_owned())),
            r"\textbackslash{}input\{a\_b\}"
        );
        assert_eq!(typeset(&"-2.5e-7".parse().unwrap()), r"\ensuremath{-2.5\times10^{-7}}");
    }
}
