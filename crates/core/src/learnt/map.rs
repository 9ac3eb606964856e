//! A learnt kernel: for each of its terms a warp of every axis, and a mixing of the results.

use faer::{MatMut, MatRef, Par};
use ndarray::ArrayView2;
use rayon::prelude::*;

use super::basis::Basis;
use crate::kernel::{Kernel, Term, Terms};
use crate::matrix::add_product;
use crate::points::Points;

/// Below this, rounding would decide a fit.
pub(super) const LEAST_LAMBDA: f64 = 1e-9;

/// A kernel on the axes of a [`Basis`], with its λ per unit of weight.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Map {
    pub parts: Vec<Part>,
    pub lambda: f64,
}

/// One term of the kernel, on coordinates of its own.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Part {
    pub kernel: Kernel,
    pub weight: f64,
    /// The slope of each segment of each axis.
    pub slopes: Vec<f64>,
    /// A in z ← z (I + A), row after row. It is empty where nothing is mixed.
    pub mixing: Vec<f64>,
}

/// The warped axes of `rows`, row after row. Each axis is 0 at its middle knot.
pub(super) fn warp(slopes: &[f64], basis: &Basis, x: ArrayView2<f64>, rows: &[usize]) -> Vec<f64> {
    let width = basis.axes.len();
    let mut warped = vec![0.0; rows.len() * width];
    for (index, (axis, segments)) in basis.segments().enumerate() {
        let slopes = &slopes[segments];
        let mut heights = vec![0.0];
        for (slope, width) in slopes.iter().zip(axis.widths()) {
            heights.push(heights[heights.len() - 1] + slope * width);
        }
        let (middle, cells) = (heights[slopes.len() / 2], x.column(axis.column));
        for (z, &row) in warped[index..].iter_mut().step_by(width).zip(rows) {
            let (segment, offset) = axis.locate(cells[row]);
            *z = heights[segment] - middle + slopes[segment] * offset;
        }
    }
    warped
}

impl Part {
    /// `warped` rows of `width` axes, mixed.
    pub fn mix(&self, warped: &[f64], width: usize) -> Vec<f64> {
        let (mut mixed, count) = (warped.to_vec(), warped.len() / width);
        if !self.mixing.is_empty() {
            add_product(
                MatMut::from_row_major_slice_mut(&mut mixed, count, width),
                1.0,
                MatRef::from_row_major_slice(warped, count, width),
                MatRef::from_row_major_slice(&self.mixing, width, width),
                Par::Seq,
            );
        }
        mixed
    }
}

impl Map {
    /// Whether it has a slope for each segment, and mixes all axes or none.
    pub fn suits(&self, basis: &Basis) -> bool {
        let suits = |part: &Part| {
            part.slopes.len() == basis.segment_count()
                && [0, basis.axes.len().pow(2)].contains(&part.mixing.len())
        };
        !self.parts.is_empty() && self.parts.iter().all(suits)
    }

    pub fn terms(&self, basis: &Basis) -> Terms {
        let width = basis.axes.len();
        let term = |(index, part): (usize, &Part)| Term {
            weight: part.weight,
            kernel: part.kernel,
            coordinates: index * width..(index + 1) * width,
        };
        Terms(self.parts.iter().enumerate().map(term).collect())
    }

    pub fn apply(&self, basis: &Basis, x: ArrayView2<f64>, rows: &[usize]) -> Points {
        let width = basis.axes.len();
        let parts =
            self.parts.iter().map(|part| part.mix(&warp(&part.slopes, basis, x, rows), width));
        side_by_side(parts.collect(), width)
    }

    /// Every row of `x`, on all cores.
    pub fn apply_to_all(&self, basis: &Basis, x: ArrayView2<f64>) -> Points {
        const ROWS: usize = 1024;
        let width = self.parts.len() * basis.axes.len();
        let mut all = vec![0.0; x.nrows() * width];
        all.par_chunks_mut(ROWS * width).enumerate().for_each(|(index, some)| {
            let rows: Vec<usize> = (index * ROWS..).take(some.len() / width).collect();
            some.copy_from_slice(self.apply(basis, x, &rows).all());
        });
        Points::new(width, all)
    }

    /// The mean of maps that have the same parts.
    pub(super) fn mean(maps: &[Self]) -> Self {
        let mean = |of: &dyn Fn(&Self) -> f64| maps.iter().map(of).sum::<f64>() / maps.len() as f64;
        let geometric = |of: &dyn Fn(&Self) -> f64| mean(&|map| of(map).ln()).exp();
        let part = |(at, first): (usize, &Part)| Part {
            kernel: first.kernel,
            weight: geometric(&|map| map.parts[at].weight),
            slopes: (0..first.slopes.len())
                .map(|i| geometric(&|m| m.parts[at].slopes[i]))
                .collect(),
            mixing: (0..first.mixing.len()).map(|i| mean(&|m| m.parts[at].mixing[i])).collect(),
        };
        let parts = maps[0].parts.iter().enumerate().map(part).collect();
        Self { parts, lambda: geometric(&|map| map.lambda) }
    }
}

/// Points whose coordinates are those of each of `parts` in turn.
pub(super) fn side_by_side(mut parts: Vec<Vec<f64>>, width: usize) -> Points {
    if parts.len() == 1 {
        return Points::new(width, parts.swap_remove(0));
    }
    let mut all = Vec::with_capacity(parts.len() * parts[0].len());
    for start in (0..parts[0].len()).step_by(width) {
        parts.iter().for_each(|part| all.extend_from_slice(&part[start..start + width]));
    }
    Points::new(parts.len() * width, all)
}
