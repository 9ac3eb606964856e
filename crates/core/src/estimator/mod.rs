//! Kernel ridge as an estimator: checked parameters, `fit`, and a fitted model.

mod bandwidths;
mod data;
mod lambdas;
mod model;
mod params;
mod path;
mod precision;
mod solutions;

use std::collections::HashSet;
use std::sync::Arc;

use ndarray::Array2;

use self::bandwidths::KernelFamily;
pub(crate) use self::bandwidths::to_three_digits;
pub use self::data::{Data, FeatureColumns, Observations};
pub use self::model::KernelModel;
pub use self::params::{ChosenBefore, Lambda, Loss, Params, Select, Sigma};
pub use self::path::{Path, PathPoint};
pub use self::precision::Precision;
pub use self::solutions::Solutions;
use crate::choice::Choice;
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::Kernel;
use crate::planning::Dimensions;
use crate::progress::Progress;
use crate::spread::{SampledSpreads, Spread, SpreadInputs};
use crate::tune::{Rule, Search, tune};

/// Kernel ridge regression with checked parameters. By default it tunes a bandwidth for each
/// feature, and chooses λ by exact leave-one-out error.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct KernelRidge(Params);

/// A fitted model, with how it was chosen.
pub struct Fit {
    /// The selected fit. It can be as large as the data, so it is shared and not copied.
    pub model: Arc<KernelModel>,
    /// One value for all features, or one for each. The linear kernel has none.
    pub sigma: Option<Vec<f64>>,
    /// What the search for σ minimised, if there was one.
    pub tuned_by: Option<Rule>,
    /// What each column of x was divided by before σ applied.
    pub scales: Vec<f64>,
    /// One for each target, or one for all classes.
    pub paths: Vec<Path>,
    /// As many as [`Params::eigenvalues`] asked for.
    pub eigenvalues: Vec<f64>,
    /// What was left out in turn.
    pub holdout: Holdout,
    /// The selected fit's held-out residuals, rows by the columns of y. They are kept for classes and
    /// for intervals, where they are defined.
    pub residuals: Option<Array2<f64>>,
    /// The model's spread at some of those rows, if it has one.
    pub spreads: Option<SampledSpreads>,
    /// How many values were chosen to make the error on the training rows small.
    pub chosen_values: usize,
    /// The fits at any other λ.
    pub solutions: Solutions,
}

impl KernelRidge {
    /// Checks the parameters.
    pub fn new(params: Params) -> Result<Self, Error> {
        params.check().map(|()| Self(params))
    }

    /// The checked parameters.
    pub fn params(&self) -> &Params {
        &self.0
    }

    /// About the most memory that a fit takes on `data`, within the budget.
    pub fn memory_needed(&self, data: &Data) -> u64 {
        let (Observations { x, y, .. }, is_linear) = (data.train, self.0.kernel == Kernel::Linear);
        self.0.options.memory_needed(Dimensions {
            rows: x.nrows(),
            width: x.ncols(),
            targets: y.ncols(),
            is_linear,
        })
    }

    /// Settles σ, traces the λ path and selects a point on it.
    pub fn fit(&self, data: &Data, progress: &dyn Progress) -> Result<Fit, Error> {
        let params = &self.0;
        data.check()?;
        let (family, groups) = (KernelFamily::new(params, data), data.holdout());
        let folds = self.folds(data, &groups)?;
        let (mut candidates, tuned_by) = self.candidates(data, &family, &groups, progress)?;
        let holdout = folds.unwrap_or(groups);
        let attempt = |sigmas: &[f64]| {
            let solutions = Solutions::new(params, data.train, &family.at(sigmas)?, progress)?;
            Ok::<_, Error>((solutions.trace(params, data, &holdout, progress)?, solutions))
        };
        // The winner is factorised again, so that only one factorisation is ever in memory.
        let mut best = (0, f64::INFINITY);
        for (index, sigmas) in candidates.iter().enumerate().filter(|_| candidates.len() > 1) {
            let score = attempt(sigmas)?.0.score(params.select);
            best = if score < best.1 - 1e-9 { (index, score) } else { best };
        }
        let sigmas = candidates.swap_remove(best.0);
        let (trace, solutions) = attempt(&sigmas)?;

        let (paths, factorization) = (trace.paths, &solutions.factorization);
        let choices = |path: &Path| solutions.choices(&[path.point().lambda], path.columns.clone());
        let selected: Vec<Choice> = paths.iter().flat_map(choices).collect();
        let is_defined = paths.iter().all(|path| path.point().held_out_mse.is_some());
        let residuals = match trace.residuals {
            _ if !(is_defined && (params.intervals || data.classes)) => None,
            None => factorization.held_out(&selected, &holdout, true, progress)?.residuals,
            kept => kept,
        };
        let sigma = (params.kernel != Kernel::Linear).then_some(sigmas);
        let chosen_values = self.chosen_values(sigma.as_deref(), &paths[0]);
        let predictor = factorization.predictor(&selected)?;
        let spread = || {
            let dimensions = paths.iter().map(|path| path.point().effective_dimension);
            let inputs = SpreadInputs {
                holdout: &holdout,
                lambdas: &selected.iter().map(|choice| choice.lambda).collect::<Vec<_>>(),
                effective_dimensions: &dimensions.collect::<Vec<_>>(),
                rows: None,
                seed: params.options.seed,
            };
            Spread::new(data.train.problem(params.intercept), predictor.kernel(), inputs)
        };
        let (spread, spreads) =
            (residuals.is_some() && !data.classes).then(spread).transpose()?.unzip();
        let approximate = factorization.solver().is_approximate();
        Ok(Fit {
            model: Arc::new(KernelModel { predictor, spread, approximate }),
            scales: family.units.iter().map(|&(_, scale)| scale).collect(),
            eigenvalues: trace.eigenvalues,
            sigma,
            tuned_by,
            paths,
            holdout,
            residuals,
            spreads,
            chosen_values,
            solutions,
        })
    }

    /// What the selection rule leaves out in turn, if that is not each of the `groups`.
    fn folds(&self, data: &Data, groups: &Holdout) -> Result<Option<Holdout>, Error> {
        let count = groups.groups().len();
        match (self.0.select, data.folds) {
            (Select::Test, _) if data.test.is_none() => {
                Err(Error::parameter("select", "choosing by the test error needs test rows"))
            }
            (Select::Kfold { folds }, _) if folds > count => Err(Error::parameter(
                "folds",
                format!(
                    "{folds} folds need as many rows or groups, and there are {count}; lower `folds`"
                ),
            )),
            (Select::Kfold { .. }, Some(labels)) => Ok(Some(Holdout::by_label(labels))),
            (Select::Kfold { folds }, None) => Ok(Some(groups.folds(folds, self.0.options.seed))),
            _ => Ok(None),
        }
    }

    /// The bandwidths to choose among, and the rule of the search that found them.
    fn candidates(
        &self,
        data: &Data,
        family: &KernelFamily,
        groups: &Holdout,
        progress: &dyn Progress,
    ) -> Result<(Vec<Vec<f64>>, Option<Rule>), Error> {
        let params = &self.0;
        match &params.sigma {
            _ if params.kernel == Kernel::Linear => return Ok((vec![vec![1.0]], None)),
            Sigma::Fixed(sigmas) => return Ok((vec![sigmas.clone()], None)),
            Sigma::Candidates(values) => {
                return Ok((values.iter().map(|&sigma| vec![sigma]).collect(), None));
            }
            Sigma::Shared | Sigma::PerFeature => {}
        }
        let search = Search {
            features: &family.tuned_together(&params.sigma),
            holdout: groups,
            pooled: data.classes,
            lambdas: &params.given_lambdas(data.train),
            memory: params.options.memory,
            seed: params.options.seed,
        };
        let sigmas = match &params.pinned {
            Some(pinned) => pinned.clone(),
            None => {
                let problem = data.train.problem(params.intercept);
                to_three_digits(&tune(problem, &family.at(&[1.0])?, search, progress)?)
            }
        };
        Ok((vec![sigmas], Some(search.rule(data.train.problem(params.intercept)))))
    }

    fn chosen_values(&self, sigmas: Option<&[f64]>, path: &Path) -> usize {
        let Params { sigma, chosen_before, .. } = &self.0;
        let is_chosen = chosen_before.sigma || !matches!(sigma, Sigma::Fixed(_));
        // Equal bandwidths were tuned as one.
        let sigmas = sigmas.filter(|_| is_chosen).unwrap_or_default().iter();
        let distinct: HashSet<u64> = sigmas.map(|sigma| sigma.to_bits()).collect();
        distinct.len() + usize::from(chosen_before.lambda || path.points.len() > 1)
    }
}
