//! The criterion under a weak prior, and the order in which bandwidths are set free.
//!
//! One scale for all features comes first. Each feature then moves on its own, and keeps its place
//! only if together they gain more than so many free values gain on noise.

use std::ops::Range;

use super::criterion::{Criterion, Rule};
use super::lbfgs::{Probe, minimise};
use crate::error::Error;
use crate::points::Points;
use crate::progress::{Progress, Task};

/// The most evaluations of the criterion.
const BUDGET: usize = 100;
/// The prior's deviations: of the mean of ln(σ / start) from 0, and of each feature from that mean.
const LEVEL_DEVIATION: f64 = 3.0;
const FEATURE_DEVIATION: f64 = 1.2;

/// A function of each feature's ln(σ / start), and then of ln λ.
pub(super) struct Objective<'a> {
    criterion: Criterion<'a>,
    features: &'a [Range<usize>],
    start: &'a [f64],
    evaluations: usize,
    task: Task<'a>,
}

impl<'a> Objective<'a> {
    pub fn new(
        criterion: Criterion<'a>,
        features: &'a [Range<usize>],
        start: &'a [f64],
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            criterion,
            features,
            start,
            evaluations: 0,
            task: Task::new(progress, "tuning bandwidths", BUDGET),
        }
    }

    /// The best point, or the start if the criterion is undefined, as it is for a constant target.
    pub fn minimum(mut self) -> Result<Vec<f64>, Error> {
        let found = self.search().map(|probe| probe.at);
        self.task.reach(1.0)?;
        Ok(found.unwrap_or_else(|| vec![0.0; self.features.len()]))
    }

    fn search(&mut self) -> Option<Probe> {
        let count = self.features.len();
        // A gain of 0.1% in the squared error.
        let tolerance = 5e-4 * self.criterion.sample.len() as f64;
        let together =
            |level: f64, log_lambda: f64| [vec![level; count], vec![log_lambda]].concat();

        // The criterion has a second basin where λ explains everything, so a few scales are tried.
        let levels: &[f64] =
            if count <= 3 { &[-4.5, -3.0, -1.5, 0.0, 1.5] } else { &[-1.0, 0.0, 1.5] };
        let starts = levels.iter().filter_map(|&level| self.probe(together(level, -3.0)));
        let start = starts.min_by(|a, b| a.value.total_cmp(&b.value))?;
        let rough = if count > 1 { 8.0 * tolerance } else { tolerance };
        let shared = self
            .descend(start, rough, |slopes| slopes.fill(slopes.iter().sum::<f64>() / count as f64));
        if count == 1 {
            return Some(shared);
        }

        let free = self.probe(shared.at.clone()).map(|from| self.descend(from, tolerance, |_| {}));
        let chance_gain = if self.criterion.rule == Rule::Likelihood { 1.0 } else { 2.0 };
        let free = free.filter(|free| shared.value - free.value > chance_gain * (count - 1) as f64);
        if free.is_some() || self.criterion.rule == Rule::HeldOut {
            return free.or(Some(shared));
        }
        // So wide a kernel is linear at every λ that rounding allows, which few rows in many
        // features rarely disprove. The gain is 2 nats, and about what the prior charges for the width.
        let (wide, curvature_gain) = (6.0, 3.65);
        let log_lambda = shared.at[count] - 2.0 * (wide - shared.at[0]);
        let line = self
            .probe(together(wide, log_lambda))
            .map(|from| self.descend(from, tolerance, |slopes| slopes.fill(0.0)));
        line.filter(|line| line.value < shared.value + curvature_gain).or(Some(shared))
    }

    /// Minimises from `start`, moving the bandwidths only as `restrain` leaves their slopes.
    fn descend(&mut self, start: Probe, tolerance: f64, restrain: impl Fn(&mut [f64])) -> Probe {
        let count = self.features.len();
        let restrained = |mut probe: Probe| {
            restrain(&mut probe.gradient[..count]);
            probe
        };
        let budget = BUDGET.saturating_sub(self.evaluations) * 3 / 4;
        minimise(restrained(start), tolerance, budget, |at| self.probe(at).map(restrained))
    }

    fn probe(&mut self, at: Vec<f64>) -> Option<Probe> {
        self.task.step().ok()?;
        self.evaluations += 1;
        let sample = self.criterion.sample;
        let (logs, log_lambda) = at.split_at(self.features.len());
        let mut factors = vec![1.0; sample.points.width()];
        for ((columns, start), log) in self.features.iter().zip(self.start).zip(logs) {
            factors[columns.clone()].fill((start * log.exp()).recip());
        }
        let scaled =
            sample.points.all().iter().zip(factors.iter().cycle()).map(|(x, factor)| x * factor);
        let points = Points::new(factors.len(), scaled.collect());

        // λ stays where the criterion's own rounding is small.
        let free = sample.total_weight / sample.len() as f64 * log_lambda[0].exp();
        let score = self.criterion.score(&points, free + 1e-11 * sample.total_weight)?;
        let slope = |columns: &Range<usize>| score.by_log_bandwidth[columns.clone()].iter().sum();
        let mut gradient: Vec<f64> = self.features.iter().map(slope).collect();

        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        let (level, apart) = (LEVEL_DEVIATION.powi(-2), FEATURE_DEVIATION.powi(-2));
        let mut prior = 0.5 * level * mean * mean;
        for (slope, log) in gradient.iter_mut().zip(logs) {
            prior += 0.5 * apart * (log - mean).powi(2);
            *slope += apart * (log - mean) + level * mean / logs.len() as f64;
        }
        gradient.push(score.by_lambda * free);
        Some(Probe { value: score.value + prior, gradient, at })
    }
}
