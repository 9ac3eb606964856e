//! A fitted series. Its times count in steps from `origin`.

use serde::{Deserialize, Serialize};

use super::Matrix;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub width: usize,
    pub time_column: usize,
    pub origin: f64,
    pub step: f64,
    pub by_month: bool,
    /// The columns of each feature that tells the series apart.
    pub keys: Vec<std::ops::Range<usize>>,
    pub targets: Vec<Target>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub noise: f64,
    pub terms: Vec<(Shape, f64)>,
    pub cycles: Vec<Cycle>,
    pub ramps: Vec<Ramp>,
    pub interactions: Option<Interactions>,
    pub coefficients: Vec<f64>,
    pub root: Matrix,
    pub histories: Vec<History>,
    pub widening: f64,
    pub stranger: [f64; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Line,
    Slope { memory: f64 },
    Walk,
    Swing { memory: f64 },
    Cycle { cycle: usize, falloff: i32, drifts: bool },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub period: Period,
    pub length: f64,
    pub harmonics: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day,
    Week,
    Year,
    Steps(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ramp {
    pub column: usize,
    pub origin: f64,
    pub unit: f64,
    pub is_piece: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interactions {
    pub columns: Vec<usize>,
    pub bandwidths: Vec<f64>,
    pub centres: Matrix,
    pub whitening: Matrix,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub label: Vec<i64>,
    pub in_logs: bool,
    pub origin: f64,
    pub scale: f64,
    pub reach: f64,
    /// Four rows: the times, the weights, the values and the fitted values.
    pub observed: Matrix,
    pub recent: Vec<f64>,
    pub means: Vec<f64>,
    pub covariance: Matrix,
}
