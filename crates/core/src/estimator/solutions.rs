//! The fits of one kernel at any λ, with their errors.

use std::ops::Range;

use ndarray::{Array2, Axis};

use super::data::{Data, Observations};
use super::lambdas::{best, lattice, window};
use super::params::{Lambda, Params, Select};
use super::path::{Path, PathPoint};
use super::precision::Precision;
use crate::choice::{Choice, Summary};
use crate::error::Error;
use crate::factorization::Factorization;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel};
use crate::moments::Moments;
use crate::planning::Options;
use crate::progress::{Progress, Task};

/// One kernel's fits at every λ, where λ is on the scale of the [`Loss`](super::Loss).
pub struct Solutions {
    /// It takes λ as it stands on the Gram matrix's diagonal.
    pub factorization: Factorization,
    /// What turns λ into that.
    pub loss_scale: f64,
    rows: usize,
    total_weight: f64,
    /// Of each column of y: its variance, or its mean square if there is no intercept.
    variances: Vec<f64>,
}

/// Every output's path, and what else came out of tracing them.
pub(super) struct Trace {
    pub paths: Vec<Path>,
    pub eigenvalues: Vec<f64>,
    /// The selected fits' held-out residuals, if it was cheap to keep them all along the path.
    pub residuals: Option<Array2<f64>>,
}

impl Trace {
    /// What a choice among bandwidths minimises. Logarithms let targets of any scale count alike.
    pub fn score(&self, rule: Select) -> f64 {
        let error = |path: &Path| path.point().error(rule).unwrap_or(f64::INFINITY);
        self.paths.iter().map(|path| error(path).max(f64::MIN_POSITIVE).ln()).sum()
    }
}

impl Solutions {
    pub(super) fn new(
        params: &Params,
        train: Observations,
        kernel: &ScaledKernel,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let smallest_lambda = params.given_lambdas(train).into_iter().reduce(f64::min);
        let options = Options { smallest_lambda, ..params.options };
        let problem = train.problem(params.intercept);
        let Moments { means, std_devs } = Moments::of(train.y, train.weights);
        let offsets = means.iter().map(|mean| if params.intercept { 0.0 } else { mean * mean });
        Ok(Self {
            factorization: Factorization::new(problem, kernel, &options, progress)?,
            variances: std_devs.iter().zip(offsets).map(|(s, offset)| s * s + offset).collect(),
            rows: train.x.nrows(),
            loss_scale: params.loss_scale(train),
            total_weight: train.total_weight(),
        })
    }

    /// Each of `lambdas` with each of `columns`, as the factorisation takes them.
    pub fn choices(&self, lambdas: &[f64], columns: Range<usize>) -> Vec<Choice> {
        let at = |lambda: &f64| {
            let lambda = lambda * self.loss_scale;
            columns.clone().map(move |target| Choice { lambda, target })
        };
        lambdas.iter().flat_map(at).collect()
    }

    /// The fit of some `columns` at each of `lambdas`, without its held-out error.
    pub fn points(
        &self,
        lambdas: &[f64],
        columns: Range<usize>,
        test: Option<Observations>,
        progress: &dyn Progress,
    ) -> Result<Vec<PathPoint>, Error> {
        let choices = self.choices(lambdas, columns.clone());
        let summaries = self.factorization.summaries(&choices)?;
        let tests = test.map(|test| self.test_errors(&choices, test, progress)).transpose()?;
        let point = |(step, &lambda): (usize, &f64)| {
            let own = step * columns.len()..(step + 1) * columns.len();
            let test = tests.as_ref().map(|errors| &errors[own.clone()]);
            let rounding = self.factorization.rounding(lambda * self.loss_scale);
            self.point(lambda, rounding, columns.clone(), &summaries[own], test)
        };
        Ok(lambdas.iter().enumerate().map(point).collect())
    }

    pub(super) fn trace(
        &self,
        params: &Params,
        data: &Data,
        holdout: &Holdout,
        progress: &dyn Progress,
    ) -> Result<Trace, Error> {
        let (factorization, targets) = (&self.factorization, self.variances.len());
        let lambdas = self.lambdas(params, data)?;
        let choices = self.choices(&lambdas, 0..targets);
        let keep = (params.intervals || data.classes)
            && (self.rows * choices.len()) as u64 * 8 <= factorization.scratch() / 4;
        // The eigenvalues and summaries use one core at most, so they run beside the held-out errors.
        let (held_out, (eigenvalues, summaries)) = rayon::join(
            || factorization.held_out(&choices, holdout, keep, progress),
            || (factorization.eigenvalues(params.eigenvalues), factorization.summaries(&choices)),
        );
        let (summaries, held_out) = (summaries?, held_out?);
        let tests = data.test.map(|test| self.test_errors(&choices, test, progress)).transpose()?;
        let roundings: Vec<f64> =
            lambdas.iter().map(|lambda| factorization.rounding(lambda * self.loss_scale)).collect();

        let (mut paths, mut chosen) = (Vec::new(), Vec::new());
        for (output, columns) in data.outputs().into_iter().enumerate() {
            let own = |step: usize| step * targets + columns.start..step * targets + columns.end;
            let point = |step: usize| {
                let test = tests.as_ref().map(|errors| &errors[own(step)]);
                let held_out: Option<Vec<f64>> = held_out.mse[own(step)].iter().copied().collect();
                let fits = &summaries[own(step)];
                PathPoint {
                    held_out_mse: held_out.as_deref().map(mean),
                    ..self.point(lambdas[step], roundings[step], columns.clone(), fits, test)
                }
            };
            let points: Vec<PathPoint> = (0..lambdas.len()).map(point).collect();
            let shown = match params.lambda {
                Lambda::Values(_) => 0..points.len(),
                Lambda::NormBound(_) => output..output + 1,
                Lambda::Auto => window(&points, params.select, self.rows),
            };
            let points = points[shown.clone()].to_vec();
            let only = (points.len() == 1).then_some(0);
            let selected = best(&points, params.select).or(only).ok_or_else(|| {
                let problem = "the error that selects λ is undefined at each of these values";
                Error::parameter("lambda", format!("{problem}; add a larger one"))
            })?;
            chosen.extend(own(shown.start + selected));
            let best_held_out = best(&points, Select::Loo);
            paths.push(Path { columns, points, selected, best_held_out });
        }
        let residuals = held_out.residuals.map(|residuals| residuals.select(Axis(1), &chosen));
        Ok(Trace { paths, eigenvalues, residuals })
    }

    /// The values to try. Under a norm bound there is one for each output.
    fn lambdas(&self, params: &Params, data: &Data) -> Result<Vec<f64>, Error> {
        let factorization = &self.factorization;
        match &params.lambda {
            Lambda::Values(values) => Ok(values.clone()),
            &Lambda::NormBound(cap) => {
                data.outputs().into_iter().map(|columns| self.within(cap, columns)).collect()
            }
            // From where rounding noise begins to where the fit is all but constant.
            Lambda::Auto => {
                // QR resolves far smaller modes, and features in their own units may have some.
                let count = if params.kernel == Kernel::Linear { data.train.x.ncols() } else { 0 };
                let modes = factorization.eigenvalues(count).into_iter().filter(|&mode| mode > 0.0);
                let least =
                    modes.map(|mode| 1e-4 * mode).fold(factorization.safe_lambda(), f64::min);
                let most = 1e3 * factorization.rounding_scale();
                Ok(lattice(least / self.loss_scale, most / self.loss_scale))
            }
        }
    }

    /// The smallest λ at which the squared norm is within `cap`, by bisection.
    fn within(&self, cap: f64, columns: Range<usize>) -> Result<f64, Error> {
        let exceeds = |lambda: f64| -> Result<bool, Error> {
            let choices: Vec<_> = columns.clone().map(|target| Choice { lambda, target }).collect();
            let fits = self.factorization.summaries(&choices)?;
            Ok(fits.iter().map(|fit| fit.rkhs_norm_sq).sum::<f64>() > cap)
        };
        if !exceeds(0.0).unwrap_or(true) {
            return Ok(0.0);
        }
        let (mut low, mut high) = (1e-150, 1e150);
        for _ in 0..80 {
            let middle = f64::sqrt(low * high);
            *if exceeds(middle).unwrap_or(true) { &mut low } else { &mut high } = middle;
        }
        Ok(high / self.loss_scale)
    }

    fn point(
        &self,
        lambda: f64,
        rounding: f64,
        columns: Range<usize>,
        fits: &[Summary],
        test_errors: Option<&[f64]>,
    ) -> PathPoint {
        let train_mse = fits.iter().map(|fit| fit.train_mse).sum::<f64>() / fits.len() as f64;
        let (effective_dimension, variance) =
            (fits[0].effective_dimension, mean(&self.variances[columns]));
        let free = 1.0 - effective_dimension / self.rows as f64;
        // What it costs in norm to fit the target's own rounding along the top mode.
        let top_mode = self.factorization.rounding_scale().max(1e-30);
        let norm_floor = 1e-6 * Precision::FLOOR * variance * self.total_weight / top_mode
            + self.factorization.norm_noise(lambda * self.loss_scale, train_mse);
        PathPoint {
            lambda,
            rkhs_norm_sq: fits.iter().map(|fit| fit.rkhs_norm_sq).sum(),
            effective_dimension,
            train_mse,
            held_out_mse: None,
            // Closer to interpolation, the difference has too few digits left.
            gcv: (free > 1e-9).then(|| train_mse / (free * free)),
            test_mse: test_errors.map(mean),
            precision: Precision::new(rounding, variance, norm_floor),
        }
    }

    /// The weighted mean squared test error of each choice.
    fn test_errors(
        &self,
        choices: &[Choice],
        test: Observations,
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, Error> {
        if test.y.dim() != (test.x.nrows(), self.variances.len()) {
            return Err(Error::Invalid("the test rows need the columns of the training rows"));
        }
        test.problem(true).check()?;
        let (total, mut errors) = (test.total_weight(), vec![0.0; choices.len()]);
        let size =
            (self.factorization.scratch().min(1 << 30) as usize / 64 / test.x.nrows()).max(1);
        let task = Task::new(progress, "predicting the test rows", choices.len().div_ceil(size));
        for (choices, errors) in choices.chunks(size).zip(errors.chunks_mut(size)) {
            let predicted = self.factorization.predict(choices, test.x)?;
            for (row, predicted) in predicted.rows().into_iter().enumerate() {
                let share = test.weights.map_or(1.0, |weights| weights[row]) / total;
                for ((error, choice), predicted) in errors.iter_mut().zip(choices).zip(predicted) {
                    *error += share * (test.y[[row, choice.target]] - predicted).powi(2);
                }
            }
            task.step()?;
        }
        if errors.iter().all(|error| error.is_finite()) { Ok(errors) } else { Err(Error::Overflow) }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
