//! `accept`: the last run's numbers become the snapshots.

use anyhow::{Result, anyhow};
use ridgebook_render::Verdict;

use super::Exit;
use super::review::{report_errors, report_texts};
use crate::cache::{Cache, Reason, in_words};
use crate::publish::{self, Mode, claims, report};
use crate::snapshot::Store;
use crate::storage::lock::Lock;
use crate::study::Study;
use crate::terminal::say;
use crate::terminal::table::Style;

#[derive(clap::Args)]
pub struct Accept {
    /// The stages to accept [default: all]
    #[arg(value_name = "STAGE")]
    stages: Vec<String>,
}

impl Accept {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let _lock = Lock::to_write(&study.cache())?;
        let (cache, store) = (Cache::open(study)?, Store(&study.snapshots));
        let mut orphans = store.orphans(study.config.stage_names());
        let live: Vec<_> =
            self.stages.iter().filter(|name| !orphans.contains(name)).cloned().collect();
        let mut chosen = study.choose(&live)?;
        if !self.stages.is_empty() {
            orphans.retain(|name| self.stages.contains(name));
            chosen.retain(|_| !live.is_empty());
        }

        // A run under `--retune` differs from the pins on purpose, so that does not make it stale.
        let states = cache.states_counting(|reason| *reason != Reason::Pins)?;
        let (mut records, mut errors) = (vec![None; states.len()], Vec::new());
        for index in chosen {
            let (name, state) = (study.config.stages[index].name.as_str(), &states[index]);
            let stale = || {
                let rerun = study.command("reproduce", [name]);
                anyhow!(
                    "{name} is stale and was not accepted: {}; run `{rerun}` first",
                    in_words(&state.reasons)
                )
            };
            match state
                .current()
                .ok_or_else(stale)
                .and_then(|record| store.accept(name, &record.snapshot()))
            {
                Ok(replaced) => {
                    say!(
                        "{name}: {}",
                        if replaced.is_some() { "accepted" } else { "matches already" }
                    );
                    records[index] = state.current();
                }
                Err(error) => errors.push(error),
            }
        }
        remove_orphans(study, &cache, &orphans)?;
        if records.iter().any(Option::is_some) {
            // The report marks the stages that are not accepted.
            let states = cache.states()?;
            let states: Vec<_> = states.iter().collect();
            let accepted = |index: usize| records[index].is_some();
            errors.extend(report::write(study, &cache, &states, accepted).err());
        }
        let exit = report_errors(errors.iter());
        let texts = report_texts(&publish::texts(study, &records, Mode::Rewrite)?, Mode::Rewrite);

        let claims = claims::check(study, &records);
        let failing: Vec<_> =
            claims.iter().map(|(_, row)| row).filter(|row| row.verdict == Verdict::Fails).collect();
        if !failing.is_empty() {
            say!(
                "\nAccepting changes no claim, and these fail.\n\n{}",
                claims::tables(&failing, Style::Terminal)
            );
        }
        Ok(exit.max(texts))
    }
}

pub fn remove_orphans(study: &Study, cache: &Cache, orphans: &[String]) -> Result<()> {
    for name in orphans {
        cache.forget(name)?;
        Store(&study.snapshots).remove(name)?;
        say!("{name}: removed its snapshot, since the config has no such stage");
    }
    Ok(())
}

pub fn report_orphans(study: &Study) {
    let store = Store(&study.snapshots);
    for name in store.orphans(study.config.stage_names()) {
        let accept = study.command("accept", [name.as_str()]);
        say!(
            "\n{} has no stage in the config; `{accept}` removes it.",
            store.path(&name).display()
        );
    }
}
