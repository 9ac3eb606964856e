//! The largest input that is accepted. Each limit is checked before the memory is taken.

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
/// The folds of a cross-validation.
pub const MAX_FOLDS: usize = 1_000;
