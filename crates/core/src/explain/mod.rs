//! What a model has learnt, found out only by asking it to predict.
//!
//! A [`BlackBox`] is a function on rows. The rows that it is shown may hold NaN for a blank cell,
//! if the function takes that. Every draw is seeded, so equal calls give equal results.
//!
//! ```
//! use ndarray::{ArrayView2, Axis, array};
//! use ridgebook_core::explain::{BlackBox, numeric_features};
//!
//! let product = |x: ArrayView2<f64>| Ok((&x.column(0) * &x.column(1)).insert_axis(Axis(1)));
//! let model = BlackBox::new(product, numeric_features(2), 1);
//! let shapley = model.shapley(array![[3.0, 4.0]].view(), array![[1.0, 0.0]].view())?;
//! assert_eq!(shapley.base, array![0.0]);
//! assert_eq!(shapley.values, array![[[4.0], [8.0]]]);
//! # Ok::<(), ridgebook_core::Error>(())
//! ```

mod background;
mod levels;
mod local_effects;
mod near_copies;
mod sample;
mod shapley;
mod shuffle;
mod slopes;

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};

pub use self::local_effects::LocalEffects;
pub use self::near_copies::NearCopies;
pub use self::sample::RowSample;
pub use self::shapley::Shapley;
pub use self::slopes::SLOPE_STEP;
use crate::error::Error;
use crate::estimator::FeatureColumns;

/// The numbers in one batch of rows to predict, unless that leaves fewer than [`BATCH_ROWS`].
const BATCH_NUMBERS: usize = 1 << 17;
const BATCH_ROWS: usize = 128;

type Function<'a> = dyn Fn(ArrayView2<f64>) -> Result<Array2<f64>, Error> + Sync + 'a;

/// A model as a function from rows to their outputs.
pub struct BlackBox<'a> {
    function: Box<Function<'a>>,
    features: Vec<FeatureColumns>,
    outputs: usize,
}

/// The features of rows in which each of `count` columns is a number.
pub fn numeric_features(count: usize) -> Vec<FeatureColumns> {
    (0..count).map(|at| FeatureColumns { columns: at..at + 1, is_indicator: false }).collect()
}

impl<'a> BlackBox<'a> {
    /// `function` gives rows by `outputs`. The `features` cover the columns in order.
    pub fn new(
        function: impl Fn(ArrayView2<f64>) -> Result<Array2<f64>, Error> + Sync + 'a,
        features: Vec<FeatureColumns>,
        outputs: usize,
    ) -> Self {
        Self { function: Box::new(function), features, outputs }
    }

    /// The columns of each feature.
    pub fn features(&self) -> &[FeatureColumns] {
        &self.features
    }

    /// The number of values for each row.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// Rows by outputs.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.check(x)?;
        let values = (self.function)(x)?;
        match values.dim() == (x.nrows(), self.outputs) {
            true => Ok(values),
            false => Err(Error::Invalid("a model must give each row all of its outputs")),
        }
    }

    fn width(&self) -> usize {
        self.features.last().map_or(0, |feature| feature.columns.end)
    }

    fn check(&self, x: ArrayView2<f64>) -> Result<(), Error> {
        let columns = self.features.iter().flat_map(|feature| feature.columns.clone());
        if x.ncols() != self.width() {
            Err(Error::Width { expected: self.width(), found: x.ncols() })
        } else if x.ncols() == 0 || !columns.eq(0..x.ncols()) {
            Err(Error::Invalid("the features must cover each column of x once, in order"))
        } else {
            Ok(())
        }
    }

    /// Predicts a row for each of `questions`, in batches. `write` makes the row, and `read` gets
    /// its outputs, in order.
    fn ask<Q>(
        &self,
        mut questions: impl Iterator<Item = Q>,
        write: impl Fn(&Q, ArrayViewMut1<f64>),
        mut read: impl FnMut(Q, ArrayView1<f64>),
    ) -> Result<(), Error> {
        let size = (BATCH_NUMBERS / (self.width() + self.outputs)).max(BATCH_ROWS);
        loop {
            let batch: Vec<Q> = questions.by_ref().take(size).collect();
            if batch.is_empty() {
                return Ok(());
            }
            let mut rows = Array2::zeros((batch.len(), self.width()));
            batch.iter().zip(rows.rows_mut()).for_each(|(question, row)| write(question, row));
            let values = self.predict(rows.view())?;
            batch.into_iter().zip(values.rows()).for_each(|(question, row)| read(question, row));
        }
    }
}

/// A feature's value in a row: a number, the index of a level, or NaN for a blank. A level that
/// has no column is a blank too.
fn value_of(feature: &FeatureColumns, row: ArrayView1<f64>) -> f64 {
    let (start, columns) = (feature.columns.start, feature.columns.clone());
    match (feature.is_indicator, columns.len()) {
        (false, _) => row[start],
        (true, 1) => row[start].round(),
        (true, _) => {
            columns.into_iter().position(|at| row[at] > 0.5).map_or(f64::NAN, |at| at as f64)
        }
    }
}

/// Writes what [`value_of`] reads.
fn set_value(feature: &FeatureColumns, row: &mut ArrayViewMut1<f64>, value: f64) {
    if feature.columns.len() == 1 {
        row[feature.columns.start] = value;
        return;
    }
    for (level, column) in feature.columns.clone().enumerate() {
        row[column] = f64::from(level as f64 == value);
    }
}

fn copy_value(feature: &FeatureColumns, row: &mut ArrayViewMut1<f64>, from: ArrayView1<f64>) {
    feature.columns.clone().for_each(|column| row[column] = from[column]);
}

/// The rank of each value, from 0 to 1. Equal values share their mean rank, and a blank stays one.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = (below as f64 + tied.len() as f64 / 2.0) / order.len() as f64;
        tied.iter().for_each(|&at| ranks[at] = rank);
        below += tied.len();
    }
    ranks
}
