//! Held-out predictions against what was observed, and their residuals.

use ridgebook_experiments::evaluation::{Diagnostics, HeldOut, Prediction};

use super::verdict::adjective;
use crate::canvas::{Drawing, Marker, colour};
use crate::chart::{Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::format::{capitalised, counted};
use crate::section::Caption;
use crate::targets::ShownTarget;

pub(super) fn write(draft: &mut Draft, target: &ShownTarget, on: HeldOut, found: &Diagnostics) {
    let text = format!(
        "{}, each by a fit that has not seen its row. A perfect fit would lie on the \
         dashed lines. A curve in the residuals is a pattern that the fit missed, and a funnel is \
         noise that changes with the level.",
        counted(found.held_out.len(), "prediction")
    );
    let caption = Caption::new("Predicted against observed, and the residuals", text);
    draft.figure(&target.file("predictions"), caption, || draw(on, found));
}

fn draw(on: HeldOut, found: &Diagnostics) -> Drawing {
    let (rows, label) = (&found.held_out, super::label(&found.response));
    let residual = |row: &Prediction| row.observed - row.predicted;
    let observed = Scale::linear(
        &format!("observed {label}"),
        rows.iter().flat_map(|row| [row.observed, row.predicted]),
    );
    let predicted = format!("predicted {label}");
    // Residuals that are rounding noise must look like none.
    let noise = rows.iter().map(|row| 1e-9 * row.observed);
    let sizes = rows.iter().map(residual).chain(noise).flat_map(|size| [size, -size]);
    let residuals = Scale::linear("observed − predicted", sizes);

    let area = page(370.0);
    let (left, right) = area.beside(0.5);
    let agreement = Panel::new(left, observed.clone(), observed.labelled(&predicted));
    let across = Scale::linear(&predicted, rows.iter().map(|row| row.predicted));
    let spread = Panel::new(right, across, residuals);
    let crowd = (rows.len() as f64).max(1.0);
    let opacity = (22.0 / crowd.powf(0.23)).round().min(9.0) / 10.0;
    let dot = Marker::dot((8.0 / crowd.powf(0.2)).min(4.0), colour::BLUE.translucent(opacity));
    let marks = record(|sheet| {
        let (agreement, spread) = (agreement.axes(sheet), spread.axes(sheet));
        agreement.title(&format!("{} predictions", capitalised(adjective(on))));
        spread.title("Residuals");
        for row in rows {
            agreement.marker((row.observed, row.predicted), dot);
            spread.marker((row.predicted, residual(row)), dot);
        }
        agreement.diagonal(Pen::guide(colour::INK));
        spread.level(0.0, Pen::guide(colour::INK));
    });
    Drawing::still(area, marks)
}
