//! A stage's numbers as lines of text: one named number or one table row to a line.

use std::collections::HashMap;
use std::fmt;

use ridgebook_experiments::numbers::{NumberPath, Numbers, Step, Value};

use super::cell::Cell;
use super::thinning::{COLUMNS, ROWS};
use crate::names;

/// Wide enough for most cells, so that a changed number moves no other on its line.
const CELL_WIDTH: usize = 12;

pub type NamedCell = (String, Cell);

/// Paragraphs of named values. The first holds the headline numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Listing(Vec<Paragraph>);

#[derive(Debug, Clone, PartialEq)]
enum Paragraph {
    Lines(Vec<NamedCell>),
    Table { name: String, columns: Vec<String>, rows: Vec<(String, Vec<Cell>)> },
}

impl Listing {
    pub fn new(numbers: &Numbers, headlines: &[NumberPath]) -> Self {
        let mut listing = Self(vec![Paragraph::Lines(Vec::new()), Paragraph::Lines(Vec::new())]);
        for (path, value) in numbers.leaves() {
            match value {
                Value::List(items) => listing.add_series(&path, items),
                single => listing.push(path.to_string(), single.into()),
            }
        }
        let first = listing.take(headlines);
        listing.0[0] = Paragraph::Lines(first);
        listing.0.retain(|paragraph| *paragraph != Paragraph::Lines(Vec::new()));
        listing
    }

    pub fn headlines(&self) -> &[NamedCell] {
        match self.0.first() {
            Some(Paragraph::Lines(entries)) => entries,
            _ => &[],
        }
    }

    /// Every value under its full name, in reading order.
    pub fn entries(&self) -> Vec<NamedCell> {
        let mut entries = Vec::new();
        for paragraph in &self.0 {
            match paragraph {
                Paragraph::Lines(lines) => entries.extend_from_slice(lines),
                Paragraph::Table { columns, rows, .. } => {
                    for (row, cells) in rows {
                        let named = columns.iter().map(|column| names::join(row, column));
                        entries.extend(named.zip(cells.iter().cloned()));
                    }
                }
            }
        }
        entries
    }

    /// The values whose names start with `prefix`.
    pub fn within(&self, prefix: &str) -> Self {
        let entries = self.entries().into_iter().filter(|(name, _)| name.starts_with(prefix));
        Self(vec![Paragraph::Lines(entries.collect())])
    }

    /// Adds one line of a snapshot's text.
    pub fn read_line(&mut self, line: &str) -> Result<(), String> {
        let words = words(line);
        match (words.as_slice(), self.0.last_mut()) {
            ([], _) => self.0.push(Paragraph::Lines(Vec::new())),
            ([name, "=", cell], _) => self.push((*name).to_owned(), cell.parse()?),
            ([name, columns @ ..], _) if name.ends_with("[]") => self.0.push(Paragraph::Table {
                name: name.trim_end_matches("[]").to_owned(),
                columns: columns.iter().map(|&column| column.to_owned()).collect(),
                rows: Vec::new(),
            }),
            ([row, cells @ ..], Some(Paragraph::Table { columns, rows, .. }))
                if cells.len() == columns.len() =>
            {
                let cells = cells.iter().map(|cell| cell.parse()).collect::<Result<_, _>>()?;
                rows.push(((*row).to_owned(), cells));
            }
            _ => return Err(format!("`{line}` is neither a named number nor a row of a table")),
        }
        Ok(())
    }

    pub fn empty() -> Self {
        Self(Vec::new())
    }

    fn push(&mut self, name: String, cell: Cell) {
        match self.0.last_mut() {
            Some(Paragraph::Lines(lines)) => lines.push((name, cell)),
            _ => self.0.push(Paragraph::Lines(vec![(name, cell)])),
        }
    }

    /// Takes the single values with these paths out, in that order.
    fn take(&mut self, paths: &[NumberPath]) -> Vec<NamedCell> {
        let places: HashMap<_, _> =
            paths.iter().enumerate().rev().map(|(at, path)| (path.to_string(), at)).collect();
        let mut taken = Vec::new();
        for paragraph in &mut self.0 {
            if let Paragraph::Lines(lines) = paragraph {
                taken.extend(lines.extract_if(.., |(name, _)| places.contains_key(name)));
            }
        }
        taken.sort_by_key(|(name, _)| places[name]);
        taken
    }

    fn add_series(&mut self, path: &NumberPath, items: &[Value]) {
        let name = path.to_string();
        if items.len() > ROWS.whole {
            self.push(
                path.then(Step::Field("length".to_owned())).to_string(),
                Cell::Count(items.len() as u64),
            );
        }
        let rows: Vec<_> = ROWS
            .thin(items)
            .map(|(index, item)| (path.then(Step::Item(index)).to_string(), row(item)))
            .collect();
        let columns_of = |row: &[NamedCell]| row.iter().map(|(name, _)| name.clone()).collect();
        let columns: Vec<String> = rows.first().map(|(_, row)| columns_of(row)).unwrap_or_default();
        if columns.len() > 1 && rows.iter().all(|(_, row)| columns_of(row) == columns) {
            let cells = |row: Vec<NamedCell>| row.into_iter().map(|(_, cell)| cell).collect();
            let rows = rows.into_iter().map(|(name, row)| (name, cells(row))).collect();
            self.0.push(Paragraph::Table { name, columns, rows });
            return;
        }
        for (item, row) in rows {
            for (column, cell) in row {
                self.push(
                    if column.is_empty() { item.clone() } else { names::join(&item, &column) },
                    cell,
                );
            }
        }
    }
}

/// The cells of one item of a series, named within the item.
fn row(item: &Value) -> Vec<NamedCell> {
    fn cells(path: NumberPath, value: &Value) -> Vec<NamedCell> {
        let field =
            |(key, value): &(String, Value)| cells(path.then(Step::Field(key.clone())), value);
        match value {
            // A row keeps all of its own fields. Only those nested in them grow with the data.
            Value::Record(fields) if path.0.is_empty() => fields.0.iter().flat_map(field).collect(),
            Value::Record(fields) => {
                COLUMNS.thin(&fields.0).flat_map(|(_, kept)| field(kept)).collect()
            }
            Value::List(items) => COLUMNS
                .thin(items)
                .flat_map(|(at, item)| cells(path.then(Step::Item(at)), item))
                .collect(),
            single => vec![(path.to_string(), single.into())],
        }
    }
    cells(NumberPath::default(), item)
}

/// Splits a line at the spaces outside quotes.
fn words(line: &str) -> Vec<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let ends_word = |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        c == ' ' && !quoted
    };
    line.split(ends_word).filter(|word| !word.is_empty()).collect()
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for paragraph in &self.0 {
            match paragraph {
                Paragraph::Lines(lines) => {
                    lines.iter().try_for_each(|(name, cell)| writeln!(f, "{name} = {cell}"))?;
                }
                Paragraph::Table { name, columns, rows } => {
                    let margin = rows.last().map_or(0, |(row, _)| row.chars().count());
                    let mut write = |first: &str, cells: Vec<String>| {
                        write!(f, "{first:margin$}")?;
                        for (column, cell) in columns.iter().zip(cells) {
                            write!(f, " {cell:>0$}", CELL_WIDTH.max(column.chars().count() + 1))?;
                        }
                        writeln!(f)
                    };
                    write(&format!("{name}[]"), columns.clone())?;
                    for (row, cells) in rows {
                        write(row, cells.iter().map(Cell::to_string).collect())?;
                    }
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record<const N: usize>(fields: [(&str, Value); N]) -> Numbers {
        Numbers(fields.map(|(name, value)| (name.to_owned(), value)).into())
    }

    fn series(length: u64) -> Numbers {
        let sizes = Value::List((0..length).map(Value::Count).collect());
        let point = |index| {
            Value::Record(record([("step", Value::Count(index)), ("sizes", sizes.clone())]))
        };
        record([("path", Value::List((0..length).map(point).collect()))])
    }

    #[test]
    fn a_long_series_does_not_grow_and_keeps_its_ends() {
        let entries = |length| Listing::new(&series(length), &[]).entries();
        assert_eq!(entries(100).len(), entries(900).len());
        assert!(entries(900).contains(&("path.length".to_owned(), Cell::Count(900))));
        assert!(entries(900).contains(&("path[0].step".to_owned(), Cell::Count(0))));
        assert_eq!(entries(900).last().unwrap().0, "path[899].sizes[899]");
    }

    #[test]
    fn any_name_and_label_reads_back() {
        let odd = ["a b", "=", "x[]", "say \"hi\" \\", "two\nlines", "# no", ""];
        let mut numbers = record(odd.map(|text| (text, Value::Label(text.to_owned()))));
        numbers.0.push(("rows".to_owned(), Value::List(vec![Value::Record(numbers.clone()); 2])));
        let listing = Listing::new(&numbers, &[NumberPath::of(["a b"])]);
        let mut read = Listing::empty();
        listing.to_string().lines().try_for_each(|line| read.read_line(line)).unwrap();
        assert_eq!(read.entries(), listing.entries());
        assert_eq!(read.entries().len(), 3 * odd.len());
        assert_eq!(read.headlines(), [("\"a b\"".to_owned(), Cell::Label("a b".to_owned()))]);
    }
}
