//! What a model has to beat: a line and a constant.

use ndarray::Array2;
use ridgebook_core::{
    Data, Holdout, Kernel, KernelRidge, Moments, Options, Params, Predictor, Select,
};
use ridgebook_data::Dataset;

use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::fitted::{arrays, folds, observations, unseen_scores};
use crate::predictions::Predictions;
use crate::settings::{Context, Stage};
use crate::trained::Trained;

/// Linear ridge on its defaults, with the same rows held out as in the stage's own fit.
pub struct LinearBaseline {
    pub predictor: Predictor,
    /// For the test rows, or else for each training row as it is held out.
    pub unseen: Option<Predictions>,
}

impl LinearBaseline {
    /// `options` hold the memory that it may take. Fit it before the model, so that only one
    /// factorisation is in memory at a time.
    pub fn fit(
        stage: &Stage,
        data: &Dataset,
        context: &Context,
        options: Options,
    ) -> Result<Self, StageError> {
        let folds = folds(stage, data);
        let params = Params {
            kernel: Kernel::Linear,
            select: if folds.is_some() { stage.select } else { Select::Loo },
            // Its held-out residuals are needed only in place of a test set.
            intervals: data.test.is_none(),
            options,
            ..Params::default()
        };
        let rows = Data { test: None, folds: folds.as_deref(), ..arrays(data) };
        let fit = KernelRidge::new(params)?.fit(&rows, context.progress)?;
        let unseen = unseen_scores(&fit, data)?
            .map(|scores| Predictions::plain(scores, data.train.classes.is_some()));
        Ok(Self { unseen, predictor: fit.model.predictor.clone() })
    }
}

/// The training rows' mean or commonest class, for the test rows or for each training row.
pub fn constant(trained: &Trained, on: HeldOut) -> Predictions {
    let (data, train) = (trained.data, &trained.data.train);
    let means = Moments::of(train.y.view(), train.weights.as_deref()).means;
    let count = data.test.as_ref().unwrap_or(train).len();
    let mut scores = Array2::from_shape_fn((count, means.len()), |(_, column)| means[column]);
    // Leaving a row out would make its class the rarer of two equal ones, and always wrong.
    if on != HeldOut::Test && train.classes.is_none() {
        let weight = |row: usize| train.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let total = observations(train).total_weight();
        let folds = folds(trained.stage, data);
        let labels = folds.as_deref().or(train.groups.as_deref());
        for group in labels.map_or_else(|| Holdout::each_row(count), Holdout::by_label).groups() {
            let rest = total - group.iter().map(|&row| weight(row)).sum::<f64>();
            for (column, mean) in means.iter().enumerate() {
                let excess: f64 =
                    group.iter().map(|&row| weight(row) * (train.y[[row, column]] - mean)).sum();
                group.iter().for_each(|&row| {
                    scores[[row, column]] -= excess / rest.max(f64::EPSILON * total)
                });
            }
        }
    }
    Predictions::plain(scores, train.classes.is_some())
}
