//! Scores of predictions, with standard errors that treat a group of rows as one draw.

use ndarray::{ArrayView1, ArrayView2};
use ridgebook_core::Precision;
use ridgebook_data::Rows;

use crate::evaluation::Scores;
use crate::numbers::{Estimate, Measure, Real};
use crate::predictions::class_of;

/// The weighted mean of `value` over the rows, and its standard error.
pub fn mean_over(rows: &Rows, value: impl Fn(usize) -> f64) -> [f64; 2] {
    let weight = |row: usize| rows.weights.as_ref().map_or(1.0, |weights| weights[row]);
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

/// `scores` has all the columns of y. Of a regression, that of `target` is scored.
pub fn all_scores(
    rows: &Rows,
    scores: ArrayView2<f64>,
    target: usize,
    precision: Precision,
) -> Scores {
    let estimate = |pair: [f64; 2], real: &dyn Fn(f64) -> Real| Estimate {
        value: real(pair[0]),
        standard_error: real(pair[1]),
    };
    if rows.classes.is_some() {
        let hits = mean_over(rows, |row| hit_or_squared_error(rows, row, scores.row(row)));
        return Scores::Classes { accuracy: estimate(hits, &Real::share) };
    }
    let observed = rows.y.column(target);
    let error = |row: usize| observed[row] - scores[[row, target]];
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
        estimate([1.0 - share, share_se], &|value| {
            Real::plain(value, precision.ratio_noise(value, 1.0).min(share_noise))
        })
    });
    let as_error = |value: f64| precision.error(value, rmse);
    Scores::Regression {
        rmse: estimate([rmse, if rmse > 0.0 { mse_se / (2.0 * rmse) } else { 0.0 }], &as_error),
        mae: estimate(mean_over(rows, |row| error(row).abs()), &as_error),
        r2,
    }
}

/// For each observed class of `count`, its rows by predicted class.
pub fn confusion(classes: &[usize], scores: ArrayView2<f64>, count: usize) -> Vec<Vec<usize>> {
    let mut confusion = vec![vec![0; count]; count];
    classes
        .iter()
        .zip(scores.rows())
        .for_each(|(&class, scores)| confusion[class][class_of(scores)] += 1);
    confusion
}
