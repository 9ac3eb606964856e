//! Parts of a result whose names or shape depend on the data.

use serde::{Serialize, Serializer};

use super::real::Real;

/// A record whose names come from the data, such as one value for each feature.
#[derive(Debug, Clone, PartialEq)]
pub struct Named<T>(pub Vec<(String, T)>);

/// A field whose name says how it was measured, such as `loo_mse`. It is flattened into its record.
#[derive(Debug, Clone, PartialEq)]
pub struct Keyed<T> {
    pub key: String,
    pub value: T,
}

/// A number that is reported even where it does not exist. A plain `None` is left out instead.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum OrUndefined {
    Defined(Real),
    Undefined,
}

/// One number, or one for each class or feature.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reals {
    One(Real),
    Each(Named<Real>),
}

/// The value of a cell.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Datum {
    Number(Real),
    /// A class, a level or a date.
    Text(String),
}

impl<T> Named<T> {
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }
}

impl<Name: Into<String>, T> FromIterator<(Name, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(fields: I) -> Self {
        Self(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map([(&self.key, &self.value)])
    }
}

impl OrUndefined {
    pub(crate) fn new(real: Option<Real>) -> Self {
        real.map_or(Self::Undefined, Self::Defined)
    }

    pub fn value(self) -> Option<f64> {
        match self {
            Self::Defined(real) => Some(real.value),
            Self::Undefined => None,
        }
    }
}

impl Reals {
    /// The one number of a quantity or of two classes, else one for each of `classes`.
    pub(crate) fn by_class(classes: Option<&[String]>, layers: impl Iterator<Item = Real>) -> Self {
        let layers: Vec<Real> = layers.collect();
        match (classes, &layers[..]) {
            (_, &[one]) => Self::One(one),
            _ => Self::Each(classes.unwrap_or_default().iter().zip(layers).collect()),
        }
    }

    pub fn to_vec(&self) -> Vec<Real> {
        match self {
            Self::One(real) => vec![*real],
            Self::Each(reals) => reals.values().copied().collect(),
        }
    }
}

impl Datum {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(real) = self { Some(real.value) } else { None }
    }
}

impl std::fmt::Display for Datum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(real) => real.value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
