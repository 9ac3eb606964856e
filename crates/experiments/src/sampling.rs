//! Seeded samples of rows, which keep figures and explanations cheap on large data.

use ridgebook_core::{Purpose, Stream};

/// The most rows that a figure shows.
pub const SHOWN_ROWS: usize = 2000;

/// The rows that a figure or a table shows, out of `count`. Ascending.
pub fn shown_rows(count: usize, seed: u64) -> Vec<usize> {
    Stream::new(seed, Purpose::Display).subset(count, SHOWN_ROWS)
}

/// `count` positions of `0..len` at even steps, the first and the last among them.
pub fn spread(len: usize, count: usize) -> Vec<usize> {
    match len <= count {
        true => (0..len).collect(),
        false => (0..count).map(|step| step * (len - 1) / (count - 1)).collect(),
    }
}
