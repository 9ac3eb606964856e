//! How well a link and offsets explain the classes of left-out rows.

use faer::{Mat, Par};
use ndarray::{Array1, Array2, Axis};

use super::link::Link;
use super::probabilities::{ClassScores, Probabilities};
use super::quantiles::effective_count;
use crate::matrix::{add_product, column, solve_positive, view_of};
use crate::newton::{minimise, softmax};

/// The knots, in units of the scores' spread about the middle between right and wrong classes.
const KNOTS: [f64; 7] = [-1.05, -0.7, -0.35, 0.0, 0.35, 0.7, 1.05];
/// The weight of the logarithmic barrier that keeps each slope positive.
const BARRIER: f64 = 0.1;
/// The prior deviation of an offset about the logarithm of its class's share.
const OFFSET_DEVIATION: f64 = 3.0;
/// Scores that differ by less say nothing, and their rounding must not be magnified.
const LEAST_SPREAD: f64 = 1e-3;
/// About the most rows that are used. Each class has an equal part, so a rare one keeps all of its own.
const ROWS: usize = 20_000;

/// The penalised likelihood of the slopes and then the offsets. It is convex in them.
pub(super) struct Likelihood {
    scores: Array2<f64>,
    /// Its knots and origin. The slopes are sought per unit of the scores' `spread`.
    link: Link,
    spread: f64,
    /// Rows by classes.
    targets: Array2<f64>,
    weights: Array1<f64>,
    shares: Array1<f64>,
    /// 1, or 0 where offsets are to have no effect.
    offset_gain: f64,
    barrier: f64,
    /// Whether each slope is held near the next.
    is_tied: Vec<bool>,
}

impl Likelihood {
    pub fn new(all: ClassScores) -> Self {
        let count = all.scores.ncols().max(2);
        let unscored = count - all.scores.ncols();
        let weight = |&row: &usize| all.weights.map_or(1.0, |weights| weights[row]);
        let mut members = vec![Vec::new(); count];
        all.classes.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        let everyone = members.iter().flatten().map(weight);
        let unit = effective_count(everyone.clone()) / everyone.sum::<f64>();

        let (mut rows, mut weights, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        let mut shares = Array1::from_elem(count, 0.5);
        for (members, share) in members.iter().zip(&mut shares) {
            let kept = members.iter().step_by((members.len() * count).div_ceil(ROWS).max(1));
            let total = unit * members.iter().map(weight).sum::<f64>();
            let scale = total / kept.clone().map(weight).sum::<f64>();
            weights.extend(kept.clone().map(|row| scale * weight(row)));
            rows.extend(kept.copied());
            // As in Platt's scaling, rows that are all told apart leave some doubt.
            doubts.push(0.5 / (effective_count(members.iter().map(weight)) + 2.0));
            *share += total;
        }
        shares /= shares.sum();
        let targets = Array2::from_shape_fn((rows.len(), count), |(at, class)| {
            let own = all.classes[rows[at]];
            if class == own { 1.0 - doubts[own] } else { doubts[own] / (count - 1) as f64 }
        });

        let scores = all.scores.select(Axis(0), &rows);
        let (middle, spread) = centre(&scores, |at, own| all.classes[rows[at]] == own + unscored);
        let knots: Vec<f64> = KNOTS.iter().map(|knot| middle + spread * knot).collect();
        let origin = if all.keeps_winner { 0.0 } else { middle };
        // An origin beyond the knots leaves a gap to bridge, with a slope that is unlike the others.
        let mut is_tied = vec![true; knots.len()];
        (is_tied[0], is_tied[knots.len() - 1]) =
            (origin >= knots[0], origin <= knots[knots.len() - 1]);
        let link = Link { origin, slopes: vec![0.0; knots.len() + 1], knots };
        let (weights, offset_gain) = (Array1::from(weights), f64::from(!all.keeps_winner));
        Self {
            scores,
            link,
            spread,
            targets,
            weights,
            shares,
            offset_gain,
            barrier: BARRIER,
            is_tied,
        }
    }

    pub fn segments(&self) -> usize {
        self.link.slopes.len()
    }

    /// What these parameters stand for.
    pub fn probabilities(&self, at: &Mat<f64>) -> Probabilities {
        let (slopes, offsets) = column(at.as_ref(), 0).split_at(self.segments());
        let slopes = slopes.iter().map(|slope| slope / self.spread).collect();
        let offsets = offsets.iter().map(|offset| offset * self.offset_gain).collect();
        Probabilities { link: Link { slopes, ..self.link.clone() }, offsets }
    }

    /// The negative log likelihood, and the probabilities, at these parameters.
    fn evaluate(&self, at: &Mat<f64>) -> (f64, Array2<f64>) {
        let mut logits = self.probabilities(at).logits(self.scores.view());
        let mut loss = 0.0;
        for (row, logits) in logits.rows_mut().into_iter().enumerate() {
            let expected = logits.dot(&self.targets.row(row));
            loss += self.weights[row] * (softmax(logits) - expected);
        }
        (loss, logits)
    }

    /// The best parameters, where neighbouring slopes differ with the precision `stiffness`.
    pub fn maximise(&self, start: Mat<f64>, stiffness: f64) -> Mat<f64> {
        let (segments, size) = (self.segments(), start.nrows());
        // The priors' value, descent and curvature.
        let priors = |at: &Mat<f64>| {
            let (mut value, mut descent, mut hessian) =
                (0.0, Mat::<f64>::zeros(size, 1), Mat::<f64>::zeros(size, size));
            for (i, slope) in at.col(0).iter().take(segments).enumerate() {
                value -= self.barrier * slope.ln();
                (descent[(i, 0)], hessian[(i, i)]) =
                    (self.barrier / slope, self.barrier / (slope * slope));
            }
            for i in (0..segments - 1).filter(|&i| self.is_tied[i]) {
                let bend = at[(i + 1, 0)] - at[(i, 0)];
                value += stiffness * bend * bend / 2.0;
                for (own, other, sign) in [(i, i + 1, 1.0), (i + 1, i, -1.0)] {
                    descent[(own, 0)] += sign * stiffness * bend;
                    hessian[(own, own)] += stiffness;
                    hessian[(own, other)] -= stiffness;
                }
            }
            for (i, share) in (segments..).zip(&self.shares) {
                let (excess, precision) = (at[(i, 0)] - share.ln(), OFFSET_DEVIATION.powi(-2));
                value += precision * excess * excess / 2.0;
                (descent[(i, 0)], hessian[(i, i)]) = (-precision * excess, precision);
            }
            (value, descent, hessian)
        };
        let loss = |at: &Mat<f64>| {
            let (loss, probabilities) = self.evaluate(at);
            (loss + priors(at).0, probabilities)
        };
        minimise(start, loss, |at, probabilities| {
            let (_, mut descent, mut hessian) = priors(at);
            self.add_derivatives(probabilities, &mut descent, &mut hessian);
            let mut step = descent.clone();
            solve_positive(hessian.as_mut(), step.as_mut());
            (descent, step)
        })
    }

    /// A row's curvature is the covariance, over its classes, of their logits' gradients.
    fn add_derivatives(&self, found: &Array2<f64>, descent: &mut Mat<f64>, hessian: &mut Mat<f64>) {
        let (segments, classes) = (self.segments(), found.ncols());
        let mut means = Array2::zeros((found.nrows(), segments + classes));
        let mut gradient = vec![(0, 0.0); segments + 1];
        for ((row, class), &probability) in found.indexed_iter() {
            let weight = self.weights[row];
            gradient.clear();
            if let Some(own) = class.checked_sub(classes - self.scores.ncols()) {
                let runs = self.link.runs(self.scores[[row, own]]).map(|run| run / self.spread);
                gradient.extend(runs.enumerate().filter(|run| run.1 != 0.0));
            }
            gradient.push((segments + class, self.offset_gain));
            for &(i, a) in &gradient {
                descent[(i, 0)] += weight * (self.targets[[row, class]] - probability) * a;
                means[[row, i]] += weight.sqrt() * probability * a;
                gradient.iter().for_each(|&(j, b)| hessian[(i, j)] += weight * probability * a * b);
            }
        }
        let means = view_of(&means);
        add_product(hessian.as_mut(), -1.0, means.transpose(), means, Par::Seq);
    }

    /// Takes the fit at these parameters as the targets, less the confidence that `tuned` values would
    /// have gained by chance (after van Houwelingen and le Cessie 1990).
    pub fn temper(&mut self, at: &Mat<f64>, tuned: f64) {
        let (loss, probabilities) = self.evaluate(at);
        let totals = self.weights.dot(&self.targets);
        let gain = (2.0 * (-totals.dot(&self.shares.ln()) - loss)).max(0.0);
        let mut tempered = probabilities.powf(gain / (gain + tuned)) + f64::MIN_POSITIVE;
        // Each class gets its own total back.
        for _ in 0..30 {
            tempered *= &(&totals / &self.weights.dot(&tempered));
            tempered /= &tempered.sum_axis(Axis(1)).insert_axis(Axis(1));
        }
        // These targets rise with the scores by themselves, and the barrier would undo their flatness.
        (self.targets, self.barrier) = (tempered, 1e-4 * BARRIER);
    }
}

/// The mean and the deviation of the scores, with those of right and of wrong classes counting alike.
fn centre(scores: &Array2<f64>, is_right: impl Fn(usize, usize) -> bool) -> (f64, f64) {
    let sides = || scores.indexed_iter().map(|((row, own), &score)| (is_right(row, own), score));
    let right = sides().filter(|side| side.0).count();
    let counts = [scores.len() - right, right];
    let total = counts.iter().filter(|&&count| count > 0).count();
    let mean = |of: &dyn Fn(f64) -> f64| {
        sides()
            .map(|(side, score)| of(score) / (total * counts[usize::from(side)]) as f64)
            .sum::<f64>()
    };
    let middle = mean(&|score| score);
    (middle, mean(&|score| (score - middle).powi(2)).sqrt().max(LEAST_SPREAD))
}
