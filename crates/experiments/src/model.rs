//! A fitted model with its preprocessing.

use std::io::Write;
use std::path::Path;

use ridgebook_core::{KernelModel, Progress};
use ridgebook_data::{Batch, Cells, CsvWriter, Encoder, ReadOptions};

use crate::error::StageError;
use crate::predictions::Predictions;

/// Everything that `predict` needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub encoder: Encoder,
    pub fitted: KernelModel,
}

/// What [`Model::predict_file`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Predicted {
    pub rows: usize,
    /// What the input held, as lines of plain text.
    pub read: String,
}

impl Model {
    /// Whether the fit is a Nyström approximation.
    pub fn is_approximate(&self) -> bool {
        self.fitted.approximate
    }

    /// Whether it can give prediction intervals, as a regression with diagnostics can.
    pub fn has_intervals(&self) -> bool {
        self.fitted.intervals.is_some()
    }

    /// Whether it predicts classes.
    pub fn is_classifier(&self) -> bool {
        self.encoder.target.classes().is_some()
    }

    /// Streams the rows of `input` to `writer`, each followed by its prediction.
    pub fn predict_file(
        &self,
        input: &Path,
        options: &ReadOptions,
        mut writer: CsvWriter<impl Write + Send>,
        intervals: bool,
        progress: &dyn Progress,
    ) -> Result<Predicted, StageError> {
        let mut batches = self.encoder.read_batches(input, options)?;
        let (total, mut rows) = (batches.summary().rows, 0);
        let (mut ready, mut next) = (None::<(Cells, Vec<_>)>, batches.next().transpose()?);
        while ready.is_some() || next.is_some() {
            let predict = || {
                let Some(Batch { x, cells, blanks }) = next else { return Ok(None) };
                let found =
                    Predictions::new(&self.encoder, &self.fitted, x.view(), &blanks, intervals)?;
                Ok::<_, StageError>(Some((cells, found.columns(&self.encoder, x.view()))))
            };
            // Writing and reading use one core, so they run while another batch is predicted.
            let write_and_read = || {
                if let Some((cells, columns)) = &ready {
                    writer.write_rows(cells, columns)?;
                    rows += cells.len();
                    progress.advance("predicting", rows, total);
                }
                Ok::<_, StageError>(batches.next().transpose()?)
            };
            let (read, predicted) = rayon::join(write_and_read, predict);
            (ready, next) = (predicted?, read?);
        }
        writer.finish()?;
        let lines =
            [vec![batches.summary().to_string().trim_end().to_owned()], batches.notes()].concat();
        Ok(Predicted { rows, read: lines.join("\n") })
    }
}
