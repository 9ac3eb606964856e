//! The steps between a category's levels.
//!
//! Levels have no order, so each is reached from the commoner level whose rows are most like its
//! own in the other features. The rows of those two take the step.

use super::RowSample;
use super::local_effects::{Route, Step, shares};
use crate::estimator::FeatureColumns;

/// A level's likeness to others is judged by so many of its rows, and against so many levels.
const COMPARED: usize = 32;
/// A level has at least these rows, or fewer where there are over a hundred levels.
const FEWEST_ROWS: usize = 4;

#[derive(Clone, Default)]
struct Level {
    weight: f64,
    rows: Vec<usize>,
}

/// The route through the levels of `features[own]`, whose steps take about `rows` rows in all.
pub(super) fn route(
    sample: &RowSample,
    features: &[FeatureColumns],
    own: usize,
    rows: usize,
) -> Route {
    let count = features[own].columns.len().max(2);
    let per_level =
        (rows / (2 * (count - 1))).max((100 * FEWEST_ROWS / count).clamp(1, FEWEST_ROWS));
    let levels = gather(sample, &features[own], count, per_level.max(COMPARED));
    let (nodes, levels): (Vec<f64>, Vec<Level>) = (levels.into_iter().enumerate())
        .filter(|(_, level)| !level.rows.is_empty())
        .map(|(at, level)| (at as f64, level))
        .unzip();

    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_by(|&a, &b| levels[b].weight.total_cmp(&levels[a].weight));
    let centres =
        if levels.len() > 2 { centres(sample, features, own, &levels) } else { Vec::new() };
    let distance = |a: usize, b: usize| -> f64 {
        centres[a].iter().zip(&centres[b]).map(|(a, b)| (a - b).powi(2)).sum()
    };
    let step = |place: usize| {
        let (to, commoner) = (order[place], order[..place.min(COMPARED)].iter().copied());
        let nearest = commoner.min_by(|&a, &b| distance(a, to).total_cmp(&distance(b, to)));
        let from = nearest.unwrap_or(to);
        let both = levels[from].weight + levels[to].weight;
        let rows = [&levels[from], &levels[to]].into_iter().flat_map(|level| {
            let some = &level.rows[..level.rows.len().min(per_level)];
            shares(sample, some).map(move |(row, share)| (row, share * level.weight / both))
        });
        Step { from, to, rows: rows.collect() }
    };
    let steps = (1..levels.len()).map(step).collect();
    Route { nodes, weights: levels.iter().map(|level| level.weight).collect(), steps }
}

/// Each level's weight, and up to `most` of its rows.
fn gather(sample: &RowSample, feature: &FeatureColumns, count: usize, most: usize) -> Vec<Level> {
    // A rare level may have no sampled row, so the rest of the table follows the sample.
    let mut is_left = vec![sample.is_whole; sample.x.nrows()];
    sample.rows.iter().for_each(|&row| is_left[row] = false);
    let rest = (0..is_left.len()).filter(|&row| is_left[row]);
    let mut levels = vec![Level::default(); count];
    for row in sample.rows.iter().copied().chain(rest) {
        let value = sample.value(feature, row);
        if let Some(level) = levels.get_mut(value as usize).filter(|_| !value.is_nan()) {
            level.weight += sample.weight(row);
            level.rows.extend((level.rows.len() < most).then_some(row));
        }
    }
    levels
}

/// Each level's mean in the columns of the other features, with numbers standardised.
fn centres(
    sample: &RowSample,
    features: &[FeatureColumns],
    own: usize,
    levels: &[Level],
) -> Vec<Vec<f64>> {
    let mut centres = vec![Vec::new(); levels.len()];
    for (_, feature) in features.iter().enumerate().filter(|&(at, _)| at != own) {
        for column in feature.columns.clone() {
            let (mean, spread) =
                if feature.is_indicator { (0.0, 1.0) } else { sample.moments(column) };
            for (centre, level) in centres.iter_mut().zip(levels) {
                let rows = &level.rows[..level.rows.len().min(COMPARED)];
                let scores = rows.iter().map(|&row| (sample.x[[row, column]] - mean) / spread);
                centre.push(scores.filter(|z| z.is_finite()).sum::<f64>() / rows.len() as f64);
            }
        }
    }
    centres
}
