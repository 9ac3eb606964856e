//! Kernel ridge regression along a path of λ.

use ridgebook_core::{Kernel, Params, PathPoint, Precision};
use ridgebook_data::Dataset;
use serde::Serialize;

use crate::canvas::{Canvas, Framing, frame_lambdas};
use crate::error::StageError;
use crate::findings::{Findings, StageReport};
use crate::fitted::{Fitted, observations};
use crate::memory::NUMBER_BYTES;
use crate::numbers::Real;
use crate::path::Targets;
use crate::path_report;
use crate::settings::Context;
use crate::view::{Field, View};

/// Up to this many rows every eigenvalue is listed, and beyond it only the leading ones.
const WHOLE_SPECTRUM: usize = 500;
const LEADING: usize = 50;

#[derive(Debug, Clone, Serialize)]
pub struct Sweep {
    #[serde(flatten)]
    pub targets: Targets,
    /// Descending. Those that are rounding noise may be 0.
    pub eigenvalues: Vec<Real>,
    /// How many modes there are, of which `eigenvalues` may hold only the leading ones.
    #[serde(skip)]
    pub modes: usize,
    /// Of the first target.
    #[serde(skip)]
    pub picture: Option<SweepPicture>,
}

#[derive(Debug, Clone)]
pub struct SweepPicture {
    pub view: View,
    /// 30 to 60 of them, λ positive and ascending.
    pub frames: Vec<SweepFrame>,
    /// The fit at the chosen λ.
    pub selected: Field,
    /// On a curve of a quantity: the lower and upper end of the 95% prediction interval at each node.
    pub interval: Option<Vec<(f64, f64)>>,
}

#[derive(Debug, Clone)]
pub struct SweepFrame {
    pub lambda: f64,
    pub rkhs_norm_sq: f64,
    pub effective_dimension: f64,
    pub train_mse: f64,
    pub test_mse: Option<f64>,
    /// λₖ/(λₖ + λ) for each of [`Sweep::eigenvalues`].
    pub survival: Vec<f64>,
    pub field: Field,
}

impl StageReport for Sweep {
    fn adjust(params: &mut Params, data: &Dataset) {
        let modes = mode_count(params.kernel, data);
        params.eigenvalues =
            if data.train.len() <= WHOLE_SPECTRUM { modes } else { modes.min(LEADING) };
    }

    fn bytes(data: &Dataset, points: usize) -> usize {
        NUMBER_BYTES
            * points
            * 6
            * if data.train.classes.is_some() { 1 } else { data.train.y.ncols() }
    }

    fn needs_line(_: &Dataset, context: &Context) -> bool {
        context.diagnostics
    }

    fn paths(&mut self) -> Option<&mut Targets> {
        Some(&mut self.targets)
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let framing = Framing { test_rows: true, ..Framing::default() };
        let noise = Precision::FLOOR * fitted.factorization().rounding_scale();
        Ok(Self {
            // First, so that its work is over before the tables take their memory.
            picture: Canvas::new(&fitted.trained, framing)?
                .map(|canvas| picture(fitted, canvas))
                .transpose()?,
            targets: path_report::report(fitted, findings, |_, _| None)?,
            eigenvalues: fitted
                .fit
                .eigenvalues
                .iter()
                .map(|&value| Real::plain(value, noise))
                .collect(),
            modes: mode_count(fitted.kernel, fitted.data),
        })
    }
}

/// How many modes the Gram matrix has, some of which may be 0.
fn mode_count(kernel: Kernel, data: &Dataset) -> usize {
    let (rows, width) = data.train.x.dim();
    if kernel == Kernel::Linear && rows > WHOLE_SPECTRUM { width.min(rows) } else { rows }
}

fn picture(fitted: &Fitted, canvas: Canvas) -> Result<SweepPicture, StageError> {
    let (lambdas, fit) = (frame_lambdas(fitted), &fitted.fit);
    let frame = |(point, field): (PathPoint, Field)| SweepFrame {
        lambda: point.lambda,
        rkhs_norm_sq: point.rkhs_norm_sq,
        effective_dimension: point.effective_dimension,
        train_mse: point.train_mse,
        test_mse: point.test_mse,
        survival: (fit.eigenvalues.iter())
            .map(|value| value / (value + point.lambda * fit.solutions.loss_scale))
            .collect(),
        field,
    };
    let mut fields =
        canvas.fields(fitted, &[&lambdas[..], &[fitted.selected().lambda]].concat())?;
    let selected = fields.swap_remove(lambdas.len());
    let interval = canvas.interval()?;
    let frames = points_at(fitted, &lambdas)?.into_iter().zip(fields).map(frame).collect();
    Ok(SweepPicture { view: canvas.view, frames, selected, interval })
}

/// The first target's fits at `lambdas`, from its path where that has them all.
fn points_at(fitted: &Fitted, lambdas: &[f64]) -> Result<Vec<PathPoint>, StageError> {
    let path = &fitted.fit.paths[0];
    let known = |&lambda: &f64| path.points.iter().find(|point| point.lambda == lambda).copied();
    if let Some(points) = lambdas.iter().map(known).collect() {
        return Ok(points);
    }
    let test = fitted.data.test.as_ref().map(observations);
    Ok(fitted.fit.solutions.points(lambdas, path.columns.clone(), test, fitted.context.progress)?)
}
