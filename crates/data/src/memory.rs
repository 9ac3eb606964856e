//! Keeping what a load allocates within the study's `memory`.

use bytesize::ByteSize;

use crate::error::{Advice, DataError, Result};

/// The bytes of one value, index or hash.
pub(crate) const WORD: usize = 8;
/// The most that splitting holds for a row at once: its index, key and group, a sorted list of
/// hashes with positions, and a copy of that list while it shrinks.
pub(crate) const SPLIT_BYTES_PER_ROW: usize = 7 * WORD;

/// The study's `memory`, and how much of it earlier steps still hold.
#[derive(Clone, Copy)]
pub(crate) struct MemoryBudget {
    total: u64,
    held: u64,
}

impl MemoryBudget {
    pub fn new(total: u64) -> Self {
        Self { total, held: 0 }
    }

    /// The budget that remains while `bytes` more are held.
    pub fn less(self, bytes: usize) -> Self {
        Self { held: self.held + bytes as u64, ..self }
    }

    pub fn left(self) -> usize {
        self.total.saturating_sub(self.held).try_into().unwrap_or(usize::MAX)
    }

    /// Refuses to allocate `bytes` that do not fit. `what` describes them, in the plural.
    pub fn check(self, bytes: usize, what: impl FnOnce() -> String) -> Result<()> {
        if bytes <= self.left() {
            return Ok(());
        }
        let needed = self.less(bytes).held;
        let (what, sizes) = (what(), [needed, self.total].map(ByteSize));
        let problem = format!("{what} need {}, and the `memory` budget is {}", sizes[0], sizes[1]);
        // Later steps hold more than this one, so the advice leaves room for them.
        let advised = ByteSize((2 * needed).next_power_of_two()).to_string().replace(".0", "");
        let case = "Use fewer rows or features or, to give the whole study more";
        Err(DataError::new(problem, "").advise(case, Advice::new("memory", &advised)))
    }
}
