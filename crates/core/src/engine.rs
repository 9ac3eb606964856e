//! The linear algebra library that does the factorisations.

use faer::{Mat, MatRef, Side};

use crate::error::Error;

/// The library that does the factorisations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Engine {
    /// faer: pure Rust, and the faster.
    #[default]
    Faer,
    /// LAPACK, through ndarray-linalg: a check on the first.
    #[cfg(feature = "lapack")]
    Lapack,
}

/// Values in descending order, with a column of `vectors` for each.
pub(crate) struct Decomposition {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

impl Engine {
    /// The eigendecomposition of the symmetric matrix with this lower triangle.
    pub(crate) fn eigen(self, lower: MatRef<f64>) -> Result<Decomposition, Error> {
        if lower.nrows() == 0 {
            return Ok(Decomposition { values: Vec::new(), vectors: Mat::new() });
        }
        match self {
            Self::Faer => {
                let eigen = lower.self_adjoint_eigen(Side::Lower).or(Err(Error::NoConvergence))?;
                let values = eigen.S().column_vector().iter().rev().copied().collect();
                Ok(Decomposition { values, vectors: eigen.U().reverse_cols().to_owned() })
            }
            #[cfg(feature = "lapack")]
            Self::Lapack => lapack::eigen(lower).or(Err(Error::NoConvergence)),
        }
    }

    /// The singular values and right singular vectors.
    pub(crate) fn singular(self, matrix: MatRef<f64>) -> Result<Decomposition, Error> {
        match self {
            Self::Faer => {
                let svd = matrix.thin_svd().or(Err(Error::NoConvergence))?;
                let values = svd.S().column_vector().iter().copied().collect();
                Ok(Decomposition { values, vectors: svd.V().to_owned() })
            }
            #[cfg(feature = "lapack")]
            Self::Lapack => lapack::singular(matrix).or(Err(Error::NoConvergence)),
        }
    }

    /// R of the thin QR factorisation.
    pub(crate) fn triangle(self, matrix: MatRef<f64>) -> Result<Mat<f64>, Error> {
        match self {
            Self::Faer => Ok(matrix.qr().thin_R().to_owned()),
            #[cfg(feature = "lapack")]
            Self::Lapack => lapack::triangle(matrix).or(Err(Error::NoConvergence)),
        }
    }
}

#[cfg(feature = "lapack")]
mod lapack {
    use faer::{Mat, MatRef};
    use ndarray::{Array2, ArrayView2};
    use ndarray_linalg::error::Result;
    use ndarray_linalg::{Eigh, JobSvd, QR, SVDDC, UPLO};

    use super::Decomposition;
    use crate::matrix::to_array;

    fn to_mat(array: ArrayView2<f64>) -> Mat<f64> {
        Mat::from_fn(array.nrows(), array.ncols(), |i, j| array[[i, j]])
    }

    pub fn eigen(lower: MatRef<f64>) -> Result<Decomposition> {
        // Both triangles, since `eigh` reads the opposite one of a row-major array.
        let full = Array2::from_shape_fn(lower.shape(), |(i, j)| lower[(i.max(j), i.min(j))]);
        let (values, vectors) = full.eigh(UPLO::Lower)?;
        let values = values.iter().rev().copied().collect();
        Ok(Decomposition { values, vectors: to_mat(vectors.view()).reverse_cols().to_owned() })
    }

    pub fn singular(matrix: MatRef<f64>) -> Result<Decomposition> {
        let (_, values, right) = to_array(matrix).svddc(JobSvd::Some)?;
        let right = right.expect("the vectors were asked for");
        Ok(Decomposition { values: values.to_vec(), vectors: to_mat(right.t()) })
    }

    pub fn triangle(matrix: MatRef<f64>) -> Result<Mat<f64>> {
        Ok(to_mat(to_array(matrix).qr()?.1.view()))
    }
}
