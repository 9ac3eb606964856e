//! The training rows that the other rows predict worst.

use ridgebook_experiments::evaluation::{Diagnostics, WorstRow};
use ridgebook_experiments::view::Response;

use crate::canvas::{Drawing, Marker, Shape, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::section::{Caption, TextTable};
use crate::targets::ShownTarget;

const DRAWN_ROWS: usize = 15;

pub(super) fn write(draft: &mut Draft, target: &ShownTarget, found: &Diagnostics) {
    let rows = &found.worst_rows;
    if rows.is_empty() {
        return;
    }
    let text = "The training rows with the largest held-out error, the worst first, by their line in \
                the data file. Check these for mistakes.";
    let caption = Caption::new("The hardest rows", text);
    match &found.response {
        Response::Quantity { label } => {
            let rows = &rows[..rows.len().min(DRAWN_ROWS)];
            draft.figure(&target.file("worst_rows"), caption, || draw(rows, label));
        }
        Response::Classes { .. } => {
            let rows = rows
                .iter()
                .map(|r| vec![r.line.to_string(), r.observed.to_string(), r.predicted.to_string()]);
            let table = TextTable::new(caption, ["Line", "Observed", "Predicted"], rows);
            draft.table(TextTable { word_columns: 3, ..table });
        }
    }
}

fn draw(rows: &[WorstRow], label: &str) -> Drawing {
    let values = |row: &WorstRow| {
        [&row.observed, &row.predicted].map(|value| value.number().unwrap_or(f64::NAN))
    };
    let area = page(90.0 + 20.0 * rows.len() as f64);
    let panel = Panel::new(
        area,
        Scale::linear(label, rows.iter().flat_map(values)),
        Scale::rows("", rows.iter().map(|row| format!("line {}", row.line)).collect()),
    );
    let observed = Marker::dot(4.5, colour::INK);
    let predicted = Marker { shape: Shape::Diamond, ..Marker::dot(4.5, colour::BLUE) };
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title("Largest held-out errors");
        for (rank, row) in rows.iter().enumerate() {
            let ends = values(row).map(|value| (value, rank as f64));
            plot.line(ends, Pen::solid(colour::FAINT));
            plot.marker(ends[0], observed);
            plot.marker(ends[1], predicted);
        }
    });
    let key = [
        KeyEntry::marker(observed, "observed"),
        KeyEntry::marker(predicted, "predicted without the row"),
    ];
    Drawing::still(area, marks).with_key(key)
}
