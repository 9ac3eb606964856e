//! The data sets and kernels over which a stage runs.

use std::collections::BTreeMap;

use ridgebook_experiments::Kernel;
use ridgebook_experiments::stages::Kind;

use super::entry::{Checked, Entry, Fields};
use super::keys::has_kernel;
use super::source::Problems;
use super::{DatasetConfig, StageConfig, Task, limits};

#[derive(Debug, Clone)]
pub struct Variant {
    /// Absent when the stage has no other.
    pub name: Option<String>,
    pub dataset: String,
    /// Absent when the stage does not name one.
    pub kernel: Option<Kernel>,
    /// The stage's data sets that get one split with this one, itself among them.
    pub split_with: Vec<String>,
}

impl Variant {
    /// The only one of a stage that names no kernel.
    pub fn on(dataset: &str) -> Self {
        let dataset = dataset.to_owned();
        Self { name: None, split_with: vec![dataset.clone()], dataset, kernel: None }
    }
}

pub(super) fn read(
    fields: &Fields,
    task: Option<Task>,
    parent: Option<&StageConfig>,
    configs: &BTreeMap<String, DatasetConfig>,
    problems: &mut Problems,
) -> Option<Vec<Variant>> {
    fields.at_most_one(&["dataset", "model"], problems);
    let kernels = match fields.get("kernel") {
        Some(entry) => {
            problems.keep(distinct(entry, &Kernel::ALL.map(|kernel| (kernel.name(), Some(kernel)))))
        }
        None => Some(vec![None]),
    };
    let datasets = match parent {
        Some(parent) => {
            if let Some(fault) = unfit_as_model(parent, task) {
                let fix = match task {
                    Some(Task::LearningCurve) => "name a stage with one model",
                    _ => "use `dataset` here",
                };
                problems.add(fields.place.of("model"), format!("`{}` {fault}; {fix}", parent.name));
            }
            vec![parent.variants.first()?.dataset.as_str()]
        }
        // The fault is in `model`, or in the stage that it names, and has been noted.
        None if fields.place.has("model") => return None,
        None if task == Some(Task::LearningCurve) => {
            problems.keep(fields.require("model", "the stage whose model is to be fitted again"));
            return None;
        }
        None => {
            let known: Vec<_> = configs.keys().map(|name| (name.as_str(), name.as_str())).collect();
            let entry =
                fields.require("dataset", "name a `[datasets.NAME]`, or a stage as `model`");
            problems.keep(entry.and_then(|entry| distinct(entry, &known)))?
        }
    };
    let kernels = kernels?;
    if datasets.len() * kernels.len() > limits::VARIANTS {
        let message =
            format!("a stage has at most {} variants, data sets times kernels", limits::VARIANTS);
        problems.add(fields.place.of("dataset"), message);
    }
    let own: Vec<_> = datasets.iter().map(|&name| (name, &configs[name])).collect();
    let mut variants = Vec::new();
    for &(dataset, config) in &own {
        let alike =
            own.iter().filter(|(name, other)| *name == dataset || config.splits_like(other));
        let split_with: Vec<_> = alike.map(|&(name, _)| name.to_owned()).collect();
        for &kernel in &kernels {
            let by_data = (datasets.len() > 1).then_some(dataset);
            let by_kernel = kernel.filter(|_| kernels.len() > 1).map(Kernel::name);
            let parts: Vec<_> = by_data.into_iter().chain(by_kernel).collect();
            variants.push(Variant {
                name: (!parts.is_empty()).then(|| parts.join("-")),
                dataset: dataset.to_owned(),
                kernel,
                split_with: split_with.clone(),
            });
        }
    }
    Some(variants)
}

fn unfit_as_model(stage: &StageConfig, task: Option<Task>) -> Option<&'static str> {
    match stage.task {
        _ if stage.variants.len() > 1 => {
            Some("compares variants, so it has no one model to build on")
        }
        Task::LearningCurve | Task::Compare | Task::Command => Some("has no model of its own"),
        Task::Fit(_) if task == Some(Task::LearningCurve) => None,
        Task::Fit(Kind::Fit) => Some("is a `fit`, whose model has no one kernel to build on"),
        Task::Fit(kind) => (!has_kernel(kind)).then_some("fits no kernel to build on"),
    }
}

/// One of the `choices`, or a list of different ones.
fn distinct<T: Clone + PartialEq>(entry: &Entry, choices: &[(&str, T)]) -> Checked<Vec<T>> {
    let chosen = entry.some(limits::VARIANTS, |item| item.choice(choices))?;
    match (1..chosen.len()).find(|&index| chosen[..index].contains(&chosen[index])) {
        Some(repeat) => {
            Err(entry.items()[repeat].problem(format!("this {} is listed twice", entry.key)))
        }
        None => Ok(chosen),
    }
}
