//! Kernel ridge on mapped rows: exact on few, and in linear time on many.
//!
//! On many rows the kernel is split as K = Q + (K − Q), where Q is its projection on a few centres.
//! Q is fitted to all rows. What it leaves is fitted by K − Q, which is local, in each leaf of a
//! tree (after Snelson and Ghahramani 2007).

use std::collections::HashSet;
use std::sync::OnceLock;

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, MatRef, Par};
use ndarray::Array2;
use rayon::prelude::*;

use super::centres::{Centres, PARTS};
use super::plan::Plan;
use super::response::Response;
use super::tree::{Cell, Tree};
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::Terms;
use crate::matrix::{
    BigMatrix, add_lower_product_on, add_product, as_column, cholesky, product, solve_positive,
    threads, to_array,
};
use crate::points::{Panels, Points, lower_gram};
use crate::progress::Task;

/// A constant is added to the kernel, and stands for the intercept.
pub(super) const CONSTANT: f64 = 1.0;

/// A weighted sum of kernels about some training rows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Leaf {
    pub rows: Vec<u32>,
    /// Outputs by rows.
    pub coefficients: Array2<f64>,
    pub intercepts: Vec<f64>,
    /// Its mapped rows, kept once they have been laid out for only a few queries.
    pub panels: OnceLock<Panels>,
}

pub(super) struct Solved {
    pub tree: Tree,
    pub leaves: Vec<Leaf>,
    pub left_out: Vec<LeftOut>,
}

/// A wanted row, and what the fit without its group says of it.
pub(super) type LeftOut = (usize, Vec<f64>);

pub(super) struct System<'a> {
    pub points: &'a Points,
    pub terms: &'a Terms,
    pub lambda: f64,
    pub response: &'a Response,
    /// Each row's group.
    pub labels: &'a [usize],
    /// Whether each row's left-out value is wanted. Groups are wanted whole.
    pub wanted: &'a [bool],
}

impl System<'_> {
    /// How many steps of its task one solve takes.
    pub fn steps(plan: Plan) -> usize {
        plan.rows.div_ceil(plan.sizes.inner) + if plan.sizes.centres > 0 { PARTS } else { 0 }
    }

    /// `order` lists the rows at random. The first of them serve as centres.
    pub fn solve(&self, plan: Plan, order: &[usize], task: &Task) -> Result<Solved, Error> {
        let (tree, cells) = Tree::new(self.points, plan.sizes);
        let centres = Some(&order[..plan.sizes.centres]).filter(|rows| !rows.is_empty());
        let centres = centres.map(|rows| Centres::fit(self, rows, task)).transpose()?;
        let (size, par) = (
            plan.sizes.inner + plan.sizes.halo,
            if cells.len() == 1 { threads() } else { Par::Seq },
        );
        let fit_some = |cells: &[Cell]| {
            let mut scratch = BigMatrix::zeros(size, size);
            let fit = |cell| {
                task.step().and_then(|()| self.leaf(cell, centres.as_ref(), &mut scratch, par))
            };
            cells.iter().map(fit).collect::<Result<Vec<_>, Error>>()
        };
        let shares = cells.par_chunks(cells.len().div_ceil(plan.workers));
        let fits: Vec<_> = shares.map(fit_some).collect::<Result<_, _>>()?;
        let (leaves, left_out): (_, Vec<_>) = fits.into_iter().flatten().unzip();
        Ok(Solved { tree, leaves, left_out: left_out.into_iter().flatten().collect() })
    }

    pub fn root_weights(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.response.root_weights[row]).collect()
    }

    /// A target times the root of its weight.
    pub fn target(&self, row: usize, output: usize) -> f64 {
        self.response.root_weights[row] * self.response.values[[row, output]]
    }

    /// Writes the Cholesky factor of K − Q + λI among `rows`, where Q is the Gram matrix of their `features`.
    pub fn factorise(
        &self,
        rows: &[usize],
        features: Option<&Mat<f64>>,
        mut out: MatMut<f64>,
        par: Par,
    ) -> Result<(), Error> {
        let scales = self.root_weights(rows);
        lower_gram(self.terms, &self.points.select(rows), &scales, out.as_mut());
        let constant = as_column(&scales);
        add_lower_product_on(out.as_mut(), CONSTANT, constant, constant.transpose(), par);
        if let Some(features) = features {
            add_lower_product_on(out.as_mut(), -1.0, features.as_ref(), features.transpose(), par);
        }
        (0..rows.len()).for_each(|i| out[(i, i)] += self.lambda);
        cholesky(out, par).ok_or(Error::NoConvergence)
    }

    /// The cell's other rows, its wanted ones, and the rows about it that share their groups.
    fn arrange(&self, cell: &Cell) -> [Vec<usize>; 3] {
        let (wanted, mut others): (Vec<usize>, Vec<_>) =
            cell.inner.iter().partition(|&&row| self.wanted[row]);
        let groups: HashSet<usize> = wanted.iter().map(|&row| self.labels[row]).collect();
        let (kin, strangers): (_, Vec<usize>) =
            cell.halo.iter().partition(|&&row| groups.contains(&self.labels[row]));
        others.extend(strangers);
        [others, wanted, kin]
    }

    fn leaf(
        &self,
        cell: &Cell,
        centres: Option<&Centres>,
        scratch: &mut BigMatrix,
        par: Par,
    ) -> Result<(Leaf, Vec<LeftOut>), Error> {
        // With the wanted rows last, their block of the inverse needs only the factor's last block.
        let parts = self.arrange(cell);
        let (mut rows, first, count) = (parts.concat(), parts[0].len(), parts[1].len());
        let (size, outputs, scales) =
            (rows.len(), self.response.values.ncols(), self.root_weights(&rows));
        let mut gram = scratch.view_mut().get_mut(..size, ..size);
        let features = centres.map(|centres| centres.features(self, &rows));
        self.factorise(&rows, features.as_ref(), gram.as_mut(), par)?;
        // The second copy of the targets stays clear of what the wanted rows tell the centres.
        let mut alpha = Mat::from_fn(size, 2 * outputs, |i, t| self.target(rows[i], t % outputs));
        if let Some((centres, features)) = centres.zip(features.as_ref()) {
            add_product(alpha.as_mut(), -1.0, features.as_ref(), centres.weights.as_ref(), par);
        }
        solve_lower_triangular_in_place(gram.as_ref(), alpha.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(gram.as_ref().transpose(), alpha.as_mut(), Par::Seq);
        let (alpha, mut residuals) = alpha.split_at_col_mut(outputs);

        let labels: Vec<usize> = rows[first..].iter().map(|&row| self.labels[row]).collect();
        let (factor, holdout) = (gram.as_ref().get(first.., first..), Holdout::by_label(&labels));
        leave_out(factor, &holdout, residuals.as_mut().get_mut(first.., ..), par);
        let value =
            |i: usize, t: usize| self.response.values[[rows[i], t]] - residuals[(i, t)] / scales[i];
        let of_row = |i: usize| (rows[i], (0..outputs).map(|t| value(i, t)).collect());
        let left_out = (first..first + count).map(of_row).collect();

        let mut coefficients = Mat::from_fn(size, outputs, |i, t| scales[i] * alpha[(i, t)]);
        if let Some((centres, features)) = centres.zip(features) {
            let mut weights = centres.weights.get(.., ..outputs).to_owned();
            add_product(weights.as_mut(), -1.0, features.transpose(), alpha.as_ref(), Par::Seq);
            let on_centres = product(centres.whitening.transpose(), weights.as_ref(), Par::Seq);
            coefficients = faer::concat![[coefficients], [on_centres]];
            rows.extend(&centres.rows);
        }
        let leaf = Leaf {
            rows: rows.into_iter().map(|row| row as u32).collect(),
            intercepts: coefficients.col_iter().map(|own| CONSTANT * own.sum()).collect(),
            coefficients: to_array(coefficients.transpose()),
            panels: OnceLock::new(),
        };
        Ok((leaf, left_out))
    }
}

/// Turns α into left-out residuals: G_gg⁻¹ α_g for each group, where G = (factor · factorᵀ)⁻¹.
fn leave_out(factor: MatRef<f64>, holdout: &Holdout, mut alpha: MatMut<f64>, par: Par) {
    let mut root = Mat::zeros(factor.nrows(), factor.nrows());
    invert_lower_triangular(root.as_mut(), factor, par);
    for group in holdout.groups() {
        let below = root.get(group[0].., ..);
        let columns = Mat::from_fn(below.nrows(), group.len(), |i, j| below[(i, group[j])]);
        let mut block = product(columns.transpose(), columns.as_ref(), Par::Seq);
        let mut own = Mat::from_fn(group.len(), alpha.ncols(), |i, t| alpha[(group[i], t)]);
        solve_positive(block.as_mut(), own.as_mut());
        group
            .iter()
            .enumerate()
            .for_each(|(i, &row)| alpha.as_mut().row_mut(row).copy_from(own.row(i)));
    }
}
