//! The knots between which a map may stretch each column.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;

use super::plan::FEW;
use crate::estimator::FeatureColumns;

/// The most rows whose quantiles are looked at.
const SAMPLE: usize = 20_000;

/// What every map of one table is made from. It follows from the training rows alone.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Basis {
    /// The columns of x.
    pub width: usize,
    pub axes: Vec<Axis>,
}

/// One coordinate before it is stretched.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Axis {
    pub column: usize,
    pub reading: Reading,
    /// Two or more, ascending.
    pub knots: Vec<f64>,
    /// The length that counts as 1: a number's standard deviation.
    pub unit: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// The cell, or this in place of a blank.
    Value { fill: f64 },
    /// 1 for a blank, else 0.
    Blank,
}

/// What learning knows of an axis beside its knots.
#[derive(Debug, Clone)]
pub(super) struct Shape {
    /// The axes of one feature share a scale.
    pub feature: usize,
    pub is_level: bool,
    /// For each segment, the logarithm of its width in ranks over its width in units.
    pub to_ranks: Vec<f64>,
}

impl Axis {
    pub fn read(&self, cell: f64) -> f64 {
        match self.reading {
            Reading::Value { fill } if cell.is_nan() => fill,
            Reading::Value { .. } => cell,
            Reading::Blank => f64::from(cell.is_nan()),
        }
    }

    /// A cell's segment, and how many units it lies past the segment's start. The end segments go on for ever.
    pub fn locate(&self, cell: f64) -> (usize, f64) {
        let (value, inner) = (self.read(cell), &self.knots[1..self.knots.len() - 1]);
        let segment = inner.iter().map(|&knot| usize::from(knot <= value)).sum();
        (segment, (value - self.knots[segment]) / self.unit)
    }

    /// Each segment's width in units.
    pub fn widths(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        self.knots.windows(2).map(|ends| (ends[1] - ends[0]) / self.unit)
    }
}

impl Basis {
    /// A constant column gets no axis, and one with blanks gets two.
    pub(super) fn new(x: ArrayView2<f64>, features: &[FeatureColumns]) -> (Self, Vec<Shape>) {
        // Many more features than rows could not teach fine bends, and would fill the pins with them.
        let segments = match x.nrows() {
            rows if 2 * rows < features.len() => 3,
            ..FEW => 12,
            _ => 24,
        };
        let of_feature = |(feature, own): (usize, &FeatureColumns)| {
            let is_level = own.columns.len() > 1;
            let axes = own.columns.clone().flat_map(move |column| {
                axes_of(x.column(column), column, own, segments).into_iter().flatten()
            });
            axes.map(move |(axis, to_ranks)| (axis, Shape { feature, is_level, to_ranks }))
                .collect()
        };
        let found: Vec<Vec<_>> = features.par_iter().enumerate().map(of_feature).collect();
        let (mut axes, mut shapes): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
        // A kernel needs a coordinate, even one in which all rows agree.
        if axes.is_empty() {
            axes.push(Axis {
                column: 0,
                reading: Reading::Blank,
                knots: vec![0.0, 1.0],
                unit: 1.0,
            });
            shapes.push(Shape { feature: 0, is_level: false, to_ranks: vec![0.0] });
        }
        (Self { width: x.ncols(), axes }, shapes)
    }

    /// Each axis with its places in a list of all segments.
    pub fn segments(&self) -> impl Iterator<Item = (&Axis, Range<usize>)> {
        self.axes.iter().scan(0, |end, axis| {
            let start = std::mem::replace(end, *end + axis.knots.len() - 1);
            Some((axis, start..*end))
        })
    }

    pub fn segment_count(&self) -> usize {
        self.axes.iter().map(|axis| axis.knots.len() - 1).sum()
    }
}

fn axes_of(
    cells: ArrayView1<f64>,
    column: usize,
    feature: &FeatureColumns,
    segments: usize,
) -> [Option<(Axis, Vec<f64>)>; 2] {
    let step = cells.len().div_ceil(SAMPLE);
    let mut sorted: Vec<f64> =
        cells.iter().step_by(step).copied().filter(|x| !x.is_nan()).collect();
    let (mut least, mut most, mut blanks) = (f64::INFINITY, f64::NEG_INFINITY, 0);
    for &cell in cells {
        (least, most) = (least.min(cell), most.max(cell));
        blanks += usize::from(cell.is_nan());
    }
    let two_valued = |reading: Reading, knots: [f64; 2]| {
        // Two levels differ in two columns, and a flag's two values in one.
        let length = if feature.columns.len() > 1 { 1.0 } else { 2f64.sqrt() };
        let unit = (knots[1] - knots[0]) / length;
        (Axis { column, reading, knots: knots.to_vec(), unit }, vec![0.0])
    };
    let blank =
        (blanks > 0 && blanks < cells.len()).then(|| two_valued(Reading::Blank, [0.0, 1.0]));
    if least >= most {
        return [None, blank];
    }
    if step > 1 {
        sorted.extend([least, most]);
    }
    sorted.sort_unstable_by(f64::total_cmp);
    let reading = Reading::Value { fill: sorted[sorted.len() / 2] };
    let knots = knots_of(&sorted, segments);
    if feature.is_indicator || knots.len() == 2 {
        return [Some(two_valued(reading, [least, most])), blank];
    }

    // Taken within 0 and 1, squares neither overflow nor vanish.
    let shares = || sorted.iter().map(|value| (value - least) / (most - least));
    let mean = shares().sum::<f64>() / sorted.len() as f64;
    let variance = shares().map(|x| (x - mean) * (x - mean)).sum::<f64>() / sorted.len() as f64;
    let axis = Axis { column, reading, knots, unit: variance.sqrt() * (most - least) };
    let rank = |knot: f64| {
        let ends = sorted.partition_point(|&x| x < knot) + sorted.partition_point(|&x| x <= knot);
        0.5 * ends as f64 / sorted.len() as f64 * 12f64.sqrt()
    };
    let ranks = axis.knots.windows(2).map(|ends| rank(ends[1]) - rank(ends[0]));
    let to_ranks = ranks
        .zip(axis.widths())
        .map(|(ranks, units)| (ranks / units).ln().clamp(-12.0, 12.0))
        .collect();
    [Some((axis, to_ranks)), blank]
}

/// Every value if there are few. Else quantiles, in which a common value counts for one segment at most.
fn knots_of(sorted: &[f64], segments: usize) -> Vec<f64> {
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    if runs.len() <= (2 * segments + 1).min(25) {
        return runs.iter().map(|run| run[0]).collect();
    }
    let mass = |run: &[f64]| run.len().min(sorted.len() / segments);
    let total: usize = runs.iter().map(|run| mass(run)).sum();
    let (mut knots, mut seen) = (vec![sorted[0]], mass(runs[0]));
    for run in &runs[1..runs.len() - 1] {
        let before = seen;
        seen += mass(run);
        if seen * segments / total > before * segments / total {
            knots.push(run[0]);
        }
    }
    knots.push(sorted[sorted.len() - 1]);
    knots
}
