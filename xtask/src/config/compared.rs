//! The key `stages` of a `compare` stage.

use super::entry::{Checked, Entry, Fields};
use super::{StageConfig, Task, limits};
use crate::results::fit_name;

/// The positions of a stage, and of one of its variants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compared {
    pub stage: usize,
    pub variant: usize,
}

/// The fits that `stages` names. A stage with variants stands for them all. `stage_named` gives
/// nothing for a stage that has a fault of its own.
pub(super) fn read<'a>(
    fields: &Fields,
    stage_named: impl Fn(&Entry, &str) -> Checked<Option<(usize, &'a StageConfig)>>,
) -> Checked<Option<Vec<Compared>>> {
    let entry = fields.require("stages", "what to compare, such as `stages = [\"a\", \"b\"]`")?;
    let mut compared = Vec::new();
    for item in entry.items() {
        let name = item.text()?;
        let Some((index, stage)) = stage_named(&item, name.split('.').next().unwrap_or(name))?
        else {
            return Ok(None);
        };
        let has_predictions = stage.command.as_ref().is_some_and(|own| own.predictions.is_some());
        if !(has_predictions || matches!(stage.task, Task::Fit(kind) if kind.is_scored())) {
            let problem = format!(
                "`{name}` scores no model; name a `fit`, `sweep` or `ridge` stage, or a `command` with `predictions`"
            );
            return Err(item.problem(problem));
        }
        let fits: Vec<_> =
            stage.variants.iter().map(|fit| fit_name(&stage.name, fit.name.as_deref())).collect();
        let before = compared.len();
        for variant in (0..fits.len()).filter(|&at| name == stage.name || name == fits[at]) {
            let fit = Compared { stage: index, variant };
            if compared[..before].contains(&fit) {
                return Err(item.problem(format!("`{}` is listed twice", fits[variant])));
            }
            compared.push(fit);
        }
        if compared.len() == before {
            return Err(named(&item).unknown(name, fits.iter().map(String::as_str)));
        }
    }
    match compared.len() {
        2..=limits::COMPARED => Ok(Some(compared)),
        _ => {
            Err(entry.expected(&format!("a list of 2 to {} stages or variants", limits::COMPARED)))
        }
    }
}

/// An item of the list, as an error calls it.
pub(super) fn named<'a>(item: &Entry<'a>) -> Entry<'a> {
    Entry { key: "stage", ..item.clone() }
}
