//! Where a number stands in a tree.

use std::fmt;

use serde::{Deserialize, Serialize};

/// It is written like `path[0].test_mse`, with quotes around a name that is not a plain word.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NumberPath(pub Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Field(String),
    Item(usize),
}

impl NumberPath {
    pub fn of(fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(fields.into_iter().map(|name| Step::Field(name.into())).collect())
    }

    /// The path of `inner` within this one.
    #[must_use]
    pub fn join(&self, inner: &Self) -> Self {
        Self([&self.0[..], &inner.0].concat())
    }

    /// The path of one step further.
    #[must_use]
    pub fn then(&self, step: Step) -> Self {
        self.join(&Self(vec![step]))
    }

    /// The path of this number's standard error.
    pub(crate) fn of_standard_error(&self) -> Self {
        let mut path = self.clone();
        if let Some(Step::Field(name)) = path.0.last_mut() {
            *name = Step::standard_error_of(name);
        }
        path
    }
}

impl Step {
    /// Whether a name stands in a path without quotes.
    pub fn is_plain(name: &str) -> bool {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    }

    pub(crate) fn standard_error_of(name: &str) -> String {
        format!("{name}_se")
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) if Self::is_plain(name) => f.write_str(name),
            Self::Field(name) => write!(f, "{}", serde_json::Value::from(name.as_str())),
            Self::Item(index) => write!(f, "[{index}]"),
        }
    }
}

impl fmt::Display for NumberPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Field(_) if position > 0 => write!(f, ".{step}"),
            _ => write!(f, "{step}"),
        })
    }
}
