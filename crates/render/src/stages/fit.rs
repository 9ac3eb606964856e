//! The best model for a table: how good it is, and what it has learnt.

use ridgebook_experiments::stages::fit::BestFit;

use crate::diagnostics;
use crate::draft::Draft;
use crate::targets::{DRAWN_TARGETS, ShownTarget};

pub(super) fn write(draft: &mut Draft, fit: &BestFit) {
    let targets = &fit.targets.0;
    let verdict = targets[0].evaluation.as_ref().map(|found| diagnostics::verdict(found, false));
    draft.open("A model learnt from the table", verdict.unwrap_or_default());
    for (index, target) in targets.iter().enumerate().take(DRAWN_TARGETS) {
        let shown = ShownTarget { index, name: &target.name, is_linear: false };
        if targets.len() > 1 {
            draft.add(shown.heading());
        }
        if let (Some(evaluation), Some(found)) = (&target.evaluation, &target.diagnostics) {
            diagnostics::write(draft, &shown, evaluation, found);
        }
    }
}
