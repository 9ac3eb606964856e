//! Bytes, plain or gzipped, as text. Nothing is replaced: a byte that does not fit is an error.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::separator::{count_lines, is_line_end};
use super::source::{FileBytes, FileFormat};
use crate::error::{DataError, Result};
use crate::limits::{MAX_GZIP_RATIO, MAX_ROW_BYTES, SMALL_GZIP_BYTES};

/// Bytes and their encoding.
pub(super) struct EncodedText {
    pub bytes: FileBytes,
    encoding: &'static Encoding,
    /// The line that shows a file without a byte-order mark to be UTF-8.
    utf8_line: Option<u64>,
}

impl EncodedText {
    /// A byte-order mark names the encoding. Without one, a single line of UTF-8 beyond ASCII makes
    /// the file UTF-8: an older encoding would take any byte, and hide that the encoding changes.
    pub fn new(bytes: FileBytes) -> Result<Self> {
        const PIECE: usize = 1 << 16;
        /// The detector is slow, and this much settles it.
        const SAMPLE: usize = 1 << 13;
        let (mut stream, mut piece) = (ByteStream::new(&bytes)?, Vec::new());
        let mut is_last = stream.read(&mut piece, PIECE)?;
        if let Some((encoding, _)) = Encoding::for_bom(&piece) {
            return Ok(Self { bytes, encoding, utf8_line: None });
        }
        check_is_text(&piece[..piece.len().min(1024)])?;
        let (mut detector, mut fed) = (EncodingDetector::new(Iso2022JpDetection::Deny), 0);
        let mut line = 1;
        loop {
            // A CR at the very end may be half of a CRLF.
            let last_end = || piece[..piece.len() - 1].iter().rposition(|&b| is_line_end(b));
            let whole = if is_last { piece.len() } else { last_end().unwrap_or(0) };
            let whole = whole - usize::from(piece[..whole].ends_with(b"\r") && !is_last);
            if !piece[..whole].is_ascii() {
                let mut start = 0;
                for text in piece[..whole].split_inclusive(|&byte| is_line_end(byte)) {
                    if !text.is_ascii() && str::from_utf8(text).is_ok() {
                        let utf8_line = Some(line + count_lines(&piece[..start]));
                        return Ok(Self { bytes, encoding: UTF_8, utf8_line });
                    } else if !text.is_ascii() && fed < SAMPLE {
                        detector.feed(text, false);
                        fed += text.len();
                    }
                    start += text.len();
                }
            }
            // A row past the limit is refused later.
            if is_last || piece.len() > MAX_ROW_BYTES {
                break;
            }
            line += count_lines(&piece[..whole]);
            piece.drain(..whole);
            let wanted = PIECE.max(piece.len());
            is_last = stream.read(&mut piece, wanted)?;
        }
        // The domain is the detector's prior: Windows-1252 where a few bytes leave it in doubt.
        let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
        Ok(Self { bytes, encoding, utf8_line: None })
    }

    pub fn open(&self) -> Result<Decoder> {
        Ok(Decoder {
            stream: ByteStream::new(&self.bytes)?,
            decoder: self.encoding.new_decoder_with_bom_removal(),
            utf8_line: self.utf8_line,
            buffer: Vec::new(),
        })
    }
}

fn check_is_text(start: &[u8]) -> Result<()> {
    let controls = start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    if controls * 16 <= start.len() {
        return Ok(());
    }
    Err(DataError::new(
        "this is not a table in a known format, or it is UTF-16 without a byte-order mark",
        "Unpack it if it is an archive, or save it as .xlsx, Parquet or CSV in UTF-8",
    ))
}

/// One pass over a text.
pub(super) struct Decoder {
    stream: ByteStream,
    decoder: encoding_rs::Decoder,
    utf8_line: Option<u64>,
    buffer: Vec<u8>,
}

impl Decoder {
    /// Adds `size` more bytes to `text`, which starts on `line`. Returns whether the file has ended.
    pub fn read(&mut self, text: &mut String, size: usize, line: u64) -> Result<bool> {
        let Self { stream, decoder, buffer, .. } = self;
        buffer.clear();
        let is_last = stream.read(buffer, size)?;
        let room = decoder.max_utf8_buffer_length_without_replacement(buffer.len());
        text.reserve(room.expect("a chunk is far smaller than the address space"));
        let (result, _) = decoder.decode_to_string_without_replacement(buffer, text, is_last);
        if result == DecoderResult::InputEmpty {
            return Ok(is_last);
        }
        let reference =
            self.utf8_line.map_or("the rest of the file".into(), |n| format!("line {n}"));
        let error = DataError::new(
            format!("this line is not in {}, as {reference} is", decoder.encoding().name()),
            "If the file was joined from several, save each as UTF-8 and join them again; if not, \
             type the line again",
        );
        Err(error.on_line(line + count_lines(text.as_bytes())))
    }
}

/// A file's bytes, unpacked if they are gzipped.
struct ByteStream {
    reader: Box<dyn Read + Send>,
    /// Of a gzipped file, how many more bytes it may unpack to.
    allowance: Option<u64>,
}

impl ByteStream {
    fn new(bytes: &FileBytes) -> Result<Self> {
        if bytes.format()? != FileFormat::Gzip {
            return Ok(Self { reader: bytes.open()?, allowance: None });
        }
        let allowance = bytes.len()?.saturating_mul(MAX_GZIP_RATIO).max(SMALL_GZIP_BYTES);
        let reader = Box::new(MultiGzDecoder::new(bytes.open()?));
        Ok(Self { reader, allowance: Some(allowance) })
    }

    /// Adds `size` more bytes to `buffer`. Returns whether the file has ended.
    fn read(&mut self, buffer: &mut Vec<u8>, size: usize) -> Result<bool> {
        buffer.reserve(size);
        let read = (&mut self.reader).take(size as u64).read_to_end(buffer);
        let Some(allowance) = &mut self.allowance else { return Ok(read? < size) };
        let read = read.map_err(|error| {
            let problem = format!("the gzip file is cut short or damaged ({error})");
            DataError::new(problem, "Copy or compress it again")
        })?;
        *allowance = allowance.checked_sub(read as u64).ok_or_else(|| {
            let problem = format!("the file unpacks to more than {MAX_GZIP_RATIO} times its size");
            DataError::new(problem, "If that is right, unpack it first")
        })?;
        Ok(read < size)
    }
}
