//! What gave the rows of a snapshot that another release wrote.
//!
//! A snapshot hashes the rows as loaded, so an edited file and a release that reads or splits the
//! same file differently look alike in it. A record hashes the files themselves. So before a
//! record is replaced, what it says about the snapshot's rows is kept.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Cache, Inputs, RECORD};
use crate::config::StageConfig;
use crate::snapshot::{RELEASE, Snapshot};
use crate::storage::{Digest, atomic};

pub(super) const EXTENSION: &str = "baseline";

/// The last run of a stage that loaded the rows of its snapshot.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    pub program: Digest,
    pub inputs: Inputs,
    rows: Vec<Digest>,
}

impl Cache<'_> {
    /// Call this before the stage runs again.
    pub fn keep_baseline(&self, stage: &StageConfig, snapshot: &Snapshot) -> Result<()> {
        if snapshot.release == RELEASE {
            return Ok(());
        }
        let file = fs::read(self.file(&stage.name, "record")).unwrap_or_default();
        // Every release starts a record with these two fields. The layout of the rest may differ,
        // but it holds the rows' hashes as text.
        let start = RECORD.open(&file).ok().and_then(|bytes| postcard::take_from_bytes(bytes).ok());
        let Some(((program, inputs), rest)) = start else { return Ok(()) };
        let (rest, rows) = (String::from_utf8_lossy(rest), snapshot.row_digests());
        if rows.is_empty() || !rows.iter().all(|digest| rest.contains(digest)) {
            return Ok(());
        }
        let baseline = serde_json::to_vec(&Baseline { program, inputs, rows })?;
        atomic::write(&self.file(&stage.name, EXTENSION), &baseline)
    }

    /// The stage's baseline, if it is that of these `rows`.
    pub fn baseline(&self, stage: &str, rows: &[Digest]) -> Option<Baseline> {
        let json = fs::read(self.file(stage, EXTENSION)).ok()?;
        serde_json::from_slice(&json).ok().filter(|baseline: &Baseline| baseline.rows == rows)
    }
}
