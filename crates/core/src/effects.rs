//! How the fitted functions move with one feature, on average over some rows.

use std::ops::Range;

use faer::{Mat, Par};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::error::Error;
use crate::expansion::{Expansion, Features};
use crate::kernel::{Metric, Term};
use crate::matrix::{add_product, column, column_mut, pieces, product, to_array};
use crate::points::Points;
use crate::predictor::Predictor;
use crate::simd::vectorised;

/// The centres that are worked on at a time, which keeps their sums in the cache.
const CENTRES: usize = 256;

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
        let is_set = |one: &Intervention, at: usize| one.columns.contains(&coordinates[at].column);
        let set = |one: &Intervention, turn: usize, at: usize| {
            coordinates[at].at(one.values[[turn, coordinates[at].column - one.columns.start]])
        };
        let start = |one: &Intervention| {
            Mat::from_fn(one.values.nrows(), expansion.intercepts.len(), |_, j| {
                expansion.intercepts[j]
            })
        };
        let mut curves: Vec<Mat<f64>> = interventions.iter().map(start).collect();
        // `means` holds some features' means over the rows, for each turn.
        let add = |curve: &mut Mat<f64>, means: Mat<f64>, some: Range<usize>| {
            add_product(
                curve.as_mut(),
                1.0,
                means.transpose(),
                expansion.coefficients().get(some, ..),
                Par::Seq,
            );
        };
        match &expansion.features {
            &Features::Columns { width } => {
                let means: Vec<f64> = (0..width).map(|at| mean(&rows, at)).collect();
                curves.par_iter_mut().zip(interventions).for_each(|(curve, one)| {
                    let value =
                        |at, turn| if is_set(one, at) { set(one, turn, at) } else { means[at] };
                    add(curve, Mat::from_fn(width, one.values.nrows(), value), 0..width);
                });
            }
            // A metric is a sum over coordinates, so setting a few costs the same however many there are.
            Features::Kernel { terms, centres } => {
                for some in pieces(0..centres.len(), CENTRES) {
                    let centres =
                        Points::new(centres.width(), centres.slice(some.clone()).to_vec());
                    for term in &terms.0 {
                        let whole = centres.panels().term_sums(term, &rows);
                        curves.par_iter_mut().zip(interventions).for_each(|(curve, one)| {
                            let own: Vec<usize> =
                                term.coordinates.clone().filter(|&at| is_set(one, at)).collect();
                            let before =
                                partial_sums(term, &centres, &own, rows.len(), &|row, at| {
                                    rows.point(row)[at]
                                });
                            let after = partial_sums(
                                term,
                                &centres,
                                &own,
                                one.values.nrows(),
                                &|turn, at| set(one, turn, at),
                            );
                            add(curve, mean_values(term, &(&whole - before), &after), some.clone());
                        });
                    }
                }
            }
        }
        Ok(curves.iter().map(|curve| to_array(curve.as_ref())).collect())
    }

    /// The weighted mean derivative over the rows of `x`, per unit of x: columns by functions.
    ///
    /// At a cusp of the kernel it is the mean of the slopes on either side.
    pub fn mean_slopes(
        &self,
        x: ArrayView2<f64>,
        weights: Option<&[f64]>,
    ) -> Result<Array2<f64>, Error> {
        const ROWS: usize = 8192;
        let (expansion, count) = (self.near_the_rows(), x.nrows());
        if count == 0 || weights.is_some_and(|weights| weights.len() != count) {
            return Err(Error::Invalid("a mean slope needs rows, and a weight for each"));
        }
        let Features::Kernel { terms, centres } = &expansion.features else {
            return Ok(self.by_column(to_array(expansion.coefficients())));
        };
        let (mut by_centre, ones) = (Mat::zeros(centres.width(), centres.len()), [1.0; ROWS]);
        for some in pieces(0..count, ROWS) {
            let rows = self.kernel.map.apply(x.slice_axis(Axis(0), some.clone().into()))?;
            let weights = weights.map_or(&ones[..], |weights| &weights[some]);
            terms
                .0
                .iter()
                .for_each(|term| add_gradients(&mut by_centre, term, centres, &rows, weights));
        }
        let sums =
            to_array(product(by_centre.as_ref(), expansion.coefficients(), Par::Seq).as_ref());
        Ok(self.by_column(sums / weights.map_or(count as f64, |weights| weights.iter().sum())))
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

/// For each column of `own`, the term's mean over the columns of `others`.
fn mean_values(term: &Term, others: &Mat<f64>, own: &Mat<f64>) -> Mat<f64> {
    // Subtraction can leave a distance slightly negative.
    let least = if term.kernel.is_stationary() { 0.0 } else { f64::NEG_INFINITY };
    let share = (others.ncols() as f64).recip();
    let (mut means, mut values) = (Mat::zeros(own.nrows(), own.ncols()), vec![0.0; own.nrows()]);
    for turn in 0..own.ncols() {
        let (means, own) = (column_mut(means.as_mut(), turn), column(own.as_ref(), turn));
        vectorised(
            #[inline(always)]
            || {
                for row in 0..others.ncols() {
                    for ((value, others), own) in
                        values.iter_mut().zip(column(others.as_ref(), row)).zip(own)
                    {
                        *value = (others + own).max(least);
                    }
                    term.profile(&mut values);
                    for (mean, value) in means.iter_mut().zip(&values) {
                        *mean += share * value;
                    }
                }
            },
        );
    }
    means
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
