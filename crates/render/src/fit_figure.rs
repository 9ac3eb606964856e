//! A model drawn over its rows: a curve with its interval, or a plane.

use ridgebook_experiments::evaluation::{Evaluation, Scores};
use ridgebook_experiments::view::{Axis, Field, Point, View};

use crate::canvas::{Drawing, colour};
use crate::chart::{FitPanel, KeyEntry, describe_view, page, record};
use crate::draft::Draft;
use crate::section::Caption;

pub(crate) struct FitFigure<'a> {
    pub view: &'a View,
    pub field: &'a Field,
    /// The lower and the upper end at each node of a curve.
    pub interval: Option<&'a [(f64, f64)]>,
}

impl FitFigure<'_> {
    /// `detail` follows the figure's own heading.
    pub fn write(&self, draft: &mut Draft, title: &str, detail: &str) {
        let mut text = describe_view(self.view);
        if self.interval.is_some() {
            text += match self.view.held {
                None => " A new row should fall inside the band 19 times in 20.",
                Some(_) => " The band is for a new row whose other features are as held here.",
            };
        }
        draft.figure("fit", Caption::new(title, text), || self.draw(detail));
    }

    /// Whether the rows lie about as near to what is drawn as to the model's own predictions. A slice
    /// through many features can miss most of them, and make a good fit look bad.
    pub fn is_fair(&self, evaluation: Option<&Evaluation>) -> bool {
        let Some(evaluation) = evaluation.filter(|_| self.view.held.is_some()) else {
            return self.view.held.is_none();
        };
        let mean = |of: &dyn Fn(&Point, Vec<f64>) -> f64| {
            let points = &self.view.points;
            points.iter().map(|point| of(point, self.near(point))).sum::<f64>()
                / points.len() as f64
        };
        match evaluation.model {
            Scores::Regression { rmse, .. } => {
                mean(&|point, drawn| (point.observed - drawn[0]).powi(2)).sqrt()
                    < 1.25 * rmse.value.value
            }
            Scores::Classes { accuracy, .. } => {
                let is_right = |point: &Point, drawn: Vec<f64>| match drawn[..] {
                    [score] => (score > 0.0) == (point.observed > 0.0),
                    _ => drawn.iter().all(|&score| score <= drawn[point.observed as usize]),
                };
                mean(&|point, drawn| f64::from(is_right(point, drawn))) > accuracy.value.value - 0.1
            }
        }
    }

    /// The field's layers at the node that is nearest to a row.
    fn near(&self, point: &Point) -> Vec<f64> {
        let nearest = |axis: &Axis, at: f64| {
            axis.nodes.windows(2).take_while(|pair| pair[0].midpoint(pair[1]) < at).count()
        };
        let row = self.view.up.as_ref().map_or(0, |up| nearest(up, point.up));
        let node = row * self.view.across.nodes.len() + nearest(&self.view.across, point.across);
        self.field.layers.iter().map(|layer| layer[node]).collect()
    }

    fn draw(&self, detail: &str) -> Drawing {
        let Self { view, field, interval } = *self;
        let area = page(if view.up.is_some() { 480.0 } else { 400.0 });
        let (lower, upper): (Vec<_>, Vec<_>) = interval.into_iter().flatten().copied().unzip();
        let fit = FitPanel::still(area, view, field.layers.iter().chain([&lower, &upper]));
        let band = colour::BLUE.translucent(0.16);
        let marks = record(|sheet| {
            let plot = fit.panel.axes(sheet);
            plot.heading("The fit", detail);
            if interval.is_some() {
                fit.band(&plot, &lower, &upper, band);
            }
            fit.field_and_points(sheet, field);
        });
        let interval = interval.map(|_| KeyEntry::patch(band, "95% prediction interval"));
        let key = fit.key().into_iter().chain(interval);
        Drawing::still(area, marks).with_key(key).with_note(view.held.as_deref())
    }
}
