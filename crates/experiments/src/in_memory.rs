//! Applying a model to columns from memory.

use ndarray::{ArrayView2, Axis, concatenate};
use ridgebook_core::{Progress, Task};
use ridgebook_data::{Blank, ColumnData, MemoryRows, ReadOptions};

use crate::error::StageError;
use crate::explanation::Attribution;
use crate::model::Model;
use crate::predictions::Predictions;

/// The kernel values between two chances to cancel: about a tenth of a second.
const STEP_TERMS: usize = 1 << 27;
const ALIKE: &str = "there is a batch, and all have the same columns";

impl Model {
    /// Reads a column for each feature, in their order.
    pub fn read_columns(
        &self,
        columns: &[ColumnData<'_>],
        options: &ReadOptions,
    ) -> Result<MemoryRows<'_>, StageError> {
        Ok(self.encoder.read_columns(columns, options, self.fitted.time(&self.encoder.features))?)
    }

    pub fn predict_rows(
        &self,
        rows: &mut MemoryRows,
        intervals: bool,
        progress: &dyn Progress,
    ) -> Result<Predictions, StageError> {
        let predict = |input: ArrayView2<f64>, blanks: &[_]| self.predict(input, blanks, intervals);
        let parts = self.in_steps(rows, 1, "predicting", progress, predict)?;
        Ok(Predictions::concat(&parts.iter().collect::<Vec<_>>()).expect(ALIKE))
    }

    pub fn explain_rows(
        &self,
        rows: &mut MemoryRows,
        progress: &dyn Progress,
    ) -> Result<Attribution, StageError> {
        let background = self.background.as_ref().map_or(1, |rows| rows.nrows());
        let cost = background * self.black_box().shapley_rows();
        let explain = |input: ArrayView2<f64>, _: &[_]| self.explain(input, &crate::Silent);
        let parts = self.in_steps(rows, cost, "explaining", progress, explain)?;
        let base: Vec<_> = parts.iter().map(|part| part.base.view()).collect();
        let effects: Vec<_> = parts.iter().map(|part| part.effects.view()).collect();
        let classes: Option<Vec<_>> = parts.iter().map(|part| part.classes.as_deref()).collect();
        Ok(Attribution {
            base: concatenate(Axis(0), &base).expect(ALIKE),
            effects: concatenate(Axis(0), &effects).expect(ALIKE),
            classes: classes.map(|classes| classes.concat()),
        })
    }

    /// Does `work`, which costs so many `predictions` for a row, on batch after batch.
    fn in_steps<T>(
        &self,
        rows: &mut MemoryRows,
        predictions: usize,
        name: &str,
        progress: &dyn Progress,
        work: impl Fn(ArrayView2<f64>, &[Blank]) -> Result<T, StageError>,
    ) -> Result<Vec<T>, StageError> {
        let size = (STEP_TERMS / self.fitted.term_count().max(1)).max(self.fitted.rows_together());
        let size = size / predictions.max(1);
        let batches = rows.batches(size.max(rayon::current_num_threads()));
        let task = Task::new(progress, name, batches.len());
        let step = |(x, blanks): (ndarray::Array2<f64>, Vec<Blank>)| {
            let done = work(self.input(x.view(), &blanks).view(), &blanks)?;
            task.step()?;
            Ok(done)
        };
        batches.map(step).collect()
    }
}
