//! What predicting needs of a learnt fit.

use std::borrow::Cow;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::additive::Additive;
use super::basis::{Basis, Reading};
use super::map::Map;
use super::response::{Scale, Units};
use super::solve::Leaf;
use super::tree::Tree;
use crate::error::Error;
use crate::expansion::kernel_product;
use crate::matrix::view_of;
use crate::points::Points;
use crate::predictor::finite;
use crate::spread::Spread;

/// For fewer rows than this, laying out a leaf takes longer than predicting from it. A caller that
/// asks row by row therefore keeps the layout, and one with a whole table saves its memory.
const FEW_QUERIES: usize = 8;

/// For each target, a blend of kernel ridge fits on learnt maps. NaN in x stands for a blank.
/// [`stored`](crate::stored) has its form for saving.
#[derive(Debug, Clone, PartialEq)]
pub struct LearntModel {
    pub(crate) basis: Basis,
    /// The training rows.
    pub(crate) x: Array2<f64>,
    pub(crate) targets: Vec<Blend>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Blend {
    /// The largest share first.
    pub members: Vec<Member>,
    /// Of classes. It may be the only member.
    pub additive: Option<Additive>,
    /// Of a quantity, on the first member's mapped rows.
    pub spread: Option<Spread>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub share: f64,
    pub map: Map,
    pub units: Units,
    pub tree: Tree,
    pub leaves: Vec<Leaf>,
    /// The mapped training rows, once they are needed.
    pub points: OnceLock<Points>,
}

/// One member of a model, for a reader.
#[derive(Debug, Clone, PartialEq)]
pub struct MemberSummary {
    /// The names of the kernels that it adds up.
    pub kernels: Vec<&'static str>,
    /// The scale on which it fits the target.
    pub scale: Scale,
    /// Its part of the prediction.
    pub share: f64,
}

impl LearntModel {
    /// Rows by the columns of y.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.check(x)?;
        let of_blend = |blend: &Blend| {
            let mut sum = match &blend.additive {
                Some(additive) => additive.share * additive.predict(&self.basis, x),
                None => Array2::zeros((x.nrows(), blend.members[0].units.means.len())),
            };
            for member in &blend.members {
                sum.scaled_add(member.share, &self.predict_by(member, x)?);
            }
            Ok(sum)
        };
        finite(side_by_side(self.targets.iter().map(of_blend).collect::<Result<_, Error>>()?))
    }

    /// How far each quantity's errors spread at each row, up to a factor. It grows away from the data.
    pub fn spreads(&self, x: ArrayView2<f64>) -> Result<Option<Array2<f64>>, Error> {
        let of_blend = |blend: &Blend| {
            let spread = blend.spread.as_ref()?;
            Some(self.mapped(&blend.members.first()?.map, x).and_then(|z| spread.at(z.view())))
        };
        let spreads: Option<Result<_, _>> = self.targets.iter().map(of_blend).collect();
        Ok(spreads.transpose()?.map(side_by_side))
    }

    /// Whether it met blanks in this column of x. If not, it takes a blank for the median.
    pub fn knows_blanks(&self, column: usize) -> bool {
        self.basis.axes.iter().any(|axis| axis.column == column && axis.reading == Reading::Blank)
    }

    /// Whether the rows were too many for an exact fit.
    pub fn is_approximate(&self) -> bool {
        self.targets[0].members.iter().any(|member| member.leaves.len() > 1)
    }

    /// About how many kernel values one row's prediction costs.
    pub fn term_count(&self) -> usize {
        let members = self.targets.iter().flat_map(|blend| &blend.members);
        let terms = members.map(|member| member.leaves[0].rows.len() * member.map.parts.len());
        terms.sum::<usize>() + self.basis.segment_count()
    }

    /// How many rows to predict in one call, if there are that many. A call lays out each leaf that
    /// it visits, which costs as much as predicting a few dozen rows there.
    pub fn rows_together(&self) -> usize {
        32 * self.targets[0].members.first().map_or(0, |member| member.leaves.len())
    }

    /// The members of each target, the largest share first.
    pub fn members(&self) -> Vec<Vec<MemberSummary>> {
        let summary = |member: &Member| MemberSummary {
            kernels: member.map.parts.iter().map(|part| part.kernel.name()).collect(),
            scale: member.units.scale,
            share: member.share,
        };
        let of_blend = |blend: &Blend| {
            let mut all: Vec<_> = blend.members.iter().map(summary).collect();
            all.extend(blend.additive.iter().map(|&Additive { share, .. }| MemberSummary {
                kernels: vec!["additive logistic"],
                scale: Scale::Plain,
                share,
            }));
            all.sort_by(|a, b| b.share.total_cmp(&a.share));
            all
        };
        self.targets.iter().map(of_blend).collect()
    }

    fn check(&self, x: ArrayView2<f64>) -> Result<(), Error> {
        if x.ncols() != self.basis.width {
            return Err(Error::Width { expected: self.basis.width, found: x.ncols() });
        }
        if x.iter().any(|cell| cell.is_infinite()) { Err(Error::FarRow) } else { Ok(()) }
    }

    fn mapped(&self, map: &Map, x: ArrayView2<f64>) -> Result<Points, Error> {
        self.check(x)?;
        let points = map.apply_to_all(&self.basis, x);
        points.all().iter().all(|z| z.abs() < 1e150).then_some(points).ok_or(Error::FarRow)
    }

    fn predict_by(&self, member: &Member, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let queries = self.mapped(&member.map, x)?;
        let points = member.points.get().unwrap_or_else(|| {
            // Mapping runs on all cores, so it must not hold the lock.
            let points = member.map.apply_to_all(&self.basis, self.x.view());
            member.points.get_or_init(|| points)
        });
        let mut visits: Vec<(usize, usize, f64)> = Vec::with_capacity(queries.len());
        for query in 0..queries.len() {
            let mut visit = |leaf, share| visits.push((leaf, query, share));
            member.tree.share_out(queries.point(query), 1.0, &mut visit);
        }
        visits.sort_by_key(|visit| visit.0);
        let by_leaf: Vec<_> = visits.chunk_by(|a, b| a.0 == b.0).collect();
        let terms = member.map.terms(&self.basis);
        let evaluate = |visits: &&[(usize, usize, f64)]| {
            let Leaf { rows, coefficients, intercepts, panels } = &member.leaves[visits[0].0];
            let lay_out = || {
                points.select(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>()).panels()
            };
            let centres = match queries.len() {
                ..FEW_QUERIES => Cow::Borrowed(panels.get_or_init(lay_out)),
                _ => panels.get().map_or_else(|| Cow::Owned(lay_out()), Cow::Borrowed),
            };
            let own = queries.select(&visits.iter().map(|visit| visit.1).collect::<Vec<_>>());
            kernel_product(&terms, &centres, view_of(coefficients).transpose(), &own)
                + ndarray::aview1(intercepts)
        };
        let values: Vec<Array2<f64>> = by_leaf.par_iter().map(evaluate).collect();
        let mut sums = Array2::zeros((queries.len(), member.units.means.len()));
        for (&(_, query, share), values) in
            visits.iter().zip(values.iter().flat_map(|some| some.rows()))
        {
            sums.row_mut(query).scaled_add(share, &values);
        }
        Ok(member.units.restore(sums))
    }
}

pub(super) fn side_by_side(parts: Vec<Array2<f64>>) -> Array2<f64> {
    let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
    let all = ndarray::concatenate(Axis(1), &views).expect("the parts have the same rows");
    all.as_standard_layout().into_owned()
}
