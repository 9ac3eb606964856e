//! A target as one member sees it: on its own scale, centred, and of unit variance.

use ndarray::{Array2, ArrayView2, aview1};
use serde::{Deserialize, Serialize};

use crate::moments::Moments;

/// Whether members may fit a skewed target on another scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Transform {
    /// Some members take a root or a logarithm, where that makes the target clearly less skewed.
    #[default]
    Auto,
    /// Every member fits the target as it is.
    None,
    /// Every member fits its logarithm, so it must be positive.
    Log,
}

/// The scale on which a member fits its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// The target's own.
    Plain,
    /// Its square root.
    Root,
    /// Its logarithm.
    Log,
}

impl Scale {
    fn forward(self, y: f64) -> f64 {
        match self {
            Self::Plain => y,
            Self::Root => y.sqrt(),
            Self::Log => y.ln(),
        }
    }

    fn back(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Root => value.max(0.0).powi(2),
            Self::Log => value.exp(),
        }
    }

    /// This scale or a milder one, whichever first lowers the skewness of `y` by a half.
    pub(super) fn or_milder(self, y: ArrayView2<f64>) -> Self {
        let plain = skewness(y.to_owned());
        // A value that a scale cannot take gives NaN, and fails.
        let helps = |scale: &Self| skewness(y.mapv(|y| scale.forward(y))) < plain - 0.5;
        let from_this = [Self::Log, Self::Root].into_iter().skip_while(|&scale| scale != self);
        { from_this }.find(helps).unwrap_or(Self::Plain)
    }
}

/// Its size, whatever its sign.
fn skewness(y: Array2<f64>) -> f64 {
    let Moments { means, std_devs } = Moments::of(y.view(), None);
    (y.iter().map(|y| ((y - means[0]) / std_devs[0]).powi(3)).sum::<f64>() / y.len() as f64).abs()
}

pub(super) struct Response {
    /// Rows by outputs.
    pub values: Array2<f64>,
    /// The roots of weights whose mean is 1.
    pub root_weights: Vec<f64>,
    pub units: Units,
}

/// The way back from a member's values to the target.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Units {
    pub scale: Scale,
    pub means: Vec<f64>,
    pub deviation: f64,
    /// Undoing a root or a logarithm gives less than the mean. This makes up for it (Duan 1983).
    pub factor: f64,
}

impl Response {
    pub fn new(y: ArrayView2<f64>, weights: Option<&[f64]>, scale: Scale) -> Self {
        let scaled = y.mapv(|y| scale.forward(y));
        let Moments { means, std_devs } = Moments::of(scaled.view(), weights);
        let deviation = Some(std_devs.into_iter().fold(0.0, f64::max)).filter(|&s| s > 0.0);
        let deviation = deviation.unwrap_or(1.0);
        let root_weights = weights.map_or(vec![1.0; y.nrows()], |weights| {
            let mean = weights.iter().sum::<f64>() / weights.len() as f64;
            weights.iter().map(|weight| (weight / mean).sqrt()).collect()
        });
        let values = (scaled - aview1(&means)) / deviation;
        Self { values, root_weights, units: Units { scale, means, deviation, factor: 1.0 } }
    }
}

impl Units {
    pub fn restore(&self, values: Array2<f64>) -> Array2<f64> {
        (values * self.deviation + aview1(&self.means))
            .mapv_into(|v| self.factor * self.scale.back(v))
    }
}
