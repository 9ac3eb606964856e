//! The rows that have what a fit needs.

use super::{Column, Table};
use crate::error::{Advice, DataError, Result};
use crate::spec::Missing;
use crate::summary::count;

impl Table {
    pub(crate) fn weight_of(&self, row: usize) -> f64 {
        self.weight.as_ref().map_or(1.0, |weight| weight.values[row])
    }

    /// The rows with every target and a positive weight, and the count of those without a target.
    pub(crate) fn usable_rows(&self) -> Result<(Vec<usize>, usize)> {
        let (mut rows, mut dropped) = (Vec::with_capacity(self.len()), 0);
        for row in 0..self.len() {
            let has_targets = self.targets.iter().all(|target| !target.values[row].is_nan());
            let weight = self.weight_of(row);
            if let Some(column) = &self.weight
                && (weight < 0.0 || (weight.is_nan() && has_targets))
            {
                let value =
                    if weight < 0.0 { format!("{weight} is negative") } else { "is blank".into() };
                let error = DataError::new(
                    format!("the weight {value}"),
                    "Give the row a positive weight, or 0 to leave it out",
                );
                return Err(self.at_cell(row, column, error));
            }
            match (weight == 0.0, has_targets) {
                (true, _) => {}
                (false, true) => rows.push(row),
                (false, false) => dropped += 1,
            }
        }
        Ok((rows, dropped))
    }

    /// Applies the `missing` policy to blanks in `features`. Returns how many rows it dropped.
    pub(crate) fn handle_blanks(
        &self,
        rows: &mut Vec<usize>,
        features: &[&Column],
    ) -> Result<usize> {
        let before = rows.len();
        match self.spec.missing {
            Missing::Impute => {}
            Missing::Drop => rows.retain(|&row| first_blank(features, &[row]).is_none()),
            Missing::Error => {
                if let Some((row, column)) = first_blank(features, rows) {
                    let fix = "Fill it in, or set `missing` to \"impute\" or \"drop\"";
                    let error = DataError::new("the cell is blank", fix)
                        .advise("To leave the column out", Advice::new("ignore", &column.name));
                    return Err(self.at_cell(row, column, error));
                }
            }
        }
        Ok(before - rows.len())
    }

    /// Refuses a row that the table does not have.
    pub(crate) fn check_rows(&self, rows: &[usize]) -> Result<()> {
        let Some(row) = rows.iter().find(|&&row| row >= self.len()) else { return Ok(()) };
        let problem = format!("there is no row {row} in a table of {}", count(self.len(), "row"));
        Err(DataError::new(problem, "Choose rows of this table, counted from 0"))
    }

    /// Refuses a row that the table does not have, that lacks one of `targets`, or that has no
    /// positive weight.
    pub(crate) fn check_usable(&self, rows: &[usize], targets: &[&Column]) -> Result<()> {
        self.check_rows(rows)?;
        let is_absent =
            |row: &&usize| self.weight_of(**row).is_nan() || self.weight_of(**row) <= 0.0;
        let absent = || self.weight.as_ref().and_then(|w| Some((*rows.iter().find(is_absent)?, w)));
        let Some((row, column)) = first_blank(targets, rows).or_else(absent) else { return Ok(()) };
        let problem = "the row needs a target and a positive weight";
        Err(self.at_cell(row, column, DataError::new(problem, "Leave it out, as a split does")))
    }
}

/// The first of `rows` with a blank in one of `columns`, and that column.
pub(crate) fn first_blank<'a>(
    columns: &[&'a Column],
    rows: &[usize],
) -> Option<(usize, &'a Column)> {
    rows.iter().find_map(|&row| Some((row, *columns.iter().find(|c| c.values[row].is_nan())?)))
}
