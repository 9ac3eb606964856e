//! What is to be fitted.

use faer::Mat;
use ndarray::ArrayView2;

use crate::error::Error;
use crate::kernel::{Kernel, ScaledKernel};
use crate::moments::Moments;
use crate::points::Points;

/// The objective Σ wᵢ (yᵢ − b − f(xᵢ))² + λ‖f‖², for each column of `y` and any λ.
#[derive(Debug, Clone, Copy)]
pub struct Problem<'a> {
    /// Rows by features.
    pub x: ArrayView2<'a, f64>,
    /// Rows by targets.
    pub y: ArrayView2<'a, f64>,
    /// A positive weight for each row, or all 1.
    pub weights: Option<&'a [f64]>,
    /// Whether the unpenalised b is fitted with f, or is 0.
    pub intercept: bool,
}

impl<'a> Problem<'a> {
    /// The unweighted problem with an intercept.
    pub fn new(x: ArrayView2<'a, f64>, y: ArrayView2<'a, f64>) -> Self {
        Self { x, y, weights: None, intercept: true }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_with(f64::is_finite)
    }

    /// Each cell of x must be `allowed`.
    pub(crate) fn check_with(&self, allowed: impl Fn(f64) -> bool) -> Result<(), Error> {
        let rows = self.x.nrows();
        let weights = self.weights.unwrap_or_default();
        let complaint = if self.x.is_empty() || self.y.is_empty() {
            "x and y need at least one row and one column"
        } else if self.y.nrows() != rows || (self.weights.is_some() && weights.len() != rows) {
            "x, y and the weights need the same number of rows"
        } else if !(self.x.iter().all(|&x| allowed(x)) && self.y.iter().all(|y| y.is_finite())) {
            "x and y must be finite"
        } else if !weights.iter().all(|weight| weight.is_finite() && *weight > 0.0) {
            "weights must be positive and finite"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(complaint))
    }
}

/// A problem in the form that the solvers take, where multiplying by √w has removed the weights.
pub(crate) struct Weighted {
    pub kernel: ScaledKernel,
    pub points: Points,
    pub root_weights: Vec<f64>,
    pub total_weight: f64,
    pub intercept: bool,
    /// The targets' weighted means, or zeros without an intercept.
    pub offsets: Vec<f64>,
    /// √wᵢ (yᵢ − offset).
    pub targets: Mat<f64>,
}

impl Weighted {
    pub fn new(problem: Problem, kernel: &ScaledKernel) -> Result<Self, Error> {
        problem.check()?;
        kernel.check()?;
        if kernel.map.width != problem.x.ncols() {
            return Err(Error::Width { expected: kernel.map.width, found: problem.x.ncols() });
        }
        let (mut kernel, means) = (kernel.clone(), Moments::means(problem.x, problem.weights));
        // Where the origin cannot change the fit, the mean is the one that loses fewest digits.
        for term in &kernel.terms.0 {
            if term.kernel.is_stationary() || (term.kernel == Kernel::Linear && problem.intercept) {
                let coordinates = &mut kernel.map.coordinates[term.coordinates.clone()];
                coordinates.iter_mut().for_each(|c| c.origin = means[c.column]);
            }
        }
        let weights = problem.weights.map_or_else(|| vec![1.0; problem.x.nrows()], <[f64]>::to_vec);
        let root_weights: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let offsets = match problem.intercept {
            true => Moments::means(problem.y, problem.weights),
            false => vec![0.0; problem.y.ncols()],
        };
        let weighted = Self {
            points: kernel.map.apply(problem.x)?,
            targets: Mat::from_fn(weights.len(), offsets.len(), |row, target| {
                root_weights[row] * (problem.y[[row, target]] - offsets[target])
            }),
            total_weight: weights.iter().sum(),
            intercept: problem.intercept,
            kernel,
            root_weights,
            offsets,
        };
        // Squares of these are summed, and then divided by a small λ.
        let tame = |size: f64| size < 1e100;
        let points_are_tame = weighted.points.all().iter().all(|x| tame(x.abs()));
        match points_are_tame && tame(weighted.trace()) && tame(weighted.targets.norm_max()) {
            true => Ok(weighted),
            false => Err(Error::Overflow),
        }
    }

    pub fn len(&self) -> usize {
        self.root_weights.len()
    }

    /// The trace of the weighted Gram matrix.
    pub fn trace(&self) -> f64 {
        let diagonal = |row| self.kernel.terms.diagonal(self.points.point(row));
        self.root_weights.iter().enumerate().map(|(row, s)| s * s * diagonal(row)).sum()
    }

    /// The size against which the Gram matrix is rounded. Centring can leave the largest
    /// eigenvalue far below the entries, whose own errors then add up at random.
    pub fn rounding_scale(&self, largest_eigenvalue: f64) -> f64 {
        largest_eigenvalue.max(self.trace() / (self.len() as f64).sqrt()).max(1e-100)
    }

    /// The unit vector that an intercept fits.
    pub fn constant_direction(&self) -> Option<Vec<f64>> {
        let norm = self.total_weight.sqrt();
        self.intercept.then(|| self.root_weights.iter().map(|s| s / norm).collect())
    }

    /// Some of the rows. The targets keep their offsets, so their mean is no longer 0.
    pub fn select(&self, rows: &[usize]) -> Self {
        let root_weights: Vec<f64> = rows.iter().map(|&row| self.root_weights[row]).collect();
        Self {
            kernel: self.kernel.clone(),
            points: self.points.select(rows),
            total_weight: root_weights.iter().map(|s| s * s).sum(),
            root_weights,
            intercept: self.intercept,
            offsets: self.offsets.clone(),
            targets: Mat::from_fn(rows.len(), self.offsets.len(), |i, t| {
                self.targets[(rows[i], t)]
            }),
        }
    }
}
