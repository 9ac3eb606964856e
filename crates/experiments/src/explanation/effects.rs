//! How the prediction moves with each feature, where there is data.

use ndarray::{Array1, ArrayView1, Axis as ArrayAxis};
use ridgebook_core::explain::{LocalEffects, SLOPE_STEP};
use ridgebook_core::{Bounds, Precision};
use ridgebook_data::{Feature, MISSING_LEVEL};

use super::probe::Probe;
use crate::error::StageError;
use crate::numbers::{Named, Real, Reals, Unit};
use crate::view::Axis;

/// The shares of the work.
const CURVES: f64 = 0.2;
const SLOPES: f64 = 0.25;
const GAPS: f64 = 0.1;
/// The fewest and the most rows of a curve, and of a slope.
const CURVE_ROWS: (usize, usize) = (40, 2000);
const FEWEST_SLOPE_ROWS: usize = 24;
/// The most rows that are given each level, and the fewest predictions for all levels together.
const GAP_ROWS: usize = 300;
const FEWEST_GAP_PREDICTIONS: usize = 2000;
const RUG_ROWS: usize = 200;

/// How the prediction moves with one feature.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// The feature's place among the features.
    pub position: usize,
    pub column: String,
    /// Its nodes are those of the curve, but for a blank number.
    pub axis: Axis,
    pub curve: EffectCurve,
    /// Some rows' values of a number.
    pub rug: Vec<f64>,
    /// The mean slope per unit (per day for a date), or for a category the gap between its highest
    /// and lowest level.
    pub average_marginal: Reals,
    /// The effect of each level, and of a blank.
    pub levels: Named<Reals>,
}

/// A feature's accumulated local effects over some rows.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectCurve {
    /// Ascending values, or the indices of levels. A blank comes last, as NaN.
    pub nodes: Vec<f64>,
    /// Each node as a file would spell it.
    pub names: Vec<String>,
    /// The share of the rows at each node.
    pub shares: Vec<f64>,
    /// For each layer, the effect at each node. Their mean over the rows is 0.
    pub effects: Vec<Vec<f64>>,
    /// For each layer, the rows' mean prediction.
    pub means: Vec<f64>,
    bounds: Bounds,
}

impl EffectCurve {
    pub(super) fn new(
        probe: &Probe,
        target: usize,
        feature: &Feature,
        found: &LocalEffects,
        means: &Array1<f64>,
    ) -> Self {
        let name = |&node: &f64| {
            if node.is_nan() { MISSING_LEVEL.to_owned() } else { feature.format(node) }
        };
        Self {
            nodes: found.nodes.clone(),
            names: found.nodes.iter().map(name).collect(),
            shares: found.shares.clone(),
            effects: probe.layers(target).map(|at| found.effects.column(at).to_vec()).collect(),
            means: probe.layers(target).map(|at| means[at]).collect(),
            bounds: probe.bounds(target),
        }
    }

    /// The mean prediction with a layer's effect at a node.
    pub fn prediction(&self, layer: usize, node: usize) -> f64 {
        self.bounds.hold(self.means[layer] + self.effects[layer][node])
    }

    /// How much the effects vary over the rows.
    fn variance(&self) -> f64 {
        let of_layer = |effects: &Vec<f64>| -> f64 {
            effects.iter().zip(&self.shares).map(|(effect, share)| share * effect * effect).sum()
        };
        self.effects.iter().map(of_layer).sum()
    }

    /// The axis of a feature over these nodes.
    pub(super) fn axis(&self, feature: &Feature) -> Axis {
        let axis = Axis::new(feature, 0.0, 1.0, 2);
        let filled = self.nodes.iter().copied().filter(|node| !node.is_nan());
        if feature.levels().is_some() { axis } else { Axis { nodes: filled.collect(), ..axis } }
    }
}

/// The steps of a curve. The only feature of a table may be a long series.
pub(super) fn steps(features: usize) -> usize {
    (600 / features.pow(2)).max(30)
}

/// For each target, the effects of the `studied` features, the strongest first.
pub(super) fn measure(probe: &Probe, studied: &[usize]) -> Result<Vec<Vec<Effect>>, StageError> {
    let Probe { model, sample, trained } = probe;
    if studied.is_empty() {
        return Ok(vec![Vec::new(); trained.target_count()]);
    }
    let features = probe.features();
    let rows = (probe.rows(CURVES) / (2 * studied.len())).clamp(CURVE_ROWS.0, CURVE_ROWS.1);
    let means = model.mean(sample, probe.rows(0.05).max(CURVE_ROWS.0))?;
    let mut all = vec![Vec::new(); trained.target_count()];
    for (&position, averages) in studied.iter().zip(averages(probe, studied)?) {
        let feature = &features[position];
        let found = model.local_effects(sample, position, rows, steps(features.len()))?;
        let is_number = feature.levels().is_none();
        let mut rug = sample.values(&model.features()[position], RUG_ROWS);
        rug.retain(|value| is_number && !value.is_nan());
        for (target, all) in all.iter_mut().enumerate() {
            let by_layer = |real: &dyn Fn(usize) -> Real| {
                Reals::by_class(trained.classes(), probe.layers(target).map(real))
            };
            let average_marginal = by_layer(&|output| match feature.levels() {
                None => slope(probe, target, feature, averages[output]),
                Some(_) => probe.real(target, averages[output]),
            });
            let curve = EffectCurve::new(probe, target, feature, &found, &means);
            let levels = (0..curve.nodes.len())
                .filter(|&node| !is_number || curve.nodes[node].is_nan())
                .map(|node| {
                    let effect = |output| probe.real(target, found.effects[[node, output]]);
                    (&curve.names[node], by_layer(&effect))
                });
            all.push(Effect {
                position,
                column: feature.name.clone(),
                axis: curve.axis(feature),
                rug: rug.clone(),
                average_marginal,
                levels: levels.collect(),
                curve,
            });
        }
    }
    let strongest_first = |(effects, precision): (Vec<Effect>, &Precision)| {
        let variances: Vec<f64> = effects.iter().map(|effect| effect.curve.variance()).collect();
        precision.largest_first(&variances).into_iter().map(|at| effects[at].clone()).collect()
    };
    Ok(all.into_iter().zip(&trained.precisions).map(strongest_first).collect())
}

/// For each of the `studied` features and each output: the mean slope of a number, or the gap between
/// the highest and the lowest mean prediction when every row is given one level.
fn averages(probe: &Probe, studied: &[usize]) -> Result<Vec<Array1<f64>>, StageError> {
    let Probe { model, sample, .. } = probe;
    let features = || studied.iter().map(|&at| &probe.features()[at]);
    let numbers = features().filter(|feature| feature.levels().is_none());
    let (columns, spreads): (Vec<_>, Vec<_>) =
        numbers.map(|one| (one.columns.start, one.std_dev)).unzip();
    let rows = (probe.rows(SLOPES) / (2 * columns.len().max(1))).max(FEWEST_SLOPE_ROWS);
    let slopes = model.mean_slopes(sample, &columns, &spreads, rows)?;
    let mut slopes = slopes.rows().into_iter();

    let levels: usize = features().filter_map(Feature::levels).map(<[_]>::len).sum();
    let rows = probe.rows(GAPS).max(FEWEST_GAP_PREDICTIONS) / levels.max(1);
    let sample = sample.redrawn(rows.min(GAP_ROWS));
    let gap = |means: ArrayView1<f64>| {
        means.fold(f64::MIN, |high, &mean| mean.max(high))
            - means.fold(f64::MAX, |low, &mean| mean.min(low))
    };
    let average = |(&at, feature): (&usize, &Feature)| match feature.levels() {
        None => Ok(slopes.next().expect("each number has its slopes").to_owned()),
        Some(_) => Ok(model.means_by_level(&sample, at)?.map_axis(ArrayAxis(0), gap)),
    };
    studied.iter().zip(features()).map(average).collect()
}

fn slope(probe: &Probe, target: usize, feature: &Feature, value: f64) -> Real {
    // A prediction's own rounding, about this share of the fit's, is divided by the step.
    const ROUGH_SHARE: f64 = 2e-3;
    let spread = if feature.std_dev > 0.0 { feature.std_dev } else { 1.0 };
    let Real { noise, unit, .. } = probe.real(target, value * spread);
    let rough = probe.real(target, 0.0).noise * ROUGH_SHARE + probe.last_digit(target);
    let unit = if unit == Unit::Target { Unit::TargetPerFeature } else { unit };
    Real { value, noise: (noise + rough / SLOPE_STEP) / spread, unit }
}
