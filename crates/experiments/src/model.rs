//! A fitted model with its preprocessing.

use std::io::Write;
use std::path::Path;

use ndarray::{Array2, ArrayView2, Axis};
use ridgebook_core::{Calibration, Progress};
use ridgebook_data::{Batch, Blank, Cells, CsvWriter, Encoder, OutputColumn, ReadOptions, Target};

use crate::blanks::widen_for_blanks;
use crate::error::StageError;
use crate::fitted_model::{FittedModel, Input};
use crate::predictions::{Band, Predictions, approximate_column};

/// Everything that `predict` needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub encoder: Encoder,
    pub fitted: FittedModel,
    pub calibration: Calibration,
    /// Training rows, as it takes them, to explain predictions against. Releases up to 0.2.0 saved none.
    pub background: Option<Array2<f64>>,
}

/// What [`Model::predict_file`] adds to the predictions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extras {
    pub intervals: bool,
    pub explanations: bool,
}

/// What [`Model::predict_file`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Predicted {
    pub rows: usize,
    /// What the input held, as lines of plain text.
    pub read: String,
}

impl Model {
    /// Whether the fit is an approximation.
    pub fn is_approximate(&self) -> bool {
        self.fitted.is_approximate()
    }

    /// Whether it can give prediction intervals, as a regression with diagnostics can.
    pub fn has_intervals(&self) -> bool {
        (self.fitted.has_band() && !self.is_classifier()) || !self.calibration.intervals.is_empty()
    }

    /// Whether it predicts classes.
    pub fn is_classifier(&self) -> bool {
        self.encoder.target.classes().is_some()
    }

    /// Of two classes, the one that sensitivity and the like refer to.
    pub fn positive(&self) -> Option<usize> {
        let of_two = self.encoder.target.classes().filter(|names| names.len() == 2);
        of_two.map(|_| self.calibration.positive.unwrap_or(1))
    }

    /// Encoded rows as the model takes them. `blanks` are the cells of `x` that were filled in, in
    /// order of their rows.
    pub fn input<'a>(&self, x: ArrayView2<'a, f64>, blanks: &[Blank]) -> Input<'a> {
        self.fitted.input(x, blanks, &self.encoder.features)
    }

    /// The predictions for an [`input`](Self::input) with these `blanks`.
    pub fn predict(
        &self,
        input: ArrayView2<f64>,
        blanks: &[Blank],
        intervals: bool,
    ) -> Result<Predictions, StageError> {
        let scores = self.fitted.scores(input)?;
        let band = if intervals && self.has_intervals() {
            self.band(input, blanks, &scores)?
        } else {
            None
        };
        let band =
            band.map(|band| Band { lower: self.held(band.lower), upper: self.held(band.upper) });
        Ok(Predictions { band, ..self.read(scores) })
    }

    /// What explanations explain: a column for each quantity, or a probability for each class. A
    /// model without probabilities gives a score for each class.
    pub fn respond(&self, input: ArrayView2<f64>) -> Result<Array2<f64>, ridgebook_core::Error> {
        let Predictions { values, probabilities, .. } = self.read(self.fitted.scores(input)?);
        Ok(match probabilities {
            Some(probabilities) => probabilities,
            None if self.positive().is_some() => ndarray::concatenate![Axis(1), -&values, values],
            None => values,
        })
    }

    /// What some of its scores stand for.
    pub(crate) fn read(&self, scores: Array2<f64>) -> Predictions {
        let calibration = &self.calibration;
        match calibration.probabilities.as_ref().map(|rule| rule.at(scores.view())) {
            Some(found) => Predictions::of_classes(scores, found).decided_by(calibration),
            None if calibration.bounds_predictions => Predictions::plain(self.held(scores), false),
            None => Predictions::plain(scores, self.is_classifier()),
        }
    }

    /// Values of the quantities, within their bounds.
    fn held(&self, mut values: Array2<f64>) -> Array2<f64> {
        for (mut column, bounds) in values.columns_mut().into_iter().zip(&self.calibration.bounds) {
            column.mapv_inplace(|value| bounds.hold(value));
        }
        values
    }

    fn band(
        &self,
        input: ArrayView2<f64>,
        blanks: &[Blank],
        scores: &Array2<f64>,
    ) -> Result<Option<Band>, StageError> {
        let intervals = &self.calibration.intervals;
        let mut reaches = match self.fitted.band(input)? {
            Some(own) => [scores - own.lower, own.upper - scores],
            None if intervals.is_empty() => return Ok(None),
            None => {
                let spreads = self.fitted.spreads(input)?;
                [0, 1].map(|side| {
                    Array2::from_shape_fn(scores.dim(), |at @ (_, target)| {
                        let spread = spreads.as_ref().map_or(1.0, |spreads| spreads[at]);
                        intervals[target].reach(scores[at], spread)[side]
                    })
                })
            }
        };
        widen_for_blanks(self, input, blanks, scores, &mut reaches)?;
        if !reaches.iter().flatten().all(|reach| reach.is_finite()) {
            return Err(ridgebook_core::Error::FarRow.into());
        }
        let [below, above] = reaches;
        Ok(Some(Band { lower: scores - below, upper: scores + above }))
    }

    /// The columns of a CSV file that follow those of the encoded rows `x`.
    pub fn columns(&self, predictions: &Predictions, x: ArrayView2<f64>) -> Vec<OutputColumn> {
        let mut columns = self.predicted_columns(predictions);
        let outside = x.rows().into_iter().map(|row| self.encoder.extrapolated(&row.to_vec()));
        columns.push(OutputColumn::flags("extrapolated", outside));
        columns.extend(self.is_approximate().then(|| approximate_column(x.nrows())));
        columns
    }

    /// The columns that hold the predictions themselves.
    pub(crate) fn predicted_columns(&self, predictions: &Predictions) -> Vec<OutputColumn> {
        let mut columns = Vec::new();
        match &self.encoder.target {
            Target::Classes { names, .. } => {
                let classes = predictions.classes.iter().flatten().map(|&at| names[at].as_str());
                columns.push(OutputColumn::text("prediction", classes));
                let each = predictions.probabilities.iter().flat_map(|all| all.columns());
                columns.extend(names.iter().zip(each).map(|(name, own)| {
                    OutputColumn::numbers(format!("probability_{name}"), own.iter().copied())
                }));
            }
            Target::Quantities(quantities) => {
                let band = predictions.band.iter();
                let ends = band.flat_map(|band| [("lower", &band.lower), ("upper", &band.upper)]);
                let parts: Vec<_> =
                    [("prediction", &predictions.values)].into_iter().chain(ends).collect();
                for (index, quantity) in quantities.iter().enumerate() {
                    columns.extend(parts.iter().map(|&(part, values)| {
                        let name = match quantities.len() {
                            1 => part.to_owned(),
                            _ => format!("{}_{part}", quantity.name),
                        };
                        OutputColumn::numbers(name, values.column(index).iter().copied())
                    }));
                }
            }
        }
        columns
    }

    /// Streams the rows of `input` to `writer`, each followed by its prediction.
    pub fn predict_file(
        &self,
        input: &Path,
        options: &ReadOptions,
        mut writer: CsvWriter<impl Write + Send>,
        Extras { intervals, explanations }: Extras,
        progress: &dyn Progress,
    ) -> Result<Predicted, StageError> {
        let time = self.fitted.time(&self.encoder.features);
        let together = if explanations { 0 } else { self.fitted.rows_together() };
        let mut batches =
            self.encoder.read_batches(input, options)?.with_time(time).of_at_least(together);
        let (total, mut rows) = (batches.summary().rows, 0);
        let (mut ready, mut next) = (None::<(Cells, Vec<_>)>, batches.next().transpose()?);
        while ready.is_some() || next.is_some() {
            let predict = || {
                let Some(Batch { x, cells, blanks }) = next else { return Ok(None) };
                let input = self.input(x.view(), &blanks);
                let found = self.predict(input.view(), &blanks, intervals)?;
                let mut columns = self.columns(&found, x.view());
                if explanations {
                    columns.extend(self.explained_columns(&self.explain(input.view(), progress)?));
                }
                Ok::<_, StageError>(Some((cells, columns)))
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
