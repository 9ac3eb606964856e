//! The records of a stage's variants and folds, which have a folder of their own.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use super::{Cache, LEDGER};
use crate::config::Variant;
use crate::job::folder_of_jobs;
use crate::results::fit_name;
use crate::storage::{names_in, remove_if_present};

impl Cache<'_> {
    /// Removes what was written for all variants but the `kept` ones, and for their folds.
    pub(super) fn forget_jobs(&self, stage: &str, kept: &[Variant]) -> Result<()> {
        let kept: BTreeSet<_> =
            kept.iter().map(|variant| fit_name(stage, variant.name.as_deref())).collect();
        let name = folder_of_jobs(stage);
        let folder = self.study.cache().join(&name);
        for file in names_in(&folder) {
            let Some((job, extension)) = file.rsplit_once('.') else { continue };
            // What starts with a dot is a file that another process is writing.
            if file.starts_with('.') || kept.contains(job.split('@').next().unwrap_or(job)) {
                continue;
            }
            match extension {
                LEDGER => self.output_set(&format!("{name}/{job}")).replace(&[])?,
                _ => remove_if_present(&folder.join(&file))?,
            }
        }
        if kept.is_empty() {
            // This fails, as it should, while the folder holds anything else.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}
