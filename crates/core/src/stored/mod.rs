//! A fitted model as plain data with named fields, for a self-describing encoding.
//!
//! These types stand apart from the live ones, which are free to change. Files hold their names, so
//! none is ever renamed or removed. A new kind of model or map is a new variant, and a new field has
//! a default.

#![expect(missing_docs, reason = "the fields mirror the live types, which explain them")]

mod calibration;
mod convert;
mod convert_series;
pub mod learnt;
pub mod series;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::calibration::{Calibration, Logits, Reaches};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a file holds one")]
pub enum Model {
    KernelRidge { predictor: Predictor, intervals: Option<Intervals>, approximate: bool },
    Learnt(learnt::Model),
    Series(series::Series),
}

/// Functions b + Σⱼ cⱼ k(centreⱼ, x), or b + c·φ(x) if there are no centres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub kernel: Kernel,
    pub functions: Functions,
    pub shortcut: Option<Shortcut>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Functions {
    /// Mapped rows.
    pub centres: Option<Matrix>,
    /// A row for each function.
    pub coefficients: Matrix,
    pub intercepts: Vec<f64>,
}

/// The same functions on fewer centres, for the queries that those span.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shortcut {
    pub functions: Functions,
    /// The lower Cholesky factor of the centres' Gram matrix.
    pub cholesky: Matrix,
    pub largest_diagonal: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub map: Map,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Map {
    /// Coordinate j is (x\[columnsⱼ\] − originsⱼ) / bandwidthsⱼ, for rows of `width` columns.
    Scaled { width: usize, columns: Vec<usize>, origins: Vec<f64>, bandwidths: Vec<f64> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub weight: f64,
    pub kernel: BaseKernel,
    pub coordinates: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseKernel {
    Gaussian,
    Laplacian,
    Matern12,
    Matern32,
    Matern52,
    Polynomial { offset: f64, degree: u32 },
    Linear,
    CityMatern,
}

/// A model's spread. A file without a [`Calibration`] has `scales`, which make half-widths of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intervals {
    Neighbours { kernel: Kernel, reference: Matrix, noises: Vec<f64>, scales: Vec<f64> },
    Leverage { kernel: Kernel, degree: u32, shares: Vec<f64>, scales: Vec<f64> },
}

/// Little-endian doubles, row after row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    #[serde(with = "serde_bytes")]
    pub values: Vec<u8>,
}

impl Matrix {
    pub fn new<'a>(rows: usize, columns: usize, values: impl IntoIterator<Item = &'a f64>) -> Self {
        let values: Vec<[u8; 8]> = values.into_iter().map(|value| value.to_le_bytes()).collect();
        Self { rows, columns, values: values.into_flattened() }
    }
}
