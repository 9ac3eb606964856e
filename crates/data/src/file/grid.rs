//! A chunk's cells as text.

use csv::StringRecord;

use super::chunks::Chunk;
use super::separator::Separator;

/// Every record of a chunk, whether it is data or not.
pub(super) struct Grid {
    /// All cells in one run; record `r` is `starts[r]..starts[r + 1]`.
    cells: StringRecord,
    starts: Vec<usize>,
    /// The line on which each record starts.
    pub lines: Vec<u64>,
}

impl Grid {
    pub fn parse(chunk: &Chunk, separator: Separator) -> Self {
        let mut cells = StringRecord::with_capacity(chunk.text.len(), chunk.text.len() / 8);
        let (mut starts, mut lines) = (vec![0], Vec::new());
        let text = std::str::from_utf8(&chunk.text).expect("decoded, and cut at line ends");
        separator.for_each_record(text, |record, line| {
            cells.extend(record);
            starts.push(cells.len());
            lines.push(chunk.first_line + line);
            true
        });
        Self { cells, starts, lines }
    }

    /// The number of cells in a record.
    pub fn width(&self, record: usize) -> usize {
        self.starts[record + 1] - self.starts[record]
    }

    /// A cell, which is empty past the end of its record.
    #[inline(always)]
    pub fn cell(&self, record: usize, column: usize) -> &str {
        let at = self.starts[record] + column;
        if at < self.starts[record + 1] { &self.cells[at] } else { "" }
    }
}
