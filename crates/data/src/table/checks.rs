//! What only a whole column shows: values that lie far out, and text that is no plain category.

use std::borrow::Cow;

use super::roles::Roles;
use super::{Column, Table, error_values, measurements, spellings, totals};
use crate::error::Result;
use crate::infer::ColumnParser;
use crate::parallel;
use crate::spec::ColumnType;

impl Table {
    /// Refuses suspect values, merges the spellings of a level, and makes classes of a target with
    /// two values. `parsers` are those of the features and then of the targets.
    pub(super) fn check_and_tidy(&mut self, roles: &Roles, parsers: &[ColumnParser]) -> Result<()> {
        for column in self.features.iter().chain(&self.targets).chain(&self.group) {
            error_values::check(column, |row| self.lines[row])?;
        }
        totals::check(self)?;
        let columns = parsers.iter().zip(self.features.iter().chain(&self.targets));
        let is_target = |parser: &ColumnParser| roles.targets.contains(&parser.position);
        let check = |(parser, column): (&ColumnParser, &Column)| {
            parser.check(&self.present(column), is_target(parser), |row| self.lines[row])
        };
        let large = self.len() * parsers.len() > parallel::LARGE;
        parallel::map(columns, large, check).into_iter().collect::<Result<()>>()?;

        for (parser, column) in
            parsers.iter().zip(self.features.iter_mut().chain(&mut self.targets))
        {
            if roles.types.get(&parser.position) != Some(&ColumnType::Category) {
                measurements::check(column, &self.lines, is_target(parser))?;
                spellings::merge(column, &self.lines)?;
            }
        }
        if let [target] = self.targets.as_slice()
            && !roles.types.contains_key(&roles.targets[0])
            && self.has_two_values(target)
        {
            self.targets[0].cast(ColumnType::Category)?;
        }
        Ok(())
    }

    /// Whether a column of numbers holds two values, as the labels of two classes do. Two rows
    /// alone are no sign of that.
    fn has_two_values(&self, column: &Column) -> bool {
        let values = self.present(column);
        let values = || values.iter().filter(|value| !value.is_nan());
        let first = values().next();
        let mut others = values().filter(|&value| Some(value) != first);
        column.kind == ColumnType::Number
            && others.next().is_some_and(|second| others.all(|value| value == second))
            && values().nth(2).is_some()
    }

    /// A column's values, with a blank in each row of weight 0.
    fn present<'a>(&self, column: &'a Column) -> Cow<'a, [f64]> {
        let Some(weights) = &self.weight else { return Cow::from(&column.values) };
        let present = |(&value, &weight)| if weight == 0.0 { f64::NAN } else { value };
        column.values.iter().zip(&weights.values).map(present).collect()
    }
}
