//! The config's text, and faults in it shown at their line.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Error, anyhow};

/// Bytes of the config's text.
pub type Span = Range<usize>;

/// A longer line is cut to this many characters on either side of the fault.
const CONTEXT: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub struct ConfigError {
    pub at: Span,
    pub message: String,
}

impl ConfigError {
    pub fn new(at: &Span, message: impl Into<String>) -> Self {
        Self { at: at.clone(), message: message.into() }
    }
}

/// The faults found so far. Reading goes on after one, so that all are reported together.
#[derive(Default)]
pub struct Problems(pub Vec<ConfigError>);

impl Problems {
    pub fn add(&mut self, at: &Span, message: impl Into<String>) {
        self.0.push(ConfigError::new(at, message));
    }

    /// The value, or nothing once its fault is noted.
    pub fn keep<T>(&mut self, result: Result<T, ConfigError>) -> Option<T> {
        result.map_err(|problem| self.0.push(problem)).ok()
    }
}

/// Where a table and its keys stand.
#[derive(Debug, Clone, Default)]
pub struct Place {
    pub table: Span,
    pub keys: BTreeMap<String, Span>,
}

impl Place {
    /// The key's place or, if it is not written, the table's.
    pub fn of(&self, key: &str) -> &Span {
        self.keys.get(key).unwrap_or(&self.table)
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }
}

#[derive(Debug, Clone)]
pub struct Source {
    /// Empty for a text that no user wrote, whose faults are then shown without their lines.
    pub file: String,
    pub text: String,
}

impl Source {
    /// One error that shows every problem, in the order of the file.
    pub fn error(&self, mut problems: Vec<ConfigError>) -> Error {
        problems.sort_by_key(|problem| problem.at.start);
        problems.dedup();
        let shown: Vec<_> = problems.iter().map(|problem| self.show(problem)).collect();
        anyhow!(shown.join("\n\nerror: "))
    }

    pub fn error_at(&self, at: &Span, message: impl Into<String>) -> Error {
        self.error(vec![ConfigError::new(at, message)])
    }

    pub fn line_of(&self, at: &Span) -> usize {
        self.text.bytes().take(at.start).filter(|&byte| byte == b'\n').count() + 1
    }

    fn show(&self, ConfigError { at, message }: &ConfigError) -> String {
        if self.file.is_empty() {
            return message.clone();
        }
        let (above, below) = self.text.split_at(self.text.floor_char_boundary(at.start));
        let line = self.line_of(at);
        let before: Vec<char> = above.rsplit('\n').next().unwrap_or_default().chars().collect();
        let column = before.len() + 1;
        let before: String = before[before.len().saturating_sub(CONTEXT)..].iter().collect();
        let after: String =
            below.lines().next().unwrap_or_default().chars().take(CONTEXT).collect();
        let width = after.char_indices().take_while(|&(offset, _)| offset < at.len()).count();
        let margin = " ".repeat(line.to_string().len());
        let indent = before.replace(|c| c != '\t', " ");
        format!(
            "{message}\n{margin}--> {}:{line}:{column}\n{line} | {before}{after}\n{margin} | {indent}{}",
            self.file,
            "^".repeat(width.max(1)),
        )
    }
}
