//! Held-out residuals from the dense factorisation.
//!
//! With G = Q (T + λI)⁻¹ Qᵀ and α = G y, the residuals of a refit without group g are G_gg⁻¹ α_g.
//! Q leaves out the constant, so the refit estimates the intercept again.

use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::Dense;
use super::band::LANES;
use super::interpolation::Interpolation;
use super::substitute::{PackedFactor, STRIP, StripColumn, gather};
use crate::choice::{Choice, Shift};
use crate::error::Error;
use crate::holdout::{Bundle, ErrorSums, Holdout};
use crate::matrix::{add_product, column_mut, pieces, product, solve_positive};
use crate::problem::Weighted;
use crate::progress::{Progress, Quiet, Task};
use crate::solver::{ExactHoldout, Solve};

impl ExactHoldout for Dense {
    fn held_out(
        &self,
        problem: &Weighted,
        choices: &[Choice],
        holdout: &Holdout,
        sums: &mut ErrorSums,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let shifts = Shift::gather(choices);
        let is_large = |size: usize| refit_is_cheaper(problem.len(), size, shifts.len());
        let large: Vec<_> = holdout.groups().filter(|group| is_large(group.len())).collect();
        for (done, group) in large.iter().enumerate() {
            sums.add(
                group,
                0..choices.len(),
                self.refit_without(problem, group, choices, progress)?.as_ref(),
            );
            progress.advance("refitting folds", done + 1, large.len());
        }
        let bundles: Vec<Bundle> = holdout.bundles(|size| !is_large(size), STRIP).collect();
        if bundles.is_empty() {
            return Ok(());
        }

        let alpha = self.weighted_alpha(choices);
        let lambdas: Vec<f64> = shifts.iter().map(|shift| shift.lambda).collect();
        let least = 1e-7 * self.rounding_scale;
        let Interpolation { nodes, weights } = Interpolation::new(&lambdas, least, problem.trace());
        let columns: Vec<usize> = shifts.iter().flat_map(|shift| &shift.choices).copied().collect();
        let residuals = |(bundle, at_nodes): (&Bundle, Mat<f64>)| {
            let rows = &bundle.rows;
            let mut block =
                Mat::from_fn(rows.len(), columns.len(), |i, j| alpha[(rows[i], columns[j])]);
            divide_by_inverse(bundle, at_nodes.as_ref(), weights.as_ref(), &shifts, block.as_mut());
            block
        };

        let q = self.explicit_q(progress)?;
        let task = Task::new(
            progress,
            "leaving rows out",
            bundles.len() * nodes.len().div_ceil(self.batch_size()),
        );
        let largest = bundles.iter().map(entry_count).max().unwrap_or(1);
        // A wave's entries of G take a small share of what Q does.
        let entries = (q.nrows().pow(2) / 8).clamp(1 << 18, 1 << 23);
        for wave in bundles.chunks((entries / (largest * nodes.len().max(1))).max(2)) {
            let at_nodes = self.inverse_entries(q, wave, &nodes, &task)?;
            let blocks: Vec<Mat<f64>> = wave.par_iter().zip(at_nodes).map(residuals).collect();
            for (bundle, block) in wave.iter().zip(blocks) {
                sums.add(&bundle.rows, columns.iter().copied(), block.as_ref());
            }
        }
        Ok(())
    }
}

impl Dense {
    /// How many factors stay in the last cache while Q streams past.
    fn batch_size(&self) -> usize {
        let factor_bytes = self.band.size * (self.band.width + 4) * size_of::<f64>();
        ((16 << 20).min(self.band.size.pow(2)) / factor_bytes.max(1) / LANES).max(2) * LANES
    }

    /// For each bundle, the entries of G that it needs, by `lambdas`.
    fn inverse_entries(
        &self,
        q: MatRef<f64>,
        bundles: &[Bundle],
        lambdas: &[f64],
        task: &Task,
    ) -> Result<Vec<Mat<f64>>, Error> {
        let mut entries: Vec<Mat<f64>> =
            bundles.iter().map(|bundle| Mat::zeros(entry_count(bundle), lambdas.len())).collect();
        for batch in pieces(0..lambdas.len(), self.batch_size()) {
            let factorise = |lambdas: &[f64]| {
                let factors = self.band.factorise(lambdas.iter().copied());
                (0..lambdas.len()).map(move |lane| PackedFactor::new(&factors, lane))
            };
            let factors: Vec<PackedFactor> =
                lambdas[batch.clone()].par_chunks(LANES).flat_map_iter(factorise).collect();
            let fill = |strips: &mut Vec<Vec<StripColumn>>,
                        (bundle, entries): (&Bundle, &mut Mat<f64>)| {
                strips.resize_with(bundle.rows.len().div_ceil(STRIP), Vec::new);
                bundle
                    .rows
                    .chunks(STRIP)
                    .zip(&mut *strips)
                    .for_each(|(rows, strip)| gather(q, rows, strip));
                fill_entries(bundle, strips, &factors, entries.get_mut(.., batch.clone()));
                task.step()
            };
            bundles.par_iter().zip(&mut entries).try_for_each_init(Vec::new, fill)?;
        }
        Ok(entries)
    }

    /// The weighted residuals on `group` of one new factorisation of the other rows.
    fn refit_without(
        &self,
        problem: &Weighted,
        group: &[usize],
        choices: &[Choice],
        progress: &dyn Progress,
    ) -> Result<Mat<f64>, Error> {
        let kept: Vec<usize> =
            (0..problem.len()).filter(|row| group.binary_search(row).is_err()).collect();
        let rest = problem.select(&kept);
        let fit = Self::new(&rest, self.engine, &Quiet(progress))?.predictor(&rest, choices);
        let predicted = fit.evaluate(&problem.points.select(group));
        Ok(Mat::from_fn(group.len(), choices.len(), |i, j| {
            let (row, target) = (group[i], choices[j].target);
            let centred = predicted[[i, j]] - problem.offsets[target];
            problem.targets[(row, target)] - problem.root_weights[row] * centred
        }))
    }
}

/// Compares one reduction of the other rows with the group's block of G at every λ.
fn refit_is_cheaper(rows: usize, group: usize, lambdas: usize) -> bool {
    // The blocks of a larger group would outgrow the memory set aside for them.
    const LARGEST_BLOCK: usize = 512;
    let (rest, nodes) = ((rows - group) as f64, lambdas.min(64));
    group > LARGEST_BLOCK
        || (group > STRIP && rest.powi(3) < (nodes * rows) as f64 * (group as f64).powi(2))
}

/// Single rows need G's diagonal. Groups need its square block on the bundle's strips.
fn entry_count(bundle: &Bundle) -> usize {
    if bundle.holds_single_rows() {
        STRIP
    } else {
        bundle.rows.len().next_multiple_of(STRIP).pow(2)
    }
}

/// Writes a column of `entries` for each of `factors`.
fn fill_entries(
    bundle: &Bundle,
    strips: &[Vec<StripColumn>],
    factors: &[PackedFactor],
    mut entries: MatMut<f64>,
) {
    // Single rows need only their norms, so their window can stay in the first cache.
    let kept = if bundle.holds_single_rows() { 64 } else { strips[0].len() };
    let mut windows = vec![factors[0].window(kept); strips.len()];
    let side = strips.len() * STRIP;
    for (index, factor) in factors.iter().enumerate() {
        let entries = column_mut(entries.as_mut(), index);
        for (strip, window) in strips.iter().zip(&mut windows) {
            let squares = factor.substitute(strip, window);
            if bundle.holds_single_rows() {
                entries.copy_from_slice(&squares.0);
            }
        }
        for (i, lower) in windows.iter().enumerate().filter(|_| !bundle.holds_single_rows()) {
            for (j, upper) in windows[..=i].iter().enumerate() {
                let square = MatMut::from_column_major_slice_mut(entries, side, side);
                let block = square.submatrix_mut(i * STRIP, j * STRIP, STRIP, STRIP);
                add_product(block, 1.0, as_matrix(lower), as_matrix(upper).transpose(), Par::Seq);
            }
        }
    }
}

/// Turns the bundle's rows of α, whose columns follow `shifts`, into G_gg⁻¹ α_g.
fn divide_by_inverse(
    bundle: &Bundle,
    at_nodes: MatRef<f64>,
    weights: MatRef<f64>,
    shifts: &[Shift],
    mut rest: MatMut<f64>,
) {
    let side = bundle.rows.len().next_multiple_of(STRIP);
    for some in pieces(0..shifts.len(), LANES) {
        let mut at_shifts = product(at_nodes, weights.get(.., some.clone()), Par::Seq);
        for (index, shift) in shifts[some].iter().enumerate() {
            let entries = column_mut(at_shifts.as_mut(), index);
            let mut alpha;
            (alpha, rest) = rest.split_at_col_mut(shift.choices.len());
            if bundle.holds_single_rows() {
                for column in alpha.col_iter_mut() {
                    column.iter_mut().zip(&*entries).for_each(|(alpha, entry)| *alpha /= entry);
                }
                continue;
            }
            let mut square = MatMut::from_column_major_slice_mut(entries, side, side);
            for group in &bundle.groups {
                let block = square.as_mut().get_mut(group.clone(), group.clone());
                solve_positive(block, alpha.as_mut().get_mut(group.clone(), ..));
            }
        }
    }
}

fn as_matrix(columns: &[StripColumn]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(bytemuck::cast_slice(columns), STRIP, columns.len())
}
