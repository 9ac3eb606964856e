//! Cutting a text into runs of whole rows, which threads parse apart and memory holds a few of.

use std::ops::Range;

use super::separator::{Separator, count_lines, is_line_end, length_of_lines};
use super::text::Decoder;
use crate::error::{DataError, Result};
use crate::limits::MAX_ROW_BYTES;

/// Whole lines of a file.
pub(super) struct Chunk {
    pub text: String,
    pub first_line: u64,
    pub is_first: bool,
    pub is_last: bool,
}

pub(super) struct Chunks {
    /// `None` once the text has ended.
    reader: Option<Decoder>,
    separator: Separator,
    size: usize,
    rest: String,
    /// The line on which `rest` starts.
    line: u64,
    first_line: u64,
}

impl Chunks {
    /// Chunks of about `size` bytes, from `first_line` on. There is always at least one.
    pub fn new(reader: Decoder, separator: Separator, first_line: u64, size: usize) -> Self {
        Self { reader: Some(reader), separator, size, rest: String::new(), line: 1, first_line }
    }

    fn cut(&mut self, mut reader: Decoder) -> Result<Chunk> {
        let mut text = std::mem::take(&mut self.rest);
        loop {
            let wanted = self.size.max(text.len());
            let is_last = reader.read(&mut text, wanted, self.line)?;
            // A CR at the very end may be half of a CRLF.
            let whole = text.strip_suffix('\r').unwrap_or(&text).as_bytes();
            let above = length_of_lines(whole, self.first_line.saturating_sub(self.line) as usize);
            self.line += count_lines(&whole[..above]);
            text.drain(..above);
            if is_last && !text.ends_with('\n') {
                text.push('\n');
            }

            let bytes = text.as_bytes();
            let quoted = self.quoted_lines(bytes, is_last)?;
            let end = if is_last { Some(text.len()) } else { self.last_break(bytes, &quoted) };
            if let Some(end) = end {
                self.rest = text.split_off(end);
                self.reader = (!is_last).then_some(reader);
                let first_line = self.line;
                self.line += count_lines(text.as_bytes());
                let is_first = first_line == self.first_line;
                return Ok(Chunk { text, first_line, is_first, is_last });
            }
            if text.len() > MAX_ROW_BYTES {
                let limit = bytesize::ByteSize(MAX_ROW_BYTES as u64);
                let problem = format!("this row is longer than the limit of {limit}");
                let fix = "Check that the file is a table, and that each quote is closed";
                return Err(DataError::new(problem, fix).on_line(self.line));
            }
        }
    }

    /// The quoted cells that span lines. A stray quote would swallow rows, so it is an error.
    fn quoted_lines(&self, text: &[u8], is_last: bool) -> Result<Vec<Range<usize>>> {
        let mut spans = Vec::new();
        for cell in self.separator.quoted_cells(text) {
            if !text[cell.start..cell.end.min(text.len())].iter().any(|&b| is_line_end(b)) {
                continue;
            }
            let after = text.get(cell.end..);
            if after.map_or(is_last, |after| !self.separator.is_edge(after.iter())) {
                return Err(DataError::new(
                    "a cell opens with a quote that is not closed",
                    "Close the quote or remove it; inside a quoted cell, write a quote twice",
                )
                .on_line(self.line + count_lines(&text[..cell.start])));
            }
            spans.push(cell);
        }
        Ok(spans)
    }

    /// The last start of a row, and if possible one between two rows of data: a caption is
    /// recognised by what follows it. Some rows are left, so that the last chunk holds the table's end.
    fn last_break(&self, text: &[u8], quoted: &[Range<usize>]) -> Option<usize> {
        let in_quotes = |at: usize| {
            quoted.get(quoted.partition_point(|cell| cell.end <= at)).is_some_and(|c| c.start < at)
        };
        let mut starts = memchr::memchr2_iter(b'\n', b'\r', text)
            .rev()
            .filter(|&at| text.get(at + 1).is_some_and(|&b| text[at] == b'\n' || b != b'\n'))
            .filter(|&at| !in_quotes(at))
            .map(|at| at + 1)
            .peekable();
        let last = *starts.peek()?;
        let starts: Vec<usize> = starts.take(100).collect();
        let is_data = |row: &[u8]| {
            let cells = row.split(|&byte| byte == self.separator.byte());
            cells.filter(|cell| !cell.trim_ascii().is_empty()).nth(1).is_some()
        };
        let between_data =
            |at: &&[usize]| is_data(&text[at[2]..at[1]]) && is_data(&text[at[1]..at[0]]);
        let find = |left: usize| starts.windows(3).skip(left).find(between_data);
        Some(find(48).or_else(|| find(0)).map_or(last, |at| at[1]))
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let reader = self.reader.take()?;
        Some(self.cut(reader))
    }
}
