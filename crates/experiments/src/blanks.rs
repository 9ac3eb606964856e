//! What a blank adds to the error of a model that fills it with the mean.

use ndarray::{Array2, ArrayView2, Axis};
use ridgebook_core::Stream;
use ridgebook_data::{Blank, Feature, FeatureKind};

use crate::error::StageError;
use crate::model::Model;

/// The middles of eight equally likely parts of a normal distribution, scaled to unit variance.
const DEVIATIONS: [f64; 8] = [-1.663, -0.962, -0.530, -0.171, 0.171, 0.530, 0.962, 1.663];
const NORMAL_95: f64 = 1.96;

/// A blank's true value may be anywhere in its feature's spread. Both `reaches` of the interval
/// therefore gain the variance of the `scores` at values across that spread.
pub fn widen_for_blanks(
    model: &Model,
    input: ArrayView2<f64>,
    blanks: &[Blank],
    scores: &Array2<f64>,
    reaches: &mut [Array2<f64>; 2],
) -> Result<(), StageError> {
    let features = &model.encoder.features;
    let is_filled: Vec<bool> =
        features.iter().map(|feature| model.fitted.fills_blanks(feature.columns.start)).collect();
    let blanks: Vec<&Blank> = blanks.iter().filter(|blank| is_filled[blank.feature]).collect();
    if blanks.is_empty() {
        return Ok(());
    }
    let by_row = || blanks.chunk_by(|a, b| a.row == b.row);
    let rows: Vec<usize> = by_row().map(|blanks| blanks[0].row).collect();
    let draws = Array2::from(features.iter().zip(0..).map(draws).collect::<Vec<_>>());
    let (mut filled, centre) = (input.select(Axis(0), &rows), scores.select(Axis(0), &rows));
    let mut variances = Array2::zeros(centre.dim());
    for values in draws.columns() {
        for (at, blanks) in by_row().enumerate() {
            for &&Blank { feature, .. } in blanks {
                filled[[at, features[feature].columns.start]] = values[feature];
            }
        }
        variances +=
            &((model.fitted.scores(filled.view())? - &centre).pow2() / DEVIATIONS.len() as f64);
    }
    for reaches in reaches {
        for (&row, variances) in rows.iter().zip(variances.rows()) {
            reaches.row_mut(row).zip_mut_with(&variances, |reach, variance: &f64| {
                *reach = reach.hypot(NORMAL_95 * variance.sqrt());
            });
        }
    }
    Ok(())
}

/// Values across a feature's spread, shuffled so that two blanks in a row move independently.
fn draws((feature, position): (&Feature, u64)) -> [f64; DEVIATIONS.len()] {
    let mut values = DEVIATIONS.map(|deviation| match feature.kind {
        FeatureKind::Boolean { .. } => f64::from(deviation > 0.0),
        _ => (feature.mean + deviation * feature.std_dev).clamp(feature.min, feature.max),
    });
    Stream::fixed(position).shuffle(&mut values);
    values
}
