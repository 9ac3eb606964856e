//! Finding the rows that add up or average other rows.
//!
//! The arithmetic decides. A label such as `North Total` only lowers the number of digits that must
//! agree, since a company may be called Total and a grade Average.

mod row;
mod same_label;
mod sections;
mod sums;
mod words;

use std::borrow::Borrow;
use std::collections::BTreeMap;

use polars::prelude::PlHashMap;
use row::{CandidateRow, LABEL_CELLS};
use same_label::{SameLabelRows, in_doubt};
use sections::Sections;
use sums::{Number, is_number, number};
use words::{Label, LabelKind};

use super::block::RowBlock;
use crate::error::{DataError, Result};

/// Whether a cell names a summary, and nothing else.
pub(super) fn is_label(cell: &str) -> bool {
    Label::of(cell).is_some_and(|label| label.is_alone)
}

/// Whether a block of a longer file shows a sign of summaries: a label too rare for a category, or a
/// last row that dwarfs those above it.
pub(super) fn is_suspect(block: &RowBlock, columns: usize) -> bool {
    const RARE: usize = 24;
    if block.is_first && block.is_last {
        return false;
    }
    let mut counts = PlHashMap::<&str, usize>::default();
    for column in 0..if block.is_last { columns } else { columns.min(LABEL_CELLS) } {
        let is_text = |cell: &&str| cell.bytes().next_back().is_some_and(|b| !b.is_ascii_digit());
        block.column(column).filter(is_text).for_each(|cell| *counts.entry(cell).or_default() += 1);
    }
    let is_sign = |label: Label| label.kind != LabelKind::Vague || block.is_last;
    let ends_large = |column| {
        let size = |row| number(block.cell(row, column)).iter().fold(0.0, |a, b| b.abs().max(a));
        let mut last_rows = (0..block.len()).rev().take(RARE).map(size);
        last_rows.next().is_some_and(|last| last_rows.all(|size| last > 10.0 * size))
    };
    counts.iter().any(|(cell, &count)| count <= RARE && Label::of(cell).is_some_and(is_sign))
        || (block.is_last && (0..columns).any(ends_large))
}

/// The lines of the summary rows, in order. They are sought `everywhere`, or in suspect blocks.
pub(super) fn find(
    blocks: impl Iterator<Item = Result<impl Borrow<RowBlock>>>,
    columns: usize,
    everywhere: bool,
) -> Result<Vec<u64>> {
    let mut search = SummarySearch {
        sections: Sections::new(columns),
        by_word: BTreeMap::new(),
        pending: Vec::new(),
        statistics: None,
        footers: Vec::new(),
        other_footers: 0,
        found: Vec::new(),
    };
    let (mut numbers, mut text_columns) = (vec![Number::default(); columns], Vec::new());
    for block in blocks {
        let block = block?;
        let block = block.borrow();
        let is_open = columns > 1 && (everywhere || is_suspect(block, columns));
        for row in 0..block.len() {
            text_columns.clear();
            for (column, slot) in numbers.iter_mut().enumerate() {
                *slot = number(block.cell(row, column));
                text_columns.extend((!is_number(slot)).then_some(column));
            }
            let row = CandidateRow { block, row, numbers: &numbers, text_columns: &text_columns };
            if !(is_open && search.takes(&row)?) {
                search.release();
                search.sections.add(&row);
            }
        }
    }
    search.finish()
}

struct SummarySearch {
    sections: Sections,
    by_word: BTreeMap<&'static str, SameLabelRows>,
    /// The rows since the last row of data that have a label and add nothing up.
    pending: Vec<PendingRow>,
    /// The line of the last statistic, and the number of rows of data above it.
    statistics: Option<(u64, usize)>,
    /// The lines of the footers that sum up their section, and the number of those that do not.
    footers: Vec<u64>,
    other_footers: usize,
    found: Vec<u64>,
}

struct PendingRow {
    line: u64,
    label: Label,
    text: String,
    numbers: Vec<Number>,
}

impl SummarySearch {
    /// Whether a row is a summary, or is held back until the rows below tell.
    fn takes(&mut self, row: &CandidateRow<'_>) -> Result<bool> {
        let Some((label, text)) = row.label() else { return self.takes_without_label(row) };
        let (line, above) = (row.line(), self.sections.sums.rows);
        if let Some((start, agreement)) = self.sections.summed(row, label.kind)
            && self.by_word(label).admit(line, label, agreement, above)
        {
            self.sections.close(start);
            return Ok(true);
        }
        // Two rows in a row with one label are data, and the label is a level of a category.
        if self.pending.iter().any(|other| other.label == label) {
            self.release();
        }
        self.pending.push(PendingRow {
            line,
            label,
            text: text.to_owned(),
            numbers: row.numbers.to_vec(),
        });
        Ok(true)
    }

    fn takes_without_label(&mut self, row: &CandidateRow<'_>) -> Result<bool> {
        // Where most footers are data, the few that agree must not break up the sections.
        let is_footer =
            self.other_footers <= self.footers.len() + 1 && self.sections.is_footer(row);
        let start = match self.sections.summed_without_label(row) {
            Some(_) if !row.stands_out() => {
                let problem = "the row holds the sums of the rows above it, but has no label";
                let fix = "Delete it or, if it is data, move it to another place";
                return Err(DataError::new(problem, fix).on_line(row.line()));
            }
            Some(start) => {
                self.found.push(row.line());
                Some(start)
            }
            None if is_footer && !row.repeats() => (self.sections.summed(row, LabelKind::Total))
                .and_then(|(start, agreement)| agreement.has(0.5).then_some(start)),
            None => None,
        };
        match start {
            Some(start) => self.sections.close(start),
            None => self.other_footers += usize::from(is_footer),
        }
        self.footers.extend((is_footer && start.is_some()).then(|| row.line()));
        Ok(start.is_some())
    }

    fn by_word(&mut self, label: Label) -> &mut SameLabelRows {
        self.by_word.entry(label.word).or_insert_with(|| SameLabelRows::new(self.sections.none()))
    }

    /// Settles the rows held back: beside a summary they are statistics, and elsewhere data.
    fn release(&mut self) {
        for PendingRow { line, label, text, numbers } in std::mem::take(&mut self.pending) {
            if self.sections.is_closed && label.kind > LabelKind::Mean {
                self.found.push(line);
                self.statistics = Some((line, self.sections.sums.rows));
            } else {
                self.sections.sums.add(&numbers);
                self.by_word(label).add_other(line, text, &numbers);
            }
        }
    }

    fn finish(mut self) -> Result<Vec<u64>> {
        self.settle_last_rows()?;
        for by_word in self.by_word.values() {
            self.found.extend(by_word.summaries(&self.sections)?);
        }
        // A few digits agree by chance, but not below section after section.
        if self.footers.len() > 2 + 4 * self.other_footers {
            self.found.append(&mut self.footers);
        }
        // A few rows below the statistics may be more of them, under names that we do not know.
        if let Some((line, above)) = self.statistics
            && (1..=above / 4).contains(&(self.sections.sums.rows - above))
            && self.sections.count() == 2
        {
            let problem = "the rows of summaries end here, but a few other rows follow them";
            return Err(DataError::new(problem, "Delete every summary row").on_line(line));
        }
        self.found.sort_unstable();
        self.found.dedup();
        Ok(self.found)
    }

    /// At the end of a table, a clear label marks a summary without any arithmetic. The exceptions are
    /// a label that rows of data also have, and a total or mean that does not add up.
    fn settle_last_rows(&mut self) -> Result<()> {
        let is_shared = |word| self.by_word.get(word).is_some_and(SameLabelRows::has_others);
        let last = || self.pending.iter().filter(|row| !is_shared(row.label.word));
        let is_denied = |row: &&PendingRow| {
            row.label.kind <= LabelKind::Mean && row.numbers.iter().any(is_number)
        };
        if let Some(row) = last().filter(|row| row.label.is_clear()).find(is_denied) {
            return Err(in_doubt(row.line, &row.text));
        }
        let has = |start| last().any(|row| row.label.is_alone && row.label.word.starts_with(start));
        if last().any(|row| row.label.is_clear()) || (has("min") && has("max")) {
            let statistics = self.pending.extract_if(.., |row| row.label.is_alone);
            self.found.extend(statistics.map(|row| row.line));
        }
        self.release();
        Ok(())
    }
}
