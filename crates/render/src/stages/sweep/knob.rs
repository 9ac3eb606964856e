//! The fit as λ tightens, with its squared norm and its effective dimension beside it.

use ridgebook_experiments::stages::sweep::{SweepFrame, SweepPicture};

use crate::canvas::{Drawing, Marker, Rect, Xy, colour};
use crate::chart::{FitPanel, Panel, Pen, Scale, Sheet, page, record};
use crate::format::{at_lambda, short};

pub(super) fn animate(picture: &SweepPicture) -> Drawing {
    let area = page(400.0);
    let (left, right) = area.beside(0.62);
    let (upper, lower) = right.above(0.475);
    let frames = &picture.frames;
    let along = |value: fn(&SweepFrame) -> f64| -> Vec<Xy> {
        frames.iter().map(|frame| (frame.lambda, value(frame))).collect()
    };
    let (norms, dimensions) = (along(|f| f.rkhs_norm_sq), along(|f| f.effective_dimension));
    let lambdas = Scale::lambda(frames.iter().map(|frame| frame.lambda));
    let panels = |gutter: f64| {
        let norm = Scale::log("", norms.iter().map(|point| point.1));
        let dimension = Scale::from_zero("", dimensions.iter().map(|point| point.1));
        [
            Panel::with_gutter(upper, lambdas.clone().labelled(""), norm, gutter),
            Panel::with_gutter(lower, lambdas.clone(), dimension, gutter),
        ]
    };
    let [norm, dimension] = panels(panels(0.0).iter().map(Panel::gutter).fold(0.0, f64::max));
    let gauges = [(norm, "Bill ‖f‖²", &norms), (dimension, "Effective dimension", &dimensions)];

    let back = |sheet: &Sheet| {
        for (panel, _, curve) in &gauges {
            panel.axes(sheet).line(curve.iter().copied(), Pen::solid(colour::FAINT));
        }
    };
    let frame = |sheet: &Sheet, step: usize| {
        for (panel, name, curve) in &gauges {
            let plot = panel.plot(sheet);
            plot.heading(name, &short(curve[step].1));
            plot.line(curve[..=step].iter().copied(), Pen::solid(colour::VERMILION));
            plot.marker(curve[step], Marker::dot(4.5, colour::VERMILION));
        }
    };
    let mut drawing = fit(area, left, picture);
    drawing.back.extend(record(back));
    for (step, layer) in drawing.frames.iter_mut().enumerate() {
        layer.extend(record(|sheet| frame(sheet, step)));
    }
    drawing
}

/// The fit alone, in one cell of a drawing.
pub(super) fn fit(area: Rect, cell: Rect, picture: &SweepPicture) -> Drawing {
    let SweepPicture { view, frames, .. } = picture;
    let fit = FitPanel::animated(cell, view, frames.iter().map(|frame| &frame.field));
    let points = record(|sheet| fit.points(sheet));
    let frames = frames.iter().map(|frame| {
        record(|sheet| {
            fit.panel.plot(sheet).heading("The fit", &at_lambda(frame.lambda));
            fit.field(sheet, &frame.field);
        })
    });
    let mut back = record(|sheet| drop(fit.panel.axes(sheet)));
    let mut front = Vec::new();
    if view.up.is_some() { &mut front } else { &mut back }.extend(points);
    Drawing::animation(area, back, frames.collect(), front)
        .with_key(fit.key())
        .with_note(view.held.as_deref())
}
