//! How good a classifier's probabilities are: ROC, precision against recall, and calibration.

use ridgebook_experiments::evaluation::{ClassCurves, Diagnostics, TradeOff};
use ridgebook_experiments::view::Response;

use crate::canvas::{Drawing, Marker, Rect, Xy, colour};
use crate::chart::{KeyEntry, Panel, Pen, Plot, Scale, page, record};
use crate::draft::Draft;
use crate::section::Caption;

const CHANCE: Pen = Pen::guide(colour::MUTED);

pub(super) fn write(draft: &mut Draft, found: &Diagnostics) {
    let (Response::Classes { label, names }, [first, ..]) = (&found.response, &found.curves[..])
    else {
        return;
    };
    let detail = match names.len() {
        2 => format!("for {label} = {}", names[first.class]),
        _ => "for each class against the rest".to_owned(),
    };
    let chart = Chart { curves: &found.curves, names, detail };
    let text = "As the threshold falls, more of the class is found, at the price of more false \
                alarms. The nearer to the top left the better; the area under the curve is the AUC.";
    draft.figure("roc", Caption::new("ROC curve", text), || chart.roc());
    let text = "Of the rows that are called, the share that have the class, against the share of the \
                class that is found. For a rare class this says more than the ROC curve.";
    let caption = Caption::new("Precision against recall", text);
    draft.figure("precision_recall", caption, || chart.precision_recall());
    let text = "Rows are pooled by their probability. If it can be taken at its word, about that share \
                of them have the class, and the points lie on the diagonal. Bars are 95% intervals.";
    draft.figure("calibration", Caption::new("Calibration", text), || chart.calibration());
}

struct Chart<'a> {
    curves: &'a [ClassCurves],
    names: &'a [String],
    detail: String,
}

impl Chart<'_> {
    fn roc(&self) -> Drawing {
        let place = |at: &TradeOff| (at.false_alarm_rate, at.sensitivity);
        let labels = ["ROC", "false alarms (1 − specificity)", "found (sensitivity)"];
        let drawing = self.draw(labels, 1.0, |plot, curves, pen| {
            plot.diagonal(CHANCE);
            plot.line(curves.trade_offs.iter().map(place), pen);
            plot.marker(place(&curves.chosen), mark(pen));
        });
        drawing.with_key(self.key("chance", true))
    }

    fn precision_recall(&self) -> Drawing {
        let place = |at: &TradeOff| (at.sensitivity, at.precision.unwrap_or(f64::NAN));
        let labels = ["Precision and recall", "found (recall)", "calls that are right (precision)"];
        let drawing = self.draw(labels, 1.0, |plot, curves, pen| {
            let chance = if self.curves.len() == 1 { CHANCE } else { Pen::guide(pen.colour) };
            plot.level(curves.prevalence, chance);
            // In steps, since precision does not change linearly between two thresholds.
            let step =
                |pair: &[TradeOff]| [(pair[0].sensitivity, place(&pair[1]).1), place(&pair[1])];
            plot.line(curves.trade_offs.windows(2).flat_map(step), pen);
            plot.marker(place(&curves.chosen), mark(pen));
        });
        drawing.with_key(self.key("chance", true))
    }

    fn calibration(&self) -> Drawing {
        let bins = self.curves.iter().flat_map(|curves| &curves.calibration);
        let top = bins.map(|bin| bin.predicted.max(bin.interval[1])).fold(0.0, f64::max);
        let labels = ["Calibration", "predicted probability", "observed share"];
        let drawing = self.draw(labels, top, |plot, curves, pen| {
            plot.diagonal(CHANCE);
            let points: Vec<Xy> =
                curves.calibration.iter().map(|bin| (bin.predicted, bin.observed)).collect();
            for bin in &curves.calibration {
                let bar = Pen::solid(pen.colour.tint(0.45)).wide(1.4);
                plot.line(bin.interval.map(|end| (bin.predicted, end)), bar);
            }
            plot.line(points.iter().copied(), pen.wide(1.4));
            points.into_iter().for_each(|point| plot.marker(point, mark(pen)));
        });
        drawing.with_key(self.key("perfect calibration", false))
    }

    /// A square panel of shares up to `top`, with what `each` draws for every class.
    fn draw(
        &self,
        [title, across, up]: [&str; 3],
        top: f64,
        each: impl Fn(&Plot, &ClassCurves, Pen),
    ) -> Drawing {
        let (area, scale) = (page(420.0), |label| Scale::percent(label, [0.0, top]));
        let panel =
            Panel::new(Rect { left: 130.0, right: 600.0, ..area }, scale(across), scale(up));
        let marks = record(|sheet| {
            let plot = panel.axes(sheet);
            plot.heading(title, &self.detail);
            self.curves.iter().for_each(|curves| each(&plot, curves, self.pen(curves)));
        });
        Drawing::still(area, marks)
    }

    fn pen(&self, curves: &ClassCurves) -> Pen {
        Pen::solid(colour::series(if self.names.len() == 2 { 0 } else { curves.class }))
    }

    fn key(&self, guide: &str, has_choice: bool) -> Vec<KeyEntry> {
        let name =
            |curves: &ClassCurves| KeyEntry::line(self.pen(curves), &self.names[curves.class]);
        let dot = Marker::dot(4.5, if self.curves.len() == 1 { colour::BLUE } else { colour::INK });
        let choice = has_choice.then(|| KeyEntry::marker(dot, "the model's predictions"));
        self.curves.iter().map(name).chain(choice).chain([KeyEntry::line(CHANCE, guide)]).collect()
    }
}

fn mark(pen: Pen) -> Marker {
    Marker::dot(4.5, pen.colour).rimmed(colour::WHITE, 1.0)
}
