//! The best model for a table: how good it is, and what it has learnt.

use ridgebook_experiments::evaluation::Assessment;
use ridgebook_experiments::paired::Standing;
use ridgebook_experiments::stages::fit::{BestFit, FitPicture};

use crate::diagnostics;
use crate::draft::Draft;
use crate::fit_figure::FitFigure;
use crate::format::{counted, estimate};
use crate::section::{Block, Caption, TextTable};
use crate::targets::{DRAWN_TARGETS, LISTED_TARGETS, ShownTarget};

pub(super) fn write(draft: &mut Draft, fit: &BestFit) {
    const SUBJECT: &str = "A model learnt from the table";
    let targets = &fit.targets.0;
    if let [only] = &targets[..] {
        draft.open(SUBJECT, opening(only));
    } else {
        draft.open(SUBJECT, format!("The model predicts {}.", counted(targets.len(), "target")));
        overview(draft, targets);
    }
    for (index, target) in targets.iter().enumerate().take(DRAWN_TARGETS) {
        let shown = ShownTarget { index, name: &target.name, is_linear: false };
        if targets.len() > 1 {
            draft.add(shown.heading());
            draft.add(Block::Text(opening(target)));
        }
        let picture = fit.picture.as_ref().filter(|_| index == 0);
        let (whole, slice): (Vec<_>, Vec<_>) =
            picture.into_iter().partition(|picture| picture.view.held.is_none());
        whole.into_iter().for_each(|picture| draw(draft, picture, target));
        if let (Some(evaluation), Some(found)) = (&target.evaluation, &target.diagnostics) {
            diagnostics::write(draft, &shown, evaluation, found);
        }
        slice.into_iter().for_each(|picture| draw(draft, picture, target));
    }
}

/// A slice through many features is drawn only where it shows the fit.
fn draw(draft: &mut Draft, FitPicture { view, field, interval }: &FitPicture, target: &Assessment) {
    let figure = FitFigure { view, field, interval: interval.as_deref() };
    if figure.is_fair(target.evaluation.as_ref()) {
        figure.write(draft, "The model over its rows", "");
    }
}

/// A paragraph to a line.
fn opening(Assessment { name, evaluation, diagnostics: found, .. }: &Assessment) -> String {
    let Some(evaluation) = evaluation else {
        return format!(
            "The model predicts {name}. With diagnostics on, this page tells how well."
        );
    };
    let label = found.as_ref().map_or(name.as_str(), |found| diagnostics::label(&found.response));
    let mut paragraphs = diagnostics::in_plain_words(evaluation, label).to_vec();
    // Of many useless features, some look important by chance.
    let has_learnt = evaluation.gain_over_constant.standing() == Standing::Better;
    paragraphs.extend(
        found
            .iter()
            .filter(|_| has_learnt)
            .flat_map(|found| diagnostics::importance::leading(&found.explanation)),
    );
    paragraphs.join("\n")
}

fn overview(draft: &mut Draft, targets: &[Assessment]) {
    let row = |target: &Assessment| {
        let found = target.evaluation.as_ref()?;
        let errors = [found.model, found.constant].map(|scores| estimate(scores.error()));
        Some([[target.name.clone(), found.verdict.label().to_owned()], errors].concat())
    };
    let rows: Vec<_> = targets.iter().filter_map(row).collect();
    if !rows.is_empty() {
        let text =
            format!("Held-out errors. Up to {DRAWN_TARGETS} targets are shown in full below.");
        let header = ["Target", "Against a line", "RMSE", "A constant's"];
        let caption = Caption::new("The targets", text);
        let table = TextTable::at_most(LISTED_TARGETS, caption, header, rows.into_iter());
        draft.table(TextTable { word_columns: 2, ..table });
    }
}
