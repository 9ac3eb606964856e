//! How good a model is, in sentences.

use ridgebook_experiments::evaluation::{Evaluation, HeldOut, Scores};
use ridgebook_experiments::numbers::{Estimate, Real};

use crate::format::{self, estimate, grouped, percent};

pub(super) fn line_name(scores: &Scores) -> &'static str {
    match scores {
        Scores::Regression { .. } => "linear ridge",
        Scores::Classes { .. } => "logistic regression",
    }
}

/// The word before "rows" or "predictions".
pub(super) fn adjective(on: HeldOut) -> &'static str {
    match on {
        HeldOut::Test => "test",
        HeldOut::Cv => "cross-validated",
        HeldOut::Forward => "forecast",
        _ => "left-out",
    }
}

fn short(score: Estimate) -> String {
    format::real(score.value, 3)
}

fn caveat(evaluation: &Evaluation) -> &'static str {
    if evaluation.optimistic {
        " These rows also tuned the fit, so this is optimistic."
    } else {
        ""
    }
}

/// One or two sentences on how the fit compares with the baselines that are simpler than it.
pub(crate) fn verdict(evaluation: &Evaluation, is_linear: bool) -> String {
    let Evaluation { on, model, linear, constant, .. } = evaluation;
    let (on, measure) = (on.label(), model.error_names().0);
    let [model, linear, constant] = [model, linear, constant].map(|scores| short(scores.error()));
    let linear =
        if is_linear { String::new() } else { format!("{linear} for a linear baseline and ") };
    let caveat = caveat(evaluation);
    format!("Its {on} {measure} is {model}, against {linear}{constant} for a constant.{caveat}")
}

/// Two paragraphs for a reader who knows no method: how good the model is, and whether it beats a line.
pub(crate) fn in_plain_words(evaluation: &Evaluation, label: &str) -> [String; 2] {
    let Evaluation { model, linear, gain_over_linear: gain, .. } = evaluation;
    let rows = format!("On {} {} rows", grouped(evaluation.rows), adjective(evaluation.on));
    let quality = format!("{rows}, {}{}", quality(evaluation, label), caveat(evaluation));
    let size = gain.estimate.value;
    let against_the_line = format!(
        "The model {} a straight line ({}), whose {} is {}. Row by row, the model's is {} by {}.",
        gain.standing().between(),
        line_name(model),
        model.error_names().0,
        short(linear.error()),
        if size.value < 0.0 { "higher" } else { "lower" },
        estimate(Estimate { value: Real { value: size.value.abs(), ..size }, ..gain.estimate }),
    );
    [quality, against_the_line]
}

fn quality(evaluation: &Evaluation, label: &str) -> String {
    let (model, constant) = (&evaluation.model, &evaluation.constant);
    let [error, guess] = [model, constant].map(|scores| short(scores.error()));
    match *model {
        Scores::Regression { r2, .. } => {
            let mut text = format!(
                "predictions of {label} are typically off by {error} (RMSE), against {guess} for \
                 always guessing the mean."
            );
            text += &match r2.map(|r2| r2.value.value) {
                Some(share @ 0.0005..0.9995) => {
                    format!(" The model explains {} of the variance.", percent(share))
                }
                Some(0.9995..) => " The model explains practically all of the variance.".to_owned(),
                Some(_) => " The model explains none of the variance.".to_owned(),
                None => String::new(),
            };
            let held = |share| format!(" Its 95% intervals hold {} of these rows.", short(share));
            text + &evaluation.coverage.map(held).unwrap_or_default()
        }
        Scores::Classes { accuracy, balanced_accuracy, sensitivity, specificity, .. } => {
            let found = match (&evaluation.positive, sensitivity, specificity) {
                (Some(positive), Some(found), Some(spared)) => format!(
                    "the model finds {} of those whose {label} is “{positive}”, and wrongly calls {} \
                     of the others.",
                    short(found),
                    percent(1.0 - spared.value.value)
                ),
                _ => format!(
                    "the model gets {label} right for {}, or {} if every class counts alike.",
                    short(accuracy),
                    short(balanced_accuracy)
                ),
            };
            format!(
                "{found} Its probabilities have a log loss of {error}, where lower is better and \
                 always guessing the classes' shares has {guess}."
            )
        }
    }
}
