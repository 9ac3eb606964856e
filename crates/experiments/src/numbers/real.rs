//! A number with its rounding noise and its unit.

use ridgebook_core::Precision;
use serde::{Deserialize, Serialize};

/// A number, with the size of the rounding error that another machine might show in it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Real {
    pub value: f64,
    /// In the number's own units. Digits below it mean nothing; a value below it is only a bound.
    pub noise: f64,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// None, or that of the standardised features.
    Plain,
    /// A part of a whole, which a reader sees in per cent.
    Share,
    Target,
    TargetSquared,
    TargetPerFeature,
    /// A whole number that stands as a headline.
    Count,
}

/// A statistic of a sample of rows. A field `NAME` of this type gives the numbers `NAME` and `NAME_se`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: Real,
    pub standard_error: Real,
}

impl Estimate {
    /// From a value and its standard error, each made a number by `real`.
    pub(crate) fn of([value, standard_error]: [f64; 2], real: impl Fn(f64) -> Real) -> Self {
        Self { value: real(value), standard_error: real(standard_error) }
    }
}

impl Real {
    pub fn plain(value: f64, noise: f64) -> Self {
        Self { value, noise, unit: Unit::Plain }
    }

    /// A value that was given or chosen, and so is the same on every machine.
    pub fn exact(value: f64) -> Self {
        Self::plain(value, 0.0)
    }

    /// A share of some rows. They are counted, so it has no noise.
    pub fn share(value: f64) -> Self {
        Self { unit: Unit::Share, ..Self::exact(value) }
    }

    /// Whether it is 0 but for rounding.
    pub fn is_noise(self) -> bool {
        self.value.abs() < self.noise
    }
}

/// Gives a fit's numbers their noise and their unit.
pub(crate) trait Measure: Copy {
    /// A value of the target.
    fn linear(self, value: f64) -> Real;

    /// A typical error of predictions whose root mean squared error is `rmse`.
    fn error(self, value: f64, rmse: f64) -> Real;

    /// A change of the target per unit of a feature, whose own deviation is `std_dev`.
    fn slope(self, value: f64, std_dev: f64) -> Real;

    /// `count` times a mean squared error.
    fn squared(self, value: f64, count: f64) -> Real;

    /// A squared norm of the fit.
    fn norm(self, value: f64) -> Real;

    /// A number without units, whose terms add up to about `scale`.
    fn ratio(self, value: f64, scale: f64) -> Real;
}

impl Measure for Precision {
    fn linear(self, value: f64) -> Real {
        Real { value, noise: self.noise(value), unit: Unit::Target }
    }

    fn error(self, value: f64, rmse: f64) -> Real {
        Real { value, noise: self.noise(value).min(self.error_noise(rmse)), unit: Unit::Target }
    }

    fn slope(self, value: f64, std_dev: f64) -> Real {
        let step = if std_dev > 0.0 { std_dev } else { 1.0 };
        Real { value, noise: self.noise(value * step) / step, unit: Unit::TargetPerFeature }
    }

    fn squared(self, value: f64, count: f64) -> Real {
        Real { value, noise: self.squared_noise(value, count), unit: Unit::TargetSquared }
    }

    fn norm(self, value: f64) -> Real {
        Real::plain(value, self.norm_noise(value))
    }

    fn ratio(self, value: f64, scale: f64) -> Real {
        Real::plain(value, self.ratio_noise(value, scale))
    }
}
