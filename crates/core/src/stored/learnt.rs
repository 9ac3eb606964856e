//! A learnt model as plain data, and the way between that and the live one.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::convert::ensure;
use super::{BaseKernel, Intervals, Matrix};
use crate::error::Error;
use crate::learnt::response::Units;
use crate::learnt::{LearntModel, Scale, additive, basis, map, model, solve, tree};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub axes: Vec<Axis>,
    /// The training rows, with NaN for a blank.
    pub x: Matrix,
    pub targets: Vec<Blend>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub column: usize,
    /// What a blank reads as. Without it, the axis is 1 for a blank and else 0.
    pub fill: Option<f64>,
    pub knots: Vec<f64>,
    pub unit: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub members: Vec<Member>,
    pub additive: Option<Additive>,
    pub spread: Option<Intervals>,
}

/// Logits that add up a warp of each axis. It predicts twice the probability, less 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Additive {
    pub share: f64,
    /// A row for each logit.
    pub slopes: Matrix,
    pub intercepts: Vec<f64>,
}

/// It predicts `factor` times the inverse of `scale` at `means` + `deviation` · (its leaves' sum).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub share: f64,
    pub parts: Vec<Part>,
    pub lambda: f64,
    pub scale: Scale,
    pub means: Vec<f64>,
    pub deviation: f64,
    pub factor: f64,
    pub tree: Tree,
    pub leaves: Vec<Leaf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub kernel: BaseKernel,
    pub weight: f64,
    pub slopes: Vec<f64>,
    pub mixing: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tree {
    Leaf(usize),
    Cut { axis: Vec<f64>, band: [f64; 2], sides: Box<[Tree; 2]> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leaf {
    /// Little-endian, in four bytes each.
    #[serde(with = "serde_bytes")]
    pub rows: Vec<u8>,
    /// A row for each output.
    pub coefficients: Matrix,
    pub intercepts: Vec<f64>,
}

impl From<&LearntModel> for Model {
    fn from(model: &LearntModel) -> Self {
        let axis = |axis: &basis::Axis| {
            let basis::Axis { column, reading, knots, unit } = axis.clone();
            let fill = if let basis::Reading::Value { fill } = reading { Some(fill) } else { None };
            Axis { column, fill, knots, unit }
        };
        let blend = |blend: &model::Blend| Blend {
            members: blend.members.iter().map(Member::new).collect(),
            additive: blend.additive.as_ref().map(|own| Additive {
                share: own.share,
                slopes: Matrix::of_array(&own.slopes),
                intercepts: own.intercepts.clone(),
            }),
            spread: blend.spread.as_ref().map(Intervals::new),
        };
        Self {
            axes: model.basis.axes.iter().map(axis).collect(),
            x: Matrix::of_array(&model.x),
            targets: model.targets.iter().map(blend).collect(),
        }
    }
}

impl TryFrom<Model> for LearntModel {
    type Error = Error;

    fn try_from(Model { axes, x, targets }: Model) -> Result<Self, Error> {
        let x = x.array()?;
        ensure(axes.iter().all(|axis| axis.column < x.ncols() && axis.knots.len() >= 2))?;
        ensure(!axes.is_empty() && !targets.is_empty())?;
        let axis = |Axis { column, fill, knots, unit }| {
            let reading = fill.map_or(basis::Reading::Blank, |fill| basis::Reading::Value { fill });
            basis::Axis { column, reading, knots, unit }
        };
        let basis = basis::Basis { width: x.ncols(), axes: axes.into_iter().map(axis).collect() };
        let live = |Additive { share, slopes, intercepts }| {
            let slopes = slopes.array()?;
            ensure(slopes.dim() == (intercepts.len(), basis.segment_count()))?;
            Ok::<_, Error>(additive::Additive { share, slopes, intercepts })
        };
        let blend = |Blend { members, additive, spread }| {
            let mut outputs: Vec<usize> = members.iter().map(|own| own.means.len()).collect();
            outputs.extend(additive.iter().map(|own| own.intercepts.len()));
            outputs.dedup();
            ensure(outputs.len() == 1)?;
            let additive = additive.map(live).transpose()?;
            let members = members.into_iter().map(|member| member.live(&basis, x.nrows()));
            let spread = spread.map(|spread| spread.live(1)).transpose()?;
            Ok(model::Blend { members: members.collect::<Result<_, _>>()?, additive, spread })
        };
        let targets = targets.into_iter().map(blend).collect::<Result<_, Error>>()?;
        Ok(Self { basis, x, targets })
    }
}

impl Member {
    fn new(member: &model::Member) -> Self {
        let part = |part: &map::Part| {
            let map::Part { kernel, weight, slopes, mixing } = part.clone();
            Part { kernel: kernel.into(), weight, slopes, mixing }
        };
        let leaf = |leaf: &solve::Leaf| Leaf {
            rows: leaf.rows.iter().flat_map(|row| row.to_le_bytes()).collect(),
            coefficients: Matrix::of_array(&leaf.coefficients),
            intercepts: leaf.intercepts.clone(),
        };
        let Units { scale, means, deviation, factor } = member.units.clone();
        Self {
            share: member.share,
            parts: member.map.parts.iter().map(part).collect(),
            lambda: member.map.lambda,
            tree: Tree::new(&member.tree),
            leaves: member.leaves.iter().map(leaf).collect(),
            scale,
            means,
            deviation,
            factor,
        }
    }

    fn live(self, basis: &basis::Basis, row_count: usize) -> Result<model::Member, Error> {
        let Self { share, parts, lambda, scale, means, deviation, factor, tree, leaves } = self;
        let part = |Part { kernel, weight, slopes, mixing }| map::Part {
            kernel: kernel.into(),
            weight,
            slopes,
            mixing,
        };
        let map = map::Map { parts: parts.into_iter().map(part).collect(), lambda };
        ensure(map.suits(basis))?;
        let leaf = |Leaf { rows, coefficients, intercepts }| {
            let rows: Vec<u32> =
                rows.as_chunks().0.iter().map(|&row| u32::from_le_bytes(row)).collect();
            let coefficients = coefficients.array()?;
            ensure(
                coefficients.dim() == (means.len(), rows.len()) && intercepts.len() == means.len(),
            )?;
            ensure(rows.iter().all(|&row| (row as usize) < row_count))?;
            Ok(solve::Leaf { rows, coefficients, intercepts, panels: OnceLock::new() })
        };
        let leaves: Vec<_> = leaves.into_iter().map(leaf).collect::<Result<_, Error>>()?;
        let (tree, units) = (tree.live(leaves.len())?, Units { scale, means, deviation, factor });
        Ok(model::Member { share, map, units, tree, leaves, points: OnceLock::new() })
    }
}

impl Tree {
    fn new(tree: &tree::Tree) -> Self {
        match tree {
            &tree::Tree::Leaf(leaf) => Self::Leaf(leaf),
            tree::Tree::Cut { axis, band, sides } => Self::Cut {
                axis: axis.clone(),
                band: *band,
                sides: Box::new(sides.each_ref().map(Self::new)),
            },
        }
    }

    fn live(self, leaves: usize) -> Result<tree::Tree, Error> {
        match self {
            Self::Leaf(leaf) => ensure(leaf < leaves).map(|()| tree::Tree::Leaf(leaf)),
            Self::Cut { axis, band, sides } => {
                let [first, second] = sides.map(|side| side.live(leaves));
                Ok(tree::Tree::Cut { axis, band, sides: Box::new([first?, second?]) })
            }
        }
    }
}
