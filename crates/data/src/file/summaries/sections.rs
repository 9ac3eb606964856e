//! The runs of rows that a summary may cover, and whether a row sums up one of them.

use super::row::CandidateRow;
use super::sums::{Agreement, ColumnSums};
use super::words::LabelKind;

/// A row below a summary may sum up as many of the latest sections as this, or all of them.
const MOST_SECTIONS: usize = 200;

pub(super) struct Sections {
    /// The sums of the rows of data so far.
    pub sums: ColumnSums,
    /// Whether a summary has come since the last of them.
    pub is_closed: bool,
    /// The sums at the start of the table, and after each summary that no later one covers.
    starts: Vec<ColumnSums>,
    /// The name of the latest rows of data, and the sums above the first row that has it.
    run: (String, ColumnSums),
}

impl Sections {
    pub fn new(columns: usize) -> Self {
        let none = ColumnSums::new(columns);
        Self {
            sums: none.clone(),
            is_closed: false,
            starts: vec![none.clone()],
            run: (String::new(), none),
        }
    }

    /// The sums of no rows.
    pub fn none(&self) -> &ColumnSums {
        &self.starts[0]
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn add(&mut self, row: &CandidateRow<'_>) {
        if std::mem::take(&mut self.is_closed) {
            self.starts.push(self.sums.clone());
        }
        let name = row.name();
        if !name.bytes().eq(self.run.0.bytes()) {
            name.clone_into(&mut self.run.0);
            self.run.1.clone_from(&self.sums);
        }
        self.sums.add(row.numbers);
        self.sums.widen(row.numbers);
    }

    /// Joins the sections from `first` on, which a summary covers.
    pub fn close(&mut self, first: usize) {
        self.starts.truncate(first + 1);
        self.is_closed = true;
    }

    /// The sections from which a row may sum up, latest first, each with the sums above it.
    fn spans(&self) -> impl Iterator<Item = (usize, &ColumnSums)> {
        let latest = self.starts.iter().enumerate().skip(1).rev();
        let latest = latest.take(if self.is_closed { MOST_SECTIONS } else { 1 });
        latest.chain([(0, self.none())]).filter(|(_, start)| start.rows < self.sums.rows)
    }

    /// Whether a row follows several of one name, and has no name or that name with more to it.
    pub fn is_footer(&self, row: &CandidateRow<'_>) -> bool {
        let (name, above) = (row.name(), self.run.0.as_str());
        !above.is_empty()
            && self.sums.rows > self.run.1.rows + 1
            && (name.is_empty() || (name.len() > above.len() && name.contains(above)))
    }

    /// The first section that a labelled row sums up.
    pub fn summed(&self, row: &CandidateRow<'_>, kind: LabelKind) -> Option<(usize, Agreement)> {
        let run = (self.sums.rows > self.run.1.rows + 1).then_some((self.count() - 1, &self.run.1));
        let spans = self.spans().chain(run);
        let agreements = spans.flat_map(|(first, start)| {
            let total =
                (kind == LabelKind::Total).then(|| self.sums.as_total(start, row.numbers, 0.005));
            let mean = (kind <= LabelKind::Mean).then(|| self.sums.as_mean(start, row.numbers));
            // Neighbours are often alike, so a section of one row must match in full.
            let is_group = self.sums.rows > start.rows + 1;
            let agrees = move |found: &Agreement| found.is_full() || (is_group && found.has(1.5));
            total.into_iter().chain(mean).filter(agrees).map(move |found| (first, found))
        });
        agreements.max_by(|a, b| a.1.digits.total_cmp(&b.1.digits))
    }

    /// Every row is put to this test, so it asks for more digits than chance gives in a large file.
    pub fn summed_without_label(&self, row: &CandidateRow<'_>) -> Option<usize> {
        const SLACK: f64 = 1e-4;
        let has_summaries = self.count() > 1 || self.is_closed;
        let (is_large, stands_out) = (self.sums.is_exceeded(row.numbers, 2.5), row.stands_out());
        let is_summary = |&(_, start): &(usize, &ColumnSums)| {
            if !(is_large || (stands_out && self.sums.may_match(start, row.numbers, SLACK))) {
                return false;
            }
            let rows = self.sums.rows - start.rows;
            let total = self.sums.as_total(start, row.numbers, SLACK);
            // A sum that is far larger than its terms is no chance.
            let digits = match total.excess {
                4.0.. if total.is_full() => 2.0,
                2.5.. if total.is_full() => 3.0,
                2.5.. => 4.0,
                // In a series that doubles, every row is the sum of those above it.
                2.0 if rows > 2 => f64::INFINITY,
                _ if !(total.is_full() && rows > 1 && stands_out) => f64::INFINITY,
                _ if has_summaries => 4.0,
                _ => 8.0,
            };
            // Equal rows are their own mean.
            total.has(digits)
                || (rows > 2 && stands_out && !row.repeats() && {
                    let mean = self.sums.as_mean(start, row.numbers);
                    mean.is_full() && mean.has(if has_summaries { 6.0 } else { 8.0 })
                })
        };
        self.spans().find(is_summary).map(|(first, _)| first)
    }
}
