//! One target and the features' columns, in the units of each series.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::basis::{Basis, Groups};
use super::layout::{Layout, Track};
use super::time_kernel::TimeKernel;
use super::units::Units;
use crate::error::Error;

pub(super) struct Design<'a> {
    pub layout: &'a Layout,
    pub x: ArrayView2<'a, f64>,
    pub y: ArrayView1<'a, f64>,
    pub basis: &'a Basis,
    /// Of each series.
    pub units: Vec<Units>,
}

impl<'a> Design<'a> {
    pub fn new(
        layout: &'a Layout,
        x: ArrayView2<'a, f64>,
        y: ArrayView1<'a, f64>,
        in_logs: bool,
        basis: &'a Basis,
    ) -> Self {
        Self { layout, x, y, basis, units: Units::of_each(&layout.tracks, y, in_logs) }
    }

    /// The basis and then the target, for `some` rows of a `track` that are of this `series`.
    pub fn columns(
        &self,
        series: usize,
        track: &Track,
        some: Range<usize>,
    ) -> Result<Array2<f64>, Error> {
        let (rows, units, width) =
            (&track.rows[some.clone()], self.units[series], self.basis.width());
        let mut columns = Array2::zeros((rows.len(), width + 1));
        if width > 0 {
            let x = self.x.select(Axis(0), rows);
            let basis = self.basis.at(x.view(), &track.times[some], &self.layout.cycles)?;
            columns.slice_axis_mut(Axis(1), (..width).into()).scaled_add(units.reach, &basis);
        }
        for (cell, &row) in columns.column_mut(width).iter_mut().zip(rows) {
            *cell = units.inward(self.y[row]);
        }
        Ok(columns)
    }
}

/// The weights of the whole sum of kernels.
#[derive(Clone)]
pub(super) struct Weights {
    pub kernel: TimeKernel,
    /// The prior variance of each column's coefficient.
    pub variances: Vec<f64>,
}

impl Weights {
    /// `values` are the noise, a weight for each term of `kernel`, and one for each of the `groups`.
    pub fn new(kernel: &TimeKernel, groups: &Groups, values: &[f64]) -> Result<Self, Error> {
        let in_time = 1 + kernel.shapes.len();
        if values.len() != in_time + groups.len() {
            return Err(Error::Invalid("the pinned weights are not those of these rows"));
        }
        let each = groups.iter().zip(&values[in_time..]);
        let (noise, weights) = (values[0], values[1..in_time].to_vec());
        Ok(Self {
            kernel: TimeKernel { noise, weights, ..kernel.clone() },
            variances: each.flat_map(|(group, &weight)| vec![weight; group.len()]).collect(),
        })
    }
}
