//! Runs a command unless its receipt still holds, and checks what it leaves.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use ridgebook_experiments::Progress;

use super::child;
use crate::cache::{Cache, Digests, Receipt};
use crate::config::{COMMAND_LOG, CommandConfig};
use crate::run::StageRun;
use crate::storage::atomic::{cannot_write, folder_of};
use crate::storage::contents::{digest_at, files_at};
use crate::storage::{create_folder, remove_if_present};

/// How much of a failed command's output an error shows, from its end.
const SHOWN_LINES: usize = 40;
const SHOWN_BYTES: u64 = 16 << 10;

impl StageRun<'_> {
    pub(super) fn execute(
        &self,
        command: &CommandConfig,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Receipt> {
        let (study, name) = (self.runner.study, &self.config.name);
        for dataset in command.splits.keys() {
            self.runner.datasets.write_own_split(dataset)?;
        }
        let inputs = self.inputs(command, cache)?;
        cache.forget_digests(&command.outputs);
        let outputs = || {
            let hashed = |path: &PathBuf| Some((path.clone(), cache.data_digest(path)?));
            command.outputs.iter().filter_map(hashed).collect::<Digests>()
        };
        if let Some((last, _)) = cache.receipt(name).filter(|_| self.reuses)
            && (&last.run, &last.inputs) == (&command.run, &inputs)
            && command.outputs.iter().all(|path| last.outputs.contains_key(path))
            && last.outputs == outputs()
        {
            self.runner.display.tell(&format!(
                "{name}: the command is up to date, so its results are only read again"
            ));
            return Ok(last);
        }

        remove_if_present(&study.out.join(Receipt::file(name)))?;
        let log = study.out.join(name).join(COMMAND_LOG);
        let places: Vec<_> = command.outputs.iter().map(|path| study.folder.join(path)).collect();
        for place in places.iter().chain([&log]) {
            create_folder(folder_of(place)).with_context(|| cannot_write(place))?;
        }
        let file = File::create(&log).with_context(|| cannot_write(&log))?;
        let _memory = command.memory.map(|bytes| self.runner.budget.reserve(bytes));
        let earlier: Vec<_> = places.iter().map(|place| Backdated::all_at(place)).collect();
        progress.advance("running its command", 0, 1);
        let ended = child::run(&command.run, folder_of(&study.config_path), file);
        let status = ended.map_err(|error| {
            self.fault("run", format!("could not start `{}`: {error}", command.run))
        })?;
        ensure!(
            status.success(),
            "stage {name}: `{}` failed with {status}{}",
            command.run,
            printed(&log)
        );

        cache.forget_digests(&command.outputs);
        let outputs = outputs();
        for ((path, place), earlier) in command.outputs.iter().zip(&places).zip(&earlier) {
            let is_old = !earlier.is_empty()
                && earlier.iter().all(Backdated::is_untouched)
                && files_at(place).is_ok_and(|now| now.len() == earlier.len());
            if is_old || !outputs.contains_key(path) {
                let anew = if is_old { " anew; write or touch it in every run" } else { "" };
                bail!(
                    "stage {name}: `{}` did not write {}{anew}{}",
                    command.run,
                    path.display(),
                    printed(&log)
                );
            }
        }
        self.inputs(command, cache)?;
        Ok(Receipt { run: command.run.clone(), inputs, outputs })
    }

    /// The hashes of a command's inputs, which must be as this run first found them.
    fn inputs(&self, command: &CommandConfig, cache: &Cache) -> Result<Digests> {
        let folder = &self.runner.study.folder;
        let hash = |path: &PathBuf| {
            digest_at(&folder.join(path)).map_err(|error| {
                let is_pattern = path.to_string_lossy().contains(['*', '?']);
                let advice =
                    if is_pattern { "; name files or a folder, without wildcards" } else { "" };
                self.fault(
                    "inputs",
                    format!("could not read the input {}: {error}{advice}", path.display()),
                )
            })
        };
        let mut digests = Digests::new();
        for path in command.read(folder) {
            let (first, now) = (cache.data_digest(path), hash(path)?);
            ensure!(
                first.as_ref() == Some(&now),
                "stage {}: the input {} changed while the study ran; run it again, and let no command write to its inputs",
                self.config.name,
                path.display()
            );
            digests.insert(path.clone(), now);
        }
        for path in command.splits.values() {
            digests.insert(path.clone(), hash(path)?);
        }
        Ok(digests)
    }
}

/// An earlier output whose time is set far back while the command runs, so that even a coarse clock
/// shows whether it is written again. Deleting it would show that too, but lose it if the command fails.
struct Backdated {
    path: PathBuf,
    was: SystemTime,
}

impl Backdated {
    /// The start of 2000, which every file system can store.
    const AGE: Duration = Duration::from_secs(946_684_800);

    /// A link is left alone, since its file may be another stage's.
    fn all_at(place: &Path) -> Vec<Self> {
        let backdate = |path: PathBuf| {
            let was =
                path.symlink_metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
            set_time(&path, SystemTime::UNIX_EPOCH + Self::AGE).map(|()| Self { path, was })
        };
        let files = files_at(place).ok().filter(|_| !place.is_symlink());
        files.into_iter().flatten().filter_map(backdate).collect()
    }

    fn is_untouched(&self) -> bool {
        let now = self.path.metadata().and_then(|file| file.modified());
        now.is_ok_and(|now| now == SystemTime::UNIX_EPOCH + Self::AGE)
    }
}

impl Drop for Backdated {
    fn drop(&mut self) {
        if self.is_untouched() {
            set_time(&self.path, self.was);
        }
    }
}

fn set_time(path: &Path, time: SystemTime) -> Option<()> {
    File::options().write(true).open(path).and_then(|file| file.set_modified(time)).ok()
}

/// The end of a command's output, to follow an error.
fn printed(log: &Path) -> String {
    let mut bytes = Vec::new();
    // A log that cannot be read shows as empty, beside an error that matters more.
    let _ = File::open(log).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
        file.read_to_end(&mut bytes)
    });
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.trim_end().lines().collect();
    // A progress bar redraws its line after each carriage return.
    let shown = |line: &&str| format!("\n  | {}", line.rsplit('\r').next().unwrap_or(line));
    match lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(shown).collect::<String>() {
        end if end.is_empty() => ". It printed nothing.".to_owned(),
        end => format!(". Its output, in {}, ends:{end}", log.display()),
    }
}
