//! Fits a model again without some of its rows, so that those can judge it where there is no test set.

use std::sync::Arc;

use ndarray::Axis;
use ridgebook_core::{
    Data, Error, Factorization, Fit, KernelModel, KernelRidge, Options, Params, Purpose, Sigma,
    Stream,
};
use ridgebook_data::{Dataset, Rows};

use super::probe::Probe;
use super::shuffles::{Shuffles, Trial};
use crate::error::StageError;
use crate::fitted::{arrays, observations};
use crate::fitted_model::FittedModel;
use crate::model::Model;
use crate::settings::Context;

const FOLDS: usize = 5;
/// The most rows of a refit, which keeps it a small part of a large fit's time.
const MOST_ROWS: usize = 3000;
/// The sum of the refits' cubed rows that takes about a fifth of a second.
const CUBES: usize = 3_000_000_000;
/// A search for bandwidths costs about so many solutions.
const SEARCH_COST: usize = 30;
/// With fewer rows for each tuned value, the values themselves have learnt the rows' noise.
const ROWS_PER_VALUE: usize = 20;

type Fitting<'a> = dyn Fn(&[usize]) -> Result<FittedModel, Error> + Send + Sync + 'a;

/// How to fit a stage's model to fewer rows.
pub(crate) struct Refit<'a> {
    /// Takes positions among the training rows, ascending.
    pub fit: Box<Fitting<'a>>,
    /// Whether it searches, and so may end elsewhere on another machine.
    pub searches: bool,
}

impl<'a> Refit<'a> {
    /// Keeps the σ and λ of `fit`, unless so many were tuned that they must be tuned again.
    pub fn of_kernel(fit: &Fit, params: &Params, data: &'a Dataset, context: &'a Context) -> Self {
        let (solutions, progress) = (&fit.solutions, context.progress);
        // The stage's own factorisation is still in memory.
        let options = Options { memory: solutions.factorization.scratch(), ..params.options };
        let searches =
            fit.chosen_values > 2 && data.train.group_count() < ROWS_PER_VALUE * fit.chosen_values;
        let params = Params {
            sigma: Sigma::PerFeature,
            pinned: None,
            intervals: false,
            options,
            ..params.clone()
        };
        let kernel = fit.model.predictor.kernel().clone();
        let choices: Vec<_> = (fit.paths.iter())
            .flat_map(|path| solutions.choices(&[path.point().lambda], path.columns.clone()))
            .collect();
        let fit = move |rows: &[usize]| {
            let rows = data.train.select(rows);
            let (train, groups) = (observations(&rows), rows.groups.as_deref());
            if searches {
                let arrays = Data { train, groups, ..arrays(data) };
                return Ok(KernelRidge::new(params.clone())?.fit(&arrays, progress)?.model);
            }
            let smallest_lambda = choices.iter().map(|choice| choice.lambda).reduce(f64::min);
            let options = Options { smallest_lambda, ..options };
            let solved =
                Factorization::new(train.problem(params.intercept), &kernel, &options, progress)?;
            let (predictor, approximate) =
                (solved.predictor(&choices)?, solved.solver().is_approximate());
            Ok(Arc::new(KernelModel { predictor, spread: None, approximate }))
        };
        Self { fit: Box::new(move |rows| fit(rows).map(FittedModel::Kernel)), searches }
    }

    /// Holds out each fifth of the training rows in turn, or as many as there is time for.
    pub(super) fn shuffles(
        &self,
        probe: &Probe,
        sets: &[Vec<usize>],
    ) -> Result<Vec<Shuffles>, StageError> {
        let (trained, train) = (probe.trained, &probe.trained.data.train);
        let Some(left_out) = &trained.left_out else { return Ok(Vec::new()) };
        let size = (train.len() - train.len() / FOLDS).min(MOST_ROWS);
        let cost = size.pow(3) * if self.searches { SEARCH_COST } else { 1 };
        let count = (CUBES / cost).clamp(1, FOLDS);
        let (folds, input, mut all) = (train.folds(FOLDS), trained.train_input(), Vec::new());
        for fold in 0..count {
            let unseen: Vec<usize> =
                left_out.rows.iter().copied().filter(|&row| folds[row] == fold).collect();
            let others = others(train, &folds, fold, trained.context.seed);
            if unseen.is_empty() || others.is_empty() {
                continue;
            }
            let fitted = match (self.fit)(&others) {
                Ok(fitted) => fitted,
                Err(Error::Cancelled) => return Err(Error::Cancelled.into()),
                // Fewer rows may be too few for the stage's settings, which is no fault of its fit.
                Err(_) => continue,
            };
            let model = Model { fitted, ..trained.model.clone() };
            let trial = Trial {
                model: &model.black_box(),
                rows: train,
                input: input.view(),
                unseen: &unseen,
            };
            all.push(Shuffles::new(probe, &trial, sets, count)?);
        }
        Ok(all)
    }
}

/// The rows outside a fold, or a sample of them.
fn others(train: &Rows, folds: &[usize], fold: usize, seed: u64) -> Vec<usize> {
    let others: Vec<usize> = (0..train.len()).filter(|&row| folds[row] != fold).collect();
    let taken = Stream::new(seed, Purpose::Effects).subset(others.len(), MOST_ROWS);
    ndarray::aview1(&others).select(Axis(0), &taken).to_vec()
}
