//! Between the stored types and the live ones.

use ndarray::Array2;

use super::{
    BaseKernel, Functions, Intervals, Kernel, Map, Matrix, Model, Predictor, Shortcut, Term,
};
use crate::error::Error;
use crate::estimator::KernelModel;
use crate::expansion::{Expansion, Features};
use crate::kernel::{self, Coordinate, ScaledKernel, Terms};
use crate::low_rank::CentreFactor;
use crate::points::Points;
use crate::predictor;
use crate::spread::{Spread, SpreadRule};

pub(super) fn ensure(shapes_agree: bool) -> Result<(), Error> {
    if shapes_agree { Ok(()) } else { Err(Error::Invalid("the model's shapes do not agree")) }
}

impl From<&KernelModel> for Model {
    fn from(model: &KernelModel) -> Self {
        let predictor::Predictor { kernel, expansion, shortcut } = &model.predictor;
        let shortcut =
            shortcut.as_ref().map(|predictor::Shortcut { factor, expansion }| Shortcut {
                functions: Functions::new(expansion),
                cholesky: Matrix::of_array(&factor.lower),
                largest_diagonal: factor.largest_diagonal,
            });
        let functions = Functions::new(expansion);
        Self::KernelRidge {
            predictor: Predictor { kernel: Kernel::new(kernel), functions, shortcut },
            intervals: model.spread.as_ref().map(Intervals::new),
            approximate: model.approximate,
        }
    }
}

impl TryFrom<Model> for KernelModel {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self, Error> {
        let Model::KernelRidge { predictor, intervals, approximate } = model else {
            return Err(Error::Invalid("the model is of another kind"));
        };
        let (kernel, count) = (predictor.kernel.live()?, predictor.functions.intercepts.len());
        let shortcut =
            predictor.shortcut.map(|Shortcut { functions, cholesky, largest_diagonal }| {
                let (lower, expansion) = (cholesky.array()?, functions.live(&kernel, count)?);
                ensure(lower.dim() == (expansion.features.len(), expansion.features.len()))?;
                Ok::<_, Error>(predictor::Shortcut {
                    factor: CentreFactor { lower, largest_diagonal },
                    expansion,
                })
            });
        let (expansion, shortcut) =
            (predictor.functions.live(&kernel, count)?, shortcut.transpose()?);
        let spread = intervals.map(|intervals| intervals.live(count)).transpose()?;
        Ok(Self {
            predictor: predictor::Predictor { kernel, expansion, shortcut },
            spread,
            approximate,
        })
    }
}

impl Functions {
    fn new(expansion: &Expansion) -> Self {
        let centres = match &expansion.features {
            Features::Columns { .. } => None,
            Features::Kernel { centres, .. } => Some(Matrix::of_points(centres)),
        };
        let coefficients = Matrix::of_array(&expansion.coefficients);
        Self { centres, coefficients, intercepts: expansion.intercepts.clone() }
    }

    fn live(self, kernel: &ScaledKernel, count: usize) -> Result<Expansion, Error> {
        let features = match self.centres {
            None => Features::Columns { width: kernel.map.coordinates.len() },
            Some(centres) => {
                Features::Kernel { terms: kernel.terms.clone(), centres: centres.points(kernel)? }
            }
        };
        let coefficients = self.coefficients.array()?;
        ensure(coefficients.dim() == (count, features.len()) && self.intercepts.len() == count)?;
        Ok(Expansion { features, coefficients, intercepts: self.intercepts })
    }
}

impl Intervals {
    pub(crate) fn new(spread: &Spread) -> Self {
        let (kernel, scales) = (Kernel::new(&spread.kernel), Vec::new());
        match &spread.rule {
            SpreadRule::Neighbours { reference, noises } => {
                let (reference, noises) = (Matrix::of_points(reference), noises.clone());
                Self::Neighbours { kernel, reference, noises, scales }
            }
            SpreadRule::Leverage { degree, shares } => {
                Self::Leverage { kernel, degree: *degree, shares: shares.clone(), scales }
            }
        }
    }

    /// The spread of `count` functions.
    pub(crate) fn live(self, count: usize) -> Result<Spread, Error> {
        match self {
            Self::Neighbours { kernel, reference, noises, .. } => {
                ensure(noises.len() == count)?;
                let kernel = kernel.live()?;
                let rule = SpreadRule::Neighbours { reference: reference.points(&kernel)?, noises };
                Ok(Spread { kernel, rule })
            }
            Self::Leverage { kernel, degree, shares, .. } => {
                ensure(shares.len() == count)?;
                Ok(Spread { kernel: kernel.live()?, rule: SpreadRule::Leverage { degree, shares } })
            }
        }
    }
}

impl Kernel {
    fn new(kernel: &ScaledKernel) -> Self {
        let coordinates = || kernel.map.coordinates.iter();
        let map = Map::Scaled {
            width: kernel.map.width,
            columns: coordinates().map(|c| c.column).collect(),
            origins: coordinates().map(|c| c.origin).collect(),
            bandwidths: kernel.bandwidths(),
        };
        let term = |term: &kernel::Term| Term {
            weight: term.weight,
            kernel: term.kernel.into(),
            coordinates: term.coordinates.clone(),
        };
        Self { map, terms: kernel.terms.0.iter().map(term).collect() }
    }

    fn live(self) -> Result<ScaledKernel, Error> {
        let Map::Scaled { width, columns, origins, bandwidths } = self.map;
        ensure(origins.len() == columns.len() && bandwidths.len() == columns.len())?;
        let coordinate = |((column, origin), bandwidth)| Coordinate { column, origin, bandwidth };
        let coordinates =
            columns.into_iter().zip(origins).zip(bandwidths).map(coordinate).collect();
        let term = |Term { weight, kernel, coordinates }| kernel::Term {
            weight,
            kernel: kernel.into(),
            coordinates,
        };
        let terms = Terms(self.terms.into_iter().map(term).collect());
        let kernel = ScaledKernel { map: kernel::Map { width, coordinates }, terms };
        kernel.check().map(|()| kernel)
    }
}

impl From<kernel::Kernel> for BaseKernel {
    fn from(kernel: kernel::Kernel) -> Self {
        match kernel {
            kernel::Kernel::Gaussian => Self::Gaussian,
            kernel::Kernel::Laplacian => Self::Laplacian,
            kernel::Kernel::Matern12 => Self::Matern12,
            kernel::Kernel::Matern32 => Self::Matern32,
            kernel::Kernel::Matern52 => Self::Matern52,
            kernel::Kernel::Polynomial { offset, degree } => Self::Polynomial { offset, degree },
            kernel::Kernel::Linear => Self::Linear,
            kernel::Kernel::CityMatern => Self::CityMatern,
        }
    }
}

impl From<BaseKernel> for kernel::Kernel {
    fn from(kernel: BaseKernel) -> Self {
        match kernel {
            BaseKernel::Gaussian => Self::Gaussian,
            BaseKernel::Laplacian => Self::Laplacian,
            BaseKernel::Matern12 => Self::Matern12,
            BaseKernel::Matern32 => Self::Matern32,
            BaseKernel::Matern52 => Self::Matern52,
            BaseKernel::Polynomial { offset, degree } => Self::Polynomial { offset, degree },
            BaseKernel::Linear => Self::Linear,
            BaseKernel::CityMatern => Self::CityMatern,
        }
    }
}

impl Matrix {
    pub fn of_array(array: &Array2<f64>) -> Self {
        Self::new(array.nrows(), array.ncols(), array)
    }

    fn of_points(points: &Points) -> Self {
        Self::new(points.len(), points.width(), points.all())
    }

    fn values(self) -> Result<Vec<f64>, Error> {
        let (values, rest) = self.values.as_chunks();
        ensure(rest.is_empty() && self.rows.checked_mul(self.columns) == Some(values.len()))?;
        Ok(values.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
    }

    pub fn array(self) -> Result<Array2<f64>, Error> {
        let shape = (self.rows, self.columns);
        Ok(Array2::from_shape_vec(shape, self.values()?).expect("the length was checked"))
    }

    fn points(self, kernel: &ScaledKernel) -> Result<Points, Error> {
        ensure(self.columns == kernel.map.coordinates.len())?;
        Ok(Points::new(self.columns, self.values()?))
    }
}
