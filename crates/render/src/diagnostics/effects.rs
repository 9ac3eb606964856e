//! Each feature's effect curve and average marginal effect.

use std::ops::RangeInclusive;

use ridgebook_experiments::evaluation::{Diagnostics, Effect};
use ridgebook_experiments::view::{self, Response};

use crate::canvas::{Drawing, Marker, Rect, Shape, colour};
use crate::chart::{KeyEntry, NAMED_CLASSES, Panel, Pen, Scale, Sheet, Swatch, page, record};
use crate::draft::Draft;
use crate::format::{short, signed};
use crate::section::{Caption, TextTable};
use crate::targets::ShownTarget;

const DRAWN_EFFECTS: usize = 12;
/// So many levels have no room for their names side by side, but have it in rows.
const LEVELS_IN_ROWS: RangeInclusive<usize> = 4..=7;
const CLASSES_IN_TABLE: usize = 6;

pub(super) fn write(draft: &mut Draft, target: &ShownTarget, found: &Diagnostics) {
    let Diagnostics { effects, response, .. } = found;
    if effects.is_empty() {
        return;
    }
    let mut text = "The mean prediction as one feature moves and the others keep their observed \
                    values. It describes the fit, not a cause."
        .to_owned();
    match effects.len() {
        1 => {}
        ..=DRAWN_EFFECTS => text += " The strongest comes first, and all share one scale.",
        all => text += &format!(" These are the {DRAWN_EFFECTS} strongest of {all}, on one scale."),
    }
    if effects[0].curves.len() > NAMED_CLASSES {
        text += &format!(" Only the first {NAMED_CLASSES} classes are drawn.");
    }
    let drawn = &effects[..effects.len().min(DRAWN_EFFECTS)];
    let caption = Caption::new("Effect curves", text);
    draft.figure(&target.file("effects"), caption, || draw(drawn, response));
    draft.table(table(effects, response));
}

fn draw(effects: &[Effect], response: &Response) -> Drawing {
    let columns = if effects.len() == 4 { 2 } else { effects.len().min(3) };
    let rows = effects.len().div_ceil(columns);
    let height = if rows == 1 { 290.0 } else { 190.0 };
    // Only the first row has a title, so each later one moves up into the room for its own.
    let pitch = height - 22.0;
    let area = page(height + pitch * (rows - 1) as f64);
    let scores = effects.iter().flat_map(|effect| effect.curves.iter().flatten().copied());
    let up = Scale::linear("", scores);
    let width = (area.width() / columns as f64).floor();
    let marks = record(|sheet| {
        for (index, effect) in effects.iter().enumerate() {
            let (left, top) = ((index % columns) as f64 * width, (index / columns) as f64 * pitch);
            let cell = Rect::between((left, top), (left + width, top + height));
            panel(sheet, cell, effect, up.clone());
        }
        let title = match response {
            Response::Quantity { label } => format!("Mean predicted {label}"),
            Response::Classes { label, names } => match &names[..] {
                [_, second] => format!("Mean score for {label} = {second}"),
                _ => format!("Mean score for each {label}"),
            },
        };
        Panel::new(area, up.clone(), up.clone()).plot(sheet).title(&title);
    });
    let key = match response {
        Response::Classes { label, names } if names.len() > 2 => {
            KeyEntry::classes(label, names, |class| Swatch::Line(Pen::solid(colour::series(class))))
        }
        _ => Vec::new(),
    };
    Drawing::still(area, marks).with_key(key)
}

fn panel(sheet: &Sheet, cell: Rect, Effect { axis, curves, .. }: &Effect, scores: Scale) {
    let levels = if let view::Scale::Category(levels) = &axis.scale { &levels[..] } else { &[] };
    let sideways = LEVELS_IN_ROWS.contains(&levels.len());
    let panel = if sideways {
        Panel::new(
            cell,
            scores.labelled(&format!("by {}", axis.label)),
            Scale::rows("", levels.to_vec()),
        )
    } else {
        Panel::new(cell, Scale::feature(axis), scores)
    };
    let plot = panel.axes(sheet);
    for (layer, curve) in curves.iter().enumerate().take(NAMED_CLASSES) {
        let points = axis.nodes.iter().copied().zip(curve.iter().copied());
        if levels.is_empty() && axis.nodes.len() > 1 {
            plot.line(points, Pen::solid(colour::series(layer)));
            continue;
        }
        let dot = Marker::dot(if levels.len() > 20 { 2.0 } else { 4.0 }, colour::series(layer));
        for (level, score) in points {
            let at = if sideways { (score, level) } else { (level, score) };
            plot.marker(at, Marker { shape: Shape::of_class(layer), ..dot });
        }
    }
}

fn table(effects: &[Effect], response: &Response) -> TextTable {
    let layers = match response {
        Response::Classes { names, .. } if names.len() > 2 => {
            names.iter().map(String::as_str).collect()
        }
        _ => vec!["Effect"],
    };
    let rows = effects.iter().map(|effect| {
        let (unit, show): (_, fn(f64) -> String) = match effect.axis.scale {
            view::Scale::Number => ("per unit", signed),
            view::Scale::Date => ("per day", signed),
            view::Scale::Category(_) => ("highest level less lowest", short),
        };
        let numbers = effect
            .average_marginal
            .to_vec()
            .into_iter()
            .take(CLASSES_IN_TABLE)
            .map(|size| show(size.value));
        [effect.axis.label.clone(), unit.to_owned()].into_iter().chain(numbers).collect()
    });
    let header =
        ["Feature", "Measured"].into_iter().chain(layers.into_iter().take(CLASSES_IN_TABLE));
    let what = match response {
        Response::Quantity { label } => format!("predicted {label}"),
        Response::Classes { .. } => "score".to_owned(),
    };
    let caption =
        Caption::new("Average marginal effects", format!("The mean change in the {what}."));
    TextTable { word_columns: 2, ..TextTable::new(caption, header, rows) }
}
