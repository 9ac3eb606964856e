//! The preprocessing that was learnt from the training rows.

mod batches;
mod encode;
mod fit;
mod matrix;
mod memory_rows;

pub use batches::{Batch, Batches};
pub use matrix::Blank;
pub(crate) use matrix::UnknownCells;
pub use memory_rows::MemoryRows;

use crate::error::Result;
use crate::feature::{Feature, FeatureKind};
use crate::names;
use crate::notation::{Notation, TrainingColumn};
use crate::spec::{ColumnType, Missing};

/// Turns cells into the rows that a model sees. Saved models hold its [`stored`](crate::stored) form.
#[derive(Debug, Clone, PartialEq)]
pub struct Encoder {
    pub features: Vec<Feature>,
    pub target: Target,
    pub(crate) missing: Missing,
}

/// What is predicted.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Quantities(Vec<Quantity>),
    /// One column, whose classes are `names`.
    Classes {
        name: String,
        label: String,
        names: Vec<String>,
    },
}

/// A numeric target.
#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    pub name: String,
    /// The name for figures.
    pub label: String,
    /// The least and the greatest value in training.
    pub(crate) range: [f64; 2],
    pub(crate) notation: Notation,
}

impl Target {
    /// The number of columns of `y`: two classes share one.
    pub fn width(&self) -> usize {
        match self {
            Self::Quantities(quantities) => quantities.len(),
            Self::Classes { names, .. } if names.len() == 2 => 1,
            Self::Classes { names, .. } => names.len(),
        }
    }

    /// The names of the classes, for a classification.
    pub fn classes(&self) -> Option<&[String]> {
        match self {
            Self::Quantities(_) => None,
            Self::Classes { names, .. } => Some(names),
        }
    }

    /// The name of each numeric target, or that of the column of classes.
    pub fn names(&self) -> Vec<&str> {
        self.columns().into_iter().map(|(name, _)| name).collect()
    }

    /// The name and type of each target in a table.
    pub(crate) fn columns(&self) -> Vec<(&str, ColumnType)> {
        match self {
            Self::Quantities(all) => all.iter().map(|q| (&*q.name, ColumnType::Number)).collect(),
            Self::Classes { name, .. } => vec![(name, ColumnType::Category)],
        }
    }
}

impl Encoder {
    /// The number of columns in an encoded row.
    pub fn width(&self) -> usize {
        self.features.last().map_or(0, |feature| feature.columns.end)
    }

    /// The name of each encoded column; a category's are `name=level`.
    pub fn column_names(&self) -> Vec<String> {
        let names = |feature: &Feature| match &feature.kind {
            FeatureKind::Category { levels } => {
                levels.iter().map(|level| format!("{}={level}", feature.name)).collect()
            }
            _ => vec![feature.name.clone()],
        };
        self.features.iter().flat_map(names).collect()
    }

    /// An encoded row with each feature at its mean or its commonest level.
    pub fn typical_row(&self) -> Vec<f64> {
        let mut row = vec![0.0; self.width()];
        for feature in &self.features {
            feature.set(&mut row, feature.typical());
        }
        row
    }

    /// Encodes a point given as (column, cell) pairs. Features that it omits are typical.
    pub fn encode_query(
        &self,
        cells: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Vec<f64>> {
        let mut row = self.typical_row();
        for (name, cell) in cells {
            let feature = self.feature_named(name.as_ref())?;
            feature.set(&mut row, feature.parse(cell.as_ref())?);
        }
        Ok(row)
    }

    /// The position in `features` of the one with this name, in any letter case.
    pub fn feature_index(&self, name: &str) -> Result<usize> {
        let known: Vec<&str> = self.features.iter().map(|feature| feature.name.as_str()).collect();
        names::find(&known, name).ok_or_else(|| names::unknown("feature", &known, name))
    }

    /// The feature with this name, in any letter case.
    pub fn feature_named(&self, name: &str) -> Result<&Feature> {
        Ok(&self.features[self.feature_index(name)?])
    }

    /// How training wrote the features, and then the numeric targets.
    pub(crate) fn trained(&self) -> Vec<TrainingColumn> {
        let mut trained: Vec<_> = self.features.iter().map(Feature::trained).collect();
        if let Target::Quantities(all) = &self.target {
            trained.extend(
                all.iter().map(|q| TrainingColumn { notation: q.notation, range: q.range }),
            );
        }
        trained
    }

    /// Whether any feature of an encoded row is outside the training range.
    pub fn extrapolated(&self, row: &[f64]) -> bool {
        self.features.iter().any(|feature| feature.extrapolated(row))
    }
}
