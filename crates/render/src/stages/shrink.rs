//! The rows' coefficients as λ tightens.

use ridgebook_experiments::stages::shrink::{Shrink, ShrinkPicture, ShrinkStep};
use ridgebook_experiments::view::{Response, View};

use crate::canvas::{Colour, Drawing, Marker, Shape, Xy, colour};
use crate::chart::{FitPanel, KeyEntry, Panel, Pen, Scale, Swatch, extent, page, record};
use crate::draft::Draft;
use crate::format::{at_lambda, listed, short};
use crate::section::Caption;

/// Rows that get a colour of their own: those that start with the largest coefficients.
const NAMED_ROWS: usize = 6;
const GREY_PATHS: usize = 40;
const MARGIN: f64 = 0.07;
const OTHERS: Colour = colour::FAINT;
/// The other rows shrink in steps of this many pixels. Smooth, thousands would take megabytes.
const CROWD_STEP: f64 = 0.6;

pub(super) fn write(draft: &mut Draft, shrink: &Shrink) {
    let by_lambda = |a: &&ShrinkStep, b: &&ShrinkStep| a.lambda.value.total_cmp(&b.lambda.value);
    let mut ends = vec![shrink.path.iter().min_by(by_lambda), shrink.path.iter().max_by(by_lambda)];
    ends.truncate(shrink.path.len());
    let sentences = ends.into_iter().flatten().map(|step| {
        let (least, most) =
            extent(step.abs_alpha.iter().map(|size| size.value)).unwrap_or_default();
        let [lambda, least, most] = [step.lambda.value, least, most].map(short);
        format!("At λ = {lambda} the rows' coefficients |α| run from {least} to {most}.")
    });
    draft.open("How the coefficients shrink", sentences.collect::<Vec<_>>().join(" "));

    if let Some(picture) = shrink.picture.as_ref().filter(|picture| !picture.frames.is_empty()) {
        let (named, _) = named_and_others(picture);
        let lines = listed(named.iter().map(|&row| picture.view.points[row].line.to_string()));
        let text = format!(
            "A row's area follows the height of its coefficient |αᵢ| on the right. All tend to 0, \
             but one may dip and recover on the way, as its neighbours give up their share of the \
             fit. The key counts the training rows from 1; in the data file, those that it names \
             are on lines {lines}."
        );
        draft.figure("shrink", Caption::new("Shrinking coefficients", text), || animate(picture));
    }
}

/// The view with wider axes, so that a large row at its edge stays inside.
fn with_margin(view: &View) -> View {
    let mut view = view.clone();
    for axis in std::iter::once(&mut view.across).chain(&mut view.up) {
        if let Some((low, high)) = extent(axis.nodes.iter().copied()) {
            axis.nodes = vec![low - MARGIN * (high - low), high + MARGIN * (high - low)];
        }
    }
    view
}

/// The view's points that get a colour of their own, in order, and the rest.
fn named_and_others(
    ShrinkPicture { view, frames, .. }: &ShrinkPicture,
) -> (Vec<usize>, Vec<usize>) {
    let mut rows: Vec<_> = (0..view.points.len()).collect();
    rows.sort_by(|&a, &b| frames[0].abs_alpha[b].total_cmp(&frames[0].abs_alpha[a]));
    let others = rows.split_off(NAMED_ROWS.min(rows.len()));
    rows.sort_unstable();
    (rows, others)
}

fn animate(picture: &ShrinkPicture) -> Drawing {
    let ShrinkPicture { view, rows, frames } = picture;
    let (named, others) = named_and_others(picture);
    let path =
        |row: usize| -> Vec<Xy> { frames.iter().map(|f| (f.lambda, f.abs_alpha[row])).collect() };

    let area = page(380.0);
    let (left, right) = area.beside(0.5);
    let roomy = with_margin(view);
    let fit = FitPanel::still(left, &roomy, []);
    let peaks: Vec<_> =
        frames.iter().map(|f| f.abs_alpha.iter().copied().fold(0.0, f64::max)).collect();

    let lambdas = Scale::lambda(frames.iter().map(|frame| frame.lambda));
    let sizes = Scale::of_sizes("coefficient |αᵢ|", &peaks, 1e3);
    let paths = Panel::new(right, lambdas, sizes.clone());

    let shape = |row: usize| match view.response {
        Response::Classes { .. } => Shape::of_class(view.points[row].observed as usize),
        Response::Quantity { .. } => Shape::Circle,
    };
    let widest = (40.0 / (view.points.len() as f64).powf(0.33)).clamp(3.5, 19.0);
    let back = record(|sheet| {
        fit.panel.axes(sheet);
        let plot = paths.axes(sheet);
        plot.title("Their paths");
        for &row in others.iter().step_by(others.len().div_ceil(GREY_PATHS).max(1)) {
            plot.line(path(row), Pen::solid(colour::FAINT).wide(0.8));
        }
        for (index, &row) in named.iter().enumerate() {
            plot.line(path(row), Pen::solid(colour::series(index).tint(0.3)).wide(1.4));
        }
    });
    let layers = frames.iter().enumerate().map(|(step, frame)| {
        record(|sheet| {
            let (points, paths) = (fit.panel.plot(sheet), paths.plot(sheet));
            points.heading("Rows by |α|", &at_lambda(frame.lambda));
            let bubble = |row: usize, colour, step: f64, least: f64| {
                let radius = widest * sizes.share(frame.abs_alpha[row]).max(0.0).sqrt();
                let radius = ((radius / step).round() * step).max(least);
                let marker = Marker { shape: shape(row), ..Marker::dot(radius, colour) };
                points.marker(fit.place(&view.points[row]), marker);
            };
            others.iter().for_each(|&row| bubble(row, OTHERS, CROWD_STEP, 1.2));
            for (index, &row) in named.iter().enumerate() {
                let (colour, path) = (colour::series(index), path(row));
                bubble(row, colour, 0.1, 2.0);
                paths.line(path[..=step].iter().copied(), Pen::solid(colour));
                paths.marker(path[step], Marker { shape: shape(row), ..Marker::dot(4.0, colour) });
            }
        })
    });

    let numbers = named
        .iter()
        .enumerate()
        .map(|(index, &row)| KeyEntry::patch(colour::series(index), (rows[row] + 1).to_string()));
    let rest = (!others.is_empty()).then(|| KeyEntry::patch(OTHERS, "other rows"));
    let classes = match &view.response {
        Response::Classes { label, names } => KeyEntry::classes(label, names, |class| {
            Swatch::Marker(Marker {
                shape: Shape::of_class(class),
                ..Marker::dot(4.5, colour::INK)
            })
        }),
        Response::Quantity { .. } => Vec::new(),
    };
    let drawing = Drawing::animation(area, back, layers.collect(), Vec::new());
    let heading = KeyEntry(Swatch::None, "training row i:".to_owned());
    drawing.with_key([heading].into_iter().chain(numbers).chain(rest)).with_key(classes)
}
