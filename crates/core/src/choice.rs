//! The fits that are asked of a factorisation, and what is known about each.

use ndarray::Array2;

/// One fit: a column of `y` at one λ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Choice {
    /// Zero or more.
    pub lambda: f64,
    /// The column of `y`.
    pub target: usize,
}

impl Choice {
    /// Every λ with every one of `targets` columns, the target varying fastest.
    pub fn grid(lambdas: &[f64], targets: usize) -> Vec<Self> {
        let at = |&lambda| (0..targets).map(move |target| Self { lambda, target });
        lambdas.iter().flat_map(at).collect()
    }
}

/// One λ, and the positions of the choices that use it.
pub(crate) struct Shift {
    pub lambda: f64,
    pub choices: Vec<usize>,
}

impl Shift {
    pub fn gather(choices: &[Choice]) -> Vec<Self> {
        let mut order: Vec<usize> = (0..choices.len()).collect();
        order.sort_by(|&a, &b| choices[a].lambda.total_cmp(&choices[b].lambda));
        order
            .chunk_by(|&a, &b| choices[a].lambda == choices[b].lambda)
            .map(|same| Self { lambda: choices[same[0]].lambda, choices: same.to_vec() })
            .collect()
    }
}

/// A fit in numbers.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Summary {
    /// αᵀKα.
    pub rkhs_norm_sq: f64,
    /// The trace of the hat matrix, in which an intercept counts as one.
    pub effective_dimension: f64,
    /// The weighted mean squared residual.
    pub train_mse: f64,
}

/// The errors of refits that each leave out one group of rows.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldOutErrors {
    /// For each choice, the weighted mean squared error, unless rounding decides a refit.
    pub mse: Vec<Option<f64>>,
    /// Observed less predicted, rows by choices, if they were to be kept.
    /// A column without an `mse` means nothing.
    pub residuals: Option<Array2<f64>>,
}

/// A fit and one row, in the eigenvectors uₖ of the weighted and centred Gram matrix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mode {
    /// λₖ.
    pub eigenvalue: f64,
    /// uₖ·α. It shares an arbitrary sign with `row`.
    pub alpha: f64,
    /// The entry of uₖ at the row.
    pub row: f64,
}
