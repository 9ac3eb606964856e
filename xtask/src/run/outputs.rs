//! The files that a stage's outcomes become.

use anyhow::Result;
use ridgebook_experiments::comparison::{Comparison, Variant};
use ridgebook_experiments::outcome::Outcome;
use ridgebook_render::{Drawn, Section, draw, draw_comparison};
use serde::{Deserialize, Serialize};

use crate::cache::Inputs;
use crate::config::StageConfig;
use crate::results::{Results, fit_name};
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

/// The name under `out/` of a stage's parts of the report.
pub fn parts_file(stage: &str) -> String {
    format!("{CACHE}/{stage}.sections")
}

pub fn model_file(stage: &str, variant: Option<&str>) -> String {
    format!("{}/model.bin", fit_folder(stage, variant))
}

pub fn fit_folder(stage: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| stage.to_owned(), |variant| format!("{stage}/{variant}"))
}

pub fn outputs(
    stage: &StageConfig,
    inputs: &Inputs,
    results: &Results,
    outcomes: Vec<Outcome>,
    figures: bool,
) -> Result<Vec<Output>> {
    let name = &stage.name;
    let numbers = serde_json::to_string_pretty(&results.numbers.to_json())? + "\n";
    let mut files = vec![(format!("{name}/numbers.json"), numbers.into_bytes())];
    let mut drawn = Vec::new();
    if outcomes.len() > 1 {
        drawn.push((
            name.clone(),
            draw_comparison(&comparison(stage, &outcomes), figures)?,
            String::new(),
        ));
    }
    for (fit, mut outcome) in results.fits.iter().zip(outcomes) {
        let variant = fit.variant.as_deref();
        if let Some(model) = outcome.model.take() {
            files.push((model_file(name, variant), saved_model::save(model, inputs)?));
        }
        drawn.push((
            fit_name(name, variant),
            draw(&outcome, figures && variant.is_none())?,
            fit.read.clone(),
        ));
        let folder = fit_folder(name, variant);
        files.extend(
            outcome
                .tables
                .into_iter()
                .map(|table| (format!("{folder}/{}", table.file), table.bytes)),
        );
    }
    let mut parts = Vec::new();
    for (title, Drawn { figures, section }, read) in drawn {
        parts.push(ReportPart {
            name: title,
            section,
            figures: figures.iter().map(|figure| figure.file.clone()).collect(),
            read,
        });
        files.extend(
            figures.into_iter().map(|figure| (format!("{name}/{}", figure.file), figure.bytes)),
        );
    }
    files.push((parts_file(name), serde_json::to_vec(&parts)?));
    Ok(files)
}

fn comparison(stage: &StageConfig, outcomes: &[Outcome]) -> Comparison {
    let variants = stage.variants.iter().zip(outcomes).map(|(variant, outcome)| Variant {
        dataset: variant.dataset.clone(),
        kernel: variant.kernel.map(|kernel| kernel.name().to_owned()),
        headlines: outcome.headlines.clone(),
        approximate: outcome.method.approximate,
    });
    Comparison { variants: variants.collect() }
}
