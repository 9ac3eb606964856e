//! Kernel ridge for series: a sum of kernels in time, and of kernels on the other features.
//!
//! The kernels in time have a state-space form, so time and memory are linear in the rows.

mod backtest;
pub(crate) mod basis;
pub(crate) mod clock;
mod condition;
mod design;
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

use std::ops::Range;
use std::sync::Arc;

use ndarray::{ArrayView2, Axis};

pub use self::backtest::Horizon;
use self::basis::Basis;
pub use self::clock::Period;
use self::design::{Design, Weights};
use self::layout::Layout;
pub use self::model::SeriesModel;
pub use self::naive::Naive;
pub use self::path::SeriesPoint;
use self::sample::sampled_inputs;
use self::search::{Search, Started};
pub use self::time_kernel::Part;
use self::time_kernel::TimeKernel;
use crate::error::Error;
use crate::estimator::{Data, FeatureColumns, Observations, Precision};
use crate::learnt::Transform;
use crate::planning::Options;
use crate::progress::Progress;

/// The column of x that holds the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeColumn {
    /// It is a feature of its own.
    pub column: usize,
    /// Whether it counts days, and so has the cycles of the calendar.
    pub is_date: bool,
}

/// The rows of one or more series, in any order.
#[derive(Debug, Clone, Copy)]
pub struct SeriesData<'a> {
    /// The rows to fit.
    pub train: Observations<'a>,
    /// Rows whose error the path reports.
    pub test: Option<Observations<'a>>,
    /// In order, and covering each column once.
    pub features: &'a [FeatureColumns],
    /// Which of them is the time.
    pub time: TimeColumn,
}

/// What the search found for one target, to three digits. Rounding can sway a search, so keep this
/// to repeat a fit exactly.
#[derive(Debug, Clone, PartialEq)]
pub struct Tuned {
    /// Whether the target's logarithm is fitted.
    pub in_logs: bool,
    /// The noise, and the weight of each kernel.
    pub weights: Vec<f64>,
    /// Of the kernel that holds the features' interactions.
    pub bandwidths: Vec<f64>,
}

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

/// A fitted model, with what was learnt about its rows.
#[derive(Debug, Clone)]
pub struct SeriesFit {
    /// It forecasts from the last row of each series.
    pub model: Arc<SeriesModel>,
    /// The columns of each feature that tells the series apart.
    pub keys: Vec<Range<usize>>,
    /// The rows of each series, in order of time.
    pub series: Vec<Vec<usize>>,
    /// The usual gap between two times, in their own units.
    pub step: f64,
    /// The cycles that the rows cover, each with its length in steps.
    pub cycles: Vec<(Period, f64)>,
    /// One for each column of y.
    pub targets: Vec<TargetFit>,
}

/// What a fit says about one target.
#[derive(Debug, Clone)]
pub struct TargetFit {
    /// The forecasts of training rows from earlier origins, the nearest first.
    pub horizons: Vec<Horizon>,
    /// The later four fifths of each series, each fifth forecast from its start: rows, ascending,
    /// with their forecasts. The rows are the same for every target.
    pub unseen: Vec<(usize, f64)>,
    /// What the band was multiplied by to hold them.
    pub widening: f64,
    /// The forecasts to beat.
    pub naive: Naive,
    /// With λ ascending, if it was asked for.
    pub path: Vec<SeriesPoint>,
    /// How many digits of a forecast rounding leaves.
    pub precision: Precision,
}

impl SeriesData<'_> {
    fn layout(&self, transform: Transform) -> Result<Layout, Error> {
        let Self { train, test, features, time } = *self;
        Data { train, test, features: features.to_vec(), ..Data::new(train.x, train.y) }.check()?;
        if !features.iter().any(|feature| feature.columns == (time.column..time.column + 1)) {
            return Err(Error::Invalid("the time must be a feature of one column"));
        }
        if transform == Transform::Log && train.y.iter().any(|&value| value <= 0.0) {
            let problem = "a logarithm needs a positive target; use `transform = \"auto\"`";
            return Err(Error::parameter("transform", problem));
        }
        let is_tame = |values: ArrayView2<f64>| values.iter().all(|value| value.abs() < 1e100);
        (is_tame(train.x) && is_tame(train.y)).then(|| Layout::new(self)).ok_or(Error::Overflow)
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
