//! Learns from a model's left-out scores how to read its scores.

use ridgebook_core::{
    Bounds, Calibration, ClassScores, Intervals, Miss, Probabilities, threshold_for,
};
use ridgebook_data::{Dataset, Rows};

use crate::error::StageError;
use crate::kind::Kind;
use crate::settings::{Stage, Threshold};
use crate::trained::{LeftOut, Training};

/// Only `fit` may change a prediction. The other kinds study a given kernel's fit, so their bounds
/// hold only the intervals, and their likeliest class is the one with the best score.
pub fn calibrate(
    stage: &Stage,
    data: &Dataset,
    training: &Training,
) -> Result<Calibration, StageError> {
    let (train, left_out, is_free) =
        (&data.train, training.left_out.as_ref(), stage.kind == Kind::Fit);
    let bounds: Vec<Bounds> =
        data.domain.bounds.iter().map(|&[lower, upper]| Bounds { lower, upper }).collect();
    let intervals = |left_out: &LeftOut| {
        let optimism = optimism(train, left_out);
        let of_target =
            |(at, &bounds)| Intervals::new(misses(train, left_out, at), bounds, optimism);
        bounds.iter().enumerate().map(of_target).collect()
    };
    let probabilities = train.classes.as_ref().map(|classes| match left_out {
        Some(LeftOut { rows, scores, tuned_values, .. }) => Probabilities::new(ClassScores {
            scores: scores.view(),
            classes: &rows.iter().map(|&row| classes[row]).collect::<Vec<_>>(),
            weights: Some(&rows.iter().map(|&row| train.weight(row)).collect::<Vec<_>>()),
            tuned_values: *tuned_values,
            keeps_winner: !is_free,
        }),
        None => Probabilities::uncalibrated(train.y.ncols()),
    });
    let threshold = |rule| threshold(rule, data, left_out, probabilities.as_ref());
    Ok(Calibration {
        intervals: left_out.filter(|_| !training.fitted.has_band()).map_or(Vec::new(), intervals),
        threshold: stage.threshold.map(threshold).transpose()?,
        positive: data.domain.positive,
        bounds_predictions: is_free,
        probabilities,
        bounds,
    })
}

fn threshold(
    rule: Threshold,
    data: &Dataset,
    left_out: Option<&LeftOut>,
    probabilities: Option<&Probabilities>,
) -> Result<f64, StageError> {
    let refuse = |problem: &str| StageError::at("threshold", problem);
    let (Some(positive), Some(classes), Some(probabilities)) =
        (data.domain.positive, &data.train.classes, probabilities)
    else {
        return Err(refuse("`threshold` needs a target with two classes; remove it"));
    };
    let sensitivity = match rule {
        Threshold::Probability(probability) => return Ok(probability),
        Threshold::Sensitivity(sensitivity) => sensitivity,
    };
    let mut positives = Vec::new();
    if let Some(LeftOut { rows, scores, .. }) = left_out {
        let found = probabilities.at(scores.view());
        let own =
            rows.iter().zip(found.column(positive)).filter(|(row, _)| classes[**row] == positive);
        positives.extend(own.map(|(&row, &probability)| (probability, data.train.weight(row))));
    }
    if positives.is_empty() {
        return Err(refuse("no positive row can be left out to choose it; give a probability"));
    }
    // Rounded down, so that no row stands exactly on it and every machine finds the same.
    let exact = (1.0 - 1e-6) * threshold_for(sensitivity, &positives);
    let scale = 10f64.powf(3.0 - exact.max(1e-300).log10().floor());
    Ok((exact * scale).floor() / scale)
}

/// Akaike's allowance for errors that were themselves minimised.
fn optimism(train: &Rows, left_out: &LeftOut) -> f64 {
    let tuned = (left_out.tuned_values as f64 / train.group_count() as f64).min(0.5);
    ((1.0 + tuned) / (1.0 - tuned)).sqrt()
}

/// The left-out rows, or those of them whose spread is known.
fn misses(train: &Rows, left_out: &LeftOut, target: usize) -> Vec<Miss> {
    let sampled = left_out.spreads.as_ref();
    let miss = |(at, &row): (usize, &usize)| {
        Some(Miss {
            predicted: left_out.scores[[left_out.rows.binary_search(&row).ok()?, target]],
            observed: train.y[[row, target]],
            spread: sampled.map_or(1.0, |spreads| spreads.values[[at, target]]),
            weight: train.weight(row),
        })
    };
    let rows = sampled.map_or(&left_out.rows, |spreads| &spreads.rows);
    rows.iter().enumerate().filter_map(miss).collect()
}
