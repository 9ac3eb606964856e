//! A sum of kernels in time, as a state that moves from one time to the next.
//!
//! Each term is a Markov process (Särkkä and Solin 2019, *Applied Stochastic Differential Equations*,
//! chapter 12). State 0 is the trend, and gathers the slopes. A cycle is a sum of sines and cosines,
//! whose coefficients are states.

use std::f64::consts::TAU;
use std::ops::Range;

use super::clock::{Cycle, Period};

/// The prior variance of the constant, which is as good as unpenalised.
pub(super) const DIFFUSE: f64 = 1e4;

/// A kernel in time, whose unit is the step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// t t′.
    Line,
    /// The integral of a slope whose kernel is exp(−|t − t′| / `memory`).
    Slope { memory: f64 },
    /// min(t, t′): a random walk.
    Walk,
    /// exp(−|t − t′| / `memory`).
    Swing { memory: f64 },
    /// Σₖ cos(k ω (t − t′)) / k^`falloff`, scaled to 1 at t = t′, and times min(t, t′) if it `drifts`.
    Cycle { cycle: usize, falloff: i32, drifts: bool },
}

/// One of the parts that add up to a forecast.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The constant, the line and its slow bends.
    Trend,
    /// What wanders about the trend.
    Level,
    /// A pattern that repeats.
    Cycle(Period),
    /// What the other features add.
    Features,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TimeKernel {
    pub shapes: Vec<Shape>,
    pub cycles: Vec<Cycle>,
    /// One for each shape.
    pub weights: Vec<f64>,
    /// The variance of a row about the sum, which is λ.
    pub noise: f64,
}

/// What one term adds to the covariance of two states, per unit of its weight.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shock {
    pub term: usize,
    pub states: (usize, usize),
    pub size: f64,
}

/// How the state moves in some time.
#[derive(Debug, Clone, Default)]
pub(super) struct Transition {
    elapsed: Option<f64>,
    /// A state, what it keeps of itself, and how much of it the trend gains.
    pub moves: Vec<(usize, f64, f64)>,
    /// A shock to two different states stands for its mirror image too.
    pub shocks: Vec<Shock>,
}

impl TimeKernel {
    /// The terms that have one state each. They stand first, and term j has state j + 1.
    fn singles(&self) -> usize {
        self.shapes.iter().take_while(|shape| !matches!(shape, Shape::Cycle { .. })).count()
    }

    /// A cosine and a sine for each harmonic.
    fn states_of(&self, cycle: usize) -> Range<usize> {
        let states = |cycle: &Cycle| 2 * cycle.harmonics.len();
        let first = 1 + self.singles() + self.cycles[..cycle].iter().map(states).sum::<usize>();
        first..first + self.cycles.get(cycle).map_or(0, states)
    }

    pub fn states(&self) -> usize {
        self.states_of(self.cycles.len()).start
    }

    pub fn is_valid(&self) -> bool {
        let in_cycles = |shape: &Shape| matches!(shape, Shape::Cycle { cycle, .. } if *cycle < self.cycles.len());
        self.shapes[self.singles()..].iter().all(in_cycles)
            && self.weights.len() == self.shapes.len()
            && self.cycles.iter().all(|cycle| cycle.harmonics.is_sorted())
    }

    /// Writes what each state adds to the value at `time`, or only to one `part` of it.
    pub fn loading(&self, time: f64, part: Option<Part>, out: &mut [f64]) {
        let share = |own: Part| f64::from(part.is_none_or(|part| part == own));
        out[0] = share(Part::Trend);
        for (out, shape) in out[1..].iter_mut().zip(&self.shapes[..self.singles()]) {
            let is_level = matches!(shape, Shape::Walk | Shape::Swing { .. });
            *out = if is_level { share(Part::Level) } else { 0.0 };
        }
        for (index, cycle) in self.cycles.iter().enumerate() {
            let (sin, cos) = cycle.angle(time).sin_cos();
            let (mut wave, mut reached) = ([share(Part::Cycle(cycle.period)), 0.0], 0);
            for (out, &k) in out[self.states_of(index)].chunks_mut(2).zip(&cycle.harmonics) {
                for _ in reached..k {
                    wave = [wave[0] * cos - wave[1] * sin, wave[1] * cos + wave[0] * sin];
                }
                reached = k;
                out.copy_from_slice(&wave);
            }
        }
    }

    /// The shocks that give the state its prior, but for the constant's.
    pub(super) fn start(&self) -> Transition {
        let mut start = Transition::default();
        for (term, shape) in self.shapes.iter().enumerate() {
            match *shape {
                Shape::Line | Shape::Slope { .. } | Shape::Swing { .. } => {
                    start.shocks.push(Shock { term, states: (term + 1, term + 1), size: 1.0 });
                }
                Shape::Cycle { cycle, falloff, drifts: false } => {
                    self.shake_cycle(term, cycle, falloff, 1.0, &mut start.shocks);
                }
                Shape::Walk | Shape::Cycle { drifts: true, .. } => {}
            }
        }
        start
    }

    /// Makes `transition` that of `elapsed` steps. A negative time mirrors a positive one.
    pub(super) fn transition(&self, elapsed: f64, transition: &mut Transition) {
        if transition.elapsed.replace(elapsed) == Some(elapsed) {
            return;
        }
        let Transition { moves, shocks, .. } = transition;
        moves.clear();
        shocks.clear();
        let (length, sign) = (elapsed.abs(), elapsed.signum());
        for (term, shape) in self.shapes.iter().enumerate().filter(|_| length > 0.0) {
            let own = term + 1;
            let mut shake = |states, size| shocks.push(Shock { term, states, size });
            match *shape {
                Shape::Line => moves.push((own, 1.0, elapsed)),
                Shape::Walk => shake((own, own), length),
                Shape::Swing { memory } => {
                    let lost = -(-length / memory).exp_m1();
                    moves.push((own, 1.0 - lost, 0.0));
                    shake((own, own), lost * (2.0 - lost));
                }
                Shape::Slope { memory } => {
                    let x = length / memory;
                    let lost = -(-x).exp_m1();
                    // The closed form cancels to nothing over a short time.
                    let gathered = match x < 1e-3 {
                        true => x * x * x * (2.0 / 3.0 - x * (0.5 - x * 7.0 / 30.0)),
                        false => 2.0 * (x - lost) - lost * lost,
                    };
                    moves.push((own, 1.0 - lost, sign * memory * lost));
                    shake((own, own), lost * (2.0 - lost));
                    shake((0, own), sign * memory * lost * lost);
                    shake((0, 0), memory * memory * gathered);
                }
                Shape::Cycle { cycle, falloff, drifts: true } => {
                    self.shake_cycle(term, cycle, falloff, length, shocks);
                }
                Shape::Cycle { drifts: false, .. } => {}
            }
        }
    }

    fn shake_cycle(&self, term: usize, cycle: usize, falloff: i32, size: f64, to: &mut Vec<Shock>) {
        let shares = self.cycles[cycle].harmonics.iter().map(|&k| (k as f64).powi(-falloff));
        let unit = size / shares.clone().sum::<f64>();
        let sizes = shares.flat_map(|share| [share * unit; 2]);
        to.extend(self.states_of(cycle).zip(sizes).map(|(state, size)| Shock {
            term,
            states: (state, state),
            size,
        }));
    }
}

impl Cycle {
    /// How far round it is at `time`.
    pub fn angle(&self, time: f64) -> f64 {
        TAU * (time / self.length).fract()
    }
}

impl Shock {
    /// How many entries of the covariance it stands for.
    pub fn entries(self) -> f64 {
        if self.states.0 == self.states.1 { 1.0 } else { 2.0 }
    }
}
