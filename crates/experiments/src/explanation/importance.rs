//! What the error on unseen rows gains when features are shuffled, pooled over any folds.

use std::collections::HashMap;

use ndarray::Array2;
use ridgebook_core::explain::NearCopies;
use ridgebook_data::Rows;

use super::probe::Probe;
use super::shuffles::{ShuffledRow, Shuffles, sets};
use crate::diagnostics::scores::mean_over;
use crate::error::StageError;
use crate::numbers::{Estimate, Real};

/// A search that ends elsewhere moves a gain by up to about this share of its standard error.
const SEARCH_NOISE: f64 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct Importance {
    pub on: ShuffledOn,
    /// Each feature in its order, and then each set of near-copies.
    pub gains: Vec<Shuffled>,
}

/// The rows on which importance is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShuffledOn {
    TestRows,
    /// Those of each fold of `cv`.
    Folds,
    /// Parts of the training rows, each with a model that was fitted again without it.
    Refits,
}

/// What the RMSE or the log loss gains when some features are shuffled together.
#[derive(Debug, Clone, PartialEq)]
pub struct Shuffled {
    /// Their positions among the features, ascending, with their names and labels.
    pub positions: Vec<usize>,
    pub names: Vec<String>,
    pub labels: Vec<String>,
    pub gain: Estimate,
}

impl Importance {
    /// The gains, the largest first.
    pub fn ranked(&self) -> Vec<&Shuffled> {
        let mut ranked: Vec<&Shuffled> = self.gains.iter().collect();
        ranked.sort_by(|a, b| b.gain.value.value.total_cmp(&a.gain.value.value));
        ranked
    }
}

/// For each target.
pub(super) fn measure(
    probe: &Probe,
    studied: &[usize],
    copies: &NearCopies,
) -> Result<Vec<Option<Importance>>, StageError> {
    let (trained, sets) = (probe.trained, sets(studied, copies));
    let (on, own) = match (Shuffles::on_test_rows(probe, &sets, 1)?, &trained.refit) {
        (Some(test), _) => (ShuffledOn::TestRows, vec![test]),
        _ if !trained.context.folds.is_empty() => (ShuffledOn::Folds, Vec::new()),
        (None, Some(refit)) => (ShuffledOn::Refits, refit.shuffles(probe, &sets)?),
        (None, None) => (ShuffledOn::Refits, Vec::new()),
    };
    let searched =
        on == ShuffledOn::Refits && trained.refit.as_ref().is_some_and(|refit| refit.searches);
    let parts: Vec<&Shuffles> =
        own.iter().chain(trained.context.folds.iter().map(|fold| &fold.shuffles)).collect();
    let forecasts = trained.data.folds.as_ref().is_some_and(|folds| folds.plan.forecasts());
    // As for a paired gain, folds that train each other's models about double the variance.
    let widening = if parts.len() > 1 && !forecasts { std::f64::consts::SQRT_2 } else { 1.0 };
    let mut gains = vec![Vec::new(); trained.target_count()];
    for positions in &sets[1..] {
        let features = || positions.iter().map(|&at| &probe.features()[at]);
        let names: Vec<String> = features().map(|feature| feature.name.clone()).collect();
        let Some(pooled) = Pooled::new(&parts, &names, gains.len(), forecasts) else { continue };
        for (target, gains) in gains.iter_mut().enumerate() {
            let [gain, error] = pooled.gain(target, trained.classes().is_none());
            let error = widening * error;
            let real = |value: f64| {
                let real = probe.real(target, value);
                Real { noise: real.noise + f64::from(searched) * SEARCH_NOISE * error, ..real }
            };
            gains.push(Shuffled {
                positions: positions.clone(),
                names: names.clone(),
                labels: features().map(|feature| feature.label.clone()).collect(),
                gain: Estimate { value: real(gain), standard_error: real(error) },
            });
        }
    }
    Ok(gains
        .into_iter()
        .map(|gains| (!gains.is_empty()).then_some(Importance { on, gains }))
        .collect())
}

/// The losses of all parts that shuffled one set of features.
struct Pooled {
    /// Only their weights and groups. A row that several repeats hold is one draw.
    rows: Rows,
    /// Each by row, then by target.
    plain: Vec<f64>,
    shuffled: Vec<f64>,
    targets: usize,
}

impl Pooled {
    /// The rows of a part that `forecasts` share their origin and err together, so they are one draw.
    fn new(parts: &[&Shuffles], names: &[String], targets: usize, forecasts: bool) -> Option<Self> {
        let (mut all, mut plain, mut shuffled) = (Vec::new(), Vec::new(), Vec::new());
        for (origin, part) in (0..).zip(parts) {
            let Some(set) = part.sets.iter().position(|set| set == names) else { continue };
            let size = part.rows.len() * targets;
            let draw = |row: &ShuffledRow| if forecasts { origin } else { row.draw };
            all.extend(part.rows.iter().map(|row| ShuffledRow { draw: draw(row), ..*row }));
            plain.extend_from_slice(&part.losses[..size]);
            shuffled.extend_from_slice(&part.losses[set * size..][..size]);
        }
        let mut draws = HashMap::new();
        let groups = all.iter().map(|row| {
            let next = draws.len();
            *draws.entry(row.draw).or_insert(next)
        });
        let rows = Rows {
            x: Array2::zeros((all.len(), 0)),
            y: Array2::zeros((all.len(), 0)),
            classes: None,
            weights: Some(all.iter().map(|row| row.weight).collect()),
            groups: Some(groups.collect()),
            lines: all.iter().map(|row| row.line).collect(),
            keys: Vec::new(),
        };
        (!all.is_empty()).then_some(Self { rows, plain, shuffled, targets })
    }

    /// The gain in the mean loss or in its root, and its standard error, paired by row.
    fn gain(&self, target: usize, is_root: bool) -> [f64; 2] {
        let loss = |losses: &[f64], row: usize| losses[row * self.targets + target];
        // Each error, and how far it moves with its mean loss.
        let [(before, by_plain), (after, by_shuffled)] =
            [&self.plain, &self.shuffled].map(|losses| {
                let [mean, _] = mean_over(&self.rows, |row| loss(losses, row));
                match is_root {
                    true if mean > 0.0 => (mean.sqrt(), 0.5 / mean.sqrt()),
                    true => (0.0, 0.0),
                    false => (mean, 1.0),
                }
            });
        let [_, error] = mean_over(&self.rows, |row| {
            by_shuffled * loss(&self.shuffled, row) - by_plain * loss(&self.plain, row)
        });
        [after - before, error]
    }
}
