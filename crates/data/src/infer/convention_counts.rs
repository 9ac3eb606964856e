//! Which conventions the numbers, or the dates, of a column follow.

use super::year_first::DateSpans;
use crate::cell::{self, Readings};

/// How the numbers, or the dates, of a column can be read.
#[derive(Default, Clone)]
pub(crate) struct ConventionCounts {
    pub cells: usize,
    /// For each convention, the cells that do not follow it.
    pub against: [usize; 3],
    /// The cells with two different readings.
    undecided: usize,
    /// The line and text of the first of them.
    pub ambiguous: Option<(u64, String)>,
    /// Of dates only.
    pub(super) spans: DateSpans,
}

impl ConventionCounts {
    /// Returns whether the cell is ambiguous.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        readings: Readings,
        text: &str,
        line: impl FnOnce() -> u64,
    ) -> bool {
        self.cells += 1;
        for (against, reading) in self.against.iter_mut().zip(readings) {
            *against += usize::from(reading.is_nan());
        }
        let is_ambiguous = cell::is_ambiguous(readings);
        if is_ambiguous {
            self.undecided += 1;
            self.ambiguous.get_or_insert_with(|| (line(), text.to_owned()));
        }
        is_ambiguous
    }

    pub fn append(&mut self, later: &Self) {
        self.cells += later.cells;
        self.undecided += later.undecided;
        self.against = std::array::from_fn(|at| self.against[at] + later.against[at]);
        self.ambiguous = self.ambiguous.take().or_else(|| later.ambiguous.clone());
        self.spans.append(&later.spans);
    }

    pub fn is_all_ambiguous(&self) -> bool {
        self.undecided == self.cells
    }

    /// The conventions that the fewest cells break.
    pub fn leaders(&self) -> Vec<usize> {
        let fewest = self.against.iter().min();
        (0..self.against.len()).filter(|&at| Some(&self.against[at]) == fewest).collect()
    }
}
