//! Learns from a model's left-out scores how to read its scores.

use ridgebook_core::{Calibration, Intervals, Miss};
use ridgebook_data::{Dataset, Rows};

use crate::error::StageError;
use crate::settings::Stage;
use crate::trained::{LeftOut, Training};

pub fn calibrate(
    _: &Stage,
    data: &Dataset,
    training: &Training,
) -> Result<Calibration, StageError> {
    let (train, mut calibration) = (&data.train, Calibration::default());
    if let Some(left_out) = &training.left_out
        && train.classes.is_none()
        && !training.fitted.has_band()
    {
        let optimism = optimism(train, left_out);
        let intervals = |target| Intervals::new(&misses(train, left_out, target), optimism);
        calibration.intervals = (0..train.y.ncols()).map(intervals).collect();
    }
    Ok(calibration)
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
            weight: train.weights.as_ref().map_or(1.0, |weights| weights[row]),
        })
    };
    let rows = sampled.map_or(&left_out.rows, |spreads| &spreads.rows);
    rows.iter().enumerate().filter_map(miss).collect()
}
