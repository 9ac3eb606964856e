//! The kernels on the other features, as columns of a regression.
//!
//! Each feature has a line, and a number also a broken line through its quantiles. One Matérn kernel
//! on all of them and on the place in each cycle holds their interactions, in Nyström's form.

use std::ops::Range;

use faer::{MatRef, Side};
use ndarray::{Array2, ArrayView2, Axis};

use super::clock::Cycle;
use super::layout::Layout;
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel};
use crate::matrix::{product, threads, to_array, view_of};
use crate::moments::Moments;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::random::{Purpose, Stream};
use crate::tune::{Search, tune};

/// The most pieces of one broken line, and of all together.
const PIECES: (usize, usize) = (12, 160);
const CENTRES: usize = 200;
/// The most columns that the basis has beyond those of x.
pub(super) const MOST_ADDED: usize = PIECES.1 + CENTRES;
/// The rows that the bandwidths are tuned on.
const TUNING_ROWS: usize = 800;

/// (x\[column\] − origin) / unit, which for a piece of a broken line stays between 0 and 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ramp {
    pub column: usize,
    pub origin: f64,
    pub unit: f64,
    pub is_piece: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Interactions {
    /// The columns of x. A cosine and a sine for each cycle follow them.
    pub columns: Vec<usize>,
    pub bandwidths: Vec<f64>,
    pub centres: Array2<f64>,
    /// L⁻ᵀ, where L Lᵀ is the centres' Gram matrix.
    pub whitening: Array2<f64>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Basis {
    pub ramps: Vec<Ramp>,
    pub interactions: Option<Interactions>,
}

/// The columns of the basis that share a weight.
pub(super) type Groups = Vec<Range<usize>>;

impl Basis {
    /// The lines and the broken lines.
    pub(super) fn additive(layout: &Layout, x: ArrayView2<f64>) -> (Self, Groups) {
        let (mut ramps, mut groups) = (Vec::new(), Groups::new());
        let mut add = |new: Vec<Ramp>| {
            groups.extend((!new.is_empty()).then_some(ramps.len()..ramps.len() + new.len()));
            ramps.extend(new);
        };
        let Moments { means, std_devs } = Moments::of(x, None);
        let numbers = layout.others.iter().filter(|feature| !feature.is_indicator).count();
        let pieces = (PIECES.1 / numbers.max(1)).min(PIECES.0);
        for feature in &layout.others {
            let line = |column: usize| {
                let unit = if feature.is_indicator { 1.0 } else { std_devs[column] };
                Ramp { column, origin: means[column], unit, is_piece: false }
            };
            add(feature.columns.clone().filter(|&at| std_devs[at] > 0.0).map(line).collect());
            if !feature.is_indicator && pieces > 1 {
                add(broken_line(x, feature.columns.start, pieces));
            }
        }
        (Self { ramps, interactions: None }, groups)
    }

    pub fn width(&self) -> usize {
        self.ramps.len() + self.interactions.as_ref().map_or(0, |joint| joint.centres.nrows())
    }

    /// Rows by columns of the basis, for rows at these `times`.
    pub fn at(
        &self,
        x: ArrayView2<f64>,
        times: &[f64],
        cycles: &[Cycle],
    ) -> Result<Array2<f64>, Error> {
        let mut values = Array2::zeros((x.nrows(), self.width()));
        for (row, mut values) in x.rows().into_iter().zip(values.rows_mut()) {
            for (value, ramp) in values.iter_mut().zip(&self.ramps) {
                let along = (row[ramp.column] - ramp.origin) / ramp.unit;
                *value = if ramp.is_piece { along.clamp(0.0, 1.0) } else { along };
            }
        }
        if let Some(joint) = &self.interactions {
            let inputs = inputs(x, &joint.columns, times, cycles);
            let near = matern(&joint.bandwidths).matrix(inputs.view(), joint.centres.view())?;
            let white = product(view_of(&near), view_of(&joint.whitening), threads());
            values
                .slice_axis_mut(Axis(1), (self.ramps.len()..).into())
                .assign(&to_array(white.as_ref()));
        }
        Ok(values)
    }
}

fn broken_line(x: ArrayView2<f64>, column: usize, pieces: usize) -> Vec<Ramp> {
    let mut values = x.column(column).to_vec();
    values.sort_by(f64::total_cmp);
    let mut knots: Vec<f64> =
        (0..=pieces).map(|knot| values[knot * (values.len() - 1) / pieces]).collect();
    knots.dedup();
    let piece =
        |ends: &[f64]| Ramp { column, origin: ends[0], unit: ends[1] - ends[0], is_piece: true };
    knots.windows(2).filter(|_| knots.len() > 2).map(piece).collect()
}

/// What the kernel of the interactions compares.
pub(super) struct Inputs {
    columns: Vec<usize>,
    /// The inputs that share a bandwidth.
    pub features: Vec<Range<usize>>,
    /// Of some training rows.
    values: Array2<f64>,
}

impl Inputs {
    pub fn new(layout: &Layout, x: ArrayView2<f64>, times: &[f64]) -> Self {
        let columns: Vec<usize> = layout.others.iter().flat_map(|f| f.columns.clone()).collect();
        let widths = layout.others.iter().map(|feature| feature.columns.len());
        let features = widths.chain(layout.cycles.iter().map(|_| 2)).scan(0, |end, width| {
            *end += width;
            Some(*end - width..*end)
        });
        let values = inputs(x, &columns, times, &layout.cycles);
        Self { features: features.collect(), values, columns }
    }

    /// A bandwidth for each feature, with which the kernel predicts what time leaves `unexplained`.
    pub fn tune(
        &self,
        unexplained: &[f64],
        (memory, seed): (u64, u64),
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, Error> {
        let rows = Stream::new(seed, Purpose::Forecast).subset(unexplained.len(), TUNING_ROWS);
        let x = self.values.select(Axis(0), &rows);
        let y = Array2::from_shape_fn((rows.len(), 1), |(at, _)| unexplained[rows[at]]);
        let (features, holdout) = (&self.features[..], &Holdout::each_row(rows.len()));
        // A tiny λ would make a very wide kernel a polynomial, which the centres do not resolve.
        let lambdas = &Vec::from_iter((-5..=5).map(|step| 3_f64.powi(step)));
        let search = Search { features, holdout, pooled: false, lambdas, memory, seed };
        tune(Problem::new(x.view(), y.view()), &matern(&vec![1.0; x.ncols()]), search, progress)
    }

    pub fn interactions(&self, bandwidths: &[f64], seed: u64) -> Result<Interactions, Error> {
        let each = self.features.iter().zip(bandwidths);
        let bandwidths: Vec<f64> = each.flat_map(|(own, &value)| vec![value; own.len()]).collect();
        let count = self.values.nrows();
        let rows = Stream::new(seed, Purpose::Centres).subset(count, CENTRES.min(count / 2 + 1));
        let centres = self.values.select(Axis(0), &rows);
        let mut gram = matern(&bandwidths).matrix(centres.view(), centres.view())?;
        // Centres may coincide.
        gram.diag_mut().mapv_inplace(|one| one + 1e-6);
        let whitening = to_array(inverse_root(view_of(&gram)).ok_or(Error::Overflow)?.as_ref());
        Ok(Interactions { columns: self.columns.clone(), bandwidths, centres, whitening })
    }
}

/// L⁻ᵀ, where L Lᵀ is `matrix`, if that is positive definite.
pub(super) fn inverse_root(matrix: MatRef<f64>) -> Option<faer::Mat<f64>> {
    let mut root = faer::Mat::identity(matrix.nrows(), matrix.nrows());
    matrix.llt(Side::Lower).ok()?.L().transpose().solve_upper_triangular_in_place(root.as_mut());
    Some(root)
}

fn matern(bandwidths: &[f64]) -> ScaledKernel {
    ScaledKernel::new(Kernel::Matern52, bandwidths.iter().map(|&bandwidth| (0.0, bandwidth)))
}

fn inputs(x: ArrayView2<f64>, columns: &[usize], times: &[f64], cycles: &[Cycle]) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows(), columns.len() + 2 * cycles.len()), |(row, at)| {
        match at.checked_sub(columns.len()) {
            None => x[[row, columns[at]]],
            Some(wave) if wave % 2 == 0 => cycles[wave / 2].angle(times[row]).cos(),
            Some(wave) => cycles[wave / 2].angle(times[row]).sin(),
        }
    })
}
