//! Applying the encoder to the rows of a table.

use std::borrow::Cow;

use ndarray::Array2;

use super::matrix::{Blank, UnknownCells, blanks, encode};
use super::{Encoder, Target};
use crate::error::{DataError, Result, quoted};
use crate::levels::Matcher;
use crate::names;
use crate::rows::Rows;
use crate::spec::{ColumnType, Missing};
use crate::split::Subset;
use crate::table::{Column, Table, first_blank};

impl Encoder {
    /// The encoded features of `rows`. The table's columns are matched by name, in any order and
    /// letter case, and it needs no target.
    pub fn encode(&self, table: &Table, rows: &[usize]) -> Result<Array2<f64>> {
        self.encode_counting(table, rows, &mut UnknownCells::default())
    }

    /// Some rows of a [`Split`](crate::Split) of the table, ready to fit or to score.
    pub fn encode_subset(&self, table: &Table, subset: Subset) -> Result<Rows> {
        self.encode_subset_counting(table, subset, &mut UnknownCells::default())
    }

    /// The cells of `rows` that [`encode`](Self::encode) fills with a mean.
    pub fn blanks(&self, table: &Table, rows: &[usize]) -> Result<Vec<Blank>> {
        self.with_features(table, rows, |columns| Ok(blanks(&self.features, columns, rows)))
    }

    /// [`encode_subset`](Self::encode_subset), which also counts the cells that it fills in.
    pub(crate) fn encode_subset_counting(
        &self,
        table: &Table,
        Subset { rows, groups, keys, .. }: Subset,
        unknown: &mut UnknownCells,
    ) -> Result<Rows> {
        let (y, classes) = with_columns(table, &self.target.columns(), |targets| {
            table.check_usable(&rows, targets)?;
            encode_targets(&self.target, table, targets, &rows)
        })?;
        let x = self.encode_counting(table, &rows, unknown)?;
        let weights = table.weight.as_ref().map(|weight| weight.filled(&rows).collect());
        let lines = rows.into_iter().map(|row| table.lines[row]).collect();
        Ok(Rows { x, y, classes, weights, groups, lines, keys })
    }

    fn encode_counting(
        &self,
        table: &Table,
        rows: &[usize],
        unknown: &mut UnknownCells,
    ) -> Result<Array2<f64>> {
        self.with_features(table, rows, |columns| {
            check_blanks(self.missing, columns, rows, |row| table.lines[row])?;
            Ok(encode(&self.features, columns, rows, unknown))
        })
    }

    /// Runs `work` on the table's column for each feature, once `rows` are known to be the table's.
    fn with_features<T>(
        &self,
        table: &Table,
        rows: &[usize],
        work: impl FnOnce(&[&Column]) -> Result<T>,
    ) -> Result<T> {
        let wanted: Vec<_> = self.features.iter().map(|f| (&*f.name, f.column_type())).collect();
        with_columns(table, &wanted, |columns| table.check_rows(rows).and_then(|()| work(columns)))
    }
}

/// Runs `work` on the columns of these names and types. One of another type is cast, as when a test
/// table happens to hold two values of a numeric target.
fn with_columns<T>(
    table: &Table,
    wanted: &[(&str, ColumnType)],
    work: impl FnOnce(&[&Column]) -> Result<T>,
) -> Result<T> {
    table.naming(|| {
        let found = table.columns_named(wanted.iter().map(|&(name, _)| name))?;
        let mut columns: Vec<Cow<'_, Column>> = found.into_iter().map(Cow::Borrowed).collect();
        for (column, &(_, kind)) in columns.iter_mut().zip(wanted) {
            if column.kind != kind {
                column.to_mut().cast(kind)?;
            }
        }
        work(&columns.iter().map(Cow::as_ref).collect::<Vec<_>>())
    })
}

/// Refuses a blank feature where the study allows none.
pub(super) fn check_blanks(
    missing: Missing,
    columns: &[&Column],
    rows: &[usize],
    line: impl Fn(usize) -> u64,
) -> Result<()> {
    if missing == Missing::Error
        && let Some((row, column)) = first_blank(columns, rows)
    {
        let problem = "the cell is blank, and the study has `missing = \"error\"`";
        let error = DataError::new(problem, "Fill it in, or remove the row");
        return Err(error.on_line(line(row)).in_column(&column.name));
    }
    Ok(())
}

/// The targets of `rows`, and their classes for a classification.
fn encode_targets(
    target: &Target,
    table: &Table,
    columns: &[&Column],
    rows: &[usize],
) -> Result<(Array2<f64>, Option<Vec<usize>>)> {
    let shape = (rows.len(), target.width());
    let Some(names) = target.classes() else {
        return Ok((Array2::from_shape_fn(shape, |(at, j)| columns[j].values[rows[at]]), None));
    };
    let (column, matcher) = (columns[0], Matcher::new(names));
    let known: Vec<_> = column.levels.iter().map(|level| matcher.find(level)).collect();
    let class = |&row: &usize| {
        let level = column.values[row] as usize;
        known[level].ok_or_else(|| {
            DataError::new(
                format!("no training row has the class {}", quoted(&column.levels[level])),
                format!(
                    "Correct it, or test on other rows. The classes are {}",
                    names::list(names, 10)
                ),
            )
            .on_line(table.lines[row])
            .in_column(&column.name)
        })
    };
    let classes = rows.iter().map(class).collect::<Result<Vec<usize>>>()?;
    let first = names.len() - target.width();
    let y =
        Array2::from_shape_fn(shape, |(at, j)| if classes[at] == first + j { 1.0 } else { -1.0 });
    Ok((y, Some(classes)))
}
