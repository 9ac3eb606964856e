//! Each feature's effect, as a curve or by level, and its average.

use ridgebook_experiments::explanation::{Effect, Explanation};
use ridgebook_experiments::view::{self, Response};

use super::channels::{self, ChannelPanel};
use crate::canvas::{Drawing, Marker, Rect, Shape, colour, font};
use crate::chart::{
    KeyEntry, NAMED_CLASSES, Panel, Pen, Plot, Rug, Scale, Sheet, Swatch, extent, page, record,
};
use crate::draft::Draft;
use crate::format::{percent, short, signed};
use crate::section::{Caption, TextTable};
use crate::targets::ShownTarget;

const DRAWN_EFFECTS: usize = 12;
const DRAWN_LEVELS: usize = 30;
const LISTED_LEVELS: usize = 100;
const CLASSES_IN_TABLE: usize = 6;
/// A panel's title and axis, a level's row, and the figure's own title, in pixels.
const FRAME: f64 = 63.0;
const LEVEL_HEIGHT: f64 = 17.0;
const TITLE: f64 = 24.0;
const ZERO: Pen = Pen::solid(colour::FAINT).wide(1.0);

pub(super) fn write(
    draft: &mut Draft,
    target: &ShownTarget,
    found: &Explanation,
    response: &Response,
) {
    if found.effects.is_empty() {
        return;
    }
    let is_channel = |effect: &&Effect| channels::holds(found, effect.position);
    let others: Vec<&Effect> = found.effects.iter().filter(|effect| !is_channel(effect)).collect();
    let drawn = &others[..others.len().min(DRAWN_EFFECTS)];
    let mut text =
        "How far the prediction is above or below its average as one feature moves. Each \
                    small step is taken only by the rows that lie there. It describes the fit, not \
                    a cause."
            .to_owned();
    if found.spectrum.is_some() {
        text += " For the spectrum, it is the mean slope times the channel's standard deviation.";
    }
    match drawn.len() {
        0 | 1 => {}
        count if count == others.len() => text += " The strongest come first, on one scale.",
        count => text += &format!(" These are the {count} strongest features, on one scale."),
    }
    if drawn.iter().any(|effect| !effect.rug.is_empty()) {
        text += " The ticks mark where the rows lie.";
    }
    if found.layers.len() > NAMED_CLASSES {
        text += &format!(" Only the first {NAMED_CLASSES} classes are drawn.");
    }
    let what = predicted(response, &found.layers);
    let caption = Caption::new("Effect curves", text);
    draft.figure(&target.file("effects"), caption, || draw(found, drawn, &what));
    if !others.is_empty() {
        draft.table(averages(&others, found, &what));
    }
    let levels = level_table(&others, found, &what);
    if !levels.rows.is_empty() {
        draft.folded("The effect of each level", |draft| draft.table(levels));
    }
}

/// What is explained, as in "predicted price" or "probability of churn = yes".
pub(super) fn predicted(response: &Response, layers: &[String]) -> String {
    match (response, layers) {
        (Response::Quantity { label }, _) => format!("predicted {label}"),
        (Response::Classes { label, .. }, [class]) => format!("probability of {label} = {class}"),
        (Response::Classes { label, .. }, _) => format!("probability of each {label}"),
    }
}

fn draw(found: &Explanation, effects: &[&Effect], what: &str) -> Drawing {
    let spectrum = ChannelPanel::effects(found);
    let levels: Vec<Vec<usize>> = effects.iter().map(|effect| drawn_levels(effect)).collect();
    let gutters: Vec<f64> = (effects.iter().zip(&levels))
        .map(|(effect, levels)| Plot::gutter_for(levels.iter().map(|&at| &*effect.curve.names[at])))
        .collect();
    let is_roomy = effects.len() == 4 || gutters.iter().any(|&gutter| gutter > 100.0);
    let columns = effects.len().clamp(1, if is_roomy { 2 } else { 3 });
    let width = (page(0.0).width() / columns as f64).floor();
    let curve_height = if effects.len() > columns { 170.0 } else { 260.0 };

    // Each panel goes to the column that is shortest so far.
    let mut bottoms = vec![TITLE + ChannelPanel::HEIGHT * spectrum.len() as f64; columns];
    let mut place = |levels: &Vec<usize>| {
        let column = (0..columns).min_by(|&a, &b| bottoms[a].total_cmp(&bottoms[b])).unwrap_or(0);
        let (left, top) = (column as f64 * width, bottoms[column]);
        bottoms[column] += match levels.len() {
            0 => curve_height,
            count => FRAME + LEVEL_HEIGHT * count as f64,
        };
        Rect::between((left, top), (left + width, bottoms[column]))
    };
    let cells: Vec<Rect> = levels.iter().map(&mut place).collect();
    let area = page(bottoms.into_iter().fold(0.0, f64::max));
    let values = effects.iter().flat_map(|effect| effect.curve.effects.iter().flatten().copied());
    let range = extent(values).unwrap_or_default();
    let marks = record(|sheet| {
        let blank = Scale::linear("", []);
        Panel::new(area, blank.clone(), blank).plot(sheet).title(&format!("Change in the {what}"));
        ChannelPanel::draw_all(sheet, &spectrum, TITLE);
        for (at, effect) in effects.iter().enumerate() {
            match &levels[at][..] {
                [] => curve_panel(sheet, cells[at], effect, range),
                levels => level_panel(sheet, cells[at], effect, levels, range, gutters[at]),
            }
        }
    });
    let mut key = match &found.layers[..] {
        [_] => Vec::new(),
        names => {
            KeyEntry::classes("class", names, |at| Swatch::Line(Pen::solid(colour::series(at))))
        }
    };
    if effects.iter().any(|effect| !effect.rug.is_empty() && !effect.levels.0.is_empty()) {
        key.push(KeyEntry::line(Pen::guide(colour::series(0)), "the effect of a blank"));
    }
    Drawing::still(area, marks).with_key(key)
}

/// The nodes of a category's commonest levels, in order of the effect that differs most among them.
fn drawn_levels(Effect { axis, curve, .. }: &Effect) -> Vec<usize> {
    if !matches!(axis.scale, view::Scale::Category(_)) {
        return Vec::new();
    }
    let mut nodes: Vec<usize> = (0..curve.nodes.len()).collect();
    nodes.sort_by(|&a, &b| curve.shares[b].total_cmp(&curve.shares[a]));
    nodes.truncate(DRAWN_LEVELS);
    let size = |layer: &&Vec<f64>| layer.iter().map(|effect| effect * effect).sum::<f64>();
    if let Some(layer) = curve.effects.iter().max_by(|a, b| size(a).total_cmp(&size(b))) {
        nodes.sort_by(|&a, &b| layer[b].total_cmp(&layer[a]));
    }
    nodes
}

fn curve_panel(sheet: &Sheet, cell: Rect, effect: &Effect, range: (f64, f64)) {
    let (Effect { axis, curve, .. }, rug) = (effect, Rug::under(range, 1));
    let panel = Panel::new(cell, Scale::feature(axis).labelled(""), rug.scale(""));
    let plot = panel.axes(sheet);
    plot.title(&axis.label);
    plot.level(0.0, ZERO);
    rug.draw(&plot, 0, &effect.rug, colour::INK);
    for (layer, effects) in curve.effects.iter().enumerate().take(NAMED_CLASSES) {
        let (colour, points) =
            (colour::series(layer), axis.nodes.iter().copied().zip(effects.iter().copied()));
        if let Some(&blank) = effects.get(axis.nodes.len()) {
            plot.level(blank, Pen::guide(colour));
        }
        plot.line(points.clone(), Pen::solid(colour));
        // With so few values, a line alone would suggest some between them.
        points
            .filter(|_| axis.nodes.len() <= 6)
            .for_each(|at| plot.marker(at, Marker::dot(3.0, colour)));
    }
}

fn level_panel(
    sheet: &Sheet,
    cell: Rect,
    effect: &Effect,
    levels: &[usize],
    range: (f64, f64),
    gutter: f64,
) {
    let (curve, gutter) = (&effect.curve, gutter.min(0.5 * cell.width()));
    let rows = Scale::rows("", vec![String::new(); levels.len()]);
    let panel = Panel::with_gutter(cell, Scale::linear("", [range.0, range.1]), rows, gutter);
    let plot = panel.axes(sheet);
    match curve.nodes.len() {
        all if all > levels.len() => {
            plot.heading(&effect.axis.label, &format!("{} of {all}", levels.len()))
        }
        _ => plot.title(&effect.axis.label),
    }
    plot.rule(0.0, ZERO);
    for (row, &node) in (0..).map(f64::from).zip(levels) {
        plot.name_row(row, &font::shorten(&curve.names[node], 12.0, false, gutter));
        if let [only] = &curve.effects[..] {
            plot.line([(0.0, row), (only[node], row)], Pen::solid(colour::series(0)));
        }
        for (layer, effects) in curve.effects.iter().enumerate().take(NAMED_CLASSES) {
            let dot = Marker::dot(3.5, colour::series(layer));
            plot.marker((effects[node], row), Marker { shape: Shape::of_class(layer), ..dot });
        }
    }
}

/// The names of the columns that hold effects.
fn effect_columns(found: &Explanation) -> Vec<&str> {
    match &found.layers[..] {
        [_] => vec!["Effect"],
        classes => classes.iter().map(String::as_str).take(CLASSES_IN_TABLE).collect(),
    }
}

fn averages(effects: &[&Effect], found: &Explanation, what: &str) -> TextTable {
    let rows = effects.iter().map(|effect| {
        let (unit, show): (_, fn(f64) -> String) = match effect.axis.scale {
            view::Scale::Number => ("per unit", signed),
            view::Scale::Date => ("per day", signed),
            view::Scale::Category(_) => ("highest level less lowest", short),
        };
        let numbers = effect.average_marginal.to_vec().into_iter().take(CLASSES_IN_TABLE);
        let numbers = numbers.map(|size| show(size.value));
        [effect.axis.label.clone(), unit.to_owned()].into_iter().chain(numbers).collect()
    });
    let header = ["Feature", "Measured"].into_iter().chain(effect_columns(found));
    let caption =
        Caption::new("Average marginal effects", format!("The mean change in the {what}."));
    TextTable { word_columns: 2, ..TextTable::new(caption, header, rows) }
}

fn level_table(effects: &[&Effect], found: &Explanation, what: &str) -> TextTable {
    let mut rows = Vec::new();
    for effect @ Effect { axis, curve, .. } in effects {
        let mut nodes = drawn_levels(effect);
        if nodes.is_empty() {
            nodes.extend(axis.nodes.len()..curve.nodes.len());
        }
        rows.extend(nodes.into_iter().map(|node| {
            let words =
                [axis.label.clone(), curve.names[node].clone(), percent(curve.shares[node])];
            let numbers =
                curve.effects.iter().take(CLASSES_IN_TABLE).map(|layer| signed(layer[node]));
            words.into_iter().chain(numbers).collect()
        }));
    }
    let header = ["Feature", "Level", "Rows"].into_iter().chain(effect_columns(found));
    let caption =
        Caption::new("Levels", format!("How far each puts the {what} above or below its average."));
    TextTable {
        word_columns: 2,
        ..TextTable::at_most(LISTED_LEVELS, caption, header, rows.into_iter())
    }
}
