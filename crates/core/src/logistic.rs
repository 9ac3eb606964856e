//! Logistic regression: the straight line that a kernel fit of classes is compared with.

use faer::{Mat, Par};
use ndarray::Axis;

use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::kernel::{Kernel, ScaledKernel};
use crate::matrix::{add_lower_product, pieces, product, solve_positive};
use crate::predictor::Predictor;
use crate::problem::{Problem, Weighted};

/// Minimises Σ wᵢ ln(1 + exp(−yᵢ (b + θ·xᵢ))) + ½‖θ‖² for each column of y = ±1, by Newton's method.
///
/// This is scikit-learn's `LogisticRegression` with C = 1, on x divided by `scales`. The intercept
/// is always free.
pub fn logistic(problem: Problem, scales: &[f64]) -> Result<Predictor, Error> {
    let width = problem.x.ncols();
    let kernel = ScaledKernel::new(Kernel::Linear, scales.iter().map(|&scale| (0.0, scale)));
    let weighted = Weighted::new(Problem { intercept: true, ..problem }, &kernel)?;
    let design = Mat::from_fn(weighted.len(), width + 1, |i, j| {
        weighted.points.point(i).get(j).map_or(1.0, |&x| x)
    });
    let weights: Vec<f64> = weighted.root_weights.iter().map(|s| s * s).collect();
    let fits: Vec<Mat<f64>> =
        problem.y.axis_iter(Axis(1)).map(|y| newton(&design, &y.to_vec(), &weights)).collect();
    let slopes = Mat::from_fn(width, fits.len(), |i, j| fits[j][(i, 0)]);
    let intercepts = fits.iter().map(|fit| fit[(width, 0)]).collect();
    let expansion = Expansion::new(Features::Columns { width }, slopes.as_ref(), intercepts);
    Ok(Predictor { kernel: weighted.kernel, expansion, shortcut: None })
}

/// The last column of `design` is the unpenalised constant.
fn newton(design: &Mat<f64>, signs: &[f64], weights: &[f64]) -> Mat<f64> {
    let (rows, size) = design.shape();
    let evaluate = |theta: &Mat<f64>| {
        let scores = product(design.as_ref(), theta.as_ref(), Par::Seq);
        let margins: Vec<f64> =
            scores.col(0).iter().zip(signs).map(|(score, y)| score * y).collect();
        let losses = margins
            .iter()
            .zip(weights)
            .map(|(m, w)| w * ((-m).max(0.0) + (-m.abs()).exp().ln_1p()));
        (losses.sum::<f64>() + 0.5 * theta.get(..size - 1, ..).squared_norm_l2(), margins)
    };
    let mut theta = Mat::zeros(size, 1);
    let (mut loss, mut margins) = evaluate(&theta);
    for _ in 0..100 {
        let wrong: Vec<f64> = margins.iter().map(|margin| 1.0 / (1.0 + margin.exp())).collect();
        let pull = Mat::from_fn(rows, 1, |i, _| weights[i] * signs[i] * wrong[i]);
        let mut descent = product(design.transpose(), pull.as_ref(), Par::Seq);
        let mut hessian = Mat::zeros(size, size);
        for j in 0..size - 1 {
            descent[(j, 0)] -= theta[(j, 0)];
            hessian[(j, j)] = 1.0;
        }
        let curvatures: Vec<f64> =
            wrong.iter().zip(weights).map(|(p, w)| w * p * (1.0 - p)).collect();
        for some in pieces(0..rows, 1024) {
            let block = design.get(some.clone(), ..);
            let scaled = faer::ColRef::from_slice(&curvatures[some]).as_diagonal() * block;
            add_lower_product(hessian.as_mut(), 1.0, scaled.transpose(), block);
        }
        let mut step = descent.clone();
        solve_positive(hessian.as_mut(), step.as_mut());
        let gain = step.col(0).transpose() * descent.col(0);
        // Near the minimum the loss no longer shows the gain, and the full step is right.
        let lengths = (0..40).map(|halvings| 0.5f64.powi(halvings));
        let mut trials = lengths
            .map(|length| &theta + faer::Scale(length) * &step)
            .map(|next| (evaluate(&next), next));
        let Some(accepted) = trials.find(|((next, _), _)| *next <= loss * (1.0 + 1e-13)) else {
            break;
        };
        ((loss, margins), theta) = accepted;
        if gain < 1e-14 * (1.0 + loss) {
            break;
        }
    }
    theta
}
