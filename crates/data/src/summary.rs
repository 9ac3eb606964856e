//! What a run read, and what it did to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::names;
use crate::spec::ColumnType;

/// What was read for a data set. `Display` gives a few lines for a terminal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DatasetSummary {
    /// The data file, then the test file if there is one.
    pub files: Vec<FileSummary>,
    /// Sentences on what was left out or dropped, the split and the replicate rule.
    pub notes: Vec<String>,
}

/// What was read from one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FileSummary {
    /// The path as it was given.
    pub path: String,
    pub rows: usize,
    /// The columns that were used.
    pub columns: Vec<ColumnSummary>,
    /// What was not data, such as "3 empty rows".
    pub skipped: Vec<String>,
}

/// One column as it was read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    pub name: String,
    pub kind: ColumnType,
    pub blanks: usize,
    /// How the blanks that are not empty cells were spelt.
    pub blank_spellings: Vec<String>,
    /// How it was read, where there was a choice: "decimal comma", "day first", "3 levels".
    pub detail: Option<String>,
}

impl fmt::Display for DatasetSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = self.files.iter().map(FileSummary::to_string);
        let notes = self.notes.iter().map(|note| format!("  {note}"));
        f.write_str(&files.chain(notes).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for FileSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Of the columns with nothing to remark on, a wide table names only the first few.
        const PLAIN_SHOWN: usize = 20;
        write!(f, "{}: {}", self.path, count(self.rows, "row"))?;
        let headings = [
            (ColumnType::Number, "Numbers"),
            (ColumnType::Date, "Dates"),
            (ColumnType::Boolean, "Booleans"),
            (ColumnType::Category, "Categories"),
        ];
        for (kind, heading) in headings {
            let columns: Vec<_> = self.columns.iter().filter(|c| c.kind == kind).collect();
            let mut shown: Vec<String> = (columns.iter().enumerate())
                .filter(|&(at, c)| at < PLAIN_SHOWN || c.blanks > 0 || c.detail.is_some())
                .map(|(_, column)| column.to_string())
                .collect();
            if shown.len() < columns.len() {
                shown.push(format!("and {} more", columns.len() - shown.len()));
            }
            if !shown.is_empty() {
                write!(f, "\n  {heading}: {}", shown.join(", "))?;
            }
        }
        if !self.skipped.is_empty() {
            write!(f, "\n  Skipped: {}", self.skipped.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for ColumnSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blanks = (self.blanks > 0).then(|| count(self.blanks, "blank"));
        let blanks = blanks.map(|blanks| match self.blank_spellings.as_slice() {
            [] => blanks,
            spellings => format!("{blanks}, counting {}", names::list(spellings, usize::MAX)),
        });
        let remarks: Vec<String> = self.detail.iter().cloned().chain(blanks).collect();
        match remarks.is_empty() {
            true => f.write_str(&self.name),
            false => write!(f, "{} ({})", self.name, remarks.join(", ")),
        }
    }
}

/// "1 row", "12,000 rows".
pub(crate) fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{digits} {noun}{ending}")
}
