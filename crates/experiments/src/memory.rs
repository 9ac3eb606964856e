//! Shares the memory budget between a fit and everything else in the process.

use bytesize::ByteSize;
use ridgebook_data::{Dataset, Rows};

use crate::error::StageError;
use crate::settings::{Context, Lambda, Stage};

/// The program's code, threads and small buffers.
pub const PROGRAM_BYTES: u64 = 28 << 20;
/// About the most that a stage's figures take while they are drawn, once its fit is gone.
const FIGURE_BYTES: u64 = 36 << 20;
/// One reported number: in the typed result, in the tree, as JSON and in the cache.
pub const NUMBER_BYTES: usize = 500;
/// The values of λ that an automatic path reports.
const AUTOMATIC_PATH: usize = 31;

/// What a stage takes beside its fit, in bytes.
#[derive(Clone, Copy)]
pub struct Overhead(pub u64);

impl Overhead {
    /// The program, the data, the held-out predictions, and what `report` takes for a path of so many points.
    pub fn new(stage: &Stage, data: &Dataset, report: impl Fn(usize) -> usize) -> Self {
        let points =
            if let Lambda::Values(values) = &stage.lambda { values.len() } else { AUTOMATIC_PATH };
        // Predictions, intervals and probabilities are also written out as text.
        let of_rows = |rows: &Rows| 20 * rows.x.len() + 100 * rows.y.len();
        // Each repeat's predictions are held twice: fold by fold, and pooled.
        let last_fold = data.folds.as_ref().and_then(|folds| folds.plan.all().pop());
        let predictions = data.test.as_ref().map_or(0, of_rows)
            + last_fold.map_or(0, |fold| 2 * (fold.repeat + 1) * of_rows(&data.train));
        Self(PROGRAM_BYTES + data.bytes() + (predictions + report(points)) as u64)
    }

    /// Waits for the memory of a stage whose fit takes `fit` bytes, if the budget has room to draw it.
    pub fn reserve(self, fit: u64, context: &Context) -> Result<(), StageError> {
        let drawing = self.0 + FIGURE_BYTES;
        if context.figures && drawing > context.memory {
            let problem = format!("this stage needs {} to draw its figures", ByteSize(drawing));
            return Err(StageError::at(
                "memory",
                format!("{problem}; raise `memory`, or set `figures = false`"),
            ));
        }
        (context.reserve)((self.0 + fit).max(if context.figures { drawing } else { 0 }));
        Ok(())
    }

    /// Counts itself into what a refused fit needs.
    pub fn include(self, error: StageError) -> StageError {
        if let StageError::Memory(needed) = error {
            StageError::Memory(needed + self.0)
        } else {
            error
        }
    }
}
