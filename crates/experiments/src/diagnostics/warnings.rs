//! What the scores say against a fit, for a reader who would see only its headline.

use ridgebook_core::Kernel;

use crate::evaluation::{Evaluation, Scores};
use crate::kind::Kind;
use crate::trained::Trained;

pub fn warnings(trained: &Trained, target: usize, evaluation: &Evaluation) -> Vec<String> {
    let of = if trained.target_count() > 1 {
        format!(" of {}", trained.target_name(target))
    } else {
        String::new()
    };
    let mut notes = Vec::new();
    let noise = trained.precisions[target].noise(0.0);
    let is_clearly_better = |scores: &Scores| {
        let ([own, own_se], [other, other_se]) = (error(&evaluation.model), error(scores));
        own - other > 2.0 * own_se.hypot(other_se) + noise
    };
    let is_linear = trained.stage.kind == Kind::Ridge || trained.stage.kernel == Kernel::Linear;
    let linear = (!is_linear).then_some(("Linear ridge", &evaluation.linear));
    let mut baselines = linear.into_iter().chain([("A constant", &evaluation.constant)]);
    if let Some((name, _)) = baselines.find(|(_, scores)| is_clearly_better(scores)) {
        notes.push(format!("{name} has a clearly lower {} error{of}.", evaluation.on.label()));
    }
    let Some(test) = &trained.data.test else { return notes };
    // Three standard errors below 95%, and no small miss however many the rows.
    let least = 0.95 - (3.0 * (0.95 * 0.05 / test.len() as f64).sqrt()).max(0.05);
    if let Some(coverage) = evaluation.coverage.filter(|coverage| coverage.value < least) {
        let percent = 100.0 * coverage.value;
        notes.push(format!("The 95% intervals{of} cover only {percent:.0}% of the test rows."));
    }
    let outside =
        test.x.rows().into_iter().filter(|x| trained.data.encoder.extrapolated(&x.to_vec()));
    if let Some(last) = notes.last_mut()
        && 2 * outside.count() > test.len()
    {
        *last += " Most test rows lie outside the training range.";
    }
    notes
}

/// The RMSE or the share of wrong classes, and its standard error.
fn error(scores: &Scores) -> [f64; 2] {
    match scores {
        Scores::Regression { rmse, .. } => [rmse.value.value, rmse.standard_error.value],
        Scores::Classes { accuracy } => [1.0 - accuracy.value.value, accuracy.standard_error.value],
    }
}
