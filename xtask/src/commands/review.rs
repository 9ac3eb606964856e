//! What several commands print about stages and their snapshots.

use anyhow::Error;

use super::Exit;
use crate::publish::{Mode, TextCheck};
use crate::snapshot::{Changes, SettingChange, Standing};
use crate::terminal::table::Style;
use crate::terminal::{complain, counted, say, shortened, tell};

/// The most characters of a setting in a table.
const LONGEST: usize = 48;
/// The most rows in a table of changes that a run prints.
const CHANGES_SHOWN: usize = 200;
const ERRORS_SHOWN: usize = 40;

/// Changed numbers: the headline ones under the settings that moved them, then the others.
/// Each table has at most `most` rows.
pub fn change_tables(stages: &[(&str, &Changes)], style: Style, most: usize) -> String {
    let (mut first, mut others) = (Vec::new(), Vec::new());
    for &(stage, changes) in stages {
        let row =
            |[name, old, new, change]: [String; 4]| [stage.to_owned(), name, old, new, change];
        let setting = |change: &SettingChange| {
            let SettingChange { key, old, new } = change;
            let what = match change {
                _ if change.is_of_rows() => "other rows",
                _ if change.is_of_an_input() => "other contents",
                _ => "setting",
            };
            row([key.clone(), shortened(old, LONGEST), shortened(new, LONGEST), what.to_owned()])
        };
        let Changes { old_release: old, new_release: new, .. } = changes;
        let release = || row(["ridgebook", old, new, "release"].map(str::to_owned));
        first.extend((old != new).then(release));
        first.extend(changes.settings.iter().map(setting));
        // If no headline changed, the first other change stands in, so that the table has the stage.
        let promoted = usize::from(changes.headlines.is_empty());
        let mut rest = changes.others.iter().map(|change| row(change.cells()));
        first.extend(changes.headlines.iter().map(|change| row(change.cells())));
        first.extend(rest.by_ref().take(promoted));
        others.extend(rest);
    }
    let table = |rows: &[_]| {
        let table =
            style.table(["stage", "name", "old", "new", "change"], &rows[..most.min(rows.len())]);
        table + &omitted(rows.len(), most)
    };
    let summary = counted(others.len(), "other change");
    match style {
        _ if others.is_empty() => table(&first),
        Style::Terminal => format!("{}\n\n{summary}\n{}", table(&first), table(&others)),
        Style::Markdown => {
            format!(
                "{}\n\n<details><summary>{summary}</summary>\n\n{}\n\n</details>",
                table(&first),
                table(&others)
            )
        }
    }
}

/// The paragraph that follows a list of `count` items, if it was cut to `most`.
pub fn omitted(count: usize, most: usize) -> String {
    match count.saturating_sub(most) {
        0 => String::new(),
        more => format!("\n\n…and {more} more, which a plain `diff` lists."),
    }
}

impl Standing {
    pub(super) fn in_words(&self) -> String {
        match self {
            Self::Matches => "matches".to_owned(),
            Self::Changed(changes) => format!("{} changed", counted(changes.count(), "number")),
            Self::Missing => "no snapshot yet".to_owned(),
            Self::Unreadable(_) => "unreadable snapshot".to_owned(),
        }
    }
}

/// Prints how stages differ from their snapshots.
pub fn report_standings<'a>(standings: impl Iterator<Item = (&'a str, &'a Standing)>) -> Exit {
    let (mut exit, mut changed) = (Exit::Matches, Vec::new());
    for (stage, standing) in standings {
        exit = exit.max(Exit::differs_if(!matches!(standing, Standing::Matches)));
        match standing {
            Standing::Changed(changes) => changed.push((stage, changes)),
            Standing::Unreadable(why) => {
                tell!("error: {why}");
                exit = Exit::Fault;
            }
            Standing::Matches | Standing::Missing => {}
        }
    }
    if !changed.is_empty() {
        say!("\n{}", change_tables(&changed, Style::Terminal, CHANGES_SHOWN));
    }
    exit
}

/// Prints each different error once: stages that share a data set share its fault.
pub fn report_errors<'a>(errors: impl Iterator<Item = &'a Error>) -> Exit {
    let mut seen = Vec::new();
    for error in errors {
        let text = format!("{error:#}");
        if !seen.contains(&text) {
            if seen.len() < ERRORS_SHOWN {
                complain(error);
            }
            seen.push(text);
        }
    }
    if seen.len() > ERRORS_SHOWN {
        tell!("…and {}", counted(seen.len() - ERRORS_SHOWN, "more error"));
    }
    if seen.is_empty() { Exit::Matches } else { Exit::Fault }
}

pub fn report_texts(findings: &TextCheck, mode: Mode) -> Exit {
    let outdated = if mode == Mode::Check { "Out of date:" } else { "Updated:" };
    for (heading, lines) in [
        (
            "Not checked in the prose or the gallery, whose `data` lists other files:",
            &findings.skipped,
        ),
        (outdated, &findings.outdated),
        ("To correct by hand:", &findings.faults),
    ] {
        if !lines.is_empty() {
            say!("\n{heading}\n  {}", lines.join("\n  "));
        }
    }
    Exit::differs_if(
        !findings.faults.is_empty() || (mode == Mode::Check && !findings.outdated.is_empty()),
    )
}
