//! A stage's settings and data as the estimator takes them, and the fit that it returns.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array2;
use ridgebook_core::{
    Choice, ChosenBefore, Data, Factorization, FeatureColumns, Fit, Kernel, KernelRidge,
    Observations, Options, Params, PathPoint, Precision, Predictor,
};
use ridgebook_data::{Dataset, Encoder, Feature, Rows};

use crate::baseline::LinearBaseline;
use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::explanation::Refit;
use crate::findings::StageReport;
use crate::fitted_model::FittedModel;
use crate::forecast::pin;
use crate::memory::Overhead;
use crate::numbers::{Real, Reals};
use crate::settings::{Bandwidths, Context, Origin, Select, Sigma, Stage};
use crate::trained::{LeftOut, Trained, Training};

/// One kernel's fit along a path of λ.
pub struct Fitted<'a> {
    pub stage: &'a Stage,
    pub data: &'a Dataset,
    pub context: &'a Context<'a>,
    /// The kernel that was fitted, which a kind of stage may fix.
    pub kernel: Kernel,
    pub fit: Fit,
    /// The selected fit, as any model is reported on.
    pub trained: Trained<'a>,
}

impl<'a> Fitted<'a> {
    /// Fits the stage's kernel within the memory that its report `R` leaves.
    pub fn new<R: StageReport>(
        stage: &'a Stage,
        data: &'a Dataset,
        context: &'a Context,
    ) -> Result<Self, StageError> {
        let mut params = params(stage, data, context)?;
        R::adjust(&mut params, data);
        let overhead = Overhead::new(stage, data, |points| R::bytes(data, points));
        params.options.memory = context.memory.saturating_sub(overhead.0);
        let (kernel, options) = (params.kernel, params.options);
        let estimator = KernelRidge::new(params)?;
        overhead.reserve(estimator.memory_needed(&arrays(data)), context)?;

        let line = || LinearBaseline::fit(stage, data, context, options);
        let linear = R::needs_line(data, context).then(line).transpose();
        let linear = linear.map_err(|error| overhead.include(error))?;
        let folds = folds(stage, data);
        let mut fit = estimator
            .fit(&Data { folds: folds.as_deref(), ..arrays(data) }, context.progress)
            .map_err(|error| overhead.include(error.into()))?;
        let left_out = fit.residuals.take().map(|residuals| LeftOut {
            on: validation(stage),
            rows: (0..data.train.len()).collect(),
            scores: -residuals + &data.train.y,
            spreads: fit.spreads.take(),
            tuned_values: fit.chosen_values,
        });
        let Stage { sigma, select, sigma_origin, lambda_origin, .. } = stage;
        let selects = fit.paths[0].points.len() > 1 || matches!(sigma, Sigma::Candidates(_));
        let training = Training {
            fitted: FittedModel::Kernel(Arc::clone(&fit.model)),
            precisions: fit.paths.iter().map(|path| path.point().precision).collect(),
            saw_test_rows: (selects && *select == Select::Test)
                || [sigma_origin, lambda_origin].contains(&&Origin::TestRows),
            left_out,
            linear,
        };
        let refit = Some(Refit::of_kernel(&fit, estimator.params(), data, context));
        let trained = Trained { refit, ..Trained::new(stage, data, context, training)? };
        Ok(Self { stage, data, context, kernel, fit, trained })
    }

    pub fn predictor(&self) -> &Predictor {
        &self.fit.model.predictor
    }

    pub fn factorization(&self) -> &Factorization {
        &self.fit.solutions.factorization
    }

    /// The selected fit of the first target, which is the one that the explaining stages show.
    pub fn selected(&self) -> &PathPoint {
        self.fit.paths[0].point()
    }

    pub fn precision(&self) -> Precision {
        self.selected().precision
    }

    /// The first target at each of `lambdas`, as the factorisation takes it.
    pub fn choices(&self, lambdas: &[f64]) -> Vec<Choice> {
        self.fit.solutions.choices(lambdas, self.fit.paths[0].columns.clone())
    }

    /// The name of the target that has this path.
    pub fn target_name(&self, path: usize) -> &'a str {
        self.trained.target_name(path)
    }

    pub fn classes(&self) -> Option<&'a [String]> {
        self.data.encoder.target.classes()
    }

    /// What the path's held-out error leaves out.
    pub fn validation(&self) -> HeldOut {
        validation(self.stage)
    }

    /// The rows that judge the fit: the test set, or else each training row as it is held out.
    pub fn judged_on(&self) -> (HeldOut, &'a Rows) {
        match &self.data.test {
            Some(test) => (HeldOut::Test, test),
            None => (self.validation(), &self.data.train),
        }
    }

    /// σ as a config would give it. The linear kernel has none.
    pub fn sigma(&self) -> Option<Bandwidths> {
        Some(match self.sigma_numbers()? {
            Reals::One(sigma) => Bandwidths::Shared(sigma.value),
            Reals::Each(sigmas) => Bandwidths::ByColumn(
                sigmas.0.into_iter().map(|(name, s)| (name, s.value)).collect(),
            ),
        })
    }

    /// σ in the order of the features.
    pub fn sigma_numbers(&self) -> Option<Reals> {
        let mut sigmas = self.fit.sigma.as_ref()?.iter().cycle().map(|&sigma| Real::exact(sigma));
        let names = self.data.encoder.features.iter().map(|feature| &feature.name);
        match self.stage.sigma {
            Sigma::PerFeature | Sigma::Fixed(Bandwidths::ByColumn(_)) => {
                Some(Reals::Each(names.zip(sigmas).collect()))
            }
            _ => sigmas.next().map(Reals::One),
        }
    }
}

fn validation(stage: &Stage) -> HeldOut {
    if let Select::Kfold { .. } = stage.select { HeldOut::Kfold } else { HeldOut::LeaveOneOut }
}

/// Each training row's fold, if the stage selects by folds.
pub fn folds(stage: &Stage, data: &Dataset) -> Option<Vec<usize>> {
    if let Select::Kfold { folds } = stage.select { Some(data.train.folds(folds)) } else { None }
}

/// A fit's scores on the test rows, or else on each training row as it is held out.
pub fn unseen_scores(fit: &Fit, data: &Dataset) -> Result<Option<Array2<f64>>, StageError> {
    Ok(match &data.test {
        Some(test) => Some(fit.model.predict(test.x.view())?),
        None => fit.residuals.as_ref().map(|residuals| &data.train.y - residuals),
    })
}

pub fn params(stage: &Stage, data: &Dataset, context: &Context) -> Result<Params, StageError> {
    use ridgebook_core::Sigma as Core;
    let Stage { kernel, loss, intercept, standardize, select, solver, centers, .. } = *stage;
    let (Context { memory, seed, engine, .. }, encoder) = (*context, &data.encoder);

    Ok(Params {
        sigma: match &stage.sigma {
            Sigma::Fixed(sigmas) => Core::Fixed(in_order(sigmas, encoder)?),
            Sigma::Candidates(values) => Core::Candidates(values.clone()),
            Sigma::Shared => Core::Shared,
            Sigma::PerFeature => Core::PerFeature,
        },
        pinned: pin::bandwidths(context.pinned)
            .map(|sigmas| in_order(&sigmas, encoder))
            .transpose()?,
        lambda: stage.lambda.clone(),
        intervals: context.diagnostics,
        chosen_before: ChosenBefore {
            sigma: stage.sigma_origin != Origin::Given,
            lambda: stage.lambda_origin != Origin::Given,
        },
        options: Options { solver, centres: centers, memory, seed, engine, smallest_lambda: None },
        eigenvalues: 0,
        kernel,
        loss,
        intercept,
        standardize,
        select,
    })
}

pub fn observations(rows: &Rows) -> Observations<'_> {
    Observations { x: rows.x.view(), y: rows.y.view(), weights: rows.weights.as_deref() }
}

pub fn feature_columns(encoder: &Encoder) -> Vec<FeatureColumns> {
    let columns = |feature: &Feature| FeatureColumns {
        columns: feature.columns.clone(),
        is_indicator: feature.levels().is_some(),
    };
    encoder.features.iter().map(columns).collect()
}

pub fn arrays(data: &Dataset) -> Data<'_> {
    Data {
        train: observations(&data.train),
        test: data.test.as_ref().map(observations),
        features: feature_columns(&data.encoder),
        classes: data.train.classes.is_some(),
        groups: data.train.groups.as_deref(),
        folds: None,
    }
}

/// One value for all features, or one for each in their order.
fn in_order(sigmas: &Bandwidths, encoder: &Encoder) -> Result<Vec<f64>, StageError> {
    let refuse = |problem: String| StageError::at("sigma", problem);
    let written = match sigmas {
        Bandwidths::Shared(sigma) => return Ok(vec![*sigma]),
        Bandwidths::ByColumn(written) => written,
    };
    let mut by_position = BTreeMap::new();
    for (name, &sigma) in written {
        let position = encoder.feature_index(name).map_err(|error| refuse(error.to_string()))?;
        if by_position.insert(position, sigma).is_some() {
            return Err(refuse(format!(
                "`sigma` names `{}` twice; keep one",
                encoder.features[position].name
            )));
        }
    }
    let value = |(position, Feature { name, .. }): (usize, &Feature)| {
        let problem = || {
            format!(
                "`sigma` has no value for the feature `{name}`; add one, or `ignore` the column"
            )
        };
        by_position.get(&position).copied().ok_or_else(|| refuse(problem()))
    };
    encoder.features.iter().enumerate().map(value).collect()
}
