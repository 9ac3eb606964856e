//! A model's predictions for encoded rows, with their intervals.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use ridgebook_core::{KernelModel, Stream};
use ridgebook_data::{Blank, Encoder, Feature, FeatureKind, OutputColumn, Target};

use crate::error::StageError;

/// The middles of eight equally likely parts of a normal distribution, scaled to unit variance.
const DEVIATIONS: [f64; 8] = [-1.663, -0.962, -0.530, -0.171, 0.171, 0.530, 0.962, 1.663];
const NORMAL_95: f64 = 1.96;

/// Rows by the columns of y.
pub struct Predictions {
    pub scores: Array2<f64>,
    pub half_widths: Option<Array2<f64>>,
    approximate: bool,
}

/// The class that a row of scores stands for. A tie goes to the first.
pub fn class_of(scores: ArrayView1<f64>) -> usize {
    match scores.len() {
        1 => usize::from(scores[0] > 0.0),
        count => (0..count)
            .fold(0, |best, class| if scores[class] > scores[best] { class } else { best }),
    }
}

/// The column that marks each row of a table from a Nyström fit.
pub fn approximate_column(rows: usize) -> OutputColumn {
    OutputColumn::flags("approximate", std::iter::repeat_n(true, rows))
}

impl Predictions {
    /// `blanks` are the cells of `x` that were filled in, in order of their rows.
    pub fn new(
        encoder: &Encoder,
        model: &KernelModel,
        x: ArrayView2<f64>,
        blanks: &[Blank],
        intervals: bool,
    ) -> Result<Self, StageError> {
        let half_widths = if intervals { model.half_widths(x)? } else { None };
        let mut predictions =
            Self { scores: model.predict(x)?, half_widths, approximate: model.approximate };
        predictions.allow_for(blanks, &encoder.features, model, x)?;
        Ok(predictions)
    }

    /// A blank is filled with the mean, but its true value may be anywhere in the feature's spread.
    /// The interval therefore gains the variance of predictions at values across that spread.
    fn allow_for(
        &mut self,
        blanks: &[Blank],
        features: &[Feature],
        model: &KernelModel,
        x: ArrayView2<f64>,
    ) -> Result<(), StageError> {
        let Some(half_widths) = self.half_widths.as_mut().filter(|_| !blanks.is_empty()) else {
            return Ok(());
        };
        let by_row = || blanks.chunk_by(|a, b| a.row == b.row);
        let rows: Vec<usize> = by_row().map(|blanks| blanks[0].row).collect();
        let draws = Array2::from(features.iter().zip(0..).map(draws).collect::<Vec<_>>());
        let (mut filled, centre) = (x.select(Axis(0), &rows), self.scores.select(Axis(0), &rows));
        let mut variances = Array2::zeros(centre.dim());
        for values in draws.columns() {
            for (at, blanks) in by_row().enumerate() {
                for &Blank { feature, .. } in blanks {
                    filled[[at, features[feature].columns.start]] = values[feature];
                }
            }
            variances +=
                &((model.predict(filled.view())? - &centre).pow2() / DEVIATIONS.len() as f64);
        }
        for (&row, variances) in rows.iter().zip(variances.rows()) {
            half_widths.row_mut(row).zip_mut_with(&variances, |half, variance: &f64| {
                *half = half.hypot(NORMAL_95 * variance.sqrt());
            });
        }
        if half_widths.iter().all(|half| half.is_finite()) {
            Ok(())
        } else {
            Err(ridgebook_core::Error::FarRow.into())
        }
    }

    /// The columns that follow the input's own.
    pub fn columns(&self, encoder: &Encoder, x: ArrayView2<f64>) -> Vec<OutputColumn> {
        let mut columns = Vec::new();
        match &encoder.target {
            Target::Classes { names, .. } => {
                let classes =
                    self.scores.rows().into_iter().map(|scores| names[class_of(scores)].as_str());
                columns.push(OutputColumn::text("prediction", classes));
            }
            Target::Quantities(quantities) => {
                for (index, quantity) in quantities.iter().enumerate() {
                    let name = |name: &str| match quantities.len() {
                        1 => name.to_owned(),
                        _ => format!("{}_{name}", quantity.name),
                    };
                    let predicted = self.scores.column(index);
                    columns
                        .push(OutputColumn::numbers(name("prediction"), predicted.iter().copied()));
                    if let Some(half_widths) = &self.half_widths {
                        let half_widths = half_widths.column(index);
                        columns
                            .push(OutputColumn::numbers(name("lower"), &predicted - &half_widths));
                        columns
                            .push(OutputColumn::numbers(name("upper"), &predicted + &half_widths));
                    }
                }
            }
        }
        let outside = x.rows().into_iter().map(|row| encoder.extrapolated(&row.to_vec()));
        columns.push(OutputColumn::flags("extrapolated", outside));
        columns.extend(self.approximate.then(|| approximate_column(x.nrows())));
        columns
    }
}

/// Values across a feature's spread, shuffled so that two blanks in a row move independently.
fn draws((feature, position): (&Feature, u64)) -> [f64; DEVIATIONS.len()] {
    let mut values = DEVIATIONS.map(|deviation| match feature.kind {
        FeatureKind::Boolean { .. } => f64::from(deviation > 0.0),
        _ => (feature.mean + deviation * feature.std_dev).clamp(feature.min, feature.max),
    });
    Stream::fixed(position).shuffle(&mut values);
    values
}
