//! `predict`: a saved model, applied to new rows.

mod chosen;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ridgebook_data::{Advice, CsvWriter, STANDARD_INPUT};
use ridgebook_experiments::{Extras, Predicted, StageError};

use self::chosen::ChosenModel;
use super::Exit;
use super::read_flags::{ReadFlags, flags};
use crate::cache::Cache;
use crate::publish::gallery;
use crate::run::model_file;
use crate::storage::atomic::{PendingFile, cannot_write};
use crate::storage::resolve;
use crate::study::Study;
use crate::terminal::progress::Display;
use crate::terminal::sink::Sink;
use crate::terminal::{counted, say, tell};

#[derive(clap::Args)]
pub struct Predict {
    /// The stage whose model to use; STAGE.VARIANT for one of several, or the path of a model.bin
    model: String,
    /// The rows to predict, or - for standard input; columns are matched by name
    input: PathBuf,
    /// The CSV file to write, or - for standard output
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Leave out the 95% prediction intervals, which is faster
    #[arg(long)]
    no_intervals: bool,
    /// Add `base` and `effect_FEATURE`, Shapley values that sum to each prediction
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    read: ReadFlags,
}

impl Predict {
    pub fn run(self, config: Option<&Path>) -> Result<Exit> {
        let (study, path) = (Study::open(config), Path::new(&self.model));
        // No stage has a folder in its name, though a variant might be called `bin`.
        let is_file = self.model.contains(std::path::is_separator)
            || is_model_or_snapshot(path)
            || self.model.ends_with(".bin") && study.is_err();
        let (ChosenModel { model, options, refit }, study) = match study {
            _ if is_file => (ChosenModel::of_file(path)?, study.ok()),
            Ok(study) => (ChosenModel::of_stage(&self.model, &study)?, Some(study)),
            Err(error) => return Err(error),
        };
        ensure!(
            !self.explain || model.background.is_some(),
            "the model is from a release that saved no rows to explain a prediction against; {refit}"
        );
        let is_stdout = ["-", "/dev/stdout"].iter().any(|name| self.output.as_os_str() == *name);
        if !is_stdout {
            self.check_output(study.as_ref())?;
        }
        let options = self.read.over(&options)?;
        let input =
            if self.input.as_os_str() == "-" { Path::new(STANDARD_INPUT) } else { &self.input };
        let predict = |file: &mut (dyn Write + Send), is_file: bool| {
            let progress = Display::default().track(&self.model);
            let mut writer = BufWriter::new(Sink::new(file));
            let extras = Extras { intervals: !self.no_intervals, explanations: self.explain };
            // Only Excel needs the byte-order mark. It would confuse a program at the end of a pipe.
            let mut classes = model.encoder.target.classes().into_iter().flatten();
            let csv = match (is_file, classes.all(|name| name.is_ascii())) {
                (true, true) => CsvWriter::new(&mut writer),
                _ => CsvWriter::new(&mut writer).with_mark(is_file),
            };
            let predicted = model.predict_file(input, &options, csv, extras, &progress);
            let flushed = writer.flush();
            writer.get_mut().check().with_context(|| cannot_write(&self.output))?;
            if writer.get_ref().is_closed() {
                return Ok(None);
            }
            flushed?;
            anyhow::Ok(Some(predicted.map_err(with_flags)?))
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

    fn check_output(&self, study: Option<&Study>) -> Result<()> {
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
            !study.map_or(Ok(false), |study| is_part_of(study, &place))?,
            "{output} is part of the study; name another file with --output"
        );
        ensure!(
            !is_model_or_snapshot(&place),
            "{output} is a saved model or a snapshot; name another file with --output"
        );
        Ok(())
    }
}

/// Advises a flag where there is one, which needs no study and no new fit.
fn with_flags(error: StageError) -> anyhow::Error {
    let StageError::Data(error) = error else { return error.into() };
    anyhow!(error.message(|advice: &Advice| match ReadFlags::KEYS.contains(&advice.key) {
        true => format!("pass `{}`", flags(advice)),
        false => format!("fit the model with `{advice}`"),
    }))
}

/// Whether the study reads this file or the program writes it. `place` is resolved.
fn is_part_of(study: &Study, place: &Path) -> Result<bool> {
    let config = &study.config;
    let data = config.datasets.values().flat_map(|dataset| dataset.files()).map(|(_, path)| path);
    let cited = config.claims.iter().flat_map(|claim| &claim.data).chain(&config.prose.data);
    let texts = cited.chain(&config.prose.files).map(PathBuf::as_path);
    let commands = config.stages.iter().flat_map(|stage| &stage.command);
    let own = commands.flat_map(|command| command.read(&study.folder).chain(&command.outputs));
    let texts = texts.chain(own.map(PathBuf::as_path));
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
