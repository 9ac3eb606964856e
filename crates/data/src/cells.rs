//! Rows as their file spells them.

use std::sync::Arc;

use csv::StringRecord;

use crate::error::Result;
use crate::file::{self, RowBlock, TableFile};
use crate::memory::WORD;

/// Rows of text without its padding, for [`CsvWriter::write_rows`](crate::CsvWriter::write_rows).
#[derive(Debug, Clone, PartialEq)]
pub struct Cells {
    header: Arc<[String]>,
    /// Runs of whole rows, each stored as one long record.
    parts: Vec<StringRecord>,
    /// Whether these or later rows go beyond ASCII, which a writer must know before the first.
    pub(crate) beyond_ascii: bool,
}

impl Cells {
    pub(crate) fn of_block(
        header: Arc<[String]>,
        block: &RowBlock,
        rows: impl Iterator<Item = usize>,
    ) -> Self {
        let mut part = StringRecord::new();
        for row in rows {
            part.extend((0..header.len()).map(|column| block.written(row, column)));
        }
        Self { header, parts: vec![part], beyond_ascii: block.beyond_ascii }
    }

    /// Reads the rows that start on `lines`, which are in order.
    pub(crate) fn read(file: &TableFile, lines: &[u64]) -> Result<Self> {
        let header: Arc<[String]> = file.layout.header.as_slice().into();
        let mut cells = Self { header: header.clone(), parts: Vec::new(), beyond_ascii: false };
        file.scan(
            |block| {
                let rows =
                    (0..block.len()).filter(|&row| lines.binary_search(&block.line(row)).is_ok());
                Ok(Self::of_block(header.clone(), &block, rows))
            },
            |later| {
                cells.parts.extend(later.parts);
                Ok(())
            },
        )?;
        cells.beyond_ascii = cells.parts.iter().any(|part| !part.as_slice().is_ascii());
        if cells.len() == lines.len() { Ok(cells) } else { Err(file::changed()) }
    }

    /// Adds the `later` rows of the same file.
    pub(crate) fn append(&mut self, later: Self) {
        self.parts.extend(later.parts);
        self.beyond_ascii |= later.beyond_ascii;
    }

    /// The columns' names. That of an unnamed column is empty.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.parts.iter().map(StringRecord::len).sum::<usize>() / self.header.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows at these positions, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let (cells, width) = (self.rows().flatten().collect::<Vec<_>>(), self.header.len());
        let part = rows.iter().flat_map(|row| &cells[row * width..][..width]).collect();
        Self { header: self.header.clone(), parts: vec![part], beyond_ascii: self.beyond_ascii }
    }

    /// The memory that the cells hold.
    pub(crate) fn bytes(&self) -> usize {
        self.parts.iter().map(|part| WORD * part.len() + part.as_slice().len()).sum()
    }

    /// Each row's cells.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        let width = self.header.len();
        self.parts.iter().flat_map(move |part| {
            (0..part.len()).step_by(width).map(move |at| (at..at + width).map(move |at| &part[at]))
        })
    }
}
