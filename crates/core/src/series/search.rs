//! The search for the weights of the kernels, for the target's logarithm and for the bandwidths.

use ndarray::{ArrayView1, ArrayView2};

use super::basis::{Basis, Groups};
use super::design::Design;
use super::layout::Layout;
use super::objective::{BUDGET, Objective, weights_at};
use super::sample::sampled_inputs;
use super::{Forecaster, Tuned};
use crate::error::Error;
use crate::estimator::to_three_digits;
use crate::learnt::Transform;
use crate::progress::{Progress, Task};
use crate::tune::lbfgs::Probe;

/// A table is a series if time takes this share off the error variance that the features leave.
const TIME_MATTERS: f64 = 0.1;

pub(super) struct Search<'a> {
    pub settings: &'a Forecaster,
    pub layout: &'a Layout,
    pub x: ArrayView2<'a, f64>,
    pub y: ArrayView1<'a, f64>,
    pub progress: &'a dyn Progress,
}

impl<'a> Search<'a> {
    /// Weighs every kernel but that of the interactions.
    pub fn start(self) -> Result<Started<'a>, Error> {
        let (basis, groups) = Basis::additive(self.layout, self.x);
        let task = Task::new(self.progress, "weighing the kernels in time", 2 * BUDGET);
        let descend = |in_logs: bool| -> Result<_, Error> {
            let objective = self.objective(in_logs, &basis, &groups)?;
            Ok((objective.best(&task)?, objective))
        };
        let (found, objective) = match self.settings.transform {
            Transform::Log => descend(true)?,
            Transform::Auto if self.y.iter().all(|&value| value > 0.0) => {
                let (plain, logs) = rayon::join(|| descend(false), || descend(true));
                let (plain, logs) = (plain?, logs?);
                if logs.0.value < plain.0.value { logs } else { plain }
            }
            Transform::Auto | Transform::None => descend(false)?,
        };
        task.reach(1.0)?;
        Ok(Started { search: self, basis, objective, found })
    }

    fn objective(&self, in_logs: bool, basis: &Basis, groups: &Groups) -> Result<Objective, Error> {
        let design = Design::new(self.layout, self.x.view(), self.y.view(), in_logs, basis);
        Objective::new(&design, groups, self.settings.seed)
    }
}

/// A search that has yet to add the interactions.
pub(super) struct Started<'a> {
    search: Search<'a>,
    basis: Basis,
    objective: Objective,
    found: Probe,
}

impl Started<'_> {
    /// Whether the kernels in time forecast clearly better than the other features alone.
    pub fn needs_time(&self) -> Result<bool, Error> {
        if self.search.layout.others.is_empty() {
            return Ok(true);
        }
        let task = Task::new(self.search.progress, "trying the table without time", BUDGET);
        let gain = self.objective.gain_from_time(&self.found.at, &task)?;
        task.reach(1.0).map(|()| gain > -(1.0 - TIME_MATTERS).ln())
    }

    pub fn finish(self) -> Result<Tuned, Error> {
        let Self { search, mut basis, objective, mut found } = self;
        let (Forecaster { memory, seed, .. }, in_logs) = (*search.settings, objective.in_logs);
        let mut bandwidths = Vec::new();
        if let Some(inputs) = sampled_inputs(search.layout, search.x, seed) {
            let unexplained = objective.unexplained(&found.at)?;
            bandwidths =
                to_three_digits(&inputs.tune(&unexplained, (memory, seed), search.progress)?);
            basis.interactions = Some(inputs.interactions(&bandwidths, seed)?);
            let mut groups = objective.groups;
            groups.push(basis.ramps.len()..basis.width());
            let task = Task::new(search.progress, "weighing the interactions", BUDGET);
            // A weight that starts too small to explain anything has no slope to grow by.
            let size = ndarray::aview1(&unexplained).var(0.0).max(1e-9).ln() - found.at[0];
            found.at.push(size);
            found = search.objective(in_logs, &basis, &groups)?.descend(&found.at, &task)?;
            task.reach(1.0)?;
        }
        Ok(Tuned { in_logs, weights: to_three_digits(&weights_at(&found.at)), bandwidths })
    }
}
