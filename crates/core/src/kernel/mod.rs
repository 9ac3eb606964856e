//! A kernel is a map of the rows, and then a sum of weighted terms.

mod base;
mod map;
mod terms;

use std::ops::{Add, Mul};

use ndarray::{Array2, ArrayView2};

pub use self::base::Kernel;
pub(crate) use self::base::Metric;
pub(crate) use self::map::{Coordinate, Map};
pub(crate) use self::terms::{Term, Terms};
use crate::error::Error;
use crate::moments::Moments;

/// k(x, x′) = Σ wₜ kₜ(φ(x), φ(x′)), where the map φ shifts and scales columns of x.
///
/// The constructors give one term on all columns. `+` and `*` build sums from those:
///
/// ```
/// use ndarray::array;
/// use ridgebook_core::{Kernel, ScaledKernel};
///
/// let curve = ScaledKernel::shared(Kernel::Gaussian, 2.0, 1).on_columns(&[0], 2)?;
/// let line = ScaledKernel::shared(Kernel::Linear, 1.0, 1).on_columns(&[1], 2)?;
/// let values = (curve + 0.5 * line).matrix(array![[2.0, 3.0]].view(), array![[0.0, 4.0]].view())?;
/// assert!((values[[0, 0]] - (-0.5f64).exp() - 0.5 * 12.0).abs() < 1e-15);
/// # Ok::<(), ridgebook_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ScaledKernel {
    pub(crate) map: Map,
    pub(crate) terms: Terms,
}

impl ScaledKernel {
    /// `kernel` on (x − origin) / bandwidth, given as a pair for each column.
    pub fn new(kernel: Kernel, columns: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let coordinate = |(column, (origin, bandwidth))| Coordinate { column, origin, bandwidth };
        let coordinates: Vec<_> = columns.into_iter().enumerate().map(coordinate).collect();
        let width = coordinates.len();
        let term = Term { weight: 1.0, kernel, coordinates: 0..width };
        Self { map: Map { width, coordinates }, terms: Terms(vec![term]) }
    }

    /// The kernel with one bandwidth on `width` columns as they are.
    pub fn shared(kernel: Kernel, sigma: f64, width: usize) -> Self {
        Self::new(kernel, vec![(0.0, sigma); width])
    }

    /// The kernel with one bandwidth on columns that are standardised by `moments`.
    pub fn standardized(kernel: Kernel, sigma: f64, moments: &Moments) -> Self {
        let bandwidths = moments.std_devs.iter().map(|&s| if s > 0.0 { s * sigma } else { sigma });
        Self::new(kernel, moments.means.iter().copied().zip(bandwidths))
    }

    /// The same kernel on these `columns` of rows that have `width`.
    pub fn on_columns(mut self, columns: &[usize], width: usize) -> Result<Self, Error> {
        if columns.len() != self.map.width {
            return Err(Error::Width { expected: self.map.width, found: columns.len() });
        }
        self.map.coordinates.iter_mut().for_each(|c| c.column = columns[c.column]);
        self.map.width = width;
        self.check().map(|()| self)
    }

    /// The bandwidth of each coordinate. Under one term, those are the columns of x.
    pub fn bandwidths(&self) -> Vec<f64> {
        self.map.coordinates.iter().map(|c| c.bandwidth).collect()
    }

    /// The kernel between each row of `a` and each row of `b`.
    pub fn matrix(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let mut values = vec![0.0; a.nrows() * b.nrows()];
        let out = faer::MatMut::from_column_major_slice_mut(&mut values, b.nrows(), a.nrows());
        self.map.apply(b)?.panels().values(&self.terms, 0, self.map.apply(a)?.all(), out);
        Ok(Array2::from_shape_vec((a.nrows(), b.nrows()), values).expect("the shape was allocated"))
    }

    /// How far rows with these `moments` lie from their mean in some `coordinates`, in bandwidths.
    pub fn spread(&self, moments: &Moments, coordinates: impl IntoIterator<Item = usize>) -> f64 {
        let own = coordinates.into_iter().filter_map(|at| self.map.coordinates.get(at));
        let square = |c: &Coordinate| Some((moments.std_devs.get(c.column)? / c.bandwidth).powi(2));
        own.filter_map(square).sum::<f64>().sqrt()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_valid = |term: &Term| {
            let Term { weight, kernel, coordinates } = term;
            let is_mapped =
                !coordinates.is_empty() && coordinates.end <= self.map.coordinates.len();
            is_mapped && weight.is_finite() && *weight > 0.0 && kernel.is_valid()
        };
        self.map.check()?;
        match !self.terms.0.is_empty() && self.terms.0.iter().all(is_valid) {
            true => Ok(()),
            false => Err(Error::Invalid(
                "a kernel's weights and degree must be positive, and its offset not negative",
            )),
        }
    }
}

impl Add for ScaledKernel {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        let first = self.map.coordinates.len();
        let moved = |term: Term| Term {
            coordinates: first + term.coordinates.start..first + term.coordinates.end,
            ..term
        };
        self.terms.0.extend(other.terms.0.into_iter().map(moved));
        self.map.coordinates.extend(other.map.coordinates);
        self.map.width = self.map.width.max(other.map.width);
        self
    }
}

impl Mul<ScaledKernel> for f64 {
    type Output = ScaledKernel;

    fn mul(self, mut kernel: ScaledKernel) -> ScaledKernel {
        kernel.terms.0.iter_mut().for_each(|term| term.weight *= self);
        kernel
    }
}
