//! What a fit has to beat: the constant, and linear ridge.

use ndarray::Array2;
use ridgebook_core::{Data, Fit, Kernel, KernelRidge, Moments, Options, Params};

use crate::error::StageError;
use crate::fitted::{Fitted, arrays, observations};
use crate::settings::{Context, Select};

/// Linear ridge on its defaults, with the same rows held out as in this fit.
pub fn linear_ridge(fitted: &Fitted) -> Result<Fit, StageError> {
    let Context { memory, seed, engine, progress, .. } = *fitted.context;
    let (select, folds) = match fitted.stage.select {
        select @ Select::Kfold { .. } => (select, Some(fitted.fit.holdout.labels())),
        _ => (Select::Loo, None),
    };
    let params = Params {
        kernel: Kernel::Linear,
        select,
        // Its held-out residuals are needed only in place of a test set.
        intervals: fitted.data.test.is_none(),
        options: Options { memory, seed, engine, ..Options::default() },
        ..Params::default()
    };
    let data = Data { test: None, folds: folds.as_deref(), ..arrays(fitted.data) };
    Ok(KernelRidge::new(params)?.fit(&data, progress)?)
}

/// As [`Fitted::unseen_scores`], for the training rows' mean or commonest class.
pub fn constant_scores(fitted: &Fitted) -> Array2<f64> {
    let train = &fitted.data.train;
    let means = Moments::of(train.y.view(), train.weights.as_deref()).means;
    let mut scores =
        Array2::from_shape_fn((fitted.judged_on().1.len(), means.len()), |(_, column)| {
            means[column]
        });
    // Leaving a row out would make its class the rarer of two equal ones, and always wrong.
    if fitted.data.test.is_none() && train.classes.is_none() {
        let weight = |row: usize| train.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let total = observations(train).total_weight();
        for group in fitted.fit.holdout.groups() {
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
    scores
}
