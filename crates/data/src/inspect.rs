//! A first look at a file, to write a config for it.

use std::path::Path;

use crate::dataset::check_encoding_fits;
use crate::encoder::Encoder;
use crate::error::Result;
use crate::memory::MemoryBudget;
use crate::names;
use crate::spec::{ColumnType, DatasetSpec};
use crate::split::{Split, running_number};
use crate::summary::FileSummary;
use crate::table::{Column, Table, time_axis};

/// A column with fewer different values than this is neither a time axis nor an identifier.
const ENOUGH: usize = 5;
/// The names of things that a study measures more than once.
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
    /// The rows that a study can use.
    pub usable_rows: usize,
    /// The groups in which those are held out, under the proposed `group`.
    pub independent_groups: usize,
    /// The columns that the defaults leave out, each with the reason.
    pub left_out: Vec<(String, String)>,
}

/// Looks at a file as a study with this `memory` would read it, and fails where the study would.
pub fn inspect(spec: &DatasetSpec, memory: u64) -> Result<Inspection> {
    let table = Table::read(spec, Path::new(""), memory)?;
    let Split { mut features, mut left_out, train, .. } = Split::new(&table, 0)?;
    let rows = train.rows();

    let columns = table.features.iter().map(|column| (column, column.name.as_str(), column.kind));
    let time = time_axis::choose(columns).filter(|column| is_time_axis(column, rows));
    // A group is no feature, so another feature must remain.
    let remains = |group: &&Column| features.iter().any(|other| *other != group.name);
    let candidates = table.features.iter().filter(|_| table.group.is_none());
    let group = candidates.filter(remains).find(|column| is_repeated_id(column, rows));
    let is_other = |name: &String| group.is_none_or(|group| group.name != *name);
    features.retain(is_other);
    left_out.retain(|(name, _)| is_other(name));
    let encoder = Encoder::fit(&table, &features, rows)?;
    check_encoding_fits(&table, &encoder, MemoryBudget::new(memory))?;
    // A row whose group is blank is a group of its own.
    let groups_of = |c: &Column| c.distinct(rows, usize::MAX) + rows.len() - c.filled(rows).count();
    Ok(Inspection {
        targets: table.targets.iter().map(|target| target.name.clone()).collect(),
        classes: encoder.target.classes().map(<[String]>::len),
        file: table.summary().clone(),
        time: time.map(|column| column.name.clone()),
        group: group.map(|column| column.name.clone()),
        usable_rows: rows.len(),
        independent_groups: group.map_or(train.group_count(), groups_of),
        left_out: left_out.into_iter().map(|(name, why)| (name, why.into())).collect(),
    })
}

/// A number that is named like a time may be a duration, so it must also order the file or count up.
fn is_time_axis(column: &Column, rows: &[usize]) -> bool {
    let in_order =
        || column.filled(rows).is_sorted() || column.filled(rows).is_sorted_by(|a, b| a >= b);
    column.distinct(rows, ENOUGH) == ENOUGH
        && (column.kind == ColumnType::Date
            || in_order()
            || running_number::is_running(column, rows))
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
    (is_subject || names::is_id(&column.name))
        && column.kind != ColumnType::Date
        && column.filled(rows).all(|value| value.fract() == 0.0)
        && (ENOUGH..column.filled(rows).count()).contains(&column.distinct(rows, usize::MAX))
}
