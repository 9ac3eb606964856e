//! A file's bytes, which can be read more than once, and the format that they are in.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polars::io::mmap::MmapBytesReader;

use crate::error::{DataError, Result};
use crate::limits::MAX_HELD_BYTES;

/// The path that stands for standard input. Messages show it in place of a file's name.
pub const STANDARD_INPUT: &str = "(standard input)";

/// Reads and seeks.
pub(super) type SeekableReader = Box<dyn MmapBytesReader>;

/// Bytes on disk, or in memory if they came from a pipe or a worksheet.
#[derive(Clone)]
pub(super) enum FileBytes {
    File(PathBuf),
    Held(Arc<[u8]>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileFormat {
    Text,
    Gzip,
    Workbook,
    Parquet,
    ArrowFile,
    ArrowStream,
}

impl FileBytes {
    pub fn of(path: &Path) -> Result<Self> {
        if path.as_os_str() == STANDARD_INPUT {
            return Ok(Self::Held(read_whole(std::io::stdin().lock())?));
        }
        if path.metadata()?.is_file() {
            return Ok(Self::File(path.to_owned()));
        }
        Ok(Self::Held(read_whole(File::open(path)?)?))
    }

    pub fn open(&self) -> Result<SeekableReader> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Held(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub fn len(&self) -> Result<u64> {
        Ok(match self {
            Self::File(path) => path.metadata()?.len(),
            Self::Held(bytes) => bytes.len() as u64,
        })
    }

    /// The first bytes tell the format, whatever the file is called.
    pub fn format(&self) -> Result<FileFormat> {
        let mut start = Vec::new();
        self.open()?.take(8).read_to_end(&mut start)?;
        Ok(match start[..] {
            [0x1f, 0x8b, ..] => FileFormat::Gzip,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => FileFormat::Workbook,
            // PAR1 is also a gene, so the byte after it must be none of a text's.
            [b'P', b'A', b'R', b'1', 0..=8 | 14..=31, ..] => FileFormat::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0] => FileFormat::ArrowFile,
            [0xff, 0xff, 0xff, 0xff, ..] => FileFormat::ArrowStream,
            _ => FileFormat::Text,
        })
    }
}

pub(super) fn read_whole(reader: impl Read) -> Result<Arc<[u8]>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_HELD_BYTES as u64).read_to_end(&mut bytes)? == MAX_HELD_BYTES {
        return Err(too_large_to_hold());
    }
    Ok(bytes.into())
}

pub(super) fn too_large_to_hold() -> DataError {
    let limit = bytesize::ByteSize(MAX_HELD_BYTES as u64);
    DataError::new(
        format!("a worksheet or a pipe may hold up to {limit}"),
        "Save the data as a CSV file",
    )
}
