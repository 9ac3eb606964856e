//! The rows of units, questions or codes that instruments and survey tools put under the header.

use super::block::RowBlock;
use crate::cell::{CellReader, ParsedCell};

/// No more rows than this are labels.
const MOST: usize = 5;
/// The rows below them that show what each column holds.
const SAMPLE_ROWS: usize = 200;

/// How many of the first rows are labels. Such a row has no number or date, has words above a column
/// of those, and has no cell that its column repeats.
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
        let is_unitless =
            block.filled(row).count() > 1 && block.filled(row).all(|cell| cell == "-");
        is_unitless
            || (texts().any(|(at, cell)| is_word(cell) && holds_values(at))
                && texts().all(|(at, cell)| below(at).all(|other| other != cell)))
    };
    (0..wordy).take_while(is_label).count()
}

/// Whether a row has more words than values, as one of units has even if some unit is `1`.
pub(super) fn is_mostly_text<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (words, values) = cells.fold((0, 0), |(words, values), cell| {
        (words + usize::from(is_text(cell) && is_word(cell)), values + usize::from(is_value(cell)))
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

/// Whether a text is no attempt at a value, as `57.9 kg`, `<LOD` and `#REF!` are.
fn is_word(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥+-.#".contains(c))
        && text.contains(|c: char| c.is_alphabetic() || "%°‰$€£[(".contains(c))
}
