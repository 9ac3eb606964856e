//! `status`: which stages are stale, and why.

use anyhow::Result;

use super::Exit;
use super::accept::report_orphans;
use crate::cache::{Cache, State, in_words};
use crate::snapshot::{Standing, Store};
use crate::storage::lock::Lock;
use crate::study::Study;
use crate::terminal::say;
use crate::terminal::table::Style;

pub fn run(study: &Study) -> Result<Exit> {
    let _lock = Lock::to_read(&study.cache())?;
    let states = Cache::open(study)?.states()?;
    let describe = |(name, state): (&str, &State)| {
        let standing =
            state.current().map(|record| Store(&study.snapshots).compare(name, &record.snapshot()));
        let state = match standing {
            None => format!("stale: {}", in_words(&state.reasons)),
            Some(Standing::Matches) => "up to date".to_owned(),
            Some(other) => format!("up to date; {}", other.in_words()),
        };
        [name.to_owned(), state]
    };
    let rows: Vec<_> = study.config.stage_names().zip(&states).map(describe).collect();
    say!("{}", Style::Terminal.table(["stage", "state"], &rows));
    report_orphans(study);
    Ok(Exit::differs_if(states.iter().any(|state| state.current().is_none())))
}
