//! What the scores say against a model, and what to try, for a reader who would see only its headline.

use ridgebook_core::{Bounds, Kernel};

use crate::evaluation::{Evaluation, Scores};
use crate::kind::Kind;
use crate::paired::Standing;
use crate::remarks::TUNED_ON_THE_SAME_ROWS;
use crate::trained::Trained;

/// On fewer rows no model is clearly better than another.
const FEWEST_ROWS: usize = 10;

pub fn warnings(trained: &Trained, target: usize, evaluation: &Evaluation) -> Vec<String> {
    let of = match trained.target_count() {
        1 => String::new(),
        _ => format!(" of {}", trained.target_name(target)),
    };
    // A forecast has other baselines, and is meant to leave the training range.
    let is_table = evaluation.naive.is_none();
    let notes =
        [on_baselines(trained, evaluation, &of).filter(|_| is_table), on_coverage(evaluation, &of)];
    let mut notes: Vec<String> = notes.into_iter().flatten().collect();
    if let (Some(last), Some(test), true) = (notes.last_mut(), &trained.data.test, is_table) {
        let outside =
            test.x.rows().into_iter().filter(|x| trained.data.encoder.extrapolated(&x.to_vec()));
        if 2 * outside.count() > test.len() {
            *last += " Most test rows lie outside the training range.";
        }
    }
    notes.extend(on_bounds(trained, target, &of).into_iter().chain(on_misses(evaluation)));
    if trained.stage.kind == Kind::Fit && evaluation.optimistic && target == 0 {
        notes.push(TUNED_ON_THE_SAME_ROWS.to_owned());
    }
    if trained.classes().is_some() && trained.left_out.is_none() {
        notes.push(
            "No row can be left out of this fit, so its probabilities are not calibrated.".into(),
        );
    }
    notes
}

fn on_baselines(trained: &Trained, evaluation: &Evaluation, of: &str) -> Option<String> {
    let (stage, are_classes) = (trained.stage, trained.classes().is_some());
    let error = format!("{} error{of}", evaluation.on.label());
    let is_linear = stage.kind == Kind::Ridge || stage.kernel == Kernel::Linear;
    let further = match stage.kind {
        Kind::Fit => "Try more rows or other features, and look for mistakes in worst_rows.csv.",
        _ => "Try `kind = \"fit\"`, more rows or other features.",
    };
    let (line, simpler) = match are_classes {
        true => {
            ("Logistic regression", "Curves show no gain here; try more rows or other features.")
        }
        false => ("Linear ridge", "Try `kind = \"ridge\"`, which is also simpler to report."),
    };
    let baselines = [
        ("A constant", evaluation.gain_over_constant.standing(), further),
        (line, evaluation.gain_over_linear.standing(), simpler),
    ];
    // A line need not beat a line.
    let baselines = &baselines[..if is_linear { 1 } else { 2 }];
    if let Some((name, _, advice)) = baselines.iter().rfind(|each| each.1 == Standing::Worse) {
        return Some(format!("{name} has a clearly lower {error}. {advice}"));
    }
    let spread = evaluation.constant.error().value;
    if evaluation.rows < FEWEST_ROWS || spread.value <= spread.noise {
        return None;
    }
    let (name, _, advice) = baselines.iter().find(|each| each.1 != Standing::Better)?;
    Some(format!(
        "By its {error}, the model is not clearly better than {}. {advice}",
        name.to_lowercase()
    ))
}

fn on_coverage(Evaluation { coverage, rows, on, .. }: &Evaluation, of: &str) -> Option<String> {
    // Three standard errors below 95%, and no small miss however many the rows.
    let least = 0.95 - (3.0 * (0.95 * 0.05 / *rows as f64).sqrt()).max(0.05);
    let percent = 100.0 * coverage.filter(|coverage| coverage.value.value < least)?.value.value;
    Some(format!("The 95% intervals{of} cover only {percent:.0}% of the {} rows.", on.label()))
}

fn on_bounds(trained: &Trained, target: usize, of: &str) -> Option<String> {
    let test = trained.data.test.as_ref()?;
    let bounds: &Bounds = trained.model.calibration.bounds.get(target)?;
    let row = test.y.column(target).iter().position(|&value| bounds.hold(value) != value)?;
    Some(format!(
        "The test row on line {} is outside the bounds{of}. Correct it, or set `bounds` to hold it.",
        test.lines[row]
    ))
}

/// The likelier class is seldom a rare one, however good the probabilities.
fn on_misses(evaluation: &Evaluation) -> Option<String> {
    let Scores::Classes { sensitivity: Some(found), .. } = evaluation.model else { return None };
    let (positive, percent) = (evaluation.positive.as_ref()?, 100.0 * (1.0 - found.value.value));
    (percent > 50.0 && evaluation.threshold.is_none()).then(|| format!(
        "The predictions miss {percent:.0}% of the class {positive:?}. Use its probability, or set `threshold = {{ sensitivity = 0.9 }}` and accept more false alarms."
    ))
}
