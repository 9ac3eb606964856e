//! From σ, which refers to standardised features, to a kernel on the data's own units.

use std::ops::Range;

use super::data::Data;
use super::params::{Params, Sigma};
use crate::error::Error;
use crate::kernel::{Kernel, ScaledKernel};
use crate::moments::Moments;

/// The kernels that σ can give on some data.
pub(super) struct KernelFamily {
    kernel: Kernel,
    /// The origin and the scale of each column.
    pub units: Vec<(f64, f64)>,
    features: Vec<Range<usize>>,
}

impl KernelFamily {
    pub fn new(params: &Params, data: &Data) -> Self {
        let mut units = vec![(0.0, 1.0); data.train.x.ncols()];
        if params.standardize {
            let Moments { means, std_devs } = Moments::of(data.train.x, data.train.weights);
            let numbers = data.features.iter().filter(|feature| !feature.is_indicator);
            for column in numbers.flat_map(|feature| feature.columns.clone()) {
                // Without an intercept, centring would bring one in.
                let origin = if params.intercept { means[column] } else { 0.0 };
                units[column] =
                    (origin, if std_devs[column] > 0.0 { std_devs[column] } else { 1.0 });
            }
        }
        let features = data.features.iter().map(|feature| feature.columns.clone()).collect();
        Self { kernel: params.kernel, units, features }
    }

    /// `sigmas` has one value for all features, or one for each.
    pub fn at(&self, sigmas: &[f64]) -> Result<ScaledKernel, Error> {
        let (given, count) = (sigmas.len(), self.features.len());
        if given != 1 && given != count {
            let problem =
                format!("σ has {given} values for {count} features; give one, or one for each");
            return Err(Error::parameter("sigma", problem));
        }
        let columns =
            self.features.iter().zip(sigmas.iter().cycle()).flat_map(|(columns, sigma)| {
                self.units[columns.clone()]
                    .iter()
                    .map(move |&(origin, scale)| (origin, scale * sigma))
            });
        Ok(ScaledKernel::new(self.kernel, columns))
    }

    /// The columns that share each bandwidth of a search.
    pub fn tuned_together(&self, sigma: &Sigma) -> Vec<Range<usize>> {
        match sigma {
            Sigma::Shared => std::iter::once(0..self.units.len()).collect(),
            _ => self.features.clone(),
        }
    }
}

/// A search's result. Digits past the third are its noise, and would not read well in a pin.
pub(crate) fn to_three_digits(sigmas: &[f64]) -> Vec<f64> {
    sigmas.iter().map(|&sigma| format!("{sigma:.2e}").parse().unwrap_or(sigma)).collect()
}
