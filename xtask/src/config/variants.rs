//! The data sets and kernels over which a stage runs.

use std::collections::BTreeMap;

use ridgebook_experiments::Kernel;
use ridgebook_experiments::stages::Kind;

use super::entry::{Checked, Entry, Fields};
use super::keys::has_kernel;
use super::source::Problems;
use super::{DatasetConfig, StageConfig, limits};

#[derive(Debug, Clone)]
pub struct Variant {
    /// Absent when the stage has no other.
    pub name: Option<String>,
    pub dataset: String,
    /// Absent when the stage does not name one.
    pub kernel: Option<Kernel>,
}

pub(super) fn read(
    fields: &Fields,
    parent: Option<&StageConfig>,
    datasets: &BTreeMap<String, DatasetConfig>,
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
            if let Some(fault) = unfit_as_model(parent) {
                problems.add(
                    fields.place.of("model"),
                    format!("`{}` {fault}; use `dataset` here", parent.name),
                );
            }
            vec![parent.variants[0].dataset.as_str()]
        }
        // The fault is in `model`, or in the stage that it names, and has been noted.
        None if fields.place.has("model") => return None,
        None => {
            let known: Vec<_> =
                datasets.keys().map(|name| (name.as_str(), name.as_str())).collect();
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
    let variant = |dataset: &str, kernel: Option<Kernel>| {
        let by_data = (datasets.len() > 1).then_some(dataset);
        let by_kernel = kernel.filter(|_| kernels.len() > 1).map(Kernel::name);
        let parts: Vec<_> = by_data.into_iter().chain(by_kernel).collect();
        Variant {
            name: (!parts.is_empty()).then(|| parts.join("-")),
            dataset: dataset.to_owned(),
            kernel,
        }
    };
    Some(
        datasets
            .iter()
            .flat_map(|data| kernels.iter().map(|&kernel| variant(data, kernel)))
            .collect(),
    )
}

fn unfit_as_model(stage: &StageConfig) -> Option<&'static str> {
    if stage.variants.len() > 1 {
        Some("compares variants, so it has no one model to build on")
    } else if stage.kind == Kind::Fit {
        Some("is a `fit`, whose model has no one kernel to build on")
    } else {
        (!has_kernel(stage.kind)).then_some("fits no kernel to build on")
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
