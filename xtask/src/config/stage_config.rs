//! One stage, as the config gives it.

use std::collections::{BTreeMap, BTreeSet};

use ridgebook_experiments::settings::Stage;

use super::edit::Edit;
use super::source::Place;
use super::{CommandConfig, Compared, DatasetConfig, Settings, Task, Variant};

#[derive(Debug, Clone)]
pub struct StageConfig {
    pub name: String,
    pub task: Task,
    /// The position of the stage that `model` names.
    pub parent: Option<usize>,
    /// The fits that `stages` names.
    pub compared: Vec<Compared>,
    pub command: Option<CommandConfig>,
    /// The positions of the stages that write the files that it reads.
    pub makers: BTreeSet<usize>,
    /// One, unless `kernel` or `dataset` is a list. A `compare` stage has none, and a command has
    /// one only for its predictions.
    pub variants: Vec<Variant>,
    /// All that bears on the results: this stage's, its ancestors', its data's and the study's.
    pub settings: Settings,
    pub place: Place,
    /// Its settings without those of its data.
    pub(super) own_settings: Settings,
    pub(super) edits: Vec<Edit>,
}

impl StageConfig {
    /// A stage that has `settings` and nothing else yet.
    pub(super) fn new(name: &str, task: Task, place: &Place, settings: Settings) -> Self {
        Self {
            name: name.to_owned(),
            task,
            parent: None,
            compared: Vec::new(),
            command: None,
            makers: BTreeSet::new(),
            variants: Vec::new(),
            own_settings: settings.clone(),
            settings,
            place: place.clone(),
            edits: Vec::new(),
        }
    }

    /// The positions of the stages whose results or files it takes.
    pub fn needs(&self) -> BTreeSet<usize> {
        self.sources().chain(self.makers.iter().copied()).collect()
    }

    /// The positions of the stages whose results it takes.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        let compared: BTreeSet<_> = self.compared.iter().map(|fit| fit.stage).collect();
        self.parent.into_iter().chain(compared)
    }

    /// All that bears on one variant, so that a change to another leaves it current.
    pub fn settings_of(
        &self,
        variant: &Variant,
        datasets: &BTreeMap<String, DatasetConfig>,
    ) -> Settings {
        if variant.name.is_none() {
            return self.settings.clone();
        }
        let mut settings = self.own_settings.clone();
        let quoted = |name: &str| format!("\"{name}\"");
        settings.extend(variant.kernel.map(|kernel| ("kernel".to_owned(), quoted(kernel.name()))));
        settings.insert("dataset".to_owned(), quoted(&variant.dataset));
        settings.extend(
            variant.split_with.iter().flat_map(|name| prefixed(name, &datasets[name].settings)),
        );
        settings
    }

    /// `base` with the keys that this stage writes.
    pub fn over(&self, mut base: Stage, variant: &Variant) -> Stage {
        // Naming the inherited kernel again keeps its offset and degree.
        base.kernel =
            variant.kernel.filter(|new| new.name() != base.kernel.name()).unwrap_or(base.kernel);
        base.is_kernel_given |= variant.kernel.is_some();
        self.edits.iter().for_each(|edit| edit.apply(&mut base));
        base
    }
}

/// The settings of a stage or a data set, under its name.
pub(super) fn prefixed(name: &str, settings: &Settings) -> Settings {
    settings.iter().map(|(key, value)| (format!("{name}.{key}"), value.clone())).collect()
}
