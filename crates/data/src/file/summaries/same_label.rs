//! The rows whose labels hold one word. Together they tell a summary from a category.

use super::sections::Sections;
use super::sums::{Agreement, ColumnSums, Number};
use super::words::{Label, LabelKind};
use crate::error::{DataError, Result, quoted};

pub(super) struct SameLabelRows {
    /// Those that add up the rows above them.
    agreeing: Vec<Agreeing>,
    /// The sums of the others, and the line and label of the first.
    others: ColumnSums,
    first_other: Option<(u64, String)>,
}

struct Agreeing {
    line: u64,
    label: Label,
    agreement: Agreement,
    rows_above: usize,
}

impl SameLabelRows {
    pub fn new(none: &ColumnSums) -> Self {
        Self { agreeing: Vec::new(), others: none.clone(), first_other: None }
    }

    pub fn has_others(&self) -> bool {
        self.others.rows > 0
    }

    fn is_category(&self) -> bool {
        self.others.rows > self.agreeing.len()
    }

    /// Whether a row that agrees with the rows above it may be a summary.
    pub fn admit(
        &mut self,
        line: u64,
        label: Label,
        agreement: Agreement,
        rows_above: usize,
    ) -> bool {
        let is_admitted = !self.is_category() || self.others.rows < 3 || agreement.is_certain();
        self.agreeing.extend(is_admitted.then_some(Agreeing {
            line,
            label,
            agreement,
            rows_above,
        }));
        is_admitted
    }

    pub fn add_other(&mut self, line: u64, label: String, numbers: &[Number]) {
        self.others.add(numbers);
        self.first_other.get_or_insert((line, label));
    }

    /// The lines of the summaries, once `sections` holds the whole table.
    pub fn summaries(&self, sections: &Sections) -> Result<Vec<u64>> {
        // Small numbers agree by chance, but not again and again, nor just below the last row.
        let is_summary = |row: &&Agreeing| {
            let is_last = row.label.is_clear() && row.rows_above == sections.sums.rows;
            let is_likely = row.agreement.digits >= 2.0 || row.agreement.excess > 1.0;
            row.agreement.is_certain()
                || (!self.is_category() && (is_likely || is_last || self.agreeing.len() > 2))
        };
        let lines: Vec<u64> = self.agreeing.iter().filter(is_summary).map(|row| row.line).collect();
        let Some((line, text)) = &self.first_other else { return Ok(lines) };
        let is_total = Label::of(text).is_some_and(|label| label.kind == LabelKind::Total);
        if (!self.is_category() && !lines.is_empty()) || (is_total && self.are_totals(sections)) {
            return Err(in_doubt(*line, text));
        }
        Ok(lines)
    }

    /// Whether the others are totals after all: stale ones, which dwarf every other row, or ones that
    /// stand above their rows, and add up to all of those once for each level of sections.
    fn are_totals(&self, sections: &Sections) -> bool {
        let rest = sections.sums.less(&self.others);
        let add_up = |levels| {
            let found = rest.as_total(sections.none(), &self.others.totals(levels), 1e-3);
            found.has(if found.is_full() { 2.0 } else { 5.0 })
        };
        rest.rows >= 2 * self.others.rows
            && (rest.is_dwarfed_by(&self.others) || [1.0, 2.0, 3.0].into_iter().any(add_up))
    }
}

pub(super) fn in_doubt(line: u64, label: &str) -> DataError {
    DataError::new(
        format!("{} looks like a summary, but not one of the rows above it", quoted(label)),
        "Delete every summary row or, if this one is data, give it another name",
    )
    .on_line(line)
}
