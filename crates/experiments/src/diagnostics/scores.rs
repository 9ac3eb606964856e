//! Scores of predictions, with standard errors that treat a group of rows as one draw.

use std::collections::HashSet;

use ndarray::{ArrayView1, ArrayView2};
use ridgebook_core::Precision;
use ridgebook_data::{Rows, Target};

use super::class_scores::class_scores;
pub use super::class_scores::probability_noise;
use super::coverage::coverage;
use crate::evaluation::{Evaluation, Scores};
use crate::forecast::naive::NaiveScores;
use crate::numbers::{Estimate, Measure, Real};
use crate::paired::Gain;
use crate::predictions::{Predictions, class_of};
use crate::trained::Judged;

/// The weighted mean of `value` over the rows, and its standard error.
pub fn mean_over(rows: &Rows, value: impl Fn(usize) -> f64) -> [f64; 2] {
    let weight = |row: usize| rows.weight(row);
    let total: f64 = (0..rows.len()).map(weight).sum();
    let first = value(0);
    let mean =
        first + (0..rows.len()).map(|row| weight(row) * (value(row) - first)).sum::<f64>() / total;

    let groups =
        rows.groups.as_ref().filter(|groups| groups.iter().any(|&group| group != groups[0]));
    // How far each row, and then each group, moves the mean.
    let influences = (0..rows.len()).map(|row| weight(row) / total * (value(row) - mean));
    let (draws, norm) = match groups {
        None => (rows.len(), influences.fold(0.0, f64::hypot)),
        Some(groups) => {
            let mut sums = vec![0.0; groups.iter().max().map_or(0, |last| last + 1)];
            groups.iter().zip(influences).for_each(|(&group, influence)| sums[group] += influence);
            (sums.len(), sums.into_iter().fold(0.0, f64::hypot))
        }
    };
    [mean, norm * (draws as f64 / (draws as f64 - 1.0).max(1.0)).sqrt()]
}

/// For classes whether a row's `scores` pick its class, else the squared error of its first target.
pub fn hit_or_squared_error(rows: &Rows, row: usize, scores: ArrayView1<f64>) -> f64 {
    match &rows.classes {
        Some(classes) => f64::from(class_of(scores) == classes[row]),
        None => (rows.y[[row, 0]] - scores[0]).powi(2),
    }
}

/// A mean of [`hit_or_squared_error`] as a number: an accuracy, or a mean squared error.
pub fn accuracy_or_mse(rows: &Rows, mean: f64, precision: Precision) -> Real {
    if rows.classes.is_some() { Real::share(mean) } else { precision.squared(mean, 1.0) }
}

/// The accuracy or the mean squared error of `scores` for `rows`.
pub fn score(rows: &Rows, scores: ArrayView2<f64>, precision: Precision) -> Real {
    let [mean, _] = mean_over(rows, |row| hit_or_squared_error(rows, row, scores.row(row)));
    accuracy_or_mse(rows, mean, precision)
}

/// What a row's prediction costs: its squared error, or for classes its log loss.
pub fn row_loss(rows: &Rows, predictions: &Predictions, target: usize, row: usize) -> f64 {
    match &rows.classes {
        Some(observed) => -predictions.probability(row, observed[row]).max(f64::EPSILON).ln(),
        None => (rows.y[[row, target]] - predictions.values[[row, target]]).powi(2),
    }
}

/// The scores of the target at `index`, beside the baselines'. It needs the linear one.
pub fn evaluate(
    judged: &Judged,
    target: &Target,
    index: usize,
    precision: Precision,
) -> Option<Evaluation> {
    let Judged { on, optimistic, rows, model, linear, constant, .. } = judged;
    let (coverage, by_fifth) = coverage(rows, model, index, precision).unzip();
    // Only folds put rows out of order, and their repeats hold a row more than once.
    let distinct = match rows.lines.is_sorted_by(|a, b| a < b) {
        true => rows.len(),
        false => HashSet::<&u64>::from_iter(&rows.lines).len(),
    };
    let confusion = || {
        let (names, predicted) = (target.classes()?, model.classes.as_ref()?);
        let mut counts = vec![vec![0; names.len()]; names.len()];
        for (&observed, &predicted) in rows.classes.as_ref()?.iter().zip(predicted) {
            counts[observed][predicted] += 1;
        }
        Some(names.iter().zip(counts).collect())
    };
    let gain_over =
        |baseline| Gain::of((rows, on.is_mutual()), [model, baseline], index, precision);
    let gain_over_linear = gain_over(linear.as_ref()?);
    Some(Evaluation {
        gain_over_linear,
        gain_over_constant: gain_over(constant),
        verdict: gain_over_linear.standing(),
        folds: Vec::new(),
        naive: NaiveScores::of(judged, index, precision),
        on: *on,
        optimistic: *optimistic,
        rows: distinct,
        linear: all_scores(rows, linear.as_ref()?, index, precision),
        model: all_scores(rows, model, index, precision),
        constant: all_scores(rows, constant, index, precision),
        coverage,
        coverage_by_fifth: by_fifth.flatten(),
        positive: target.classes().zip(model.positive).map(|(names, at)| names[at].clone()),
        threshold: None,
        confusion: confusion(),
    })
}

/// The scores of some `predictions` for `rows`. Of a regression, those of `target`.
pub fn all_scores(
    rows: &Rows,
    predictions: &Predictions,
    target: usize,
    precision: Precision,
) -> Scores {
    if let Some(observed) = &rows.classes {
        return class_scores(rows, observed, predictions, precision);
    }
    let observed = rows.y.column(target);
    let error = |row: usize| observed[row] - predictions.values[[row, target]];
    let ([mse, mse_se], [centre, _]) =
        (mean_over(rows, |row| error(row).powi(2)), mean_over(rows, |row| observed[row]));
    let (rmse, [variance, _]) =
        (mse.sqrt(), mean_over(rows, |row| (observed[row] - centre).powi(2)));
    // The errors of a root and of a ratio are to first order.
    let r2 = (variance > 0.0).then(|| {
        let share = mse / variance;
        let [_, share_se] = mean_over(rows, |row| {
            (error(row).powi(2) - share * (observed[row] - centre).powi(2)) / variance
        });
        let rmse_noise = precision.error_noise(rmse);
        let share_noise = rmse_noise * (2.0 * rmse + rmse_noise) / variance
            + precision.ratio_noise(0.0, 2.0).min(1e-9);
        Estimate::of([1.0 - share, share_se], |value| {
            Real::plain(value, precision.ratio_noise(value, 1.0).min(share_noise))
        })
    });
    let as_error = |value: f64| precision.error(value, rmse);
    Scores::Regression {
        rmse: Estimate::of([rmse, if rmse > 0.0 { mse_se / (2.0 * rmse) } else { 0.0 }], as_error),
        mae: Estimate::of(mean_over(rows, |row| error(row).abs()), as_error),
        r2,
    }
}
