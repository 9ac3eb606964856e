//! Leaving out the columns that cannot help: constants, and those that only identify a row.

use super::sample::Sample;
use super::{counter, time};
use crate::error::{DataError, Result};
use crate::spec::{ColumnType, DatasetSpec, FeatureChoice};
use crate::table::Column;
use crate::{names, parallel};

/// Up to this many levels, a column of text names rows only if no two are alike.
pub(super) const FEW_LEVELS: usize = 20;
const ROW_NUMBER: &str = "a row number";

/// The candidates that are features, and the names of the others with the reason.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    pub features: Vec<&'a Column>,
    pub left_out: Vec<(String, &'static str)>,
    /// A listed or sole feature is never left out.
    keeps_all: bool,
}

impl<'a> Selection<'a> {
    /// Every candidate.
    pub fn all(sample: &'a Sample) -> Self {
        Self { features: sample.features.iter().collect(), ..Self::default() }
    }

    /// Judges the candidates by `rows`.
    pub fn new(sample: &'a Sample, rows: &[usize], spec: &DatasetSpec) -> Result<Self> {
        let keeps_all =
            matches!(spec.features, FeatureChoice::Only(_)) || sample.features.len() == 1;
        let mut selection = Self { keeps_all, ..Self::all(sample) };
        selection.leave_out(rows, |column| {
            useless(column, rows).or_else(|| is_index(column, rows, sample).then_some(ROW_NUMBER))
        });
        if !keeps_all {
            selection.leave_out_running_numbers(sample, rows, spec)?;
        }
        Ok(selection)
    }

    /// Also leaves out what is of no use in the training `rows`.
    pub fn narrow(&mut self, rows: &[usize]) {
        self.leave_out(rows, |column| useless(column, rows));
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
            match reason {
                Some(reason) => self.left_out.push((column.name.clone(), reason)),
                None => self.features.push(column),
            }
        }
    }

    /// Spares the time, a column with a declared type, and the last features that are left.
    fn leave_out_running_numbers(
        &mut self,
        sample: &Sample,
        rows: &[usize],
        spec: &DatasetSpec,
    ) -> Result<()> {
        let positions = spec.types.keys().chain(&spec.time).flat_map(|n| sample.file.position(n));
        let declared: Vec<&String> = positions.map(|at| &sample.file.names[at]).collect();
        let is_running = |column: &Column| {
            !declared.contains(&&column.name)
                && time::rank(&column.name, column.kind).is_none()
                && counter::is_running(column, rows)
        };
        let mut others = Self { features: self.features.clone(), ..Self::default() };
        others.leave_out(rows, |column| is_running(column).then_some(ROW_NUMBER));
        for (name, reason) in others.left_out.into_iter().filter(|_| !others.features.is_empty()) {
            let at = self.features.iter().position(|c| c.name == name).expect("a feature's name");
            if is_id(&name)
                || !counter::is_measured(
                    self.features[at],
                    &others.features,
                    &sample.targets,
                    rows,
                )?
            {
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

    pub fn check_not_empty(&self) -> Result<()> {
        if !self.features.is_empty() {
            return Ok(());
        }
        let fix = "Add a column to predict from, or name the ones to use in `features`";
        let reasons = self.notes().into_iter().map(|note| note + " ").collect::<String>();
        Err(DataError::new("no column is left as a feature", reasons + fix))
    }
}

fn useless(column: &Column, rows: &[usize]) -> Option<&'static str> {
    let has_blanks = || rows.iter().any(|&row| column.values[row].is_nan());
    match (column.distinct(rows, 2), column.kind) {
        (0, _) => Some("blank in every training row"),
        (1, ColumnType::Category) if has_blanks() => None,
        (1, _) => Some("constant"),
        (_, ColumnType::Category) => {
            names_rows(column, rows).then_some("text that only identifies a row")
        }
        _ => None,
    }
}

/// Whether most of a category's values occur once.
pub(crate) fn names_rows(column: &Column, rows: &[usize]) -> bool {
    let mut seen = vec![false; column.levels.len()];
    let levels = column.filled(rows).filter(|&at| !std::mem::replace(&mut seen[at as usize], true));
    let (levels, filled) = (levels.count(), column.filled(rows).count());
    (levels == filled && filled > 2) || (levels > FEW_LEVELS && levels * 2 > filled)
}

/// Whether a name is that of an identifier: `id`, `patient_id`, `PassengerId`. `ID (mm)` is an
/// inner diameter.
pub(crate) fn is_id(name: &str) -> bool {
    let words = names::words(name);
    let is_length = |unit: &String| {
        ["nm", "um", "µm", "μm", "mm", "cm", "m", "in", "inch", "inches", "ft"]
            .contains(&unit.as_str())
    };
    [words.first(), words.last()].into_iter().flatten().any(|word| word == "id")
        && !words.last().is_some_and(is_length)
}

/// Whether whole numbers are distinct under the name of an identifier, or mostly so without a name.
fn is_index(column: &Column, rows: &[usize], sample: &Sample) -> bool {
    let name = column.name.to_lowercase();
    // What pandas and R call a column that had no name.
    let is_unnamed = ["unnamed", "...", "rowname"].iter().any(|start| name.starts_with(start))
        || (name.starts_with("column") && !sample.file.layout.header.contains(&column.name));
    let enough = || if is_unnamed { rows.len().div_ceil(2) } else { column.filled(rows).count() };
    column.kind == ColumnType::Number
        && (is_unnamed || is_id(&column.name))
        && column.filled(rows).all(|value| value.fract() == 0.0)
        && column.distinct(rows, usize::MAX) >= enough()
}
