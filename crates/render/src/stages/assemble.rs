//! The fit built up term by term.

use ridgebook_experiments::numbers::{Real, Unit};
use ridgebook_experiments::stages::assemble::{Assemble, AssemblePicture};
use ridgebook_experiments::view::{Field, Response, View};

use super::name_of;
use crate::canvas::{Drawing, Marker, Xy, colour};
use crate::chart::{FitPanel, KeyEntry, Panel, Pen, Scale, describe_view, page, record};
use crate::draft::Draft;
use crate::format::{counted, exponent, real, short};
use crate::section::Caption;

/// With more terms the axis is logarithmic, and the curve is thinned to about this many points.
const CURVE_POINTS: usize = 400;

pub(super) fn write(draft: &mut Draft, assemble: &Assemble) {
    let scores = &assemble.score_by_terms.value;
    let score = |terms: usize| scores.get(terms - 1).map_or(String::new(), |&s| real(s, 3));
    let (all, half) = (scores.len().max(1), scores.len().div_ceil(2).max(1));
    let summary = format!(
        "The fit is a sum of {}. Added heaviest first, they give a training {} of {} after one, {} \
         after {half} and {} with all.",
        counted(all, "bump"),
        name_of(assemble.score.value),
        score(1),
        score(half),
        score(all),
    );
    draft.open("The fit, built up bump by bump", summary);

    if let Some(picture) = assemble.picture.as_ref().filter(|picture| !picture.frames.is_empty()) {
        let on_a_curve = match picture.view.up {
            None => " It is then squeezed to fit, and drawn dashed.",
            Some(_) => "",
        };
        let text = format!(
            "Bumps join in order of |α|, each with the coefficient that it has in the whole fit. Large \
             ones cancel each other, so a partial sum may leave the scale.{on_a_curve} {}",
            describe_view(&picture.view)
        );
        let caption = Caption::new("Assembling the fit", text);
        draft.figure("assemble", caption, || animate(scores, picture));
    }
}

fn animate(scores: &[Real], picture: &AssemblePicture) -> Drawing {
    let AssemblePicture { view, joins_at, frames } = picture;
    let area = page(400.0);
    let (left, right) = area.beside(0.62);
    let fit = FitPanel::animated(left, view, frames.iter().map(|frame| &frame.field));

    let count = scores.len();
    let (across, mut terms): (_, Vec<_>) = if count <= CURVE_POINTS {
        (Scale::ranks("bumps", count), (1..=count).collect())
    } else {
        let at = |step: usize| (count as f64).powf(step as f64 / CURVE_POINTS as f64) as usize;
        (Scale::log("bumps", [1.0, count as f64]), (0..CURVE_POINTS).map(at).collect())
    };
    terms.extend(frames.iter().map(|frame| frame.terms));
    terms.sort_unstable();
    terms.dedup();
    let curve: Vec<Xy> =
        terms.iter().map(|&terms| (terms as f64, scores[terms - 1].value)).collect();
    let heights: Vec<_> = curve.iter().map(|point| point.1).collect();
    let up = match scores[0].unit {
        Unit::Share => Scale::percent("", heights.into_iter().chain([1.0])),
        _ => Scale::of_sizes("", &heights, 30.0),
    };
    let gauge = Panel::new(right, across, up);

    let waiting = Marker::dot(1.4, colour::MUTED.tint(0.42));
    let back = record(|sheet| {
        fit.panel.axes(sheet);
        gauge.axes(sheet).line(curve.iter().copied(), Pen::solid(colour::FAINT).wide(1.6));
    });
    let pivot = pivot(view);
    // The whole fit is never squeezed, nor is a sum that reaches no further.
    let tolerated = frames.last().map_or(1.0, |whole| fit.reach(&whole.field, pivot).max(1.0));
    let reaches: Vec<_> = frames.iter().map(|frame| fit.reach(&frame.field, pivot)).collect();
    let layers = frames.iter().zip(&reaches).map(|(frame, &reach)| {
        record(|sheet| {
            let (plot, gauge) = (fit.panel.plot(sheet), gauge.plot(sheet));
            let mut progress = format!("with {} of {}", frame.terms, counted(count, "bump"));
            if reach > tolerated {
                let factor = round_up(reach);
                progress += &format!(", squeezed {}×", short(factor));
                fit.restyled_field(sheet, &squeezed(&frame.field, pivot, factor), out_of_scale);
            } else {
                progress += if fit.shows(&frame.field) { "" } else { ", off the scale" };
                fit.field(sheet, &frame.field);
            }
            plot.heading("The fit", &progress);
            for (point, &joins) in view.points.iter().zip(joins_at) {
                let marker = if joins <= frame.terms { fit.marker(point) } else { waiting };
                plot.marker(fit.place(point), marker);
            }
            let reached = &curve[..terms.partition_point(|&terms| terms <= frame.terms)];
            let score = scores[frame.terms - 1];
            gauge.heading(&format!("Training {}", name_of(score)), &real(score, 3));
            gauge.line(reached.iter().copied(), Pen::solid(colour::GREEN).wide(2.0));
            gauge.marker((frame.terms as f64, score.value), Marker::dot(4.5, colour::GREEN));
        })
    });
    let mut key = fit.key();
    if reaches.iter().any(|&reach| reach > tolerated) {
        key.push(KeyEntry::line(
            out_of_scale(Pen::solid(colour::MUTED)),
            "dashed: squeezed to fit",
        ));
    }
    key.push(KeyEntry::marker(waiting, "not yet added"));
    let drawing = Drawing::animation(area, back, layers.collect(), Vec::new());
    drawing.with_key(key).with_note(view.held.as_deref())
}

/// The height toward which a sum is squeezed: the rows' mean, or 0, which keeps a score's sign.
fn pivot(view: &View) -> f64 {
    match view.response {
        Response::Quantity { .. } => {
            view.points.iter().map(|point| point.observed).sum::<f64>() / view.points.len() as f64
        }
        Response::Classes { .. } => 0.0,
    }
}

/// The axes hold still, so it is the sum that gives way, to keep its shape in view.
fn squeezed(field: &Field, pivot: f64, factor: f64) -> Field {
    let squeeze = |layer: &Vec<f64>| layer.iter().map(|y| pivot + (y - pivot) / factor).collect();
    Field { layers: field.layers.iter().map(squeeze).collect() }
}

fn out_of_scale(pen: Pen) -> Pen {
    pen.wide(1.8).dashed()
}

/// The next of 1, 2 and 5 times a power of ten, so that neighbouring frames share a factor.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powi(exponent(value));
    [1.0, 2.0, 5.0].into_iter().find(|lead| lead * power >= value).unwrap_or(10.0) * power
}
