//! The model that `predict` was asked for: a stage's, or a file by itself.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ridgebook_data::ReadOptions;
use ridgebook_experiments::Model;

use crate::cache::{Cache, in_words};
use crate::commands::read_flags::ReadFlags;
use crate::config::{DatasetConfig, StageConfig, Task, Variant};
use crate::job::Job;
use crate::names;
use crate::results::fit_name;
use crate::run::model_file;
use crate::saved_model::SavedModel;
use crate::storage::read_if_present;
use crate::study::Study;

pub struct ChosenModel {
    pub model: Model,
    /// How its training data was read.
    pub options: ReadOptions,
    /// How to get the model anew.
    pub refit: String,
}

impl ChosenModel {
    pub fn of_stage(wanted: &str, study: &Study) -> Result<Self> {
        let (stage, variant) = fit(wanted, study)?;
        Ok(Self {
            model: current_model(study, stage, variant)?.model,
            options: study.config.datasets[&variant.dataset].spec.read.clone(),
            refit: format!("run `{}` first", study.command("reproduce", [stage.name.as_str()])),
        })
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let file = path.display();
        let bytes =
            std::fs::read(path).with_context(|| format!("could not read the model {file}"))?;
        let refit = "run `ridgebook reproduce` in its study, and copy out/STAGE/model.bin again";
        let saved = SavedModel::open(&bytes, path, refit)?;
        let mut lines = String::new();
        for (key, value) in saved.settings() {
            if ReadFlags::KEYS.contains(&key.rsplit('.').next().unwrap_or(key)) {
                // Up to release 0.2.0, a variant noted the keys of all its stage's data sets.
                ensure!(
                    !key.contains('.'),
                    "{file} does not say whether `{key}` holds for it; {refit}"
                );
                lines += &format!("{key} = {value}\n");
            }
        }
        let spec = DatasetConfig::spec_of(&lines)
            .with_context(|| format!("{file} is damaged; {refit}"))?;
        Ok(Self { model: saved.model, options: spec.read, refit: refit.to_owned() })
    }
}

fn fit<'a>(wanted: &str, study: &'a Study) -> Result<(&'a StageConfig, &'a Variant)> {
    let name = wanted.split('.').next().unwrap_or_default();
    let stage = &study.config.stages[study.config.stage_named(name)?];
    ensure!(
        matches!(stage.task, Task::Fit(_)),
        "{name} is a `{}` stage, which saves no model; name a stage that fits one",
        stage.task.name()
    );
    let fits: Vec<_> =
        stage.variants.iter().map(|variant| fit_name(name, variant.name.as_deref())).collect();
    match fits.iter().position(|fit| *fit == wanted) {
        Some(index) => Ok((stage, &stage.variants[index])),
        None if wanted == name => {
            bail!("{name} compares variants; choose from `{}`", fits.join("`, `"))
        }
        None => bail!(
            "no model is called `{wanted}`; {}",
            names::suggest(wanted, fits.iter().map(String::as_str))
        ),
    }
}

fn current_model(study: &Study, stage: &StageConfig, variant: &Variant) -> Result<SavedModel> {
    let (name, cache) = (stage.name.as_str(), Cache::open(study)?);
    let (file, refit) =
        (model_file(name, variant.name.as_deref()), study.command("reproduce", [name]));
    let path = study.out.join(&file);
    let Some(bytes) = read_if_present(&path)? else {
        bail!("{name} has no fitted model yet; run `{refit}` first");
    };
    let saved = SavedModel::open(&bytes, &path, &format!("`{refit}` writes it again"))?;
    let reasons = saved.outdated_by(&cache.inputs_of(Job::of_variant(stage, variant)));
    ensure!(
        // Up to release 0.2.0, the model of a variant noted the inputs of its whole stage.
        reasons.is_empty() || saved.outdated_by(&cache.inputs(stage)).is_empty(),
        "the model of {name} is stale: {}; run `{refit}` first",
        in_words(&reasons)
    );
    Ok(saved)
}
