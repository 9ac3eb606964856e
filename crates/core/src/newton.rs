//! Newton's method for the convex losses of classes.

use faer::{Mat, Scale};
use ndarray::ArrayViewMut1;

/// Turns logits into probabilities, and returns the logarithm of the sum of their exponentials.
pub(crate) fn softmax(mut logits: ArrayViewMut1<f64>) -> f64 {
    let top = logits.fold(f64::MIN, |top, &logit| top.max(logit));
    logits.mapv_inplace(|logit| (logit - top).exp());
    let sum = logits.sum();
    logits /= sum;
    top + sum.ln()
}

/// The sum of the products of two matrices' entries.
pub(crate) fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    a.col_iter().zip(b.col_iter()).map(|(a, b)| a.transpose() * b).sum()
}

/// Minimises `loss` until rounding hides the gain. It may be NaN outside its domain.
///
/// `direction` gives the negative gradient and the step, from what `loss` worked out at that point.
pub(crate) fn minimise<Found>(
    mut at: Mat<f64>,
    loss: impl Fn(&Mat<f64>) -> (f64, Found),
    direction: impl Fn(&Mat<f64>, &Found) -> (Mat<f64>, Mat<f64>),
) -> Mat<f64> {
    let (mut value, mut found) = loss(&at);
    for _ in 0..200 {
        let (descent, step) = direction(&at, &found);
        let size = 1.0 + value.abs();
        // Near the minimum the loss no longer shows the gain, and the full step is right.
        let mut trials = (0..60)
            .map(|halvings| &at + Scale(0.5f64.powi(halvings)) * &step)
            .map(|next| (loss(&next), next));
        let Some(accepted) = trials.find(|((next, _), _)| *next <= value + 1e-12 * size) else {
            break;
        };
        ((value, found), at) = accepted;
        if inner(&descent, &step) < 1e-14 * size {
            break;
        }
    }
    at
}
