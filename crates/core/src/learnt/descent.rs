//! Learns a map by Adam (Kingma and Ba 2015), on batches of rows, so a step costs the same on any table.

use faer::Par;
use ndarray::ArrayView2;

use super::basis::{Basis, Shape};
use super::batches::Batches;
use super::folds::Folds;
use super::gradient::Batch;
use super::map::Map;
use super::parameters::{Design, Free, Parameters};
use super::plan::Plan;
use super::response::Response;
use crate::error::Error;
use crate::holdout::Holdout;
use crate::matrix::BigMatrix;
use crate::progress::Task;
use crate::random::Stream;
use crate::tune::Rule;

/// What a map is learnt from.
#[derive(Clone, Copy)]
pub(super) struct Classroom<'a> {
    pub basis: &'a Basis,
    pub shapes: &'a [Shape],
    pub x: ArrayView2<'a, f64>,
    pub response: &'a Response,
    pub folds: &'a Folds,
    pub plan: Plan,
}

pub(super) struct Descent<'a> {
    pub room: Classroom<'a>,
    pub designs: &'a [Design],
    pub rule: Rule,
    pub par: Par,
}

impl Descent<'_> {
    /// `rows` teach, and come in random order.
    pub fn run(&self, rows: &[usize], stream: Stream, task: &Task) -> Result<Map, Error> {
        let Self { room: Classroom { basis, shapes, x, response, plan, .. }, rule, par, .. } =
            *self;
        let parameters = Parameters::new(self.designs, shapes, rows.len().max(1));
        let mut adam = Adam::new(&parameters.free);
        let mut batches = Batches::new(self.room, rows, stream);
        let size = plan.batch.min(rows.len());
        let mut scratch = [(); 4].map(|()| BigMatrix::zeros(size, size));
        for step in 0..plan.steps {
            task.step()?;
            let map = parameters.map(&adam.values);
            let (rows, holdout) = &self.grouped(batches.draw(step, &map));
            let batch = Batch { basis, x: x.reborrow(), response, rows, holdout, rule, par };
            // A batch of few groups, or with one value of the target, has nothing to teach.
            let teaches = holdout.groups().len() >= 3;
            if let Some((_, by)) = teaches.then(|| batch.gradient(&map, &mut scratch)).flatten() {
                // The pace rises over the first steps, and falls to 0 over the second half.
                let left = 1.0 - step as f64 / plan.steps as f64;
                let pace = (2.0 * left).min(1.0).min((step + 1) as f64 / 4.0);
                adam.step(&parameters.pull_back(&map, &by), pace);
            }
        }
        Ok(parameters.map(&adam.values))
    }

    /// Distinct rows, group after group. The likelihood would take a replicate for proof that there
    /// is no noise, so it gets one row of each group.
    fn grouped(&self, mut rows: Vec<usize>) -> (Vec<usize>, Holdout) {
        let labels = &self.room.folds.labels;
        rows.sort_unstable_by_key(|&row| (labels[row], row));
        rows.dedup_by_key(|row| if self.rule == Rule::Likelihood { labels[*row] } else { *row });
        let holdout = Holdout::by_label(&rows.iter().map(|&row| labels[row]).collect::<Vec<_>>());
        (rows, holdout)
    }
}

struct Adam<'a> {
    free: &'a [Free],
    values: Vec<f64>,
    /// The running means of each slope and of its square.
    moments: Vec<[f64; 2]>,
    steps: i32,
}

impl<'a> Adam<'a> {
    /// Short memories suit a descent of about a hundred steps.
    const DECAYS: [f64; 2] = [0.8, 0.95];

    fn new(free: &'a [Free]) -> Self {
        let values = free.iter().map(|free| free.start).collect();
        Self { free, values, moments: vec![[0.0; 2]; free.len()], steps: 0 }
    }

    /// Moves against `gradient` and that of the priors.
    fn step(&mut self, gradient: &[f64], pace: f64) {
        self.steps += 1;
        let [first, second] = Self::DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let all = self.values.iter_mut().zip(&mut self.moments).zip(self.free).zip(gradient);
        for (((value, [mean, square]), free), slope) in all {
            let slope = slope + (*value - free.start) / free.deviation.powi(2);
            *mean += (1.0 - Self::DECAYS[0]) * (slope - *mean);
            *square += (1.0 - Self::DECAYS[1]) * (slope * slope - *square);
            // A slope well below the prior's own pull moves its value little.
            let size = (*square / second).sqrt() + 0.3 / free.deviation;
            *value -= pace * free.rate * *mean / first / size;
        }
    }
}
