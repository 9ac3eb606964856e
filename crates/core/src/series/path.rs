//! The fits of one kernel in time along λ, which is its noise.

use rayon::prelude::*;

use super::condition::Conditioned;
use super::design::{Design, Weights};
use super::time_kernel::TimeKernel;
use crate::error::Error;
use crate::estimator::{Observations, Precision, to_three_digits};
use crate::progress::{Progress, Task};

/// The half decades on either side of the λ that was found.
const REACH: i32 = 6;
/// The most fits that are worked on at a time.
pub(super) const TOGETHER: usize = 4;

/// The fit at one λ. Its errors are in the target's units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SeriesPoint {
    /// In units of the squared change from one row to the next.
    pub lambda: f64,
    /// Whether it is the λ that the likelihood chose with the weights.
    pub is_selected: bool,
    /// αᵀKα.
    pub rkhs_norm_sq: f64,
    /// The trace of the hat matrix.
    pub effective_dimension: f64,
    /// The weighted mean squared residual.
    pub train_mse: f64,
    /// Of forecasting each training row from the times before it.
    pub one_step_mse: f64,
    /// Absent without test rows.
    pub test_mse: Option<f64>,
    /// How many digits of these numbers rounding leaves.
    pub precision: Precision,
}

impl Design<'_> {
    /// `test` holds the rows whose error is reported, and the target's column in them.
    pub fn path(
        &self,
        weights: &Weights,
        test: Option<(Observations, usize)>,
        memory: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<SeriesPoint>, Error> {
        let needed =
            (8 * self.y.len() * (weights.kernel.states() + self.basis.width() + 12)) as u64;
        if needed > memory {
            return Err(Error::Memory { needed });
        }
        let steps: Vec<i32> = (-REACH..=REACH).collect();
        let task = Task::new(progress, "tracing the path", steps.len());
        let point = |&step: &i32| {
            let noise =
                to_three_digits(&[weights.kernel.noise * 10f64.powf(f64::from(step) / 2.0)])[0];
            let kernel = TimeKernel { noise, ..weights.kernel.clone() };
            let point = self.point(&Weights { kernel, ..weights.clone() }, step == 0, test);
            task.step().and(point)
        };
        let mut points = Vec::new();
        for together in steps.chunks(((memory / needed) as usize).min(TOGETHER)) {
            points.extend(together.par_iter().map(point).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(points)
    }

    fn point(
        &self,
        weights: &Weights,
        is_selected: bool,
        test: Option<(Observations, usize)>,
    ) -> Result<SeriesPoint, Error> {
        let (tracks, lambda) = (&self.layout.tracks, weights.kernel.noise);
        let mut regression = self.regress(weights, true)?;
        let slopes = regression.slopes(&weights.kernel, tracks, &weights.variances);
        let Conditioned { model, record } = self.condition(weights, &regression)?;
        let rows = tracks.iter().zip(&self.units).flat_map(|(track, &units)| {
            track.rows.iter().zip(&track.weights).map(move |(&row, &weight)| (row, weight, units))
        });
        let [mut unfitted, mut train, mut ahead] = [0.0; 3];
        for ((row, weight, units), residual) in rows.zip(slopes.residuals) {
            let y = self.y[row];
            unfitted += weight * residual * residual / lambda;
            train += weight * (y - units.outward(units.inward(y) - residual)).powi(2);
            ahead += weight * (y - record.one_step[row]).powi(2);
        }
        let test_mse = |(test, target): (Observations, usize)| -> Result<f64, Error> {
            let found = model.evaluate(&self.layout.address, test.x, false)?;
            let square = |(row, [_, predicted, _]): (usize, [f64; 3])| {
                test.weights.map_or(1.0, |w| w[row]) * (test.y[[row, target]] - predicted).powi(2)
            };
            Ok(found.into_iter().enumerate().map(square).sum::<f64>() / test.total_weight())
        };
        Ok(SeriesPoint {
            lambda,
            is_selected,
            rkhs_norm_sq: (regression.squares - unfitted).max(0.0),
            effective_dimension: slopes.effective_dimension,
            train_mse: train / self.y.len() as f64,
            one_step_mse: ahead / self.y.len() as f64,
            test_mse: test.map(test_mse).transpose()?,
            precision: self.precision(regression.condition),
        })
    }

    pub fn precision(&self, condition: f64) -> Precision {
        let relative = (f64::EPSILON * condition).clamp(1e-9, 1e-4);
        Precision::new(relative, self.y.var(0.0), relative * self.y.len() as f64)
    }
}
