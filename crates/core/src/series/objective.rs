//! What the search minimises: the likelihood of the sampled rows, times the priors.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, Axis};

use super::basis::Groups;
use super::design::{Design, Weights};
use super::layout::Track;
use super::likelihood::{Regression, Slopes};
use super::prior::{Prior, terms};
use super::sample::sample;
use super::time_kernel::{Shape, TimeKernel};
use crate::error::Error;
use crate::progress::Task;
use crate::tune::lbfgs::{Probe, minimise};

/// The most evaluations of the likelihood in one descent.
pub(super) const BUDGET: usize = 60;
/// The least noise. It keeps the digits of a series that has none.
const LEAST_NOISE: f64 = 1e-7;

/// The likelihood of the sampled rows in one choice of units, with one basis.
pub(super) struct Objective {
    pub in_logs: bool,
    tracks: Vec<Track>,
    /// [B y] of each track.
    columns: Vec<Array2<f64>>,
    /// Twice the sum of [`Units::stretch`](super::units::Units::stretch).
    stretch: f64,
    kernel: TimeKernel,
    pub groups: Groups,
    /// Of the noise, of each term in time and of each group.
    priors: Vec<Prior>,
}

/// A point of the search is the logarithm of the common size, and then of each weight relative to it.
pub(super) fn weights_at(point: &[f64]) -> Vec<f64> {
    let mut weights: Vec<f64> =
        point[1..].iter().map(|own| (point[0] + own).clamp(-60.0, 30.0).exp()).collect();
    weights[0] += LEAST_NOISE;
    weights
}

impl Objective {
    pub fn new(design: &Design, groups: &Groups, seed: u64) -> Result<Self, Error> {
        let Design { layout, basis, y, units, .. } = design;
        let sample = sample(&layout.tracks, seed);
        let columns = sample.iter().map(|(at, own)| design.columns(*at, own, 0..own.rows.len()));
        let stretch = |(at, own): &(usize, Track)| -> f64 {
            // The first row only settles the constant, whose prior is as wide in any units.
            own.rows[1..].iter().map(|&row| units[*at].stretch(y[row])).sum()
        };
        let (shapes, priors): (Vec<_>, Vec<_>) = terms(layout).into_iter().unzip();
        let of_group = |group: &Range<usize>| match basis.ramps.get(group.start) {
            Some(ramp) if ramp.is_piece => Prior::of_feature(group.len() as f64),
            _ => Prior::of_feature(1.0),
        };
        let cycles = layout.cycles.clone();
        Ok(Self {
            in_logs: units[0].in_logs,
            columns: columns.collect::<Result<_, _>>()?,
            stretch: 2.0 * sample.iter().map(stretch).sum::<f64>(),
            tracks: sample.into_iter().map(|(_, track)| track).collect(),
            kernel: TimeKernel { shapes, cycles, weights: Vec::new(), noise: 1.0 },
            priors: [vec![Prior::NOISE], priors, groups.iter().map(of_group).collect()].concat(),
            groups: groups.clone(),
        })
    }

    fn evaluate(&self, point: &[f64]) -> Result<(Regression, Slopes), Error> {
        let Weights { kernel, variances } =
            Weights::new(&self.kernel, &self.groups, &weights_at(point))?;
        let columns = |track: usize, some: Range<usize>| {
            Ok(self.columns[track].slice_axis(Axis(0), some.into()).to_owned())
        };
        let mut regression = Regression::new(&kernel, &self.tracks, &columns, &variances, true)?;
        let slopes = regression.slopes(&kernel, &self.tracks, &variances);
        Ok((regression, slopes))
    }

    /// −2 ln(likelihood × prior).
    fn probe(&self, at: Vec<f64>) -> Option<Probe> {
        let (regression, Slopes { terms, noise, columns, .. }) = self.evaluate(&at).ok()?;
        let free_noise = 1.0 - LEAST_NOISE / weights_at(&at)[0];
        let groups = self.groups.iter().map(|group| columns[group.clone()].iter().sum());
        let slopes: Vec<f64> =
            [noise * free_noise].into_iter().chain(terms).chain(groups).collect();
        let slopes = [slopes.iter().sum()].into_iter().chain(slopes.iter().copied());
        let (mut value, mut gradient) = (regression.deviance + self.stretch, Vec::new());
        for ((prior, &own), slope) in self.all_priors().zip(&at).zip(slopes) {
            let (penalty, penalty_slope) = prior.penalty(own);
            value += penalty;
            gradient.push(penalty_slope - slope);
        }
        gradient.iter().all(|slope| slope.is_finite()).then_some(Probe { at, value, gradient })
    }

    fn all_priors(&self) -> impl Iterator<Item = Prior> {
        [Prior::COMMON].into_iter().chain(self.priors.iter().copied())
    }

    /// A bending slope can stand in for a steep line so well that no descent leads to the line.
    /// The line therefore gets a descent of its own, unless it starts far behind.
    pub fn best(&self, task: &Task) -> Result<Probe, Error> {
        const FAR_BEHIND: f64 = 10.0;
        let found = self.descend(&[], task)?;
        let square = |(track, columns): (&Track, &Array2<f64>)| {
            let (last, y) = (track.times.len() - 1, columns.column(columns.ncols() - 1));
            ((y[last] - y[0]) / (track.times[last] - track.times[0]).max(1.0)).powi(2)
        };
        let squares: f64 = self.tracks.iter().zip(&self.columns).map(square).sum();
        let steep = (squares / self.tracks.len() as f64).ln() - found.at[0];
        let mut start = found.at.clone();
        for ((own, shape), prior) in
            start[2..].iter_mut().zip(&self.kernel.shapes).zip(&self.priors[1..])
        {
            match shape {
                Shape::Line if steep < *own + 2.0 => return Ok(found),
                Shape::Line => *own = steep,
                Shape::Slope { .. } => *own = own.min(prior.centre),
                _ => {}
            }
        }
        if self.probe(start.clone()).is_none_or(|start| start.value > found.value + FAR_BEHIND) {
            return Ok(found);
        }
        let other = self.descend(&start, task)?;
        Ok(if other.value < found.value { other } else { found })
    }

    /// The best point, from one that starts as `known` and goes on as the priors expect.
    pub fn descend(&self, known: &[f64], task: &Task) -> Result<Probe, Error> {
        let expected = self.all_priors().map(|prior| prior.centre).skip(known.len());
        let start = self.probe(known.iter().copied().chain(expected).collect());
        let rows: usize = self.tracks.iter().map(|track| track.rows.len()).sum();
        let tolerance = (5e-4 * rows as f64).max(0.02);
        let found = minimise(start.ok_or(Error::Overflow)?, tolerance, BUDGET, |at| {
            task.step().ok().and_then(|()| self.probe(at))
        });
        task.step().map(|()| found)
    }

    /// The logarithm of the error variance without the kernels in time, less that at a `point`.
    pub fn gain_from_time(&self, point: &[f64], task: &Task) -> Result<f64, Error> {
        let in_time = 1..1 + self.kernel.shapes.len();
        let timeless = Self {
            kernel: TimeKernel { shapes: Vec::new(), cycles: Vec::new(), ..self.kernel.clone() },
            priors: [&self.priors[..1], &self.priors[in_time.end..]].concat(),
            tracks: self.tracks.clone(),
            columns: self.columns.clone(),
            groups: self.groups.clone(),
            ..*self
        };
        let without = timeless.descend(&[&point[..2], &point[1 + in_time.end..]].concat(), task)?;
        let gain = timeless.evaluate(&without.at)?.0.deviance - self.evaluate(point)?.0.deviance;
        let rows: usize = self.tracks.iter().map(|track| track.rows.len()).sum();
        Ok(gain / rows as f64)
    }

    /// Each row's value less its part in time.
    pub fn unexplained(&self, point: &[f64]) -> Result<Vec<f64>, Error> {
        let (Regression { coefficients, .. }, slopes) = self.evaluate(point)?;
        let rows = self.columns.iter().flat_map(|columns| columns.rows());
        let effect =
            |row: ArrayView1<f64>| row.iter().zip(&coefficients).map(|(b, c)| b * c).sum::<f64>();
        Ok(rows.zip(slopes.residuals).map(|(row, residual)| effect(row) + residual).collect())
    }
}
