//! Fits a model again without some of its rows, so that those can judge it where there is no test set.

use std::sync::Arc;

use ridgebook_core::{
    Data, Error, Factorization, Fit, KernelModel, KernelRidge, Learner, LearntModel, Lesson,
    Observations, Options, Params, Purpose, Sigma, Stream,
};
use ridgebook_data::Dataset;

use super::probe::Probe;
use super::shuffles::{Shuffles, Trial};
use crate::error::StageError;
use crate::fitted::{arrays, observations};
use crate::fitted_model::{FittedModel, with_blanks};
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

type Dealing<'a> = dyn Fn() -> Vec<Vec<usize>> + Send + Sync + 'a;
type Fitting<'a> = dyn Fn(usize, &[usize]) -> Result<FittedModel, Error> + Send + Sync + 'a;

/// How to fit a stage's model to fewer rows. Rows are positions among the training rows, ascending.
pub(crate) struct Refit<'a> {
    /// Gives the rows of each fold.
    folds: Box<Dealing<'a>>,
    /// Takes a fold's index, and some of the rows outside it.
    fit: Box<Fitting<'a>>,
    /// Whether it searches, and so may end elsewhere on another machine.
    pub(super) searches: bool,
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
        let folds = || {
            let train = &data.train;
            // Dealing evenly takes memory, and many rows are as even by their hashes alone.
            let dealt = (train.len() < 100_000).then(|| train.folds(FOLDS));
            let fold_of = |row: usize| {
                dealt.as_ref().map_or(train.keys[row] as usize % FOLDS, |all| all[row])
            };
            let rows = |fold| (0..train.len()).filter(|&row| fold_of(row) == fold).collect();
            (0..FOLDS).map(rows).collect()
        };
        let fit = Box::new(move |_, rows: &[usize]| fit(rows).map(FittedModel::Kernel));
        Self { folds: Box::new(folds), fit, searches }
    }

    /// Uses the maps that were learnt without each of the learner's own folds.
    pub fn of_learnt(
        learner: Learner,
        model: Arc<LearntModel>,
        lesson: Arc<Lesson>,
        data: &'a Dataset,
        context: &'a Context,
    ) -> Self {
        let fit = move |fold: usize, rows: &[usize]| {
            let x = with_blanks(data.train.x.view(), &data.train_blanks, &data.encoder.features);
            let train = Observations { x: x.view(), ..observations(&data.train) };
            let all = Data { train, test: None, ..arrays(data) };
            let refit = learner.refit((&model, &lesson), &all, fold, rows, context.progress)?;
            Ok(FittedModel::Learnt(Arc::new(refit)))
        };
        let folds = Box::new(move || learner.kept_by_fold(&arrays(data)));
        Self { folds, fit: Box::new(fit), searches: false }
    }

    /// Holds out each fold in turn, or as many as there is time for.
    pub(super) fn shuffles(
        &self,
        probe: &Probe,
        sets: &[Vec<usize>],
    ) -> Result<Vec<Shuffles>, StageError> {
        let (trained, train, folds) = (probe.trained, &probe.trained.data.train, (self.folds)());
        let size = (train.len() - folds[0].len()).clamp(1, MOST_ROWS);
        let cost = size.pow(3) * if self.searches { SEARCH_COST } else { 1 };
        let count = (CUBES / cost).clamp(1, folds.len());
        let (input, mut all) = (trained.train_input(), Vec::new());
        for (fold, unseen) in folds.iter().enumerate().take(count) {
            let others = others(train.len(), unseen, trained.context.seed);
            if unseen.is_empty() || others.is_empty() {
                continue;
            }
            let fitted = match (self.fit)(fold, &others) {
                Ok(fitted) => fitted,
                Err(Error::Cancelled) => return Err(Error::Cancelled.into()),
                // Fewer rows may be too few for the stage's settings, which is no fault of its fit.
                Err(_) => continue,
            };
            let model = Model { fitted, ..trained.model.clone() };
            let trial =
                Trial { model: &model.black_box(), rows: train, input: input.view(), unseen };
            all.push(Shuffles::new(probe, &trial, sets, count)?);
        }
        Ok(all)
    }
}

/// Those of `count` rows that are outside a `fold`, or a sample of them.
fn others(count: usize, fold: &[usize], seed: u64) -> Vec<usize> {
    let others: Vec<usize> = (0..count).filter(|row| fold.binary_search(row).is_err()).collect();
    let taken = Stream::new(seed, Purpose::Effects).subset(others.len(), MOST_ROWS);
    taken.into_iter().map(|at| others[at]).collect()
}
