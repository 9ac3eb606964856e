//! A table of scores in Markdown, below a comment that names it: `<!--= table STAGE -->`.

use super::scores::{ScoreCell, ScoreTable, agrees, digits};
use crate::terminal::table::Style;

/// How many bytes of the text `below` the comment the table takes, and what should stand there
/// unless that is current.
pub fn update(table: &ScoreTable, below: &str) -> (usize, Option<String>) {
    let newline = if below.contains("\r\n") { "\r\n" } else { "\n" };
    let start = below.len() - below.trim_start().len();
    let lines = below[start..].split_inclusive('\n').take_while(|line| line.starts_with('|'));
    let mut lines: Vec<&str> = lines.collect();
    // A table of scores has an empty corner. Any other is the author's own.
    if lines.first().is_none_or(|header| !header[1..].trim_start().starts_with('|')) {
        lines.clear();
    }
    let length = if lines.is_empty() { 0 } else { start + lines.concat().trim_end().len() };
    let written = lines.iter().take(1).chain(lines.iter().skip(2));
    if lines.len() == table.len() + 1 && written.zip(table).all(|(line, row)| is_current(line, row))
    {
        return (length, None);
    }
    let line = |cells: Vec<String>| format!("{newline}| {} |", cells.join(" | "));
    let mut rows: Vec<String> =
        table.iter().map(|row| line(row.iter().map(cell).collect())).collect();
    let rule = (0..table[0].len()).map(|at| if at == 0 { "---" } else { "---:" }.to_owned());
    rows.insert(1, line(rule.collect()));
    // Text right below a table would become a row of it.
    let rest = &below[length..];
    let breaks = rest[..rest.len() - rest.trim_start().len()].matches('\n').count();
    let gap = if rest.trim().is_empty() { 0 } else { 2_usize.saturating_sub(breaks) };
    (length, Some(rows.concat() + &newline.repeat(gap)))
}

fn cell(cell: &ScoreCell) -> String {
    match *cell {
        ScoreCell::Text(ref text) => Style::Markdown.text(text),
        ScoreCell::Estimate(value, error) => digits(value, error).join(" ± "),
    }
}

/// Spaces may differ, as a formatter leaves them, and so may the number of digits.
fn is_current(line: &str, row: &[ScoreCell]) -> bool {
    let inner = line.trim().trim_start_matches('|');
    let written: Vec<&str> =
        inner.strip_suffix('|').unwrap_or(inner).split('|').map(str::trim).collect();
    let is_same = |(written, own): (&&str, &ScoreCell)| match *own {
        ScoreCell::Text(_) => *written == cell(own),
        ScoreCell::Estimate(value, error) => agrees(written, value, error),
    };
    written.len() == row.len() && written.iter().zip(row).all(is_same)
}
