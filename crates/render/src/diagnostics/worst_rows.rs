//! The held-out rows that the model predicts worst.

use ridgebook_experiments::evaluation::{Diagnostics, HeldOut, WorstRow};
use ridgebook_experiments::numbers::Datum;

use crate::draft::Draft;
use crate::format::{self, short};
use crate::section::{Caption, TextTable};

pub(super) fn write(draft: &mut Draft, found: &Diagnostics) {
    let rows = &found.hardest;
    let Some(first) = rows.first() else { return };
    let (order, last) = match first.probability {
        Some(_) => {
            ("Wrong predictions, by the chance that they gave the observed class", "Its chance")
        }
        None => ("The largest errors", "Error"),
    };
    let text = format!(
        "{order}. Each row is named by its line in the data file, and was predicted without having \
         been seen. \
         Check these for mistakes."
    );
    let cell = |datum: &Datum| match datum {
        Datum::Number(real) => format::real(*real, 4),
        Datum::Text(text) => text.clone(),
    };
    let cells = |row: &WorstRow| {
        let error = row.observed.number().zip(row.predicted.number()).map(|(a, b)| a - b);
        vec![
            // Without separators, as an editor's "go to line" takes it.
            row.line.to_string(),
            if row.on == HeldOut::Test { "test" } else { "training" }.to_owned(),
            cell(&row.predicted),
            cell(&row.observed),
            error.map(format::signed).or(row.probability.map(short)).unwrap_or_default(),
        ]
    };
    let header = ["Line", "Set", "Predicted", "Observed", last];
    let table =
        TextTable::new(Caption::new("The hardest rows", text), header, rows.iter().map(cells));
    draft.table(TextTable {
        word_columns: if first.probability.is_some() { 4 } else { 2 },
        ..table
    });
}
