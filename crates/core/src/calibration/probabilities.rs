//! Class probabilities from any scores that rise with a class.
//!
//! They are the softmax of offset꜀ + link(score꜀), fitted to left-out rows by maximum likelihood. A
//! straight link is Platt's scaling, and suits scores that are logits already. Least-squares scores
//! are nearer to 2p − 1, so the link may bend as far as the rows bear that out.

use faer::Mat;
use ndarray::{Array2, ArrayView2};

use super::likelihood::Likelihood;
use super::link::Link;
use crate::matrix::column;
use crate::newton::softmax;

/// The prior deviation between neighbouring slopes, as a share of the straight link's slope.
const BEND: f64 = 0.5;
/// A stiffness that lets the link hardly bend.
const STRAIGHT: f64 = 1e4;

/// Left-out rows of a classifier.
#[derive(Debug, Clone, Copy)]
pub struct ClassScores<'a> {
    /// Rows by classes. Two classes have one column, which rises with the second.
    pub scores: ArrayView2<'a, f64>,
    /// Each row's class.
    pub classes: &'a [usize],
    /// A positive weight for each row, or all 1. Only their ratios count.
    pub weights: Option<&'a [f64]>,
    /// How many values were chosen to make these same scores good.
    pub tuned_values: usize,
    /// Whether the likeliest class has to be the one with the best score, at some cost in fit.
    pub keeps_winner: bool,
}

/// Turns a classifier's scores into probabilities.
#[derive(Debug, Clone, PartialEq)]
pub struct Probabilities {
    pub(crate) link: Link,
    /// One for each class.
    pub(crate) offsets: Vec<f64>,
}

impl Probabilities {
    /// Calibrates on at least one left-out row.
    pub fn new(rows: ClassScores) -> Self {
        let mut fit = Likelihood::new(rows);
        let (classes, segments) = (rows.scores.ncols().max(2), fit.segments());
        let start = Mat::from_fn(segments + classes, 1, |at, _| f64::from(at < segments));
        let straight = fit.maximise(start, STRAIGHT);
        let slope = column(straight.as_ref(), 0)[..segments].iter().sum::<f64>() / segments as f64;
        let stiffness = (BEND * slope).powi(-2).min(1e8);
        let mut best = fit.maximise(straight, stiffness);
        if rows.tuned_values > 0 {
            fit.temper(&best, rows.tuned_values as f64);
            best = fit.maximise(best, stiffness);
        }
        fit.probabilities(&best)
    }

    /// A guess for ±1 scores of so many `columns`, where no row can be left out.
    pub fn uncalibrated(columns: usize) -> Self {
        let link = Link { origin: 0.0, knots: Vec::new(), slopes: vec![2.0] };
        Self { link, offsets: vec![0.0; columns.max(2)] }
    }

    /// Rows by classes, from `scores` that are laid out as the left-out ones were.
    pub fn at(&self, scores: ArrayView2<f64>) -> Array2<f64> {
        let mut logits = self.logits(scores);
        logits.rows_mut().into_iter().for_each(|row| _ = softmax(row));
        logits
    }

    pub(super) fn logits(&self, scores: ArrayView2<f64>) -> Array2<f64> {
        let unscored = self.offsets.len() - scores.ncols();
        Array2::from_shape_fn((scores.nrows(), self.offsets.len()), |(row, class)| {
            let link = class.checked_sub(unscored).map(|own| self.link.at(scores[[row, own]]));
            self.offsets[class] + link.unwrap_or(0.0)
        })
    }
}
