//! The images among a command's outputs, which join the stage's figures.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use ridgebook_render::{Figure, image_type};

use crate::config::CommandConfig;
use crate::run::StageRun;
use crate::storage::contents::files_at;
use crate::storage::resolve;
use crate::terminal::counted;

/// The report holds its images, and has to stay small enough to open.
const MOST: usize = 24;
const MOST_BYTES: u64 = 8 << 20;

/// A figure, with its name and the path at which the command wrote it.
type Image = (Figure, (String, String));

impl StageRun<'_> {
    pub(super) fn images(
        &self,
        command: &CommandConfig,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Image>> {
        let study = self.runner.study;
        if self.runner.cache.is_none() {
            return Ok(Vec::new());
        }
        let mut files = Vec::new();
        for output in &command.outputs {
            files.extend(files_at(&study.folder.join(output))?);
        }
        files.retain(|file| image_type(&file.to_string_lossy()).is_some());
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        files.retain(|file| file.metadata().is_ok_and(|file| file.len() <= MOST_BYTES));
        files.truncate(MOST);
        if seen.len() > files.len() {
            notes.push(format!(
                "The report leaves out {}: it shows {MOST} of up to {} each.",
                counted(seen.len() - files.len(), "image"),
                ByteSize(MOST_BYTES)
            ));
        }

        // One that is in the stage's folder already keeps its name. The others are copied there.
        let folder = resolve(&study.out.join(&self.config.name));
        let in_place = |file: &PathBuf| {
            let name = resolve(file).strip_prefix(&folder).ok()?.to_string_lossy().into_owned();
            Some(name.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let mut taken: BTreeSet<_> =
            seen.iter().filter_map(in_place).map(|name| name.to_lowercase()).collect();
        let image = |file: &PathBuf| {
            let name = in_place(file).unwrap_or_else(|| {
                let mut name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                while !taken.insert(name.to_lowercase()) {
                    name.insert(0, '_');
                }
                name
            });
            let bytes =
                fs::read(file).with_context(|| format!("could not read {}", file.display()))?;
            let path = file.strip_prefix(&study.folder).unwrap_or(file).display().to_string();
            Ok((Figure { file: name.clone(), bytes }, (name, path)))
        };
        files.iter().map(image).collect()
    }
}
