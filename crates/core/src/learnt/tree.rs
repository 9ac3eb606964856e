//! Divides mapped rows into leaves, and shares a query among the leaves that it is near.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};

use super::plan::Sizes;
use crate::points::Points;

/// Rounding must not decide on which side of a cut a row falls, so places count to about 7 digits.
fn place(axis: &[f64], point: &[f64]) -> f64 {
    f64::from(axis.iter().zip(point).map(|(a, z)| a * z).sum::<f64>() as f32)
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Tree {
    /// Its number among the leaves.
    Leaf(usize),
    /// From `band[0]` to `band[1]` along the axis, the first side gives way to the second.
    Cut { axis: Vec<f64>, band: [f64; 2], sides: Box<[Tree; 2]> },
}

/// The rows that one leaf is fitted to.
pub(super) struct Cell {
    pub inner: Vec<usize>,
    /// The nearest rows outside.
    pub halo: Vec<usize>,
}

impl Tree {
    pub(super) fn new(points: &Points, sizes: Sizes) -> (Self, Vec<Cell>) {
        let leaves = points.len().div_ceil(sizes.inner);
        grow(points, sizes, 0..leaves, (0..points.len()).collect(), Vec::new())
    }

    /// Tells `visit` each leaf's share of `point`. The shares are smooth, and add up to `share`.
    pub fn share_out(&self, point: &[f64], share: f64, visit: &mut impl FnMut(usize, f64)) {
        match self {
            Self::Leaf(leaf) => visit(*leaf, share),
            Self::Cut { axis, band: [low, high], sides } => {
                let at: f64 = axis.iter().zip(point).map(|(a, z)| a * z).sum();
                let t = ((at - low) / (high - low)).clamp(0.0, 1.0);
                let second = t * t * (3.0 - 2.0 * t);
                for (side, part) in sides.iter().zip([1.0 - second, second]) {
                    if part > 0.0 {
                        side.share_out(point, share * part, visit);
                    }
                }
            }
        }
    }
}

/// `outer` holds rows near the cell, each with its squared distance from it.
fn grow(
    points: &Points,
    sizes: Sizes,
    leaves: Range<usize>,
    inner: Vec<usize>,
    mut outer: Vec<(f64, usize)>,
) -> (Tree, Vec<Cell>) {
    let by_place = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let kept = sizes.halo * leaves.len();
    if outer.len() > kept {
        outer.select_nth_unstable_by(kept, by_place);
        outer.truncate(kept);
    }
    if leaves.len() == 1 {
        let mut halo: Vec<usize> = outer.into_iter().map(|(_, row)| row).collect();
        halo.sort_unstable();
        return (Tree::Leaf(leaves.start), vec![Cell { inner, halo }]);
    }
    let axis = principal_axis(points, &inner);
    let mut placed: Vec<_> =
        inner.iter().map(|&row| (place(&axis, points.point(row)), row)).collect();
    drop(inner);
    placed.sort_unstable_by(by_place);
    let middle = leaves.start + leaves.len() / 2;
    let cut = placed.len() * (leaves.len() / 2) / leaves.len();
    let (border, reach) = (placed[cut].0, (placed.len() / 32).min(sizes.halo / 2));
    // Where many rows tie at the border, the band still needs a width.
    let least = 1e-3 * (placed[placed.len() - 1].0 - placed[0].0) + 1e-6 * (1.0 + border.abs());
    let band =
        [placed[cut - reach].0.min(border - least), placed[cut + reach].0.max(border + least)];

    let side = |leaves: Range<usize>, own: &[(f64, usize)], others: &[(f64, usize)], sign: f64| {
        let beyond = |at: f64| (sign * (at - border)).max(0.0).powi(2);
        let old = outer.iter().map(|&(d, row)| (d + beyond(place(&axis, points.point(row))), row));
        let near = others.iter().map(|&(at, row)| (beyond(at), row)).chain(old).collect();
        let mut own: Vec<usize> = own.iter().map(|&(_, row)| row).collect();
        own.sort_unstable();
        grow(points, sizes, leaves, own, near)
    };
    let (low, high) = placed.split_at(cut);
    let ((first, mut cells), (second, more)) = rayon::join(
        || side(leaves.start..middle, low, high, 1.0),
        || side(middle..leaves.end, high, low, -1.0),
    );
    cells.extend(more);
    (Tree::Cut { axis, band, sides: Box::new([first, second]) }, cells)
}

/// Nearly the direction in which `rows` vary most, by the power method on a sample.
fn principal_axis(points: &Points, rows: &[usize]) -> Vec<f64> {
    let sample: Vec<usize> = rows.iter().copied().step_by(rows.len().div_ceil(500)).collect();
    let shape = (sample.len(), points.width());
    let mut z = Array2::from_shape_fn(shape, |(i, c)| points.point(sample[i])[c]);
    z -= &(z.sum_axis(Axis(0)) / sample.len() as f64);
    // An irregular start is at right angles to no pattern.
    let mut axis = Array1::from_shape_fn(shape.1, |c| 1.0 + (c as f64 + 2.0).sqrt().fract());
    for _ in 0..12 {
        let next = z.t().dot(&z.dot(&axis));
        let next = if next.dot(&next) > 1e-200 { next } else { axis };
        axis = &next / next.dot(&next).sqrt();
    }
    axis.iter().map(|&a| f64::from(a as f32)).collect()
}
