//! Leaving out the columns that cannot help: constants, and those that only identify a row.

use super::running_number;
use crate::error::{Advice, DataError, Result, quoted};
use crate::spec::{ColumnType, FeatureChoice};
use crate::table::{Column, Table, time_axis};
use crate::{names, parallel};

pub(super) const ROW_NUMBER: &str = "a row number";
pub(super) const ROW_NAME: &str = "text that only identifies a row";

/// The candidates that are features, and the names of the others with the reason.
#[derive(Default)]
pub(super) struct FeatureSelection<'a> {
    pub features: Vec<&'a Column>,
    pub left_out: Vec<(String, &'static str)>,
    /// The columns that are left out, less row numbers, which change when a row is deleted.
    pub unused: Vec<&'a Column>,
    /// A listed or sole feature is never left out.
    keeps_all: bool,
}

impl<'a> FeatureSelection<'a> {
    /// Judges the candidates by `rows`.
    pub fn new(table: &'a Table, rows: &[usize]) -> Result<Self> {
        let keeps_all =
            matches!(table.spec.features, FeatureChoice::Only(_)) || table.features.len() == 1;
        let mut selection =
            Self { features: table.features.iter().collect(), keeps_all, ..Self::default() };
        selection.leave_out(rows, |column| {
            useless(column, rows).or_else(|| is_index(column, rows).then_some(ROW_NUMBER))
        });
        if !keeps_all {
            selection.leave_out_running_numbers(&table.targets, rows)?;
        }
        selection.check_not_empty().map(|()| selection)
    }

    /// Also leaves out what is of no use in the training `rows`.
    pub fn narrow(&mut self, rows: &[usize]) -> Result<()> {
        self.leave_out(rows, |column| useless(column, rows));
        self.check_not_empty()
    }

    fn leave_out(
        &mut self,
        rows: &[usize],
        judge: impl Fn(&Column) -> Option<&'static str> + Sync,
    ) {
        if self.keeps_all {
            return;
        }
        let large = rows.len() * self.features.len() > parallel::LARGE;
        let judged = parallel::map(self.features.drain(..), large, |c| (c, judge(c)));
        for (column, reason) in judged {
            self.unused.extend(reason.filter(|&reason| reason != ROW_NUMBER).map(|_| column));
            match reason {
                Some(reason) => self.left_out.push((column.name.clone(), reason)),
                None => self.features.push(column),
            }
        }
    }

    /// Keeps a running number that is the time or has a declared type, and keeps them all if no
    /// other feature would be left.
    fn leave_out_running_numbers(&mut self, targets: &[Column], rows: &[usize]) -> Result<()> {
        let is_open = |c: &Column| !c.is_declared && time_axis::rank(&c.name, c.kind).is_none();
        let counts = |column: &Column| {
            running_number::is_running(column, rows)
                || running_number::ranks_target(column, targets, rows)
        };
        let mut others = Self { features: self.features.clone(), ..Self::default() };
        others.leave_out(rows, |column| (is_open(column) && counts(column)).then_some(ROW_NUMBER));
        for (name, reason) in others.left_out.into_iter().filter(|_| !others.features.is_empty()) {
            let at = self.features.iter().position(|c| c.name == name).expect("a feature's name");
            let column = self.features[at];
            let is_measured = match running_number::is_running(column, rows) {
                _ if names::is_id(&name) => false,
                true => running_number::is_measured(column, &others.features, targets, rows)?,
                false if names::is_counter(&name) => false,
                false => return Err(running_number::in_doubt(column)),
            };
            if !is_measured {
                self.features.remove(at);
                self.left_out.push((name, reason));
            }
        }
        Ok(())
    }

    pub fn notes(&self) -> Vec<String> {
        let mut reasons: Vec<&str> = self.left_out.iter().map(|&(_, reason)| reason).collect();
        reasons.sort_unstable();
        reasons.dedup();
        let note = |reason: &str| {
            let columns = self.left_out.iter().filter(|(_, r)| *r == reason).map(|(name, _)| name);
            format!("Left out {}: {reason}.", names::list(&columns.collect::<Vec<_>>(), 10))
        };
        reasons.into_iter().map(note).collect()
    }

    fn check_not_empty(&self) -> Result<()> {
        if !self.features.is_empty() {
            return Ok(());
        }
        let reasons = self.notes().into_iter().map(|note| note + " ").collect::<String>();
        let fix = reasons + "Add a column to predict from";
        let error = DataError::new("no column is left as a feature", fix);
        // A constant or a name predicts nothing, but a row number may have been misjudged.
        let numbers = self.left_out.iter().filter(|(_, reason)| *reason == ROW_NUMBER);
        Err(numbers.fold(error, |error, (name, _)| {
            error.advise(
                format!("If {} is a measurement", quoted(name)),
                Advice::new("features", name),
            )
        }))
    }
}

fn useless(column: &Column, rows: &[usize]) -> Option<&'static str> {
    let has_blanks = || rows.iter().any(|&row| column.values[row].is_nan());
    match (column.distinct(rows, 2), column.kind) {
        (0, _) => Some("blank in every training row"),
        (1, ColumnType::Category) if has_blanks() => None,
        (1, _) => Some("constant"),
        (_, ColumnType::Category) => column.identifies_rows(rows).then_some(ROW_NAME),
        _ => None,
    }
}

/// Whether whole numbers are distinct under the name of an identifier, or mostly so without a name.
fn is_index(column: &Column, rows: &[usize]) -> bool {
    let name = column.name.to_lowercase();
    // What pandas and R call a column that had no name.
    let is_unnamed = column.is_unnamed
        || ["unnamed", "...", "rowname"].iter().any(|start| name.starts_with(start));
    let enough = || if is_unnamed { rows.len().div_ceil(2) } else { column.filled(rows).count() };
    column.kind == ColumnType::Number
        && (is_unnamed || names::is_id(&column.name))
        && column.filled(rows).all(|value| value.fract() == 0.0)
        && column.distinct(rows, usize::MAX) >= enough()
}
