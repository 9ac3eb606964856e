//! Between a stored series and the live one.

use super::Matrix;
use super::convert::ensure;
use super::series::{Cycle, History, Interactions, Period, Ramp, Series, Shape, Target};
use crate::error::Error;
use crate::series::basis::{self, Basis};
use crate::series::clock::{self, Clock};
use crate::series::kalman::State;
use crate::series::layout::Address;
use crate::series::model::{SeriesModel, TargetModel};
use crate::series::time_kernel::{self, TimeKernel};
use crate::series::{history, units::Units};

impl From<&SeriesModel> for Series {
    fn from(SeriesModel { address, targets }: &SeriesModel) -> Self {
        let Clock { origin, step, by_month } = address.clock;
        let (width, time_column, keys) = (address.width, address.time, address.keys.clone());
        let targets = targets.iter().map(Target::new).collect();
        Self { width, time_column, origin, step, by_month, keys, targets }
    }
}

impl TryFrom<Series> for SeriesModel {
    type Error = Error;

    fn try_from(series: Series) -> Result<Self, Error> {
        let Series { width, time_column: time, origin, step, by_month, keys, targets } = series;
        ensure(time < width && keys.iter().all(|key| !key.is_empty() && key.end <= width))?;
        Ok(Self {
            address: Address { width, time, clock: Clock { origin, step, by_month }, keys },
            targets: targets.into_iter().map(|own| own.live(width)).collect::<Result<_, _>>()?,
        })
    }
}

impl Target {
    fn new(model: &TargetModel) -> Self {
        let TargetModel { kernel, basis, .. } = model;
        let cycle = |clock::Cycle { period, length, harmonics }: &clock::Cycle| Cycle {
            period: (*period).into(),
            length: *length,
            harmonics: harmonics.clone(),
        };
        let ramp = |&basis::Ramp { column, origin, unit, is_piece }| Ramp {
            column,
            origin,
            unit,
            is_piece,
        };
        let shapes = kernel.shapes.iter().map(|&shape| shape.into());
        Self {
            noise: kernel.noise,
            terms: shapes.zip(kernel.weights.iter().copied()).collect(),
            cycles: kernel.cycles.iter().map(cycle).collect(),
            ramps: basis.ramps.iter().map(ramp).collect(),
            interactions: basis.interactions.as_ref().map(|joint| Interactions {
                columns: joint.columns.clone(),
                bandwidths: joint.bandwidths.clone(),
                centres: Matrix::of_array(&joint.centres),
                whitening: Matrix::of_array(&joint.whitening),
            }),
            coefficients: model.coefficients.clone(),
            root: Matrix::of_array(&model.root),
            histories: model.histories.iter().map(History::new).collect(),
            widening: model.widening,
            stranger: model.stranger,
        }
    }

    /// For rows of `width` columns.
    fn live(self, width: usize) -> Result<TargetModel, Error> {
        let Self { noise, terms, cycles, ramps, coefficients, widening, stranger, .. } = self;
        let cycle = |Cycle { period, length, harmonics }| clock::Cycle {
            period: period.into(),
            length,
            harmonics,
        };
        let (shapes, weights) = terms
            .into_iter()
            .map(|(shape, weight)| (time_kernel::Shape::from(shape), weight))
            .unzip();
        let kernel =
            TimeKernel { shapes, weights, noise, cycles: cycles.into_iter().map(cycle).collect() };
        ensure(kernel.is_valid() && ramps.iter().all(|ramp| ramp.column < width))?;
        let ramp = |Ramp { column, origin, unit, is_piece }| basis::Ramp {
            column,
            origin,
            unit,
            is_piece,
        };
        let interactions = self.interactions.map(|joint| joint.live(width, kernel.cycles.len()));
        let basis = Basis {
            ramps: ramps.into_iter().map(ramp).collect(),
            interactions: interactions.transpose()?,
        };
        let (root, count) = (self.root.array()?, basis.width());
        ensure(coefficients.len() == count && root.dim() == (count, count))?;
        let histories = self.histories.into_iter().map(|own| own.live(kernel.states(), count));
        let histories = histories.collect::<Result<_, _>>()?;
        Ok(TargetModel { kernel, basis, coefficients, root, histories, widening, stranger })
    }
}

impl Interactions {
    fn live(self, width: usize, cycles: usize) -> Result<basis::Interactions, Error> {
        let Self { columns, bandwidths, .. } = self;
        let (centres, whitening) = (self.centres.array()?, self.whitening.array()?);
        let (count, inputs) = centres.dim();
        ensure(columns.iter().all(|&column| column < width) && whitening.dim() == (count, count))?;
        ensure(bandwidths.len() == inputs && columns.len() + 2 * cycles == inputs)?;
        Ok(basis::Interactions { columns, bandwidths, centres, whitening })
    }
}

impl History {
    fn new(history: &history::History) -> Self {
        let history::History { times, weights, values, fitted, state, .. } = history;
        let (Units { in_logs, origin, scale, reach }, states) = (history.units, state.means.len());
        Self {
            label: history.label.clone(),
            observed: Matrix::new(
                4,
                times.len(),
                [times, weights, values, fitted].into_iter().flatten(),
            ),
            recent: history.recent.clone(),
            means: state.means.clone(),
            covariance: Matrix::new(states, states, &state.covariance),
            in_logs,
            origin,
            scale,
            reach,
        }
    }

    fn live(self, states: usize, columns: usize) -> Result<history::History, Error> {
        let Self { label, in_logs, origin, scale, reach, recent, means, .. } = self;
        let (observed, covariance) = (self.observed.array()?, self.covariance.array()?);
        ensure(observed.nrows() == 4 && observed.ncols() > 0 && recent.len() == columns)?;
        ensure(means.len() == states && covariance.dim() == (states, states))?;
        let [times, weights, values, fitted] = [0, 1, 2, 3].map(|row| observed.row(row).to_vec());
        let (time, covariance) = (times[times.len() - 1], covariance.into_iter().collect());
        let (state, units) =
            (State { time, means, covariance }, Units { in_logs, origin, scale, reach });
        Ok(history::History { label, units, times, weights, values, fitted, recent, state })
    }
}

/// Converts both ways between two enums whose variants are spelt alike.
macro_rules! alike {
    (@from $from:ty, $to:ty, $($variant:ident $fields:tt),*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                type Source = $from;
                match value {
                    $(Source::$variant $fields => Self::$variant $fields,)*
                }
            }
        }
    };
    ($stored:ty, $live:ty, $($variant:ident $fields:tt),*) => {
        alike!(@from $stored, $live, $($variant $fields),*);
        alike!(@from $live, $stored, $($variant $fields),*);
    };
}

alike!(Period, clock::Period, Day {}, Week {}, Year {}, Steps(steps));
alike!(
    Shape,
    time_kernel::Shape,
    Line {},
    Slope { memory },
    Walk {},
    Swing { memory },
    Cycle { cycle, falloff, drifts }
);
