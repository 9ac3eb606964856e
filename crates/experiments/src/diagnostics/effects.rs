//! How the prediction moves with each feature, averaged over a seeded sample of rows.

use ndarray::Array2;
use ridgebook_core::{Intervention, Path, Purpose, Stream};
use ridgebook_data::Feature;

use crate::error::StageError;
use crate::evaluation::Effect;
use crate::fitted::{Fitted, observations};
use crate::numbers::{Measure, Reals};
use crate::view::Axis;

/// The fewest and the most nodes of a curve. Between them, a curve has two to a bandwidth.
const NODES: (usize, usize) = (25, 1000);
/// The most kernel values for all curves together: under a second.
const BUDGET: usize = 800_000_000;
/// The most terms for all slopes together, which are slower.
const SLOPE_BUDGET: usize = 300_000_000;

pub struct Effects<'a> {
    fitted: &'a Fitted<'a>,
    axes: Vec<Axis>,
    /// For each feature, nodes by the columns of y.
    curves: Vec<Array2<f64>>,
    /// For each feature, the sampled rows' values.
    values: Vec<Vec<f64>>,
}

impl<'a> Effects<'a> {
    pub fn new(fitted: &'a Fitted<'a>) -> Result<Self, StageError> {
        let (features, predictor) = (&fitted.data.encoder.features, fitted.predictor());
        let bandwidths = predictor.kernel().bandwidths();
        let axis_of = |feature: &Feature| {
            let span = (feature.max - feature.min) / bandwidths[feature.columns.start];
            let wanted = if fitted.kernel.is_stationary() { 2.0 * span } else { 0.0 };
            let most = (NODES.1 / features.len()).max(NODES.0);
            Axis::new(feature, feature.min, feature.max, (wanted as usize).clamp(NODES.0, most))
        };
        let axes: Vec<Axis> = features.iter().map(axis_of).collect();
        let nodes: usize = axes.iter().map(|axis| axis.nodes.len()).sum();
        let x =
            sampled_rows(fitted, (BUDGET / (nodes * predictor.term_count().max(1))).clamp(16, 300));
        let intervention = |(feature, axis): (&Feature, &Axis)| {
            let (mut row, mut values) =
                (vec![0.0; x.ncols()], Array2::zeros((axis.nodes.len(), feature.columns.len())));
            for (mut values, &node) in values.rows_mut().into_iter().zip(&axis.nodes) {
                feature.set(&mut row, node);
                values.assign(&ndarray::aview1(&row[feature.columns.clone()]));
            }
            Intervention { columns: feature.columns.clone(), values }
        };
        let interventions: Vec<Intervention> =
            features.iter().zip(&axes).map(intervention).collect();
        let rows: Vec<Vec<f64>> = x.rows().into_iter().map(|row| row.to_vec()).collect();
        let values = features
            .iter()
            .map(|feature| rows.iter().map(|row| feature.get(row)).collect())
            .collect();
        let curves = predictor.partial_dependence(x.view(), &interventions)?;
        Ok(Self { fitted, curves, axes, values })
    }

    /// The features, by how much one target's curve varies over the rows' own values.
    pub fn order(&self, target: usize) -> Vec<usize> {
        let path = &self.fitted.fit.paths[target];
        let strength = |((axis, curves), values): ((&Axis, &Array2<f64>), &Vec<f64>)| {
            let distance = |node: usize, value: f64| (axis.nodes[node] - value).abs();
            let nearest = |&value: &f64| {
                (0..axis.nodes.len())
                    .min_by(|&a, &b| distance(a, value).total_cmp(&distance(b, value)))
            };
            let at_rows = curves
                .select(ndarray::Axis(0), &values.iter().filter_map(nearest).collect::<Vec<_>>());
            path.columns.clone().map(|column| at_rows.column(column).var(0.0)).sum::<f64>()
        };
        path.point().precision.largest_first(
            &self.axes.iter().zip(&self.curves).zip(&self.values).map(strength).collect::<Vec<_>>(),
        )
    }

    /// For each target, its effects, the strongest first.
    pub fn by_target(&self) -> Result<Vec<Vec<Effect>>, StageError> {
        let (fitted, predictor) = (self.fitted, self.fitted.predictor());
        // The kernel's own slope costs about as much as four features.
        let (train, terms) = (&fitted.data.train, fitted.data.encoder.width() + 4);
        let rows = (SLOPE_BUDGET / (terms * predictor.term_count().max(1))).max(64);
        let slopes = match rows >= train.len() {
            true => predictor.mean_slopes(train.x.view(), train.weights.as_deref())?,
            false => predictor.mean_slopes(sampled_rows(fitted, rows).view(), None)?,
        };
        let effect = |path: &Path, position: usize| {
            let (feature, precision) =
                (&fitted.data.encoder.features[position], path.point().precision);
            let curve = |column: usize| self.curves[position].column(column);
            let average = |column: usize| match feature.levels() {
                Some(_) => {
                    let ends = curve(column)
                        .fold((f64::MAX, f64::MIN), |(low, high), &y| (y.min(low), y.max(high)));
                    precision.linear(ends.1 - ends.0)
                }
                None => precision.slope(slopes[[feature.columns.start, column]], feature.std_dev),
            };
            Effect {
                position,
                column: feature.name.clone(),
                axis: self.axes[position].clone(),
                curves: path.columns.clone().map(|column| curve(column).to_vec()).collect(),
                average_marginal: Reals::by_class(
                    fitted.classes(),
                    path.columns.clone().map(average),
                ),
            }
        };
        let of = |(target, path): (usize, &Path)| {
            self.order(target).into_iter().map(|position| effect(path, position)).collect()
        };
        Ok(fitted.fit.paths.iter().enumerate().map(of).collect())
    }
}

/// At most `count` training rows, as likely as their weights make them.
fn sampled_rows(fitted: &Fitted, count: usize) -> Array2<f64> {
    let train = &fitted.data.train;
    let rows = match &train.weights {
        None => Stream::new(fitted.context.seed, Purpose::Effects).subset(train.len(), count),
        // Systematic sampling: a row is taken each time the running weight passes a mark.
        Some(weights) => {
            let (step, mut seen, mut rows) =
                (observations(train).total_weight() / count as f64, 0.0, Vec::new());
            for (row, weight) in weights.iter().enumerate() {
                seen += weight;
                rows.resize(((seen / step + 0.5) as usize).max(rows.len()), row);
            }
            rows
        }
    };
    train.x.select(ndarray::Axis(0), &rows)
}
