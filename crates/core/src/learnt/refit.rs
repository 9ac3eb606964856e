//! A model that has never met one fold's rows, without learning again.

use std::sync::OnceLock;

use ndarray::{Axis, aview1};

use super::additive::Additive;
use super::folds::Folds;
use super::model::{Blend, LearntModel, Member};
use super::response::Response;
use super::solve::{Solved, System};
use super::{Learner, Lesson, Target};
use crate::error::Error;
use crate::estimator::{Data, Observations};
use crate::holdout::Holdout;
use crate::progress::{Progress, Task};

impl Learner {
    /// For each fold of `data`, the rows that it keeps from the gradient.
    pub fn kept_by_fold(&self, data: &Data) -> Vec<Vec<usize>> {
        let rows = |fold: &Vec<bool>| (0..fold.len()).filter(|&row| fold[row]).collect();
        Folds::new(&data.holdout(), self.seed).members.iter().map(rows).collect()
    }

    /// Solves the members of a `model` again on some `rows` of its `data`, under the maps that its
    /// `lesson` learnt without a `fold`. The result has no spread.
    pub fn refit(
        &self,
        (model, lesson): (&LearntModel, &Lesson),
        data: &Data,
        fold: usize,
        rows: &[usize],
        progress: &dyn Progress,
    ) -> Result<LearntModel, Error> {
        let [x, y] =
            [data.train.x.view(), data.train.y.view()].map(|all| all.select(Axis(0), rows));
        let weights = data.train.weights.map(|all| aview1(all).select(Axis(0), rows).to_vec());
        let weights = weights.as_deref();
        let train = Observations { x: x.view(), y: y.view(), weights };
        let plan = self.plan(&Data { train, ..Data::new(x.view(), y.view()) })?;
        let (folds, basis) = (&Folds::new(&Holdout::each_row(rows.len()), self.seed), &model.basis);
        let solves: usize = lesson.targets.iter().map(|own| own.kernels.len()).sum();
        let task = Task::new(progress, "fitting without a fold", solves * System::steps(plan));

        let mut targets = Vec::new();
        for ((columns, blend), taught) in
            data.outputs().into_iter().zip(&model.targets).zip(&lesson.targets)
        {
            let (y, classes) = (y.slice_axis(Axis(1), columns.into()), data.classes);
            let target =
                Target { basis, shapes: &[], x: x.view(), y, weights, classes, folds, plan };
            let mut members = Vec::new();
            for (member, taught) in blend.members.iter().zip(&taught.kernels) {
                let map = taught
                    .folds
                    .get(fold)
                    .ok_or(Error::Invalid("the lesson has no such fold"))?
                    .map();
                let response = Response::new(y, weights, taught.scale);
                let Solved { tree, leaves, .. } =
                    target.solve(&map, &response, &vec![false; rows.len()], &task)?;
                let mut units = response.units;
                units.factor = member.units.factor;
                members.push(Member {
                    share: member.share,
                    map,
                    units,
                    tree,
                    leaves,
                    points: OnceLock::new(),
                });
            }
            let refitted = |own: &Additive| {
                let (member, ..) = target.fit_additive(self.seed)?;
                Ok::<_, Error>(Additive { share: own.share, ..member })
            };
            let additive = blend.additive.as_ref().map(refitted).transpose()?;
            targets.push(Blend { members, additive, spread: None });
        }
        Ok(LearntModel { basis: basis.clone(), x, targets })
    }
}
