//! Understanding a fit: its scores, its held-out predictions and each feature's effect.

mod confusion;
mod effects;
mod folds;
mod predictions;
mod worst_rows;

use ridgebook_experiments::evaluation::{Diagnostics, Evaluation, Scores};
use ridgebook_experiments::view::Response;

use crate::draft::Draft;
use crate::format::{self, UNDEFINED, estimate};
use crate::section::{Caption, TextTable};
use crate::targets::ShownTarget;

/// With fewer rows there is no pattern to see, and the scores say it all.
const FEWEST_ROWS: usize = 5;

pub(crate) fn write(
    draft: &mut Draft,
    target: &ShownTarget,
    evaluation: &Evaluation,
    found: &Diagnostics,
) {
    draft.table(scores(evaluation, target.is_linear));
    if found.held_out.len().max(found.worst_rows.len()) < FEWEST_ROWS {
        return;
    }
    match &evaluation.confusion {
        Some(counts) => confusion::write(draft, evaluation.on, label(&found.response), counts),
        None => predictions::write(draft, target, evaluation.on, found),
    }
    folds::write(draft, target, evaluation);
    effects::write(draft, target, found);
    worst_rows::write(draft, target, found);
}

/// One or two sentences on how the fit compares with the baselines that are simpler than it.
pub(crate) fn verdict(evaluation: &Evaluation, is_linear: bool) -> String {
    let [model, linear, constant] = contenders(evaluation).map(|(_, scores)| match scores {
        Scores::Regression { rmse: score, .. } | Scores::Classes { accuracy: score } => {
            format::real(score.value, 3)
        }
    });
    let (on, measure) = (evaluation.on.label(), measures(&evaluation.model)[0].0);
    let caveat = if evaluation.optimistic {
        " These rows also tuned the fit, so this is optimistic."
    } else {
        ""
    };
    let linear =
        if is_linear { String::new() } else { format!("{linear} for a linear baseline and ") };
    format!("Its {on} {measure} is {model}, against {linear}{constant} for a constant.{caveat}")
}

fn contenders(evaluation: &Evaluation) -> [(&'static str, &Scores); 3] {
    let Evaluation { model, linear, constant, .. } = evaluation;
    [("This fit", model), ("Linear ridge", linear), ("Constant", constant)]
}

fn measures(scores: &Scores) -> Vec<(&'static str, String)> {
    match scores {
        Scores::Regression { rmse, mae, r2 } => vec![
            ("RMSE", estimate(*rmse)),
            ("MAE", estimate(*mae)),
            ("R²", r2.map_or(UNDEFINED.to_owned(), estimate)),
        ],
        Scores::Classes { accuracy } => vec![("accuracy", estimate(*accuracy))],
    }
}

fn scores(evaluation: &Evaluation, is_linear: bool) -> TextTable {
    let mut text =
        "Each score stands with its standard error, and all are on the same rows.".to_owned();
    if is_linear {
        text += " The linear ridge baseline has the default settings, and chooses its own λ.";
    }
    if let Some(coverage) = evaluation.coverage {
        text += &format!(
            " The 95% prediction intervals hold {} of the test rows.",
            format::real(coverage, 3)
        );
    }
    let title = format!("{} scores", format::capitalised(evaluation.on.label()));
    let header = measures(&evaluation.model).into_iter().map(|(name, _)| name);
    let rows = contenders(evaluation).map(|(name, scores)| {
        let cells = measures(scores).into_iter().map(|(_, cell)| cell);
        std::iter::once(name.to_owned()).chain(cells).collect()
    });
    TextTable::new(
        Caption::new(title, text),
        ["Model"].into_iter().chain(header).map(format::capitalised),
        rows.into_iter(),
    )
}

/// The target's name, or its label from the config.
fn label(response: &Response) -> &str {
    let (Response::Quantity { label } | Response::Classes { label, .. }) = response;
    label
}
