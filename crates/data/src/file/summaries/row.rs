//! A row that may be a summary.

use super::sums::{Number, is_number};
use super::words::Label;
use crate::file::RowBlock;

/// A label is sought in this many of a row's first cells of text.
pub(super) const LABEL_CELLS: usize = 3;

pub(super) struct CandidateRow<'a> {
    pub block: &'a RowBlock,
    pub row: usize,
    /// One for each column.
    pub numbers: &'a [Number],
    /// The columns that hold text or a blank.
    pub text_columns: &'a [usize],
}

impl CandidateRow<'_> {
    pub fn line(&self) -> u64 {
        self.block.line(self.row)
    }

    /// The first cell of text, which may name the row's section.
    pub fn name(&self) -> &str {
        self.texts().next().unwrap_or_default()
    }

    pub fn label(&self) -> Option<(Label, &str)> {
        self.texts().take(LABEL_CELLS).find_map(|text| Some((Label::of(text)?, text)))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let cells = self.text_columns.iter().map(|&column| self.block.cell(self.row, column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// Whether a text or a blank sets the row apart from the one above.
    pub fn stands_out(&self) -> bool {
        self.text_columns.iter().any(|&column| self.differs(column))
    }

    /// Whether the row above has the same numbers.
    pub fn repeats(&self) -> bool {
        !(0..self.numbers.len()).any(|at| is_number(&self.numbers[at]) && self.differs(at))
    }

    fn differs(&self, column: usize) -> bool {
        self.row == 0 || self.block.cell(self.row, column) != self.block.cell(self.row - 1, column)
    }
}
