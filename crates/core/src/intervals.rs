//! 95% prediction intervals: a spread that grows away from the data, scaled by held-out residuals.
//!
//! Under a stationary kernel the spread is the Gaussian-process deviation given a query's nearest
//! training rows, which costs O(n) where the exact one costs O(n²). Under a dot-product kernel it is
//! the leverage of a fit with uncorrelated features. Either way the scale is the conformal quantile
//! of |residual| / spread, so coverage does not rest on the spread being right.

use faer::Mat;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel, Terms};
use crate::matrix::{column, pieces, solve_positive};
use crate::moments::Moments;
use crate::points::{Panels, Points};
use crate::predictor::finite;
use crate::problem::Problem;
use crate::random::{Purpose, Stream};

const COVERAGE: f64 = 0.95;
const NEIGHBOURS: usize = 16;
/// The most training rows that are searched for neighbours.
const REFERENCE_ROWS: usize = 10_000;
/// The fewest and the most rows that set the scale. Wide rows are slow to compare, and get fewer.
const CALIBRATION_ROWS: (usize, usize) = (1_500, 5_000);
const CALIBRATION_TERMS: usize = 4_000_000_000;

/// What is known about the fits that get intervals.
#[derive(Debug, Clone, Copy)]
pub struct Calibration<'a> {
    /// The groups that were held out.
    pub holdout: &'a Holdout,
    /// The held-out residuals, rows by functions.
    pub residuals: ArrayView2<'a, f64>,
    /// Each function's λ.
    pub lambdas: &'a [f64],
    /// Each function's effective dimension.
    pub effective_dimensions: &'a [f64],
    /// How many values were chosen to make these same residuals small.
    pub tuned_values: usize,
    /// Decides the samples that stand for a large data set.
    pub seed: u64,
}

/// The half-widths of 95% prediction intervals for some fitted functions.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals {
    pub(crate) kernel: ScaledKernel,
    pub(crate) spread: Spread,
    pub(crate) scales: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Spread {
    /// `noises` holds each function's λ per unit of weight.
    Neighbours { reference: Points, noises: Vec<f64> },
    /// `shares` holds each function's effective dimension per row.
    Leverage { degree: u32, shares: Vec<f64> },
}

impl Intervals {
    /// Calibrates intervals for fits of `problem` under `kernel`.
    pub fn new(
        problem: Problem,
        kernel: &ScaledKernel,
        calibration: Calibration,
    ) -> Result<Self, Error> {
        problem.check()?;
        let (count, functions) = (problem.x.nrows(), calibration.lambdas.len());
        if calibration.residuals.dim() != (count, functions)
            || (calibration.holdout.row_count(), calibration.effective_dimensions.len())
                != (count, functions)
        {
            return Err(Error::Invalid("a calibration needs a residual for each row and function"));
        }
        let weight = |row: usize| problem.weights.map_or(1.0, |weights| weights[row]);
        let mut rows =
            Stream::new(calibration.seed, Purpose::Calibration).choose(count, REFERENCE_ROWS);
        let x = problem.x.select(Axis(0), &rows);

        let (kernel, spread) = if kernel.terms.is_stationary() {
            let mean_weight = (0..count).map(weight).sum::<f64>() / count as f64;
            let noises = calibration
                .lambdas
                .iter()
                .map(|lambda| (lambda / mean_weight).max(1e-10))
                .collect();
            (kernel.clone(), Spread::Neighbours { reference: kernel.map.apply(x.view())?, noises })
        } else {
            let degrees = kernel.terms.0.iter().map(|term| match term.kernel {
                Kernel::Polynomial { degree, .. } => degree,
                _ => 1,
            });
            let degree = degrees.max().unwrap_or(1);
            let shares =
                calibration.effective_dimensions.iter().map(|p| p / count as f64).collect();
            let moments = Moments::of(problem.x, problem.weights);
            (
                ScaledKernel::standardized(Kernel::Linear, 1.0, &moments),
                Spread::Leverage { degree, shares },
            )
        };

        let labels = calibration.holdout.labels();
        let labels: Vec<usize> = rows.iter().map(|&row| labels[row]).collect();
        rows.truncate((CALIBRATION_TERMS / x.len()).clamp(CALIBRATION_ROWS.0, CALIBRATION_ROWS.1));
        let queries = kernel.map.apply(x.slice_axis(Axis(0), (..rows.len()).into()))?;
        let spreads =
            spread.at(&kernel.terms, &queries, |query, other| labels[query] != labels[other]);
        // Akaike's allowance for errors that were themselves minimised.
        let tuned =
            (calibration.tuned_values as f64 / calibration.holdout.groups().len() as f64).min(0.5);
        let optimism = ((1.0 + tuned) / (1.0 - tuned)).sqrt();
        let scale = |function: usize| {
            let ratio = |(i, &row): (usize, &usize)| {
                (calibration.residuals[[row, function]].abs() / spreads[[i, function]], weight(row))
            };
            optimism * conformal_quantile(rows.iter().enumerate().map(ratio).collect())
        };
        Ok(Self { scales: (0..functions).map(scale).collect(), kernel, spread })
    }

    /// Rows by functions.
    pub fn half_widths(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let spreads = self.spread.at(&self.kernel.terms, &self.kernel.map.apply(x)?, |_, _| true);
        finite(spreads * ndarray::aview1(&self.scales))
    }
}

/// The weighted quantile that a new row stays under with probability [`COVERAGE`].
fn conformal_quantile(mut ratios: Vec<(f64, f64)>) -> f64 {
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, total) = (ratios.len() as f64, ratios.iter().map(|ratio| ratio.1).sum::<f64>());
    let level = COVERAGE * (count + 1.0) / count;
    let mut seen = 0.0;
    let reached = ratios.iter().find(|(_, weight)| {
        seen += weight;
        seen >= level * total
    });
    // Under 19 rows even the largest falls short. Normal errors say by about how much.
    let shortfall = (20f64.ln() / (count + 1.0).ln()).max(1.0);
    reached.map_or_else(|| shortfall * ratios.last().map_or(0.0, |ratio| ratio.0), |ratio| ratio.0)
}

impl Spread {
    /// Queries by functions. `usable` says whether a query may lean on a reference row.
    fn at(
        &self,
        terms: &Terms,
        queries: &Points,
        usable: impl Fn(usize, usize) -> bool + Sync,
    ) -> Array2<f64> {
        match self {
            Self::Leverage { degree, shares } => {
                Array2::from_shape_fn((queries.len(), shares.len()), |(i, j)| {
                    let distance =
                        Kernel::Linear.diagonal(queries.point(i)) / queries.width() as f64;
                    (1.0 + shares[j] * distance.powf(f64::from(*degree))).sqrt()
                })
            }
            Self::Neighbours { reference, noises } => {
                // Wide points do not stay in the cache, so each pass over them serves more queries.
                let together = (reference.width() / 8).clamp(1, 8) * 4;
                let panels = reference.panels();
                let solve = |sums: &mut Mat<f64>, some: std::ops::Range<usize>| -> Vec<f64> {
                    panels.sums(
                        terms.0[0].kernel.metric(),
                        0,
                        queries.slice(some.clone()),
                        sums.get_mut(.., ..some.len()),
                    );
                    let spreads = |(j, query): (usize, usize)| {
                        let near = nearest(column(sums.as_ref(), j), |other| usable(query, other));
                        deviations(terms, &reference.select(&near), queries.point(query), noises)
                    };
                    some.enumerate().flat_map(spreads).collect()
                };
                let tasks: Vec<_> = pieces(0..queries.len(), together).collect();
                let new_sums = || Mat::zeros(reference.len(), together);
                let spreads =
                    tasks.into_par_iter().map_init(new_sums, solve).flatten_iter().collect();
                Array2::from_shape_vec((queries.len(), noises.len()), spreads)
                    .expect("one for each function")
            }
        }
    }
}

/// The positions of the [`NEIGHBOURS`] smallest usable `sums`.
fn nearest(sums: &[f64], usable: impl Fn(usize) -> bool) -> Vec<usize> {
    const RUN: usize = 16;
    let mut near: Vec<(usize, f64)> = Vec::with_capacity(NEIGHBOURS + 1);
    // Rounding must not choose between rows at equal distances, so a later one has to be clearly nearer.
    let mut bar = f64::INFINITY;
    for (run, sums) in sums.chunks(RUN).enumerate() {
        if !sums.iter().fold(false, |any, &sum| any | (sum < bar)) {
            continue;
        }
        for (row, &sum) in (run * RUN..).zip(sums) {
            if sum < bar && usable(row) {
                near.insert(
                    near.partition_point(|other| other.1 * (1.0 - 1e-9) <= sum),
                    (row, sum),
                );
                near.truncate(NEIGHBOURS);
                bar = near.get(NEIGHBOURS - 1).map_or(bar, |last| last.1 * (1.0 - 1e-9));
            }
        }
    }
    near.into_iter().map(|(row, _)| row).collect()
}

/// √(noise + k(q, q) − kᵀ(K + noise·I)⁻¹k) over the `near` rows, for each of `noises`.
fn deviations(terms: &Terms, near: &Points, query: &[f64], noises: &[f64]) -> Vec<f64> {
    let (size, panels): (usize, Panels) = (near.len(), near.panels());
    let (mut gram, mut to_query) = (Mat::zeros(size, size), vec![0.0; size]);
    panels.values(terms, 0, near.all(), gram.as_mut());
    panels.values(
        terms,
        0,
        query,
        faer::MatMut::from_column_major_slice_mut(&mut to_query, size, 1),
    );

    let mut deviations: Vec<f64> = Vec::with_capacity(noises.len());
    for (function, &noise) in noises.iter().enumerate() {
        if let Some(same) = noises[..function].iter().position(|&earlier| earlier == noise) {
            deviations.push(deviations[same]);
            continue;
        }
        let (mut system, mut solved) =
            (gram.clone(), crate::matrix::as_column(&to_query).to_owned());
        (0..size).for_each(|i| system[(i, i)] += noise);
        solve_positive(system.as_mut(), solved.as_mut());
        let explained = crate::matrix::dot(&to_query, column(solved.as_ref(), 0));
        deviations.push((noise + (terms.diagonal(query) - explained).max(0.0)).sqrt());
    }
    deviations
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks(count: u32) -> Vec<(f64, f64)> {
        (1..=count).rev().map(|rank| (f64::from(rank), 1.0)).collect()
    }

    #[test]
    fn the_conformal_quantile_is_the_order_statistic_of_its_definition() {
        // The ⌈0.95 (n + 1)⌉-th smallest of n.
        for count in 19..400 {
            let rank = (95 * (count + 1_u32)).div_ceil(100);
            assert_eq!(conformal_quantile(ranks(count)), f64::from(rank), "{count} rows");
        }
    }

    #[test]
    fn a_heavy_row_carries_the_quantile_and_few_rows_widen_it() {
        let mut heavy = ranks(100);
        heavy[50].1 = 1e4;
        assert_eq!(conformal_quantile(heavy), 50.0);
        assert_eq!(conformal_quantile(ranks(4)), 4.0 * (20f64.ln() / 5f64.ln()));
    }
}
