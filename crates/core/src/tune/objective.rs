//! The criterion under a weak prior, as a function that L-BFGS can descend.

use std::ops::{Range, RangeInclusive};

use faer::Mat;

use super::criterion::{Criterion, Rule};
use super::lbfgs::{Probe, minimise};
use crate::points::Points;
use crate::progress::Task;

/// The most evaluations of the criterion in one descent.
pub(super) const BUDGET: usize = 75;
/// The prior's deviations: of the mean of ln(σ / start) from 0, and of each feature from that mean.
const LEVEL_DEVIATION: f64 = 3.0;
const FEATURE_DEVIATION: f64 = 1.2;

/// Which bandwidths a descent moves. λ always moves, as far as it is allowed to.
#[derive(Clone, Copy)]
pub(super) enum Freedom {
    None,
    /// All by one factor.
    Scale,
    Each,
}

/// A function of each feature's ln(σ / start), and then of ln λ per unit of weight.
pub(super) struct Objective<'a> {
    pub criterion: Criterion<'a>,
    pub features: &'a [Range<usize>],
    pub start: &'a [f64],
    /// Where ln λ may lie.
    pub allowed: RangeInclusive<f64>,
    pub task: &'a Task<'a>,
}

impl Objective<'_> {
    /// The point with every bandwidth at `level`.
    pub fn shared(&self, level: f64, log_lambda: f64) -> Vec<f64> {
        [vec![level; self.features.len()], vec![log_lambda]].concat()
    }

    /// Minimises from `start` until a few steps gain less than `tolerance`.
    pub fn descend(&mut self, rule: Rule, start: Probe, freedom: Freedom, tolerance: f64) -> Probe {
        let count = self.features.len();
        let restrained = |mut probe: Probe| {
            let slopes = &mut probe.gradient[..count];
            match freedom {
                Freedom::None => slopes.fill(0.0),
                Freedom::Scale => slopes.fill(slopes.iter().sum::<f64>() / count as f64),
                Freedom::Each => {}
            }
            probe
        };
        minimise(restrained(start), tolerance, BUDGET, |at| self.probe(rule, at).map(restrained))
    }

    /// Nothing where the criterion is undefined, or once the search is cancelled.
    pub fn probe(&mut self, rule: Rule, mut at: Vec<f64>) -> Option<Probe> {
        self.task.step().ok()?;
        let (count, least, most) =
            (self.features.len(), *self.allowed.start(), *self.allowed.end());
        at[count] = at[count].clamp(least, most);
        let (logs, log_lambda) = (&at[..count], at[count]);
        let (points, lambda) = self.place(&at);
        let score = self.criterion.score(rule, &points, lambda + self.least_lambda())?;
        let slope = |columns: &Range<usize>| score.by_log_bandwidth[columns.clone()].iter().sum();
        let mut gradient: Vec<f64> = self.features.iter().map(slope).collect();

        let mean = logs.iter().sum::<f64>() / count as f64;
        let (level, apart) = (LEVEL_DEVIATION.powi(-2), FEATURE_DEVIATION.powi(-2));
        let mut prior = 0.5 * level * mean * mean;
        for (slope, log) in gradient.iter_mut().zip(logs) {
            prior += 0.5 * apart * (log - mean).powi(2);
            *slope += apart * (log - mean) + level * mean / count as f64;
        }
        let by_lambda = score.by_lambda * lambda;
        let is_blocked =
            (log_lambda == least && by_lambda > 0.0) || (log_lambda == most && by_lambda < 0.0);
        gradient.push(if is_blocked { 0.0 } else { by_lambda });
        Some(Probe { value: score.value + prior, gradient, at })
    }

    /// Each group's held-out squared error at a point, groups by targets.
    pub fn group_errors(&mut self, at: &[f64]) -> Option<Mat<f64>> {
        let (points, lambda) = self.place(at);
        self.criterion.group_errors(&points, lambda + self.least_lambda())
    }

    /// The sample's points and λ that `at` stands for.
    fn place(&self, at: &[f64]) -> (Points, f64) {
        let sample = self.criterion.sample;
        let mut factors = vec![1.0; sample.points.width()];
        for ((columns, start), log) in self.features.iter().zip(self.start).zip(at) {
            factors[columns.clone()].fill((start * log.exp()).recip());
        }
        let scaled =
            sample.points.all().iter().zip(factors.iter().cycle()).map(|(x, factor)| x * factor);
        let lambda = sample.total_weight / sample.len() as f64 * at[self.features.len()].exp();
        (Points::new(factors.len(), scaled.collect()), lambda)
    }

    /// Keeps the criterion's own rounding small. Collinear spectra need a λ close to it.
    fn least_lambda(&self) -> f64 {
        1e-12 * self.criterion.sample.total_weight
    }
}
