//! The least that a fit has to beat.

use ndarray::Array2;
use ridgebook_core::Moments;

use crate::fitted::{Fitted, observations};

/// The training rows' mean or commonest class, on the rows that judge the fit.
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
