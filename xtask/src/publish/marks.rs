//! Finds the comments in Markdown that name a number, and the number before each.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::Printed;

/// Stands for a number that is yet to be filled in.
pub const PLACEHOLDER: char = '?';
const OPEN: &str = "<!--";
const CLOSE: &str = "-->";

pub struct MarkedNumber<'a> {
    pub line: usize,
    /// Where the number stands in the text. It is empty if none does, or none that is read whole.
    pub number: Range<usize>,
    /// Absent if the comment is never closed.
    pub name: Option<&'a str>,
    /// Where the comment ends.
    pub end: usize,
}

/// The marks outside code, where a text may show how they are written.
pub fn marks(text: &str) -> Vec<MarkedNumber<'_>> {
    let code: Vec<Range<usize>> =
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
            .into_offset_iter()
            .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
            .map(|(_, range)| range)
            .collect();
    let (mut line, mut counted) = (1, 0);
    let mark = |(at, _): (usize, &str)| {
        let rest = text[at + OPEN.len()..].trim_start().strip_prefix('=')?;
        let next_code = code.get(code.partition_point(|code| code.end <= at));
        if rest.starts_with('=') || next_code.is_some_and(|code| code.contains(&at)) {
            return None;
        }
        (line, counted) = (line + text[counted..at].matches('\n').count(), at);
        let inside = rest.split(OPEN).next()?.split_once(CLOSE).map(|(inside, _)| inside);
        let end = text.len() - rest.len() + inside.map_or(0, |inside| inside.len() + CLOSE.len());
        let number = number_at_end(&text[..at]).unwrap_or(at)..at;
        Some(MarkedNumber { line, number, name: inside.map(str::trim), end })
    };
    text.match_indices(OPEN).filter_map(mark).collect()
}

/// Where the number that ends `text` starts.
fn number_at_end(text: &str) -> Option<usize> {
    if let Some(before) = text.strip_suffix('%').unwrap_or(text).strip_suffix(PLACEHOLDER) {
        return Some(before.len());
    }
    let run = text.trim_end_matches(|c: char| c.is_ascii_digit() || ".,%eE+-−–".contains(c)).len();
    let starts_number = |&at: &usize| {
        // A dash after a word or a number is no minus sign.
        let is_dash = text[at..].starts_with(['-', '–'])
            && text[..at].ends_with(|c: char| c.is_alphanumeric() || ">%".contains(c));
        !is_dash && text[at..].parse::<Printed>().is_ok()
    };
    let start = text[run..].char_indices().map(|(offset, _)| run + offset).find(starts_number)?;
    (!is_a_tail(&text[..start], &text[start..])).then_some(start)
}

/// Whether `number` is only the end of one such as `27,8`, `134 394` or `1.3×10^5`.
fn is_a_tail(before: &str, number: &str) -> bool {
    let ends_in_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
    let is_a_group = number.bytes().take_while(u8::is_ascii_digit).count() == 3;
    ends_in_digit(before.strip_suffix([',', '.', '\'', '’']).unwrap_or(before))
        || before.trim_end_matches(['{', '(']).ends_with('^')
        || (is_a_group && before.strip_suffix(char::is_whitespace).is_some_and(ends_in_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_number_before_each_mark() {
        for (text, expected) in [
            ("λ = 0.42<!--= a.b -->, **99.3%<!--=a.c-->**", vec!["0.42", "99.3%"]),
            (
                "(−0.34<!--= a -->) -1e-9<!--= a --> 1,024<!--= a --> –0.07<!--= a -->",
                vec!["−0.34", "-1e-9", "1,024", "–0.07"],
            ),
            ("0.3<!--= a -->-0.5<!--= b --> and 1-2<!--= c -->", vec!["0.3", "0.5", "2"]),
            ("1–2<!--= a -->", vec!["2"]),
            ("is ?<!--= a --> or ?%<!--= a --> or <!--= a -->", vec!["?", "?%", ""]),
            ("27,8<!--= a -->, 134 394<!--= a -->, 1.3×10^5<!--= a -->", vec!["", "", ""]),
            ("`1<!--= a -->` `λ` 2<!--= a --> <!--== rule ==-->", vec!["2"]),
            ("````md\n```\n1<!--= a -->\n````\r\n2<!--= a -->", vec!["2"]),
            ("1. ```sh\n   1<!--= a -->\n   ```\n\n2<!--= a -->", vec!["2"]),
            ("`a\nb` 1<!--=\na --> `c` 2<!-- = a -->", vec!["1", "2"]),
        ] {
            let found: Vec<_> = marks(text).into_iter().map(|mark| &text[mark.number]).collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn an_open_comment_does_not_swallow_the_next() {
        let found = marks("1<!--= a\n2<!--= b -->").into_iter().map(|mark| (mark.line, mark.name));
        assert_eq!(found.collect::<Vec<_>>(), [(1, None), (2, Some("b"))]);
    }
}
