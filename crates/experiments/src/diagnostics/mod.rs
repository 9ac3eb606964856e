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
use crate::sampling::shown_rows;
use crate::trained::{Judged, Trained};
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
    let (target, mut effects) = (&trained.data.encoder.target, effects.into_iter());
    let assess = |(index, &precision)| {
        let evaluation = judged.and_then(|judged| evaluate(judged, target, index, precision));
        let effects = effects.next().unwrap_or_default();
        let diagnostics = (judged.filter(|_| evaluation.is_some()))
            .map(|judged| diagnose(trained, judged, index, effects));
        Assessment { name: trained.target_name(index).to_owned(), evaluation, diagnostics }
    };
    let targets: Vec<Assessment> = trained.precisions.iter().enumerate().map(assess).collect();

    if let Some(judged) = judged {
        add_test_predictions(findings, trained, &judged.model)?;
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
