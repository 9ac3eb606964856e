//! How well a fit predicts rows that it has not seen, and what it has learnt.

use serde::{Serialize, Serializer};

use crate::numbers::{Datum, Estimate, Keyed, Named, Real, Reals};
use crate::paired::{Gain, Standing};
use crate::view::{Axis, Response};

/// The rows on which a fit is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&'static str")]
pub enum HeldOut {
    Test,
    /// Each row in turn, by a model that has learnt nothing from its fold.
    Cv,
    LeaveOneOut,
    Kfold,
}

impl HeldOut {
    /// The name for a label, such as "leave-one-out".
    pub fn label(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Cv => "cv",
            Self::LeaveOneOut => "leave-one-out",
            Self::Kfold => "k-fold",
        }
    }

    /// The name of a `measure` on these rows, such as `loo_mse`.
    pub(crate) fn key(self, measure: &str) -> String {
        match self {
            Self::Test => format!("test_{measure}"),
            Self::Cv => format!("cv_{measure}"),
            Self::LeaveOneOut => format!("loo_{measure}"),
            Self::Kfold => format!("kfold_{measure}"),
        }
    }

    pub(crate) fn keyed<T>(self, measure: &str, value: T) -> Keyed<T> {
        Keyed { key: self.key(measure), value }
    }
}

impl From<HeldOut> for &'static str {
    fn from(on: HeldOut) -> Self {
        on.label()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scores {
    /// `r2` is undefined for a constant target.
    Regression {
        rmse: Estimate,
        mae: Estimate,
        r2: Option<Estimate>,
    },
    Classes {
        accuracy: Estimate,
    },
}

impl Scores {
    /// The score by which models are compared.
    pub fn error(&self) -> Estimate {
        match *self {
            Self::Regression { rmse, .. } => rmse,
            Self::Classes { accuracy } => {
                Estimate { value: Real::share(1.0 - accuracy.value.value), ..accuracy }
            }
        }
    }

    /// That score's name in words, and among the numbers.
    pub fn error_names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Regression { .. } => ("RMSE", "rmse"),
            Self::Classes { .. } => ("error rate", "error_rate"),
        }
    }
}

/// The scores of one fold of a cross-validation.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FoldScores {
    /// Counted from 1.
    pub repeat: usize,
    pub fold: String,
    pub rows: usize,
    #[serde(flatten)]
    pub model: Scores,
    pub gain_over_linear: Gain,
}

/// How well any model predicts one target.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assessment {
    #[serde(skip)]
    pub name: String,
    pub evaluation: Option<Evaluation>,
    #[serde(flatten)]
    pub diagnostics: Option<Diagnostics>,
}

/// A fit's scores beside the two baselines, all on the same rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    pub on: HeldOut,
    /// Whether these rows also chose σ or λ.
    #[serde(skip)]
    pub optimistic: bool,
    pub model: Scores,
    pub linear: Scores,
    pub constant: Scores,
    pub gain_over_linear: Gain,
    pub gain_over_constant: Gain,
    /// How the model stands to the linear baseline.
    pub verdict: Standing,
    /// The share of test rows inside their 95% prediction interval.
    pub coverage: Option<Real>,
    /// For each observed class, its rows by predicted class.
    pub confusion: Option<Named<Vec<usize>>>,
    /// Under cross-validation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<FoldScores>,
}

/// What `diagnostics = true` shows of a target beside its evaluation.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagnostics {
    #[serde(skip)]
    pub response: Response,
    /// The observed and the predicted value of at most 2,000 seeded rows of the evaluation.
    #[serde(skip)]
    pub held_out: Vec<Prediction>,
    /// Every feature, the strongest first.
    #[serde(rename = "average_marginal_effects", serialize_with = "averages_by_feature")]
    pub effects: Vec<Effect>,
    /// The training rows with the largest held-out error, the worst first.
    pub worst_rows: Vec<WorstRow>,
}

/// A held-out prediction: values, or indices of classes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    pub observed: f64,
    pub predicted: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorstRow {
    /// Counted from 1 among the training rows, since the line depends on how the file was saved.
    pub row: usize,
    #[serde(skip)]
    pub line: u64,
    pub observed: Datum,
    pub predicted: Datum,
}

/// How the prediction moves with one feature, averaged over a seeded sample of rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// The feature's place among the features.
    pub position: usize,
    pub column: String,
    pub axis: Axis,
    /// The mean score at each of the axis's nodes, in layers as in a [`crate::view::Field`].
    pub curves: Vec<Vec<f64>>,
    /// The mean slope per unit (per day for a date), or for a category the gap between its highest
    /// and lowest level.
    pub average_marginal: Reals,
}

fn averages_by_feature<S: Serializer>(effects: &[Effect], to: S) -> Result<S::Ok, S::Error> {
    let mut effects: Vec<&Effect> = effects.iter().collect();
    effects.sort_by_key(|effect| effect.position);
    to.collect_map(effects.into_iter().map(|effect| (&effect.column, &effect.average_marginal)))
}
