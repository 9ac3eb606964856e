//! Splitting text into cells, which stay where they are in the text.

use std::ops::Range;

use super::separator::{Separator, count_lines, end_of_quoted, is_line_end};
use crate::cell::trim;

/// Every record of some rows, whether it is data or not. Cells have no padding.
pub(super) struct CellGrid {
    pub text: String,
    /// Each cell's place in `text`.
    pub cells: Vec<Range<u32>>,
    /// Record `r` is `cells[starts[r]..starts[r + 1]]`.
    pub starts: Vec<usize>,
    /// The line on which each record starts.
    pub lines: Vec<u64>,
}

impl CellGrid {
    /// Splits whole lines, of which the first is `line`. An empty line is no record.
    pub fn split(mut text: String, mut line: u64, separator: Separator) -> Self {
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let mut splitter = Splitter::new(&text, separator);
        let mut cells = Vec::with_capacity(splitter.breaks.count());
        let (mut starts, mut lines) = (vec![0], Vec::new());
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            if let Separator::Spaces(_) = separator {
                at = after_gap(bytes, at);
            }
            if !is_line_end(bytes[at]) {
                lines.push(line);
                at = splitter.record(at, &mut cells, &mut line);
                starts.push(cells.len());
            }
            at += 1 + usize::from(bytes[at..].starts_with(b"\r\n"));
            line += 1;
        }
        let rewritten = splitter.rewritten;
        Self { text: text + &rewritten, cells, starts, lines }
    }

    /// The number of cells in a record.
    pub fn width(&self, record: usize) -> usize {
        self.starts[record + 1] - self.starts[record]
    }

    /// A cell, which is empty past the end of its record.
    #[inline(always)]
    pub fn cell(&self, record: usize, column: usize) -> &str {
        let at = self.starts[record] + column;
        if at >= self.starts[record + 1] {
            return "";
        }
        &self.text[self.cells[at].start as usize..self.cells[at].end as usize]
    }

    /// A record's cells that are not empty, from a column on.
    pub fn filled(&self, record: usize, from: usize) -> impl Iterator<Item = &str> {
        let cells = (from..self.width(record)).map(move |column| self.cell(record, column));
        cells.filter(|cell| !cell.is_empty())
    }
}

struct Splitter<'a> {
    /// Ends in a line end.
    text: &'a str,
    separator: Separator,
    breaks: Breaks,
    /// The cells that are no plain stretch of the text, such as `"5"" pipe"`. They will follow it.
    rewritten: String,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, separator: Separator) -> Self {
        let breaks = Breaks::new(text.as_bytes(), separator);
        Self { text, separator, breaks, rewritten: String::new() }
    }

    /// Adds the cells of the record that starts at `start`, and returns the place of its line end.
    #[inline]
    fn record(&mut self, mut start: usize, cells: &mut Vec<Range<u32>>, line: &mut u64) -> usize {
        let bytes = self.text.as_bytes();
        loop {
            let (end, mut next) = self.end_of_cell(start);
            let is_bare = end == start
                || (bytes[start].is_ascii_graphic()
                    && bytes[start] != b'"'
                    && bytes[end - 1].is_ascii_graphic());
            let mut cell = start..end;
            if !is_bare {
                (cell, next) = self.unwrap(cell, next, line);
            }
            cells.push(cell.start as u32..cell.end as u32);
            if is_line_end(bytes[next]) {
                return next;
            }
            start = next + 1;
        }
    }

    /// Where a cell that goes on at `from` ends, and the line end or last byte of the separator.
    #[inline(always)]
    fn end_of_cell(&self, from: usize) -> (usize, usize) {
        let (bytes, mut end) = (self.text.as_bytes(), self.breaks.first_from(from));
        let Separator::Spaces(least) = self.separator else { return (end, end) };
        loop {
            let after = after_gap(bytes, end);
            if is_line_end(bytes[after]) {
                return (end, after);
            }
            if after - end >= least || bytes[end] == b'\t' || bytes[after] == b'"' {
                return (end, after - 1);
            }
            end = self.breaks.first_from(after);
        }
    }

    /// Takes off a cell's padding and quotes. Quotes may carry it past `next`, and over lines.
    fn unwrap(&mut self, cell: Range<usize>, next: usize, line: &mut u64) -> (Range<usize>, usize) {
        let text = self.text;
        let open = cell.end - text[cell.clone()].trim_start_matches(' ').len();
        if text.as_bytes()[open] != b'"' {
            return (unpadded(text, cell), next);
        }
        let after = end_of_quoted(text.as_bytes(), open).min(text.len() - 1);
        let inside = text[open + 1..after].strip_suffix('"').unwrap_or(&text[open + 1..after]);
        let (end, next) = self.end_of_cell(after);
        let is_plain = !inside.bytes().any(|byte| byte == b'"' || is_line_end(byte));
        if is_plain && trim(&text[after..end]).is_empty() {
            return (unpadded(text, open + 1..open + 1 + inside.len()), next);
        }
        *line += count_lines(inside.as_bytes());
        let start = text.len() + self.rewritten.len();
        self.rewritten += trim(&(inside.replace("\"\"", "\"") + &text[after..end]));
        (start..text.len() + self.rewritten.len(), next)
    }
}

/// The part of a stretch of `text` that is not padding.
fn unpadded(text: &str, cell: Range<usize>) -> Range<usize> {
    let kept = trim(&text[cell]);
    let start = kept.as_ptr().addr() - text.as_ptr().addr();
    start..start + kept.len()
}

/// The end of the spaces and tabs at `at`.
fn after_gap(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// A bit for each byte of a text, set where a cell may end. Cells are too short to repay a search
/// each, and a loop over bytes guesses wrongly at every end.
struct Breaks(Vec<u64>);

impl Breaks {
    fn new(text: &[u8], separator: Separator) -> Self {
        let [one, other] = match separator {
            Separator::Byte(byte) => [byte; 2],
            Separator::Spaces(_) => *b" \t",
        };
        let bits = |block: &[u8; 64]| {
            let flags = block.map(|b| u8::from((b == one) | (b == other) | is_line_end(b)));
            // The product gathers the low bits of eight bytes in its top byte.
            let pack =
                |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080);
            let eights = flags.as_chunks().0.iter().enumerate();
            eights.fold(0, |bits, (at, &eight)| bits | (pack(eight) >> 56) << (8 * at))
        };
        let ((blocks, rest), mut last) = (text.as_chunks(), [0; 64]);
        last[..rest.len()].copy_from_slice(rest);
        Self(blocks.iter().chain([&last]).map(bits).collect())
    }

    fn count(&self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    #[inline(always)]
    fn first_from(&self, from: usize) -> usize {
        let mut block = from / 64;
        let mut bits = self.0[block] & (u64::MAX << (from % 64));
        while bits == 0 {
            block += 1;
            bits = self.0[block];
        }
        block * 64 + bits.trailing_zeros() as usize
    }
}
