//! A model's held-out predictions by line: all that it takes to compare it with another.

use ndarray::Array2;
use ridgebook_core::Precision;
use ridgebook_data::Rows;
use serde::{Deserialize, Serialize};

use crate::evaluation::HeldOut;
use crate::folds::CrossValidation;
use crate::predictions::Predictions;
use crate::trained::{Judged, Trained};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unseen {
    pub(crate) exam: Exam,
    pub(crate) groups: Option<Vec<usize>>,
    pub(crate) predictions: Predictions,
    /// Whether these rows also chose something about the model.
    pub(crate) optimistic: bool,
    /// Each target's name and precision.
    pub(crate) targets: Vec<(String, Precision)>,
}

/// The held-out rows. Models that sat the same exam can be compared row by row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exam {
    /// As in "test RMSE".
    pub on: String,
    /// Whether two rows may each train the model that predicts the other.
    pub is_mutual: bool,
    /// Fold after fold, if there are folds.
    pub lines: Vec<u64>,
    pub fold_sizes: Vec<usize>,
    #[serde(with = "crate::matrix")]
    pub observed: Array2<f64>,
    pub classes: Option<Vec<usize>>,
    pub weights: Option<Vec<f64>>,
}

impl Exam {
    pub fn new(on: HeldOut, rows: &Rows, fold_sizes: Vec<usize>) -> Self {
        Self {
            on: on.label().to_owned(),
            is_mutual: on.is_mutual(),
            lines: rows.lines.clone(),
            fold_sizes,
            observed: rows.y.clone(),
            classes: rows.classes.clone(),
            weights: rows.weights.clone(),
        }
    }
}

impl Unseen {
    /// `None` for very many left-out rows, for which the memory budget makes no room.
    pub(crate) fn of(trained: &Trained, judged: &Judged) -> Option<Self> {
        const MOST_LEFT_OUT: usize = 100_000;
        let is_left_out = matches!(judged.on, HeldOut::LeaveOneOut | HeldOut::Kfold);
        if is_left_out && judged.rows.y.len() > MOST_LEFT_OUT {
            return None;
        }
        let (rows, folds) = (&judged.rows, CrossValidation::of(trained));
        let target = |at| (trained.target_name(at).to_owned(), trained.judged_precision(at));
        Some(Self {
            exam: Exam::new(judged.on, rows, folds.map(CrossValidation::sizes).unwrap_or_default()),
            groups: rows.groups.clone(),
            predictions: Predictions { band: None, ..judged.model.clone() },
            optimistic: judged.optimistic,
            targets: (0..trained.target_count()).map(target).collect(),
        })
    }

    /// The rows, without their features.
    pub(crate) fn rows(&self) -> Rows {
        let Exam { lines, observed, classes, weights, .. } = self.exam.clone();
        let (x, groups) = (Array2::zeros((lines.len(), 0)), self.groups.clone());
        Rows { x, y: observed, classes, weights, groups, keys: lines.clone(), lines }
    }

    /// Why the two cannot be compared, with a fix, unless they can.
    pub fn mismatch(&self, other: &Self) -> Option<String> {
        let (own, other) = (&self.exam, &other.exam);
        Some(if own.on != other.on {
            format!(
                "one has {} scores and the other {} scores; give both data sets the same `cv` or test set",
                own.on, other.on
            )
        } else if own.lines != other.lines || own.fold_sizes != other.fold_sizes {
            "they hold out different rows; give both stages one data set, or give both data sets \
             the same `split`, or the same `id` and `cv`, `test_fraction` or, for a series, `time`"
                .to_owned()
        } else if own != other {
            "their rows have different targets or weights; give both data sets the same".to_owned()
        } else {
            return None;
        })
    }
}
