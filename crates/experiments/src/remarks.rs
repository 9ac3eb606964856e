//! What the user should know about a fit before trusting it.

use ridgebook_core::Moments;
use ridgebook_data::{Feature, FeatureKind};

use crate::fitted::Fitted;
use crate::sampling::shown_rows;
use crate::settings::{Lambda, Origin, Sigma};

/// The most remarks of one kind.
const MOST: usize = 5;

pub const TUNED_ON_THE_SAME_ROWS: &str = "The held-out rows also tuned the fit, so its error is optimistic. Set `cv` for an honest one, or `time` if the rows are a series.";

/// What holds whatever a stage makes of the fit.
pub fn on_the_fit(fitted: &Fitted) -> Vec<String> {
    let mut notes = Vec::new();
    if fitted.fit.model.approximate {
        let centres = fitted.fit.solutions.factorization.centres().unwrap_or(fitted.stage.centers);
        let cause =
            if centres < fitted.stage.centers { " A larger `memory` allows more." } else { "" };
        notes
            .push(format!("The fit is approximate: Nyström, on at most {centres} centres.{cause}"));
    }
    notes.extend(on_sigma(fitted));
    if fitted
        .fit
        .paths
        .iter()
        .flat_map(|path| &path.points)
        .any(|point| point.held_out_mse.is_none())
    {
        notes.push("At the smallest λ, rounding decides a refit, so the held-out error is undefined there.".to_owned());
    }
    notes
}

/// For a stage whose result is the choice of λ.
pub fn on_lambda(fitted: &Fitted) -> Vec<String> {
    let (Lambda::Values(values), Origin::Given) =
        (&fitted.stage.lambda, fitted.stage.lambda_origin)
    else {
        return Vec::new();
    };
    let paths = &fitted.fit.paths;
    let note = |target: usize| {
        let name = if paths.len() > 1 {
            format!("λ for {}", fitted.target_name(target))
        } else {
            "λ".to_owned()
        };
        on_edge(&name, paths[target].point().lambda, values)
    };
    (0..paths.len()).filter_map(note).take(MOST).collect()
}

/// For a stage that reports how well the fit predicts.
pub fn on_the_error(fitted: &Fitted) -> Option<String> {
    let (train, is_inherited) = (&fitted.data.train, fitted.stage.sigma_origin != Origin::Given);
    let note = match &fitted.data.test {
        Some(test) if test.x == train.x && test.y == train.y => {
            Some("The test rows are the training rows, so the test error is a training error.")
        }
        Some(_) => (fitted.trained.saw_test_rows)
            .then_some("The test rows chose the fit, so its test error is optimistic."),
        None if fitted.data.folds.is_some() => None,
        None if fitted.fit.tuned_by.is_none() && !is_inherited => None,
        None => Some(TUNED_ON_THE_SAME_ROWS),
    };
    note.map(str::to_owned)
}

/// For a stage that explains one fit.
pub fn on_other_targets(fitted: &Fitted) -> Option<String> {
    (fitted.fit.paths.len() > 1)
        .then(|| format!("This stage shows the first target, {}.", fitted.target_name(0)))
}

fn on_sigma(fitted: &Fitted) -> Vec<String> {
    let Some(sigmas) = &fitted.fit.sigma else { return Vec::new() };
    match &fitted.stage.sigma {
        Sigma::Candidates(values) => Vec::from_iter(on_edge("σ", sigmas[0], values)),
        _ if !fitted.kernel.is_stationary() => Vec::new(),
        Sigma::Fixed(_) if fitted.stage.sigma_origin == Origin::Given => {
            Vec::from_iter(on_scale(fitted))
        }
        Sigma::Fixed(_) => Vec::new(),
        Sigma::Shared | Sigma::PerFeature => {
            let rows = shown_rows(fitted.data.train.len(), fitted.context.seed);
            let features = fitted.data.encoder.features.iter();
            let numbers = features.filter(|feature| feature.kind == FeatureKind::Number);
            numbers.filter_map(|feature| on_skew(fitted, feature, &rows)).take(MOST).collect()
        }
    }
}

/// A σ so small that every row stands alone, or so large that all look the same.
fn on_scale(fitted: &Fitted) -> Option<String> {
    let train = &fitted.data.train;
    let moments = Moments::of(train.x.view(), train.weights.as_deref());
    let (relation, factor) = match fitted.predictor().kernel().spread(&moments, 0..train.x.ncols())
    {
        spread @ 15.0.. => ("smaller", spread),
        spread @ 1e-300..0.02 => ("larger", spread.recip()),
        _ => return None,
    };
    let factor: f64 = format!("{factor:.1e}").parse().ok()?;
    Some(format!(
        "σ is about {factor} times {relation} than the spread of the features. `sigma = \"per_feature\"` tunes it."
    ))
}

/// No one bandwidth suits a feature whose values crowd into a sliver of its spread.
fn on_skew(fitted: &Fitted, feature: &Feature, rows: &[usize]) -> Option<String> {
    let median =
        |mut values: Vec<f64>| *values.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1;
    let values = || rows.iter().map(|&row| fitted.data.train.x[[row, feature.columns.start]]);
    let centre = median(values().collect());
    let deviation = median(values().map(|value| (value - centre).abs()).collect());
    (deviation > 0.0 && deviation < 0.02 * feature.std_dev).then(|| format!(
        "Half the values of {:?} crowd into a sliver of its range. Its logarithm may fit better; if an extreme stands for a blank, list it in `na`.",
        feature.name
    ))
}

/// Nothing lies beyond 0, so that edge needs no remark.
fn on_edge(name: &str, chosen: f64, values: &[f64]) -> Option<String> {
    let side = match (
        values.iter().any(|&value| value < chosen),
        values.iter().any(|&value| value > chosen),
    ) {
        (false, true) if chosen > 0.0 => "smaller",
        (true, false) => "larger",
        _ => return None,
    };
    Some(format!("The best {name} is on the edge of its grid; a {side} one may do better."))
}
