//! Each prediction as a sum over its features.

use ndarray::{Array2, Array3, ArrayView2, Axis};
use ridgebook_core::explain::{BlackBox, RowSample};
use ridgebook_core::{FeatureColumns, Progress, Task};
use ridgebook_data::{Dataset, OutputColumn, Target};

use crate::error::StageError;
use crate::fitted::feature_columns;
use crate::model::Model;
use crate::predictions::class_of;

/// The rows that are explained between two reports of progress.
const STEP: usize = 128;

/// Shapley values. What is explained is each quantity, or else the probability of one class: the
/// positive of two, or the row's likeliest.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribution {
    /// Rows by targets: the mean prediction of the model's background rows.
    pub base: Array2<f64>,
    /// Rows by features by targets. With the base, a row's add up to its prediction.
    pub effects: Array3<f64>,
    /// For a classifier, the class that each row is explained for.
    pub classes: Option<Vec<usize>>,
}

/// The training rows against which `model` is to explain its predictions.
pub(crate) fn background(
    model: &Model,
    data: &Dataset,
    seed: u64,
) -> Result<Array2<f64>, StageError> {
    let (train, input) = (&data.train, model.input(data.train.x.view(), &data.train_blanks));
    let observed = ndarray::Array1::from_shape_fn(train.len(), |row| train.observed(row));
    let sample = RowSample::new(input.view(), train.weights.as_deref(), seed)?;
    Ok(sample.background(&model.feature_columns(), observed.view()))
}

impl Model {
    /// Explains each row of an [`input`](Self::input).
    pub fn explain(
        &self,
        input: ArrayView2<f64>,
        progress: &dyn Progress,
    ) -> Result<Attribution, StageError> {
        let background = self.background.as_ref().ok_or_else(|| StageError::Setting {
            key: None,
            message: "the model holds no rows to explain a prediction against; fit it again".into(),
        })?;
        let (model, rows) = (self.black_box(), input.nrows());
        let classes = match self.positive() {
            Some(class) => Some(vec![class; rows]),
            None if self.is_classifier() => {
                Some(model.predict(input)?.rows().into_iter().map(class_of).collect())
            }
            None => None,
        };
        let targets = if classes.is_some() { 1 } else { model.outputs() };
        let mut base = Array2::zeros((rows, targets));
        let mut effects = Array3::zeros((rows, model.features().len(), targets));
        let task = Task::new(progress, "explaining", rows.div_ceil(STEP));
        for (step, some) in input.axis_chunks_iter(Axis(0), STEP).enumerate() {
            let found = model.shapley(some, background.view())?;
            for (row, values) in (step * STEP..).zip(found.values.outer_iter()) {
                let first = classes.as_ref().map_or(0, |classes| classes[row]);
                let own = (first..first + targets).into();
                base.row_mut(row).assign(&found.base.slice_axis(Axis(0), own));
                effects.index_axis_mut(Axis(0), row).assign(&values.slice_axis(Axis(1), own));
            }
            task.step()?;
        }
        Ok(Attribution { base, effects, classes })
    }

    /// The columns `base` and `effect_FEATURE` of a CSV file.
    pub(crate) fn explained_columns(&self, found: &Attribution) -> Vec<OutputColumn> {
        let mut columns = Vec::new();
        for (target, base) in found.base.columns().into_iter().enumerate() {
            let prefix = match &self.encoder.target {
                Target::Quantities(all) if all.len() > 1 => format!("{}_", all[target].name),
                _ => String::new(),
            };
            columns.push(OutputColumn::numbers(format!("{prefix}base"), base.iter().copied()));
            let effects = found.effects.index_axis(Axis(2), target);
            columns.extend(self.encoder.features.iter().zip(effects.columns()).map(
                |(of, values)| {
                    OutputColumn::numbers(
                        format!("{prefix}effect_{}", of.name),
                        values.iter().copied(),
                    )
                },
            ));
        }
        columns
    }

    pub(crate) fn black_box(&self) -> BlackBox<'_> {
        let target = &self.encoder.target;
        let outputs = target.classes().map_or(target.width(), <[_]>::len);
        BlackBox::new(|input| self.respond(input), self.feature_columns(), outputs)
    }

    pub(crate) fn feature_columns(&self) -> Vec<FeatureColumns> {
        feature_columns(&self.encoder)
    }
}
