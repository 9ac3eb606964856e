//! A first look at a file, to write a config for it.

use std::path::Path;

use crate::error::Result;
use crate::names;
use crate::prepare::fit::fit;
use crate::prepare::partition::Partition;
use crate::prepare::sample::Sample;
use crate::prepare::select::is_id;
use crate::prepare::{counter, time};
use crate::spec::{ColumnType, DatasetSpec};
use crate::summary::FileSummary;
use crate::table::Column;

/// The default memory budget of a study.
const MEMORY: u64 = 4 << 30;
/// With fewer moments or groups than this, a fifth of them is no test set.
const ENOUGH: usize = 5;
/// What is measured more than once.
const SUBJECTS: [&str; 12] = [
    "subject",
    "patient",
    "participant",
    "person",
    "individual",
    "animal",
    "mouse",
    "rat",
    "chick",
    "specimen",
    "user",
    "customer",
];

/// What `init` needs to know of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Inspection {
    /// The targets as the file spells them.
    pub targets: Vec<String>,
    /// The number of classes, for a classification.
    pub classes: Option<usize>,
    /// The rows, and each column's type.
    pub file: FileSummary,
    /// The column that makes the data a time series.
    pub time: Option<String>,
    /// A repeated identifier to propose as `group`.
    pub group: Option<String>,
    /// The columns that the defaults leave out, each with the reason.
    pub left_out: Vec<(String, String)>,
}

/// Looks at a file as a study would read it, and fails where the study would.
pub fn inspect(spec: &DatasetSpec) -> Result<Inspection> {
    look(spec).map_err(|error| error.in_file(&spec.path))
}

fn look(spec: &DatasetSpec) -> Result<Inspection> {
    let sample = Sample::read_data(spec, Path::new(""), MEMORY)?;
    let Partition { mut selection, train, .. } = Partition::new(&sample, spec, 0)?;
    let rows = train.rows;

    let columns = sample.features.iter().map(|column| (column, column.name.as_str(), column.kind));
    let time = time::choose(columns).filter(|column| is_time_axis(column, &rows));
    // A group is no feature, so another feature must remain.
    let remains = |group: &&Column| selection.features.iter().any(|other| other.name != group.name);
    let group = sample.features.iter().filter(remains).find(|column| is_repeated_id(column, &rows));
    let is_other = |name: &String| group.is_none_or(|group| group.name != *name);
    selection.features.retain(|column| is_other(&column.name));
    selection.left_out.retain(|(name, _)| is_other(name));
    let encoder = fit(&sample, &selection.features, &rows, spec)?;
    Ok(Inspection {
        targets: sample.targets.iter().map(|target| target.name.clone()).collect(),
        classes: encoder.target.classes().map(<[String]>::len),
        file: sample.summary.clone(),
        time: time.map(|column| column.name.clone()),
        group: group.map(|column| column.name.clone()),
        left_out: selection.left_out.into_iter().map(|(name, why)| (name, why.into())).collect(),
    })
}

/// A number that is named like a time may be a duration, so it must also order the file or count up.
fn is_time_axis(column: &Column, rows: &[usize]) -> bool {
    let in_order =
        || column.filled(rows).is_sorted() || column.filled(rows).is_sorted_by(|a, b| a >= b);
    column.distinct(rows, ENOUGH) == ENOUGH
        && (column.kind == ColumnType::Date || in_order() || counter::is_running(column, rows))
}

fn is_repeated_id(column: &Column, rows: &[usize]) -> bool {
    let words = names::words(&column.name);
    let is_subject = match words.as_slice() {
        [noun] => SUBJECTS.contains(&noun.as_str()),
        [noun, kind] => {
            SUBJECTS.contains(&noun.as_str())
                && ["no", "nr", "number", "code", "name"].contains(&kind.as_str())
        }
        _ => false,
    };
    (is_subject || is_id(&column.name))
        && column.kind != ColumnType::Date
        && column.filled(rows).all(|value| value.fract() == 0.0)
        && (ENOUGH..column.filled(rows).count()).contains(&column.distinct(rows, usize::MAX))
}
