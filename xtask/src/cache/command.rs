//! What a command last read and wrote.
//!
//! This stands apart from the stage's record, which another release cannot use. So an upgrade reads a
//! command's results again, and does not repeat hours of its work.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cache, Inputs, Reason, Record};
use crate::config::{CommandConfig, Invocation};
use crate::snapshot::SettingChange;
use crate::storage::{Digest, digest};
use crate::study::CACHE;

/// By path as written.
pub type Digests = BTreeMap<PathBuf, Digest>;

/// It is removed before the command starts, so one that fails or is killed leaves none.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub run: Invocation,
    pub inputs: Digests,
    pub outputs: Digests,
}

impl Receipt {
    /// Its name under `out/`.
    pub fn file(stage: &str) -> String {
        format!("{CACHE}/{stage}.receipt")
    }
}

impl Cache<'_> {
    /// A command's receipt, and the hash of that file.
    pub fn receipt(&self, stage: &str) -> Option<(Receipt, Digest)> {
        let json = fs::read(self.study.out.join(Receipt::file(stage))).ok()?;
        Some((serde_json::from_slice(&json).ok()?, digest(&json)))
    }

    /// How a command's settings and files differ from those of its `record`.
    pub(super) fn command_reasons<T>(
        &self,
        (stage, command): (&str, &CommandConfig),
        now: &Inputs,
        record: &Record<T>,
    ) -> Vec<Reason> {
        let then = &record.inputs;
        let settings = SettingChange::between(&then.settings, &now.settings);
        // A script that has gone shows in no setting.
        let gone =
            then.files.keys().filter(|path| settings.is_empty() && !now.files.contains_key(*path));
        let gone: Vec<_> = gone.cloned().map(Reason::InputMissing).collect();
        let inputs = now.files.iter().filter_map(|(path, digest)| match digest {
            None => Some(Reason::InputMissing(path.clone())),
            Some(_) => (then.files.get(path)? != digest).then(|| Reason::Input(path.clone())),
        });
        let mut reasons: Vec<_> =
            settings.into_iter().map(Reason::Setting).chain(inputs).chain(gone).collect();

        let is_its_own = |(_, digest): &(Receipt, Digest)| {
            record.outputs.get(&Receipt::file(stage)) == Some(digest)
        };
        let Some((receipt, _)) = self.receipt(stage).filter(is_its_own) else {
            reasons.insert(0, Reason::Unfinished);
            return reasons;
        };
        let shown = |path: &Path| path.display().to_string();
        reasons.extend(command.outputs.iter().filter_map(|path| {
            let written = receipt.outputs.get(path)?;
            match self.data_digest(path) {
                None => Some(Reason::OutputMissing(shown(path))),
                Some(now) => (now != *written).then(|| Reason::OutputAltered(shown(path))),
            }
        }));
        reasons
    }
}
