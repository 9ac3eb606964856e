//! `status`: which stages are stale, and why.

use anyhow::Result;
use rayon::prelude::*;

use super::Exit;
use super::accept::report_orphans;
use crate::cache::{Cache, Record, State, in_words};
use crate::config::StageConfig;
use crate::results::SHOWN_STAGES;
use crate::snapshot::{Standing, Store};
use crate::storage::lock::Lock;
use crate::study::Study;
use crate::terminal::say;
use crate::terminal::table::Style;

const CURRENT: &str = "up to date";

pub fn run(study: &Study) -> Result<Exit> {
    let _lock = Lock::to_read(&study.cache())?;
    let states = Cache::open(study)?.states()?;
    let describe = |(stage, state): (&StageConfig, &State)| {
        let compare =
            |record: &Record| Store(&study.snapshots).compare(&stage.name, &record.snapshot());
        let state = match state.current().map(compare) {
            None => format!("stale: {}", in_words(&state.reasons)),
            Some(Standing::Matches) => CURRENT.to_owned(),
            Some(other) => format!("{CURRENT}; {}", other.in_words()),
        };
        [stage.name.clone(), state]
    };
    let rows: Vec<_> = study.config.stages.par_iter().zip(&states).map(describe).collect();
    say!("{}", Style::Terminal.table(["stage", "state"], &folded(rows)));
    report_orphans(study);
    Ok(Exit::differs_if(states.iter().any(|state| state.current().is_none())))
}

/// Of many stages, those in one state share a line.
fn folded(rows: Vec<[String; 2]>) -> Vec<[String; 2]> {
    if rows.len() <= SHOWN_STAGES {
        return rows;
    }
    let mut groups: Vec<([String; 2], usize)> = Vec::new();
    for row in rows {
        match groups.iter_mut().find(|(first, _)| first[1] == row[1]) {
            Some((_, others)) => *others += 1,
            None => groups.push((row, 0)),
        }
    }
    let line = |([first, state], others): ([String; 2], usize)| match others {
        0 => [first, state],
        _ => [format!("{first} and {others} more"), state],
    };
    groups.into_iter().map(line).collect()
}
