//! A function as a weighted sum of features, evaluated in cache-sized tiles.

use faer::reborrow::Reborrow;
use faer::{Mat, MatMut, MatRef, Par};
use ndarray::Array2;
use rayon::prelude::*;

use crate::kernel::Terms;
use crate::matrix::{add_product, pieces, to_array, view_of};
use crate::points::{Panels, Points};
use crate::problem::Weighted;

/// The functions that a fit combines.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Features {
    /// The coordinates themselves: the linear kernel.
    Columns { width: usize },
    /// The kernel about each centre.
    Kernel { terms: Terms, centres: Points },
}

impl Features {
    pub fn of_every_row(problem: &Weighted) -> Self {
        Self::Kernel { terms: problem.kernel.terms.clone(), centres: problem.points.clone() }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Columns { width } => *width,
            Self::Kernel { centres, .. } => centres.len(),
        }
    }

    /// Points by features.
    pub fn at(&self, points: &Points) -> Mat<f64> {
        match self {
            Self::Columns { width } => {
                MatRef::from_row_major_slice(points.all(), points.len(), *width).to_owned()
            }
            Self::Kernel { terms, centres } => {
                let mut values = Mat::zeros(points.len(), centres.len());
                points.panels().values(terms, 0, centres.all(), values.as_mut());
                values
            }
        }
    }

    /// Σᵢ amounts\[(i, c)\] · feature(pointᵢ), features by columns of `amounts`.
    pub fn sums_over(&self, points: &Points, amounts: MatRef<f64>) -> Array2<f64> {
        match self {
            Self::Columns { width } => {
                let points = MatRef::from_row_major_slice(points.all(), points.len(), *width);
                to_array(crate::matrix::product(points.transpose(), amounts, Par::Seq).as_ref())
            }
            Self::Kernel { terms, centres } => {
                kernel_product(terms, &points.panels(), amounts, centres)
            }
        }
    }

    /// Each feature's weighted mean over the training rows.
    pub fn means(&self, problem: &Weighted) -> Vec<f64> {
        let share = |row: usize, _| problem.root_weights[row].powi(2) / problem.total_weight;
        self.sums_over(&problem.points, Mat::from_fn(problem.len(), 1, share).as_ref())
            .into_iter()
            .collect()
    }
}

/// Several functions b + Σⱼ cⱼ · featureⱼ(x) on the same features.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expansion {
    pub features: Features,
    /// Functions by features.
    pub coefficients: Array2<f64>,
    pub intercepts: Vec<f64>,
}

impl Expansion {
    /// `coefficients` is features by functions.
    pub fn new(features: Features, coefficients: MatRef<f64>, intercepts: Vec<f64>) -> Self {
        Self { features, coefficients: to_array(coefficients.transpose()), intercepts }
    }

    /// Features by functions.
    pub fn coefficients(&self) -> MatRef<'_, f64> {
        view_of(&self.coefficients).transpose()
    }

    /// Queries by functions.
    pub fn evaluate(&self, queries: &Points) -> Array2<f64> {
        let values = match &self.features {
            Features::Columns { width } => {
                let queries = MatRef::from_row_major_slice(queries.all(), queries.len(), *width);
                to_array(crate::matrix::product(queries, self.coefficients(), Par::Seq).as_ref())
            }
            Features::Kernel { terms, centres } => {
                kernel_product(terms, &centres.panels(), self.coefficients(), queries)
            }
        };
        values + ndarray::aview1(&self.intercepts)
    }
}

/// Σⱼ amounts\[(j, c)\] · k(centreⱼ, query), without ever holding more than a tile of the kernel.
pub(crate) fn kernel_product(
    terms: &Terms,
    centres: &Panels,
    amounts: MatRef<f64>,
    queries: &Points,
) -> Array2<f64> {
    const CENTRES: usize = 256;
    let outputs = amounts.ncols();
    // With one output the tile stays in the first cache; with many, the product needs a larger one.
    let (tile_queries, task_queries) = if outputs == 1 { (8, 32) } else { (96, 96) };
    let mut sums = vec![0.0; queries.len() * outputs];
    let new_tile = || Mat::zeros(CENTRES, tile_queries);
    let tasks = sums.par_chunks_mut((task_queries * outputs).max(1)).enumerate();
    tasks.for_each_init(new_tile, |tile, (task, sums)| {
        let count = sums.len() / outputs;
        let mut sums = MatMut::from_row_major_slice_mut(sums, count, outputs);
        for some in pieces(0..amounts.nrows(), CENTRES) {
            for own in pieces(0..count, tile_queries) {
                let first = task * task_queries;
                let mut tile = tile.get_mut(..some.len(), ..own.len());
                let queries = queries.slice(first + own.start..first + own.end);
                centres.values(terms, some.start, queries, tile.as_mut());
                let sums = sums.as_mut().get_mut(own, ..);
                add_product(
                    sums,
                    1.0,
                    tile.rb().transpose(),
                    amounts.get(some.clone(), ..),
                    Par::Seq,
                );
            }
        }
    });
    Array2::from_shape_vec((queries.len(), outputs), sums).expect("the shape was allocated")
}
