//! From weights to a model: one pass over every row.

use ndarray::{Axis, aview1};

use super::backtest::{Trial, later_rows, origins, widening};
use super::design::{Design, Weights};
use super::history::History;
use super::kalman::Filter;
use super::likelihood::Regression;
use super::model::TargetModel;
use crate::error::Error;
use crate::matrix::{pieces, to_array};

/// A model of one target, with how it did on the way through its rows.
pub(super) struct Conditioned {
    pub model: TargetModel,
    /// Each row as it was forecast from the times before it, or from itself if there are none.
    pub one_step: Vec<f64>,
    pub trials: Vec<Trial>,
}

impl Design<'_> {
    pub fn regress(&self, weights: &Weights, keeps: bool) -> Result<Regression, Error> {
        let tracks = &self.layout.tracks;
        let columns = |series: usize, some| self.columns(series, &tracks[series], some);
        Regression::new(&weights.kernel, tracks, &columns, &weights.variances, keeps)
    }

    pub fn condition(&self, weights: &Weights, fit: &Regression) -> Result<Conditioned, Error> {
        let (mut one_step, mut trials) = (self.y.to_vec(), Vec::new());
        let history = |series| self.history(series, weights, fit, &mut one_step, &mut trials);
        let histories = (0..self.layout.tracks.len()).map(history).collect::<Result<_, _>>()?;
        let mut sorted = self.y.to_vec();
        sorted.sort_by(f64::total_cmp);
        let model = TargetModel {
            kernel: weights.kernel.clone(),
            basis: self.basis.clone(),
            coefficients: fit.coefficients.clone(),
            root: to_array(fit.root.as_ref()),
            histories,
            widening: widening(&trials, sorted.len()),
            stranger: [1, 20, 39].map(|fortieths| sorted[fortieths * sorted.len() / 40]),
        };
        Ok(Conditioned { model, one_step, trials })
    }

    fn history(
        &self,
        series: usize,
        Weights { kernel, .. }: &Weights,
        fit: &Regression,
        one_step: &mut [f64],
        trials: &mut Vec<Trial>,
    ) -> Result<History, Error> {
        let (track, units) = (&self.layout.tracks[series], self.units[series]);
        let (times, count, width) = (&track.times, track.rows.len(), self.basis.width());
        let (mut effects, mut values) = (Vec::<f64>::new(), Vec::<f64>::new());
        for some in pieces(0..count, 1024) {
            let columns = self.columns(series, track, some)?;
            let effect =
                columns.slice_axis(Axis(1), (..width).into()).dot(&aview1(&fit.coefficients));
            values.extend(&columns.column(width) - &effect);
            effects.extend(effect);
        }
        let mut origins = origins(times, self.layout.tracks.len()).into_iter().peekable();
        let (mut filter, mut loading) =
            (Filter::new(kernel, times[0], 1), vec![0.0; kernel.states()]);
        let mut expected = None;
        for (at, &row) in track.rows.iter().enumerate() {
            let mut error = [values[at]];
            filter.observe(times[at], track.weights[at], &mut error);
            // Rows of one time must not forecast each other.
            if at > 0 && times[at - 1] < times[at] {
                expected = Some(values[at] - error[0]);
            }
            one_step[row] = units.outward(expected.unwrap_or(values[at]) + effects[at]);
            for later in origins.next_if_eq(&at).into_iter().flat_map(|at| later_rows(at, count)) {
                kernel.loading(times[later], None, &mut loading);
                let (mean, variance) =
                    filter.state.extend(kernel, times[later], &mut loading, true);
                let deviation = (variance.max(0.0) + kernel.noise / track.weights[later]).sqrt();
                let observed = self.y[track.rows[later]];
                trials.push(Trial {
                    horizon: times[later] - times[at],
                    error: observed - units.outward(mean + effects[later]),
                    naive_error: observed - self.y[row],
                    surprise: (values[later] - mean).abs() / deviation,
                });
            }
        }
        Ok(History {
            label: track.label.clone(),
            units,
            times: times.clone(),
            weights: track.weights.clone(),
            values,
            fitted: Vec::new(),
            recent: fit.recent[series].clone(),
            state: filter.state,
        })
    }
}
