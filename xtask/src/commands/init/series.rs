//! Whether a table that has a time is a series.

use std::path::Path;

use anyhow::Result;
use ridgebook_data::{Dataset, DatasetSpec, Inspection, TestSet};
use ridgebook_experiments::forecast::is_series;

use super::quoted;

/// Keeps the time that was `found` only for a series, by the rule that `fit` follows. Gives the
/// config's comment on one that is dropped.
pub fn settle(spec: &DatasetSpec, found: &mut Inspection, memory: u64) -> Result<String> {
    let Some(time) = &found.time else { return Ok(String::new()) };
    let timed = DatasetSpec { time: Some(time.clone()), test: TestSet::None, ..spec.clone() };
    let data = Dataset::load(&timed, Path::new(""), 0, memory)?;
    // A time that is no feature can only order the rows, which is the safer split.
    if data.time.is_none() || is_series(&data)? {
        // A group would be no feature, and could not tell the series apart.
        found.group = found.group.take().filter(|_| data.train.classes.is_some());
        return Ok(String::new());
    }
    let comment = format!(
        "# {} says little that the other columns do not, so the rows are no series.\n",
        quoted(time).replace(char::is_control, " ")
    );
    found.time = None;
    Ok(comment)
}
