//! The forecasts that anyone could make: the last value, and the last season.

use ndarray::{ArrayView1, ArrayView2};

use super::clock::{Cycle, Period};
use super::keys::Label;
use super::layout::{Address, Layout, Track};

/// Repeats what the training rows ended on.
#[derive(Debug, Clone)]
pub struct Naive {
    address: Address,
    series: Vec<(Label, Observed)>,
    /// The mean of all rows, for a series that has none.
    stranger: f64,
    /// The cycle that repeats best, and whether it does so better than the last value.
    season: Option<(Cycle, bool)>,
}

/// Each time of one series, ascending, with the mean of its rows.
#[derive(Debug, Clone)]
struct Observed(Vec<(f64, f64)>);

impl Naive {
    pub(super) fn new(layout: &Layout, y: ArrayView1<f64>) -> Self {
        let observe = |track: &Track| {
            let places: Vec<usize> = (0..track.rows.len()).collect();
            let mean = |tied: &[usize]| {
                let sum: f64 = tied.iter().map(|&at| track.weights[at] * y[track.rows[at]]).sum();
                (track.times[tied[0]], sum / tied.iter().map(|&at| track.weights[at]).sum::<f64>())
            };
            let times = places.chunk_by(|&a, &b| track.times[a] == track.times[b]);
            (track.label.clone(), Observed(times.map(mean).collect()))
        };
        let series: Vec<_> = layout.tracks.iter().map(observe).collect();
        // Over a season, the last value is on average half a season old.
        let judge = |cycle: &Cycle| {
            let error = |share: f64| -> f64 {
                let lag = (share * cycle.length).max(1.0);
                series.iter().map(|(_, own)| own.error(lag, cycle.length)).sum()
            };
            let of_last_value = [0.25, 0.5, 0.75, 1.0].map(error).iter().sum::<f64>() / 4.0;
            (error(1.0) / of_last_value.max(f64::MIN_POSITIVE), cycle.clone())
        };
        let best = layout.cycles.iter().map(judge).min_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            address: layout.address.clone(),
            stranger: y.mean().unwrap_or(0.0),
            season: best.map(|(ratio, cycle)| (cycle, ratio < 1.0 - 1e-9)),
            series,
        }
    }

    /// The period that [`Self::last_season`] repeats, if the rows cover a cycle.
    pub fn period(&self) -> Option<Period> {
        self.season.as_ref().map(|(cycle, _)| cycle.period)
    }

    /// Whether repeating that period did better on the training rows than the last value.
    pub fn is_seasonal(&self) -> bool {
        self.season.as_ref().is_some_and(|&(_, is_better)| is_better)
    }

    /// For each row, the mean of the last time of its series.
    pub fn last_value(&self, x: ArrayView2<f64>) -> Vec<f64> {
        self.repeat(x, |time, _| time)
    }

    /// For each row, the value nearest to the same place in the last turn of the period.
    pub fn last_season(&self, x: ArrayView2<f64>) -> Option<Vec<f64>> {
        let length = self.season.as_ref()?.0.length;
        Some(
            self.repeat(x, |time, last| {
                time - length * ((time - last - 0.5) / length).ceil().max(1.0)
            }),
        )
    }

    /// `source` takes a row's time and the last of its series.
    fn repeat(&self, x: ArrayView2<f64>, source: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let value = |(row, time)| {
            let label = self.address.label_of(row);
            let series = self.series.binary_search_by(|(own, _)| own.cmp(&label)).ok();
            series.map_or(self.stranger, |at| {
                let own = &self.series[at].1;
                own.near(source(time, own.0[own.0.len() - 1].0))
            })
        };
        x.rows().into_iter().zip(self.address.times_of(x)).map(value).collect()
    }
}

impl Observed {
    fn near(&self, time: f64) -> f64 {
        let after = self.0.partition_point(|own| own.0 < time).min(self.0.len() - 1);
        let [before, after] = [self.0[after.saturating_sub(1)], self.0[after]];
        if time - before.0 <= after.0 - time { before.1 } else { after.1 }
    }

    /// The absolute errors of repeating the value `lag` steps before, once `start` steps have passed.
    fn error(&self, lag: f64, start: f64) -> f64 {
        let later = self.0.iter().filter(|own| own.0 >= self.0[0].0 + start);
        later.map(|&(time, value)| (value - self.near(time - lag)).abs()).sum()
    }
}
