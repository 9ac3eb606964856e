//! Named values in reading order.

use serde::{Deserialize, Serialize};

use super::path::{NumberPath, Step};
use super::real::Real;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Numbers(pub Vec<(String, Value)>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Count(u64),
    Label(String),
    /// A finite number.
    Real(Real),
    /// A number that does not exist, such as the leave-one-out error of a fit that needs every row.
    Undefined,
    List(Vec<Value>),
    Record(Numbers),
}

impl Numbers {
    /// The value whose path a user typed as `name`, with or without the quotes.
    pub fn find(&self, name: &str) -> Option<&Value> {
        // A column's name may hold dots, so every key that the name starts with is tried.
        self.0.iter().find_map(|(key, value)| {
            let quoted = || name.strip_prefix(&Step::Field(key.clone()).to_string());
            value.find(name.strip_prefix(key.as_str()).or_else(quoted)?)
        })
    }

    /// Every value that is not a record, with its path. A list counts as one value.
    pub fn leaves(&self) -> Vec<(NumberPath, &Value)> {
        let mut leaves = Vec::new();
        for (name, value) in &self.0 {
            let own = NumberPath::of([name]);
            match value {
                Value::Record(fields) => {
                    leaves.extend(
                        fields.leaves().into_iter().map(|(path, leaf)| (own.join(&path), leaf)),
                    );
                }
                _ => leaves.push((own, value)),
            }
        }
        leaves
    }

    /// The contents of `numbers.json`, at full precision.
    pub fn to_json(&self) -> serde_json::Value {
        self.0.iter().map(|(name, value)| (name.clone(), value.to_json())).collect()
    }
}

impl Value {
    /// What the `rest` of a typed path leads to.
    fn find(&self, rest: &str) -> Option<&Self> {
        match self {
            _ if rest.is_empty() => Some(self),
            Self::Record(fields) => fields.find(rest.strip_prefix('.')?),
            Self::List(items) => {
                let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
                items.get(index.parse::<usize>().ok()?)?.find(rest)
            }
            _ => None,
        }
    }

    /// Whether this is a list that is too long to take in at a glance.
    pub(crate) fn is_series(&self) -> bool {
        matches!(self, Self::List(items) if items.len() > 4 || matches!(items.first(), Some(Self::Record(_))))
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Count(count) => (*count).into(),
            Self::Label(label) => label.as_str().into(),
            Self::Real(real) => real.value.into(),
            Self::Undefined => serde_json::Value::Null,
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Record(fields) => fields.to_json(),
        }
    }
}

impl From<Real> for Value {
    fn from(real: Real) -> Self {
        if real.value.is_finite() { Self::Real(real) } else { Self::Undefined }
    }
}
