//! Which rows make up which series, in order of time.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};

use super::clock::{Clock, Cycle, longest_span, repeating_lag};
use super::{SeriesData, TimeColumn};
use crate::estimator::FeatureColumns;

/// The fewest rows that a series has on average.
const SHORTEST: usize = 5;

/// The columns of x that say when a row is, and of which series.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Address {
    pub width: usize,
    pub time: usize,
    pub clock: Clock,
    /// The columns of each feature that tells the series apart.
    pub keys: Vec<Range<usize>>,
}

/// A series' value of each key: a number, or the place of a level.
pub(crate) type Label = Vec<i64>;

impl Address {
    /// In steps.
    pub fn times_of(&self, x: ArrayView2<f64>) -> Vec<f64> {
        x.column(self.time).iter().map(|&time| self.clock.steps(time)).collect()
    }

    pub fn label_of(&self, row: ArrayView1<f64>) -> Label {
        self.keys.iter().map(|key| value_of(key, row)).collect()
    }
}

fn value_of(key: &Range<usize>, row: ArrayView1<f64>) -> i64 {
    match key.len() {
        1 => row[key.start].round() as i64,
        _ => key.clone().position(|column| row[column] > 0.5).map_or(-1, |at| at as i64),
    }
}

/// One series.
#[derive(Debug, Clone)]
pub(super) struct Track {
    pub label: Label,
    /// In order of time.
    pub rows: Vec<usize>,
    /// In steps.
    pub times: Vec<f64>,
    /// With a mean of 1 over all series.
    pub weights: Vec<f64>,
}

pub(super) struct Layout {
    pub address: Address,
    /// In order of their labels.
    pub tracks: Vec<Track>,
    pub cycles: Vec<Cycle>,
    /// The steps from the first row of the longest series to its last.
    pub span: f64,
    /// The features that are neither the time nor a key.
    pub others: Vec<FeatureColumns>,
}

impl Layout {
    pub fn new(data: &SeriesData) -> Self {
        let (x, TimeColumn { column: time, is_date }) = (data.train.x, data.time);
        let mut order: Vec<usize> = (0..x.nrows()).collect();
        order.sort_by(|&a, &b| x[[a, time]].total_cmp(&x[[b, time]]));
        let features = data.features.iter().filter(|feature| feature.columns.start != time);
        let mut others: Vec<FeatureColumns> = features.cloned().collect();
        let keys = Candidates { x, time, y: data.train.y.column(0), order: &order }.keys(&others);
        others.retain(|feature| !keys.contains(feature));

        let series = split(x, &order, &keys);
        let raw_times = |rows: &Vec<usize>| rows.iter().map(|&row| x[[row, time]]).collect();
        let clock = Clock::new(&series.values().map(raw_times).collect::<Vec<_>>(), is_date);
        let mean_weight = data.train.total_weight() / x.nrows() as f64;
        let weight = |&row: &usize| data.train.weights.map_or(1.0, |w| w[row] / mean_weight);
        let track = |(label, rows): (Label, Vec<usize>)| Track {
            times: rows.iter().map(|&row| clock.steps(x[[row, time]])).collect(),
            weights: rows.iter().map(weight).collect(),
            label,
            rows,
        };
        let tracks: Vec<Track> = series.into_iter().map(track).collect();
        let times: Vec<Vec<f64>> = tracks.iter().map(|track| track.times.clone()).collect();
        let found = || {
            let longest = tracks.iter().max_by_key(|track| track.rows.len())?;
            let values: Vec<f64> = longest.rows.iter().map(|&row| data.train.y[[row, 0]]).collect();
            repeating_lag(&longest.times, &values)
        };
        Self {
            cycles: if is_date { clock.calendar(&times) } else { Vec::from_iter(found()) },
            span: longest_span(&times).max(1.0),
            address: Address {
                width: x.ncols(),
                time,
                clock,
                keys: keys.into_iter().map(|key| key.columns).collect(),
            },
            tracks,
            others,
        }
    }
}

/// The rows of each series, in the given `order`.
fn split(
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
            sum / (centred.len() - series.len()) as f64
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
