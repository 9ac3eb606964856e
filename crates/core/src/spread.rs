//! A relative spread that grows away from the data, which a calibration scales into intervals.
//!
//! Under a stationary kernel it is the Gaussian-process deviation given a query's nearest training
//! rows, which costs O(n) where the exact one costs O(n²). Under a dot-product kernel it is the
//! leverage of a fit with uncorrelated features.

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

const NEIGHBOURS: usize = 16;
/// The most training rows that are searched for neighbours.
const REFERENCE_ROWS: usize = 10_000;
/// The fewest and the most rows that calibrate. Wide rows are slow to compare, and get fewer.
const CALIBRATION_ROWS: (usize, usize) = (1_500, 5_000);
const CALIBRATION_TERMS: usize = 4_000_000_000;

/// What is known about the fits that get a spread.
#[derive(Debug, Clone, Copy)]
pub struct SpreadInputs<'a> {
    /// The groups that were held out.
    pub holdout: &'a Holdout,
    /// Each function's λ.
    pub lambdas: &'a [f64],
    /// Each function's effective dimension.
    pub effective_dimensions: &'a [f64],
    /// The rows that may calibrate, if not all.
    pub rows: Option<&'a [usize]>,
    /// Decides the samples that stand for a large data set.
    pub seed: u64,
}

/// How far the errors of some fitted functions spread at a row, up to a factor.
#[derive(Debug, Clone, PartialEq)]
pub struct Spread {
    pub(crate) kernel: ScaledKernel,
    pub(crate) rule: SpreadRule,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SpreadRule {
    /// `noises` holds each function's λ per unit of weight.
    Neighbours { reference: Points, noises: Vec<f64> },
    /// `shares` holds each function's effective dimension per row.
    Leverage { degree: u32, shares: Vec<f64> },
}

/// The spread at a sample of the training rows, each as if its group were absent.
#[derive(Debug, Clone, PartialEq)]
pub struct SampledSpreads {
    /// Positions among the training rows.
    pub rows: Vec<usize>,
    /// Those rows by functions.
    pub values: Array2<f64>,
}

impl Spread {
    /// The spread of fits of `problem` under `kernel`, and its values at rows that were held out.
    pub fn new(
        problem: Problem,
        kernel: &ScaledKernel,
        inputs: SpreadInputs,
    ) -> Result<(Self, SampledSpreads), Error> {
        problem.check()?;
        let SpreadInputs { holdout, lambdas, effective_dimensions, rows, seed } = inputs;
        let count = problem.x.nrows();
        if (holdout.row_count(), effective_dimensions.len()) != (count, lambdas.len())
            || rows.is_some_and(|rows| rows.iter().any(|&row| row >= count))
        {
            return Err(Error::Invalid("a spread needs the rows and the functions of its fit"));
        }
        let sample = |count| Stream::new(seed, Purpose::Calibration).choose(count, REFERENCE_ROWS);
        let searched = sample(count);
        let spread = if kernel.terms.is_stationary() {
            let mean_weight = problem.weights.map_or(1.0, |w| w.iter().sum::<f64>() / count as f64);
            let noises = lambdas.iter().map(|lambda| (lambda / mean_weight).max(1e-10)).collect();
            let reference = kernel.map.apply(problem.x.select(Axis(0), &searched).view())?;
            Self { kernel: kernel.clone(), rule: SpreadRule::Neighbours { reference, noises } }
        } else {
            let degrees = kernel.terms.0.iter().map(|term| match term.kernel {
                Kernel::Polynomial { degree, .. } => degree,
                _ => 1,
            });
            let degree = degrees.max().unwrap_or(1);
            let shares = effective_dimensions.iter().map(|p| p / count as f64).collect();
            let moments = Moments::of(problem.x, problem.weights);
            let kernel = ScaledKernel::standardized(Kernel::Linear, 1.0, &moments);
            Self { kernel, rule: SpreadRule::Leverage { degree, shares } }
        };

        let mut rows = match rows {
            Some(rows) => sample(rows.len()).into_iter().map(|at| rows[at]).collect(),
            None => searched.clone(),
        };
        let terms = searched.len() * problem.x.ncols();
        rows.truncate((CALIBRATION_TERMS / terms).clamp(CALIBRATION_ROWS.0, CALIBRATION_ROWS.1));
        let labels = holdout.labels();
        let queries = spread.kernel.map.apply(problem.x.select(Axis(0), &rows).view())?;
        let usable = |query: usize, other: usize| labels[rows[query]] != labels[searched[other]];
        let values = spread.rule.at(&spread.kernel.terms, &queries, usable);
        Ok((spread, SampledSpreads { rows, values }))
    }

    /// Rows by functions.
    pub fn at(&self, x: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        finite(self.rule.at(&self.kernel.terms, &self.kernel.map.apply(x)?, |_, _| true))
    }
}

impl SpreadRule {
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
