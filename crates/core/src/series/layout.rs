//! Which rows make up which series, in order of time.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};

use super::clock::{Clock, Cycle, longest_span, repeating_lag};
use super::keys::{Label, keys, split, value_of};
use super::{SeriesData, TimeColumn};
use crate::estimator::FeatureColumns;

/// The columns of x that say when a row is, and of which series.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Address {
    pub width: usize,
    pub time: usize,
    pub clock: Clock,
    /// The columns of each feature that tells the series apart.
    pub keys: Vec<Range<usize>>,
}

impl Address {
    /// In steps.
    pub fn times_of(&self, x: ArrayView2<f64>) -> Vec<f64> {
        x.column(self.time).iter().map(|&time| self.clock.steps(time)).collect()
    }

    pub fn label_of(&self, row: ArrayView1<f64>) -> Label {
        self.keys.iter().map(|key| value_of(key, row)).collect()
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
        let keys = keys((x, data.train.y.column(0)), time, &order, &others);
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
