//! What only a whole column tells: which values lie far out, and whether they are classes.

use std::borrow::Cow;

use super::sample::Sample;
use crate::error::Result;
use crate::parallel;
use crate::spec::ColumnType;
use crate::table::{Column, Plan};

impl Sample {
    /// Applies [`Plan::check`] to the features and then the targets, in the order of `plans`.
    pub(super) fn check_values(&self, plans: &[Plan]) -> Result<()> {
        let columns = plans.iter().zip(self.features.iter().chain(&self.targets)).enumerate();
        let check = |(at, (plan, column)): (usize, (&Plan, &Column))| {
            plan.check(&self.present(column), at >= self.features.len(), |row| self.lines[row])
        };
        parallel::map(columns, self.numbers() > parallel::LARGE, check).into_iter().collect()
    }

    /// Whether a column of numbers holds two values, as the labels of two classes do. Two rows
    /// alone are no sign of that.
    pub(super) fn has_two_values(&self, column: &Column) -> bool {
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
