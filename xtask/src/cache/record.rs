//! What a job's last run read and gave.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Inputs, Reason};
use crate::results::Results;
use crate::snapshot::Snapshot;
use crate::storage::Digest;
use crate::storage::output_set::Output;

/// The fingerprint of each stage that a job takes something from, by its name.
pub type BuiltOn = BTreeMap<String, Digest>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record<T = Results> {
    // These two stay first, since later releases read them: see `baseline`.
    pub(super) program: Digest,
    pub inputs: Inputs,
    pub(super) built_on: BuiltOn,
    /// By name under `out/`.
    pub outputs: BTreeMap<String, Digest>,
    pub results: T,
}

/// The files of a job.
#[derive(Default)]
pub struct Products {
    pub files: Vec<Output>,
    /// Those that its variants have written already, with their hashes.
    pub kept: BTreeMap<String, Digest>,
}

/// A stage's last run, and what keeps it from being current.
#[derive(Debug, Clone)]
pub struct State {
    pub record: Option<Record>,
    pub reasons: Vec<Reason>,
}

impl From<Vec<Output>> for Products {
    fn from(files: Vec<Output>) -> Self {
        Self { files, kept: BTreeMap::new() }
    }
}

impl<T> Record<T> {
    /// Results that were computed without a cache.
    pub fn unstored(results: T) -> Self {
        let (built_on, outputs) = Default::default();
        Self { program: Digest::new(), inputs: Inputs::default(), built_on, outputs, results }
    }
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

    pub fn results(&self) -> Option<&Results> {
        self.current().map(|record| &record.results)
    }

    /// Marks the stage as stale if a stage that it builds on is, or has given other results since.
    pub fn check_parent(&mut self, parent_name: &str, parent: &Self) {
        let Some(record) = &self.record else { return };
        // A parent that only writes its outputs again selects the same values. A changed program
        // is among this stage's own reasons already.
        let harmless = |reason: &Reason| {
            matches!(reason, Reason::OutputMissing(_) | Reason::OutputAltered(_) | Reason::Program)
        };
        let now = parent.record.as_ref().map(|record| record.results.fingerprint());
        let is_other =
            record.built_on.get(parent_name).is_some_and(|then| Some(then) != now.as_ref());
        if !parent.reasons.iter().all(harmless) || is_other {
            self.reasons.push(Reason::Parent(parent_name.to_owned()));
        }
    }
}
