//! What predicting needs of a fit.

use ndarray::{Array2, ArrayView2};

use crate::error::Error;
use crate::predictor::Predictor;
use crate::spread::Spread;

/// A fitted kernel ridge model. [`stored`](crate::stored) has its form for saving.
#[derive(Debug, Clone, PartialEq)]
pub struct KernelModel {
    /// A function for each column of y.
    pub predictor: Predictor,
    /// Of a regression whose held-out residuals were kept.
    pub spread: Option<Spread>,
    /// Whether the solver was an approximation.
    pub approximate: bool,
}

impl KernelModel {
    /// Rows by the columns of y.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.predictor.predict(x)
    }

    /// The relative spread of each prediction, if the model has one.
    pub fn spreads(&self, x: ArrayView2<f64>) -> Result<Option<Array2<f64>>, Error> {
        self.spread.as_ref().map(|spread| spread.at(x)).transpose()
    }
}
