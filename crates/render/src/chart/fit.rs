//! The panel that shows a fit over its data: a curve for one feature, a plane for two.

use ridgebook_experiments::view::{self, Axis, Field, Point, Response, View};

use super::key::{KeyEntry, Swatch};
use super::panel::Panel;
use super::plane::{BOUNDARY_WIDTH, Colouring, Plane, stops, winner};
use super::plot::{Pen, Plot};
use super::scale::{Scale, extent};
use super::sheet::Sheet;
use crate::canvas::colour::{self, Colour};
use crate::canvas::{Marker, Rect, Shape, Xy};

/// How far a curve's axis reaches past the data to follow a fit, as a share of the data's range.
const STILL_OVERSHOOT: f64 = 2.0;
/// The loosest frames of an animation swing widely, and would flatten all the others.
const ANIMATED_OVERSHOOT: f64 = 0.25;
/// More rows than this are drawn faintly, or they would hide the fit.
const CROWD: usize = 700;
/// The most classes that a key names, and that get a curve each.
pub(crate) const NAMED_CLASSES: usize = 14;
const CURVE: Pen = Pen::solid(colour::BLUE);
const SCORE: Pen = Pen::solid(colour::INK);

pub(crate) struct FitPanel<'a> {
    pub panel: Panel,
    view: &'a View,
    plane: Option<Plane>,
}

/// The marker of a class's rows.
fn class_marker(class: usize, radius: f64) -> Marker {
    let dot = Marker::dot(radius, colour::series(class)).rimmed(colour::WHITE, 0.7);
    Marker { shape: Shape::of_class(class), ..dot }
}

/// A sentence or two for a caption, on how to read a view.
pub(crate) fn describe_view(view: &View) -> String {
    let training = match (&view.up, &view.response) {
        (None, Response::Quantity { .. }) => "Points are training rows.",
        (None, Response::Classes { names, .. }) if names.len() == 2 => {
            "Training rows stand at −1 and +1, and the sign of the score decides the class."
        }
        (None, _) => "Training rows stand along the top, and the highest score decides the class.",
        (Some(_), Response::Quantity { .. }) => {
            "The shading is the prediction, and points are training rows on the same colour scale."
        }
        (Some(_), _) => "The shading is the predicted class, and points are training rows.",
    };
    let test = match &view.response {
        _ if view.test_points.is_empty() => "",
        Response::Quantity { .. } if view.up.is_none() => {
            " Diamonds are test rows, which reach beyond the training range."
        }
        _ => " Those with a dark rim are test rows, which reach beyond the training range.",
    };
    format!("{training}{test}")
}

impl<'a> FitPanel<'a> {
    /// A panel with room for these curves.
    pub fn still<'f>(
        cell: Rect,
        view: &'a View,
        curves: impl IntoIterator<Item = &'f Vec<f64>>,
    ) -> Self {
        Self::new(cell, view, curves.into_iter().flatten(), STILL_OVERSHOOT)
    }

    /// A panel whose scales hold for all these frames.
    pub fn animated<'f>(
        cell: Rect,
        view: &'a View,
        frames: impl Iterator<Item = &'f Field>,
    ) -> Self {
        Self::new(
            cell,
            view,
            frames.flat_map(|field| field.layers.iter().flatten()),
            ANIMATED_OVERSHOOT,
        )
    }

    fn new<'f>(
        cell: Rect,
        view: &'a View,
        scores: impl Iterator<Item = &'f f64>,
        overshoot: f64,
    ) -> Self {
        let across = Scale::feature(&view.across);
        let observed = view.points.iter().chain(&view.test_points).map(|point| point.observed);
        let Some(up) = &view.up else {
            let (label, (low, high)) = match &view.response {
                Response::Quantity { label } => {
                    (label.clone(), extent(observed).unwrap_or_default())
                }
                Response::Classes { label, .. } => (format!("score for {label}"), (-1.0, 1.3)),
            };
            let reach = overshoot * (high - low);

            let followed = scores.map(|score| score.clamp(low - reach, high + reach));
            let up = Scale::linear(&label, followed.chain([low, high]));
            return Self { panel: Panel::new(cell, across, up), view, plane: None };
        };
        let colouring = match &view.response {
            Response::Quantity { .. } => match extent(observed).unwrap_or_default() {
                (low, high) if low < high => Colouring::Quantity { low, high },
                (value, _) => Colouring::Quantity { low: value - 1.0, high: value + 1.1 },
            },
            Response::Classes { names, .. } if names.len() == 2 => Colouring::TwoClasses,
            Response::Classes { .. } => Colouring::ManyClasses,
        };
        let panel = Panel::new(cell, across, Scale::feature(up));
        let plane = Some(Plane::new(&panel, &view.across, up, colouring));
        Self { panel, view, plane }
    }

    pub fn field(&self, sheet: &Sheet, field: &Field) {
        self.restyled_field(sheet, field, |pen| pen);
    }

    /// Draws a field with a change to the pen of each curve.
    pub fn restyled_field(&self, sheet: &Sheet, field: &Field, restyle: fn(Pen) -> Pen) {
        if let Some(plane) = &self.plane {
            return plane.draw(sheet, field);
        }
        let plot = self.panel.plot(sheet);
        if self.two_classes() {
            plot.level(0.0, Pen::guide(colour::MUTED));
        }
        // Of very many classes, each is drawn only where it wins.
        let leaders: Option<Vec<_>> = (field.layers.len() > NAMED_CLASSES)
            .then(|| (0..field.layers[0].len()).map(|node| winner(field, node).0).collect());
        for (layer, scores) in field.layers.iter().enumerate() {
            let mut scores = scores.clone();
            for (score, &leader) in scores.iter_mut().zip(leaders.iter().flatten()) {
                *score = if leader == layer { *score } else { f64::NAN };
            }
            let pen = if self.two_classes() { SCORE } else { Pen::solid(colour::series(layer)) };
            for piece in self.curve(&scores) {
                plot.line(piece, restyle(pen));
            }
        }
    }

    /// How far a curve reaches from `pivot`, where 1 is the edge of the axes. A plane has no edge.
    pub fn reach(&self, field: &Field, pivot: f64) -> f64 {
        let middle = self.panel.y.share(pivot);
        let reach = |&score: &f64| {
            let offset = self.panel.y.share(score) - middle;
            f64::max(offset / (1.0 - middle), -offset / middle)
        };
        let curves = field.layers.iter().filter(|_| self.plane.is_none());
        curves.flatten().map(reach).fold(0.0, f64::max)
    }

    /// Whether any of the field lies within the axes.
    pub fn shows(&self, field: &Field) -> bool {
        let within = |&score: &f64| (0.0..=1.0).contains(&self.panel.y.share(score));
        self.plane.is_some() || field.layers.iter().flatten().any(within)
    }

    /// Rows lie over a plane, which would hide them, and under a curve, which they would hide.
    pub fn field_and_points(&self, sheet: &Sheet, field: &Field) {
        if self.plane.is_some() {
            self.field(sheet, field);
            self.points(sheet);
        } else {
            self.points(sheet);
            self.field(sheet, field);
        }
    }

    /// The area between two curves.
    pub fn band(&self, plot: &Plot, lower: &[f64], upper: &[f64], colour: Colour) {
        for (lower, upper) in self.curve(lower).iter().zip(&self.curve(upper)) {
            plot.band(lower, upper, colour);
        }
    }

    /// Draws every row of the view.
    pub fn points(&self, sheet: &Sheet) {
        let plot = self.panel.plot(sheet);
        for point in &self.view.points {
            plot.marker(self.place(point), self.marker(point));
        }
        for point in &self.view.test_points {
            plot.marker(self.place(point), self.as_test_row(self.marker(point)));
        }
    }

    /// Where a row is drawn. Rows of one level are spread over its slot.
    pub fn place(&self, point: &Point) -> Xy {
        // Multiples of two unrelated irrational numbers fill a square evenly.
        let scatter = |step: f64| (point.line as f64 * step).fract() - 0.5;
        let spread = |axis: &Axis, at: f64, step: f64| match axis.scale {
            view::Scale::Category(_) => at + 0.6 * scatter(step),
            _ => at,
        };
        let up = match (&self.view.up, &self.view.response) {
            (Some(axis), _) => spread(axis, point.up, std::f64::consts::SQRT_2),
            (None, Response::Quantity { .. }) => point.observed,
            (None, _) if self.two_classes() => 2.0 * point.observed - 1.0,
            (None, Response::Classes { names, .. }) => {
                1.3 - 0.2 * point.observed / names.len() as f64
            }
        };
        (spread(&self.view.across, point.across, std::f64::consts::GOLDEN_RATIO), up)
    }

    /// How a row is drawn: the smaller, the more there are.
    pub fn marker(&self, point: &Point) -> Marker {
        let radius = (15.0 / (self.view.points.len() as f64).powf(0.28)).clamp(1.7, 4.5);
        let crowded = self.view.points.len() > CROWD;
        match (&self.view.response, self.plane.as_ref().map(|plane| plane.colouring)) {
            (Response::Classes { .. }, _) => class_marker(point.observed as usize, radius + 0.3),
            (_, Some(Colouring::Quantity { low, high })) => {
                let fill = colour::ramp((point.observed - low) / (high - low));
                Marker::dot(radius + 0.3, fill)
                    .rimmed(colour::WHITE, if crowded { 0.3 } else { 0.6 })
            }
            _ => Marker::dot(
                0.85 * radius,
                colour::INK.translucent(if crowded { 0.35 } else { 0.6 }),
            ),
        }
    }

    /// Sets a test row apart: by colour and shape where those are free, else by a rim.
    fn as_test_row(&self, marker: Marker) -> Marker {
        match (&self.view.response, &self.plane) {
            (Response::Quantity { .. }, None) => {
                Marker { shape: Shape::Diamond, fill: colour::VERMILION, ..marker }
            }
            _ => marker.rimmed(colour::INK, 1.1),
        }
    }

    /// The entries for the rows and for the fit.
    pub fn key(&self) -> Vec<KeyEntry> {
        let mut entries = self.key_of_rows();
        if !self.view.test_points.is_empty() {
            let marker = self.as_test_row(Marker::dot(3.5, colour::WHITE));
            entries.push(KeyEntry::marker(marker, "test rows"));
        }
        entries.extend(match (&self.plane, &self.view.response) {
            (None, Response::Quantity { .. }) => Some(KeyEntry::line(CURVE, "fit")),
            (None, _) => self.two_classes().then(|| KeyEntry::line(SCORE, "score")),
            (Some(_), Response::Quantity { .. }) => None,
            (Some(_), _) => Some(KeyEntry::line(SCORE.wide(BOUNDARY_WIDTH), "decision boundary")),
        });
        entries
    }

    pub fn key_of_rows(&self) -> Vec<KeyEntry> {
        match (&self.view.response, &self.plane) {
            (Response::Quantity { label }, Some(plane)) => {
                Vec::from_iter(plane.colouring.key(label))
            }
            (Response::Quantity { .. }, None) => {
                vec![KeyEntry::marker(
                    Marker::dot(3.5, colour::INK.translucent(0.6)),
                    "training rows",
                )]
            }
            (Response::Classes { label, names }, _) => {
                KeyEntry::classes(label, names, |class| Swatch::Marker(class_marker(class, 4.5)))
            }
        }
    }

    fn two_classes(&self) -> bool {
        matches!(&self.view.response, Response::Classes { names, .. } if names.len() == 2)
    }

    /// A curve through a value for each node: in one piece, or in one for each level.
    fn curve(&self, values: &[f64]) -> Vec<Vec<Xy>> {
        let across = &self.view.across;
        if matches!(across.scale, view::Scale::Category(_)) {
            let slot = |(&at, &y): (&f64, &f64)| vec![(at - 0.4, y), (at + 0.4, y)];
            return across.nodes.iter().zip(values).map(slot).collect();
        }
        vec![stops(across).into_iter().map(|(x, node)| (x, values[node])).collect()]
    }
}

impl KeyEntry {
    /// The target's name, and an entry for each class, or for the first few of many.
    pub fn classes(label: &str, names: &[String], swatch: impl Fn(usize) -> Swatch) -> Vec<Self> {
        let named = names.iter().enumerate().map(|(class, name)| Self(swatch(class), name.clone()));
        let unnamed = names.len().saturating_sub(NAMED_CLASSES);
        let more = (unnamed > 0).then(|| Self(Swatch::None, format!("and {unnamed} more")));
        let heading = Self(Swatch::None, format!("{label}:"));
        [heading].into_iter().chain(named.take(NAMED_CLASSES)).chain(more).collect()
    }
}
