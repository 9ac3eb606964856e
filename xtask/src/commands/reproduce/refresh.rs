//! Brings stages up to date, running only those that have a reason to.

use std::thread;

use anyhow::{Error, Result};
use ridgebook_experiments::{Engine, Progress};

use super::Reproduce;
use crate::cache::{Cache, Reason, Record, State, in_words};
use crate::config::StageConfig;
use crate::run::{Runner, SelectedModel, outputs, parent_model, side_by_side};
use crate::snapshot::{Pins, Store};
use crate::study::Study;
use crate::terminal::progress::Display;

/// How a stage came out of a refresh.
pub struct Refreshed {
    pub state: State,
    pub ran: bool,
    pub error: Option<Error>,
    selected: Option<SelectedModel>,
}

struct Refresher<'a> {
    command: &'a Reproduce,
    study: &'a Study,
    cache: &'a Cache<'a>,
    runner: Runner<'a>,
    display: Display,
}

/// Refreshes the `chosen` stages and those that they build on. Every stage is in the result.
pub fn refresh<'a>(
    command: &Reproduce,
    study: &'a Study,
    cache: &'a Cache<'a>,
    chosen: &[usize],
) -> Result<Vec<Refreshed>> {
    let config = &study.config;
    let planned = config.with_ancestors(chosen);
    let runner = Runner::new(study, &planned, Engine::Faer, Some(cache));
    let refresher = Refresher { command, study, cache, runner, display: Display::default() };
    let ended = thread::scope(|scope| {
        if !cache.program.is_known() {
            // A first run needs the program's hash only for its records, so it hashes while it fits.
            scope.spawn(|| cache.program.digest().is_ok());
        }
        side_by_side(config, &planned, |stage, parent| refresher.stage(stage, parent))
    });
    cache.program.remember()?;

    let unplanned = if planned.len() < ended.len() { cache.states()? } else { Vec::new() };
    let untouched = |index: usize| Refreshed {
        state: unplanned[index].clone(),
        ran: false,
        error: None,
        selected: None,
    };
    Ok(ended
        .into_iter()
        .enumerate()
        .map(|(index, ended)| ended.unwrap_or_else(|| untouched(index)))
        .collect())
}

impl Refresher<'_> {
    fn stage(&self, stage: &StageConfig, parent: Option<&Refreshed>) -> Refreshed {
        let mut ended = Refreshed {
            state: State { record: None, reasons: Vec::new() },
            ran: false,
            error: None,
            selected: None,
        };
        if let Err(error) = self.try_stage(stage, parent, &mut ended) {
            let mut reasons = vec![Reason::Failed];
            reasons.extend(ended.state.reasons.drain(..).filter(Reason::is_a_change));
            ended.state.reasons = reasons;
            // Writing the mark may fail, as on a full disk. That is safe: if the inputs changed the
            // record is stale anyway, and if they did not its results still hold.
            if ended.state.record.is_some() {
                let _ = self.cache.mark_stale(&stage.name, &format!("{error:#}"));
            }
            let _ = Store(&self.study.snapshots).withdraw(&stage.name);
            ended.error = Some(error);
        }
        self.runner.release(stage);
        ended
    }

    fn try_stage(
        &self,
        stage: &StageConfig,
        parent: Option<&Refreshed>,
        ended: &mut Refreshed,
    ) -> Result<()> {
        let Refreshed { state, ran, selected, .. } = ended;
        *state = self.cache.state(stage)?;
        if let Some((index, parent)) = stage.parent.zip(parent) {
            state.check_parent(&self.study.config.stages[index].name, &parent.state);
        }
        let inherited =
            parent_model(self.study, stage, parent.and_then(|parent| parent.selected.as_ref()))?;

        let Reproduce { stages, force, retune, .. } = self.command;
        let is_chosen = stages.is_empty() || stages.contains(&stage.name);
        let is_tuned = state.record.as_ref().is_some_and(|record| !record.results.pins.is_empty());
        state.reasons.extend((is_chosen && *force).then_some(Reason::Asked("--force")));
        state
            .reasons
            .extend((is_chosen && *retune && is_tuned).then_some(Reason::Asked("--retune")));
        if !state.reasons.is_empty() {
            let mut pins = Pins::new();
            if let Some(Ok(snapshot)) = Store(&self.study.snapshots).read(&stage.name) {
                self.cache.keep_baseline(stage, &snapshot)?;
                if !(is_chosen && *retune) {
                    pins = snapshot.pins_under(&stage.settings);
                }
            }
            let record = self.run(stage, inherited, &pins, &in_words(&state.reasons))?;
            (*state, *ran) = (State { record: Some(record), reasons: Vec::new() }, true);
        }
        *selected =
            state.current().and_then(|record| SelectedModel::of(stage, inherited, &record.results));
        Ok(())
    }

    fn run(
        &self,
        stage: &StageConfig,
        inherited: Option<&SelectedModel>,
        pins: &Pins,
        why: &str,
    ) -> Result<Record> {
        let progress = self.display.start(&stage.name, why);
        self.runner.run(stage, inherited, pins, &progress, |results, outcomes| {
            progress.advance("drawing and writing", 0, 1);
            let figures = self.study.config.options.figures;
            let files = outputs(stage, &self.cache.inputs(stage), &results, outcomes, figures)?;
            self.cache.store(stage, inherited.map(|parent| &parent.selection), results, &files)
        })
    }
}
