//! `diff`: which numbers moved, and why.

mod revision;

use std::collections::BTreeMap;

use anyhow::Result;
use ridgebook_experiments::numbers::Value;
use ridgebook_render::{ClaimRow, Verdict};

use super::review::{change_tables, omitted};
use super::{Exit, blame};
use crate::cache::{Cache, Reason, in_words};
use crate::config::Claim;
use crate::names;
use crate::publish::claims;
use crate::snapshot::{Cell, Changes, Snapshot, Store};
use crate::storage::lock::Lock;
use crate::storage::sealed::Unreadable;
use crate::study::Study;
use crate::terminal::say;
use crate::terminal::table::Style;

/// A comment on GitHub holds 65,536 characters and a step's summary 1 MiB. Two diffs fit in either.
const MARKDOWN_BYTES: usize = 32_000;

#[derive(clap::Args)]
pub struct Diff {
    /// Compare the snapshots with this git revision's [default: the last run with the snapshots]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Write Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
}

/// The old or the new numbers, by stage.
type Side = BTreeMap<String, Result<Snapshot, Unreadable>>;

/// What a reviewer should know.
struct Difference {
    title: String,
    changed: Vec<(String, Changes)>,
    failing: Vec<ClaimRow>,
    remarks: Vec<String>,
}

impl Diff {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let _lock = Lock::to_read(&study.cache())?;
        let difference = match &self.revision {
            Some(revision) => against_revision(study, revision)?,
            None => last_run(study)?,
        };
        let text = if self.markdown {
            difference.markdown()
        } else {
            difference.text(Style::Terminal, usize::MAX)
        };
        say!("{text}");
        Ok(Exit::Matches)
    }
}

fn accepted(study: &Study, stages: impl Iterator<Item = String>) -> Side {
    stages
        .filter_map(|stage| Store(&study.snapshots).read(&stage).map(|snapshot| (stage, snapshot)))
        .collect()
}

fn last_run(study: &Study) -> Result<Difference> {
    let cache = Cache::open(study)?;
    let states = cache.states_counting(|reason| *reason != Reason::Pins)?;
    let (mut new, mut remarks) = (Side::new(), Vec::new());
    for (name, state) in study.config.stage_names().zip(&states) {
        new.extend(state.record.as_ref().map(|record| (name.to_owned(), Ok(record.snapshot()))));
        if state.current().is_none() {
            remarks.push(format!("{name} is stale: {}", in_words(&state.reasons)));
        }
    }
    let orphans = Store(&study.snapshots).orphans(study.config.stage_names());
    let old = accepted(study, new.keys().cloned().chain(orphans));
    let records: Vec<_> = states.iter().map(|state| state.record.as_ref()).collect();
    let claims = claims::check(study, &records).into_iter().map(|(_, row)| row);
    let failing = claims.filter(|row| row.verdict == Verdict::Fails).collect();
    let changed = compare(study, &old, &new, &mut remarks);
    let current = changed.iter().filter_map(|(name, changes)| {
        let index = study.config.stage_named(name).ok()?;
        states[index].current().map(|_| (index, changes))
    });
    remarks.extend(blame::remarks(study, &cache, &current.collect()));
    Ok(Difference {
        title: "The last run against the snapshots".to_owned(),
        changed,
        failing,
        remarks,
    })
}

fn against_revision(study: &Study, revision: &str) -> Result<Difference> {
    let new = accepted(study, study.config.stage_names().map(str::to_owned));
    let (mut old, moved_from) = revision::snapshots_at(revision, study)?;
    // The folder may also hold the snapshots of other programs.
    old.retain(|stage, snapshot| snapshot.is_ok() || new.contains_key(stage));
    let orphans = Store(&study.snapshots).orphans(study.config.stage_names()).into_iter();
    let unaccepted = study.config.stage_names().filter(|name| !new.contains_key(*name));
    let mut remarks = (orphans
        .map(|name| format!("{name} has a snapshot, but no stage in the config")))
    .chain(unaccepted.map(|name| format!("{name} has no snapshot yet")))
    .collect();
    let failing =
        study.config.claims.iter().filter_map(|claim| failing_in(study, claim, &new)).collect();
    let changed = compare(study, &old, &new, &mut remarks);
    let moved =
        moved_from.map(|folder| format!(", where they were in {folder}")).unwrap_or_default();
    Ok(Difference {
        title: format!("The snapshots against {revision}{moved}"),
        changed,
        failing,
        remarks,
    })
}

/// A claim's row if the snapshots show it to fail. One about a number that they omit has none.
fn failing_in(study: &Study, claim: &Claim, snapshots: &Side) -> Option<ClaimRow> {
    let snapshot = snapshots.get(&study.config.stages[claim.stage].name)?.as_ref().ok()?;
    let (_, cell) =
        snapshot.listing.entries().into_iter().find(|(name, _)| names::same(name, &claim.name))?;
    let value = match cell {
        Cell::Label(label) => Value::Label(label),
        Cell::Count(count) => Value::Count(count),
        other => other.real().map_or(Value::Undefined, Value::Real),
    };
    let row = claims::compare(study, claim, Ok(&value));
    (row.verdict == Verdict::Fails && claims::not_applicable(study, claim).is_none()).then_some(row)
}

/// The stages whose numbers changed. Those that cannot be compared get a remark.
fn compare(
    study: &Study,
    old: &Side,
    new: &Side,
    remarks: &mut Vec<String>,
) -> Vec<(String, Changes)> {
    let is_removed = |name: &&str| study.config.stage_named(name).is_err();
    let mut changed = Vec::new();
    for name in study.config.stage_names().chain(old.keys().map(String::as_str).filter(is_removed))
    {
        match (old.get(name), new.get(name)) {
            (Some(Ok(old)), Some(Ok(new))) => {
                changed.push((name.to_owned(), Changes::between(old, new)))
            }
            (Some(Err(fault)), _) | (_, Some(Err(fault))) => {
                remarks.push(Store(&study.snapshots).explain(name, fault));
            }
            (None, Some(Ok(new))) => remarks.push(format!("{name} was added{}", headlines(new))),
            (Some(Ok(old)), None) if is_removed(&name) => {
                remarks.push(format!("{name} was removed{}", headlines(old)));
            }
            (_, None) => {}
        }
    }
    changed.retain(|(_, changes)| !changes.is_empty());
    changed
}

impl Difference {
    /// Cuts the longest tables and lists until the whole fits on GitHub.
    fn markdown(&self) -> String {
        // No more rows than bytes can fit.
        let mut most = MARKDOWN_BYTES;
        loop {
            let text = self.text(Style::Markdown, most);
            if text.len() < MARKDOWN_BYTES || most == 0 {
                return text;
            }
            most = most * 3 / 4;
        }
    }

    /// Each table and list has at most `most` rows.
    fn text(&self, style: Style, most: usize) -> String {
        let Self { title, changed, failing, remarks } = self;
        let heading = if style == Style::Markdown { "### " } else { "" };
        let mut paragraphs = vec![format!("{heading}{}", style.text(title))];
        let changed: Vec<_> =
            changed.iter().map(|(name, changes)| (name.as_str(), changes)).collect();
        paragraphs.extend((!changed.is_empty()).then(|| change_tables(&changed, style, most)));
        if !remarks.is_empty() {
            let items = remarks.iter().take(most).map(|remark| format!("- {}", style.text(remark)));
            paragraphs.push(items.collect::<Vec<_>>().join("\n") + &omitted(remarks.len(), most));
        }
        if changed.is_empty() {
            let caveat = if remarks.is_empty() { "" } else { " among those that can be compared" };
            paragraphs.push(format!("No number changed{caveat}."));
        }
        if !failing.is_empty() {
            let shown: Vec<_> = failing.iter().take(most).collect();
            paragraphs.push(claims::tables(&shown, style) + &omitted(failing.len(), most));
        }
        paragraphs.join("\n\n")
    }
}

fn headlines(snapshot: &Snapshot) -> String {
    let first = snapshot.listing.headlines().first();
    first.map(|(name, cell)| format!(", with {name} = {cell}")).unwrap_or_default()
}
