//! How a fit was made, in sentences.

use ridgebook_core::{Kernel, Rule};
use serde::{Deserialize, Serialize};

use crate::fitted::Fitted;
use crate::settings::{Lambda, Loss, Origin, Select, Sigma};

/// Each part is a sentence or two of plain text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub objective: String,
    pub preprocessing: String,
    pub selection: String,
    /// Whether the fit is an approximation, which every output must say.
    pub approximate: bool,
}

impl Method {
    pub(crate) fn of(fitted: &Fitted) -> Self {
        let kernel = match fitted.kernel {
            Kernel::Polynomial { offset, degree } => {
                format!("polynomial kernel of degree {degree} and offset {offset}")
            }
            kernel => format!("{} kernel", kernel.name()),
        };
        Self {
            objective: objective(fitted, "f(xᵢ)", &format!("λ‖f‖², under the {kernel}")),
            preprocessing: fitted
                .data
                .preprocessing(fitted.stage.standardize, fitted.stage.intercept),
            selection: on_sigma(fitted) + &on_lambda(fitted),
            approximate: fitted.fit.model.approximate,
        }
    }
}

pub(crate) fn objective(fitted: &Fitted, function: &str, penalty: &str) -> String {
    let stage = fitted.stage;
    let (weight, total) =
        if fitted.data.train.weights.is_some() { ("wᵢ ", "Σ wᵢ") } else { ("", "n") };
    let divisor = if stage.loss == Loss::Mean { format!(" / {total}") } else { String::new() };
    let intercept = if stage.intercept { " − b" } else { "" };
    let mut text =
        format!("The fit minimises Σ {weight}(yᵢ{intercept} − {function})²{divisor} + {penalty}.");
    text += if stage.intercept {
        " The intercept b is not penalised."
    } else {
        " There is no intercept."
    };
    if fitted.data.train.classes.is_some() {
        text += " Each class is coded as +1 against −1 for the rest.";
    }
    if fitted.fit.model.approximate {
        text += &format!(
            " It is approximate: f is a Nyström sum over at most {} of the rows.",
            fitted.factorization().centres().unwrap_or(stage.centers)
        );
    }
    text
}

fn left_out(fitted: &Fitted) -> &'static str {
    if fitted.data.train.groups.is_some() { "leave-one-group-out" } else { "leave-one-out" }
}

fn rule(fitted: &Fitted) -> String {
    match fitted.stage.select {
        Select::Loo => format!("exact {} error", left_out(fitted)),
        Select::Gcv => "generalised cross-validation".to_owned(),
        Select::Kfold { .. } => format!("{}-fold error", fitted.fit.holdout.groups().len()),
        Select::Test => "test error".to_owned(),
    }
}

/// Sentences that each end in a space, or nothing for the linear kernel.
pub(crate) fn on_sigma(fitted: &Fitted) -> String {
    let tuned = |which: &str| {
        let criterion = match fitted.fit.tuned_by {
            Some(Rule::Likelihood) => "marginal likelihood".to_owned(),
            _ => format!("{} error", left_out(fitted)),
        };
        format!("{which} is tuned on {criterion}. ")
    };
    match &fitted.stage.sigma {
        _ if fitted.fit.sigma.is_none() => String::new(),
        Sigma::Fixed(_) => format!("σ is {}. ", given(fitted.stage.sigma_origin)),
        Sigma::Candidates(values) => {
            format!("σ is the best of {} values by {}. ", values.len(), rule(fitted))
        }
        Sigma::Shared => tuned("One σ for all features"),
        Sigma::PerFeature => tuned("A σ for each feature"),
    }
}

fn on_lambda(fitted: &Fitted) -> String {
    match (&fitted.stage.lambda, fitted.fit.paths[0].points.len()) {
        (Lambda::NormBound(bound), _) => {
            format!("λ is the smallest that keeps ‖θ‖² within {bound}.")
        }
        (Lambda::Values(_), 1) => format!("λ is {}.", given(fitted.stage.lambda_origin)),
        (_, count) => format!("λ is the best of {count} values by {}.", rule(fitted)),
    }
}

fn given(origin: Origin) -> &'static str {
    match origin {
        Origin::Given => "given",
        Origin::TrainingRows => "taken from an earlier stage, which chose it on the training rows",
        Origin::TestRows => "taken from an earlier stage, which chose it on the test rows",
    }
}
