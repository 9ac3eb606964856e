//! Numbers in Markdown, each followed by a comment that names it: `0.42<!--= sweep.selected.lambda -->`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ridgebook_experiments::numbers::{Numbers, Value};

use super::claims::{as_real, find};
use super::marks::{MarkedNumber, PLACEHOLDER, marks};
use super::scores::{self, ScoreTable};
use super::{Mode, Printed, Records, TextCheck, markdown_table};
use crate::names;
use crate::storage::atomic;
use crate::study::Study;
use crate::terminal::with_digits;

const FILLED_DIGITS: usize = 3;

pub fn check(
    study: &Study,
    file: &Path,
    records: &Records,
    mode: Mode,
    findings: &mut TextCheck,
) -> Result<()> {
    let (config, path) = (&study.config, study.folder.join(file));
    let text = fs::read_to_string(&path).map_err(|error| {
        config.source.error_at(
            config.prose.place.of("files"),
            format!("could not read {}: {error}", path.display()),
        )
    })?;
    let (mut rewritten, mut copied) = (String::new(), 0);
    for MarkedNumber { line, number, name, end } in marks(&text) {
        if number.start < copied {
            // It stood in a table that has just been replaced.
            continue;
        }
        let Some(name) = name else {
            findings
                .faults
                .push(format!("{}:{line}: close this comment with `-->`", path.display()));
            continue;
        };
        if let Some(stage) = name.strip_prefix("table ") {
            let place = format!("{}:{line}: {name}", path.display());
            let is_alone = (number.end == 0 || text[..number.end].ends_with('\n'))
                && text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
            match table(study, records, stage.trim()) {
                Err(fault) => findings.faults.push(format!("{place}: {fault}")),
                _ if !is_alone => {
                    findings.faults.push(format!("{place}: give this comment a line of its own"))
                }
                Ok(None) => {}
                Ok(Some(table)) => {
                    if let (length, Some(new)) = markdown_table::update(&table, &text[end..]) {
                        findings.outdated.push(place);
                        rewritten.extend([&text[copied..end], &new]);
                        copied = end + length;
                    }
                }
            }
            continue;
        }
        let (place, written) =
            (format!("{}:{line}: {name}", path.display()), &text[number.clone()]);
        match update(study, records, name, written) {
            Ok(None) => {}
            Ok(Some(mut new)) => {
                if text.contains('−') && !written.contains('-') {
                    new = new.replace('-', "−");
                }
                findings.outdated.push(format!("{place}: {written} → {new}"));
                rewritten.extend([&text[copied..number.start], &new]);
                copied = number.end;
            }
            Err(fault) => findings.faults.push(format!("{place}: {fault}")),
        }
    }
    if mode == Mode::Rewrite && copied > 0 {
        atomic::write_durably(&path, (rewritten + &text[copied..]).as_bytes())?;
    }
    Ok(())
}

/// The numbers of the stage that a name starts with, if they are current, and the rest of the name.
fn within_stage<'a, 'n>(
    study: &Study,
    records: &Records<'a>,
    name: &'n str,
) -> Result<Option<(&'a Numbers, &'n str)>, String> {
    let (stage, name) = name.split_once('.').unwrap_or((name, ""));
    let stages = || study.config.stage_names();
    let index = stages().position(|other| other == stage);
    let index =
        index.ok_or_else(|| format!("no stage `{stage}`; {}", names::suggest(stage, stages())))?;
    Ok(records[index].map(|record| (&record.results.numbers, name)))
}

fn table(study: &Study, records: &Records, name: &str) -> Result<Option<ScoreTable>, String> {
    let Some((numbers, inner)) = within_stage(study, records, name)? else { return Ok(None) };
    let mut tables = scores::tables(numbers);
    tables.remove(&inner.replace('"', "")).map(Some).ok_or_else(|| {
        let stage = name.split('.').next().unwrap_or(name);
        let known: Vec<_> = tables.keys().map(|inner| names::join(stage, inner)).collect();
        let known = || known.iter().map(|name| name.trim_end_matches('.'));
        match known().next() {
            Some(_) => format!("no such table; {}", names::suggest(name, known())),
            None => "this stage has no scores; a `fit`, `sweep` or `ridge` with diagnostics has"
                .to_owned(),
        }
    })
}

/// What should stand in place of `written`, if anything else should.
fn update(
    study: &Study,
    records: &Records,
    name: &str,
    written: &str,
) -> Result<Option<String>, String> {
    let Some((numbers, name)) = within_stage(study, records, name)? else { return Ok(None) };
    let value = find(numbers, name)?;
    let real = as_real(value).ok_or("this result is not a number")?;
    if let Some(suffix) = written.strip_prefix(PLACEHOLDER) {
        let scaled = if suffix == "%" { 100.0 * real.value } else { real.value };
        let number = match value {
            Value::Count(_) => scaled.to_string(),
            _ => with_digits(scaled, FILLED_DIGITS),
        };
        return Ok(Some(number + suffix));
    }
    let printed: Printed = written.parse().map_err(|()| {
        format!("write `{PLACEHOLDER}` or a number such as −0.42, 1,024, 1.3e5 or 99%, and the comment right after it, inside any markup")
    })?;
    Ok((!printed.agrees_with(real)).then(|| printed.restyle(real.value, 0)))
}
