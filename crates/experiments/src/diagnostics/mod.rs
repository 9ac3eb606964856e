//! What `diagnostics = true` adds for any model: scores beside the baselines, effects and the worst
//! rows.

mod effects;
pub mod scores;
mod tables;
mod warnings;
mod worst_rows;

pub use self::effects::Effects;
pub use self::scores::evaluate;
use self::tables::{add_tables, add_test_predictions};
use self::warnings::warnings;
use self::worst_rows::worst_rows;
use crate::error::StageError;
use crate::evaluation::{Assessment, Diagnostics, Effect, Evaluation, Prediction};
use crate::findings::Findings;
use crate::folds::CrossValidation;
use crate::sampling::shown_rows;
use crate::trained::{Judged, Trained};
use crate::unseen::Unseen;
use crate::view::Response;

/// The targets that get a headline and warnings of their own.
pub const HEADLINE_TARGETS: usize = 4;

/// Assesses each target on the `judged` rows, and adds the tables, headlines and warnings.
pub fn assess(
    trained: &Trained,
    judged: Option<&Judged>,
    findings: &mut Findings,
    effects: Vec<Vec<Effect>>,
) -> Result<Vec<Assessment>, StageError> {
    let mut effects = effects.into_iter();
    let assess = |index| {
        let evaluation = judged.and_then(|judged| evaluation(trained, judged, index));
        let effects = effects.next().unwrap_or_default();
        let diagnostics = (judged.filter(|_| evaluation.is_some() && trained.context.diagnostics))
            .map(|judged| diagnose(trained, judged, index, effects));
        Assessment { name: trained.target_name(index).to_owned(), evaluation, diagnostics }
    };
    let targets: Vec<Assessment> = (0..trained.target_count()).map(assess).collect();

    if let Some(judged) = judged {
        add_test_predictions(findings, trained, &judged.model)?;
        findings.unseen = Some(Unseen::of(trained, judged));
    }
    let diagnostics: Vec<_> = targets.iter().flat_map(|target| &target.diagnostics).collect();
    if !diagnostics.is_empty() {
        add_tables(findings, trained, &diagnostics)?;
    }
    for (index, target) in targets.iter().enumerate().take(HEADLINE_TARGETS) {
        if let Some(evaluation) = &target.evaluation {
            add_headlines(findings, trained, index, evaluation);
            findings.notes.extend(warnings(trained, index, evaluation));
        }
    }
    Ok(targets)
}

/// Only the scores of the folds, for a stage that explains one fit. They lead its headlines.
pub fn assess_folds(
    trained: &Trained,
    findings: &mut Findings,
) -> Result<Option<Vec<Assessment>>, StageError> {
    let Some(judged) = CrossValidation::of(trained).and_then(CrossValidation::pooled) else {
        return Ok(None);
    };
    add_test_predictions(findings, trained, &judged.model)?;
    let assess = |index| {
        let evaluation = evaluation(trained, &judged, index);
        if let Some(evaluation) = evaluation.as_ref().filter(|_| index < HEADLINE_TARGETS) {
            add_headlines(findings, trained, index, evaluation);
        }
        Assessment { name: trained.target_name(index).to_owned(), evaluation, diagnostics: None }
    };
    Ok(Some((0..trained.target_count()).map(assess).collect()))
}

fn evaluation(trained: &Trained, judged: &Judged, index: usize) -> Option<Evaluation> {
    let (target, precision) = (&trained.data.encoder.target, trained.judged_precision(index));
    let folds = CrossValidation::of(trained).and_then(|folds| folds.scores(index));
    Some(Evaluation {
        folds: folds.unwrap_or_default(),
        ..evaluate(judged, target, index, precision)?
    })
}

fn diagnose(
    trained: &Trained,
    judged: &Judged,
    target: usize,
    effects: Vec<Effect>,
) -> Diagnostics {
    let Judged { rows, model, .. } = judged;
    let prediction = |row: usize| match rows.classes.as_ref().zip(model.classes.as_ref()) {
        Some((observed, predicted)) => {
            Prediction { observed: observed[row] as f64, predicted: predicted[row] as f64 }
        }
        None => {
            Prediction { observed: rows.y[[row, target]], predicted: model.values[[row, target]] }
        }
    };
    let shown = shown_rows(rows.len(), trained.context.seed);
    Diagnostics {
        response: Response::of(&trained.data.encoder.target, target),
        held_out: shown.into_iter().map(prediction).collect(),
        effects,
        worst_rows: worst_rows(trained, target),
    }
}

fn add_headlines(findings: &mut Findings, trained: &Trained, target: usize, found: &Evaluation) {
    let (measure, name) =
        if trained.classes().is_some() { ("accuracy", "accuracy") } else { ("RMSE", "rmse") };
    let label = format!("{} {measure}", found.on.label());
    findings.headline_of(trained, target, label, &["evaluation", "model", name]);
}
