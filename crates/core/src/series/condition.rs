//! From weights to a model: one pass over every row.

use ndarray::{Axis, aview1};

use super::backtest::{Trial, later_rows, origins, widening};
use super::design::{Design, Weights};
use super::history::History;
use super::kalman::{Filter, State};
use super::likelihood::Regression;
use super::model::TargetModel;
use crate::error::Error;
use crate::matrix::{pieces, to_array};

/// A series is cut into so many blocks, and each but the first is forecast from its start.
const BLOCKS: usize = 5;

/// A model of one target, with how it did on the way through its rows.
pub(super) struct Conditioned {
    pub model: TargetModel,
    pub record: Record,
}

/// The forecasts of training rows from the times before them.
#[derive(Default)]
pub(super) struct Record {
    /// Each row from the time just before it, or from itself if there is none.
    pub one_step: Vec<f64>,
    /// Rows, each with its forecast from the start of its block.
    pub in_blocks: Vec<(usize, f64)>,
    pub trials: Vec<Trial>,
}

impl Design<'_> {
    pub fn regress(&self, weights: &Weights, keeps: bool) -> Result<Regression, Error> {
        let tracks = &self.layout.tracks;
        let columns = |series: usize, some| self.columns(series, &tracks[series], some);
        Regression::new(&weights.kernel, tracks, &columns, &weights.variances, keeps)
    }

    pub fn condition(&self, weights: &Weights, fit: &Regression) -> Result<Conditioned, Error> {
        let mut record = Record { one_step: self.y.to_vec(), ..Record::default() };
        let history = |series| self.history(series, weights, fit, &mut record);
        let histories = (0..self.layout.tracks.len()).map(history).collect::<Result<_, _>>()?;
        let mut sorted = self.y.to_vec();
        sorted.sort_by(f64::total_cmp);
        let model = TargetModel {
            kernel: weights.kernel.clone(),
            basis: self.basis.clone(),
            coefficients: fit.coefficients.clone(),
            root: to_array(fit.root.as_ref()),
            histories,
            widening: widening(&record.trials, sorted.len()),
            stranger: [1, 20, 39].map(|fortieths| sorted[fortieths * sorted.len() / 40]),
        };
        record.in_blocks.sort_unstable_by_key(|&(row, _)| row);
        Ok(Conditioned { model, record })
    }

    fn history(
        &self,
        series: usize,
        Weights { kernel, .. }: &Weights,
        fit: &Regression,
        Record { one_step, in_blocks, trials }: &mut Record,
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
        let (mut expected, mut block) = (None, None::<(usize, State)>);
        for (at, &row) in track.rows.iter().enumerate() {
            let (is_later, own_block) = (at > 0 && times[at - 1] < times[at], BLOCKS * at / count);
            if is_later && own_block > block.as_ref().map_or(0, |block| block.0) {
                block = Some((own_block, filter.state.clone()));
            }
            if let Some((_, start)) = &block {
                kernel.loading(times[at], None, &mut loading);
                let (mean, _) = start.extend(kernel, times[at], &mut loading, false);
                in_blocks.push((row, units.outward(mean + effects[at])));
            }
            let mut error = [values[at]];
            filter.observe(times[at], track.weights[at], &mut error);
            // Rows of one time must not forecast each other.
            if is_later {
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
