//! The files that a job's outcomes become.

use anyhow::Result;
use ridgebook_experiments::outcome::{CsvFile, Outcome};
use ridgebook_render::{Drawn, Figure, Section, draw};
use serde::{Deserialize, Serialize};

use crate::cache::Inputs;
use crate::job::Job;
use crate::results::Results;
use crate::saved_model;
use crate::storage::output_set::Output;
use crate::study::CACHE;

/// One section of the report, as it is kept between runs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReportPart {
    pub name: String,
    pub section: Section,
    /// File names in the stage's folder.
    pub figures: Vec<String>,
    pub read: String,
}

/// The name under `out/` of a job's parts of the report.
pub fn parts_file(job: Job) -> String {
    format!("{CACHE}/{}.sections", job.stem())
}

/// The name under `out/` of a job's held-out predictions.
pub fn unseen_file(job: Job) -> String {
    format!("{CACHE}/{}.unseen", job.stem())
}

pub fn model_file(stage: &str, variant: Option<&str>) -> String {
    format!("{}/model.bin", fit_folder(stage, variant))
}

pub fn fit_folder(stage: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| stage.to_owned(), |variant| format!("{stage}/{variant}"))
}

/// The files of a stage or a variant that fits one model.
pub fn of_fit(
    job: Job,
    inputs: &Inputs,
    results: &Results,
    mut outcome: Outcome,
    figures: bool,
) -> Result<Vec<Output>> {
    let mut files = Vec::from_iter(job.is_stage().then(|| numbers(job, results)).transpose()?);
    if let Some(model) = outcome.model.take() {
        let name = model_file(&job.stage.name, job.variant_name());
        files.push((name, saved_model::save(model, inputs)?));
    }
    files.extend(of_section(job, draw(&outcome, figures)?, &results.fits[0].read, Vec::new())?);
    files.extend(outcome.tables.into_iter().map(|csv| table(job, csv)));
    Ok(files)
}

/// A job's figures, and its part of the report followed by the `later` ones.
pub fn of_section(
    job: Job,
    drawn: Drawn,
    read: &str,
    later: Vec<ReportPart>,
) -> Result<Vec<Output>> {
    let Drawn { figures, section } = drawn;
    let own = ReportPart {
        name: job.to_string(),
        section,
        figures: figures.iter().map(|figure| figure.file.clone()).collect(),
        read: read.to_owned(),
    };
    let parts = serde_json::to_vec(&Vec::from_iter([own].into_iter().chain(later)))?;
    let named = |figure: Figure| (format!("{}/{}", job.stage.name, figure.file), figure.bytes);
    Ok(figures.into_iter().map(named).chain([(parts_file(job), parts)]).collect())
}

pub fn numbers(job: Job, results: &Results) -> Result<Output> {
    let json = serde_json::to_string_pretty(&results.numbers.to_json())? + "\n";
    Ok((format!("{}/numbers.json", job.stage.name), json.into_bytes()))
}

pub fn table(job: Job, CsvFile { file, bytes }: CsvFile) -> Output {
    (format!("{}/{file}", fit_folder(&job.stage.name, job.variant_name())), bytes)
}
