//! The figures of a series.

use ridgebook_experiments::forecast::picture::{Course, ForecastPicture};
use ridgebook_experiments::forecast::report::ForecastSolution;
use ridgebook_experiments::view::Axis;

use crate::canvas::{Colour, Drawing, Marker, Rect, Xy, colour};
use crate::chart::{KeyEntry, Panel, Pen, Plot, Scale, page, record};
use crate::diagnostics::label;
use crate::format::short;

const BAND: Colour = colour::BLUE.translucent(0.18);
const FORECAST: Pen = Pen::solid(colour::BLUE).wide(1.8);

/// Each series above the next, with its forecast and band.
pub(super) fn courses(picture: &ForecastPicture, courses: &[Course]) -> Drawing {
    let label = label(&picture.response);
    let scales = |course: &Course| {
        let ends = course.forecast.iter().flat_map(|&(time, ends)| ends.map(|end| (time, end)));
        let points: Vec<Xy> =
            course.before.iter().chain(&course.after).copied().chain(ends).collect();
        (
            time_scale(&picture.time, &points),
            Scale::linear(label, points.iter().map(|point| point.1)),
        )
    };
    let height = if courses.len() == 1 { 380.0 } else { 220.0 };
    let (area, panels) = stacked(courses.iter().map(scales).collect(), height);
    let marks = record(|sheet| {
        for (panel, course) in panels.iter().zip(courses) {
            let plot = panel.axes(sheet);
            plot.heading(&format!("Forecast of {label}"), &course.name);
            let [lower, middle, upper] = [0, 1, 2].map(|end| -> Vec<Xy> {
                course.forecast.iter().map(|&(time, ends)| (time, ends[end])).collect()
            });
            plot.band(&lower, &upper, BAND);
            observed(&plot, &course.before, colour::MUTED);
            observed(&plot, &course.after, colour::VERMILION);
            plot.line(middle.iter().copied(), FORECAST);
            middle
                .iter()
                .filter(|_| middle.len() < 4)
                .for_each(|&at| plot.marker(at, Marker::dot(3.0, colour::BLUE)));
        }
    });
    let line = |colour, name| KeyEntry::line(Pen::solid(colour).wide(1.2), name);
    let after = courses.iter().any(|course| !course.after.is_empty());
    let key = [line(colour::MUTED, "observed")]
        .into_iter()
        .chain(after.then(|| line(colour::VERMILION, "observed later")))
        .chain([KeyEntry::line(FORECAST, "forecast"), KeyEntry::patch(BAND, "95% band")]);
    Drawing::still(area, marks).with_key(key)
}

/// A line, or dots where rows share a time or are few.
fn observed(plot: &Plot, points: &[Xy], colour: Colour) {
    let has_ties = points.windows(2).any(|pair| pair[0].0 == pair[1].0);
    if !has_ties {
        plot.line(points.iter().copied(), Pen::solid(colour).wide(1.2));
    }
    let dots = points.iter().filter(|_| has_ties || points.len() <= 40);
    dots.for_each(|&point| plot.marker(point, Marker::dot(2.0, colour)));
}

pub(super) fn parts(picture: &ForecastPicture) -> Drawing {
    let label = label(&picture.response);
    let (unit, neutral) = if picture.multiplies { ("factor", 1.0) } else { ("added", 0.0) };
    let values = |at: usize| picture.parts[at].points.iter().map(|point| point.1);
    let scales = |at: usize| {
        // A part that hardly moves must look flat beside the others.
        let others =
            (1..picture.parts.len()).flat_map(values).map(|v| neutral + (v - neutral) / 4.0);
        let up = match at {
            0 => Scale::linear(label, values(0)),
            _ => Scale::linear(unit, values(at).chain(others)),
        };
        (time_scale(&picture.time, &picture.parts[at].points).labelled(""), up)
    };
    let (area, panels) = stacked((0..picture.parts.len()).map(scales).collect(), 160.0);
    let marks = record(|sheet| {
        for (panel, part) in panels.iter().zip(&picture.parts) {
            let plot = panel.axes(sheet);
            plot.title(&part.name);
            plot.line(part.points.iter().copied(), FORECAST.wide(1.5));
        }
    });
    Drawing::still(area, marks)
}

pub(super) fn path(path: &[ForecastSolution], selected: &ForecastSolution) -> Drawing {
    let curve = |error: fn(&ForecastSolution) -> Option<f64>| -> Vec<Xy> {
        path.iter().filter_map(|point| Some((point.lambda.value, error(point)?))).collect()
    };
    let mut curves = vec![
        (
            "training",
            Pen::solid(colour::MUTED).wide(1.6).dashed(),
            curve(|p| Some(p.train_mse.value)),
        ),
        ("one step ahead", Pen::solid(colour::BLUE), curve(|p| Some(p.one_step_mse.value))),
        ("test", Pen::solid(colour::VERMILION), curve(|p| Some(p.test_mse?.value))),
    ];
    curves.retain(|(.., curve)| !curve.is_empty());
    // The training error falls toward 0, and the axis follows it only so far.
    let errors = curves.iter().flat_map(|(.., curve)| curve).map(|point| point.1);
    let errors: Vec<f64> =
        errors.filter(|&error| error >= 0.1 * selected.one_step_mse.value).collect();
    let (area, lambdas) = (page(380.0), Scale::lambda(path.iter().map(|point| point.lambda.value)));
    let panel = Panel::new(area, lambdas, Scale::of_sizes("mean squared error", &errors, 8.0));
    let mark = Marker::dot(5.5, colour::BLUE).rimmed(colour::WHITE, 1.5);
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title("Error along λ");
        curves.iter().for_each(|(_, pen, curve)| plot.line(curve.iter().copied(), *pen));
        plot.marker((selected.lambda.value, selected.one_step_mse.value), mark);
    });
    let key = curves.iter().map(|(name, pen, _)| KeyEntry::line(*pen, *name));
    let choice = KeyEntry::marker(mark, format!("chosen: λ = {}", short(selected.lambda.value)));
    Drawing::still(area, marks).with_key(key.chain([choice]))
}

fn time_scale(time: &Axis, points: &[Xy]) -> Scale {
    Scale::feature(&Axis { nodes: points.iter().map(|point| point.0).collect(), ..time.clone() })
}

/// Panels of this `height` above each other, whose axes line up.
fn stacked(scales: Vec<(Scale, Scale)>, height: f64) -> (Rect, Vec<Panel>) {
    let area = page(height * scales.len() as f64);
    let panels = |gutter: f64| -> Vec<Panel> {
        let panel = |(at, (across, up)): (usize, &(Scale, Scale))| {
            let cell = Rect { top: height * at as f64, bottom: height * (at + 1) as f64, ..area };
            Panel::with_gutter(cell, across.clone(), up.clone(), gutter)
        };
        scales.iter().enumerate().map(panel).collect()
    };
    (area, panels(panels(0.0).iter().map(Panel::gutter).fold(0.0, f64::max)))
}
