//! Linear ridge: the objective's two terms, and the coefficients.

mod objective;
mod solutions;

use ridgebook_experiments::stages::ridge::Ridge;

use self::solutions::CoefficientPath;
use crate::draft::Draft;
use crate::format::significant;
use crate::targets::{self, ShownPath};

pub(super) fn write(draft: &mut Draft, ridge: &Ridge) {
    let targets = ShownPath::all(&ridge.targets, true);
    let mut summary = targets::summary(&targets);
    let first = CoefficientPath::of(targets[0].path);
    if targets.len() == 1 && first.has_few_coefficients() {
        summary = format!("{} {summary}", first.sentence());
        draft.section.headlines = first.headlines();
    }
    draft.open("Linear ridge regression", summary);
    targets::write(draft, &targets, !first.has_few_coefficients(), |draft, target| {
        if let Some(picture) = ridge.pictures.get(target.shown.index) {
            let caption = objective::caption(picture);
            draft.figure(&target.shown.file("objective"), caption, || objective::draw(picture));
        }
        draft.table(CoefficientPath::of(target.path).table());
    });
}

/// Enough digits to show the pull of a weak penalty, as in 0.019998 for 0.02.
const DIGITS: i32 = 5;

fn precise(value: f64) -> String {
    significant(value, DIGITS)
}
