//! The kinds of fitted model, and what each must offer.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use ridgebook_core::{Error, KernelModel, LearntModel, SeriesModel, stored};
use ridgebook_data::{Blank, Feature};

use crate::predictions::Band;

/// Rows as a model takes them.
pub type Input<'a> = CowArray<'a, f64, Ix2>;

/// A model's raw scores. Its calibration, bounds and threshold stand on top, in a [`crate::Model`].
#[derive(Debug, Clone, PartialEq)]
pub enum FittedModel {
    Kernel(Arc<KernelModel>),
    Learnt(Arc<LearntModel>),
    Series(Arc<SeriesModel>),
}

impl FittedModel {
    /// Prepares encoded rows, whose `blanks` hold their feature's mean. The columns keep their places.
    pub fn input<'a>(
        &self,
        x: ArrayView2<'a, f64>,
        blanks: &[Blank],
        features: &[Feature],
    ) -> Input<'a> {
        match self {
            Self::Kernel(_) | Self::Series(_) => x.into(),
            Self::Learnt(_) => with_blanks(x, blanks, features),
        }
    }

    /// Whether it takes a blank in this column for a typical value, which its intervals must then allow for.
    pub fn fills_blanks(&self, column: usize) -> bool {
        match self {
            Self::Kernel(_) | Self::Series(_) => true,
            Self::Learnt(model) => !model.knows_blanks(column),
        }
    }

    /// Rows by the columns of y: quantities in their own units, or scores that rise with a class.
    pub fn scores(&self, input: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        match self {
            Self::Kernel(model) => model.predict(input),
            Self::Learnt(model) => model.predict(input),
            Self::Series(model) => model.predict(input),
        }
    }

    /// How far the errors spread at each row, up to a factor. It grows away from the data.
    pub fn spreads(&self, input: ArrayView2<f64>) -> Result<Option<Array2<f64>>, Error> {
        match self {
            Self::Kernel(model) => model.spreads(input),
            Self::Learnt(model) => model.spreads(input),
            Self::Series(_) => Ok(None),
        }
    }

    /// Whether it brings intervals of its own, in place of calibrated ones.
    pub fn has_band(&self) -> bool {
        match self {
            Self::Kernel(_) | Self::Learnt(_) => false,
            Self::Series(_) => true,
        }
    }

    /// Those intervals.
    pub fn band(&self, input: ArrayView2<f64>) -> Result<Option<Band>, Error> {
        match self {
            Self::Kernel(_) | Self::Learnt(_) => Ok(None),
            Self::Series(model) => {
                model.band(input).map(|[lower, upper]| Some(Band { lower, upper }))
            }
        }
    }

    /// About how many kernel values one row's scores cost.
    pub fn term_count(&self) -> usize {
        match self {
            Self::Kernel(model) => model.predictor.term_count(),
            Self::Learnt(model) => model.term_count(),
            Self::Series(model) => model.term_count(),
        }
    }

    /// How many rows it predicts in one call at full speed.
    pub(crate) fn rows_together(&self) -> usize {
        match self {
            Self::Learnt(model) => model.rows_together(),
            _ => 0,
        }
    }

    /// The place among the `features` of the one that it forecasts along.
    pub fn time(&self, features: &[Feature]) -> Option<usize> {
        let Self::Series(model) = self else { return None };
        features.iter().position(|feature| feature.columns.start == model.time_column())
    }

    pub fn is_approximate(&self) -> bool {
        match self {
            Self::Kernel(model) => model.approximate,
            Self::Learnt(model) => model.is_approximate(),
            Self::Series(_) => false,
        }
    }
}

/// Encoded rows with NaN in their `blanks`.
pub(crate) fn with_blanks<'a>(
    x: ArrayView2<'a, f64>,
    blanks: &[Blank],
    features: &[Feature],
) -> Input<'a> {
    let mut x = Input::from(x);
    for blank in blanks {
        x[[blank.row, features[blank.feature].columns.start]] = f64::NAN;
    }
    x
}

impl From<&FittedModel> for stored::Model {
    fn from(model: &FittedModel) -> Self {
        match model {
            FittedModel::Kernel(model) => Self::from(&**model),
            FittedModel::Learnt(model) => Self::Learnt((&**model).into()),
            FittedModel::Series(model) => Self::Series((&**model).into()),
        }
    }
}

impl TryFrom<stored::Model> for FittedModel {
    type Error = Error;

    fn try_from(model: stored::Model) -> Result<Self, Error> {
        Ok(match model {
            stored::Model::KernelRidge { .. } => Self::Kernel(Arc::new(model.try_into()?)),
            stored::Model::Learnt(model) => Self::Learnt(Arc::new(model.try_into()?)),
            stored::Model::Series(series) => Self::Series(Arc::new(series.try_into()?)),
        })
    }
}
