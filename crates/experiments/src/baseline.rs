//! What a model has to beat: a line and a constant.

use ndarray::Array2;
use ridgebook_core::{
    Data, Holdout, Kernel, KernelRidge, Logistic, Moments, Options, Params, Predictor, Select,
};
use ridgebook_data::Dataset;

use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::fitted::{arrays, folds, observations, unseen_scores};
use crate::predictions::Predictions;
use crate::settings::{Context, Stage};
use crate::trained::Trained;

/// Logistic regression has no closed form for a left-out row, so it is refitted in folds.
pub const LOGISTIC_FOLDS: usize = 5;

/// Linear ridge on its defaults, or for classes logistic regression.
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
        if data.train.classes.is_some() {
            return Self::of_classes(data, folds, context.seed);
        }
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
        let unseen = unseen_scores(&fit, data)?.map(|scores| Predictions::plain(scores, false));
        Ok(Self { unseen, predictor: fit.model.predictor.clone() })
    }

    fn of_classes(
        data: &Dataset,
        folds: Option<Vec<usize>>,
        seed: u64,
    ) -> Result<Self, StageError> {
        let (train, mut scales) = (&data.train, vec![1.0; data.encoder.width()]);
        for feature in data.encoder.features.iter().filter(|feature| feature.levels().is_none()) {
            scales[feature.columns.start] =
                if feature.std_dev > 0.0 { feature.std_dev } else { 1.0 };
        }
        let line = Logistic::fit(observations(train).problem(true), &scales, seed)?;
        let logits = match &data.test {
            Some(test) => line.predictor.predict(test.x.view())?,
            None => {
                let folds = folds.unwrap_or_else(|| train.folds(LOGISTIC_FOLDS));
                line.held_out(train.x.view(), &Holdout::by_label(&folds))?
            }
        };
        let probabilities = Logistic::probabilities(logits.view());
        let unseen = Some(Predictions::of_classes(logits, probabilities));
        Ok(Self { predictor: line.predictor, unseen })
    }
}

/// The training rows' mean or their classes' shares, for the test rows or for each training row.
pub fn constant(trained: &Trained, on: HeldOut) -> Predictions {
    let (data, train) = (trained.data, &trained.data.train);
    let means = Moments::of(train.y.view(), train.weights.as_deref()).means;
    let count = data.test.as_ref().unwrap_or(train).len();
    let mut scores = Array2::from_shape_fn((count, means.len()), |(_, column)| means[column]);
    let weight = |row: usize| train.weight(row);
    let total = observations(train).total_weight();
    // Leaving a row out would make its class the rarer of two equal ones, and always wrong.
    if let Some(classes) = &train.classes {
        let mut sums = vec![0.0; means.len().max(2)];
        classes.iter().enumerate().for_each(|(row, &class)| sums[class] += weight(row));
        let shares = Array2::from_shape_fn((count, sums.len()), |(_, class)| sums[class] / total);
        return Predictions::of_classes(scores, shares);
    }
    if on != HeldOut::Test {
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
    Predictions::plain(scores, false)
}
