//! One feature's effect within each group of another.

use ridgebook_experiments::explanation::{Explanation, GroupCurve, Interaction};
use ridgebook_experiments::view::{self, Response};

use super::effects::predicted;
use crate::canvas::{Drawing, Marker, Rect, Shape, Xy, colour};
use crate::chart::{KeyEntry, Panel, Pen, Rug, Scale, Sheet, Swatch, extent, page, record};
use crate::draft::Draft;
use crate::format::{capitalised, counted};
use crate::section::Caption;
use crate::targets::ShownTarget;

const DRAWN_CLASSES: usize = 6;
const DRAWN_LEVELS: usize = 20;

pub(super) fn write(
    draft: &mut Draft,
    target: &ShownTarget,
    found: &Explanation,
    response: &Response,
) {
    for (number, pair) in (1..).zip(&found.interactions) {
        let Interaction { axis, by, left_out, .. } = pair;
        let mut text = format!(
            "The effect of {} among the rows of each {by}, about those rows' mean prediction. If \
             the two did not interact, the groups would differ by a constant.",
            axis.label
        );
        if *left_out > 0 {
            text += &format!(" It leaves out {}.", counted(*left_out, "rarer group"));
        }
        if found.layers.len() > DRAWN_CLASSES {
            text += &format!(" Only the first {DRAWN_CLASSES} classes are drawn.");
        }
        let layers = found.layers.iter().take(DRAWN_CLASSES);
        let titles: Vec<String> =
            layers.map(|of| capitalised(&predicted(response, std::slice::from_ref(of)))).collect();
        let caption = Caption::new(format!("{} by {by}", axis.label), text);
        draft.figure(&target.file(&format!("interaction_{number}")), caption, || {
            draw(pair, &titles)
        });
    }
}

fn draw(pair: &Interaction, titles: &[String]) -> Drawing {
    let levels = levels(pair);
    let columns = titles.len().min(2);
    let height = match levels.len() {
        0 => 420.0 - 120.0 * (columns - 1) as f64,
        count => 100.0 + 24.0 * count as f64,
    };
    let area = page(height * titles.len().div_ceil(columns) as f64);
    let width = area.width() / columns as f64;
    let marks = record(|sheet| {
        for (layer, title) in titles.iter().enumerate() {
            let (left, top) = ((layer % columns) as f64 * width, (layer / columns) as f64 * height);
            let cell = Rect::between((left, top), (left + width, top + height));
            panel(sheet, cell, pair, &levels, layer, title);
        }
    });
    let entry = |(group, line): (usize, &GroupCurve)| match levels.is_empty() {
        true => KeyEntry::line(Pen::solid(colour::series(group)), &line.group.name),
        false => KeyEntry::marker(marker(group), &line.group.name),
    };
    let heading = KeyEntry(Swatch::None, format!("{}:", pair.by));
    Drawing::still(area, marks)
        .with_key([heading].into_iter().chain(pair.lines.iter().enumerate().map(entry)))
}

fn marker(group: usize) -> Marker {
    Marker { shape: Shape::of_class(group), ..Marker::dot(4.5, colour::series(group)) }
}

/// The commonest levels of a category that moves, in order of their effect.
fn levels(pair: &Interaction) -> Vec<String> {
    let mut levels = std::collections::BTreeMap::<&String, (f64, f64)>::new();
    let is_category = matches!(pair.axis.scale, view::Scale::Category(_));
    for GroupCurve { curve, .. } in pair.lines.iter().filter(|_| is_category) {
        for ((name, share), effect) in curve.names.iter().zip(&curve.shares).zip(&curve.effects[0])
        {
            let sums = levels.entry(name).or_default();
            *sums = (sums.0 + share, sums.1 + share * effect);
        }
    }
    let mut levels: Vec<_> =
        levels.into_iter().map(|(name, (share, sum))| (name, share, sum / share)).collect();
    levels.sort_by(|a, b| b.1.total_cmp(&a.1));
    levels.truncate(DRAWN_LEVELS);
    levels.sort_by(|a, b| b.2.total_cmp(&a.2));
    levels.into_iter().map(|(name, ..)| name.clone()).collect()
}

fn panel(
    sheet: &Sheet,
    cell: Rect,
    pair: &Interaction,
    levels: &[String],
    layer: usize,
    title: &str,
) {
    let points = |GroupCurve { curve, .. }: &GroupCurve| -> Vec<Xy> {
        let point = |node: usize| match levels {
            [] => Some((curve.nodes[node], curve.prediction(layer, node))),
            _ => Some((
                curve.prediction(layer, node),
                levels.iter().position(|name| *name == curve.names[node])? as f64,
            )),
        };
        (0..curve.nodes.len()).filter_map(point).collect()
    };
    let lines: Vec<Vec<Xy>> = pair.lines.iter().map(points).collect();
    let all = || lines.iter().flatten();
    let rug = Rug::under(extent(all().map(|point| point.1)).unwrap_or_default(), lines.len());
    let panel = match levels {
        [] => Panel::new(cell, Scale::feature(&pair.axis), rug.scale("")),
        _ => {
            let across =
                Scale::linear(&format!("by {}", pair.axis.label), all().map(|point| point.0));
            Panel::new(cell, across, Scale::rows("", levels.to_vec()))
        }
    };
    let plot = panel.axes(sheet);
    plot.title(title);
    for (group, (points, line)) in lines.iter().zip(&pair.lines).enumerate() {
        if levels.is_empty() {
            plot.line(points.iter().copied(), Pen::solid(colour::series(group)));
            rug.draw(&plot, group, &line.rug, colour::series(group));
        }
        if !levels.is_empty() || points.len() <= 6 {
            points.iter().for_each(|&point| plot.marker(point, marker(group)));
        }
    }
}
