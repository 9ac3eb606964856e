//! Writing tables as CSV that a spreadsheet opens safely.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

use crate::cell::is_number;
use crate::cells::Cells;
use crate::names;

/// A named column to write.
#[derive(Debug, Clone, PartialEq)]
pub struct OutputColumn {
    name: String,
    values: OutputValues,
}

#[derive(Debug, Clone, PartialEq)]
enum OutputValues {
    Numbers(Vec<f64>),
    Text(Vec<String>),
    Flags(Vec<bool>),
}

impl OutputColumn {
    /// Numbers at full precision. One that is not finite is written as a blank.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), values: OutputValues::Numbers(values.into_iter().collect()) }
    }

    /// Text, which stays text in a spreadsheet.
    pub fn text(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        Self { name: name.into(), values: OutputValues::Text(values) }
    }

    /// `true` and `false`.
    pub fn flags(name: impl Into<String>, values: impl IntoIterator<Item = bool>) -> Self {
        Self { name: name.into(), values: OutputValues::Flags(values.into_iter().collect()) }
    }

    fn is_ascii(&self) -> bool {
        let texts =
            if let OutputValues::Text(texts) = &self.values { texts.as_slice() } else { &[] };
        texts.iter().chain([&self.name]).all(|text| text.is_ascii())
    }

    fn len(&self) -> usize {
        match &self.values {
            OutputValues::Numbers(values) => values.len(),
            OutputValues::Text(values) => values.len(),
            OutputValues::Flags(values) => values.len(),
        }
    }
}

/// Writes comma-separated UTF-8, in one call or in batches. The first call writes the header.
///
/// Excel needs a byte-order mark to show text beyond ASCII, and some programs take the mark for a
/// part of the first name. So only a table with such text starts with one.
pub struct CsvWriter<W: Write> {
    out: BufWriter<W>,
    has_header: bool,
    /// Whether to write a byte-order mark, if the caller has decided.
    mark: Option<bool>,
    /// The row being written, with a comma after each cell.
    row: String,
}

impl<W: Write> CsvWriter<W> {
    /// The writer buffers by itself.
    pub fn new(out: W) -> Self {
        let out = BufWriter::with_capacity(1 << 16, out);
        Self { out, has_header: false, mark: None, row: String::new() }
    }

    /// Decides on the byte-order mark: a pipe wants none, and a table needs one if only the new
    /// columns of a later batch will go beyond ASCII.
    pub fn with_mark(self, mark: bool) -> Self {
        Self { mark: Some(mark), ..self }
    }

    /// Writes a plain table.
    pub fn write_table(&mut self, columns: &[OutputColumn]) -> io::Result<()> {
        let rows = columns.first().map_or(0, OutputColumn::len);
        self.start(&[], false, columns, rows)?;
        (0..rows).try_for_each(|row| self.end_row(columns, row))
    }

    /// Writes rows as they were read, each followed by its new values. An input column with the
    /// name of a new one gets the suffix `_input`.
    pub fn write_rows(&mut self, cells: &Cells, columns: &[OutputColumn]) -> io::Result<()> {
        self.start(cells.header(), cells.beyond_ascii, columns, cells.len())?;
        for (row, original) in cells.rows().enumerate() {
            original.for_each(|cell| push_text(&mut self.row, cell));
            self.end_row(columns, row)?;
        }
        Ok(())
    }

    /// Flushes, and gives the destination back.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        self.out.into_inner().map_err(io::IntoInnerError::into_error)
    }

    fn start(
        &mut self,
        input: &[String],
        beyond_ascii: bool,
        columns: &[OutputColumn],
        rows: usize,
    ) -> io::Result<()> {
        if let Some(column) = columns.iter().find(|column| column.len() != rows) {
            let (name, len) = (&column.name, column.len());
            return Err(io::Error::other(format!("{name} has {len} values for {rows} rows")));
        }
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        let is_ascii = || {
            input.iter().all(|name| name.is_ascii()) && columns.iter().all(OutputColumn::is_ascii)
        };
        if self.mark.unwrap_or_else(|| beyond_ascii || !is_ascii()) {
            self.out.write_all("\u{feff}".as_bytes())?;
        }
        let new = || columns.iter().map(|column| &column.name);
        let reserved: HashSet<String> = new().map(|name| names::fold(name)).collect();
        let mut taken: HashSet<String> =
            input.iter().chain(new()).map(|n| names::fold(n)).collect();
        for name in input {
            let mut name = name.clone();
            if reserved.contains(&names::fold(&name)) {
                while !taken.insert(names::fold(&name)) {
                    name.push_str("_input");
                }
            }
            push_text(&mut self.row, &name);
        }
        new().for_each(|name| push_text(&mut self.row, name));
        self.end_row(&[], 0)
    }

    fn end_row(&mut self, columns: &[OutputColumn], row: usize) -> io::Result<()> {
        let out = &mut self.row;
        for column in columns {
            match &column.values {
                OutputValues::Numbers(values) if values[row].is_finite() => {
                    // Debug, unlike Display, writes 1e-300 with an exponent.
                    write!(out, "{:?}", values[row]).map_err(io::Error::other)?;
                    out.truncate(out.strip_suffix(".0").unwrap_or(out).len());
                    out.push(',');
                }
                OutputValues::Numbers(_) => out.push(','),
                OutputValues::Text(values) => push_text(out, &values[row]),
                OutputValues::Flags(values) => *out += if values[row] { "true," } else { "false," },
            }
        }
        out.pop();
        // An empty line would be no row.
        *out += if out.is_empty() { "\"\"\n" } else { "\n" };
        let written = self.out.write_all(out.as_bytes());
        out.clear();
        written
    }
}

/// Adds a cell and its comma, with an apostrophe before what a spreadsheet would run as a formula.
///
/// A spreadsheet that expects `;` or tabs between cells starts a new one after each of those, and
/// after each line end, since it sees no quoted cell that starts after a comma.
fn push_text(row: &mut String, cell: &str) {
    const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];
    let is_special = |byte| matches!(byte, b',' | b'"' | b';' | b'\t' | b'\r' | b'\n');
    if !cell.bytes().any(is_special) {
        row.extend([if runs(cell) { "'" } else { "" }, cell, ","]);
        return;
    }
    let quote = if cell.contains([',', '"', '\r', '\n']) { "\"" } else { "" };
    *row += quote;
    // Some spreadsheets also pass over the tabs and line ends at a cell's start.
    let hides_start = cell.starts_with(['\t', '\r']) || runs(cell);
    for (at, part) in cell.split_inclusive(BREAKS).enumerate() {
        let is_marked = if at == 0 { hides_start } else { runs(part.trim_end_matches(BREAKS)) };
        row.extend([if is_marked { "'" } else { "" }, &part.replace('"', "\"\"")]);
    }
    row.extend([quote, ","]);
}

/// Whether a spreadsheet may take a cell for a formula.
fn runs(cell: &str) -> bool {
    const STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    // A lone sign, as in a test's result, is text to a spreadsheet too.
    start.starts_with(STARTS) && !matches!(start, "+" | "-") && !is_number(start)
}
