//! Learns the maps of one target's members, side by side.

use faer::Par;
use rayon::prelude::*;

use super::Target;
use super::descent::Descent;
use super::lesson::{RoundedMap, Taught};
use super::plan::{Recipe, Teacher};
use super::response::{Response, Scale, Transform};
use super::search::search;
use crate::error::Error;
use crate::matrix::threads;
use crate::progress::{Progress, Task};
use crate::random::{Purpose, Stream};

impl Target<'_> {
    /// Every member, as yet without a share.
    pub fn teach(
        &self,
        transform: Transform,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Taught>, Error> {
        let (plan, folds) = (self.plan, self.folds);
        let recipes = plan.recipes(folds.is_mostly_grouped());
        let scale = |recipe: &Recipe| match transform {
            Transform::Auto if !self.classes => recipe.scale.or_milder(self.y),
            Transform::Log => Scale::Log,
            _ => Scale::Plain,
        };
        let responses: Vec<_> = recipes
            .iter()
            .map(|recipe| Response::new(self.y, self.weights, scale(recipe)))
            .collect();

        // A search may end in another basin on each fold, so its final map comes from all rows.
        let maps_of = |recipe: &Recipe| {
            folds.members.len() + usize::from(matches!(recipe.teacher, Teacher::Search))
        };
        let jobs = recipes
            .iter()
            .enumerate()
            .flat_map(|(at, recipe)| (0..maps_of(recipe)).map(move |fold| (at, fold)));
        let jobs: Vec<(usize, usize)> = jobs.collect();
        let task = Task::new(progress, "learning the features", jobs.len() * plan.steps);
        // Where there are cores to spare, each descent takes several.
        let par = if rayon::current_num_threads() > jobs.len() { threads() } else { Par::Seq };
        let run = |(job, &(at, fold)): (usize, &(usize, usize))| {
            let room = self.classroom(&responses[at]);
            let rows =
                if fold < folds.members.len() { folds.teaching(fold) } else { folds.order.clone() };
            let map = match recipes[at].teacher {
                Teacher::Descent { designs, rule } => {
                    let stream = Stream::new(seed.wrapping_add(1 + job as u64), Purpose::Learning);
                    Descent { room, designs, rule, par }.run(&rows, stream, &task)?
                }
                Teacher::Search => {
                    let map = search(room, &rows, progress)?;
                    (0..plan.steps).try_for_each(|_| task.step())?;
                    map
                }
            };
            Ok(RoundedMap::new(&map))
        };
        // The budget may hold fewer descents than there are threads.
        let together = if plan.workers < rayon::current_num_threads() {
            jobs.len().div_ceil(plan.workers)
        } else {
            1
        };
        let maps =
            jobs.par_iter().enumerate().with_min_len(together).with_max_len(together).map(run);
        let mut maps = maps.collect::<Result<Vec<_>, Error>>()?.into_iter();
        let taught = |(recipe, response): (&Recipe, &Response)| {
            let mut own = maps.by_ref().take(maps_of(recipe));
            let folds = own.by_ref().take(folds.members.len()).collect();
            Taught { percent: 0, scale: response.units.scale, folds, whole: own.next() }
        };
        Ok(recipes.iter().zip(&responses).map(taught).collect())
    }
}
