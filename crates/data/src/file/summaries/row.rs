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
        let cells = self.columns(false).map(|column| self.block.cell(self.row, column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// Whether a text or a blank sets the row apart from the one above.
    pub fn stands_out(&self) -> bool {
        self.columns(false).any(|column| self.differs(column))
    }

    /// Whether the row above has the same numbers.
    pub fn repeats(&self) -> bool {
        !self.columns(true).any(|column| self.differs(column))
    }

    /// The columns in which the row has a number, or the others.
    fn columns(&self, numeric: bool) -> impl Iterator<Item = usize> {
        (0..self.numbers.len()).filter(move |&at| is_number(&self.numbers[at]) == numeric)
    }

    fn differs(&self, column: usize) -> bool {
        self.row == 0 || self.block.cell(self.row, column) != self.block.cell(self.row - 1, column)
    }
}
