//! The Kalman filter and its backward pass, which solve with the kernel in time in linear time.
//!
//! The notation follows Durbin and Koopman 2012, *Time Series Analysis by State Space Methods*,
//! chapter 4. Several columns of values go through at once, since they share the covariance.

use super::time_kernel::{DIFFUSE, TimeKernel, Transition};
use super::vectors::{add_outer, add_rows, dot};
use crate::simd::vectorised;

/// What the rows up to `time` say about the state.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct State {
    pub time: f64,
    /// States by columns, row after row.
    pub means: Vec<f64>,
    /// States by states.
    pub covariance: Vec<f64>,
}

impl State {
    /// The mean and variance at `time` of what has this `loading` then, which is spoilt.
    pub fn extend(
        &self,
        kernel: &TimeKernel,
        time: f64,
        loading: &mut [f64],
        with_variance: bool,
    ) -> (f64, f64) {
        let gained = carry_back(kernel, time - self.time, loading);
        let rows = self.covariance.chunks(loading.len()).zip(&*loading).filter(|_| with_variance);
        let variance: f64 = rows.map(|(row, share)| share * dot(row, loading)).sum();
        (dot(&self.means, loading), variance + gained)
    }
}

/// Turns a `loading` into that on the state `elapsed` steps before, and gives the variance that
/// arises in between.
pub(super) fn carry_back(kernel: &TimeKernel, elapsed: f64, loading: &mut [f64]) -> f64 {
    let mut transition = Transition::default();
    kernel.transition(elapsed, &mut transition);
    let shocks = transition.shocks.iter().map(|shock| {
        let (a, b) = shock.states;
        kernel.weights[shock.term] * shock.size * shock.entries() * loading[a] * loading[b]
    });
    let gained = shocks.sum();
    move_back(&transition, loading, 1);
    gained
}

pub(super) struct Filter<'a> {
    kernel: &'a TimeKernel,
    transition: Transition,
    pub state: State,
    loading: Vec<f64>,
    /// P h: the covariance of the state with the value that was last looked at.
    pub gain: Vec<f64>,
}

impl<'a> Filter<'a> {
    pub fn new(kernel: &'a TimeKernel, time: f64, columns: usize) -> Self {
        let size = kernel.states();
        let state =
            State { time, means: vec![0.0; size * columns], covariance: vec![0.0; size * size] };
        let (loading, gain) = (vec![0.0; size], vec![0.0; size]);
        let mut filter = Self { kernel, transition: kernel.start(), state, loading, gain };
        filter.state.covariance[0] = DIFFUSE;
        filter.shake();
        filter
    }

    fn shake(&mut self) {
        let (size, covariance) = (self.gain.len(), &mut self.state.covariance);
        for shock in &self.transition.shocks {
            let (a, b) = shock.states;
            covariance[a * size + b] += self.kernel.weights[shock.term] * shock.size;
            covariance[b * size + a] = covariance[a * size + b];
        }
    }

    pub fn advance(&mut self, time: f64) {
        let (size, State { time: now, means, covariance }) = (self.gain.len(), &mut self.state);
        self.kernel.transition(time - std::mem::replace(now, time), &mut self.transition);
        let columns = means.len() / size;
        move_on(&self.transition, means, columns);
        move_on(&self.transition, covariance, size);
        covariance.chunks_mut(size).for_each(|row| move_on(&self.transition, row, 1));
        mirror(&self.transition, covariance, size);
        self.shake();
    }

    /// The mean of the first column and the variance of what has this `loading` now.
    pub fn look(&mut self, loading: &[f64]) -> (f64, f64) {
        self.gain.fill(0.0);
        add_rows(&mut self.gain, 1.0, loading, &self.state.covariance);
        (dot(&self.state.means, loading), dot(&self.gain, loading))
    }

    /// Takes in a row. Its `values` become their errors of forecast, whose variance is returned.
    pub fn observe(&mut self, time: f64, weight: f64, values: &mut [f64]) -> f64 {
        self.advance(time);
        let Self { kernel, state: State { means, covariance, .. }, loading, gain, .. } = self;
        kernel.loading(time, None, loading);
        gain.fill(0.0);
        add_rows(gain, 1.0, loading, covariance);
        let variance = dot(gain, loading).max(0.0) + kernel.noise / weight;
        add_rows(values, -1.0, loading, means);
        add_outer(means, variance.recip(), gain, values);
        // Scaling both factors alike keeps the covariance symmetric to the last digit.
        loading.iter_mut().zip(&*gain).for_each(|(root, gain)| *root = gain / variance.sqrt());
        add_outer(covariance, -1.0, loading, loading);
        variance
    }
}

/// What the rows from `time` on say against the filter's state there.
pub(super) struct Smoother<'a> {
    kernel: &'a TimeKernel,
    pub transition: Transition,
    time: f64,
    /// r: states by columns.
    pulls: Vec<f64>,
    /// N, the variance of r, unless only means are wanted.
    precision: Vec<f64>,
    loading: Vec<f64>,
    scratch: Vec<f64>,
}

impl<'a> Smoother<'a> {
    pub fn new(kernel: &'a TimeKernel, time: f64, columns: usize, with_variance: bool) -> Self {
        let size = kernel.states();
        Self {
            kernel,
            transition: Transition::default(),
            time,
            pulls: vec![0.0; size * columns],
            precision: vec![0.0; if with_variance { size * size } else { 0 }],
            loading: vec![0.0; size],
            scratch: vec![0.0; size],
        }
    }

    /// Adds to each term's `slope` twice the log likelihood's by its weight, as far as it comes
    /// through the shocks of the current transition (Koopman and Shephard 1992).
    pub fn add_slopes(&self, slopes: &mut [f64]) {
        let size = self.loading.len();
        let columns = self.pulls.len() / size;
        let pull = |state: usize| &self.pulls[state * columns..][..columns];
        for shock in &self.transition.shocks {
            let (a, b) = shock.states;
            let excess = dot(pull(a), pull(b)) - self.precision[a * size + b];
            slopes[shock.term] += shock.size * shock.entries() * excess;
        }
    }

    /// Goes back to `time`, and adds the `slopes` of the shocks on the way.
    pub fn retreat(&mut self, time: f64, slopes: Option<&mut [f64]>) {
        let (size, elapsed) = (self.loading.len(), std::mem::replace(&mut self.time, time) - time);
        self.kernel.transition(elapsed, &mut self.transition);
        slopes.into_iter().for_each(|slopes| self.add_slopes(slopes));
        let columns = self.pulls.len() / size;
        move_back(&self.transition, &mut self.pulls, columns);
        if !self.precision.is_empty() {
            move_back(&self.transition, &mut self.precision, size);
            self.precision.chunks_mut(size).for_each(|row| move_back(&self.transition, row, 1));
            mirror(&self.transition, &mut self.precision, size);
        }
    }

    /// What the later rows add to the mean, and take from the variance, that [`Filter::look`] gave.
    pub fn correction(&mut self, gain: &[f64]) -> (f64, f64) {
        self.scratch.fill(0.0);
        add_rows(&mut self.scratch, 1.0, gain, &self.precision);
        (dot(&self.pulls, gain), dot(&self.scratch, gain))
    }

    /// Takes in a row as [`Filter::observe`] left it. Its `errors` become its entries of
    /// α = (K + λI)⁻¹y, and its entry on the diagonal of that inverse is returned.
    pub fn absorb(&mut self, gain: &[f64], variance: f64, errors: &mut [f64]) -> f64 {
        let Self { kernel, pulls, precision, loading, scratch, .. } = self;
        kernel.loading(self.time, None, loading);
        add_rows(errors, -1.0, gain, pulls);
        errors.iter_mut().for_each(|error| *error /= variance);
        add_outer(pulls, 1.0, loading, errors);

        scratch.fill(0.0);
        add_rows(scratch, variance.recip(), gain, precision);
        let diagonal = (1.0 + dot(gain, scratch)) / variance;
        scratch.iter_mut().zip(&*loading).for_each(|(n, h)| *n = 0.5 * diagonal * h - *n);
        vectorised(
            #[inline(always)]
            || {
                let pairs = || loading.iter().zip(&*scratch);
                for (row, (h, n)) in precision.chunks_mut(loading.len()).zip(pairs()) {
                    row.iter_mut().zip(pairs()).for_each(|(sum, (g, m))| *sum += h * m + n * g);
                }
            },
        );
        diagonal
    }
}

/// T · `matrix`, whose rows have this `width`.
#[inline(always)]
fn move_on(transition: &Transition, matrix: &mut [f64], width: usize) {
    let (trend, rest) = matrix.split_at_mut(width);
    for &(state, kept, gathered) in &transition.moves {
        for (trend, own) in trend.iter_mut().zip(&mut rest[(state - 1) * width..]) {
            *trend += gathered * *own;
            *own = unless_tiny(*own * kept);
        }
    }
}

/// Tᵀ · `matrix`.
#[inline(always)]
fn move_back(transition: &Transition, matrix: &mut [f64], width: usize) {
    let (trend, rest) = matrix.split_at_mut(width);
    for &(state, kept, gathered) in &transition.moves {
        for (trend, own) in trend.iter().zip(&mut rest[(state - 1) * width..]) {
            *own = unless_tiny(*own * kept + gathered * trend);
        }
    }
}

/// What fades over a long gap would end among the subnormal numbers, which are slow.
#[inline(always)]
fn unless_tiny(value: f64) -> f64 {
    if value.abs() < 1e-100 { 0.0 } else { value }
}

/// Restores the symmetry that rounding took from the states that moved.
fn mirror(transition: &Transition, matrix: &mut [f64], size: usize) {
    for &(state, ..) in &transition.moves {
        (0..state).for_each(|other| matrix[state * size + other] = matrix[other * size + state]);
    }
}
