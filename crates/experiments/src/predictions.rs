//! What a model says about some rows, as plain data.

use ndarray::{Array2, ArrayView1, Axis};
use ridgebook_core::Calibration;
use ridgebook_data::OutputColumn;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// Rows by the columns of y: the quantities, or the classes' scores.
    #[serde(with = "crate::matrix")]
    pub values: Array2<f64>,
    /// Each row's predicted class.
    pub classes: Option<Vec<usize>>,
    /// Rows by classes.
    #[serde(with = "crate::matrix::optional")]
    pub probabilities: Option<Array2<f64>>,
    /// Of two classes, the one that sensitivity and the like refer to.
    pub positive: Option<usize>,
    pub band: Option<Band>,
}

/// The ends of 95% prediction intervals, rows by quantities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Band {
    #[serde(with = "crate::matrix")]
    pub lower: Array2<f64>,
    #[serde(with = "crate::matrix")]
    pub upper: Array2<f64>,
}

/// The class that a row of scores stands for. A tie goes to the first.
pub fn class_of(scores: ArrayView1<f64>) -> usize {
    match scores.len() {
        1 => usize::from(scores[0] > 0.0),
        count => (0..count)
            .fold(0, |best, class| if scores[class] > scores[best] { class } else { best }),
    }
}

/// The column that marks each row of a table from an approximate fit.
pub fn approximate_column(rows: usize) -> OutputColumn {
    OutputColumn::flags("approximate", std::iter::repeat_n(true, rows))
}

impl Predictions {
    /// Scores that stand as they are.
    pub fn plain(values: Array2<f64>, are_classes: bool) -> Self {
        let classes = are_classes.then(|| values.rows().into_iter().map(class_of).collect());
        Self { values, classes, probabilities: None, positive: None, band: None }
    }

    /// Scores of classes, with the `probabilities` that they stand for. The likeliest class wins.
    pub fn of_classes(values: Array2<f64>, probabilities: Array2<f64>) -> Self {
        let classes = Some(probabilities.rows().into_iter().map(class_of).collect());
        Self { classes, probabilities: Some(probabilities), ..Self::plain(values, false) }
    }

    /// Takes over the positive class, and calls it from the threshold up if there is one.
    #[must_use]
    pub fn decided_by(mut self, Calibration { positive, threshold, .. }: &Calibration) -> Self {
        if let (Some(own), Some(threshold), Some(found)) =
            (*positive, threshold, &self.probabilities)
        {
            let call = |probability: &f64| if probability >= threshold { own } else { 1 - own };
            self.classes = Some(found.column(own).iter().map(call).collect());
        }
        Self { positive: *positive, ..self }
    }

    /// The probability that a row has this class. Without probabilities, the predicted class has it all.
    pub fn probability(&self, row: usize, class: usize) -> f64 {
        match (&self.probabilities, &self.classes) {
            (Some(probabilities), _) => probabilities[[row, class]],
            (None, classes) => f64::from(classes.as_ref().is_some_and(|all| all[row] == class)),
        }
    }

    /// Some of the rows.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let pick = |all: &Array2<f64>| all.select(Axis(0), rows);
        Self {
            values: pick(&self.values),
            classes: self.classes.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            probabilities: self.probabilities.as_ref().map(pick),
            positive: self.positive,
            band: (self.band.as_ref())
                .map(|band| Band { lower: pick(&band.lower), upper: pick(&band.upper) }),
        }
    }

    /// The rows of all `parts` in turn, with what every part has. `None` if their columns differ.
    pub fn concat(parts: &[&Self]) -> Option<Self> {
        let join = |field: fn(&Self) -> Option<&Array2<f64>>| {
            let views = parts.iter().map(|part| field(part).map(|all| all.view()));
            ndarray::concatenate(Axis(0), &views.collect::<Option<Vec<_>>>()?).ok()
        };
        let classes: Option<Vec<_>> = parts.iter().map(|part| part.classes.as_deref()).collect();
        let lower = join(|part| Some(&part.band.as_ref()?.lower));
        let upper = join(|part| Some(&part.band.as_ref()?.upper));
        Some(Self {
            values: join(|part| Some(&part.values))?,
            classes: classes.map(|classes| classes.concat()),
            probabilities: join(|part| part.probabilities.as_ref()),
            positive: parts.first()?.positive,
            band: lower.zip(upper).map(|(lower, upper)| Band { lower, upper }),
        })
    }
}
