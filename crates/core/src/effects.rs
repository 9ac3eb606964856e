//! How the fitted functions move with one feature, on average over some rows.

use std::ops::Range;

use faer::{Mat, Par};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::kernel::{Metric, Term};
use crate::matrix::{column, column_mut, pieces, product, to_array};
use crate::points::Points;
use crate::predictor::Predictor;
use crate::simd::vectorised;

/// Values to give some columns in turn, while the others keep each row's own.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervention {
    /// The columns of x.
    pub columns: Range<usize>,
    /// One row for each turn, with an entry for each of `columns`.
    pub values: Array2<f64>,
}

impl Predictor {
    /// The number of products that [`Self::partial_dependence`] sums for each row and value.
    pub fn term_count(&self) -> usize {
        self.near_the_rows().features.len()
    }

    /// For each intervention, the mean prediction over the rows of `x`: values by functions.
    pub fn partial_dependence(
        &self,
        x: ArrayView2<f64>,
        interventions: &[Intervention],
    ) -> Result<Vec<Array2<f64>>, Error> {
        let (expansion, rows) = (self.near_the_rows(), self.kernel.map.apply(x)?);
        let fits = |one: &Intervention| one.values.ncols() == one.columns.len();
        if rows.len() == 0 || !interventions.iter().all(fits) {
            return Err(Error::Invalid(
                "an effect needs rows, and a value for each of its columns",
            ));
        }
        let coordinates = &self.kernel.map.coordinates;
        let unchanged: Vec<Mat<f64>> = match &expansion.features {
            Features::Columns { .. } => Vec::new(),
            Features::Kernel { terms, centres } => {
                terms.0.iter().map(|term| centres.panels().term_sums(term, &rows)).collect()
            }
        };
        let curve = |Intervention { columns, values }: &Intervention| {
            let is_set = |at: &usize| columns.contains(&coordinates[*at].column);
            let set = |turn: usize, at: usize| {
                coordinates[at].at(values[[turn, coordinates[at].column - columns.start]])
            };
            // Each feature's mean over the rows, for each turn.
            let mut means = Mat::zeros(expansion.features.len(), values.nrows());
            match &expansion.features {
                Features::Columns { .. } => {
                    for (at, mut means) in means.row_iter_mut().enumerate() {
                        match is_set(&at) {
                            true => means.iter_mut().zip(0..).for_each(|(x, t)| *x = set(t, at)),
                            false => means.fill(mean(&rows, at)),
                        }
                    }
                }
                // A metric is a sum over coordinates, so setting a few costs the same however many
                // there are.
                Features::Kernel { terms, centres } => {
                    for (term, unchanged) in terms.0.iter().zip(&unchanged) {
                        let own: Vec<usize> = term.coordinates.clone().filter(is_set).collect();
                        let part = |count: usize, value: &dyn Fn(usize, usize) -> f64| {
                            partial_sums(term, centres, &own, count, value)
                        };
                        let others = unchanged - part(rows.len(), &|row, at| rows.point(row)[at]);
                        add_mean_values(&mut means, term, &others, &part(values.nrows(), &set));
                    }
                }
            }
            to_array(product(means.transpose(), expansion.coefficients(), Par::Seq).as_ref())
                + ndarray::aview1(&expansion.intercepts)
        };
        Ok(interventions.par_iter().map(curve).collect())
    }

    /// The weighted mean derivative over the rows of `x`, per unit of x: columns by functions.
    ///
    /// At a cusp of the kernel it is the mean of the slopes on either side.
    pub fn mean_slopes(
        &self,
        x: ArrayView2<f64>,
        weights: Option<&[f64]>,
    ) -> Result<Array2<f64>, Error> {
        let (expansion, rows) = (self.near_the_rows(), self.kernel.map.apply(x)?);
        let weights = weights.map_or_else(|| vec![1.0; rows.len()], <[f64]>::to_vec);
        if rows.len() == 0 || weights.len() != rows.len() {
            return Err(Error::Invalid("a mean slope needs rows, and a weight for each"));
        }
        Ok(self.by_column(match &expansion.features {
            Features::Columns { .. } => to_array(expansion.coefficients()),
            Features::Kernel { terms, centres } => {
                let mut by_centre = Mat::zeros(rows.width(), centres.len());
                for term in &terms.0 {
                    add_gradients(&mut by_centre, term, centres, &rows, &weights);
                }
                to_array(product(by_centre.as_ref(), expansion.coefficients(), Par::Seq).as_ref())
                    / weights.iter().sum::<f64>()
            }
        }))
    }

    /// The shorter form of the functions, once the longer one is slow.
    fn near_the_rows(&self) -> &Expansion {
        match &self.shortcut {
            Some(shortcut) if self.expansion.features.len() > 5000 => &shortcut.expansion,
            _ => &self.expansion,
        }
    }
}

fn mean(points: &Points, coordinate: usize) -> f64 {
    (0..points.len()).map(|row| points.point(row)[coordinate]).sum::<f64>() / points.len() as f64
}

/// The term's metric over some `coordinates` alone, between the centres and `count` queries.
fn partial_sums(
    term: &Term,
    centres: &Points,
    coordinates: &[usize],
    count: usize,
    query: &dyn Fn(usize, usize) -> f64,
) -> Mat<f64> {
    let mut sums = Mat::zeros(centres.len(), count);
    let gather = |count: usize, value: &dyn Fn(usize, usize) -> f64| {
        let values = (0..count).flat_map(|row| coordinates.iter().map(move |&at| value(row, at)));
        Points::new(coordinates.len(), values.collect())
    };
    if !coordinates.is_empty() {
        let centres = gather(centres.len(), &|row, at| centres.point(row)[at]).panels();
        centres.sums(term.kernel.metric(), 0, gather(count, query).all(), sums.as_mut());
    }
    sums
}

/// For each column of `own`, adds the term's mean over the columns of `others`.
fn add_mean_values(means: &mut Mat<f64>, term: &Term, others: &Mat<f64>, own: &Mat<f64>) {
    // Subtraction can leave a distance slightly negative.
    let least = if term.kernel.is_stationary() { 0.0 } else { f64::NEG_INFINITY };
    let share = (others.ncols() as f64).recip();
    let mut buffer = [0.0; 256];
    for centres in pieces(0..own.nrows(), buffer.len()) {
        let values = &mut buffer[..centres.len()];
        for turn in 0..own.ncols() {
            let means = &mut column_mut(means.as_mut(), turn)[centres.clone()];
            let own = &column(own.as_ref(), turn)[centres.clone()];
            vectorised(
                #[inline(always)]
                || {
                    for row in 0..others.ncols() {
                        let others = &column(others.as_ref(), row)[centres.clone()];
                        for ((value, others), own) in values.iter_mut().zip(others).zip(own) {
                            *value = (others + own).max(least);
                        }
                        term.profile(values);
                        for (mean, value) in means.iter_mut().zip(&*values) {
                            *mean += share * value;
                        }
                    }
                },
            );
        }
    }
}

/// Adds the term's gradient about each centre, summed over the weighted rows.
fn add_gradients(
    by_centre: &mut Mat<f64>,
    term: &Term,
    centres: &Points,
    rows: &Points,
    weights: &[f64],
) {
    let (panels, metric, own) = (rows.panels(), term.kernel.metric(), &term.coordinates);
    let add_up = |outer: &mut Mat<f64>, (centre, sums): (usize, faer::ColMut<f64>)| {
        let (centre, sums) = (centres.point(centre), column_mut(sums.as_mat_mut(), 0));
        panels.slopes(term, 0, centre, outer.as_mut());
        let (centre, sums) = (&centre[own.clone()], &mut sums[own.clone()]);
        for (row, (outer, weight)) in column(outer.as_ref(), 0).iter().zip(weights).enumerate() {
            for ((sum, x), centre) in sums.iter_mut().zip(&rows.point(row)[own.clone()]).zip(centre)
            {
                *sum += weight * outer * inner_slope(metric, *x, *centre);
            }
        }
    };
    by_centre.par_col_iter_mut().enumerate().for_each_init(|| Mat::zeros(rows.len(), 1), add_up);
}

/// The derivative of one coordinate's part of the metric by x.
fn inner_slope(metric: Metric, x: f64, centre: f64) -> f64 {
    match metric {
        Metric::SquaredDistance => 2.0 * (x - centre),
        Metric::CityBlock => f64::from(x > centre) - f64::from(x < centre),
        Metric::Dot => centre,
    }
}
