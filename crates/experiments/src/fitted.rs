//! A stage's settings and data as the estimator takes them, and the fit that it returns.

use std::collections::BTreeMap;

use ndarray::Array2;
use ridgebook_core::{
    Choice, ChosenBefore, Data, Factorization, FeatureColumns, Fit, Kernel, KernelRidge,
    Observations, Options, Params, PathPoint, Precision, Predictor,
};
use ridgebook_data::{Dataset, Encoder, Feature, Rows, Target};

use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::numbers::{Real, Reals};
use crate::settings::{Bandwidths, Context, Origin, Select, Sigma, Stage};

/// What every stage reports on.
pub struct Fitted<'a> {
    pub stage: &'a Stage,
    pub data: &'a Dataset,
    pub context: &'a Context<'a>,
    /// The kernel that was fitted, which a kind of stage may fix.
    pub kernel: Kernel,
    pub fit: Fit,
    /// For a stage that compares its fit with a line.
    pub linear: Option<LinearRidge>,
}

/// Linear ridge on its defaults, with the same rows held out as in the stage's own fit.
pub struct LinearRidge {
    pub predictor: Predictor,
    /// As [`unseen_scores`] gives them.
    pub unseen: Option<Array2<f64>>,
}

impl<'a> Fitted<'a> {
    pub fn new(
        estimator: &KernelRidge,
        with_line: bool,
        stage: &'a Stage,
        data: &'a Dataset,
        context: &'a Context,
    ) -> Result<Self, StageError> {
        let folds = match stage.select {
            Select::Kfold { folds } => Some(data.train.folds(folds)),
            _ => None,
        };
        let arrays = Data { folds: folds.as_deref(), ..arrays(data) };
        // The line goes first, so that only one factorisation is in memory at a time.
        let line = || -> Result<_, StageError> {
            let params = Params {
                kernel: Kernel::Linear,
                select: if folds.is_some() { stage.select } else { Select::Loo },
                // Its held-out residuals are needed only in place of a test set.
                intervals: data.test.is_none(),
                options: estimator.params().options,
                ..Params::default()
            };
            let fit = KernelRidge::new(params)?
                .fit(&Data { test: None, ..arrays.clone() }, context.progress)?;
            Ok(LinearRidge { unseen: unseen_scores(&fit, data)?, predictor: fit.model.predictor })
        };
        let linear = with_line.then(line).transpose()?;
        let fit = estimator.fit(&arrays, context.progress)?;
        Ok(Self { stage, data, context, kernel: estimator.params().kernel, fit, linear })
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
        match &self.data.encoder.target {
            Target::Quantities(quantities) => &quantities[path].name,
            Target::Classes { name, .. } => name,
        }
    }

    pub fn classes(&self) -> Option<&'a [String]> {
        self.data.encoder.target.classes()
    }

    /// What the path's held-out error leaves out.
    pub fn validation(&self) -> HeldOut {
        if let Select::Kfold { .. } = self.stage.select {
            HeldOut::Kfold
        } else {
            HeldOut::LeaveOneOut
        }
    }

    /// The rows that judge the fit: the test set, or else each training row as it is held out.
    pub fn judged_on(&self) -> (HeldOut, &'a Rows) {
        match &self.data.test {
            Some(test) => (HeldOut::Test, test),
            None => (self.validation(), &self.data.train),
        }
    }

    /// Whether the rows that an error is measured `on` also chose σ or λ.
    pub fn is_optimistic(&self, on: HeldOut) -> bool {
        let Stage { sigma, select, sigma_origin, lambda_origin, .. } = self.stage;
        let selects = self.fit.paths[0].points.len() > 1 || matches!(sigma, Sigma::Candidates(_));
        match on {
            HeldOut::Test => {
                (selects && *select == Select::Test)
                    || [sigma_origin, lambda_origin].contains(&&Origin::TestRows)
            }
            HeldOut::LeaveOneOut | HeldOut::Kfold => self.fit.chosen_values > 0,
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
        pinned: context.pinned.map(|sigmas| in_order(sigmas, encoder)).transpose()?,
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

pub fn arrays(data: &Dataset) -> Data<'_> {
    let columns = |feature: &Feature| FeatureColumns {
        columns: feature.columns.clone(),
        is_indicator: feature.levels().is_some(),
    };
    Data {
        train: observations(&data.train),
        test: data.test.as_ref().map(observations),
        features: data.encoder.features.iter().map(columns).collect(),
        classes: data.train.classes.is_some(),
        groups: data.train.groups.as_deref(),
        folds: None,
        times: data.times.as_deref(),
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
