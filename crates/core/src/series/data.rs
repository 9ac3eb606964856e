//! The rows that a forecaster learns from.

use ndarray::ArrayView2;

use super::layout::Layout;
use crate::error::Error;
use crate::estimator::{Data, FeatureColumns, Observations};
use crate::learnt::Transform;

/// The column of x that holds the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeColumn {
    /// It is a feature of its own.
    pub column: usize,
    /// Whether it counts days, and so has the cycles of the calendar.
    pub is_date: bool,
}

/// The rows of one or more series, in any order.
#[derive(Debug, Clone, Copy)]
pub struct SeriesData<'a> {
    /// The rows to fit.
    pub train: Observations<'a>,
    /// Rows whose error the path reports.
    pub test: Option<Observations<'a>>,
    /// In order, and covering each column once.
    pub features: &'a [FeatureColumns],
    /// Which of them is the time.
    pub time: TimeColumn,
}

impl SeriesData<'_> {
    /// Checks the rows, and sorts them into series.
    pub(super) fn layout(&self, transform: Transform) -> Result<Layout, Error> {
        let Self { train, test, features, time } = *self;
        Data { train, test, features: features.to_vec(), ..Data::new(train.x, train.y) }.check()?;
        if !features.iter().any(|feature| feature.columns == (time.column..time.column + 1)) {
            return Err(Error::Invalid("the time must be a feature of one column"));
        }
        if transform == Transform::Log && train.y.iter().any(|&value| value <= 0.0) {
            let problem = "a logarithm needs a positive target; use `transform = \"auto\"`";
            return Err(Error::parameter("transform", problem));
        }
        let is_tame = |values: ArrayView2<f64>| values.iter().all(|value| value.abs() < 1e100);
        (is_tame(train.x) && is_tame(train.y)).then(|| Layout::new(self)).ok_or(Error::Overflow)
    }
}
