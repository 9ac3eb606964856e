//! A fitted series, ready for any time.

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};
use rayon::prelude::*;

use super::basis::Basis;
use super::history::{History, Query};
use super::layout::Address;
use super::time_kernel::{Part, TimeKernel};
use crate::error::Error;
use crate::matrix::{pieces, product, threads, view_of};
use crate::predictor::finite;

/// The half-width of a 95% interval, in deviations of a normal distribution.
pub(super) const NORMAL_95: f64 = 1.96;

/// A fitted sum of kernels in time. [`stored`](crate::stored) has its form for saving.
#[derive(Debug, Clone, PartialEq)]
pub struct SeriesModel {
    pub(crate) address: Address,
    /// One for each column of y.
    pub(crate) targets: Vec<TargetModel>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TargetModel {
    pub kernel: TimeKernel,
    pub basis: Basis,
    pub coefficients: Vec<f64>,
    /// R, where R Rᵀ is the covariance of the coefficients.
    pub root: Array2<f64>,
    /// In order of their labels.
    pub histories: Vec<History>,
    /// What the forecasts from earlier origins showed that the band must be multiplied by.
    pub widening: f64,
    /// The lower end, the middle and the upper end of all rows, for a series that has none.
    pub stranger: [f64; 3],
}

impl SeriesModel {
    /// Rows by the columns of y. A target in logarithms gives its median.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.evaluate(x, false).map(|[_, middle, _]| middle)
    }

    /// The lower and the upper ends of the 95% prediction intervals.
    pub fn band(&self, x: ArrayView2<f64>) -> Result<[Array2<f64>; 2], Error> {
        self.evaluate(x, true).map(|[lower, _, upper]| [lower, upper])
    }

    /// The column of x that holds the time.
    pub fn time_column(&self) -> usize {
        self.address.time
    }

    /// About how many kernel values one row's forecast costs.
    pub fn term_count(&self) -> usize {
        self.targets.iter().map(|own| 4 * own.kernel.states() + own.basis.width()).sum()
    }

    /// The parts of one target's prediction for rows of known series. The trend is in the target's
    /// units. The others add to it, or multiply it if the target is in logarithms.
    pub fn parts(&self, x: ArrayView2<f64>, target: usize) -> Result<Vec<(Part, Vec<f64>)>, Error> {
        let model = &self.targets[target];
        let cycles = model.kernel.cycles.iter().map(|cycle| Part::Cycle(cycle.period));
        let features = (model.basis.width() > 0).then_some(Part::Features);
        let parts = [Part::Trend, Part::Level].into_iter().chain(cycles).chain(features);
        let mut parts: Vec<_> = parts.map(|part| (part, vec![0.0; x.nrows()])).collect();
        for (history, rows) in model.by_series(&self.address, self.checked(x)?) {
            let own = x.select(Axis(0), &rows);
            let times = self.address.times_of(own.view());
            let (effects, _) = model.effects(history, own.view(), &times, false)?;
            let queries =
                parts.iter().flat_map(|(part, _)| times.iter().map(|&t| (t, Some(*part))));
            let found = history.at(&model.kernel, &queries.collect::<Vec<Query>>(), false);
            for ((part, values), found) in parts.iter_mut().zip(found.chunks(rows.len())) {
                for (at, &row) in rows.iter().enumerate() {
                    values[row] = match part {
                        Part::Trend => history.units.outward(found[at].0),
                        Part::Features => history.units.outward_change(effects[at]),
                        _ => history.units.outward_change(found[at].0),
                    };
                }
            }
        }
        Ok(parts)
    }

    fn checked<'a>(&self, x: ArrayView2<'a, f64>) -> Result<ArrayView2<'a, f64>, Error> {
        if x.ncols() != self.address.width {
            return Err(Error::Width { expected: self.address.width, found: x.ncols() });
        }
        x.iter()
            .all(|value| value.is_finite())
            .then_some(x)
            .ok_or(Error::Invalid("x must be finite"))
    }

    fn evaluate(&self, x: ArrayView2<f64>, with_band: bool) -> Result<[Array2<f64>; 3], Error> {
        let mut ends = [(); 3].map(|()| Array2::zeros((x.nrows(), self.targets.len())));
        for (target, model) in self.targets.iter().enumerate() {
            let found = model.evaluate(&self.address, self.checked(x)?, with_band)?;
            for (end, values) in ends.iter_mut().enumerate() {
                values.column_mut(target).assign(&Array1::from_iter(found.iter().map(|f| f[end])));
            }
        }
        let [lower, middle, upper] = ends.map(finite);
        Ok([lower?, middle?, upper?])
    }
}

impl TargetModel {
    /// The rows of each series that the model knows.
    fn by_series(&self, address: &Address, x: ArrayView2<f64>) -> Vec<(&History, Vec<usize>)> {
        let mut rows = vec![Vec::new(); self.histories.len()];
        for (at, row) in x.rows().into_iter().enumerate() {
            let label = address.label_of(row);
            if let Ok(series) = self.histories.binary_search_by(|own| own.label.cmp(&label)) {
                rows[series].push(at);
            }
        }
        self.histories.iter().zip(rows).filter(|(_, rows)| !rows.is_empty()).collect()
    }

    /// What the features add to rows of one series, and the variance of that.
    fn effects(
        &self,
        history: &History,
        x: ArrayView2<f64>,
        times: &[f64],
        with_variance: bool,
    ) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (mut means, mut variances) = (vec![0.0; x.nrows()], vec![0.0; x.nrows()]);
        for some in pieces(0..x.nrows(), 1024).filter(|_| self.basis.width() > 0) {
            let own = x.slice_axis(Axis(0), some.clone().into());
            let basis = self.basis.at(own, &times[some.clone()], &self.kernel.cycles)?;
            let basis = basis * history.units.reach;
            means[some.clone()].copy_from_slice(&basis.dot(&aview1(&self.coefficients)).to_vec());
            if with_variance {
                let changes = basis - aview1(&history.recent);
                let white = product(view_of(&changes), view_of(&self.root), threads());
                some.zip(white.row_iter())
                    .for_each(|(at, row)| variances[at] = row.squared_norm_l2());
            }
        }
        Ok((means, variances))
    }

    /// The lower end, the prediction and the upper end for each row.
    pub fn evaluate(
        &self,
        address: &Address,
        x: ArrayView2<f64>,
        with_band: bool,
    ) -> Result<Vec<[f64; 3]>, Error> {
        let of_series = |(history, rows): &(&History, Vec<usize>)| -> Result<Vec<_>, Error> {
            let own = x.select(Axis(0), rows);
            let times = address.times_of(own.view());
            let (effects, doubts) = self.effects(history, own.view(), &times, with_band)?;
            let queries: Vec<Query> = times.iter().map(|&time| (time, None)).collect();
            let ends = |(at, (mean, variance)): (usize, (f64, f64))| {
                let deviation = (variance.max(0.0) + doubts[at] + self.kernel.noise).sqrt();
                let half = NORMAL_95 * self.widening * deviation;
                let ends = [-half, 0.0, half].map(|off| mean + effects[at] + off);
                (rows[at], ends.map(|end| history.units.outward(end)))
            };
            Ok(history
                .at(&self.kernel, &queries, with_band)
                .into_iter()
                .enumerate()
                .map(ends)
                .collect())
        };
        let series = self.by_series(address, x);
        let series: Vec<_> = series.par_iter().map(of_series).collect::<Result<_, _>>()?;
        let mut found = vec![self.stranger; x.nrows()];
        series.into_iter().flatten().for_each(|(row, ends)| found[row] = ends);
        Ok(found)
    }
}
