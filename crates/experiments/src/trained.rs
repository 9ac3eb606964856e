//! Any fitted model with what is known about it. Its evaluation and diagnostics are made from this.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::Array2;
use ridgebook_core::{Precision, SampledSpreads};
use ridgebook_data::{Dataset, Rows, Target};

use crate::baseline::{LinearBaseline, constant};
use crate::calibrate::calibrate;
use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::explanation::{Refit, background};
use crate::fitted_model::{FittedModel, Input};
use crate::folds::CrossValidation;
use crate::forecast::naive::Repeats;
use crate::model::Model;
use crate::predictions::Predictions;
use crate::settings::{Context, Stage};

/// What a way of fitting hands over.
pub struct Training {
    pub fitted: FittedModel,
    /// One for each numeric target, or one for all classes.
    pub precisions: Vec<Precision>,
    /// Without it the model gets no intervals or probabilities, and only test rows can judge it.
    pub left_out: Option<LeftOut>,
    /// Without it there is no evaluation.
    pub linear: Option<LinearBaseline>,
    /// Whether the test rows chose something about the model.
    pub saw_test_rows: bool,
}

/// The model's scores on training rows that it was not fitted to.
pub struct LeftOut {
    pub on: HeldOut,
    /// Positions among the training rows, ascending.
    pub rows: Vec<usize>,
    /// Those rows by the columns of y.
    pub scores: Array2<f64>,
    /// Of a model that has a spread. Their rows are among `rows`.
    pub spreads: Option<SampledSpreads>,
    /// How many values were chosen to make the errors of these same rows small.
    pub tuned_values: usize,
}

pub struct Trained<'a> {
    pub stage: &'a Stage,
    pub data: &'a Dataset,
    pub context: &'a Context<'a>,
    pub model: Model,
    /// One for each numeric target, or one for all classes.
    pub precisions: Vec<Precision>,
    pub left_out: Option<LeftOut>,
    pub linear: Option<LinearBaseline>,
    /// Of a series, for its test rows.
    pub naive: Option<Repeats>,
    pub saw_test_rows: bool,
    /// Without it, only test rows or folds can say which features matter.
    pub refit: Option<Refit<'a>>,
}

/// Rows that judge a model, and what it predicts for them.
#[derive(Debug, Clone)]
pub struct Judged<'a> {
    pub on: HeldOut,
    /// Whether these rows also chose something about the model.
    pub optimistic: bool,
    pub rows: Cow<'a, Rows>,
    pub model: Predictions,
    /// The baselines' predictions, where the linear one was fitted.
    pub linear: Option<Predictions>,
    pub constant: Predictions,
    pub naive: Option<Repeats>,
}

impl<'a> Trained<'a> {
    /// Calibrates the model on its left-out scores.
    pub fn new(
        stage: &'a Stage,
        data: &'a Dataset,
        context: &'a Context<'a>,
        training: Training,
    ) -> Result<Self, StageError> {
        let calibration = calibrate(stage, data, &training)?;
        let Training { fitted, precisions, left_out, linear, saw_test_rows } = training;
        let mut model =
            Model { encoder: data.encoder.clone(), fitted, calibration, background: None };
        model.background = Some(background(&model, data, context.seed)?);
        Ok(Self {
            stage,
            data,
            context,
            model,
            precisions,
            left_out,
            linear,
            saw_test_rows,
            refit: None,
            naive: None,
        })
    }

    /// The training rows as the model takes them.
    pub fn train_input(&self) -> Input<'a> {
        self.model.input(self.data.train.x.view(), &self.data.train_blanks)
    }

    /// Likewise the test rows.
    pub fn test_input(&self) -> Option<Input<'a>> {
        Some(self.model.input(self.data.test.as_ref()?.x.view(), &self.data.test_blanks))
    }

    /// How many targets there are. All classes are one.
    pub fn target_count(&self) -> usize {
        self.precisions.len()
    }

    pub fn target_name(&self, target: usize) -> &'a str {
        match &self.data.encoder.target {
            Target::Quantities(quantities) => &quantities[target].name,
            Target::Classes { name, .. } => name,
        }
    }

    /// A target's columns of y.
    pub fn columns(&self, target: usize) -> Range<usize> {
        if self.classes().is_some() { 0..self.data.train.y.ncols() } else { target..target + 1 }
    }

    pub fn classes(&self) -> Option<&'a [String]> {
        self.data.encoder.target.classes()
    }

    /// The precision of the fits whose predictions [`judge`](Self::judge) gives.
    pub fn judged_precision(&self, target: usize) -> Precision {
        let of_folds = CrossValidation::of(self).and_then(|folds| folds.precision(target));
        of_folds.unwrap_or(self.precisions[target])
    }

    /// The predictions of the folds or for the test rows, or else for the rows that were left out.
    pub fn judge(&self) -> Result<Option<Judged<'a>>, StageError> {
        if let Some(folds) = CrossValidation::of(self) {
            return Ok(folds.pooled());
        }
        let (data, train) = (self.data, &self.data.train);
        let linear = self.linear.as_ref().and_then(|linear| linear.unseen.as_ref());
        let decided = |baseline: Predictions| baseline.decided_by(&self.model.calibration);
        if let (Some(test), Some(input)) = (&data.test, self.test_input()) {
            return Ok(Some(Judged {
                on: HeldOut::Test,
                optimistic: self.saw_test_rows,
                rows: Cow::Borrowed(test),
                model: self.model.predict(input.view(), &data.test_blanks, true)?,
                linear: linear.cloned().map(decided),
                constant: decided(constant(self, HeldOut::Test)),
                naive: self.naive.clone(),
            }));
        }
        Ok(self.left_out.as_ref().map(|LeftOut { on, rows, scores, tuned_values, .. }| Judged {
            on: *on,
            optimistic: *tuned_values > 0,
            rows: match rows.len() == train.len() {
                true => Cow::Borrowed(train),
                false => Cow::Owned(train.select(rows)),
            },
            model: self.model.read(scores.clone()),
            linear: linear.map(|linear| decided(linear.select(rows))),
            constant: decided(match constant(self, *on) {
                all if rows.len() == train.len() => all,
                all => all.select(rows),
            }),
            naive: None,
        }))
    }
}
