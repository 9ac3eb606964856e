//! The record of each stage's last run, and whether it still holds.
//!
//! Files are compared by their contents, never by their times.

mod baseline;
mod program;
mod reason;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use ridgebook_experiments::settings::Selection;
use serde::{Deserialize, Serialize};

pub use program::Program;
pub use reason::{Inputs, Reason, in_words};

use crate::config::StageConfig;
use crate::results::Results;
use crate::snapshot::{Snapshot, Store};
use crate::storage::output_set::{Output, OutputSet};
use crate::storage::sealed::Format;
use crate::storage::{Digest, atomic, digest, digest_of_file, names_in, remove_if_present};
use crate::study::Study;

const RECORD: Format = Format { kind: "record", version: 1 };
const LEDGER: &str = "ledger";
const STALE_MARK: &str = "STALE.txt";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    // These two stay first, since later releases read them: see `baseline`.
    program: Digest,
    pub inputs: Inputs,
    /// What it took over from the stage that it builds on.
    #[serde(with = "crate::results::as_json")]
    inherited: Option<Selection>,
    /// By name under `out/`.
    pub outputs: BTreeMap<String, Digest>,
    pub results: Results,
}

/// A stage's last run, and what keeps it from being current.
#[derive(Debug, Clone)]
pub struct State {
    pub record: Option<Record>,
    pub reasons: Vec<Reason>,
}

pub struct Cache<'a> {
    study: &'a Study,
    pub program: Program,
    /// Each data file is hashed once, when a stage first asks.
    files: BTreeMap<&'a Path, OnceLock<Option<Digest>>>,
}

impl Record {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(&self.results, &self.inputs.settings)
    }
}

impl State {
    pub fn current(&self) -> Option<&Record> {
        self.record.as_ref().filter(|_| self.reasons.is_empty())
    }

    /// Marks the stage as stale if its parent is, or if its parent has selected other values since.
    pub fn check_parent(&mut self, parent_name: &str, parent: &Self) {
        let Some(record) = &self.record else { return };
        // A parent that only writes its outputs again selects the same values. A changed program
        // is among this stage's own reasons already.
        let harmless = |reason: &Reason| {
            matches!(reason, Reason::OutputMissing(_) | Reason::OutputAltered(_) | Reason::Program)
        };
        let selection = parent.record.as_ref().and_then(|record| record.results.selection());
        if !parent.reasons.iter().all(harmless) || selection != record.inherited.as_ref() {
            self.reasons.push(Reason::Parent(parent_name.to_owned()));
        }
    }
}

impl<'a> Cache<'a> {
    pub fn open(study: &'a Study) -> Result<Self> {
        let files = study.config.datasets.values().flat_map(|dataset| dataset.files());
        let files = files.map(|(_, path)| (path, OnceLock::new())).collect();
        Ok(Self { study, program: Program::new(&study.cache())?, files })
    }

    pub fn inputs(&self, stage: &StageConfig) -> Inputs {
        let files = self.study.config.datasets_of(stage).flat_map(|dataset| dataset.files());
        let hashed =
            |(_, path): (_, &Path)| (path.display().to_string(), self.data_digest(path).cloned());
        Inputs { settings: stage.settings.clone(), files: files.map(hashed).collect() }
    }

    pub fn data_digest(&self, path: &Path) -> Option<&Digest> {
        self.files[path].get_or_init(|| digest_of_file(&self.study.folder.join(path)).ok()).as_ref()
    }

    /// The state of every stage, in the order of the config.
    pub fn states(&self) -> Result<Vec<State>> {
        self.states_counting(|_| true)
    }

    /// The state of every stage, ignoring the reasons for which `count` is false.
    pub fn states_counting(&self, count: impl Fn(&Reason) -> bool) -> Result<Vec<State>> {
        let config = &self.study.config;
        let mut states: Vec<_> =
            config.stages.iter().map(|stage| self.state(stage)).collect::<Result<_>>()?;
        for index in config.parents_first() {
            states[index].reasons.retain(&count);
            if let Some(parent) = config.stages[index].parent {
                let [state, parent_state] = states.get_disjoint_mut([index, parent])?;
                state.check_parent(&config.stages[parent].name, parent_state);
            }
        }
        Ok(states)
    }

    /// A stage's state by itself. [`State::check_parent`] adds what depends on its parent.
    pub fn state(&self, stage: &StageConfig) -> Result<State> {
        let file = fs::read(self.file(&stage.name, "record")).unwrap_or_default();
        let record =
            RECORD.open(&file).ok().and_then(|bytes| postcard::from_bytes::<Record>(bytes).ok());
        let Some(record) = record else {
            return Ok(State { record: None, reasons: vec![Reason::NeverRun] });
        };
        let mut reasons = self.inputs(stage).changes_since(&record.inputs);
        reasons.extend((record.program != *self.program.digest()?).then_some(Reason::Program));
        reasons.extend(self.stale_mark(&stage.name).exists().then_some(Reason::Failed));
        if !record.results.pins.is_empty() {
            let pinned = Store(&self.study.snapshots).pins(stage);
            let differs = |(key, ran_at)| pinned.get(key).is_some_and(|pin| pin != ran_at);
            reasons.extend(record.results.pins.iter().any(differs).then_some(Reason::Pins));
        }
        reasons.extend(
            record.outputs.iter().filter_map(|(name, digest)| self.check_output(name, digest)),
        );
        Ok(State { record: Some(record), reasons })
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
    pub fn store(
        &self,
        stage: &StageConfig,
        inherited: Option<&Selection>,
        results: Results,
        outputs: &[Output],
    ) -> Result<Record> {
        self.output_set(&stage.name).replace(outputs)?;
        let record = Record {
            inputs: self.inputs(stage),
            inherited: inherited.cloned(),
            outputs: outputs.iter().map(|(name, bytes)| (name.clone(), digest(bytes))).collect(),
            results,
            program: self.program.digest()?.clone(),
        };
        atomic::write(
            &self.file(&stage.name, "record"),
            &RECORD.seal(postcard::to_stdvec(&record)?),
        )?;
        remove_if_present(&self.stale_mark(&stage.name))?;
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
