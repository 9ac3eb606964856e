//! Finding the header: the row that holds the columns we know by name.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::grid::CellGrid;
use super::separator::{Separator, length_of_lines};
use crate::cell::is_number;
use crate::error::{DataError, Result, quoted};
use crate::limits::MAX_COLUMNS;
use crate::names;
use crate::summary::count;

/// The header is sought in this many lines, and if they leave a doubt, in the larger number.
const SEARCH_LINES: [usize; 2] = [30, 2_000];
/// The rows below a candidate that show whether it heads a table.
const SAMPLE_ROWS: usize = 10;

/// Where a file's table starts, and its columns.
#[derive(Debug)]
pub(crate) struct Layout {
    pub separator: Separator,
    /// Each column's name, which is empty if it has none.
    pub header: Vec<String>,
    /// The header's cells as they stand in the file, to recognise it when it is repeated.
    pub written: Vec<String>,
    /// Counted from 1.
    pub line: u64,
    /// How many of the names that were sought it holds.
    pub known: usize,
}

struct Record {
    cells: Vec<String>,
    line: u64,
}

/// How much a row looks like the header, most telling first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
struct HeaderScore {
    known: usize,
    several_columns: bool,
    rows_fit: bool,
    not_a_comment: bool,
    uniform_below: bool,
    separator: Reverse<usize>,
    width: usize,
    line: Reverse<u64>,
}

impl Layout {
    /// The best header in the start of a file. It may hold none of the `sought` names.
    pub fn find(head: &str, sought: &[&str]) -> Result<Self> {
        let sought: HashSet<String> = sought.iter().map(|name| names::fold(name)).collect();
        let mut best = None;
        for lines in SEARCH_LINES {
            let text = &head[..length_of_lines(head.as_bytes(), lines)];
            best = (Separator::ALL.into_iter().enumerate())
                .filter(|&(rank, separator)| {
                    rank < 2 || text.as_bytes().contains(&separator.byte())
                })
                .filter_map(|(rank, separator)| {
                    let rows = read_rows(text, separator);
                    let (score, at) = best_row(&rows, separator, rank, &sought)?;
                    Some((score, separator, rows, at))
                })
                .max_by_key(|candidate| candidate.0);
            let sure = best.as_ref().is_some_and(|(score, _, rows, at)| {
                let heads_a_table = score.rows_fit && score.several_columns && score.not_a_comment;
                score.known == sought.len() && heads_a_table && at + SAMPLE_ROWS < rows.len()
            });
            if sure || text.len() == head.len() {
                break;
            }
        }
        let Some((score, separator, rows, at)) = best else {
            return Err(DataError::new("the file is empty", "Save it again, with its rows"));
        };
        let Record { cells: written, line } = &rows[at];
        let mut header: Vec<String> = names_in(written, separator).map(names::clean).collect();
        if has_row_names(header.len(), &rows[at + 1..], separator) {
            header.insert(0, String::new());
        }
        Self { separator, header, written: written.clone(), line: *line, known: score.known }
            .with_no_data_above(&rows[..at])
    }

    /// The layout of a file that stores its columns' names, as its CSV twin would have it.
    pub fn of_names(written: Vec<String>) -> Self {
        let header = written.iter().map(|name| names::clean(name)).collect();
        Self { separator: Separator::COMMA, header, written, line: 1, known: 0 }
    }

    /// Refuses a header that is too wide, or that names two columns alike.
    pub fn check(&self) -> Result<()> {
        if self.header.len() > MAX_COLUMNS {
            let (found, limit) = (count(self.header.len(), "column"), count(MAX_COLUMNS, "column"));
            let problem = format!("the header has {found}, and the limit is {limit}");
            return Err(DataError::new(problem, "Save fewer columns").on_line(self.line));
        }
        let mut seen = HashMap::new();
        for (at, name) in self.header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if let Some(first) = seen.insert(name, at) {
                let problem =
                    format!("columns {} and {} are both named {}", first + 1, at + 1, quoted(name));
                return Err(DataError::new(problem, "Rename one of them").on_line(self.line));
            }
        }
        Ok(())
    }

    /// Whatever is above the header is skipped, so it must not be part of the table.
    fn with_no_data_above(self, above: &[Record]) -> Result<Self> {
        let is_data = |row: &&Record| {
            let numbers = row.cells.iter().filter(|cell| is_number(cell)).count();
            width(&row.cells) == self.header.len() && numbers * 3 > self.header.len() * 2
        };
        let data: Vec<&Record> = above.iter().filter(is_data).collect();
        if self.known == 0 || data.len() < 3 {
            return Ok(self);
        }
        Err(DataError::new(
            format!("this looks like data, but the header is below it, on line {}", self.line),
            "Keep one table in the file, with its header above all of its rows",
        )
        .on_line(data[0].line))
    }
}

fn read_rows(text: &str, separator: Separator) -> Vec<Record> {
    let grid = CellGrid::split(text.to_owned(), 1, separator);
    let row = |(record, &line): (usize, &u64)| {
        let cells = (0..grid.width(record)).map(|column| grid.cell(record, column).to_owned());
        Record { cells: cells.collect(), line }
    };
    grid.lines.iter().enumerate().map(row).filter(|row| width(&row.cells) > 0).collect()
}

fn best_row(
    rows: &[Record],
    separator: Separator,
    rank: usize,
    sought: &HashSet<String>,
) -> Option<(HeaderScore, usize)> {
    let mut seen = HashSet::new();
    let score = |at: usize| {
        let Record { cells, line } = &rows[at];
        let below = &rows[at + 1..rows.len().min(at + 1 + SAMPLE_ROWS)];
        let folded: Vec<String> = names_in(cells, separator).map(names::fold).collect();
        let known: Vec<usize> =
            (0..folded.len()).filter(|&c| sought.contains(&folded[c])).collect();
        let columns = folded.len() + usize::from(has_row_names(folded.len(), below, separator));
        let fits = |row: &&Record| (width(&row.cells)..=row.cells.len()).contains(&columns);
        let rows_fit = below.iter().filter(fits).count() * 2 >= below.len();
        // Below a lone name, a comma divides nothing: it is a decimal comma.
        let has_comma = |row: &Record| row.cells.len() > 1;
        if separator == Separator::COMMA && cells.len() == 1 && rows[at..].iter().any(has_comma) {
            return None;
        }
        // Words in a title, or in the names of a delimited header, are no columns.
        let delimited = || cells.iter().any(|cell| cell.contains([',', ';']));
        if matches!(separator, Separator::Spaces(_))
            && (!rows_fit || below.is_empty())
            && delimited()
        {
            return None;
        }
        let is_uniform = |&column: &usize| {
            let filled = below.iter().filter_map(|row| row.cells.get(column));
            let kinds = filled.filter(|cell| !cell.is_empty()).map(|cell| is_number(cell));
            kinds.collect::<HashSet<bool>>().len() < 2
        };
        // With no name to go by, the first row that fits the table is the best guess.
        let score = HeaderScore {
            known: known.iter().map(|&c| &folded[c]).collect::<HashSet<_>>().len(),
            several_columns: folded.iter().filter(|name| !name.is_empty()).count() > 1,
            rows_fit: rows_fit && (!below.is_empty() || !known.is_empty()),
            not_a_comment: !cells[0].starts_with('#') || cells[0] == "#",
            uniform_below: known.iter().all(is_uniform),
            separator: Reverse(rank),
            width: if known.is_empty() { 0 } else { folded.len() },
            line: Reverse(*line),
        };
        // Of a repeated header, the first counts.
        (known.is_empty() || seen.insert(folded)).then_some((score, at))
    };
    (0..rows.len()).filter_map(score).max()
}

/// The cells up to the last that is filled.
fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// A header's names, without the `# ` that NumPy writes before them.
fn names_in(cells: &[String], separator: Separator) -> impl Iterator<Item = &str> {
    let hash = matches!(separator, Separator::Spaces(_)) && cells[0] == "#";
    let names = cells[usize::from(hash)..width(cells)].iter().enumerate();
    names.map(|(at, name)| name.strip_prefix("# ").filter(|_| at == 0).unwrap_or(name))
}

/// R and pandas print row numbers under no name, so that the header is one cell short.
fn has_row_names(names: usize, below: &[Record], separator: Separator) -> bool {
    let numbered =
        |row: &Record| row.cells[0].parse::<u64>().ok().filter(|_| row.cells.len() == names + 1);
    let numbers: Option<Vec<u64>> = below.iter().take(SAMPLE_ROWS).map(numbered).collect();
    // Between commas, the extra cell may as well be the fraction after a decimal comma.
    separator != Separator::COMMA
        && below.iter().take(SAMPLE_ROWS).any(|row| width(&row.cells) > names)
        && numbers.is_some_and(|numbers| numbers[0] <= 1 && numbers.is_sorted_by(|a, b| a < b))
}
