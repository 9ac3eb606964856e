//! The order in which bandwidths are set free, and which of the results is kept.
//!
//! One scale for all features comes first. Each feature then moves on its own, and keeps its place
//! only if together they gain more than so many free values gain on noise.

use super::criterion::Rule;
use super::lbfgs::Probe;
use super::objective::{Freedom, Objective};

/// A level at which a kernel is linear at every λ that rounding allows.
const LINEAR: f64 = 6.0;

impl Objective<'_> {
    /// The best point at which ln λ is one of `allowed`, which ascend, or any if there are none.
    pub fn minimum(&mut self, rule: Rule, allowed: &[f64]) -> Option<Probe> {
        self.allowed = *allowed.first().unwrap_or(&f64::MIN)..=*allowed.last().unwrap_or(&f64::MAX);
        let found = self.search(rule)?;
        // In a gap of a sparse list, the values on either side each get a search of their own.
        let log_lambda = found.at[self.features.len()];
        let is_far = |pair: &&[f64]| (log_lambda - pair[0]).min(pair[1] - log_lambda) > 2f64.ln();
        let Some(gap) = allowed.windows(2).find(is_far) else { return Some(found) };
        least(gap.iter().filter_map(|&end| self.minimum(rule, &[end])))
    }

    /// A gain of 0.1% in the squared error.
    fn tolerance(&self) -> f64 {
        5e-4 * self.criterion.sample.len() as f64
    }

    /// The result is scored by its held-out error, whatever the `rule`.
    fn search(&mut self, rule: Rule) -> Option<Probe> {
        let found = self.per_feature(rule)?;
        if rule == Rule::HeldOut {
            return Some(found);
        }
        // The likelihood trusts the kernel's idea of the data, and can be far off where that is
        // wrong. The held-out error checks it, with only a scale and λ free to overfit.
        let Some(at_found) = self.probe(Rule::HeldOut, found.at.clone()) else {
            return Some(found);
        };
        let found = self.descend(Rule::HeldOut, at_found, Freedom::None, self.tolerance());
        let rescaled = self.descend_from(Rule::HeldOut, found.at.clone(), Freedom::Scale);
        // Coming from a wide kernel, a descent meets the smoothest of the optima first.
        let shared = self.descend_from(Rule::HeldOut, self.shared(3.0, -12.0), Freedom::Scale);
        let rival = least(rescaled.into_iter().chain(shared));
        rival.filter(|rival| self.advantage(rival, &found).is_some_and(|z| z > 2.0)).or(Some(found))
    }

    /// By how many standard errors `rival` has the lower held-out error, paired by group.
    fn advantage(&mut self, rival: &Probe, found: &Probe) -> Option<f64> {
        let (rival, found) = (self.group_errors(&rival.at)?, self.group_errors(&found.at)?);
        let totals: Vec<f64> =
            found.col_iter().map(|errors| errors.sum().max(f64::MIN_POSITIVE)).collect();
        let gain = |group: usize| -> f64 {
            totals
                .iter()
                .enumerate()
                .map(|(t, total)| (found[(group, t)] - rival[(group, t)]) / total)
                .sum()
        };
        let gains = ndarray::Array1::from_shape_fn(found.nrows(), gain);
        Some(gains.mean()? / gains.std(0.0) * (gains.len() as f64 - 1.0).sqrt())
    }

    fn per_feature(&mut self, rule: Rule) -> Option<Probe> {
        let count = self.features.len();
        if count == 1 {
            return self.one_scale(rule, self.tolerance());
        }
        let shared = self.one_scale(rule, 8.0 * self.tolerance())?;
        let chance_gain = if rule == Rule::Likelihood { 1.0 } else { 2.0 } * (count - 1) as f64;
        let free = self.descend_from(rule, shared.at.clone(), Freedom::Each);
        let free = free.filter(|free| shared.value - free.value > chance_gain);
        if free.is_some() || rule == Rule::HeldOut {
            return free.or(Some(shared));
        }
        // Few rows in many features rarely disprove a line. Curvature has to gain 2 nats, and the
        // rest is about what the prior charges for so wide a kernel.
        let curvature_gain = 3.65;
        let log_lambda = shared.at[count] - 2.0 * (LINEAR - shared.at[0]);
        let line = self.descend_from(rule, self.shared(LINEAR, log_lambda), Freedom::None);
        line.filter(|line| line.value < shared.value + curvature_gain).or(Some(shared))
    }

    fn one_scale(&mut self, rule: Rule, tolerance: f64) -> Option<Probe> {
        // The criterion has a second basin where λ explains everything, so a few scales are tried.
        let levels: &[f64] = if self.features.len() <= 3 {
            &[-4.5, -3.0, -1.5, 0.0, 1.5]
        } else {
            &[-1.0, 0.0, 1.5]
        };
        let log_lambda = -3.0;
        // Where only a far smaller λ is allowed, it takes a wider kernel to smooth as much.
        let wider = Some(0.5 * (log_lambda - self.allowed.end())).filter(|&level| level > 1.5);
        let levels = levels.iter().copied().chain(wider.map(|level| level.min(LINEAR)));
        let start =
            least(levels.filter_map(|level| self.probe(rule, self.shared(level, log_lambda))))?;
        Some(self.descend(rule, start, Freedom::Scale, tolerance))
    }

    fn descend_from(&mut self, rule: Rule, at: Vec<f64>, freedom: Freedom) -> Option<Probe> {
        let start = self.probe(rule, at)?;
        Some(self.descend(rule, start, freedom, self.tolerance()))
    }
}

fn least(probes: impl Iterator<Item = Probe>) -> Option<Probe> {
    probes.min_by(|a, b| a.value.total_cmp(&b.value))
}
