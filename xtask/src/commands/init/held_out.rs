//! Which rows a new study holds out.

use anyhow::Result;
use ridgebook_data::{DatasetSpec, Grouping, Inspection, TestSet};

use super::quoted;
use crate::terminal::counted;

const TEST_SHARE: f64 = 0.2;
const FOLDS: usize = 5;
/// With fewer independent rows, the score on one fifth is off by a twentieth or more.
const SMALL: usize = 1_000;
/// With fewer, or with classes, a fold may lack something, so the folds are tried first.
const TINY: usize = 50;

/// The config's lines on the held-out rows, beyond those of the flags. `check` tries a data set.
pub fn lines(
    spec: &DatasetSpec,
    found: &Inspection,
    check: impl Fn(&DatasetSpec) -> Result<()>,
) -> Result<String> {
    let groups = found.independent_groups;
    let group = found.group.clone().map_or(spec.group.clone(), Grouping::Column);
    let proposed = DatasetSpec { group, ..spec.clone() };
    Ok(match (&spec.test, &found.time) {
        (TestSet::Folds { .. }, time) => {
            check(&DatasetSpec { time: time.clone(), ..proposed })?;
            let line = |time| {
                format!(
                    "time = {}  # each fold is forecast from the rows before it\n",
                    quoted(time)
                )
            };
            time.as_deref().map(line).unwrap_or_default()
        }
        (TestSet::None, Some(time)) => {
            format!(
                "time = {}  # a series: the latest fifth is forecast for the scores, and then fitted too\n",
                quoted(time)
            )
        }
        (TestSet::None, None) if groups >= SMALL => {
            format!("test_fraction = {TEST_SHARE}  # rows held out for the test error\n")
        }
        (TestSet::None, None) => {
            let (folds, noun) =
                (FOLDS.min(groups), if groups == found.usable_rows { "row" } else { "group" });
            let few = counted(groups, &format!("independent {noun}"));
            let test = TestSet::Folds { folds, repeats: 1 };
            let is_safe = groups >= TINY && found.classes.is_none();
            match is_safe || check(&DatasetSpec { test, ..proposed }).is_ok() {
                true => format!(
                    "cv = {{ folds = {folds}, repeats = 1 }}  # {few} are too few to set a test set aside\n"
                ),
                false => format!(
                    "# {few} are too few for folds or a test set.\n# The score comes from holding out each {noun} in turn.\n"
                ),
            }
        }
        _ => String::new(),
    })
}
