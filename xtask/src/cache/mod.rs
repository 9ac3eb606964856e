//! The record of each job's last run, and whether it still holds.
//!
//! Files are compared by their contents, never by their times.

mod baseline;
mod command;
mod jobs;
mod program;
mod reason;
mod record;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use command::{Digests, Receipt};
pub use program::Program;
pub use reason::{Inputs, Reason, in_words};
pub use record::{BuiltOn, Products, Record, State};

use crate::config::{COMMAND_LOG, StageConfig, is_cosmetic};
use crate::job::{Job, folder_of_jobs};
use crate::results::Results;
use crate::snapshot::{Pins, Store};
use crate::storage::contents::digest_at;
use crate::storage::output_set::OutputSet;
use crate::storage::sealed::Format;
use crate::storage::{Digest, atomic, digest, digest_of_file, lock, names_in, remove_if_present};
use crate::study::Study;

const RECORD: Format = Format { kind: "record", version: 1 };
const LEDGER: &str = "ledger";
const STALE_MARK: &str = "STALE.txt";

pub struct Cache<'a> {
    study: &'a Study,
    pub program: Program,
    files: Mutex<Hashed>,
}

/// Each of the user's files is hashed once, when a stage first asks.
type Hashed = BTreeMap<PathBuf, Arc<OnceLock<Option<Digest>>>>;

impl<'a> Cache<'a> {
    pub fn open(study: &'a Study) -> Result<Self> {
        Ok(Self { study, program: Program::new(&study.cache())?, files: Mutex::default() })
    }

    pub fn inputs(&self, stage: &StageConfig) -> Inputs {
        self.inputs_of(Job::of_stage(stage))
    }

    pub fn inputs_of(&self, job: Job) -> Inputs {
        let (config, stage) = (&self.study.config, job.stage);
        let (mut settings, datasets): (_, Vec<_>) = match job.variant {
            Some(variant) => (
                stage.settings_of(variant, &config.datasets),
                variant.split_with.iter().map(|name| &config.datasets[name]).collect(),
            ),
            None => (stage.settings.clone(), config.datasets_of(stage).collect()),
        };
        settings.retain(|key, _| job.fold.is_none() || !is_cosmetic(key));
        let data = datasets.iter().flat_map(|data| data.files()).map(|(_, path)| path);
        let read = stage.command.iter().flat_map(|command| command.read(&self.study.folder));
        let hashed = |path: &Path| (path.display().to_string(), self.data_digest(path));
        Inputs { settings, files: data.chain(read.map(PathBuf::as_path)).map(hashed).collect() }
    }

    pub fn data_digest(&self, path: &Path) -> Option<Digest> {
        let slot = Arc::clone(self.hashed().entry(path.to_owned()).or_default());
        slot.get_or_init(|| digest_at(&self.study.folder.join(path)).ok()).clone()
    }

    /// Call this when a command may have written them, before any stage reads them.
    pub fn forget_digests(&self, paths: &[PathBuf]) {
        paths.iter().for_each(|path| _ = self.hashed().remove(path));
    }

    fn hashed(&self) -> MutexGuard<'_, Hashed> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state of every stage, in the order of the config.
    pub fn states(&self) -> Result<Vec<State>> {
        self.states_counting(|_| true)
    }

    /// The state of every stage, ignoring the reasons for which `count` is false.
    pub fn states_counting(&self, count: impl Fn(&Reason) -> bool) -> Result<Vec<State>> {
        self.states_in_turn(self.study.config.parents_first(), count)
    }

    /// Like [`states`](Self::states), where any but the `planned` stages count as never run.
    pub fn states_of(&self, planned: &[usize]) -> Result<Vec<State>> {
        self.states_in_turn(planned, |_| true)
    }

    fn states_in_turn(
        &self,
        planned: &[usize],
        count: impl Fn(&Reason) -> bool,
    ) -> Result<Vec<State>> {
        let config = &self.study.config;
        let own: Vec<_> =
            planned.par_iter().map(|&index| self.state(&config.stages[index])).collect();
        let mut states =
            vec![State { record: None, reasons: vec![Reason::NeverRun] }; config.stages.len()];
        for (&index, state) in planned.iter().zip(own) {
            states[index] = state?;
            states[index].reasons.retain(&count);
            for parent in config.stages[index].needs() {
                let [state, parent_state] = states.get_disjoint_mut([index, parent])?;
                state.check_parent(&config.stages[parent].name, parent_state);
            }
        }
        Ok(states)
    }

    /// A stage's state by itself. [`State::check_parent`] adds what depends on its parent.
    pub fn state(&self, stage: &StageConfig) -> Result<State> {
        let job = Job::of_stage(stage);
        let has_failed = self.stale_mark(&stage.name).exists();
        let Some(record) = self.read::<Results>(job) else {
            let reason = if has_failed { Reason::Failed } else { Reason::NeverRun };
            return Ok(State { record: None, reasons: vec![reason] });
        };
        let has_pins = !record.results.pins.is_empty();
        let pinned = if has_pins { Store(&self.study.snapshots).pins(stage) } else { Pins::new() };
        let mut reasons = self.reasons(job, &record, &pinned)?;
        reasons.retain(|reason| !(has_failed && *reason == Reason::Unfinished));
        reasons.extend(has_failed.then_some(Reason::Failed));
        Ok(State { record: Some(record), reasons })
    }

    /// The record of a variant or a fold, if it is current.
    pub fn reusable<T: DeserializeOwned + AsRef<Pins>>(
        &self,
        job: Job,
        built_on: &BuiltOn,
        pinned: &Pins,
    ) -> Result<Option<Record<T>>> {
        let Some(record) = self.read(job) else { return Ok(None) };
        let is_current =
            record.built_on == *built_on && self.reasons(job, &record, pinned)?.is_empty();
        Ok(is_current.then_some(record))
    }

    fn read<T: DeserializeOwned>(&self, job: Job) -> Option<Record<T>> {
        let file = fs::read(self.file(&job.stem(), "record")).ok()?;
        postcard::from_bytes(RECORD.open(&file).ok()?).ok()
    }

    fn reasons<T: AsRef<Pins>>(
        &self,
        job: Job,
        record: &Record<T>,
        pinned: &Pins,
    ) -> Result<Vec<Reason>> {
        let (stage, now) = (job.stage.name.as_str(), self.inputs_of(job));
        let mut reasons = match &job.stage.command {
            Some(command) => self.command_reasons((stage, command), &now, record),
            None => now.changes_since(&record.inputs),
        };
        reasons.extend((record.program != *self.program.digest()?).then_some(Reason::Program));
        let differs = |(key, ran_at)| pinned.get(key).is_some_and(|pin| pin != ran_at);
        reasons.extend(record.results.as_ref().iter().any(differs).then_some(Reason::Pins));
        let receipt = Receipt::file(stage);
        let outputs = record.outputs.iter().filter(|(name, _)| **name != receipt);
        for reason in outputs.filter_map(|(name, digest)| self.check_output(name, digest)) {
            // A command's output may stand among the stage's own.
            reasons.extend(
                Some(reason)
                    .filter(|reason| job.stage.command.is_none() || !reasons.contains(reason)),
            );
        }
        Ok(reasons)
    }

    pub fn check_output(&self, name: &str, expected: &Digest) -> Option<Reason> {
        let path = self.study.out.join(name);
        let shown = || path.display().to_string();
        match digest_of_file(&path) {
            Ok(digest) if digest == *expected => None,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Some(Reason::OutputMissing(shown()))
            }
            _ => Some(Reason::OutputAltered(shown())),
        }
    }

    /// Writes a run's outputs, then its record, so that a record never vouches for half a run.
    pub fn store<T: Serialize>(
        &self,
        job: Job,
        built_on: BuiltOn,
        results: T,
        Products { files, kept: mut outputs }: Products,
    ) -> Result<Record<T>> {
        // A stage's ledger lists the files of its variants too.
        let shared = self.output_set(&job.stage.name).ledger;
        self.output_set(&job.stem()).replace_among(&files, outputs.keys(), &shared)?;
        outputs.extend(files.iter().map(|(name, bytes)| (name.clone(), digest(bytes))));
        let (program, inputs) = (self.program.digest()?.clone(), self.inputs_of(job));
        let record = Record { program, inputs, built_on, outputs, results };
        atomic::write(&self.file(&job.stem(), "record"), &RECORD.seal(postcard::to_vec(&record)?))?;
        if job.is_stage() {
            self.forget_jobs(&job.stage.name, &job.stage.variants)?;
            remove_if_present(&self.stale_mark(&job.stage.name))?;
        }
        Ok(record)
    }

    /// Leaves a warning beside the outputs of an earlier run.
    pub fn mark_stale(&self, stage: &str, error: &str) -> Result<()> {
        let text = format!("These outputs are stale. The last run of {stage} failed:\n\n{error}\n");
        atomic::write(&self.stale_mark(stage), text.as_bytes())
    }

    /// Removes what was written for a stage that the config no longer has.
    pub fn forget(&self, stage: &str) -> Result<()> {
        remove_if_present(&self.file(stage, "record"))?;
        remove_if_present(&self.file(stage, baseline::EXTENSION))?;
        remove_if_present(&self.stale_mark(stage))?;
        remove_if_present(&self.study.out.join(stage).join(COMMAND_LOG))?;
        remove_if_present(&self.study.cache().join(folder_of_jobs(stage)).join(lock::FILE))?;
        self.forget_jobs(stage, &[])?;
        self.output_set(stage).replace(&[])
    }

    /// The outputs of a stage, or of the study as a whole.
    pub fn output_set(&self, owner: &str) -> OutputSet<'a> {
        OutputSet { folder: &self.study.out, ledger: self.file(owner, LEDGER) }
    }

    /// Every file that the program has written under `out/`, and the marks that it may leave there.
    pub fn outputs(&self) -> Vec<PathBuf> {
        let files = names_in(&self.study.cache());
        let owners = files.iter().filter_map(|file| file.strip_suffix(LEDGER)?.strip_suffix('.'));
        let marks = self.study.config.stage_names().map(|stage| self.stale_mark(stage));
        owners.flat_map(|owner| self.output_set(owner).paths()).chain(marks).collect()
    }

    pub fn file(&self, owner: &str, extension: &str) -> PathBuf {
        self.study.cache().join(format!("{owner}.{extension}"))
    }

    fn stale_mark(&self, stage: &str) -> PathBuf {
        self.study.out.join(stage).join(STALE_MARK)
    }
}
