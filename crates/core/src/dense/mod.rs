//! The dense solver: K = Q T Qᵀ once, with T a narrow band, and then O(n²) for each λ.
//!
//! K stands for the Gram matrix with its rows and columns multiplied by √w. With an intercept,
//! Q spans only the complement of the constant, so that T is the centred Gram matrix without its
//! zero mode and nothing cancels as λ falls. The fit is α = Q (T + λI)⁻¹ Qᵀ y.

mod band;
mod held_out;
mod interpolation;
mod modes;
mod reduce;
mod reflectors;
mod solve;
mod substitute;

use std::sync::OnceLock;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use self::band::{Band, Factors, LANES, Lanes};
use self::reflectors::Reflectors;
use crate::choice::{Choice, Shift};
use crate::engine::Engine;
use crate::error::Error;
use crate::matrix::BigMatrix;
use crate::planning::Footprint;
use crate::points::lower_gram;
use crate::problem::Weighted;
use crate::progress::{Progress, Task};

pub(crate) struct Dense {
    engine: Engine,
    band: Band,
    basis: Basis,
    /// Qᵀy.
    rotated_targets: Mat<f64>,
    rounding_scale: f64,
}

/// Q, with the constant as an extra first column if there is an intercept.
enum Basis {
    Reflected {
        reflectors: Reflectors,
        explicit: OnceLock<BigMatrix>,
    },
    /// Without the constant. LAPACK goes all the way to a diagonal T, and so checks the band method.
    #[cfg(feature = "lapack")]
    Eigenvectors(Mat<f64>),
}

impl Dense {
    /// Two square matrices, of which the second is Q or a fold's reflectors, and the band's factors.
    pub fn footprint(rows: usize) -> Footprint {
        let rows = rows as u64;
        Footprint { fixed: 8 * rows * (2 * rows + 1024), per_fit: 32 * rows, batch: 32 }
    }

    pub fn new(problem: &Weighted, engine: Engine, progress: &dyn Progress) -> Result<Self, Error> {
        let mut gram = BigMatrix::zeros(problem.len(), problem.len());
        lower_gram(&problem.kernel.terms, &problem.points, &problem.root_weights, gram.view_mut());
        let constant = problem.constant_direction();
        let (band, basis) = match engine {
            Engine::Faer => {
                let task = Task::new(progress, "factorising", 100);
                // Inside the pool, this thread takes a share of each of the many small parallel
                // steps. Outside it, it would hand each step over and sleep.
                let (band, reflectors) =
                    rayon::scope(|_| reduce::reduce(gram, constant.as_deref(), &task))?;
                (band, Basis::Reflected { reflectors, explicit: OnceLock::new() })
            }
            #[cfg(feature = "lapack")]
            Engine::Lapack => diagonalise(gram.view(), constant.as_deref(), engine)?,
        };
        // The leading rows of T give a close lower bound on the largest eigenvalue.
        let leading = band.block(0..band.size.min(8 * band.width + 1), band.width, 1.0);
        let largest_eigenvalue =
            modes::leading_eigenvalues(&leading, 1).first().copied().unwrap_or(0.0);
        let rounding_scale = problem.rounding_scale(largest_eigenvalue);
        let mut dense = Self { engine, band, basis, rotated_targets: Mat::new(), rounding_scale };
        dense.rotated_targets = dense.rotate(problem.targets.clone());
        Ok(dense)
    }

    /// α / √w, the coefficients of the weighted problem.
    fn weighted_alpha(&self, choices: &[Choice]) -> Mat<f64> {
        let solutions = self.for_each_fit(
            choices,
            |_| (),
            |x, ()| {
                let x = x.to_vec();
                move |lane: usize, _| x.iter().map(|x| x[lane]).collect::<Vec<f64>>()
            },
        );
        let rotated = Mat::from_fn(self.band.size, choices.len(), |i, j| solutions[j][i]);
        drop(solutions);
        self.unrotate(rotated.as_ref())
    }

    /// Solves (T + λI) x = Qᵀy for each choice, [`LANES`] values of λ at a time. `per_batch` sees
    /// each set of factors, and `per_solve` each set of solutions, from which it reads out the lanes.
    fn for_each_fit<Shared, Reader: Fn(usize, f64) -> Out, Out: Send>(
        &self,
        choices: &[Choice],
        per_batch: impl Fn(&Factors) -> Shared + Sync,
        per_solve: impl Fn(&[Lanes], &Shared) -> Reader + Sync,
    ) -> Vec<Out> {
        let solve_batch = |shifts: &[Shift]| {
            let factors = self.band.factorise(shifts.iter().map(|shift| shift.lambda));
            let shared = per_batch(&factors);
            let mut results = Vec::new();
            for turn in 0..shifts.iter().map(|shift| shift.choices.len()).max().unwrap_or(0) {
                let lanes = shifts.iter().enumerate();
                let lanes =
                    lanes.filter_map(|(lane, shift)| Some((lane, *shift.choices.get(turn)?)));
                let mut x = vec![[0.0; LANES]; self.band.size];
                for (lane, choice) in lanes.clone() {
                    let y = self.rotated_targets.col(choices[choice].target);
                    x.iter_mut().zip(y.iter()).for_each(|(x, &y)| x[lane] = y);
                }
                factors.solve(&mut x);
                let read = per_solve(&x, &shared);
                results
                    .extend(lanes.map(|(lane, choice)| (choice, read(lane, shifts[lane].lambda))));
            }
            results
        };
        let mut results: Vec<(usize, Out)> =
            Shift::gather(choices).par_chunks(LANES).flat_map_iter(solve_batch).collect();
        results.sort_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }

    /// Multiplies by Qᵀ.
    fn rotate(&self, mut matrix: Mat<f64>) -> Mat<f64> {
        match &self.basis {
            Basis::Reflected { reflectors, .. } => {
                reflectors.apply_transpose(matrix.as_mut());
                matrix.get(matrix.nrows() - self.band.size.., ..).to_owned()
            }
            #[cfg(feature = "lapack")]
            Basis::Eigenvectors(q) => q.transpose() * matrix,
        }
    }

    /// Multiplies by Q.
    fn unrotate(&self, rotated: MatRef<f64>) -> Mat<f64> {
        match &self.basis {
            Basis::Reflected { reflectors, .. } => {
                let mut matrix = Mat::zeros(reflectors.size(), rotated.ncols());
                matrix.get_mut(reflectors.size() - self.band.size.., ..).copy_from(rotated);
                reflectors.apply(matrix.as_mut());
                matrix
            }
            #[cfg(feature = "lapack")]
            Basis::Eigenvectors(q) => q * rotated,
        }
    }

    fn explicit_q(&self, progress: &dyn Progress) -> Result<MatRef<'_, f64>, Error> {
        match &self.basis {
            Basis::Reflected { reflectors, explicit } => {
                // Computed outside `get_or_init`, where parallel work could wait on its own lock.
                let q = match explicit.get() {
                    Some(q) => q,
                    None => {
                        let q =
                            reflectors.explicit(&Task::new(progress, "forming the basis", 100))?;
                        explicit.get_or_init(|| q)
                    }
                };
                Ok(q.view().get(.., reflectors.size() - self.band.size..))
            }
            #[cfg(feature = "lapack")]
            Basis::Eigenvectors(q) => Ok(q.as_ref()),
        }
    }
}

#[cfg(feature = "lapack")]
fn diagonalise(
    lower: MatRef<f64>,
    constant: Option<&[f64]>,
    engine: Engine,
) -> Result<(Band, Basis), Error> {
    let size = lower.nrows();
    let mut gram = Mat::from_fn(size, size, |i, j| lower[(i.max(j), i.min(j))]);
    if let Some(constant) = constant {
        // Centring, with the constant sent below the spectrum so that it mixes with no other mode.
        let u = crate::matrix::as_column(constant);
        let (image, depth) = (&gram * u, gram.norm_max().max(f64::MIN_POSITIVE));
        let along = (u.transpose() * &image)[(0, 0)] - depth;
        gram += faer::Scale(along) * (u * u.transpose())
            - &image * u.transpose()
            - u * image.transpose();
    }
    let spectrum = engine.eigen(gram.as_ref())?;
    let mut band = Band::zeros(size - usize::from(constant.is_some()), 0);
    (0..band.size).for_each(|i| band.set(i, i, spectrum.values[i]));
    let q = spectrum.vectors.get(.., ..band.size).to_owned();
    Ok((band, Basis::Eigenvectors(q)))
}
