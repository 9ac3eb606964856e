//! Bandwidths for a series that is tested on its future.
//!
//! A left-out row has neighbours on both sides in time, so the search picks a kernel that
//! interpolates, and such a fit falls back to the mean just past the last row. Kernels so wide that
//! they continue a trend therefore compete with it, at forecasting the latest training rows.

use std::ops::Range;

use ndarray::Axis;

use super::bandwidths::{KernelFamily, to_three_digits};
use super::data::{Data, Observations};
use super::params::{Lambda, Params, Select};
use super::solutions::Solutions;
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::ScaledKernel;
use crate::moments::Moments;
use crate::planning::{Options, SolverChoice};
use crate::progress::{Progress, Quiet, Task};
use crate::random::{Purpose, Stream};

/// The shares of the training rows, in order of time, that are forecast from all before them.
const STRETCHES: [Range<f64>; 2] = [0.6..0.8, 0.8..1.0];
/// The most rows on either side of a trial.
const TRIAL_ROWS: usize = 2000;
/// Bandwidths, as multiples of a feature's spread. At the last two, the smallest automatic λ leaves
/// about a parabola and a line.
const GENTLE: f64 = 10.0;
const CURVED: f64 = 1e3;
const STRAIGHT: f64 = 1e4;

/// The training rows before a stretch of time, and those in it.
struct Trial {
    earlier: Vec<usize>,
    later: Vec<usize>,
}

/// The `tuned` bandwidths, or wider ones that forecast better.
pub(super) fn widen_to_forecast(
    params: &Params,
    data: &Data,
    family: &KernelFamily,
    tuned: Vec<f64>,
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    let Some(times) = data.times else { return Ok(tuned) };
    let trials: Vec<Trial> = (STRETCHES.into_iter())
        .filter_map(|stretch| Trial::new(times, stretch, params.options.seed))
        .collect();
    let Some(last) = trials.last() else { return Ok(tuned) };
    let features = family.tuned_together(&params.sigma);
    let drifting: Vec<bool> = (features.iter())
        .map(|columns| columns.clone().any(|column| last.drifts(data, column)))
        .collect();
    if !drifting.contains(&true) {
        return Ok(tuned);
    }

    let moments = Moments::of(data.train.x.select(Axis(0), &last.earlier).view(), None);
    let standardised = family.at(&[1.0])?;
    let widened = |factor: f64, all: bool| -> Vec<f64> {
        let spread = |at: usize| standardised.spread(&moments, features[at].clone());
        let least = |at: usize| f64::from(all || drifting[at]) * factor * spread(at);
        (0..tuned.len()).map(|at| tuned[at].max(least(at))).collect()
    };
    let mut candidates = vec![tuned.clone(), widened(CURVED, true), widened(STRAIGHT, true)];
    // Unless other features hold λ up, a gentle trend bends without bound past the last row.
    if drifting.contains(&false) {
        candidates.extend([widened(GENTLE, false), widened(CURVED, false)]);
    }
    // The result is pinned, so it must not depend on the solver or on the error that selects λ.
    let (Params { kernel, intercept, options, .. }, given) =
        (params.clone(), params.given_lambdas(data.train));
    let lambda = if given.is_empty() { Lambda::Auto } else { Lambda::Values(given) };
    let options =
        Options { solver: SolverChoice::Auto, centres: Options::default().centres, ..options };
    let plain =
        Params { kernel, lambda, intercept, options, intervals: false, ..Params::default() };
    let task = Task::new(progress, "trying forecasts", candidates.len());
    let mut best = (f64::INFINITY, tuned.clone());
    for sigmas in candidates {
        let kernel = family.at(&to_three_digits(&sigmas))?;
        // A trial that cannot be fitted loses.
        let score = |trial: &Trial| trial.score(&plain, data, &kernel, &Quiet(progress));
        let score: f64 = trials.iter().map(|trial| score(trial).unwrap_or(f64::INFINITY)).sum();
        best = if score < best.0 { (score, sigmas) } else { best };
        task.step()?;
    }
    Ok(best.1)
}

impl Trial {
    fn new(times: &[f64], stretch: Range<f64>, seed: u64) -> Option<Self> {
        let mut sorted = times.to_vec();
        sorted.sort_by(f64::total_cmp);
        let time_at = |share: f64| {
            sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(f64::INFINITY)
        };
        let during = |period: Range<f64>| -> Vec<usize> {
            let rows: Vec<_> =
                (0..times.len()).filter(|&row| period.contains(&times[row])).collect();
            let chosen = Stream::new(seed, Purpose::Forecast).subset(rows.len(), TRIAL_ROWS);
            chosen.into_iter().map(|at| rows[at]).collect()
        };
        let (start, end) = (time_at(stretch.start), time_at(stretch.end));
        let (earlier, later) = (during(f64::NEG_INFINITY..start), during(start..end));
        (earlier.len() > 2 && !later.is_empty()).then_some(Self { earlier, later })
    }

    /// Whether most later rows are outside a column's earlier range.
    fn drifts(&self, data: &Data, column: usize) -> bool {
        let values = data.train.x.column(column);
        let earlier = || self.earlier.iter().map(|&row| values[row]);
        let range = earlier().fold(f64::MAX, f64::min)..=earlier().fold(f64::MIN, f64::max);
        2 * self.later.iter().filter(|&&row| !range.contains(&values[row])).count()
            > self.later.len()
    }

    /// The logarithm of each output's error on the later rows, summed.
    fn score(
        &self,
        params: &Params,
        data: &Data,
        kernel: &ScaledKernel,
        progress: &dyn Progress,
    ) -> Result<f64, Error> {
        let Observations { x, y, weights } = data.train;
        let parts = [&self.earlier, &self.later].map(|rows| {
            let weights =
                weights.map(|weights| rows.iter().map(|&row| weights[row]).collect::<Vec<_>>());
            (x.select(Axis(0), rows), y.select(Axis(0), rows), weights)
        });
        let [train, test] = parts.each_ref().map(|(x, y, weights)| Observations {
            x: x.view(),
            y: y.view(),
            weights: weights.as_deref(),
        });
        let group = |&row: &usize| data.groups.map_or(row, |groups| groups[row]);
        let holdout = Holdout::by_label(&self.earlier.iter().map(group).collect::<Vec<_>>());
        let trial = Data { test: Some(test), classes: data.classes, ..Data::new(train.x, train.y) };
        let solutions = Solutions::new(params, train, kernel, progress)?;
        Ok(solutions.trace(params, &trial, &holdout, progress)?.score(Select::Test))
    }
}
