//! Shapley values by feature (Štrumbelj and Kononenko 2014, *Explaining prediction models and
//! individual predictions with feature contributions*).
//!
//! A background row becomes the row to explain one feature at a time, and each feature is credited
//! with the change that it makes, on average over the orders and the background. The changes of any
//! one order add up to the whole difference, so the values do too, however few orders are tried.
//!
//! Where the two rows differ in at most six features, all orders count. Otherwise each background
//! row has a few of its own, each also walked backward, which is exact for interactions of two.

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::{BlackBox, copy_value};
use crate::error::Error;
use crate::random::Stream;

const ENUMERATED: usize = 6;
/// The mixtures that enumeration predicts at most. Sampled orders get as many, or else one pair.
const MIXTURES: usize = (1 << ENUMERATED) - 2;

/// Predictions, split among the features.
#[derive(Debug, Clone, PartialEq)]
pub struct Shapley {
    /// The mean of each output over the background.
    pub base: Array1<f64>,
    /// Rows by features by outputs. With the base, a row's add up to its prediction.
    pub values: Array3<f64>,
}

/// A background row, and the features in which it differs from the row to explain.
struct Walk {
    start: usize,
    features: Vec<usize>,
    /// Whether every subset of the features is tried, or only each leading part of their order.
    is_enumerated: bool,
    share: f64,
}

impl BlackBox<'_> {
    /// Explains each row of `x` against the `background`, whose rows count equally. A row's values
    /// do not depend on the other rows of `x`.
    pub fn shapley(
        &self,
        x: ArrayView2<f64>,
        background: ArrayView2<f64>,
    ) -> Result<Shapley, Error> {
        if background.nrows() == 0 {
            return Err(Error::Invalid("an explanation needs background rows"));
        }
        let (starts, ends) = (self.predict(background)?, self.predict(x)?);
        let orders = orders(background.nrows(), self.features.len());
        let mut values = Array3::zeros((x.nrows(), self.features.len(), self.outputs));
        let rows: Vec<_> = values.outer_iter_mut().enumerate().collect();
        rows.into_par_iter().try_for_each(|(at, mut values)| {
            let (row, end) = (x.row(at), ends.row(at));
            let walks = self.walks(row, background, &orders);
            // Outputs count from the prediction, so the last mixture of every walk has none to add.
            for walk in &walks {
                walk.credit(0, (&starts.row(walk.start) - &end).view(), &mut values);
            }
            let mut change = Array1::zeros(self.outputs);
            self.ask(
                walks.iter().flat_map(|walk| (1..walk.last()).map(move |step| (walk, step))),
                |&(walk, step), mut mixed| {
                    mixed.assign(&background.row(walk.start));
                    walk.taken(step).for_each(|at| copy_value(&self.features[at], &mut mixed, row));
                },
                |(walk, step), outputs| {
                    change.assign(&outputs);
                    change -= &end;
                    walk.credit(step, change.view(), &mut values);
                },
            )
        })?;
        Ok(Shapley { base: starts.sum_axis(Axis(0)) / starts.nrows() as f64, values })
    }

    /// The most rows that [`Self::shapley`] predicts for each row to explain and of the background.
    pub fn shapley_rows(&self) -> usize {
        MIXTURES.max(2 * self.features.len())
    }

    fn walks(
        &self,
        row: ArrayView1<f64>,
        background: ArrayView2<f64>,
        orders: &[Array2<usize>],
    ) -> Vec<Walk> {
        let (mut walks, share) = (Vec::new(), (background.nrows() as f64).recip());
        for (start, (other, orders)) in background.rows().into_iter().zip(orders).enumerate() {
            let is_same =
                |at: usize| row[at] == other[at] || row[at].is_nan() && other[at].is_nan();
            let differs: Vec<bool> =
                self.features.iter().map(|feature| !feature.columns.clone().all(is_same)).collect();
            let in_order = |pair: usize| -> Vec<usize> {
                orders.row(pair).iter().copied().filter(|&at| differs[at]).collect()
            };
            let count = differs.iter().filter(|&&differs| differs).count();
            if count <= ENUMERATED {
                walks.push(Walk { start, features: in_order(0), is_enumerated: true, share });
                continue;
            }
            let share = share / (2 * pairs(count)) as f64;
            for forward in (0..pairs(count)).map(in_order) {
                let backward = forward.iter().rev().copied().collect();
                let walk = |features| Walk { start, features, is_enumerated: false, share };
                walks.extend([forward, backward].map(walk));
            }
        }
        walks
    }
}

impl Walk {
    /// The step at which the row to explain is reached. An enumerated step has a bit for each feature.
    fn last(&self) -> usize {
        if self.is_enumerated { (1 << self.features.len()) - 1 } else { self.features.len() }
    }

    /// The features that have the explained row's values at a step.
    fn taken(&self, step: usize) -> impl Iterator<Item = usize> {
        let has = move |at: usize| if self.is_enumerated { step >> at & 1 == 1 } else { at < step };
        self.features
            .iter()
            .enumerate()
            .filter(move |&(at, _)| has(at))
            .map(|(_, &feature)| feature)
    }

    /// The outputs at a step count for each feature that led to it, and against each that leads on.
    fn credit(&self, step: usize, outputs: ArrayView1<f64>, values: &mut ArrayViewMut2<f64>) {
        let mut add = |at: usize, weight: f64| {
            values.row_mut(self.features[at]).scaled_add(self.share * weight, &outputs);
        };
        if !self.is_enumerated {
            step.checked_sub(1).into_iter().for_each(|before| add(before, 1.0));
            return add(step, -1.0);
        }
        let (count, size) = (self.features.len(), step.count_ones() as usize);
        // The share of the orders in which a feature comes right after a given set of this size.
        let after = |size: usize| {
            (0..size).map(|k| (k + 1) as f64 / (count - 1 - k) as f64).product::<f64>()
                / count as f64
        };
        for at in 0..count {
            add(at, if step >> at & 1 == 1 { after(size - 1) } else { -after(size) });
        }
    }
}

/// The pairs of orders for so many features, which are too many to enumerate.
fn pairs(features: usize) -> usize {
    (MIXTURES / (2 * (features - 1))).max(1)
}

/// For each of `count` background rows, as many orders of the features as a walk can need.
fn orders(count: usize, features: usize) -> Vec<Array2<usize>> {
    let mut stream = Stream::fixed(0);
    let mut orders = || {
        let most = pairs(ENUMERATED + 1);
        let all = (0..most).flat_map(|_| stream.choose(features, features)).collect();
        Array2::from_shape_vec((most, features), all).expect("each order has every feature")
    };
    (0..count).map(|_| orders()).collect()
}
