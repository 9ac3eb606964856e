//! Which features tell the series of one table apart.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};

use crate::estimator::FeatureColumns;

/// The fewest rows that a series has on average.
const SHORTEST: usize = 5;
/// The evidence is the latest rows: so many, or those of so many times if that is more.
const LATEST: (usize, usize) = (30_000, 12);

/// A series' value of each key: a number, or the place of a level.
pub(crate) type Label = Vec<i64>;

pub(super) fn value_of(key: &Range<usize>, row: ArrayView1<f64>) -> i64 {
    match key.len() {
        1 => row[key.start].round() as i64,
        _ => key.clone().position(|column| row[column] > 0.5).map_or(-1, |at| at as i64),
    }
}

/// The rows of each series, in the given `order`.
pub(super) fn split(
    x: ArrayView2<f64>,
    order: &[usize],
    keys: &[FeatureColumns],
) -> BTreeMap<Label, Vec<usize>> {
    let mut series = BTreeMap::<Label, Vec<usize>>::new();
    for &row in order {
        let label = keys.iter().map(|key| value_of(&key.columns, x.row(row))).collect();
        series.entry(label).or_default().push(row);
    }
    series
}

/// The keys among `features`. `order` has the rows in order of the column `time`.
pub(super) fn keys(
    (x, y): (ArrayView2<f64>, ArrayView1<f64>),
    time: usize,
    order: &[usize],
    features: &[FeatureColumns],
) -> Vec<FeatureColumns> {
    let times = order.chunk_by(|&a, &b| x[[a, time]] == x[[b, time]]).rev().take(LATEST.1);
    let count = times.map(<[_]>::len).sum::<usize>().max(LATEST.0).min(order.len());
    Candidates { x: x.view(), time, y: y.view(), order: &order[order.len() - count..] }
        .keys(features)
}

/// The evidence on which features tell series apart.
struct Candidates<'a> {
    x: ArrayView2<'a, f64>,
    time: usize,
    y: ArrayView1<'a, f64>,
    order: &'a [usize],
}

impl Candidates<'_> {
    /// Those that leave one row for each time, or else the categories within which the target is
    /// clearly steadier from row to row.
    fn keys(&self, features: &[FeatureColumns]) -> Vec<FeatureColumns> {
        let is_whole = |feature: &&FeatureColumns| {
            let values = self.x.column(feature.columns.start);
            feature.is_indicator || values.iter().all(|value| value.fract() == 0.0)
        };
        let features: Vec<&FeatureColumns> = features.iter().filter(is_whole).collect();
        let (mut keys, rows) = (Vec::new(), self.order.len());
        let mut ties = self.ties(&[]).unwrap_or_default();
        // Each round takes the feature that parts most rows of one time, with the fewest series.
        while 20 * ties.rows > rows {
            let tried = features.iter().filter_map(|&feature| {
                let keys = [&keys[..], std::slice::from_ref(feature)].concat();
                self.ties(&keys).filter(|new| new.pairs < ties.pairs).map(|new| (new, keys))
            });
            let waste =
                |(ties, _): &(Ties, _)| (ties.pairs as u128 * ties.series as u128, ties.series);
            match tried.min_by_key(waste).filter(|_| keys.len() < 4) {
                Some(best) => (ties, keys) = best,
                None => break,
            }
        }
        // So many series that chance would keep the rows of a time apart prove nothing.
        if 20 * ties.rows > rows || 2 * ties.times * ties.series > 5 * rows {
            keys.clear();
        }
        for &feature in features.iter().filter(|feature| feature.is_indicator) {
            if !keys.contains(feature) && self.is_steadier_within(&keys, feature) {
                keys.push(feature.clone());
            }
        }
        keys.sort_by_key(|key| key.columns.start);
        keys
    }

    /// `None` if the series would be too short.
    fn ties(&self, keys: &[FeatureColumns]) -> Option<Ties> {
        let series = split(self.x, self.order, keys);
        let is_tied = |&a: &usize, &b: &usize| self.x[[a, self.time]] == self.x[[b, self.time]];
        let times = self.order.chunk_by(is_tied).count();
        let mut ties = Ties { series: series.len(), times, ..Ties::default() };
        for tied in series.values().flat_map(|rows| rows.chunk_by(is_tied)) {
            ties.rows += tied.len() - 1;
            ties.pairs += tied.len() * (tied.len() - 1);
        }
        (SHORTEST * series.len() <= self.order.len()).then_some(ties)
    }

    /// Whether the last row of the same level says more than the last row and an offset for each level.
    fn is_steadier_within(&self, keys: &[FeatureColumns], category: &FeatureColumns) -> bool {
        let finer = split(self.x, self.order, &[keys, std::slice::from_ref(category)].concat());
        let mut centred = self.y.to_vec();
        for rows in finer.values() {
            let mean = rows.iter().map(|&row| self.y[row]).sum::<f64>() / rows.len() as f64;
            rows.iter().for_each(|&row| centred[row] -= mean);
        }
        let change = |series: &BTreeMap<Label, Vec<usize>>| {
            let pairs = series.values().flat_map(|rows| rows.windows(2));
            let sum: f64 = pairs.map(|pair| (centred[pair[1]] - centred[pair[0]]).abs()).sum();
            sum / (self.order.len() - series.len()) as f64
        };
        SHORTEST * finer.len() <= self.order.len()
            && change(&finer) < 0.8 * change(&split(self.x, self.order, keys))
    }
}

/// How many rows share their time and their series.
#[derive(Default, Clone, Copy)]
struct Ties {
    series: usize,
    /// The different times of all rows.
    times: usize,
    /// Those that repeat an earlier one.
    rows: usize,
    pairs: usize,
}
