//! What a model keeps of one series, and its value at any time.

use std::ops::Range;

use super::kalman::{Filter, Smoother, State, carry_back};
use super::keys::Label;
use super::time_kernel::{Part, TimeKernel};
use super::units::Units;
use crate::matrix::pieces;

/// The events whose gains are held at a time. The filter runs twice, so that memory stays small.
const STRETCH: usize = if cfg!(test) { 5 } else { 4096 };

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct History {
    pub label: Label,
    pub units: Units,
    /// Ascending, in steps.
    pub times: Vec<f64>,
    pub weights: Vec<f64>,
    /// The target, less the features' effects.
    pub values: Vec<f64>,
    /// What the kernel in time makes of each of those, given them all. It may be left empty.
    pub fitted: Vec<f64>,
    /// The features' columns as the last rows had them. The level has taken up any error in their
    /// coefficients, so only a change from these adds to a forecast's.
    pub recent: Vec<f64>,
    /// After the last row.
    pub state: State,
}

/// A time in steps, and the one part of the value that is wanted, or all of it.
pub(super) type Query = (f64, Option<Part>);

/// What the filter meets at some time.
#[derive(Clone, Copy)]
enum Event {
    Row(usize),
    Query(usize),
}

impl History {
    /// The mean and variance at each query, given every row. A forecast needs only the last state,
    /// and the mean at a row's time is known. All other queries share one pass over the rows.
    pub(super) fn at(
        &self,
        kernel: &TimeKernel,
        queries: &[Query],
        with_variance: bool,
    ) -> Vec<(f64, f64)> {
        let (mut found, mut earlier) = (vec![(0.0, 0.0); queries.len()], Vec::new());
        let mut loading = vec![0.0; kernel.states()];
        for (at, &(time, part)) in queries.iter().enumerate() {
            let fitted =
                || self.fitted.get(self.times.binary_search_by(|own| own.total_cmp(&time)).ok()?);
            if time >= self.state.time {
                kernel.loading(time, part, &mut loading);
                found[at] = self.state.extend(kernel, time, &mut loading, with_variance);
            } else if let Some(&fitted) = fitted().filter(|_| part.is_none() && !with_variance) {
                found[at].0 = fitted;
            } else {
                earlier.push(at);
            }
        }
        if !earlier.is_empty() {
            let past: Vec<Query> = earlier.iter().map(|&at| queries[at]).collect();
            let (_, smoothed) = self.smooth(kernel, &past, with_variance);
            earlier.into_iter().zip(smoothed).for_each(|(at, smoothed)| found[at] = smoothed);
        }
        found
    }

    /// The fitted value of each row, and the mean and variance at `queries` before the last.
    pub(super) fn smooth(
        &self,
        kernel: &TimeKernel,
        queries: &[Query],
        with_variance: bool,
    ) -> (Vec<f64>, Vec<(f64, f64)>) {
        // A time before the first row is reached backwards from there.
        let asked =
            queries.iter().zip(0..).map(|(own, at)| (own.0.max(self.times[0]), Event::Query(at)));
        let rows = self.times.iter().zip(0..).map(|(&time, row)| (time, Event::Row(row)));
        let mut events: Vec<(f64, Event)> = rows.chain(asked).collect();
        events.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut loading = vec![0.0; kernel.states()];
        // Gives the gains, and a row's error or a query's mean, each with its variance.
        let mut run = |filter: &mut Filter, some: Range<usize>| {
            let (mut gains, mut seen) = (Vec::<f64>::new(), Vec::new());
            for &(time, event) in &events[some] {
                seen.push(match event {
                    Event::Row(row) => {
                        let mut error = [self.values[row]];
                        let variance = filter.observe(time, self.weights[row], &mut error);
                        (error[0], variance)
                    }
                    Event::Query(at) => {
                        kernel.loading(queries[at].0, queries[at].1, &mut loading);
                        let gained = carry_back(kernel, queries[at].0 - time, &mut loading);
                        filter.advance(time);
                        let (mean, variance) = filter.look(&loading);
                        (mean, variance + gained)
                    }
                });
                gains.extend(&filter.gain);
            }
            (gains, seen)
        };
        let (mut filter, mut starts) = (Filter::new(kernel, self.times[0], 1), Vec::new());
        for some in pieces(0..events.len(), STRETCH) {
            starts.push((some.clone(), filter.state.clone()));
            if some.end < events.len() {
                run(&mut filter, some);
            }
        }

        let (mut fitted, mut found) = (self.values.clone(), vec![(0.0, 0.0); queries.len()]);
        let mut smoother = Smoother::new(kernel, self.state.time, 1, with_variance);
        for (some, state) in starts.into_iter().rev() {
            filter.state = state;
            let (gains, seen) = run(&mut filter, some.clone());
            let steps = events[some].iter().zip(gains.chunks(kernel.states())).zip(seen);
            for ((&(time, event), gain), (value, variance)) in steps.rev() {
                smoother.retreat(time, None);
                match event {
                    Event::Row(row) => {
                        let mut alpha = [value];
                        smoother.absorb(gain, variance, &mut alpha);
                        fitted[row] -= alpha[0] * kernel.noise / self.weights[row];
                    }
                    Event::Query(at) => {
                        let (shift, explained) = smoother.correction(gain);
                        found[at] = (value + shift, (variance - explained).max(0.0));
                    }
                }
            }
        }
        (fitted, found)
    }
}
