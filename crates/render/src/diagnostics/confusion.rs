//! The confusion matrix.

use ridgebook_experiments::evaluation::HeldOut;
use ridgebook_experiments::numbers::Named;

use crate::canvas::{Drawing, Rect, Text, colour};
use crate::chart::{KeyEntry, Panel, Scale, Swatch, page, record};
use crate::draft::Draft;
use crate::format::capitalised;
use crate::section::Caption;

/// With more classes a cell has no room for its count.
const CLASSES_WITH_COUNTS: usize = 16;
const SHADES: usize = 11;

pub(super) fn write(draft: &mut Draft, on: HeldOut, label: &str, counts: &Named<Vec<usize>>) {
    let text = "How the held-out rows of each class were predicted. The diagonal is right, and a \
                cell is shaded by its share of the observed class.";
    draft.figure("confusion", Caption::new("Confusion matrix", text), || draw(on, label, counts));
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
        plot.title(&format!("{} predictions", capitalised(on.label())));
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
                    let size = if names.len() <= 8 { 15.0 } else { 10.0 };
                    let text = Text::new(&count.to_string(), size);
                    plot.text((x, y), text.coloured(if count == 0 { colour::FAINT } else { ink }));
                }
            }
        }
    });
    let shades = (0..SHADES).map(|step| shade(step as f64 / (SHADES - 1) as f64)).collect();
    let ramp = Swatch::Ramp("0%".to_owned(), shades, "100%".to_owned());
    Drawing::still(area, marks).with_key([KeyEntry(ramp, "share of the observed class".to_owned())])
}
