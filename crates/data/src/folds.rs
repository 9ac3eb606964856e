//! Cross-validation: a data set for each fold, prepared from that fold's training rows alone.

use std::fmt;

use crate::cells::Cells;
use crate::dataset::Dataset;
use crate::encoder::{Encoder, UnknownCells};
use crate::error::Result;
use crate::memory::WORD;
use crate::split::{Fold, FoldPlan, Subset, times_of};
use crate::table::Table;

/// The rows of a data set before any preprocessing, and their folds.
pub struct Folds {
    pub plan: FoldPlan,
    /// The rows as the file spells them, in the order of [`Dataset::train`].
    pub cells: Option<Cells>,
    pub(crate) table: Table,
    pub(crate) features: Vec<String>,
    pub(crate) all: Subset,
    /// The same in every fold, whichever class is the rarer there.
    pub(crate) positive: Option<usize>,
}

impl Folds {
    /// The data set whose test rows are those of `fold`.
    pub fn dataset(&self, fold: Fold) -> Result<Dataset> {
        let Self { plan, table, all, .. } = self;
        let (train, test) =
            (all.filter(|at| plan.trains(fold, at)), all.filter(|at| plan.tests(fold, at)));
        // A feature that is constant here stays, so that bandwidths by name suit every fold.
        let columns = table.columns_named(self.features.iter().map(String::as_str))?;
        let filled = columns.iter().filter(|column| column.filled(train.rows()).next().is_some());
        let features: Vec<&str> = filled.map(|column| column.name.as_str()).collect();

        let encoder = Encoder::fit(table, &features, train.rows())?;
        let (times, mut unknown) = (times_of(table, &train), UnknownCells::default());
        let mut data = Dataset::of_training_rows(table, encoder, train, times, &mut unknown)?;
        data.add_test_rows(table, test, &mut unknown)?;
        data.domain.positive = data.domain.positive.and(self.positive);
        Ok(data)
    }

    pub(crate) fn bytes(&self) -> usize {
        /// A row's place in the table, its group and its key.
        const SUBSET_WORDS: usize = 3;
        let subset = WORD * SUBSET_WORDS * self.all.rows().len();
        self.table.bytes()
            + subset
            + self.plan.bytes()
            + self.cells.as_ref().map_or(0, Cells::bytes)
    }
}

impl fmt::Debug for Folds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folds").field("plan", &self.plan).finish_non_exhaustive()
    }
}
