//! What divides cells, and where quoted cells and lines end.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Byte(u8),
    /// A tab, or this many spaces or more. With two, a cell may hold single spaces.
    Spaces(usize),
}

impl Separator {
    pub const COMMA: Self = Self::Byte(b',');
    pub const SEMICOLON: Self = Self::Byte(b';');
    /// In order of preference.
    pub const ALL: [Self; 6] = [
        Self::COMMA,
        Self::SEMICOLON,
        Self::Byte(b'\t'),
        Self::Byte(b'|'),
        Self::Spaces(2),
        Self::Spaces(1),
    ];

    pub fn byte(self) -> u8 {
        match self {
            Self::Byte(byte) => byte,
            Self::Spaces(_) => b' ',
        }
    }

    /// The quoted cells of `text`, quotes included. One that is never closed ends past the text.
    pub fn quoted_cells(self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            // A quote in the middle of a cell, as in 5" pipe, is an ordinary character.
            let start = memchr_iter(b'"', text.get(from..)?)
                .map(|at| from + at)
                .find(|&at| self.is_edge(text[..at].iter().rev()))?;
            from = end_of_quoted(text, start);
            Some(start..from)
        })
    }

    /// Whether only padding lies between here and the next separator or line end.
    pub fn is_edge<'a>(self, mut bytes: impl Iterator<Item = &'a u8>) -> bool {
        match self {
            Self::Byte(byte) => {
                bytes.find(|&&b| b != b' ').is_none_or(|&b| b == byte || is_line_end(b))
            }
            Self::Spaces(_) => bytes.next().is_none_or(u8::is_ascii_whitespace),
        }
    }
}

/// The place after the quote that closes the one at `at`, or past the text if none does.
pub(super) fn end_of_quoted(text: &[u8], mut at: usize) -> usize {
    while text.get(at) == Some(&b'"') {
        let inside = &text[at + 1..];
        at += 2 + memchr(b'"', inside).unwrap_or(inside.len());
    }
    at
}

#[inline(always)]
pub(super) fn is_line_end(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// The line ends in `text`: LF, CRLF or CR.
pub(super) fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// The length of the first `lines` lines of `text`, or of all of it.
pub(super) fn length_of_lines(text: &[u8], lines: usize) -> usize {
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', text)
        .filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n'));
    lines.checked_sub(1).map_or(0, |last| ends.nth(last).map_or(text.len(), |at| at + 1))
}
