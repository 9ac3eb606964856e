//! The job of a `command` stage: it runs the user's program, and takes in what that wrote.

mod child;
mod execute;
mod images;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use ridgebook_experiments::Progress;
use ridgebook_experiments::command::{Scored, own_headlines, read_numbers};
use ridgebook_render::{Drawn, OwnStep, describe_command};

use super::{StageRun, outputs};
use crate::cache::{Products, Receipt, Record};
use crate::config::CommandConfig;
use crate::job::{Job, folder_of_jobs};
use crate::results::{FitSummary, FoldResults, Results};
use crate::snapshot::{Pins, row_digests};
use crate::storage::lock::Lock;
use crate::storage::{digest, same_file};

const NUMBERS_BYTES: u64 = 16 << 20;

impl StageRun<'_> {
    /// Without a cache it starts nothing, and reads the command's files as they stand.
    pub(super) fn command(
        &self,
        command: &CommandConfig,
        progress: &dyn Progress,
    ) -> Result<Record> {
        let (job, study) = (Job::of_stage(self.config), self.runner.study);
        let (mut _lock, mut files) = (None, Vec::new());
        let mut summary = FitSummary::default();
        if let Some(cache) = self.runner.cache {
            // Two fits of one job write the same files whole. Two runs of a command would mix theirs.
            _lock = Some(Lock::to_write(&study.cache().join(folder_of_jobs(&self.config.name)))?);
            let receipt = self.execute(command, cache, progress)?;
            files.push((Receipt::file(&self.config.name), serde_json::to_vec(&receipt)?));
        }
        let mut numbers = match &command.numbers {
            Some(path) => self.take_in("numbers", path, NUMBERS_BYTES, read_numbers)?,
            None => Default::default(),
        };
        summary.headlines = own_headlines(&numbers);
        let scored = command.predictions.as_ref().map(|(path, _)| self.score(path, &mut summary));
        let scored = scored.transpose()?;
        if let Some(scored) = &scored {
            let (scores, unseen) = (scored.numbers(), postcard::to_vec(&scored.unseen)?);
            if let Some((taken, _)) = scores.0.iter().find(|(key, _)| numbers.find(key).is_some()) {
                bail!(self.fault(
                    "numbers",
                    format!("the scores stand under `{taken}`; give your own number another name")
                ));
            }
            numbers.0.splice(..0, scores.0);
            summary.headlines.splice(..0, scored.headlines());
            summary.notes.clone_from(&scored.notes);
            summary.fingerprint = digest(&unseen);
            files.push((outputs::unseen_file(job), unseen));
        }

        let (figures, images) = self.images(command, &mut summary.notes)?.into_iter().unzip();
        let shown = |path: &PathBuf| path.display().to_string();
        let inputs = command.read(&study.folder).chain(command.splits.values());
        let step = OwnStep {
            command: &command.run.to_string(),
            inputs: inputs.map(shown).collect(),
            outputs: command.outputs.iter().map(shown).collect(),
            scored: scored.as_ref(),
            images,
            notes: &summary.notes,
        };
        let section = describe_command(&step, &summary.headlines, &numbers);
        files.extend(outputs::of_section(
            job,
            Drawn { figures, section },
            &summary.read,
            Vec::new(),
        )?);

        let mut results = Results::of_one(summary, numbers, Pins::new());
        if let Some(cache) = self.runner.cache {
            let files = cache.inputs(self.config).files.into_iter();
            results.inputs = files.filter_map(|(path, digest)| Some((path, digest?))).collect();
        }
        let (name, mut json) = outputs::numbers(job, &results)?;
        let place = study.out.join(&name);
        if command.numbers.as_ref().is_some_and(|own| same_file(&study.folder.join(own), &place)) {
            json = std::fs::read(place)?;
        }
        files.push((name, json));
        self.keep(job, results, Products::from(files))
    }

    fn score(&self, path: &Path, summary: &mut FitSummary) -> Result<Scored> {
        let loaded = self.runner.datasets.of(&self.config.variants[0])?;
        let data = &loaded.data;
        let mut folds = FoldResults::default();
        for all in data.folds.iter() {
            for fold in all.plan.all() {
                folds.rows.extend(row_digests(&all.dataset(fold)?).test);
            }
        }
        (summary.read, summary.rows) = (data.summary.to_string(), folds.digests(&loaded));
        let most = self.runner.study.config.options.memory / 8;
        self.take_in("predictions", path, most, |csv| Scored::new(csv, data))
    }

    /// Reads the file that `key` names, if it has at `most` so many bytes.
    fn take_in<T>(
        &self,
        key: &str,
        path: &Path,
        most: u64,
        read: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T> {
        let (study, mut bytes) = (self.runner.study, Vec::new());
        File::open(study.folder.join(path))
            .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
            .with_context(|| {
                let rerun = study.command("reproduce", [self.config.name.as_str()]);
                format!("could not read {}, which `{rerun}` writes", path.display())
            })?;
        let found = match bytes.len() as u64 > most {
            true => Err(format!("it is over {}; write less into it", ByteSize(most))),
            false => read(&bytes),
        };
        found.map_err(|problem| self.fault(key, format!("{}: {problem}", path.display())))
    }

    fn fault(&self, key: &str, problem: String) -> anyhow::Error {
        let (source, stage) = (&self.runner.study.config.source, self.config);
        source.error_at(stage.place.of(key), format!("stage {}: {problem}", stage.name))
    }
}
