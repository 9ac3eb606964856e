//! The largest input that is accepted. Each limit is checked before the memory is taken.

use crate::error::{DataError, Result};

/// Rows in a data or test file. Files to predict are streamed, and have no limit.
pub const MAX_ROWS: usize = 20_000_000;
/// Columns in a file.
pub const MAX_COLUMNS: usize = 20_000;
/// Levels of a categorical feature.
pub const MAX_LEVELS: usize = 2_000;
/// Classes of a target.
pub const MAX_CLASSES: usize = 1_000;
/// Bytes in one row.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// Bytes of text in a worksheet or a pipe, which are held in memory.
pub const MAX_HELD_BYTES: usize = 1 << 30;
/// How many times its own size a gzipped file may unpack to, beyond [`SMALL_GZIP_BYTES`].
pub const MAX_GZIP_RATIO: u64 = 100;
/// Bytes that any gzipped file may unpack to.
pub const SMALL_GZIP_BYTES: u64 = 256 << 20;
/// The size of a number. Sums of squares of larger ones could overflow.
pub const MAX_MAGNITUDE: f64 = 1e100;

/// Refuses to hold `numbers` values in a budget of `memory` bytes. `what` describes them.
pub(crate) fn check_memory(numbers: usize, memory: u64, what: impl Fn() -> String) -> Result<()> {
    let needed = (numbers as u64).saturating_mul(size_of::<f64>() as u64);
    if needed <= memory {
        return Ok(());
    }
    let size = bytesize::ByteSize;
    Err(DataError::new(
        format!("{} need {}, and the memory budget is {}", what(), size(needed), size(memory)),
        "Raise `memory`, or use fewer rows or features",
    ))
}
