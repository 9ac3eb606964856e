//! An encoder as plain data with named fields, for a self-describing encoding.
//!
//! These types stand apart from the live ones, which are free to change. Files hold their names, and
//! format 1 holds their variants' positions. So none is ever renamed or removed, a new variant goes
//! last, and a new field has a default.

use serde::{Deserialize, Serialize};

use crate::{cell, encoder, feature, notation, spec};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// Their encoded columns follow each other in this order.
    pub features: Vec<Feature>,
    pub target: Target,
    pub missing: Missing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub label: String,
    pub kind: FeatureKind,
    pub mean: f64,
    pub std_dev: f64,
    pub range: [f64; 2],
    pub notation: Notation,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeatureKind {
    Number,
    Date,
    Boolean { levels: [String; 2] },
    Category { levels: Vec<String> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Quantities(Vec<Quantity>),
    Classes { name: String, label: String, names: Vec<String> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    pub name: String,
    pub label: String,
    pub range: [f64; 2],
    pub notation: Notation,
}

/// How the training file wrote a column. A convention is 0 for a decimal point and 1 for a comma, or
/// 0, 1 and 2 for the day, the month and the year first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Notation {
    pub unit: Unit,
    pub seconds: bool,
    pub mark: Option<(char, usize)>,
    pub order: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    None,
    Percent,
    Currency(char),
    Clock,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Impute,
    Drop,
    Error,
}

impl From<encoder::Encoder> for Encoder {
    fn from(encoder::Encoder { features, target, missing }: encoder::Encoder) -> Self {
        let feature = |feature::Feature {
                           name,
                           label,
                           kind,
                           columns: _,
                           mean,
                           std_dev,
                           min,
                           max,
                           notation,
                       }| {
            let kind = match kind {
                feature::FeatureKind::Number => FeatureKind::Number,
                feature::FeatureKind::Date => FeatureKind::Date,
                feature::FeatureKind::Boolean { levels } => FeatureKind::Boolean { levels },
                feature::FeatureKind::Category { levels } => FeatureKind::Category { levels },
            };
            Feature {
                name,
                label,
                kind,
                mean,
                std_dev,
                range: [min, max],
                notation: notation.into(),
            }
        };
        let quantity = |encoder::Quantity { name, label, range, notation }| Quantity {
            name,
            label,
            range,
            notation: notation.into(),
        };
        Self {
            features: features.into_iter().map(feature).collect(),
            target: match target {
                encoder::Target::Quantities(all) => {
                    Target::Quantities(all.into_iter().map(quantity).collect())
                }
                encoder::Target::Classes { name, label, names } => {
                    Target::Classes { name, label, names }
                }
            },
            missing: match missing {
                spec::Missing::Impute => Missing::Impute,
                spec::Missing::Drop => Missing::Drop,
                spec::Missing::Error => Missing::Error,
            },
        }
    }
}

impl From<Encoder> for encoder::Encoder {
    fn from(Encoder { features, target, missing }: Encoder) -> Self {
        let mut end = 0;
        let feature =
            |Feature { name, label, kind, mean, std_dev, range: [min, max], notation }| {
                let (width, kind) = match kind {
                    FeatureKind::Number => (1, feature::FeatureKind::Number),
                    FeatureKind::Date => (1, feature::FeatureKind::Date),
                    FeatureKind::Boolean { levels } => {
                        (1, feature::FeatureKind::Boolean { levels })
                    }
                    FeatureKind::Category { levels } => {
                        (levels.len(), feature::FeatureKind::Category { levels })
                    }
                };
                end += width;
                let (columns, notation) = (end - width..end, notation.into());
                feature::Feature { name, label, kind, columns, mean, std_dev, min, max, notation }
            };
        let quantity = |Quantity { name, label, range, notation }| encoder::Quantity {
            name,
            label,
            range,
            notation: notation.into(),
        };
        Self {
            features: features.into_iter().map(feature).collect(),
            target: match target {
                Target::Quantities(all) => {
                    encoder::Target::Quantities(all.into_iter().map(quantity).collect())
                }
                Target::Classes { name, label, names } => {
                    encoder::Target::Classes { name, label, names }
                }
            },
            missing: match missing {
                Missing::Impute => spec::Missing::Impute,
                Missing::Drop => spec::Missing::Drop,
                Missing::Error => spec::Missing::Error,
            },
        }
    }
}

impl From<notation::Notation> for Notation {
    fn from(notation::Notation { unit, seconds, mark, order }: notation::Notation) -> Self {
        let unit = match unit {
            cell::Unit::None => Unit::None,
            cell::Unit::Percent => Unit::Percent,
            cell::Unit::Currency(sign) => Unit::Currency(sign),
            cell::Unit::Clock => Unit::Clock,
        };
        Self { unit, seconds, mark, order }
    }
}

impl From<Notation> for notation::Notation {
    fn from(Notation { unit, seconds, mark, order }: Notation) -> Self {
        let unit = match unit {
            Unit::None => cell::Unit::None,
            Unit::Percent => cell::Unit::Percent,
            Unit::Currency(sign) => cell::Unit::Currency(sign),
            Unit::Clock => cell::Unit::Clock,
        };
        Self { unit, seconds, mark, order }
    }
}
