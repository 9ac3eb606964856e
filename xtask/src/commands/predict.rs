//! `predict`: a stage's saved model, applied to new rows.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ridgebook_data::CsvWriter;
use ridgebook_experiments::Predicted;

use super::Exit;
use crate::cache::{Cache, in_words};
use crate::config::{StageConfig, Task, Variant};
use crate::job::Job;
use crate::names;
use crate::publish::gallery;
use crate::results::fit_name;
use crate::run::model_file;
use crate::saved_model::SavedModel;
use crate::storage::atomic::{PendingFile, cannot_write};
use crate::storage::{read_if_present, resolve};
use crate::study::Study;
use crate::terminal::progress::Display;
use crate::terminal::sink::Sink;
use crate::terminal::{counted, say, tell};

#[derive(clap::Args)]
pub struct Predict {
    /// The stage whose model to use; STAGE.VARIANT for one of several
    stage: String,
    /// The rows to predict; columns are matched by name
    input: PathBuf,
    /// The CSV file to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Leave out the 95% prediction intervals, which is faster
    #[arg(long)]
    no_intervals: bool,
}

impl Predict {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let (stage, variant) = self.fit(study)?;
        let is_stdout = ["-", "/dev/stdout"].iter().any(|name| self.output.as_os_str() == *name);
        if !is_stdout {
            self.check_output(study)?;
        }
        let model = current_model(study, stage, variant)?.model;
        let options = &study.config.datasets[&variant.dataset].spec.read;
        let predict = |file: &mut (dyn Write + Send), is_file: bool| {
            let progress = Display::default().track(&self.stage);
            let mut writer = BufWriter::new(Sink::new(file));
            let intervals = !self.no_intervals;
            // Only Excel needs the byte-order mark. It would confuse a program at the end of a pipe.
            let mut classes = model.encoder.target.classes().into_iter().flatten();
            let csv = match (is_file, classes.all(|name| name.is_ascii())) {
                (true, true) => CsvWriter::new(&mut writer),
                _ => CsvWriter::new(&mut writer).with_mark(is_file),
            };
            let predicted = model.predict_file(&self.input, options, csv, intervals, &progress);
            let flushed = writer.flush();
            writer.get_mut().check().with_context(|| cannot_write(&self.output))?;
            if writer.get_ref().is_closed() {
                return Ok(None);
            }
            flushed?;
            anyhow::Ok(Some(predicted?))
        };
        let predicted = if is_stdout {
            predict(&mut io::stdout(), false)?
        } else if fs::metadata(&self.output).is_ok_and(|output| !output.is_file()) {
            // A pipe or a device cannot be replaced.
            predict(
                &mut File::create(&self.output).with_context(|| cannot_write(&self.output))?,
                false,
            )?
        } else {
            let pending = PendingFile::new(&resolve(&self.output))?;
            let predicted = predict(&mut pending.file(), true)?;
            pending.commit()?;
            predicted
        };
        let Some(Predicted { rows, read }) = predicted else { return Ok(Exit::Matches) };
        let mut lines = vec![read];
        if model.is_approximate() {
            lines.push("The model is approximate.".to_owned());
        }
        if !(self.no_intervals || model.has_intervals() || model.is_classifier()) {
            lines.push(
                "The model has no intervals; a `fit`, `sweep` or `ridge` with `diagnostics = true` has."
                    .to_owned(),
            );
        }
        if is_stdout {
            tell!("{}", lines.join("\n"));
        } else {
            lines.push(format!(
                "Wrote {} to {}",
                counted(rows, "prediction"),
                self.output.display()
            ));
            say!("{}", lines.join("\n"));
        }
        Ok(Exit::Matches)
    }

    fn fit<'a>(&self, study: &'a Study) -> Result<(&'a StageConfig, &'a Variant)> {
        let name = self.stage.split('.').next().unwrap_or_default();
        let stage = &study.config.stages[study.config.stage_named(name)?];
        ensure!(
            matches!(stage.task, Task::Fit(_)),
            "{name} is a `{}` stage, which saves no model; name a stage that fits one",
            stage.task.name()
        );
        let fits: Vec<_> =
            stage.variants.iter().map(|variant| fit_name(name, variant.name.as_deref())).collect();
        match fits.iter().position(|fit| *fit == self.stage) {
            Some(index) => Ok((stage, &stage.variants[index])),
            None if self.stage == name => {
                bail!("{name} compares variants; choose from `{}`", fits.join("`, `"))
            }
            None => bail!(
                "no model is called `{}`; {}",
                self.stage,
                names::suggest(&self.stage, fits.iter().map(String::as_str))
            ),
        }
    }

    fn check_output(&self, study: &Study) -> Result<()> {
        let (output, place) = (self.output.display(), resolve(&self.output));
        ensure!(
            resolve(&self.input) != place,
            "{output} is the input; name another file with --output"
        );
        ensure!(
            !self.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("xlsx")),
            "predictions are written as CSV, which a spreadsheet opens; end {output} in .csv"
        );
        ensure!(
            !is_part_of(study, &place)?,
            "{output} is part of the study; name another file with --output"
        );
        ensure!(
            !is_model_or_snapshot(&place),
            "{output} is a saved model or a snapshot; name another file with --output"
        );
        Ok(())
    }
}

/// Whether the study reads this file or the program writes it. `place` is resolved.
fn is_part_of(study: &Study, place: &Path) -> Result<bool> {
    let config = &study.config;
    let data = config.datasets.values().flat_map(|dataset| dataset.files()).map(|(_, path)| path);
    let cited = config.claims.iter().flat_map(|claim| &claim.data).chain(&config.prose.data);
    let texts = cited.chain(&config.prose.files).map(PathBuf::as_path);
    let models = config.stages.iter().flat_map(|stage| {
        stage.variants.iter().map(|variant| model_file(&stage.name, variant.name.as_deref()))
    });
    let mut paths = (data.chain(texts).map(|path| study.folder.join(path)))
        .chain(models.map(|file| study.out.join(file)))
        .chain(Cache::open(study)?.outputs())
        .chain(gallery::files(study))
        .chain([study.config_path.clone(), study.cache(), study.snapshots.clone()]);
    Ok(paths.any(|path| place.starts_with(resolve(&path))))
}

/// Knows these by their headers, so that a copy or another study's is safe too.
fn is_model_or_snapshot(path: &Path) -> bool {
    let mut start = Vec::new();
    // Reading a named pipe would block.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    }
    let start = String::from_utf8_lossy(&start);
    start.starts_with("ridgebook model, format") || start.contains("ridgebook snapshot, format")
}

fn current_model(study: &Study, stage: &StageConfig, variant: &Variant) -> Result<SavedModel> {
    let (name, cache) = (stage.name.as_str(), Cache::open(study)?);
    let (file, refit) =
        (model_file(name, variant.name.as_deref()), study.command("reproduce", [name]));
    let path = study.out.join(&file);
    let Some(bytes) = read_if_present(&path)? else {
        bail!("{name} has no fitted model yet; run `{refit}` first");
    };
    let saved = SavedModel::open(&bytes, &path, &refit)?;
    let reasons = saved.outdated_by(&cache.inputs_of(Job::of_variant(stage, variant)));
    ensure!(
        // Up to release 0.2.0, the model of a variant noted the inputs of its whole stage.
        reasons.is_empty() || saved.outdated_by(&cache.inputs(stage)).is_empty(),
        "the model of {name} is stale: {}; run `{refit}` first",
        in_words(&reasons)
    );
    Ok(saved)
}
