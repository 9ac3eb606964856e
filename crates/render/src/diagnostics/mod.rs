//! Understanding a fit: its scores, its held-out predictions and each feature's effect.

mod channels;
mod confusion;
mod effects;
mod folds;
pub(crate) mod importance;
mod interactions;
mod predictions;
mod probabilities;
mod scores;
mod verdict;
mod worst_rows;

use ridgebook_experiments::evaluation::{Diagnostics, Evaluation};
use ridgebook_experiments::view::Response;

pub(crate) use self::scores::measures;
pub(crate) use self::verdict::{in_plain_words, verdict};
use crate::draft::Draft;
use crate::targets::ShownTarget;

/// With fewer rows there is no pattern to see, and the scores say it all.
const FEWEST_ROWS: usize = 5;

pub(crate) fn write(
    draft: &mut Draft,
    target: &ShownTarget,
    evaluation: &Evaluation,
    found: &Diagnostics,
) {
    let has_pattern = evaluation.rows.max(found.worst_rows.len()) >= FEWEST_ROWS;
    match &evaluation.confusion {
        _ if !has_pattern => return scores::write(draft, evaluation, target.is_linear),
        Some(counts) => confusion::write(draft, evaluation, label(&found.response), counts),
        None => predictions::write(draft, target, evaluation.on, found),
    }
    scores::write(draft, evaluation, target.is_linear);
    probabilities::write(draft, found);
    folds::write(draft, target, evaluation);
    for write in [importance::write, effects::write, interactions::write] {
        write(draft, target, &found.explanation, &found.response);
    }
    worst_rows::write(draft, found);
}

/// The target's name, or its label from the config.
pub(crate) fn label(response: &Response) -> &str {
    let (Response::Quantity { label } | Response::Classes { label, .. }) = response;
    label
}
