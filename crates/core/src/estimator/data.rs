//! The rows that an estimator learns from.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::error::Error;
use crate::holdout::Holdout;
use crate::problem::Problem;

/// Rows with their targets.
#[derive(Debug, Clone, Copy)]
pub struct Observations<'a> {
    /// Rows by columns.
    pub x: ArrayView2<'a, f64>,
    /// Rows by targets.
    pub y: ArrayView2<'a, f64>,
    /// A positive weight for each row, or all 1.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Observations<'a> {
    /// The number of rows, each counted by its weight.
    pub fn total_weight(&self) -> f64 {
        self.weights.map_or(self.x.nrows() as f64, |weights| weights.iter().sum())
    }

    /// The objective on these rows.
    pub fn problem(self, intercept: bool) -> Problem<'a> {
        Problem { x: self.x, y: self.y, weights: self.weights, intercept }
    }
}

/// The columns of x that make up one feature, and so share a bandwidth.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeatureColumns {
    /// One column, or one for each level of a category.
    pub columns: Range<usize>,
    /// Whether they hold 0 and 1, which standardising leaves alone.
    pub is_indicator: bool,
}

/// Training rows, and what else is known about them.
#[derive(Debug, Clone)]
pub struct Data<'a> {
    /// The rows to fit.
    pub train: Observations<'a>,
    /// Rows whose error the path reports. Only [`Select::Test`](super::Select::Test) learns from them.
    pub test: Option<Observations<'a>>,
    /// In order, and covering each column once.
    pub features: Vec<FeatureColumns>,
    /// Whether the columns of y are classes, each coded as +1 against −1 for the rest.
    pub classes: bool,
    /// A label for each training row. Rows with equal labels are held out together.
    pub groups: Option<&'a [usize]>,
    /// Each training row's fold. Without them, groups are dealt into folds by the seed.
    pub folds: Option<&'a [usize]>,
}

impl<'a> Data<'a> {
    /// Independent, unweighted rows, in which each column is a number and a feature.
    pub fn new(x: ArrayView2<'a, f64>, y: ArrayView2<'a, f64>) -> Self {
        let feature = |column| FeatureColumns { columns: column..column + 1, is_indicator: false };
        Self {
            train: Observations { x, y, weights: None },
            test: None,
            features: (0..x.ncols()).map(feature).collect(),
            classes: false,
            groups: None,
            folds: None,
        }
    }

    /// The number of training rows.
    pub(super) fn rows(&self) -> usize {
        self.train.x.nrows()
    }

    /// The columns of y of everything that gets its own λ.
    pub(crate) fn outputs(&self) -> Vec<Range<usize>> {
        let (count, share) = (self.train.y.ncols(), self.classes);
        let width = if share { count } else { 1 };
        (0..count).step_by(width).map(|first| first..first + width).collect()
    }

    /// The rows that must be held out together.
    pub(crate) fn holdout(&self) -> Holdout {
        self.groups.map_or_else(|| Holdout::each_row(self.rows()), Holdout::by_label)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        [self.train].iter().chain(&self.test).try_for_each(|rows| rows.problem(true).check())?;
        self.check_shapes()
    }

    pub(crate) fn check_shapes(&self) -> Result<(), Error> {
        let Observations { x, y, .. } = self.train;
        let lengths = [self.groups.map(<[_]>::len), self.folds.map(<[_]>::len)];
        let columns = self.features.iter().flat_map(|feature| feature.columns.clone());
        let is_alike =
            |test: Observations| (test.x.ncols(), test.y.ncols()) == (x.ncols(), y.ncols());
        Err(Error::Invalid(if lengths.into_iter().flatten().any(|length| length != x.nrows()) {
            "groups and folds need one value for each training row"
        } else if !columns.eq(0..x.ncols()) || self.features.iter().any(|f| f.columns.is_empty()) {
            "the features must cover each column of x once, in order"
        } else if !self.test.is_none_or(is_alike) {
            "the test rows need the columns of the training rows"
        } else {
            return Ok(());
        }))
    }
}
