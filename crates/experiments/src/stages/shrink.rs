//! The size of each row's coefficient as λ tightens.

use ndarray::Axis;
use ridgebook_core::PathPoint;
use ridgebook_data::{Dataset, OutputColumn};
use serde::Serialize;

use crate::canvas::{Canvas, Framing, frame_lambdas};
use crate::error::StageError;
use crate::findings::{Chosen, Findings, StageReport, line_column};
use crate::fitted::Fitted;
use crate::memory::NUMBER_BYTES;
use crate::numbers::{Measure, Real};
use crate::sampling::{SHOWN_ROWS, shown_rows};
use crate::view::View;
use crate::{method, remarks};

#[derive(Debug, Clone, Serialize)]
pub struct Shrink {
    pub first: Extremes,
    pub last: Extremes,
    pub selected: Chosen,
    pub path: Vec<ShrinkStep>,
    #[serde(skip)]
    pub picture: Option<ShrinkPicture>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Extremes {
    pub lambda: Real,
    pub largest_abs_alpha: Real,
    pub smallest_abs_alpha: Real,
}

#[derive(Debug, Clone, Serialize)]
pub struct ShrinkStep<Number = Real> {
    pub lambda: Number,
    pub abs_alpha: Vec<Number>,
}

#[derive(Debug, Clone)]
pub struct ShrinkPicture {
    pub view: View,
    /// The index among the training rows of each of the view's points.
    pub rows: Vec<usize>,
    /// 30 to 60 of them, λ positive and ascending, with an |α| for each of the view's points.
    pub frames: Vec<ShrinkStep<f64>>,
}

impl StageReport for Shrink {
    fn bytes(data: &Dataset, points: usize) -> usize {
        // Items of a list have no names, and take about half the room.
        NUMBER_BYTES / 2 * points * data.train.len().min(SHOWN_ROWS)
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let (train, points) = (&fitted.data.train, &fitted.fit.paths[0].points);
        let rows = shown_rows(train.len(), fitted.context.seed);
        let sizes =
            steps(fitted, &points.iter().map(|point| point.lambda).collect::<Vec<_>>(), &rows)?;
        let columns = vec![
            OutputColumn::numbers(
                "lambda",
                sizes.iter().flat_map(|step| vec![step.lambda; rows.len()]),
            ),
            line_column(fitted, &rows.repeat(sizes.len())),
            OutputColumn::numbers(
                "abs_alpha",
                sizes.iter().flat_map(|step| step.abs_alpha.iter().copied()),
            ),
        ];
        findings.table("alpha.csv", sizes.len() * rows.len(), columns)?;
        findings.headline("largest |α| at the first λ", &["first", "largest_abs_alpha"]);
        findings.headline("largest |α| at the last λ", &["last", "largest_abs_alpha"]);
        findings.notes.extend(remarks::on_other_targets(fitted));
        if rows.len() < train.len() {
            findings
                .notes
                .push(format!("The coefficients are those of {} seeded rows.", rows.len()));
        }
        if points.len() > 1 {
            findings.method.selection =
                format!("{}λ takes {} values.", method::on_sigma(fitted), points.len());
        }

        let largest = |step: &ShrinkStep<f64>| step.abs_alpha.iter().copied().fold(0.0, f64::max);
        let measured = |(step, point): (&ShrinkStep<f64>, &PathPoint)| {
            let largest = largest(step);
            let abs_alpha =
                step.abs_alpha.iter().map(|&size| point.precision.ratio(size, largest)).collect();
            ShrinkStep { lambda: Real::exact(step.lambda), abs_alpha }
        };
        let extremes = |at: usize| {
            let (step, precision) = (&sizes[at], points[at].precision);
            let smallest = step.abs_alpha.iter().copied().fold(f64::MAX, f64::min);
            Extremes {
                lambda: Real::exact(step.lambda),
                largest_abs_alpha: precision.ratio(largest(step), 0.0),
                smallest_abs_alpha: precision.ratio(smallest, largest(step)),
            }
        };
        let picture = |canvas: Canvas| -> Result<_, StageError> {
            let frames = steps(fitted, &frame_lambdas(fitted), &canvas.rows)?;
            Ok(ShrinkPicture { view: canvas.view, rows: canvas.rows, frames })
        };
        Ok(Self {
            first: extremes(0),
            last: extremes(sizes.len() - 1),
            selected: Chosen::of(fitted),
            path: sizes.iter().zip(points).map(measured).collect(),
            picture: Canvas::new(&fitted.trained, Framing::default())?.map(picture).transpose()?,
        })
    }
}

/// With three or more classes, a row's size is the norm of its coefficients.
fn steps(
    fitted: &Fitted,
    lambdas: &[f64],
    rows: &[usize],
) -> Result<Vec<ShrinkStep<f64>>, StageError> {
    let columns = fitted.fit.paths[0].columns.clone();
    let together = (fitted.factorization().scratch() as usize
        / 64
        / (fitted.data.train.len() * columns.len()))
    .max(1);
    let mut steps = Vec::new();
    for lambdas in lambdas.chunks(together) {
        let alpha = fitted.factorization().alpha(&fitted.choices(lambdas))?.select(Axis(0), rows);
        for (&lambda, alpha) in lambdas.iter().zip(alpha.axis_chunks_iter(Axis(1), columns.len())) {
            let abs_alpha = alpha
                .rows()
                .into_iter()
                .map(|row| row.fold(0.0, |norm: f64, &a| norm.hypot(a)))
                .collect();
            steps.push(ShrinkStep { lambda, abs_alpha });
        }
    }
    Ok(steps)
}
