//! The table of a model's scores beside the baselines', and that of its intervals.

use ridgebook_experiments::evaluation::{Evaluation, Scores};
use ridgebook_experiments::numbers::Estimate;

use super::verdict::{adjective, line_name};
use crate::draft::Draft;
use crate::format::{self, UNDEFINED, capitalised, estimate};
use crate::section::{Caption, TextTable};

pub(super) fn write(draft: &mut Draft, evaluation: &Evaluation, is_linear: bool) {
    draft.table(scores(evaluation, is_linear));
    if let (Some(overall), Some(fifths)) = (evaluation.coverage, &evaluation.coverage_by_fifth) {
        let text = format!(
            "The share of the rows inside their 95% interval, in each fifth by prediction. Over all \
             rows it is {}.",
            estimate(overall)
        );
        let row = fifths.iter().map(|&share| format::real(share, 3)).collect();
        let header = ["Lowest", "2nd", "3rd", "4th", "Highest"];
        let table = TextTable::new(Caption::new("Coverage", text), header, [row].into_iter());
        draft.table(TextTable { word_columns: 0, ..table });
    }
}

pub(crate) fn measures(scores: &Scores) -> Vec<(&'static str, Option<Estimate>)> {
    match *scores {
        Scores::Regression { rmse, mae, r2 } => {
            vec![("RMSE", Some(rmse)), ("MAE", Some(mae)), ("R²", r2)]
        }
        Scores::Classes {
            log_loss,
            brier,
            balanced_accuracy,
            accuracy,
            auc,
            average_precision,
            sensitivity,
            specificity,
        } => vec![
            ("Log loss", Some(log_loss)),
            ("Brier score", Some(brier)),
            ("Balanced accuracy", Some(balanced_accuracy)),
            ("Accuracy", Some(accuracy)),
            ("AUC", auc),
            ("Average precision", average_precision),
            ("Sensitivity", sensitivity),
            ("Specificity", specificity),
        ],
    }
}

fn scores(evaluation: &Evaluation, is_linear: bool) -> TextTable {
    let Evaluation { model, linear, constant, positive, threshold, .. } = evaluation;
    let mut text = "Each stands with its standard error, and all are on the same rows. ".to_owned();
    text += match model {
        Scores::Regression { .. } if is_linear => {
            "The linear ridge baseline has the default settings, and chooses its own λ."
        }
        Scores::Regression { .. } => {
            "RMSE and MAE are typical errors, and R² is the share of the variance that is explained."
        }
        Scores::Classes { .. } => {
            "Log loss and the Brier score judge the probabilities, and lower is better. Balanced \
             accuracy is the mean share of each class that is found."
        }
    };
    if let Some(positive) = positive {
        text +=
            &format!(" Sensitivity is that share for “{positive}”, and specificity for the rest.");
    }
    if let Some(threshold) = threshold {
        let threshold = format::real(*threshold, 4);
        text += &format!(" A row is called positive from a probability of {threshold}.");
    }
    let repeats = evaluation.naive.iter().flat_map(|own| {
        [("Last value", Some(&own.last_value)), ("Last season", own.last_season.as_ref())]
    });
    let others = [(line_name(model), Some(linear)), ("Constant", Some(constant))];
    let contenders = [("This model", Some(model))].into_iter().chain(repeats).chain(others);
    let (names, all): (Vec<_>, Vec<_>) =
        contenders.filter_map(|(name, scores)| Some((name, measures(scores?)))).unzip();
    let row = |at: usize| {
        let cells = all.iter().map(|own| own[at].1.map_or(UNDEFINED.to_owned(), estimate));
        [all[0][at].0.to_owned()].into_iter().chain(cells).collect()
    };
    let rows: Vec<_> = (0..all[0].len()).filter(|&at| all[0][at].1.is_some()).map(row).collect();
    TextTable::new(
        Caption::new(format!("Scores on the {} rows", adjective(evaluation.on)), text),
        ["Score"].into_iter().chain(names).map(capitalised),
        rows.into_iter(),
    )
}
