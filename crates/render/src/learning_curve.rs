//! Held-out error against the number of training rows.

use ridgebook_experiments::learning_curve::{Curve, CurvePoint, LearningCurve};

use crate::canvas::{Drawing, Marker, Xy, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::format::{capitalised, estimate};
use crate::section::{Caption, TextTable};

const DRAWN_TARGETS: usize = 3;
/// The band reaches this many standard errors to each side.
const REACH: f64 = 2.0;

pub(crate) fn write(draft: &mut Draft, result: &LearningCurve) {
    draft.open("Would more rows help?", result.verdicts().join(" "));
    for (index, curve) in result.targets.0.iter().take(DRAWN_TARGETS).enumerate() {
        let measure = format!("{} {}", result.on.label(), curve.curve[0].model.error_names().0);
        let text = "The model is learnt and tuned again for each number of rows, and scored on the \
                    same held-out rows. If the last doubling of the rows clearly lowers the \
                    error, more data is likely to help.";
        let file = if index == 0 { "curve".to_owned() } else { format!("curve_{}", index + 1) };
        draft.figure(&file, Caption::new("The learning curve", text), || draw(curve, &measure));
        let row = |point: &CurvePoint| {
            let cells =
                [point.model.error(), point.linear.error(), point.gain_over_linear.estimate];
            [point.rows.to_string()].into_iter().chain(cells.map(estimate)).collect()
        };
        let header = ["Training rows", &capitalised(&measure), "Linear baseline", "Gain over it"];
        let caption =
            Caption::new(format!("Error in {}", curve.name), "Each with its standard error.");
        draft.table(TextTable::new(caption, header, curve.curve.iter().map(row)));
    }
}

fn draw(curve: &Curve, measure: &str) -> Drawing {
    let along = |height: &dyn Fn(&CurvePoint) -> f64| -> Vec<Xy> {
        curve.curve.iter().map(|point| (point.rows as f64, height(point))).collect()
    };
    let [lower, model, upper] = [-REACH, 0.0, REACH].map(|reach| {
        along(&|point| {
            let error = point.model.error();
            (error.value.value + reach * error.standard_error.value).max(0.0)
        })
    });
    let linear = along(&|point| point.linear.error().value.value);
    let heights: Vec<f64> =
        [&lower, &upper, &linear].into_iter().flatten().map(|at| at.1).collect();
    let area = page(380.0);
    let across = Scale::log("training rows", model.iter().map(|at| at.0));
    let panel = Panel::new(area, across, Scale::linear(measure, heights));
    let (band, pen, guide) =
        (colour::BLUE.translucent(0.16), Pen::solid(colour::BLUE), Pen::guide(colour::MUTED));
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title(&format!("Error in {}", curve.name));
        plot.band(&lower, &upper, band);
        plot.line(linear.iter().copied(), guide);
        plot.line(model.iter().copied(), pen);
        model.iter().for_each(|&point| plot.marker(point, Marker::dot(3.6, colour::BLUE)));
    });
    Drawing::still(area, marks).with_key([
        KeyEntry::line(pen, "the model"),
        KeyEntry::patch(band, "± two standard errors"),
        KeyEntry::line(guide, "linear baseline"),
    ])
}
