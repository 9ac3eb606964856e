//! Kernel ridge for series: a sum of kernels in time, and of kernels on the other features.
//!
//! The kernels in time have a state-space form, so time and memory are linear in the rows.

mod backtest;
pub(crate) mod basis;
pub(crate) mod clock;
mod condition;
mod data;
mod design;
mod fit;
pub(crate) mod history;
pub(crate) mod kalman;
mod keys;
pub(crate) mod layout;
mod likelihood;
pub(crate) mod model;
mod naive;
mod objective;
mod path;
mod prior;
mod sample;
mod search;
#[cfg(test)]
mod tests;
pub(crate) mod time_kernel;
pub(crate) mod units;
mod vectors;

use std::sync::Arc;

use ndarray::Axis;

pub use self::backtest::Horizon;
use self::basis::Basis;
pub use self::clock::Period;
pub use self::data::{SeriesData, TimeColumn};
use self::design::{Design, Weights};
pub use self::fit::{SeriesFit, TargetFit, Tuned};
use self::layout::Layout;
pub use self::model::SeriesModel;
pub use self::naive::Naive;
pub use self::path::SeriesPoint;
use self::sample::sampled_inputs;
use self::search::{Search, Started};
pub use self::time_kernel::Part;
use self::time_kernel::TimeKernel;
use crate::error::Error;
use crate::estimator::Observations;
use crate::learnt::Transform;
use crate::planning::Options;
use crate::progress::Progress;

/// Fits series, and forecasts them with a band that widens with the horizon.
///
/// ```
/// use ndarray::{Array2, array};
/// use ridgebook_core::{Data, Forecaster, SeriesData, Silent, TimeColumn};
///
/// // Ten weeks of days, rising by 1 a day, with 20 more on every seventh.
/// let days = Array2::from_shape_fn((70, 1), |(row, _)| row as f64);
/// let y = days.mapv(|day| day + if day % 7.0 == 0.0 { 20.0 } else { 0.0 });
/// let Data { train, features, .. } = Data::new(days.view(), y.view());
/// let time = TimeColumn { column: 0, is_date: true };
/// let (data, forecaster) = (SeriesData { train, test: None, features: &features, time }, Forecaster::default());
/// let fit = forecaster.fit(&data, &forecaster.tune(&data, &Silent)?, &Silent)?;
/// let ahead = fit.model.predict(array![[77.0], [78.0]].view())?;
/// assert!((ahead[[0, 0]] - 97.0).abs() < 0.1 && (ahead[[1, 0]] - 78.0).abs() < 0.1);
/// # Ok::<(), ridgebook_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forecaster {
    /// Whether to fit the target's logarithm. By default the likelihood decides for a positive one.
    pub transform: Transform,
    /// Whether to report the fits at other λ too.
    pub traces_path: bool,
    /// The memory budget in bytes.
    pub memory: u64,
    /// Decides the rows that stand for a long series in the search.
    pub seed: u64,
}

impl Default for Forecaster {
    fn default() -> Self {
        let Options { memory, seed, .. } = Options::default();
        Self { transform: Transform::Auto, traces_path: false, memory, seed }
    }
}

impl Forecaster {
    /// About the most memory that tuning and fitting take on `data`.
    pub fn memory_needed(&self, data: &SeriesData) -> u64 {
        let (rows, columns) = data.train.x.dim();
        let width = if data.features.len() > 1 { columns + basis::MOST_ADDED } else { 1 };
        let per_row = 8 * (width + clock::MOST_STATES);
        let search = 4 * rows.min(2 * sample::ROWS) * per_row + 64 * width * width;
        let path = if self.traces_path { path::TOGETHER * rows * per_row } else { 0 };
        ((rows * 160 * data.train.y.ncols() + search.max(path)) as u64).min(self.memory)
    }

    /// Weighs the kernels of each target by marginal likelihood.
    pub fn tune(&self, data: &SeriesData, progress: &dyn Progress) -> Result<Vec<Tuned>, Error> {
        let layout = data.layout(self.transform)?;
        self.searches(data, &layout, progress).map(|search| search?.finish()).collect()
    }

    /// Whether the rows are more than a table that has a time among its features: for some target,
    /// time takes a tenth off the error variance that the other features leave, or there are none.
    pub fn is_series(&self, data: &SeriesData, progress: &dyn Progress) -> Result<bool, Error> {
        let layout = data.layout(self.transform)?;
        let mut verdicts = self.searches(data, &layout, progress).map(|own| own?.needs_time());
        match layout.others.is_empty() {
            true => Ok(true),
            false => verdicts.find(|verdict| verdict != &Ok(false)).unwrap_or(Ok(false)),
        }
    }

    /// [`Self::tune`] if [`Self::is_series`], for the cost of one search.
    pub fn tune_if_series(
        &self,
        data: &SeriesData,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Tuned>>, Error> {
        let layout = data.layout(self.transform)?;
        let (mut searches, mut started) = (self.searches(data, &layout, progress), Vec::new());
        while let Some(search) = searches.next().transpose()? {
            let is_series = search.needs_time()?;
            started.push(Ok(search));
            if is_series {
                let all = started.into_iter().chain(searches);
                return all.map(|search| search?.finish().map(Some)).collect();
            }
        }
        Ok(None)
    }

    fn searches<'a>(
        &'a self,
        data: &'a SeriesData,
        layout: &'a Layout,
        progress: &'a dyn Progress,
    ) -> impl Iterator<Item = Result<Started<'a>, Error>> {
        let (x, y) = (data.train.x.view(), data.train.y.view());
        let search = move |target| Search {
            settings: self,
            layout,
            x,
            y: y.index_axis_move(Axis(1), target),
            progress,
        };
        (0..y.ncols()).map(move |target| search(target).start())
    }

    /// Fits every row with what was `tuned` on them.
    pub fn fit(
        &self,
        data: &SeriesData,
        tuned: &[Tuned],
        progress: &dyn Progress,
    ) -> Result<SeriesFit, Error> {
        let layout = data.layout(self.transform)?;
        let Observations { x, y, .. } = data.train;
        let inputs = sampled_inputs(&layout, x, self.seed);
        let features = inputs.as_ref().map_or(0, |inputs| inputs.features.len());
        if tuned.len() != y.ncols() || tuned.iter().any(|own| own.bandwidths.len() != features) {
            return Err(Error::Invalid("the pinned weights are not those of these rows"));
        }
        let (mut models, mut targets) = (Vec::new(), Vec::new());
        for (target, tuned) in tuned.iter().enumerate() {
            let (mut basis, mut groups) = Basis::additive(&layout, x);
            if let Some(inputs) = &inputs {
                basis.interactions = Some(inputs.interactions(&tuned.bandwidths, self.seed)?);
                groups.push(basis.ramps.len()..basis.width());
            }
            let shapes = prior::terms(&layout).into_iter().map(|(shape, _)| shape).collect();
            let cycles = layout.cycles.clone();
            let kernel = TimeKernel { shapes, cycles, weights: Vec::new(), noise: 1.0 };
            let weights = Weights::new(&kernel, &groups, &tuned.weights)?;
            let design = Design::new(&layout, x.view(), y.column(target), tuned.in_logs, &basis);
            let regression = design.regress(&weights, false)?;
            let mut found = design.condition(&weights, &regression)?;
            for history in &mut found.model.histories {
                history.fitted = history.smooth(&weights.kernel, &[], false).0;
            }
            let test = data.test.map(|test| (test, target));
            let path = self.traces_path.then(|| design.path(&weights, test, self.memory, progress));
            targets.push(TargetFit {
                horizons: backtest::by_horizon(&found.record.trials, found.model.widening),
                unseen: found.record.in_blocks,
                widening: found.model.widening,
                naive: Naive::new(&layout, y.column(target)),
                path: path.transpose()?.unwrap_or_default(),
                precision: design.precision(regression.condition),
            });
            models.push(found.model);
        }
        let Layout { address, tracks, cycles, .. } = layout;
        Ok(SeriesFit {
            keys: address.keys.clone(),
            series: tracks.into_iter().map(|track| track.rows).collect(),
            step: address.clock.step,
            cycles: cycles.iter().map(|cycle| (cycle.period, cycle.length)).collect(),
            model: Arc::new(SeriesModel { address, targets: models }),
            targets,
        })
    }
}
