//! A member for classes: logistic regression on a piecewise linear function of each feature.
//!
//! Least squares spends few rows on flattening the scores where a class is certain, and learns little
//! from a rare one. This member needs neither, and so serves small and nearly separable tables.

use ndarray::{Array2, ArrayView2, Axis, aview1};

use super::Target;
use super::basis::Basis;
use super::map::warp;
use crate::error::Error;
use crate::holdout::Holdout;
use crate::logistic::Logistic;
use crate::problem::Problem;

/// The most cells of its design, times the logits. On more, the other members do as well.
pub(super) const CELLS: usize = 4_000_000;
/// The kept rows are left out in so many parts.
const PARTS: usize = 8;
/// The priors' deviations of a logit: for a unit of an axis, and for its bends over its whole range.
const LINE: f64 = 0.5;
const BENDS: f64 = 2.0;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Additive {
    pub share: f64,
    /// Logits by the segments of all axes.
    pub slopes: Array2<f64>,
    pub intercepts: Vec<f64>,
}

impl Additive {
    /// Rows by the columns of y, on their scale of −1 to 1.
    pub(super) fn predict(&self, basis: &Basis, x: ArrayView2<f64>) -> Array2<f64> {
        scores(self.logits(basis, x))
    }

    fn logits(&self, basis: &Basis, x: ArrayView2<f64>) -> Array2<f64> {
        let (rows, mut logits) =
            (Vec::from_iter(0..x.nrows()), Array2::zeros((x.nrows(), self.intercepts.len())));
        for (mut logits, slopes) in logits.columns_mut().into_iter().zip(self.slopes.rows()) {
            let warped = warp(&slopes.to_vec(), basis, x, &rows);
            logits
                .iter_mut()
                .zip(warped.chunks(basis.axes.len()))
                .for_each(|(sum, z)| *sum = z.iter().sum());
        }
        logits + aview1(&self.intercepts)
    }
}

fn scores(logits: Array2<f64>) -> Array2<f64> {
    let probabilities = Logistic::probabilities(logits.view());
    // Two classes share the second one's column.
    2.0 * &probabilities.slice_axis(Axis(1), (probabilities.ncols() - logits.ncols()..).into())
        - 1.0
}

/// For each axis, a column that is linear in it, and then a ramp across each segment if it has several.
struct Design<'a>(&'a Basis);

impl Design<'_> {
    fn width(&self) -> usize {
        self.0.axes.iter().map(|axis| 1 + ramps(axis.widths().len())).sum()
    }

    fn of(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut cells = Vec::with_capacity(x.nrows() * self.width());
        for row in x.rows() {
            for axis in &self.0.axes {
                let (value, count) = (axis.read(row[axis.column]), ramps(axis.widths().len()));
                cells.push(LINE * (value - axis.knots[0]) / axis.unit);
                let ramp = |ends: &[f64]| ((value - ends[0]) / (ends[1] - ends[0])).clamp(0.0, 1.0);
                cells.extend(
                    axis.knots.windows(2).take(count).map(|ends| height(count) * ramp(ends)),
                );
            }
        }
        Array2::from_shape_vec((x.nrows(), self.width()), cells).expect("a cell for each column")
    }

    /// The slope of each segment under one logit's `coefficients`.
    fn slopes(&self, mut coefficients: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut slopes = Vec::new();
        for axis in &self.0.axes {
            let (line, count) =
                (LINE * coefficients.next().unwrap_or(0.0), ramps(axis.widths().len()));
            let mut bends = coefficients.by_ref().take(count);
            slopes.extend(
                axis.widths().map(|width| {
                    line + bends.next().map_or(0.0, |bend| height(count) * bend / width)
                }),
            );
        }
        slopes
    }
}

fn ramps(segments: usize) -> usize {
    if segments > 1 { segments } else { 0 }
}

fn height(ramps: usize) -> f64 {
    BENDS / (ramps as f64 + 1.0).sqrt()
}

impl Target<'_> {
    /// The member and its left-out values for the `kept` rows, if it suits the table.
    pub fn additive(
        &self,
        kept: &[usize],
        seed: u64,
    ) -> Result<Option<(Additive, Array2<f64>)>, Error> {
        let (design, rows) = (Design(self.basis), self.x.nrows());
        if !self.classes
            || self.folds.group_count < PARTS
            || rows * design.width() * self.y.ncols() > CELLS
        {
            return Ok(None);
        }
        let (member, fit, z) = self.fit_additive(seed)?;
        let parts = Holdout::by_label(&self.folds.labels).folds(PARTS, seed);
        Ok(Some((member, scores(fit.held_out(z.view(), &parts)?.select(Axis(0), kept)))))
    }

    /// The member, and the regression behind it with its design.
    pub fn fit_additive(&self, seed: u64) -> Result<(Additive, Logistic, Array2<f64>), Error> {
        let (design, rows) = (Design(self.basis), self.x.nrows());
        let (z, weights) = (design.of(self.x), self.weights_of(&Vec::from_iter(0..rows)));
        let weights = (&weights / (weights.sum() / rows as f64)).to_vec();
        let problem = Problem { weights: Some(&weights), ..Problem::new(z.view(), self.y.view()) };
        let fit = Logistic::fit(problem, &vec![1.0; z.ncols()], seed)?;
        let (coefficients, _) = fit.predictor.line().ok_or(Error::Unsupported("line"))?;
        let slopes = coefficients
            .columns()
            .into_iter()
            .flat_map(|own| design.slopes(own.into_iter().copied()));
        let shape = (self.y.ncols(), self.basis.segment_count());
        let slopes =
            Array2::from_shape_vec(shape, slopes.collect()).expect("a slope for each segment");
        let mut member = Additive { share: 0.0, slopes, intercepts: vec![0.0; shape.0] };
        // Both forms of the function must agree at a row.
        let [x, first] = [self.x.view(), z.view()].map(|all| all.select(Axis(0), &[0]));
        let gap = fit.predictor.predict(first.view())? - member.logits(self.basis, x.view());
        member.intercepts = gap.into_iter().collect();
        Ok((member, fit, z))
    }
}
