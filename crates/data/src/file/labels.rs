//! The rows of units, questions or codes that instruments and survey tools put under the header.

use std::collections::HashSet;

use super::block::RowBlock;
use crate::cell::{CellReader, ParsedCell};
use crate::infer::is_undetected;

/// No more rows than this are labels.
const MOST: usize = 5;
/// The rows below them that show what each column holds.
const SAMPLE_ROWS: usize = 200;

/// How many of the first rows are labels. Such a row has no number or date, has words above a column
/// of those or questions above most columns, and has no cell that its column repeats.
pub(super) fn count(block: &RowBlock, columns: usize) -> usize {
    let wordy = (0..block.len().min(MOST)).take_while(|&row| !block.filled(row).any(is_value));
    let wordy = wordy.count();
    let below = |column| block.column(column).skip(wordy).take(SAMPLE_ROWS);
    let holds_values = |column| {
        let values = below(column).filter(|cell| is_value(cell)).count();
        values > below(column).filter(|cell| is_text(cell)).count()
    };
    let is_label = |&row: &usize| {
        let texts = || (0..columns).map(|at| (at, block.cell(row, at))).filter(|c| is_text(c.1));
        // A dash is the unit of a pure number.
        let is_unitless = columns > 1 && block.filled(row).all(|cell| cell == "-");
        // Questions are longer than the few answers that recur below them.
        let is_question = |&(at, cell): &(usize, &str)| {
            let answers: HashSet<&str> = below(at).collect();
            cell.contains([' ', '"', '?'])
                && (1..=below(at).count() / 4).contains(&answers.len())
                && (cell.ends_with('?') || answers.iter().all(|answer| answer.len() < cell.len()))
        };
        let above_values = || texts().filter(|&(at, _)| holds_values(at)).map(|(_, cell)| cell);
        let are_questions = || texts().filter(is_question).count() > (columns / 2).max(1);
        is_unitless
            || ((above_values().any(is_word) || are_questions())
                && !above_values().any(is_no_result)
                && texts().all(|(at, cell)| below(at).all(|other| other != cell)))
    };
    (0..wordy).take_while(is_label).count()
}

/// Whether a row has more words than values, as one of units has even if some unit is `1`.
pub(super) fn is_mostly_text<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (words, values) = cells.fold((0, 0), |(words, values), cell| {
        (
            words + usize::from(is_text(cell) && is_word(cell) && !is_no_result(cell)),
            values + usize::from(is_value(cell)),
        )
    });
    words > 2 * values
}

fn is_value(cell: &str) -> bool {
    matches!(
        CellReader::default().read(cell),
        ParsedCell::Number(..) | ParsedCell::Below(..) | ParsedCell::Date(_)
    )
}

fn is_text(cell: &str) -> bool {
    matches!(CellReader::default().read(cell), ParsedCell::Text | ParsedCell::Boolean(_))
}

/// Whether a text stands in for a value, which only a row of data does.
fn is_no_result(text: &str) -> bool {
    const WORDS: [&str; 8] =
        ["missing", "refused", "unknown", "lost", "failed", "pending", "not measured", "n.m."];
    is_undetected(text) || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a text is no attempt at a value, as `57.9 kg`, `<LOD` and `#REF!` are.
fn is_word(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥+-.#".contains(c))
        && text.contains(|c: char| c.is_alphabetic() || "%°‰$€£[(".contains(c))
}
