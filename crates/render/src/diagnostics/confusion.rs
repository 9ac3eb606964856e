//! The confusion matrix.

use ridgebook_experiments::evaluation::{Evaluation, HeldOut};
use ridgebook_experiments::numbers::Named;

use super::verdict::adjective;
use crate::canvas::{Drawing, Rect, Text, colour};
use crate::chart::{KeyEntry, Panel, Scale, Swatch, page, record};
use crate::draft::Draft;
use crate::format::{UNDEFINED, capitalised, grouped, percent};
use crate::section::{Caption, TextTable};

/// With more classes a cell has no room for its count.
const CLASSES_WITH_COUNTS: usize = 16;
const CLASSES_WITH_SHARES: usize = 8;
const SHADES: usize = 11;

pub(super) fn write(
    draft: &mut Draft,
    scored: &Evaluation,
    label: &str,
    counts: &Named<Vec<usize>>,
) {
    let on = scored.on;
    let text = "How the held-out rows of each class were predicted. The diagonal is right, and a \
                cell is shaded by its share of the observed class.";
    draft.figure("confusion", Caption::new("Confusion matrix", text), || draw(on, label, counts));
    draft.table(totals(label, counts, scored.rows));
}

fn totals(label: &str, counts: &Named<Vec<usize>>, distinct_rows: usize) -> TextTable {
    let row = |name: &str, [observed, predicted, right]: [usize; 3]| {
        let share =
            |of: usize| if of > 0 { percent(right as f64 / of as f64) } else { UNDEFINED.into() };
        vec![
            name.to_owned(),
            grouped(observed),
            share(observed),
            grouped(predicted),
            share(predicted),
        ]
    };
    let sums = |(class, (_, own)): (usize, &(String, Vec<usize>))| {
        [own.iter().sum(), counts.values().map(|row| row[class]).sum(), own[class]]
    };
    let sums: Vec<[usize; 3]> = counts.0.iter().enumerate().map(sums).collect();
    let all = [0, 1, 2].map(|part| sums.iter().map(|own| own[part]).sum());
    let classes = counts.0.iter().zip(sums).map(|((name, _), sums)| row(name, sums));
    let rows: Vec<_> = classes.chain([row("All", all)]).collect();
    let text = "How many rows have each class and the share of them that is found, and how many are \
                predicted to have it and the share of those that is right.";
    let repeats = if all[0] > distinct_rows { " A row counts once for each repeat." } else { "" };
    let header = [label, "Rows", "Found", "Predicted", "Right"];
    TextTable::new(
        Caption::new("Class by class", format!("{text}{repeats}")),
        header,
        rows.into_iter(),
    )
}

fn draw(on: HeldOut, label: &str, counts: &Named<Vec<usize>>) -> Drawing {
    let names: Vec<String> = counts.0.iter().map(|(name, _)| name.clone()).collect();
    let side = (70.0 * names.len() as f64).clamp(220.0, 520.0);
    let area = page(side + 80.0);
    let margin = ((area.width() - 1.25 * side - 140.0) / 2.0).max(0.0).round();
    let panel = Panel::new(
        Rect { left: margin, right: area.right - margin, ..area },
        Scale::categories(&format!("predicted {label}"), names.clone()),
        Scale::rows(&format!("observed {label}"), names.clone()),
    );
    let shade = |share: f64| colour::BLUE.tint(0.04 + 0.96 * share);
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title(&format!("{} predictions", capitalised(adjective(on))));
        plot.bar((-0.5, -0.5), (names.len() as f64, names.len() as f64), shade(0.0));
        for (observed, row) in counts.values().enumerate() {
            let total = row.iter().sum::<usize>().max(1) as f64;
            for (predicted, &count) in row.iter().enumerate() {
                let (x, y, share) = (predicted as f64, observed as f64, count as f64 / total);
                if count > 0 {
                    plot.bar((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), shade(share));
                }
                if names.len() <= CLASSES_WITH_COUNTS {
                    let ink = if share > 0.65 { colour::WHITE } else { colour::INK };
                    let ink = if count == 0 { colour::FAINT } else { ink };
                    let is_roomy = names.len() <= CLASSES_WITH_SHARES;
                    let lift =
                        if is_roomy && count > 0 { 9.0 * names.len() as f64 / side } else { 0.0 };
                    let text = Text::new(&grouped(count), if is_roomy { 15.0 } else { 10.0 });
                    plot.text((x, y - lift), text.coloured(ink));
                    if lift > 0.0 {
                        plot.text((x, y + lift), Text::new(&percent(share), 12.0).coloured(ink));
                    }
                }
            }
        }
    });
    let shades = (0..SHADES).map(|step| shade(step as f64 / (SHADES - 1) as f64)).collect();
    let ramp = Swatch::Ramp("0%".to_owned(), shades, "100%".to_owned());
    Drawing::still(area, marks).with_key([KeyEntry(ramp, "share of the observed class".to_owned())])
}
