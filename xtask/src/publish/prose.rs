//! Numbers in Markdown, each followed by a comment that names it: `0.42<!--= sweep.selected.lambda -->`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use ridgebook_experiments::numbers::Value;

use super::claims::{as_real, find};
use super::marks::{MarkedNumber, PLACEHOLDER, marks};
use super::{Mode, Printed, Records, TextCheck};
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
    for MarkedNumber { line, number, name } in marks(&text) {
        let Some(name) = name else {
            findings
                .faults
                .push(format!("{}:{line}: close this comment with `-->`", path.display()));
            continue;
        };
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

/// What should stand in place of `written`, if anything else should.
fn update(
    study: &Study,
    records: &Records,
    name: &str,
    written: &str,
) -> Result<Option<String>, String> {
    let (stage, name) = name.split_once('.').unwrap_or((name, ""));
    let stages = || study.config.stage_names();
    let index = stages().position(|other| other == stage);
    let index =
        index.ok_or_else(|| format!("no stage `{stage}`; {}", names::suggest(stage, stages())))?;
    let Some(record) = records[index] else { return Ok(None) };
    let value = find(&record.results.numbers, name)?;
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
