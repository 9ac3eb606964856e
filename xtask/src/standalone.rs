//! A stage's model without a study: fitted to columns from memory, or opened from its file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use ridgebook_data::{ColumnData, ColumnType, Dataset, ReadOptions, Table};
use ridgebook_experiments::settings::{Context, Stage};
use ridgebook_experiments::{Engine, Estimate, Model, PROGRAM_BYTES, Progress, estimate};

use crate::cache::Inputs;
use crate::config::{Config, DatasetConfig, Options, Task};
use crate::run::Budget;
pub use crate::saved_model::Arguments;
use crate::saved_model::{self, SavedModel};
use crate::storage::{atomic, resolve};

/// Keys of the config, each with its value as TOML.
pub type Settings = BTreeMap<String, String>;

/// What a model file holds.
pub struct Standalone {
    pub model: Model,
    /// Absent for a model from a study.
    pub arguments: Option<Arguments>,
    origin: Inputs,
}

/// A fit, with its training rows.
pub struct Training {
    pub estimate: Estimate,
    pub data: Dataset,
    origin: Inputs,
}

/// Fits the stage that `settings` describe. Its targets are `classes` or numbers, whatever they hold.
pub fn fit(
    columns: &[(&str, ColumnData<'_>)],
    settings: &Settings,
    classes: bool,
    progress: &dyn Progress,
) -> Result<Training> {
    let config = Config::of_one_stage(settings)?;
    let (own, Options { seed, memory, .. }) = (&config.stages[0], config.options);
    let Task::Fit(kind) = own.task else { bail!("a `{}` stage fits no model", own.task.name()) };
    let variant = &own.variants[0];
    if own.variants.len() > 1 {
        bail!("`kernel` must be one name");
    }
    let mut spec = config.datasets[&variant.dataset].spec.clone();
    let target_type = if classes { ColumnType::Category } else { ColumnType::Number };
    spec.types.extend(spec.targets.iter().map(|name| (name.clone(), target_type)));
    let table = Table::from_columns(columns, &spec)?;
    let data = Dataset::of_table(table, Path::new(""), seed, memory.saturating_sub(PROGRAM_BYTES))?;
    let context = Context {
        seed,
        memory,
        // The fit has the budget to itself, which only tells the allocator how tight it is.
        reserve: &|bytes| drop(Budget::new(memory).reserve(bytes)),
        figures: false,
        diagnostics: false,
        engine: Engine::Faer,
        pinned: None,
        folds: &[],
        progress,
    };
    let estimate = estimate(&own.over(Stage::new(kind), variant), &data, &context)?;
    let origin = Inputs { settings: own.settings.clone(), files: BTreeMap::new() };
    Ok(Training { estimate, data, origin })
}

/// How the keys on cells, such as `na`, ask for rows to be read.
pub fn read_options(settings: &Settings) -> Result<ReadOptions> {
    let lines: String = settings.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    Ok(DatasetConfig::spec_of(&lines)?.read)
}

impl Standalone {
    pub fn new(training: &Training, arguments: Arguments) -> Self {
        let (model, origin) = (training.estimate.model.clone(), training.origin.clone());
        Self { model, arguments: Some(arguments), origin }
    }

    /// `path` names the `bytes` in a message.
    pub fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self> {
        let SavedModel { model, arguments, origin } =
            SavedModel::open(bytes, path, "copy it again, or fit the model anew")?;
        Ok(Self { model, arguments, origin })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        saved_model::save_with(self.model.clone(), &self.origin, self.arguments.clone())
    }

    /// Writes the file whole, or leaves it as it was.
    pub fn save(&self, path: &Path) -> Result<()> {
        let bytes = self.to_bytes().context("could not store the model")?;
        atomic::write(&resolve(path), &bytes)
    }

    /// Those that differ from their defaults.
    pub fn settings(&self) -> &Settings {
        &self.origin.settings
    }
}
