//! One stage over several data sets or kernels, in one table and one figure.

use ridgebook_experiments::comparison::{Ranking, Variant};
use ridgebook_experiments::outcome::Headline;
use ridgebook_experiments::overall::Overall;

use crate::canvas::{Drawing, Marker, Rect, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, extent, page, record};
use crate::draft::{APPROXIMATE, Draft};
use crate::format::{self, UNDEFINED, counted};
use crate::ranking;
use crate::section::{Caption, TextTable};

pub(crate) const FIGURE: &str = "comparison";
const LISTED_VARIANTS: usize = 200;
const LISTED_HEADLINES: usize = 6;
const DRAWN_GROUPS: usize = 24;
const GROUP_ROWS: usize = 20;

pub(crate) fn write(
    draft: &mut Draft,
    variants: &[Variant],
    rankings: &[Ranking],
    overall: Option<&Overall>,
) {
    let data_sets = distinct(variants.iter().map(|variant| variant.dataset.as_str()));
    let mut summary = format!(
        "The same stage in {}, on {}. Variants of one data set share its split.",
        counted(variants.len(), "variant"),
        counted(data_sets.len(), "data set"),
    );
    if let [only] = rankings {
        summary += &format!(" {}", only.verdict());
    }
    summary.extend(overall.map(|overall| format!(" {}", overall.verdict())));
    draft.open("Variants compared", summary);
    match overall {
        Some(overall) => crate::overall::write(draft, overall),
        None => return write_each(draft, variants, rankings, data_sets.len()),
    }
    if variants.len() <= TextTable::ROWS {
        return write_each(draft, variants, rankings, data_sets.len());
    }
    draft.folded("The first data sets one by one; results.csv has them all", |draft| {
        write_each(draft, variants, rankings, data_sets.len());
    });
}

fn write_each(draft: &mut Draft, variants: &[Variant], rankings: &[Ranking], data_sets: usize) {
    let approximate = variants.iter().any(|variant| variant.approximate);
    let footnote = approximate.then(|| format!("* {APPROXIMATE}"));
    draft.table(table(variants, footnote.clone().unwrap_or_default()));

    let groups = groups(variants, data_sets == variants.len());
    // A ranking of all the variants draws their errors itself.
    let is_ranked = rankings.first().is_some_and(|ranking| ranking.places.len() == variants.len());
    if !(is_ranked || groups.is_empty()) {
        let text = "Each variant's main number. An error is in the units of its own target, so \
                    compare errors only where the targets are alike.";
        let caption = Caption::new("Variants compared", text);
        draft.figure(FIGURE, caption, || draw(&groups).with_note(footnote.as_deref()));
    }
    ranking::write(draft, rankings, is_ranked.then_some(FIGURE));
}

/// The variants that share an axis, each with its name and its main number.
struct Group<'a> {
    title: &'a str,
    rows: Vec<(String, &'a Headline)>,
}

/// A group for each data set or, if each has only one variant, for each kind of main number.
fn groups(variants: &[Variant], one_each: bool) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    for variant in variants {
        let Some(headline) = variant.headlines.first() else { continue };
        let (title, name) = if one_each {
            (&headline.label, starred(&variant.dataset, variant))
        } else {
            (&variant.dataset, kernel(variant))
        };
        let row = (name, headline);
        match groups.iter_mut().find(|group| group.title == title && group.rows.len() < GROUP_ROWS)
        {
            Some(group) => group.rows.push(row),
            None => groups.push(Group { title, rows: vec![row] }),
        }
    }
    groups.truncate(DRAWN_GROUPS);
    groups
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// A ridge stage names no kernel, because it always has the linear one.
fn kernel(variant: &Variant) -> String {
    starred(variant.kernel.as_deref().unwrap_or("linear"), variant)
}

/// The name, with the mark of the footnote if the variant is approximate.
fn starred(name: &str, variant: &Variant) -> String {
    format!("{name}{}", if variant.approximate { "*" } else { "" })
}

fn table(variants: &[Variant], footnote: String) -> TextTable {
    let headlines = variants.iter().flat_map(|variant| &variant.headlines);
    let mut labels = distinct(headlines.map(|headline| headline.label.as_str()));
    labels.truncate(LISTED_HEADLINES);
    let rows = variants.iter().map(|variant| {
        let cells = labels.iter().map(|label| {
            let found = variant.headlines.iter().find(|headline| headline.label == *label);
            found.map_or(UNDEFINED.to_owned(), format::headline)
        });
        [variant.dataset.clone(), kernel(variant)].into_iter().chain(cells).collect()
    });
    let header =
        ["Data set", "Kernel"].iter().chain(&labels).map(|label| format::capitalised(label));
    let caption = Caption::new("The variants' headline numbers", footnote);
    TextTable { word_columns: 2, ..TextTable::at_most(LISTED_VARIANTS, caption, header, rows) }
}

fn draw(groups: &[Group]) -> Drawing {
    let columns = groups.len().min(2);
    let longest = groups.iter().map(|group| group.rows.len()).max().unwrap_or(1);
    let height = 86.0 + 26.0 * longest as f64;
    let area = page(height * groups.len().div_ceil(columns) as f64);
    let width = area.width() / columns as f64;
    let (dot, bar) = (Marker::dot(4.5, colour::BLUE), Pen::solid(colour::BLUE.tint(0.55)));
    let ends = |headline: &Headline| {
        [-1.0, 1.0].map(|side| headline.value.value + side * headline.standard_error.unwrap_or(0.0))
    };
    let marks = record(|sheet| {
        for (index, Group { title, rows }) in groups.iter().enumerate() {
            let (left, top) = ((index % columns) as f64 * width, (index / columns) as f64 * height);
            let (label, values) = (&rows[0].1.label, || rows.iter().flat_map(|row| ends(row.1)));
            let across = match extent(values()) {
                Some((low, high)) if low > 0.0 && high > 20.0 * low => Scale::log(label, values()),
                _ => Scale::linear(label, values()),
            };
            let names = Scale::rows("", rows.iter().map(|(name, _)| name.clone()).collect());
            let cell = Rect::between((left, top), (left + width, top + height));
            let panel = Panel::new(cell, across, names);
            let plot = panel.axes(sheet);
            plot.title(if title == label { "By data set" } else { title });
            for (row, (_, headline)) in rows.iter().enumerate() {
                plot.line(ends(headline).map(|end| (end, row as f64)), bar);
                plot.marker((headline.value.value, row as f64), dot);
            }
        }
    });
    let mut rows = groups.iter().flat_map(|group| &group.rows);
    let has_bars = rows.any(|(_, headline)| headline.standard_error.is_some());
    Drawing::still(area, marks)
        .with_key(has_bars.then(|| KeyEntry::line(bar, "± one standard error")))
}
