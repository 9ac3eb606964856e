//! Telling a chunk's rows of data from what else people leave in a file.

use std::collections::BTreeMap;

use super::grid::CellGrid;
use super::labels;
use super::layout::Layout;
use super::separator::Separator;
use super::summaries;
use crate::cell::is_number;
use crate::error::{DataError, Result, quoted};
use crate::summary::count;

/// Some consecutive rows of data.
pub(crate) struct RowBlock {
    grid: CellGrid,
    /// The records of the grid that are data.
    rows: Vec<usize>,
    pub(super) is_first: bool,
    pub(super) is_last: bool,
    /// The columns whose numbers were given a last zero; see [`Self::written`].
    padded: Vec<bool>,
    /// Whether any row that was read from the file so far, in any pass, goes beyond ASCII.
    pub beyond_ascii: bool,
    pub irregularities: Irregularities,
}

/// What a stretch of a file holds beside regular rows.
#[derive(Default, Clone)]
pub(crate) struct Irregularities {
    /// For each kind of skipped row, how many there are and the line of the first.
    pub skipped: BTreeMap<Skip, (usize, u64)>,
    /// For each width up to the header's, the first line that has it.
    pub widths: BTreeMap<usize, u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    Empty,
    Header,
    Labels,
    Note,
    Summary,
}

impl Irregularities {
    fn skip(&mut self, skip: Skip, line: u64) {
        self.skipped.entry(skip).or_insert((0, line)).0 += 1;
    }

    pub fn append(&mut self, later: Self) {
        for (skip, (rows, line)) in later.skipped {
            self.skipped.entry(skip).or_insert((0, line)).0 += rows;
        }
        for (width, line) in later.widths {
            self.widths.entry(width).or_insert(line);
        }
    }

    pub fn describe_skipped(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|(skip, &(rows, line))| {
            let noun = match skip {
                Skip::Empty => return count(rows, "empty row"),
                Skip::Header => "repeated header",
                Skip::Note => "note",
                Skip::Labels => "label row",
                Skip::Summary => "summary row",
            };
            format!("{} ({}line {line})", count(rows, noun), if rows > 1 { "from " } else { "" })
        })
    }
}

impl RowBlock {
    /// The rows of data in a text, whose first record is the header if it `is_first`.
    pub(super) fn of_text(
        grid: CellGrid,
        layout: &Layout,
        is_first: bool,
        is_last: bool,
    ) -> Result<Self> {
        let mut skips: Vec<_> = (0..grid.lines.len()).map(|r| skip(&grid, r, layout)).collect();
        if layout.header.len() > 1 {
            skip_captions(&grid, &mut skips);
            if is_last {
                skip_last_notes(&grid, &mut skips);
            }
        }
        let mut block = Self::of_columns(grid, Vec::new(), is_first, is_last);
        let Self { grid, rows, irregularities, .. } = &mut block;
        rows.clear();
        for (record, skip) in skips.into_iter().enumerate().skip(usize::from(is_first)) {
            match skip {
                Some(skip) => irregularities.skip(skip, grid.lines[record]),
                None => rows.push(record),
            }
        }
        for &record in rows.iter() {
            if let Some(extra) = grid.filled(record, layout.header.len()).next() {
                return Err(long_row(extra, layout).on_line(grid.lines[record]));
            }
        }
        Ok(block)
    }

    /// Rows that are all data, as those of a file of typed columns are.
    pub(super) fn of_columns(
        grid: CellGrid,
        padded: Vec<bool>,
        is_first: bool,
        is_last: bool,
    ) -> Self {
        let (rows, beyond_ascii) = ((0..grid.lines.len()).collect(), !grid.text.is_ascii());
        Self {
            grid,
            rows,
            is_first,
            is_last,
            padded,
            beyond_ascii,
            irregularities: Irregularities::default(),
        }
    }

    /// Skips the rows of units or questions under the header.
    pub(super) fn skip_labels(&mut self, columns: usize) {
        let labels = if self.is_first { labels::count(self, columns) } else { 0 };
        for record in self.rows.drain(..labels) {
            self.irregularities.skip(Skip::Labels, self.grid.lines[record]);
        }
    }

    /// Skips the rows on `lines`, which are in order.
    pub(super) fn skip_summaries(&mut self, lines: &[u64]) {
        let is_listed = |record: &mut usize| lines.binary_search(&self.grid.lines[*record]).is_ok();
        for record in self.rows.extract_if(.., is_listed) {
            self.irregularities.skip(Skip::Summary, self.grid.lines[record]);
        }
    }

    /// Notes the widths of the rows that remain.
    pub(super) fn measure(&mut self, columns: usize) {
        for run in self.rows.chunk_by(|&a, &b| self.grid.width(a) == self.grid.width(b)) {
            let width = self.grid.width(run[0]).min(columns);
            self.irregularities.widths.entry(width).or_insert(self.grid.lines[run[0]]);
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The length of the text that the rows were split from.
    pub fn text_bytes(&self) -> usize {
        self.grid.text.len()
    }

    pub fn line(&self, row: usize) -> u64 {
        self.grid.lines[self.rows[row]]
    }

    /// The fix for a bad cell that shows its whole row to be units or a summary. The usual advice,
    /// `na`, would let that row pass for data.
    pub fn advice_on_row(&self, row: usize, stray: &str) -> Option<&'static str> {
        let is_first = self.is_first && row == 0;
        (summaries::is_label(stray) || (is_first && labels::is_mostly_text(self.filled(row))))
            .then_some("If the row holds units or a summary, delete it; if not, correct the cell")
    }

    /// A row's cells that are not empty.
    pub(super) fn filled(&self, row: usize) -> impl Iterator<Item = &str> {
        self.grid.filled(self.rows[row], 0)
    }

    /// A column's cells without their padding.
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    /// A cell without its padding.
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.grid.cell(self.rows[row], column)
    }

    /// A cell to write out again, without the zero that kept a stored 1.234 from meaning 1,234.
    pub fn written(&self, row: usize, column: usize) -> &str {
        let cell = self.cell(row, column);
        let is_padded = self.padded.get(column) == Some(&true) && cell.contains('.');
        cell.strip_suffix('0').filter(|_| is_padded && !cell.contains('e')).unwrap_or(cell)
    }
}

/// Whether a record is one cell of text.
fn is_caption(grid: &CellGrid, record: usize) -> bool {
    grid.filled(record, 1).next().is_none() && !is_number(grid.cell(record, 0))
}

/// What can be told from the record alone.
fn skip(grid: &CellGrid, record: usize, layout: &Layout) -> Option<Skip> {
    let cells = || grid.filled(record, 0);
    let Some(first) = cells().next() else { return Some(Skip::Empty) };
    let mut names = layout.written.iter().filter(|name| !name.is_empty());
    if cells().all(|cell| names.next().is_some_and(|name| name.eq_ignore_ascii_case(cell))) {
        return names.next().is_none().then_some(Skip::Header);
    }
    // #12 is a sample and #N/A a blank, so a comment has a word after its mark or stands alone.
    let is_comment = grid.cell(record, 0).strip_prefix('#').is_some_and(|rest| {
        let spaced = rest.is_empty() && matches!(layout.separator, Separator::Spaces(_));
        let worded = rest.starts_with([' ', '#']) && rest.contains(char::is_alphabetic);
        spaced || worded || (grid.width(record) == 1 && layout.header.len() > 1 && rest != "N/A")
    });
    let is_rule = |cell: &str| cell.len() > 2 && cell.bytes().all(|b| b"-=:+`".contains(&b));
    (is_comment || (is_rule(first) && cells().all(is_rule))).then_some(Skip::Note)
}

/// Skips the titles above a repeated header.
fn skip_captions(grid: &CellGrid, skips: &mut [Option<Skip>]) {
    let mut above_header = false;
    for (record, skip) in skips.iter_mut().enumerate().rev() {
        match skip {
            Some(kind) => above_header |= *kind == Skip::Header,
            None if above_header && is_caption(grid, record) => *skip = Some(Skip::Note),
            None => above_header = false,
        }
    }
}

/// Skips the notes that an empty row sets off at the end of the file.
fn skip_last_notes(grid: &CellGrid, skips: &mut [Option<Skip>]) {
    let is_data = |record: &usize| skips[*record].is_none() && !is_caption(grid, *record);
    let Some(last) = (0..skips.len()).rfind(is_data) else { return };
    let mut set_off = false;
    for (record, skip) in skips.iter_mut().enumerate().skip(last + 1) {
        set_off |= skip.is_some() || grid.lines[record] > grid.lines[record - 1] + 1;
        *skip = skip.or(set_off.then_some(Skip::Note));
    }
}

fn long_row(extra: &str, layout: &Layout) -> DataError {
    let columns = count(layout.header.len(), "column");
    DataError::new(
        format!("the row is longer than the header's {columns}: {} is left over", quoted(extra)),
        "Put quotes around a cell that holds the separator, or give the extra column a name",
    )
}
