//! Held-out residuals from the low-rank factorisation.
//!
//! The residuals of a refit without group g are (I − H)_gg⁻¹ r_g. Both factors are split into the
//! part outside the modes, which no λ changes, and Σₖ uₖ uₖᵀ λ/(sₖ² + λ). Nothing then cancels as
//! λ falls, and where the first part is 0 the limit at λ = 0 comes out too.

use faer::{Mat, MatRef, Par};
use rayon::prelude::*;

use super::{BLOCK, LowRank, WAVE};
use crate::choice::{Choice, Shift};
use crate::error::Error;
use crate::holdout::{Bundle, ErrorSums, Holdout};
use crate::matrix::{
    add_lower_product, add_product, column, column_mut, pieces, product, solve_positive,
};
use crate::problem::Weighted;
use crate::progress::{Progress, Task};
use crate::solver::ExactHoldout;

/// What every bundle needs.
struct Filters<'a> {
    choices: &'a [Choice],
    shifts: Vec<Shift>,
    /// λ/(sₖ² + λ), modes by shifts, and then a column of −1 for the part outside the modes.
    lost: Mat<f64>,
    /// That share of Uᵀy, modes by choices.
    lost_amounts: Mat<f64>,
}

impl ExactHoldout for LowRank {
    fn held_out(
        &self,
        problem: &Weighted,
        choices: &[Choice],
        holdout: &Holdout,
        sums: &mut ErrorSums,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let filters = self.filters(choices);
        let is_large = |size: usize| downdate_is_cheaper(self.rank(), size, filters.shifts.len());
        let large: Vec<_> = holdout.groups().filter(|group| is_large(group.len())).collect();
        let mut bundles = holdout.bundles(|size| !is_large(size), BLOCK);
        let task = Task::new(progress, "leaving rows out", problem.len() / BLOCK + large.len() + 1);
        loop {
            let wave: Vec<Bundle> = bundles.by_ref().take(WAVE).collect();
            if wave.is_empty() {
                break;
            }
            let blocks: Vec<_> =
                wave.par_iter().map(|bundle| self.closed_form(problem, bundle, &filters)).collect();
            for (bundle, block) in wave.iter().zip(blocks) {
                sums.add(&bundle.rows, 0..choices.len(), block.as_ref());
                task.step()?;
            }
        }
        // A downdate holds several square matrices, so large ones run one at a time.
        for wave in large.chunks(if self.rank() < 512 { WAVE } else { 1 }) {
            let fits: Vec<_> =
                wave.par_iter().map(|group| self.without(problem, group, choices)).collect();
            for (group, fit) in wave.iter().zip(fits) {
                let (coefficients, intercepts) = fit?;
                for rows in group.chunks(BLOCK) {
                    let mut block = Mat::from_fn(rows.len(), choices.len(), |i, j| {
                        problem.targets[(rows[i], choices[j].target)]
                            - problem.root_weights[rows[i]] * intercepts[j]
                    });
                    let design = self.design.block(problem, rows);
                    add_product(
                        block.as_mut(),
                        -1.0,
                        design.as_ref(),
                        coefficients.as_ref(),
                        Par::Seq,
                    );
                    sums.add(rows, 0..choices.len(), block.as_ref());
                }
                task.step()?;
            }
        }
        Ok(())
    }
}

impl LowRank {
    fn filters<'a>(&self, choices: &'a [Choice]) -> Filters<'a> {
        let eigenvalues = &self.modes.eigenvalues;
        // So far below every mode, λ is 0 to working precision and yet does not underflow.
        let least = eigenvalues.last().map_or(1.0, |smallest| 1e-30 * smallest);
        let share = |k: usize, lambda: f64| lambda.max(least) / (eigenvalues[k] + lambda);
        let shifts = Shift::gather(choices);
        let lost = |k, j: usize| shifts.get(j).map_or(-1.0, |shift| share(k, shift.lambda));
        let amount =
            |k, j: usize| share(k, choices[j].lambda) * self.modes.amounts[(k, choices[j].target)];
        Filters {
            lost: Mat::from_fn(self.rank(), shifts.len() + 1, lost),
            lost_amounts: Mat::from_fn(self.rank(), choices.len(), amount),
            choices,
            shifts,
        }
    }

    fn closed_form(&self, problem: &Weighted, bundle: &Bundle, filters: &Filters) -> Mat<f64> {
        let rows = &bundle.rows;
        let u = self.left_vectors(problem, rows);
        let pairs: Vec<(usize, usize)> = (bundle.groups.iter())
            .flat_map(|group| group.clone().flat_map(|j| (j..group.end).map(move |i| (i, j))))
            .collect();
        let mut gaps = pair_sums(u.as_ref(), &pairs, filters.lost.as_ref());

        let mut outside =
            Mat::from_fn(rows.len(), problem.offsets.len(), |i, t| problem.targets[(rows[i], t)]);
        add_product(outside.as_mut(), -1.0, u.as_ref(), self.modes.amounts.as_ref(), Par::Seq);
        let (mut inside, mut fixed) = gaps.as_mut().split_at_col_mut(filters.shifts.len());
        let constant = if problem.intercept { problem.total_weight.recip() } else { 0.0 };
        let mut spanned = vec![false; rows.len()];
        for (pair, &(i, j)) in pairs.iter().enumerate() {
            fixed[(pair, 0)] += f64::from(i == j)
                - problem.root_weights[rows[i]] * problem.root_weights[rows[j]] * constant;
            if i == j
                && self.is_resolved()
                && fixed[(pair, 0)].abs() < 64.0 * (self.modes.error + f64::EPSILON)
            {
                spanned[i] = true;
                outside.row_mut(i).fill(0.0);
            }
        }
        for (pair, _) in pairs.iter().enumerate().filter(|(_, (i, j))| spanned[*i] || spanned[*j]) {
            fixed[(pair, 0)] = 0.0;
        }
        inside.as_mut().col_iter_mut().for_each(|mut gaps| gaps += fixed.as_ref().col(0));

        let mut residuals = Mat::from_fn(rows.len(), filters.choices.len(), |i, j| {
            outside[(i, filters.choices[j].target)]
        });
        add_product(residuals.as_mut(), 1.0, u.as_ref(), filters.lost_amounts.as_ref(), Par::Seq);
        for (index, shift) in filters.shifts.iter().enumerate() {
            divide_by_gaps(bundle, column(inside.as_ref(), index), &shift.choices, &mut residuals);
        }
        residuals
    }

    /// The fit without `group`, from the normal equations less its rows: the coefficients of the
    /// design matrix's columns, and the intercepts less the targets' offsets.
    fn without(
        &self,
        problem: &Weighted,
        group: &[usize],
        choices: &[Choice],
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let (rank, targets) = (self.rank(), problem.offsets.len());
        let singular: Vec<f64> = self.modes.eigenvalues.iter().map(|value| value.sqrt()).collect();
        // In the columns of U, then y, then the constant.
        let mut gram = Mat::<f64>::identity(rank, rank);
        let mut moments = self.modes.amounts.clone();
        let (mut u_sums, mut y_sums) = (Mat::zeros(rank, 1), Mat::zeros(targets, 1));
        let mut kept_weight = problem.total_weight;
        for rows in group.chunks(BLOCK) {
            let u = self.left_vectors(problem, rows);
            let y = Mat::from_fn(rows.len(), targets, |i, t| problem.targets[(rows[i], t)]);
            let s = Mat::from_fn(rows.len(), 1, |i, _| problem.root_weights[rows[i]]);
            add_lower_product(gram.as_mut(), -1.0, u.transpose(), u.as_ref());
            add_product(moments.as_mut(), -1.0, u.transpose(), y.as_ref(), Par::Seq);
            add_product(u_sums.as_mut(), -1.0, u.transpose(), s.as_ref(), Par::Seq);
            add_product(y_sums.as_mut(), -1.0, y.transpose(), s.as_ref(), Par::Seq);
            kept_weight -= s.squared_norm_l2();
        }
        let centring = if problem.intercept { kept_weight.recip() } else { 0.0 };
        add_lower_product(gram.as_mut(), -centring, u_sums.as_ref(), u_sums.transpose());
        add_product(moments.as_mut(), -centring, u_sums.as_ref(), y_sums.transpose(), Par::Seq);

        let gram = Mat::from_fn(rank, rank, |i, j| singular[i] * gram[(i, j)] * singular[j]);
        let spectrum = self.engine.eigen(gram.as_ref())?;
        let vectors = Mat::from_fn(rank, rank, |i, k| singular[i] * spectrum.vectors[(i, k)]);
        let along = product(vectors.transpose(), moments.as_ref(), Par::Seq);
        let floor = 16.0 * f64::EPSILON * self.modes.eigenvalues[0];
        let filtered = Mat::from_fn(rank, choices.len(), |k, j| match spectrum.values[k] {
            value if value > floor => along[(k, choices[j].target)] / (value + choices[j].lambda),
            _ => 0.0,
        });
        let weights = product(vectors.as_ref(), filtered.as_ref(), Par::Seq);
        let fitted_sums = product(weights.transpose(), u_sums.as_ref(), Par::Seq);
        let intercept =
            |j: usize| centring * (y_sums[(choices[j].target, 0)] - fitted_sums[(j, 0)]);
        let coefficients = product(self.modes.basis.as_ref(), weights.as_ref(), Par::Seq);
        Ok((coefficients, (0..choices.len()).map(intercept).collect()))
    }
}

/// Compares one eigendecomposition with the group's block of I − H at every λ.
fn downdate_is_cheaper(rank: usize, group: usize, lambdas: usize) -> bool {
    // The blocks of a larger group would outgrow the memory set aside for them.
    const LARGEST_BLOCK: usize = 768;
    let (r, m) = (rank as f64, group as f64);
    let closed_form = (lambdas + 8) as f64 * m * m * (r + 4.0 * m);
    rank > 0 && group > 8 && (group > LARGEST_BLOCK || 40.0 * r.powi(3) + m * r * r < closed_form)
}

/// Σₖ uᵢₖ uⱼₖ filterₖ for each pair of rows and each filter.
fn pair_sums(u: MatRef<f64>, pairs: &[(usize, usize)], filters: MatRef<f64>) -> Mat<f64> {
    let mut sums = Mat::zeros(pairs.len(), filters.ncols());
    let mut products = Mat::zeros(pairs.len().min(128), u.ncols());
    for some in pieces(0..pairs.len(), 128) {
        let mut products = products.get_mut(..some.len(), ..);
        for k in 0..u.ncols() {
            let (out, u) = (column_mut(products.as_mut(), k), column(u, k));
            out.iter_mut().zip(&pairs[some.clone()]).for_each(|(out, &(i, j))| *out = u[i] * u[j]);
        }
        add_product(sums.get_mut(some, ..), 1.0, products.as_ref(), filters, Par::Seq);
    }
    sums
}

/// Solves each group's block of I − H, given by columns of its lower triangle, for some `choices`.
fn divide_by_gaps(bundle: &Bundle, gaps: &[f64], choices: &[usize], residuals: &mut Mat<f64>) {
    if bundle.holds_single_rows() {
        for &choice in choices {
            let rows = column_mut(residuals.as_mut(), choice).iter_mut().zip(gaps);
            rows.for_each(|(residual, &gap)| {
                *residual = if gap > 0.0 { *residual / gap } else { f64::NAN }
            });
        }
        return;
    }
    let largest = bundle.groups.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let mut block = Mat::zeros(largest, largest);
    let mut rhs = Mat::from_fn(residuals.nrows(), choices.len(), |i, j| residuals[(i, choices[j])]);
    let mut gaps = gaps;
    for group in &bundle.groups {
        let size = group.len();
        for j in 0..size {
            let below;
            (below, gaps) = gaps.split_at(size - j);
            column_mut(block.as_mut(), j)[j..size].copy_from_slice(below);
        }
        solve_positive(block.get_mut(..size, ..size), rhs.get_mut(group.clone(), ..));
    }
    choices
        .iter()
        .enumerate()
        .for_each(|(j, &choice)| residuals.col_mut(choice).copy_from(rhs.col(j)));
}
