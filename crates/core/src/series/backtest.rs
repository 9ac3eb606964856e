//! Forecasts of the training rows from earlier origins, which check the band.

use super::model::NORMAL_95;

/// The most origins of one series, and of all together.
const ORIGINS: (usize, usize) = (60, 600);

/// One forecast of a row from the rows up to some origin.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    /// In steps.
    pub horizon: f64,
    /// In the target's units.
    pub error: f64,
    /// The same for repeating the last value.
    pub naive_error: f64,
    /// The size of the error in the deviations that the model expected.
    pub surprise: f64,
}

/// How the forecasts from earlier origins did over a range of horizons.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Horizon {
    /// The furthest, in steps. The range starts after the one before.
    pub steps: usize,
    /// How many forecasts there were.
    pub forecasts: usize,
    /// In the target's units.
    pub rmse: f64,
    /// Of repeating the last value.
    pub last_value_rmse: f64,
    /// The share inside the 95% band.
    pub coverage: f64,
}

/// The rows of one of so many `series` that are the last before an origin. They lie in its later two thirds.
pub(super) fn origins(times: &[f64], series: usize) -> Vec<usize> {
    let ends = (times.len() / 3..times.len() - 1).filter(|&row| times[row] < times[row + 1]);
    let ends: Vec<usize> = ends.collect();
    let count = (ORIGINS.1 / series).clamp(2, ORIGINS.0).min(ends.len());
    (0..count).map(|origin| ends[(2 * origin + 1) * ends.len() / (2 * count)]).collect()
}

/// The rows that are forecast from an `origin`: every near one and ever fewer far ones, up to a
/// quarter of the series ahead.
pub(super) fn later_rows(origin: usize, rows: usize) -> impl Iterator<Item = usize> {
    // Each origin has strides of its own, so that no hour or weekday is always missed.
    let strides =
        std::iter::successors(Some(1), move |ahead| Some(ahead + 1 + ahead / (6 + origin % 5)));
    let strides = strides.take_while(move |&ahead| ahead <= (rows / 4).max(1));
    strides.map(move |ahead| origin + ahead).take_while(move |&row| row < rows)
}

/// The factor by which the band would have held 95% of the `trials`. It never narrows the band,
/// since the weights were chosen on these same rows.
pub(super) fn widening(trials: &[Trial], rows: usize) -> f64 {
    let mut surprises: Vec<f64> = trials.iter().map(|trial| trial.surprise).collect();
    surprises.sort_by(f64::total_cmp);
    let needed = surprises.get(surprises.len() * 95 / 100).map_or(1.0, |size| size / NORMAL_95);
    // The weights of a short series are uncertain themselves.
    needed.max(1.0) * (1.0 + 5.0 / rows as f64)
}

pub(super) fn by_horizon(trials: &[Trial], widening: f64) -> Vec<Horizon> {
    let range_of = |trial: &Trial| trial.horizon.max(1.0).log2().ceil().min(60.0) as u32;
    let horizon = |range: u32| {
        let own: Vec<&Trial> = trials.iter().filter(|trial| range_of(trial) == range).collect();
        let mean =
            |of: &dyn Fn(&Trial) -> f64| own.iter().map(|t| of(t)).sum::<f64>() / own.len() as f64;
        Some(Horizon {
            steps: own.iter().map(|trial| trial.horizon.ceil() as usize).max()?,
            forecasts: own.len(),
            rmse: mean(&|trial| trial.error.powi(2)).sqrt(),
            last_value_rmse: mean(&|trial| trial.naive_error.powi(2)).sqrt(),
            // The trial that set the widening lies on the band's edge.
            coverage: mean(&|trial| {
                f64::from(trial.surprise <= NORMAL_95 * widening * (1.0 + 1e-6))
            }),
        })
    };
    (0..=trials.iter().map(range_of).max().unwrap_or(0)).filter_map(horizon).collect()
}
