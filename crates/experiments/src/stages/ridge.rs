//! Linear ridge regression along a path of λ.

use ridgebook_core::{Kernel, Moments, Params, Path, PathPoint};
use ridgebook_data::{Dataset, OutputColumn};
use serde::Serialize;

use crate::error::StageError;
use crate::findings::{Findings, StageReport};
use crate::fitted::{Fitted, observations};
use crate::memory::NUMBER_BYTES;
use crate::numbers::{Measure, Reals};
use crate::path::{Line, Targets};
use crate::settings::Context;
use crate::{method, path_report};

#[derive(Debug, Clone, Serialize)]
pub struct Ridge {
    /// Every solution has its line.
    #[serde(flatten)]
    pub targets: Targets,
    /// One for each target.
    #[serde(skip)]
    pub pictures: Vec<ObjectivePicture>,
}

/// The objective's two terms as one coefficient θ moves and the others stay at the solution.
#[derive(Debug, Clone)]
pub struct ObjectivePicture {
    pub column: String,
    /// The largest λ of a path of up to five values, where the terms pull hardest; else the chosen one.
    pub lambda: f64,
    pub thetas: Vec<f64>,
    pub residuals: Vec<f64>,
    pub penalties: Vec<f64>,
    /// The θ that minimises the sum, and the sum there.
    pub minimum: (f64, f64),
    /// The θ that minimises the residual alone.
    pub unpenalised: f64,
}

impl StageReport for Ridge {
    fn adjust(params: &mut Params, _: &Dataset) {
        params.kernel = Kernel::Linear;
    }

    fn bytes(data: &Dataset, points: usize) -> usize {
        NUMBER_BYTES * points * (data.encoder.width() + 2) * data.train.y.ncols()
    }

    fn needs_line(_: &Dataset, context: &Context) -> bool {
        context.diagnostics
    }

    fn paths(&mut self) -> Option<&mut Targets> {
        Some(&mut self.targets)
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        findings.method.objective = method::objective(fitted, "θ·xᵢ", "λ‖θ‖²");
        (findings.solver, findings.selection) = (None, None);
        let (train, paths) = (&fitted.data.train, &fitted.fit.paths);
        let moments = Moments::of(train.x.view(), train.weights.as_deref());
        let lines: Vec<Vec<Line>> =
            paths.iter().map(|path| lines(fitted, path, &moments)).collect::<Result<_, _>>()?;
        let line = |target: usize, step: usize| Some(lines[target][step].clone());
        let targets = path_report::report(fitted, findings, line)?;

        let chosen = || {
            (0..paths.len()).flat_map(|target| {
                let coefficients = lines[target][paths[target].selected].coefficients.0.iter();
                coefficients
                    .map(move |(column, value)| (fitted.target_name(target), column, value.value))
            })
        };
        let columns = vec![
            OutputColumn::text("target", chosen().map(|row| row.0)),
            OutputColumn::text("column", chosen().map(|row| row.1)),
            OutputColumn::numbers("coefficient", chosen().map(|row| row.2)),
        ];
        findings.table("coefficients.csv", chosen().count(), columns)?;
        let drawn = paths.iter().zip(&lines).filter(|_| fitted.context.figures);
        let pictures = drawn.map(|(path, lines)| picture(fitted, path, lines, &moments)).collect();
        Ok(Self { targets, pictures })
    }
}

/// The rows that the objective's residual term adds up: all of them, or one under a mean loss.
fn counted_rows(fitted: &Fitted) -> f64 {
    observations(&fitted.data.train).total_weight() / fitted.fit.solutions.loss_scale
}

/// The line at each point of a target's path.
fn lines(fitted: &Fitted, path: &Path, moments: &Moments) -> Result<Vec<Line>, StageError> {
    let choices = |lambdas: &[f64]| fitted.fit.solutions.choices(lambdas, path.columns.clone());
    let lambdas: Vec<f64> = path.points.iter().map(|point| point.lambda).collect();
    let predictor = fitted.factorization().predictor(&choices(&lambdas))?;
    let (slopes, intercepts) = predictor.line().expect("a ridge stage has the linear kernel");
    let unpenalised = fitted.factorization().summaries(&choices(&[0.0])).ok();
    let unpenalised = unpenalised.map(|fits| fits.iter().map(|fit| fit.rkhs_norm_sq).sum::<f64>());

    // With three or more classes, each class has a set of coefficients.
    let (mut names, layers, rows) =
        (fitted.data.encoder.column_names(), path.columns.len(), counted_rows(fitted));
    if let Some(classes) = fitted.classes().filter(|_| layers > 1) {
        let of = |class| names.iter().map(move |column| format!("{class}: {column}"));
        names = classes.iter().flat_map(of).collect();
    }
    let line = |(step, point): (usize, &PathPoint)| {
        let (own, precision) = (step * layers..(step + 1) * layers, point.precision);
        let slopes = own
            .clone()
            .flat_map(|function| slopes.column(function).into_iter().zip(&moments.std_devs));
        let (residual, penalty) =
            (point.train_mse * layers as f64 * rows, point.lambda * point.rkhs_norm_sq);
        let term = |value: f64| precision.squared(value, rows);
        Line {
            coefficients: names
                .iter()
                .zip(slopes.map(|(&slope, &s)| precision.slope(slope, s)))
                .collect(),
            intercept: Reals::by_class(
                fitted.classes(),
                intercepts[own].iter().map(|&b| precision.linear(b)),
            ),
            residual: term(residual),
            penalty: term(penalty),
            objective: term(residual + penalty),
            norm_bound: precision.norm(point.rkhs_norm_sq),
            unpenalised_penalty: unpenalised.map(|norm| term(point.lambda * norm)),
        }
    };
    Ok(path.points.iter().enumerate().map(line).collect())
}

/// Both terms are parabolas in θ, and at the solution their slopes cancel.
fn picture(fitted: &Fitted, path: &Path, lines: &[Line], moments: &Moments) -> ObjectivePicture {
    const NODES: usize = 161;
    let points = &path.points;
    let tightest = (0..points.len()).max_by(|&a, &b| points[a].lambda.total_cmp(&points[b].lambda));
    let step = tightest.filter(|_| points.len() <= 5).unwrap_or(path.selected);
    let (line, lambda, width) = (&lines[step], points[step].lambda, moments.means.len());

    let mean_square = |column: usize| {
        moments.std_devs[column].powi(2)
            + if fitted.stage.intercept { 0.0 } else { moments.means[column].powi(2) }
    };
    let sizes = line
        .coefficients
        .values()
        .enumerate()
        .map(|(i, theta)| theta.value.powi(2) * mean_square(i % width));
    let index = path.point().precision.largest_first(&sizes.collect::<Vec<_>>())[0];
    let (column, best) = (line.coefficients.0[index].0.clone(), line.coefficients.0[index].1.value);
    let fit_curvature = mean_square(index % width) * counted_rows(fitted);
    let penalty_curvature = lambda * fitted.fit.scales[index % width].powi(2);
    let unpenalised =
        if fit_curvature > 0.0 { best * (1.0 + penalty_curvature / fit_curvature) } else { best };

    let reach = if unpenalised == 0.0 { 1.0 } else { unpenalised };
    let (low, high) = (f64::min(-0.25 * reach, 1.5 * reach), f64::max(-0.25 * reach, 1.5 * reach));
    let thetas: Vec<f64> =
        (0..NODES).map(|node| low + (high - low) * node as f64 / (NODES - 1) as f64).collect();
    let residual = |theta: &f64| {
        (line.residual.value
            + (theta - best) * (fit_curvature * (theta - best) - 2.0 * penalty_curvature * best))
            .max(0.0)
    };
    let penalty = |theta: &f64| {
        (line.penalty.value + penalty_curvature * (theta * theta - best * best)).max(0.0)
    };
    ObjectivePicture {
        column,
        lambda,
        residuals: thetas.iter().map(residual).collect(),
        penalties: thetas.iter().map(penalty).collect(),
        thetas,
        minimum: (best, line.objective.value),
        unpenalised,
    }
}
