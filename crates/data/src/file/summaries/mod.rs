//! Finding the rows that add up or average other rows.
//!
//! The arithmetic decides. A label such as `North Total` only lowers the number of digits that must
//! agree, since a company may be called Total and a grade Average.

mod sums;
mod words;

use std::collections::BTreeMap;

use polars::prelude::PlHashSet;
use sums::{Number, Sums, is_number, number};
use words::{Label, Promise};

use super::block::Block;
use crate::error::{DataError, Result, quoted};

/// A label is sought in this many of a row's first filled cells.
const LABEL_CELLS: usize = 3;
/// A row may sum up this many of the latest groups, or all of them.
const MOST_GROUPS: usize = 200;

/// Whether a cell names a summary, and nothing else.
pub(super) fn is_label(cell: &str) -> bool {
    Label::of(cell).is_some_and(|label| label.is_alone)
}

/// Whether a block shows a sign of summaries: a label, or a last row that dwarfs those above it.
pub(super) fn is_suspect(block: &Block, columns: usize) -> bool {
    let mut seen = PlHashSet::default();
    let cells = (0..block.len()).flat_map(|row| block.filled(row).take(LABEL_CELLS));
    let mut texts = cells.filter(|cell| !cell.ends_with(|c: char| c.is_ascii_digit()));
    let is_strong = |label: Label| label.promise != Promise::Vague || block.is_last;
    let ends_large = |column| {
        let sizes = block.column(column).map(|cell| number(cell).map(f64::abs));
        let mut sizes: Vec<f64> = sizes.map(|[point, comma]| point.max(comma).max(0.0)).collect();
        sizes.pop().is_some_and(|last| sizes.iter().all(|&size| last > 10.0 * size))
    };
    texts.any(|cell| seen.insert(cell) && Label::of(cell).is_some_and(is_strong))
        || (block.is_last && (0..columns).any(ends_large))
}

/// The lines of the summary rows, in order. They are sought `everywhere`, or in suspect blocks.
pub(super) fn find(
    blocks: impl Iterator<Item = Result<Block>>,
    columns: usize,
    everywhere: bool,
) -> Result<Vec<u64>> {
    let mut search = Search::new(columns);
    let mut numbers = Vec::new();
    for block in blocks {
        let block = block?;
        let is_open = columns > 1 && (everywhere || is_suspect(&block, columns));
        for row in 0..block.len() {
            numbers.clear();
            numbers.extend((0..columns).map(|column| number(block.cell(row, column))));
            let row = Row { block: &block, row, numbers: &numbers };
            if !(is_open && search.takes(&row)?) {
                search.add_data(&row);
            }
        }
    }
    search.finish()
}

struct Row<'a> {
    block: &'a Block,
    row: usize,
    numbers: &'a [Number],
}

impl Row<'_> {
    fn line(&self) -> u64 {
        self.block.line(self.row)
    }

    fn label(&self) -> Option<(Label, &str)> {
        let mut cells = self.block.filled(self.row).take(LABEL_CELLS);
        cells.find_map(|cell| Some((Label::of(cell)?, cell)))
    }

    /// Whether a text or a blank sets the row apart from the one above.
    fn stands_out(&self) -> bool {
        let differs = |at| self.block.cell(self.row, at) != self.block.cell(self.row - 1, at);
        (0..self.numbers.len())
            .any(|at| !is_number(&self.numbers[at]) && (self.row == 0 || differs(at)))
    }
}

/// The rows whose labels hold one word.
struct Namesakes {
    /// The lines of those that add up, each with whether chance is out of the question.
    agreeing: Vec<(u64, bool)>,
    /// The sums of the others, and the line and label of the first.
    others: Sums,
    first_other: Option<(u64, String)>,
}

/// A row that is named like a statistic, and that adds nothing up.
struct Unchecked {
    line: u64,
    label: Label,
    text: String,
    numbers: Vec<Number>,
}

struct Search {
    /// The sums of the rows of data so far.
    sums: Sums,
    /// The sums at the start of the table, and after each summary that no later one covers.
    starts: Vec<Sums>,
    /// The first cell of the latest rows of data, and the sums above the first that has it.
    run: (String, Sums),
    namesakes: BTreeMap<&'static str, Namesakes>,
    /// The rows since the last row of data that are named like statistics, and add nothing up.
    unchecked: Vec<Unchecked>,
    /// Whether one of the rows since the last row of data is a summary.
    follows_summary: bool,
    /// The line of the last block of statistics, and the rows of data above it.
    statistics: Option<(u64, usize)>,
    found: Vec<u64>,
}

impl Search {
    fn new(columns: usize) -> Self {
        let none = Sums::new(columns);
        Self {
            starts: vec![none.clone()],
            run: (String::new(), none.clone()),
            sums: none,
            namesakes: BTreeMap::new(),
            unchecked: Vec::new(),
            follows_summary: false,
            statistics: None,
            found: Vec::new(),
        }
    }

    /// Whether a row is a summary, or is held back until the rows below tell.
    fn takes(&mut self, row: &Row<'_>) -> Result<bool> {
        let label = row.label();
        let promise = label.map(|(label, _)| label.promise);
        let agreeing = match promise {
            None => self.adds_up_unlabelled(row)?,
            Some(Promise::Total | Promise::Mean) => {
                self.adds_up(row, promise == Some(Promise::Total))
            }
            Some(Promise::Statistic | Promise::Vague) => None,
        };
        if let Some((start, is_certain)) = agreeing {
            match label {
                Some((label, _)) => self.namesakes(label).agreeing.push((row.line(), is_certain)),
                None => self.found.push(row.line()),
            }
            self.starts.truncate(start + 1);
            self.follows_summary = true;
            return Ok(true);
        }
        let Some((label, text)) = label else { return Ok(false) };
        let (line, text, numbers) = (row.line(), text.to_owned(), row.numbers.to_vec());
        let unchecked = Unchecked { line, label, text, numbers };
        // A label that comes again at once is a category.
        if self.unchecked.iter().any(|other| other.label == label) {
            self.release();
        }
        self.unchecked.push(unchecked);
        Ok(true)
    }

    /// The places from which a row may sum up, latest first, each with its index in `starts`.
    fn spans(&self, groups: usize) -> impl Iterator<Item = (usize, &Sums)> {
        let latest = self.starts.iter().enumerate().skip(1).rev().take(groups);
        latest.chain([(0, &self.starts[0])]).filter(|(_, start)| start.rows < self.sums.rows)
    }

    /// The start of the rows that a labelled row sums up, and whether chance is out of the question.
    fn adds_up(&self, row: &Row<'_>, may_be_total: bool) -> Option<(usize, bool)> {
        let run = (self.starts.len() - 1, &self.run.1);
        let groups = if self.follows_summary { MOST_GROUPS } else { 1 };
        let agreements = self.spans(groups).chain([run]).flat_map(|(at, start)| {
            let total = may_be_total.then(|| self.sums.as_total(start, row.numbers, 0.005));
            let mean = self.sums.as_mean(start, row.numbers);
            total.into_iter().chain([mean]).map(move |agreement| (at, agreement))
        });
        let agreements = agreements.filter(|(_, found)| found.is_full() || found.has(1.5));
        let (at, best) = agreements.max_by(|a, b| a.1.digits.total_cmp(&b.1.digits))?;
        Some((at, best.has(4.0) && best.excess > 1.0))
    }

    /// Every row is put to this test, so it takes more digits than chance gives in a large file.
    fn adds_up_unlabelled(&self, row: &Row<'_>) -> Result<Option<(usize, bool)>> {
        let has_groups = self.starts.len() > 1 || self.follows_summary;
        let is_summary = |&(_, start): &(usize, &Sums)| {
            let rows = self.sums.rows - start.rows;
            let total = self.sums.as_total(start, row.numbers, 1e-4);
            let is_large = total.excess > 2.5 && total.has(4.0);
            let is_mean = || {
                let mean = self.sums.as_mean(start, row.numbers);
                mean.is_full() && mean.has(8.0) && row.stands_out() && !self.repeats(row)
            };
            is_large
                || (total.has(1.0) && total.excess > 4.0 && total.is_full())
                || (has_groups && total.is_full() && total.has(4.0) && row.stands_out() && rows > 1)
                || (rows > 2 && is_mean())
        };
        let groups = if self.follows_summary { MOST_GROUPS } else { 1 };
        let Some((start, _)) = self.spans(groups).find(is_summary) else { return Ok(None) };
        if row.stands_out() {
            return Ok(Some((start, true)));
        }
        let problem = "the row holds the sums of the rows above it, but has no label";
        let fix = "Delete it or, if it is data, move it to another place";
        Err(DataError::new(problem, fix).on_line(row.line()))
    }

    /// Equal rows are their own mean.
    fn repeats(&self, row: &Row<'_>) -> bool {
        let above = |at| row.block.cell(row.row.saturating_sub(1), at);
        (0..row.numbers.len())
            .all(|at| !is_number(&row.numbers[at]) || row.block.cell(row.row, at) == above(at))
    }

    fn namesakes(&mut self, label: Label) -> &mut Namesakes {
        self.namesakes.entry(label.word).or_insert_with(|| Namesakes {
            agreeing: Vec::new(),
            others: self.starts[0].clone(),
            first_other: None,
        })
    }

    /// Settles the rows held back: beside a summary they are statistics, and elsewhere data.
    fn release(&mut self) {
        for Unchecked { line, label, text, numbers } in std::mem::take(&mut self.unchecked) {
            if self.follows_summary && label.is_alone && label.promise > Promise::Mean {
                self.found.push(line);
                self.statistics = Some((line, self.sums.rows));
                continue;
            }
            self.sums.add(&numbers);
            let namesakes = self.namesakes(label);
            namesakes.others.add(&numbers);
            namesakes.first_other.get_or_insert((line, text));
        }
    }

    fn add_data(&mut self, row: &Row<'_>) {
        self.release();
        let first = row.block.filled(row.row).next().unwrap_or_default();
        if std::mem::take(&mut self.follows_summary) {
            self.starts.push(self.sums.clone());
        }
        if first != self.run.0 {
            first.clone_into(&mut self.run.0);
            self.run.1.clone_from(&self.sums);
        }
        self.sums.add(row.numbers);
    }

    fn finish(mut self) -> Result<Vec<u64>> {
        self.settle_last_rows()?;
        for Namesakes { agreeing, others, first_other } in self.namesakes.values() {
            // Where most rows of that name add nothing up, it is a category.
            let is_category = others.rows > agreeing.len();
            let lines = agreeing.iter().filter(|&&(_, is_certain)| is_certain || !is_category);
            self.found.extend(lines.map(|&(line, _)| line));
            let Some((line, text)) = first_other else { continue };
            // Totals above their rows add up to all other rows, once for each level of groups.
            let rest = self.sums.less(others);
            let doubles = |levels| {
                let found = rest.as_total(&self.starts[0], &others.totals(levels), 1e-3);
                found.has(2.0)
                    && rest.rows >= 2 * others.rows
                    && (found.is_full() || found.has(5.0))
            };
            let is_total = Label::of(text).is_some_and(|label| label.promise == Promise::Total);
            if !is_category || (is_total && [1.0, 2.0, 3.0].into_iter().any(doubles)) {
                return Err(in_doubt(*line, text));
            }
        }
        if let Some((line, above)) = self.statistics
            && (1..=above / 4).contains(&(self.sums.rows - above))
            && self.starts.len() == 2
        {
            let problem = "the rows of summaries end here, but a few other rows follow them";
            return Err(DataError::new(problem, "Delete every summary row").on_line(line));
        }
        self.found.sort_unstable();
        Ok(self.found)
    }

    /// At the end of a table a clear name is enough, unless other rows have it or its numbers deny it.
    fn settle_last_rows(&mut self) -> Result<()> {
        let is_new = |row: &&Unchecked| {
            !self.namesakes.get(row.label.word).is_some_and(|n| n.others.rows > 0)
        };
        let last = || self.unchecked.iter().filter(is_new);
        let has = |start| last().any(|row| row.label.is_alone && row.label.word.starts_with(start));
        let is_checkable = |row: &Unchecked| {
            row.label.promise <= Promise::Mean && row.numbers.iter().any(is_number)
        };
        if let Some(row) = last().find(|row| row.label.is_clear() && is_checkable(row)) {
            return Err(in_doubt(row.line, &row.text));
        }
        let is_block = last().any(|row| row.label.is_clear()) || (has("min") && has("max"));
        if is_block {
            let statistics = self.unchecked.extract_if(.., |row| row.label.is_alone);
            self.found.extend(statistics.map(|row| row.line));
        }
        self.release();
        Ok(())
    }
}

fn in_doubt(line: u64, label: &str) -> DataError {
    DataError::new(
        format!("{} names a summary, but the rows above do not add up to this one", quoted(label)),
        "Delete every summary row or, if this one is data, give it another name",
    )
    .on_line(line)
}
