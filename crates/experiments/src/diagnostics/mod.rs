//! What `diagnostics = true` adds for any model: scores beside the baselines, effects and the worst
//! rows.

pub mod class_scores;
mod coverage;
mod ranked;
pub mod scores;
mod tables;
mod warnings;
mod worst_rows;

use self::ranked::Ranked;
use self::scores::all_scores;
pub use self::scores::evaluate;
use self::tables::{add_tables, add_test_predictions};
use self::warnings::warnings;
use self::worst_rows::worst_rows;
use crate::error::StageError;
use crate::evaluation::{
    Assessment, BareEvaluation, Diagnostics, Evaluation, HeldOut, Prediction, WorstRow,
};
use crate::explanation::{Explanation, explain};
use crate::findings::Findings;
use crate::fitted_model::FittedModel;
use crate::folds::CrossValidation;
use crate::forecast::naive::NaiveScores;
use crate::kind::Kind;
use crate::numbers::Real;
use crate::sampling::shown_rows;
use crate::trained::{Judged, Trained};
use crate::unseen::Unseen;
use crate::view::Response;

/// The targets that get a headline and warnings of their own.
pub const HEADLINE_TARGETS: usize = 4;
/// The classes that get curves.
const DRAWN_CLASSES: usize = 7;

/// Assesses each target on the `judged` rows, and adds the tables, headlines and warnings.
pub fn assess(
    trained: &Trained,
    judged: Option<&Judged>,
    findings: &mut Findings,
) -> Result<Vec<Assessment>, StageError> {
    let diagnosed = judged.filter(|judged| trained.context.diagnostics && judged.linear.is_some());
    let mut explanations =
        diagnosed.map(|_| explain(trained, findings)).transpose()?.into_iter().flatten();
    let mut worst = diagnosed.into_iter().flat_map(|judged| worst_rows(trained, judged));
    let assess = |index| {
        let evaluation = judged.and_then(|judged| evaluation(trained, judged, index));
        // A path has errors of its own to show, but only an accuracy for classes.
        let is_wanted = trained.stage.kind == Kind::Fit || trained.classes().is_some();
        let bare = judged.filter(|_| evaluation.is_none() && is_wanted);
        let bare = bare.map(|judged @ Judged { on, rows, model, constant, .. }| BareEvaluation {
            naive: NaiveScores::of(judged, index, trained.precisions[index]),
            on: *on,
            model: all_scores(rows, model, index, trained.precisions[index]),
            constant: all_scores(rows, constant, index, trained.precisions[index]),
        });
        let diagnostics = diagnosed.zip(explanations.next()).map(|(judged, explanation)| {
            diagnose(trained, judged, index, explanation, worst.next().unwrap_or_default())
        });
        Assessment { name: trained.target_name(index).to_owned(), evaluation, bare, diagnostics }
    };
    let targets: Vec<Assessment> = (0..trained.target_count()).map(assess).collect();

    if let Some(judged) = judged {
        add_test_predictions(findings, trained, &judged.model)?;
        findings.unseen = Unseen::of(trained, judged);
    }
    let diagnostics: Vec<_> = targets.iter().flat_map(|target| &target.diagnostics).collect();
    if !diagnostics.is_empty() {
        add_tables(findings, trained, &diagnostics)?;
    }
    for (index, target) in targets.iter().enumerate().take(HEADLINE_TARGETS) {
        if let Some(evaluation) = &target.evaluation {
            add_headlines(findings, trained, index, evaluation.on);
            findings.notes.extend(warnings(trained, index, evaluation));
        } else if let Some(bare) = &target.bare {
            add_headlines(findings, trained, index, bare.on);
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
            add_headlines(findings, trained, index, evaluation.on);
        }
        let name = trained.target_name(index).to_owned();
        Assessment { name, evaluation, bare: None, diagnostics: None }
    };
    Ok(Some((0..trained.target_count()).map(assess).collect()))
}

fn evaluation(trained: &Trained, judged: &Judged, index: usize) -> Option<Evaluation> {
    let (target, precision) = (&trained.data.encoder.target, trained.judged_precision(index));
    let folds = CrossValidation::of(trained).and_then(|folds| folds.scores(index));
    Some(Evaluation {
        folds: folds.unwrap_or_default(),
        threshold: trained.model.calibration.threshold.map(Real::exact),
        ..evaluate(judged, target, index, precision)?
    })
}

fn diagnose(
    trained: &Trained,
    judged: &Judged,
    target: usize,
    explanation: Explanation,
    [worst_rows, hardest]: [Vec<WorstRow>; 2],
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
    let classes = trained.classes().filter(|_| trained.context.figures).map_or(0, <[_]>::len);
    let drawn = (0..classes.min(DRAWN_CLASSES))
        .filter(|&class| model.positive.is_none_or(|positive| class == positive));
    let shown = shown_rows(rows.len(), trained.context.seed);
    Diagnostics {
        response: Response::of(&trained.data.encoder.target, target),
        held_out: shown.into_iter().map(prediction).collect(),
        explanation,
        worst_rows,
        hardest,
        curves: drawn.filter_map(|class| Some(Ranked::new(rows, model, class)?.curves())).collect(),
    }
}

/// Classes lead with the log loss, since a rare class can hide in an accuracy.
fn add_headlines(findings: &mut Findings, trained: &Trained, target: usize, on: HeldOut) {
    let mut add = |label: String, whose: &str, score: &str| {
        findings.headline_of(trained, target, label, &["evaluation", whose, score]);
    };
    let (on, is_alone) = (on.label(), trained.target_count() == 1);
    if trained.classes().is_some() {
        add(format!("{on} log loss"), "model", "log_loss");
        add("a constant's".to_owned(), "constant", "log_loss");
        add("balanced accuracy".to_owned(), "model", "balanced_accuracy");
    } else {
        add(format!("{on} RMSE"), "model", "rmse");
        if is_alone
            && trained.stage.kind == Kind::Fit
            && !matches!(trained.model.fitted, FittedModel::Series(_))
        {
            add("a constant's".to_owned(), "constant", "rmse");
            add("R²".to_owned(), "model", "r2");
        }
    }
}
