//! Typed columns by their role in a study.

mod checks;
mod column;
pub(crate) mod error_values;
mod frame;
mod from_file;
mod from_memory;
mod measurements;
mod roles;
mod spellings;
pub(crate) mod time_axis;
mod totals;
mod usable;

pub(crate) use column::Column;
use from_file::SourceFile;
pub use from_memory::{ColumnData, row_of};
pub(crate) use from_memory::{check_length, line_of};
use roles::Roles;
pub(crate) use usable::first_blank;

use crate::error::{DataError, Result};
use crate::infer::TypedColumns;
use crate::memory::WORD;
use crate::names;
use crate::spec::{ColumnType, DatasetSpec};
use crate::summary::{FileSummary, count};

/// Typed columns of equal length, each in the role that a [`DatasetSpec`] gives it.
///
/// A table has learnt nothing from its rows but the columns' types. Rows are counted from 0.
pub struct Table {
    pub(crate) spec: DatasetSpec,
    /// The columns that may be features.
    pub(crate) features: Vec<Column>,
    pub(crate) targets: Vec<Column>,
    pub(crate) weight: Option<Column>,
    pub(crate) group: Option<Column>,
    pub(crate) id: Option<Column>,
    pub(crate) split: Option<Column>,
    /// What orders the rows of a series. It may be a copy of a feature.
    pub(crate) time: Option<Column>,
    /// Each row's line in its file.
    pub(crate) lines: Vec<u64>,
    summary: FileSummary,
    /// `None` for a table from memory.
    source: Option<SourceFile>,
}

impl Table {
    /// Gives each column its role, and checks its values. `typed` answers [`Roles::requests`], and
    /// `header` holds every column's name as it was written.
    fn new(
        spec: &DatasetSpec,
        roles: &Roles,
        header: &[String],
        typed: TypedColumns,
    ) -> Result<Self> {
        let TypedColumns { columns, parsers, lines, summary } = typed;
        let mut columns = columns.into_iter().zip(&parsers).map(|(column, parser)| Column {
            label: roles.labels.get(&parser.position).cloned(),
            is_declared: roles.types.contains_key(&parser.position)
                || roles.time == Some(parser.position),
            is_unnamed: header[parser.position].is_empty(),
            ..column
        });
        let mut table = Self {
            spec: spec.clone(),
            features: columns.by_ref().take(roles.candidates.len()).collect(),
            targets: columns.by_ref().take(roles.targets.len()).collect(),
            weight: roles.weight.and_then(|_| columns.next()),
            group: roles.group.and_then(|_| columns.next()),
            id: roles.id.and_then(|_| columns.next()),
            split: roles.split.and_then(|_| columns.next()),
            time: columns.next(),
            lines,
            summary,
            source: None,
        };
        // A table without a target is only encoded, and a few rows to predict are no evidence.
        if !table.targets.is_empty() {
            table.check_and_tidy(roles, &parsers)?;
        }
        table.complete_summary();
        Ok(table)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each column's type, and how it was read.
    pub fn summary(&self) -> &FileSummary {
        &self.summary
    }

    /// The columns that have a role, in the order of the summary.
    fn columns(&self) -> impl Iterator<Item = &Column> {
        let others = [&self.weight, &self.group, &self.id, &self.split].into_iter().flatten();
        self.features.iter().chain(&self.targets).chain(others)
    }

    /// The columns with these names, in any letter case.
    pub(crate) fn columns_named<'a>(
        &self,
        sought: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<&Column>> {
        let all: Vec<&Column> = self.columns().collect();
        let known: Vec<&str> = all.iter().map(|column| column.name.as_str()).collect();
        Ok(names::find_all(&known, sought)?.into_iter().map(|at| all[at]).collect())
    }

    /// Runs a step on this table, and names the table in its error.
    pub(crate) fn naming<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        step().map_err(|error| error.in_file(&self.spec.path))
    }

    /// Places an error at a cell.
    pub(crate) fn at_cell(&self, row: usize, column: &Column, error: DataError) -> DataError {
        error.on_line(self.lines[row]).in_column(&column.name)
    }

    /// The memory that the table holds.
    pub(crate) fn bytes(&self) -> usize {
        let columns: usize = self.columns().chain(&self.time).map(Column::bytes).sum();
        columns
            + WORD * self.len()
            + self.source.as_ref().map_or(0, |source| source.file.reader_bytes())
    }

    /// Adds what only the values tell: the number of levels, and the span of dates.
    fn complete_summary(&mut self) {
        let mut summaries = std::mem::take(&mut self.summary.columns);
        summaries.truncate(self.columns().count());
        for (summary, column) in summaries.iter_mut().zip(self.columns()) {
            let values = || column.values.iter().copied().filter(|value| !value.is_nan());
            let remark = match column.kind {
                ColumnType::Category => Some(count(column.levels.len(), "level")),
                ColumnType::Date => (values().reduce(f64::min).zip(values().reduce(f64::max)))
                    .map(|(from, to)| format!("{} to {}", column.spell(from), column.spell(to))),
                ColumnType::Number | ColumnType::Boolean => None,
            };
            summary.kind = column.kind;
            summary.detail =
                summary.detail.take().into_iter().chain(remark).reduce(|a, b| a + ", " + &b);
        }
        self.summary.columns = summaries;
    }
}

/// Refuses a data set with nothing to predict.
pub(crate) fn require_target(spec: &DatasetSpec) -> Result<()> {
    if !spec.targets.is_empty() {
        return Ok(());
    }
    Err(DataError::new("`target` is empty", "Name the column to predict").for_key("target"))
}
