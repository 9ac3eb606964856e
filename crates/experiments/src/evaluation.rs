//! How well a fit predicts rows that it has not seen, and what it has learnt.

use serde::Serialize;

use crate::explanation::Explanation;
use crate::forecast::naive::NaiveScores;
use crate::numbers::{Datum, Estimate, Keyed, Named, Real};
use crate::paired::{Gain, Standing};
use crate::view::Response;

/// The rows on which a fit is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&'static str")]
pub enum HeldOut {
    Test,
    /// Each row in turn, by a model that has learnt nothing from its fold.
    Cv,
    /// The folds of a series, each forecast from the rows before it.
    Forward,
    LeaveOneOut,
    Kfold,
}

impl HeldOut {
    /// The name for a label, such as "leave-one-out".
    pub fn label(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Cv | Self::Forward => "cv",
            Self::LeaveOneOut => "leave-one-out",
            Self::Kfold => "k-fold",
        }
    }

    /// Whether two rows may each train the model that predicts the other.
    pub(crate) fn is_mutual(self) -> bool {
        !matches!(self, Self::Test | Self::Forward)
    }

    /// The name of a `measure` on these rows, such as `loo_mse`.
    pub(crate) fn key(self, measure: &str) -> String {
        match self {
            Self::Test => format!("test_{measure}"),
            Self::Cv | Self::Forward => format!("cv_{measure}"),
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
#[expect(clippy::large_enum_variant, reason = "a stage has only a few, and they are copied freely")]
pub enum Scores {
    /// `r2` is undefined for a constant target.
    Regression { rmse: Estimate, mae: Estimate, r2: Option<Estimate> },
    /// The last four are of two classes, where the rows have those that they need.
    Classes {
        log_loss: Estimate,
        brier: Estimate,
        balanced_accuracy: Estimate,
        accuracy: Estimate,
        auc: Option<Estimate>,
        average_precision: Option<Estimate>,
        sensitivity: Option<Estimate>,
        specificity: Option<Estimate>,
    },
}

impl Scores {
    /// The score by which models are compared.
    pub fn error(&self) -> Estimate {
        match *self {
            Self::Regression { rmse, .. } => rmse,
            Self::Classes { log_loss, .. } => log_loss,
        }
    }

    /// That score's name in words, and among the numbers.
    pub fn error_names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Regression { .. } => ("RMSE", "rmse"),
            Self::Classes { .. } => ("log loss", "log_loss"),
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
    /// In its place, where there is no linear baseline.
    #[serde(rename = "evaluation")]
    pub bare: Option<BareEvaluation>,
    #[serde(flatten)]
    pub diagnostics: Option<Diagnostics>,
}

/// The scores that cost nothing, for `diagnostics = false`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BareEvaluation {
    pub on: HeldOut,
    pub model: Scores,
    pub constant: Scores,
    /// Of a forecast.
    #[serde(flatten)]
    pub naive: Option<NaiveScores>,
}

/// A fit's scores beside the two baselines, all on the same rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    pub on: HeldOut,
    /// Whether these rows also chose σ or λ.
    #[serde(skip)]
    pub optimistic: bool,
    /// How many they are, however often each was predicted.
    #[serde(skip)]
    pub rows: usize,
    pub model: Scores,
    pub linear: Scores,
    pub constant: Scores,
    /// Of a forecast.
    #[serde(flatten)]
    pub naive: Option<NaiveScores>,
    pub gain_over_linear: Gain,
    pub gain_over_constant: Gain,
    /// How the model stands to the linear baseline.
    pub verdict: Standing,
    /// The share of test rows inside their 95% prediction interval.
    pub coverage: Option<Estimate>,
    /// The same in each fifth of the rows, from the lowest predictions to the highest.
    pub coverage_by_fifth: Option<Vec<Real>>,
    /// The class that sensitivity and the like refer to.
    pub positive: Option<String>,
    /// The probability from which a row is called positive, if the stage sets one.
    pub threshold: Option<Real>,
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
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The training rows with the largest held-out error, the worst first.
    pub worst_rows: Vec<WorstRow>,
    /// The worst of those and of the test rows together.
    #[serde(skip)]
    pub hardest: Vec<WorstRow>,
    /// For the positive one of two classes, or for each of the first few of more.
    #[serde(skip)]
    pub curves: Vec<ClassCurves>,
}

/// How well the probabilities of one class tell it from the rest.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassCurves {
    pub class: usize,
    /// Its share of the rows.
    pub prevalence: f64,
    /// As the threshold falls.
    pub trade_offs: Vec<TradeOff>,
    /// Where the model's own predictions stand.
    pub chosen: TradeOff,
    pub calibration: Vec<ProbabilityBin>,
}

/// What calling some rows positive achieves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TradeOff {
    pub sensitivity: f64,
    pub false_alarm_rate: f64,
    /// Absent if no row is called.
    pub precision: Option<f64>,
}

/// Rows of about the same probability.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProbabilityBin {
    pub predicted: f64,
    /// The share of them that have the class, and its 95% interval.
    pub observed: f64,
    pub interval: [f64; 2],
}

/// A held-out prediction: values, or indices of classes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    pub observed: f64,
    pub predicted: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorstRow {
    /// Counted from 1 among its own rows, since the line depends on how the file was saved.
    pub row: usize,
    #[serde(skip)]
    pub line: u64,
    #[serde(skip)]
    pub on: HeldOut,
    pub observed: Datum,
    pub predicted: Datum,
    /// What the observed class was given.
    #[serde(skip)]
    pub probability: Option<f64>,
}
