//! What predicting needs of a fit.

use ndarray::{Array2, ArrayView2};

use crate::error::Error;
use crate::intervals::Intervals;
use crate::predictor::Predictor;

/// A fitted kernel ridge model. [`stored`](crate::stored) has its form for saving.
#[derive(Debug, Clone, PartialEq)]
pub struct KernelModel {
    /// A function for each column of y.
    pub predictor: Predictor,
    /// Of a regression whose held-out residuals were kept.
    pub intervals: Option<Intervals>,
    /// Whether the solver was an approximation.
    pub approximate: bool,
}

impl KernelModel {
    /// Rows by the columns of y.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.predictor.predict(x)
    }

    /// Half the width of each prediction's 95% interval, if the model has intervals.
    pub fn half_widths(&self, x: ArrayView2<f64>) -> Result<Option<Array2<f64>>, Error> {
        self.intervals.as_ref().map(|intervals| intervals.half_widths(x)).transpose()
    }
}
