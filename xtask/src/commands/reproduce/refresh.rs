//! Brings stages up to date, running only those that have a reason to.

use std::collections::BTreeMap;
use std::thread;

use anyhow::{Error, Result};
use ridgebook_experiments::Engine;

use crate::cache::{Cache, Reason, State, in_words};
use crate::config::StageConfig;
use crate::run::{Runner, StageRun};
use crate::snapshot::{Pins, Store};
use crate::study::Study;

/// How a stage came out of a refresh.
pub struct Refreshed {
    pub state: State,
    pub ran: bool,
    pub error: Option<Error>,
}

/// Why the chosen stages are to run even if they are current.
#[derive(Clone, Copy, Default)]
pub struct Request {
    pub force: bool,
    pub retune: bool,
}

impl Request {
    pub fn flag(self) -> Option<&'static str> {
        self.force.then_some("--force").or(self.retune.then_some("--retune"))
    }
}

struct Refresher<'a> {
    request: Request,
    chosen: &'a [usize],
    study: &'a Study,
    cache: &'a Cache<'a>,
    runner: Runner<'a>,
}

/// Refreshes the `chosen` stages, the `needed` ones, to which the request does not apply, and those
/// that they build on. The results stand at the stages' positions in the config.
pub fn refresh<'a>(
    request: Request,
    study: &'a Study,
    cache: &'a Cache<'a>,
    chosen: &[usize],
    needed: &[usize],
) -> Result<Vec<Option<Refreshed>>> {
    let config = &study.config;
    let planned = config.with_ancestors(&[chosen, needed].concat());
    let runner = Runner::new(study, &planned, Engine::Faer, Some(cache));
    let refresher = Refresher { request, chosen, study, cache, runner };
    let ended = thread::scope(|scope| {
        if !cache.program.is_known() {
            // A first run needs the program's hash only for its records, so it hashes while it fits.
            scope.spawn(|| cache.program.digest().is_ok());
        }
        refresher.runner.each(&planned, |stage, upstream| refresher.stage(stage, upstream))
    });
    cache.program.remember()?;
    Ok(ended)
}

impl Refresher<'_> {
    fn stage(&self, stage: &StageConfig, upstream: &BTreeMap<usize, &Refreshed>) -> Refreshed {
        let mut ended = Refreshed {
            state: State { record: None, reasons: Vec::new() },
            ran: false,
            error: None,
        };
        if let Err(error) = self.try_stage(stage, upstream, &mut ended) {
            let mut reasons = vec![Reason::Failed];
            reasons.extend(ended.state.reasons.drain(..).filter(Reason::is_a_change));
            ended.state.reasons = reasons;
            // Writing the mark may fail, as on a full disk. That is safe: if the inputs changed the
            // record is stale anyway, and if they did not its results still hold.
            if ended.state.record.is_some() || stage.command.is_some() {
                let _ = self.cache.mark_stale(&stage.name, &format!("{error:#}"));
            }
            let _ = Store(&self.study.snapshots).withdraw(&stage.name);
            ended.error = Some(error);
        }
        ended
    }

    fn try_stage(
        &self,
        stage: &StageConfig,
        upstream: &BTreeMap<usize, &Refreshed>,
        ended: &mut Refreshed,
    ) -> Result<()> {
        let Refreshed { state, ran, .. } = ended;
        *state = self.cache.state(stage)?;
        for index in stage.needs() {
            state.check_parent(&self.study.config.stages[index].name, &upstream[&index].state);
        }
        let is_chosen =
            self.chosen.iter().any(|&at| self.study.config.stages[at].name == stage.name);
        let Request { force, retune } = if is_chosen { self.request } else { Request::default() };
        let is_tuned = state.record.as_ref().is_some_and(|record| !record.results.pins.is_empty());
        state.reasons.extend(force.then_some(Reason::Asked("--force")));
        state.reasons.extend((retune && is_tuned).then_some(Reason::Asked("--retune")));
        if state.reasons.is_empty() {
            return Ok(());
        }
        let mut pins = Pins::new();
        if let Some(snapshot) = Store(&self.study.snapshots).notes(&stage.name) {
            self.cache.keep_baseline(stage, &snapshot)?;
            if !retune {
                pins = snapshot.pins_under(&stage.settings);
            }
        }
        let results = upstream.iter().map(|(&index, ended)| (index, ended.state.results()));
        let mut run = StageRun::new(&self.runner, stage, results, pins);
        run.reuses = !(force || (retune && stage.command.is_none()));
        let record = run.stage(&in_words(&state.reasons))?;
        (*state, *ran) = (State { record: Some(record), reasons: Vec::new() }, true);
        Ok(())
    }
}
