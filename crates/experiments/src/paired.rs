//! The difference between two models' errors on the same rows.
//!
//! Both models find the same rows hard, so the difference is known far better than either error.

use std::f64::consts::SQRT_2;

use ridgebook_core::Precision;
use ridgebook_data::Rows;
use serde::Serialize;

use crate::diagnostics::scores::{mean_over, probability_noise, row_loss};
use crate::numbers::{Estimate, Measure, Real};
use crate::predictions::Predictions;

/// Another model's RMSE or log loss, less this one's. Its numbers are those of `estimate`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(into = "Estimate")]
pub struct Gain {
    pub estimate: Estimate,
    /// Half the width of its 95% confidence interval.
    pub margin: f64,
}

/// How one model stands to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&'static str")]
pub enum Standing {
    Better,
    Worse,
    /// The confidence interval of the gain holds 0.
    Unclear,
    /// They predict alike, but for rounding.
    Same,
}

impl Gain {
    /// What the predictions `own` gain over `other`, for one target of `rows`.
    ///
    /// Where the rows train each other's models, and so `are_mutual`, their errors covary. That
    /// nearly doubles the variance for two models that are much alike, so it is doubled.
    pub(crate) fn of(
        (rows, are_mutual): (&Rows, bool),
        [own, other]: [&Predictions; 2],
        target: usize,
        precision: Precision,
    ) -> Self {
        let loss = |predictions, row| row_loss(rows, predictions, target, row);
        let means =
            [own, other].map(|predictions| mean_over(rows, |row| loss(predictions, row))[0]);
        let (errors, slopes) = match rows.classes {
            Some(_) => (means, [1.0; 2]),
            // The error of a root is to first order.
            None => (
                means.map(f64::sqrt),
                means.map(|mse| if mse > 0.0 { 0.5 / mse.sqrt() } else { 0.0 }),
            ),
        };
        let [_, standard_error] =
            mean_over(rows, |row| slopes[1] * loss(other, row) - slopes[0] * loss(own, row));
        let standard_error = standard_error * if are_mutual { SQRT_2 } else { 1.0 };
        let size = errors[0].max(errors[1]);
        let real = |value: f64| {
            let noise = match rows.classes {
                Some(_) => Real::plain(size, probability_noise(size, precision)),
                None => precision.error(size, size),
            };
            Real { value, noise: 2.0 * noise.noise, ..noise }
        };
        Self {
            estimate: Estimate {
                value: real(errors[1] - errors[0]),
                standard_error: real(standard_error),
            },
            margin: student_975(rows.group_count().saturating_sub(1)) * standard_error,
        }
    }

    pub fn standing(self) -> Standing {
        let Estimate { value: gain, standard_error } = self.estimate;
        if gain.value.abs().max(standard_error.value) <= gain.noise {
            Standing::Same
        } else if gain.value.abs() <= self.margin + gain.noise {
            Standing::Unclear
        } else if gain.value > 0.0 {
            Standing::Better
        } else {
            Standing::Worse
        }
    }
}

impl From<Gain> for Estimate {
    fn from(gain: Gain) -> Self {
        gain.estimate
    }
}

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Self::Better => "clearly better",
            Self::Worse => "clearly worse",
            Self::Unclear => "not clearly different",
            Self::Same => "the same",
        }
    }

    /// The words between the two models' names: "a is clearly better than b".
    pub fn between(self) -> String {
        let link = match self {
            Self::Better | Self::Worse => "than",
            Self::Unclear => "from",
            Self::Same => "as",
        };
        format!("is {} {link}", self.label())
    }
}

impl From<Standing> for &'static str {
    fn from(standing: Standing) -> Self {
        standing.label()
    }
}

/// The 97.5% point of Student's t, by the series in Abramowitz and Stegun (1964), 26.7.5.
fn student_975(freedom: usize) -> f64 {
    const TERMS: [f64; 5] = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    match freedom {
        // The series is far off here.
        0 | 1 => 12.706,
        2 => 4.303,
        _ => TERMS.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn student_s_points_are_those_of_the_tables() {
        for (freedom, point) in [(3, 3.182), (4, 2.776), (9, 2.262), (30, 2.042), (1000, 1.962)] {
            assert!((super::student_975(freedom) - point).abs() < 0.005, "{freedom}");
        }
    }
}
