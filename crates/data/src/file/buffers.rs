//! The memory that reading a file takes, apart from the values that are kept.

use super::frames::PARQUET_VALUES;
use super::source::{FileBytes, FileFormat};
use super::{Contents, TableFile};
use crate::memory::WORD;

/// A chunk's text and cells should stay in a core's cache.
const CHUNK_BYTES: usize = 1 << 18;
/// The most chunks that are read, and then parsed side by side.
pub(super) const WAVE: usize = 16;
/// The memory that a byte of a wave's text takes at worst, in rows as short as `1,2`. It covers the
/// text and its values, both for this wave and the next, and the positions of its cells.
const EXPANSION: usize = 20;

impl TableFile {
    pub(super) fn chunk_bytes(&self) -> usize {
        // A wide table needs enough rows in a chunk to repay the work on each column.
        CHUNK_BYTES.max(self.names.len() * 1024).min(1 << 22)
    }

    /// Parses fewer chunks at a time, down to one, so that a pass takes about `bytes` at most.
    pub fn limit_buffers(&mut self, bytes: usize) {
        self.wave = (bytes / (EXPANSION * self.chunk_bytes())).clamp(1, WAVE);
    }

    /// The most memory that reading takes. It counts for the whole load, since a worksheet or a
    /// pipe stays in memory, and the allocator keeps much of what each thread has freed.
    pub fn reader_bytes(&self) -> usize {
        let held = if let FileBytes::Held(bytes) = self.contents.bytes() { bytes.len() } else { 0 };
        let wave = self.wave * self.chunk_bytes();
        let stored = self.stored_bytes;
        held + match self.format {
            FileFormat::Text | FileFormat::Workbook => EXPANSION * wave.min(stored),
            // Packed bytes say little of how much they unpack to.
            FileFormat::Gzip => EXPANSION * wave,
            FileFormat::Parquet => EXPANSION * wave + 2 * WORD * PARQUET_VALUES,
            // One batch of rows may be the whole file.
            FileFormat::ArrowFile | FileFormat::ArrowStream => EXPANSION * wave + stored,
        }
    }

    /// About how many rows a plain text has, if `rows` of them take `bytes`.
    pub fn expected_rows(&self, rows: usize, bytes: usize) -> usize {
        let share = if self.format == FileFormat::Text {
            self.stored_bytes.div_ceil(bytes.max(1))
        } else {
            1
        };
        rows.saturating_mul(share + share / 8)
    }
}

impl Contents {
    pub(super) fn bytes(&self) -> &FileBytes {
        match self {
            Self::Text(text) => &text.bytes,
            Self::Columnar(columnar) => &columnar.bytes,
        }
    }
}
