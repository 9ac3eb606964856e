//! Accumulated local effects (Apley and Zhu 2020, *Visualizing the effects of predictor variables
//! in black box supervised learning models*).
//!
//! A feature's range is cut into short steps. Each step is taken only by the rows that lie on it,
//! with all their other features as they are, and the steps' mean changes are added up. So the
//! model is never asked about a row far from the data.

use ndarray::{Array1, Array2, Axis};

use super::{BlackBox, RowSample, levels, set_value};
use crate::error::Error;
use crate::estimator::FeatureColumns;

/// A curve leaves out one row in so many at each end, or a stray value would take up its axis.
const TRIMMED: usize = 200;
/// The rows that a step should have at least, where work is short.
const ROWS_PER_STEP: usize = 4;

/// How the outputs move with one feature.
#[derive(Debug, Clone, PartialEq)]
pub struct LocalEffects {
    /// Ascending values of the feature, or the levels that have rows. A blank comes last, as NaN.
    pub nodes: Vec<f64>,
    /// The share of the rows at each node. A row between two nodes is split between them.
    pub shares: Vec<f64>,
    /// Nodes by outputs. Their mean over the rows is 0.
    pub effects: Array2<f64>,
}

/// The nodes of a feature, and how to get from the first to all others.
#[derive(Default)]
pub(super) struct Route {
    pub nodes: Vec<f64>,
    /// The weight of the rows at each node.
    pub weights: Vec<f64>,
    /// Each starts at a node that an earlier one reached, or at the start of the first.
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    /// Positions among the nodes.
    pub from: usize,
    pub to: usize,
    /// The rows that take it, with shares that add up to 1.
    pub rows: Vec<(usize, f64)>,
}

impl BlackBox<'_> {
    /// The effects of one feature, from about `rows` rows, each of which is predicted twice. A
    /// number gets at most `steps` steps.
    pub fn local_effects(
        &self,
        sample: &RowSample,
        feature: usize,
        rows: usize,
        steps: usize,
    ) -> Result<LocalEffects, Error> {
        self.check(sample.x)?;
        let own = &self.features[feature];
        let Route { mut nodes, mut weights, steps } = match own.is_indicator {
            true => levels::route(sample, &self.features, feature, rows),
            false => along_a_number(sample, own, rows, steps.min(rows / ROWS_PER_STEP).max(2)),
        };
        let moves = steps.iter().enumerate().flat_map(|(at, step)| {
            let (from, to) = (nodes[step.from], nodes[step.to]);
            step.rows.iter().map(move |&(row, share)| Move { at, row, share, from, to })
        });
        let changes = self.changes(sample, own, steps.len(), moves)?;
        let mut effects = Array2::zeros((nodes.len(), self.outputs));
        for (step, change) in steps.iter().zip(changes.rows()) {
            let reached = &effects.row(step.from) + &change;
            effects.row_mut(step.to).assign(&reached);
        }
        centre(&mut effects, &weights);

        let (blank, filled): (Vec<usize>, Vec<usize>) =
            sample.rows.iter().partition(|&&row| sample.value(own, row).is_nan());
        if !blank.is_empty() {
            // No value is near a blank, so the rows that have a value lose it.
            let moves = shares(sample, &filled[..filled.len().min(rows.div_ceil(4))]).map(
                |(row, share)| Move {
                    at: 0,
                    row,
                    share,
                    from: sample.value(own, row),
                    to: f64::NAN,
                },
            );
            let change = self.changes(sample, own, 1, moves)?;
            effects.append(Axis(0), change.view()).expect("it has the same outputs");
            let (odds, rest) = (sample.weight_of(&blank), sample.weight_of(&filled));
            weights.push(if rest > 0.0 { odds / rest * weights.iter().sum::<f64>() } else { 1.0 });
            nodes.push(f64::NAN);
            centre(&mut effects, &weights);
        }
        let total: f64 = weights.iter().sum();
        Ok(LocalEffects { nodes, shares: weights.iter().map(|w| w / total).collect(), effects })
    }

    /// For each of `count` sums, what its moves change: sums by outputs.
    fn changes(
        &self,
        sample: &RowSample,
        feature: &FeatureColumns,
        count: usize,
        moves: impl Iterator<Item = Move>,
    ) -> Result<Array2<f64>, Error> {
        let mut sums = Array2::zeros((count, self.outputs));
        self.ask(
            moves.flat_map(|one| [(one, one.from, -one.share), (one, one.to, one.share)]),
            |&(one, value, _), mut moved| {
                moved.assign(&sample.row(one.row));
                set_value(feature, &mut moved, value);
            },
            |(one, _, share), outputs| sums.row_mut(one.at).scaled_add(share, &outputs),
        )?;
        Ok(sums)
    }
}

/// A row that goes from one value to another, and its share of the sum `at`.
#[derive(Clone, Copy)]
struct Move {
    at: usize,
    row: usize,
    share: f64,
    from: f64,
    to: f64,
}

fn centre(effects: &mut Array2<f64>, weights: &[f64]) {
    let (total, mut mean) = (weights.iter().sum::<f64>(), Array1::zeros(effects.ncols()));
    weights.iter().zip(effects.rows()).for_each(|(w, effect)| mean.scaled_add(w / total, &effect));
    *effects -= &mean;
}

/// Each of `rows` with its share of their weight.
pub(super) fn shares(sample: &RowSample, rows: &[usize]) -> impl Iterator<Item = (usize, f64)> {
    let total = sample.weight_of(rows);
    rows.iter().map(move |&row| (row, sample.weight(row) / total))
}

fn along_a_number(
    sample: &RowSample,
    feature: &FeatureColumns,
    rows: usize,
    steps: usize,
) -> Route {
    let values = sample.rows.iter().map(|&row| (row, sample.value(feature, row)));
    let values: Vec<(usize, f64)> = values.filter(|(_, value)| !value.is_nan()).collect();
    let nodes = nodes_among(values.iter().map(|&(_, value)| value).collect(), steps);
    if nodes.len() < 2 {
        return Route { weights: vec![1.0; nodes.len()], nodes, steps: Vec::new() };
    }
    let (count, mut weights) = (nodes.len() - 1, vec![0.0; nodes.len()]);
    let mut members = vec![Vec::new(); count];
    for (row, value) in values {
        let step = nodes[1..count].partition_point(|&node| node < value);
        let along = (value - nodes[step]) / (nodes[step + 1] - nodes[step]);
        weights[step] += sample.weight(row) * (1.0 - along.clamp(0.0, 1.0));
        weights[step + 1] += sample.weight(row) * along.clamp(0.0, 1.0);
        // A row at a node lies on the steps to both sides of it.
        let last = if value == nodes[step + 1] { step + 1 } else { step };
        for members in members.iter_mut().take(last + 1).skip(step) {
            if (0.0..=1.0).contains(&along) && members.len() < rows.div_ceil(count).max(1) {
                members.push(row);
            }
        }
    }
    let step = |(from, rows): (usize, &Vec<usize>)| Step {
        from,
        to: from + 1,
        rows: shares(sample, rows).collect(),
    };
    Route { nodes, weights, steps: members.iter().enumerate().map(step).collect() }
}

/// Some of the `values`, ascending. Half follow the rows, and half keep a tail's steps short.
fn nodes_among(mut values: Vec<f64>, steps: usize) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let trimmed = &values[values.len() / TRIMMED..values.len() - values.len() / TRIMMED];
    let kept = if trimmed.first() == trimmed.last() { &values } else { trimmed };
    let mut nodes = kept.to_vec();
    nodes.dedup();
    if nodes.len() > steps + 1 {
        let (last, parts) = (kept.len() - 1, steps.div_ceil(2));
        let even = |part: usize| {
            let place = kept[0] + (kept[last] - kept[0]) * (part as f64 / parts as f64);
            kept[kept.partition_point(|&value| value < place).min(last)]
        };
        nodes = (0..=parts).flat_map(|part| [kept[part * last / parts], even(part)]).collect();
        nodes.sort_unstable_by(f64::total_cmp);
        nodes.dedup();
    }
    nodes
}
