//! The crate's one error: where it is, what is wrong and how to fix it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::table::row_of;

/// A fault in a data file, or in what the config asks of it.
#[derive(Debug, Clone, PartialEq)]
pub struct DataError(Box<Details>);

#[derive(Debug, Clone, Default, PartialEq)]
struct Details {
    file: Option<PathBuf>,
    line: Option<u64>,
    /// Stands in the message for the line, where no file has one.
    row: Option<u64>,
    column: Option<String>,
    problem: String,
    fix: String,
    /// Each with the case in which it helps, such as "If the column is a category".
    advice: Vec<(String, Advice)>,
    key: Option<&'static str>,
}

/// A key of the config that would mend an error. `Display` gives it as a line of the config.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub key: &'static str,
    /// The column, where the key holds a table by column.
    pub column: Option<String>,
    /// Several only where the key holds a list.
    pub values: Vec<String>,
}

impl Advice {
    pub(crate) fn new(key: &'static str, value: &str) -> Self {
        Self::list(key, vec![value.to_owned()])
    }

    pub(crate) fn list(key: &'static str, values: Vec<String>) -> Self {
        Self { key, column: None, values }
    }

    pub(crate) fn for_column(key: &'static str, column: &str, value: &str) -> Self {
        Self { column: Some(column.to_owned()), ..Self::new(key, value) }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<String> = self.values.iter().map(|value| toml_string(value)).collect();
        let value = match self.key {
            "na" | "keep" | "features" | "ignore" => format!("[{}]", values.join(", ")),
            _ => values.concat(),
        };
        match &self.column {
            Some(column) => write!(f, "{} = {{ {} = {value} }}", self.key, toml_string(column)),
            None => write!(f, "{} = {value}", self.key),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, DataError>;

impl DataError {
    pub(crate) fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(Box::new(Details { problem: problem.into(), fix: fix.into(), ..Details::default() }))
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn in_column(mut self, column: &str) -> Self {
        self.0.column = Some(column.to_owned());
        self
    }

    pub(crate) fn for_key(mut self, key: &'static str) -> Self {
        self.0.key = Some(key);
        self
    }

    /// Replaces the fix and all advice.
    pub(crate) fn with_fix(mut self, fix: &str) -> Self {
        (self.0.fix, self.0.advice) = (fix.to_owned(), Vec::new());
        self
    }

    /// Adds the sentence "`case`, set `advice`" after the fix, which may be empty.
    pub(crate) fn advise(mut self, case: impl Into<String>, advice: Advice) -> Self {
        self.0.advice.push((case.into(), advice));
        self
    }

    /// Adds the advice for a column whose type was guessed wrongly, if its name is given.
    pub(crate) fn or_retype(self, column: Option<&str>, kind: &str) -> Self {
        let Some(column) = column else { return self };
        self.advise(format!("If the column is a {kind}"), Advice::for_column("types", column, kind))
    }

    /// Places a fault in columns from memory by its row, counted from 0, and in no file.
    #[must_use]
    pub fn by_row(mut self) -> Self {
        let row = self.0.line.take().map(row_of);
        (self.0.file, self.0.row) = (None, row);
        self
    }

    /// The whole message, in which `instruct` words each advice, as in "set `decimal = ","`".
    pub fn message(&self, instruct: impl Fn(&Advice) -> String) -> String {
        let Details { file, line, row, column, problem, fix, advice, .. } = &*self.0;
        let place = [
            file.as_ref().map(|file| file.display().to_string()),
            line.map(|line| format!("line {line}")),
            row.map(|row| format!("row {row}")),
            column.as_ref().map(|column| format!("column {}", quoted(column))),
        ];
        let place = place.into_iter().flatten().reduce(|a, b| format!("{a}, {b}"));
        let problem = place.map_or(problem.clone(), |place| format!("{place}: {problem}"));
        let advice = advice.iter().map(|(case, advice)| format!("{case}, {}", instruct(advice)));
        let sentences = [problem, fix.clone()].into_iter().chain(advice);
        sentences.filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(". ") + "."
    }

    /// The key of `[datasets.NAME]` whose value is at fault, if the fault is in the config.
    pub fn config_key(&self) -> Option<&str> {
        self.0.key
    }

    /// The line of the data file, as an editor counts it.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(|advice| format!("set `{advice}`")))
    }
}

impl std::error::Error for DataError {}

impl From<std::io::Error> for DataError {
    fn from(error: std::io::Error) -> Self {
        Self::new(format!("cannot read the file: {error}"), "Check its path and permissions")
    }
}

/// A user's text for a message: in quotes, on one line and not too long.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => toml_string(&format!("{}…", &text[..end])),
        None => toml_string(text),
    }
}

fn toml_string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
