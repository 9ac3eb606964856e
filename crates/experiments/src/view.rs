//! The one or two features on which a fit is drawn, and the fit's values there.

use ndarray::ArrayView2;
use ridgebook_data::{Feature, FeatureKind, Target};

/// An axis in the data's own units.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    /// The column's name, or its label from the config.
    pub label: String,
    pub scale: Scale,
    /// Where the fit is evaluated: evenly spaced from edge to edge, or one node for each level.
    pub nodes: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Scale {
    Number,
    /// Days since 1970-01-01.
    Date,
    /// Level `i` stands at `i`.
    Category(Vec<String>),
}

/// What is predicted.
#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    Quantity { label: String },
    Classes { label: String, names: Vec<String> },
}

/// A curve over one feature, or a plane over two.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    pub across: Axis,
    /// The second feature. Without one, the response runs upward.
    pub up: Option<Axis>,
    pub response: Response,
    /// The training rows, or a seeded sample of at most 2,000 of them.
    pub points: Vec<Point>,
    /// The test rows, sampled likewise, where the fit has to extrapolate to them. Else empty.
    pub test_points: Vec<Point>,
    /// A sentence on how the features that are not shown are held.
    pub held: Option<String>,
}

/// A row's place in a view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// The row's line in its file.
    pub line: u64,
    pub across: f64,
    /// The second feature, or 0 on a curve.
    pub up: f64,
    /// The target's value, or the index of the row's class.
    pub observed: f64,
}

/// A fit's scores at the nodes of a view, `across` varying fastest.
///
/// A quantity has one layer. So have two classes, where a positive score means the second.
/// More classes have a layer each, and the largest score wins.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub layers: Vec<Vec<f64>>,
}

impl Axis {
    /// An axis with `count` nodes from `low` to `high`, or one for each level.
    pub(crate) fn new(feature: &Feature, low: f64, high: f64, count: usize) -> Self {
        let even =
            (0..count).map(|node| low + (high - low) * node as f64 / (count - 1) as f64).collect();
        let (scale, nodes) = match (feature.levels(), &feature.kind) {
            (Some(levels), _) => (
                Scale::Category(levels.to_vec()),
                (0..levels.len()).map(|level| level as f64).collect(),
            ),
            (None, FeatureKind::Date) => (Scale::Date, even),
            (None, _) => (Scale::Number, even),
        };
        Self { label: feature.label.clone(), scale, nodes }
    }
}

impl Response {
    pub(crate) fn of(target: &Target, index: usize) -> Self {
        match target {
            Target::Quantities(quantities) => {
                Self::Quantity { label: quantities[index].label.clone() }
            }
            Target::Classes { label, names, .. } => {
                Self::Classes { label: label.clone(), names: names.clone() }
            }
        }
    }
}

impl Field {
    /// `scores` is nodes by layers.
    pub(crate) fn new(scores: ArrayView2<f64>) -> Self {
        Self { layers: scores.columns().into_iter().map(|layer| layer.to_vec()).collect() }
    }
}
