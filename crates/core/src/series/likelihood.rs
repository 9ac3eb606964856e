//! The marginal likelihood of the whole sum of kernels, and its slopes.
//!
//! Let C be the kernel in time plus the noise, and B the features' columns, whose coefficients β have
//! the prior variances W. The filter whitens [B y] by C, which leaves an ordinary ridge regression:
//! with S = I + W½ BᵀC⁻¹B W½ = L Lᵀ and R = W½ L⁻ᵀ, β = R Rᵀ BᵀC⁻¹y, and its covariance is R Rᵀ.
//! The whole inverse is C⁻¹ − (C⁻¹B R)(C⁻¹B R)ᵀ, so one backward pass on [B R, y − Bβ] gives the slope
//! by every weight.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use ndarray::Array2;

use super::basis::inverse_root;
use super::kalman::{Filter, Smoother};
use super::layout::Track;
use super::time_kernel::TimeKernel;
use crate::error::Error;
use crate::matrix::{add_lower_product, as_column, pieces, product, threads, view_of};

/// The rows whose columns are made at a time.
const CHUNK: usize = 1024;

/// Gives [B y] for some rows of one track.
pub(super) type Columns<'a> =
    &'a (dyn Fn(usize, Range<usize>) -> Result<Array2<f64>, Error> + Sync);

/// The features' coefficients, with time allowed for.
pub(super) struct Regression {
    /// −2 ln(likelihood), less a constant.
    pub deviance: f64,
    /// yᵀα.
    pub squares: f64,
    pub coefficients: Vec<f64>,
    /// R.
    pub root: Mat<f64>,
    /// For each track, what the filter at its end makes of each column of B.
    pub recent: Vec<Vec<f64>>,
    /// About the condition number of the work.
    pub condition: f64,
    passes: Vec<Pass>,
}

/// What the backward pass needs of each row of a track.
#[derive(Default)]
struct Pass {
    gains: Vec<f64>,
    variances: Vec<f64>,
    errors: Vec<f64>,
}

/// Twice the slopes of the log likelihood by the logarithm of each weight.
pub(super) struct Slopes {
    pub terms: Vec<f64>,
    pub noise: f64,
    /// One for each column of B.
    pub columns: Vec<f64>,
    /// The residual of each row, track after track.
    pub residuals: Vec<f64>,
    /// The trace of the hat matrix.
    pub effective_dimension: f64,
}

impl Regression {
    /// `variances` is W. Only a regression that `keeps` its pass has [`Self::slopes`].
    pub fn new(
        kernel: &TimeKernel,
        tracks: &[Track],
        columns: Columns,
        variances: &[f64],
        keeps: bool,
    ) -> Result<Self, Error> {
        let (count, width) = (variances.len(), variances.len() + 1);
        let (mut gram, mut deviance, mut least) = (Mat::zeros(width, width), 0.0, f64::INFINITY);
        let (mut passes, mut recent) = (Vec::new(), Vec::new());
        for (index, track) in tracks.iter().enumerate() {
            let (mut filter, mut pass) =
                (Filter::new(kernel, track.times[0], width), Pass::default());
            let kept = if keeps { track.rows.len() } else { 0 };
            pass.gains.reserve_exact(kept * kernel.states());
            pass.errors.reserve_exact(kept * width);
            for some in pieces(0..track.rows.len(), CHUNK) {
                let mut chunk = columns(index, some.clone())?;
                let values = chunk.as_slice_mut().expect("the crate's own arrays are row-major");
                for (at, values) in some.zip(values.chunks_mut(width)) {
                    let variance = filter.observe(track.times[at], track.weights[at], values);
                    if keeps {
                        pass.gains.extend(&filter.gain);
                        pass.errors.extend(&*values);
                        pass.variances.push(variance);
                    }
                    (deviance, least) = (deviance + variance.ln(), least.min(variance));
                    let unit = variance.sqrt().recip();
                    values.iter_mut().for_each(|value| *value *= unit);
                }
                add_lower_product(gram.as_mut(), 1.0, view_of(&chunk).transpose(), view_of(&chunk));
            }
            let mut loading = vec![0.0; kernel.states()];
            kernel.loading(filter.state.time, None, &mut loading);
            let means = MatRef::from_row_major_slice(&filter.state.means, loading.len(), width);
            let made = means.transpose() * faer::ColRef::from_slice(&loading);
            recent.push(made.iter().take(count).copied().collect());
            passes.push(pass);
        }

        let roots: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        let system = Mat::from_fn(count, count, |i, j| {
            f64::from(i == j) + roots[i] * gram[(i.max(j), i.min(j))] * roots[j]
        });
        let inverse = inverse_root(system.as_ref()).ok_or(Error::Overflow)?;
        let root = Mat::from_fn(count, count, |i, j| roots[i] * inverse[(i, j)]);
        let whitened = gram.get(count..width, ..count) * &root;
        let squares = (gram[(count, count)] - whitened.squared_norm_l2()).max(0.0);
        deviance += squares - 2.0 * (0..count).map(|i| inverse[(i, i)].ln()).sum::<f64>();
        let condition = system.norm_max().max(super::time_kernel::DIFFUSE / least);
        let coefficients = (&root * whitened.transpose()).col(0).iter().copied().collect();
        let regression = Self { deviance, squares, coefficients, root, recent, condition, passes };
        if deviance.is_finite() { Ok(regression) } else { Err(Error::Overflow) }
    }

    pub fn slopes(&mut self, kernel: &TimeKernel, tracks: &[Track], variances: &[f64]) -> Slopes {
        let (count, width) = (variances.len(), variances.len() + 1);
        let mut mixing = Mat::identity(width, width);
        mixing.get_mut(..count, ..count).copy_from(&self.root);
        mixing.get_mut(..count, count..).copy_from(-as_column(&self.coefficients));
        let (mut terms, mut noise) = (vec![0.0; kernel.shapes.len()], 0.0);
        let (mut residuals, mut free) = (Vec::new(), 0.0);
        for (track, mut pass) in tracks.iter().zip(std::mem::take(&mut self.passes)) {
            for errors in pass.errors.chunks_mut(CHUNK * width).filter(|_| count > 0) {
                let rows = errors.len() / width;
                let mut errors = MatMut::from_row_major_slice_mut(errors, rows, width);
                let mixed = product(errors.as_ref(), mixing.as_ref(), threads());
                errors.copy_from(mixed);
            }
            let (rows, first) = (track.rows.len(), residuals.len());
            let mut smoother = Smoother::new(kernel, track.times[rows - 1], width, true);
            let steps = pass.gains.chunks(kernel.states()).zip(pass.errors.chunks_mut(width));
            for (at, (gain, errors)) in steps.enumerate().rev() {
                smoother.retreat(track.times[at], Some(&mut terms));
                let in_time = smoother.absorb(gain, pass.variances[at], errors);
                let diagonal = in_time - errors[..count].iter().map(|u| u * u).sum::<f64>();
                let (alpha, own_noise) = (errors[count], kernel.noise / track.weights[at]);
                noise += own_noise * (alpha * alpha - diagonal);
                free += own_noise * diagonal;
                residuals.push(own_noise * alpha);
            }
            residuals[first..].reverse();
            smoother.transition = kernel.start();
            smoother.add_slopes(&mut terms);
        }
        let column = |i: usize| {
            (self.coefficients[i].powi(2) + self.root.row(i).squared_norm_l2()) / variances[i] - 1.0
        };
        Slopes {
            terms: terms
                .iter()
                .zip(&kernel.weights)
                .map(|(slope, weight)| slope * weight)
                .collect(),
            noise,
            columns: (0..count).map(column).collect(),
            effective_dimension: residuals.len() as f64 - free,
            residuals,
        }
    }
}
