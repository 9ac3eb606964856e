//! What a stage reports of a series.

use ridgebook_core::{Horizon, Precision, SeriesPoint};
use ridgebook_data::OutputColumn;
use serde::Serialize;

use super::fitted::FittedSeries;
use super::method::{self, name_of};
use super::picture::ForecastPicture;
use crate::diagnostics::HEADLINE_TARGETS;
use crate::error::StageError;
use crate::evaluation::Assessment;
use crate::findings::Findings;
use crate::numbers::{Measure, Real};
use crate::path::{OfTarget, Targets};
use crate::trained::{Judged, Trained};

#[derive(Debug, Clone, Serialize)]
pub struct Forecast {
    #[serde(flatten)]
    pub targets: Targets<TargetForecast>,
    /// How many the table holds.
    pub series: usize,
    /// The usual gap between two times, in days for dates.
    pub step: Real,
    /// Those that the training rows cover, such as "week, year", or "none".
    pub cycles: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct TargetForecast {
    #[serde(flatten)]
    pub assessment: Assessment,
    /// "log" or "none".
    pub transform: &'static str,
    /// What the band was multiplied by to hold the forecasts from earlier origins.
    pub widening: Real,
    /// Those forecasts, the nearest first.
    pub horizons: Vec<HorizonScores>,
    /// Of a sweep: the fit at the λ that the likelihood chose.
    pub selected: Option<ForecastSolution>,
    /// Of a sweep, with λ ascending.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<ForecastSolution>,
    /// The cycle that the last season repeats.
    #[serde(skip)]
    pub season: Option<String>,
    #[serde(skip)]
    pub picture: Option<ForecastPicture>,
}

#[derive(Debug, Clone, Serialize)]
pub struct HorizonScores {
    /// The furthest of a range that starts after the one before.
    pub steps: usize,
    pub forecasts: usize,
    pub rmse: Real,
    pub last_value_rmse: Real,
    pub coverage: Real,
}

/// The fit at one λ.
#[derive(Debug, Clone, Serialize)]
pub struct ForecastSolution {
    pub lambda: Real,
    pub rkhs_norm_sq: Real,
    pub effective_dimension: Real,
    pub train_mse: Real,
    pub one_step_mse: Real,
    pub test_mse: Option<Real>,
}

/// The targets that get figures.
const PICTURES: usize = 3;

impl Forecast {
    /// The figures also show the `saved` fit, and the forecasts of the `judged` rows.
    pub(super) fn new(
        fitted: &FittedSeries,
        assessments: Vec<Assessment>,
        (saved, judged): (&FittedSeries, Option<&Judged>),
    ) -> Result<Self, StageError> {
        let fit = &fitted.fit;
        let mut targets = Vec::new();
        for (index, assessment) in assessments.into_iter().enumerate() {
            let (own, rows) = (&fit.targets[index], fitted.timed.rows.len());
            let solution = |point| ForecastSolution::new(point, rows);
            let horizon = |own_horizon| HorizonScores::new(own_horizon, own.precision);
            let picture = (fitted.context.figures && index < PICTURES)
                .then(|| ForecastPicture::new(fitted, saved, judged, index));
            targets.push(TargetForecast {
                assessment,
                transform: if fitted.tuned[index].in_logs { "log" } else { "none" },
                widening: own.precision.ratio(own.widening, 1.0),
                horizons: own.horizons.iter().map(horizon).collect(),
                selected: own.path.iter().find(|point| point.is_selected).map(solution),
                path: own.path.iter().map(solution).collect(),
                season: own.naive.period().map(name_of),
                picture: picture.transpose()?,
            });
        }
        let cycles: Vec<String> = fit.cycles.iter().map(|&(period, _)| name_of(period)).collect();
        Ok(Self {
            targets: Targets(targets),
            series: fit.series.len(),
            step: Real::plain(fit.step, 1e-9 * fit.step),
            cycles: if cycles.is_empty() { "none".to_owned() } else { cycles.join(", ") },
        })
    }

    pub(super) fn add_findings(
        &self,
        trained: &Trained,
        findings: &mut Findings,
    ) -> Result<(), StageError> {
        for (index, target) in self.targets.0.iter().enumerate().take(HEADLINE_TARGETS) {
            target.add_findings(findings, trained, index);
        }
        add_path_table(findings, &self.targets.0)
    }
}

impl OfTarget for TargetForecast {
    fn name(&self) -> &str {
        &self.assessment.name
    }
}

impl TargetForecast {
    fn add_findings(&self, findings: &mut Findings, trained: &Trained, index: usize) {
        let mut headline = |label: &str, path: &[&str]| {
            findings.headline_of(trained, index, label.to_owned(), path);
        };
        headline("naive RMSE", &["evaluation", "naive", "rmse"]);
        headline("coverage", &["evaluation", "coverage"]);
        if self.assessment.evaluation.is_none() {
            headline("test MSE", &["selected", "test_mse"]);
        }
        headline("λ", &["selected", "lambda"]);
        let evaluation = self.assessment.evaluation.as_ref();
        findings.notes.extend(
            evaluation.and_then(|found| method::on_baselines(&self.assessment.name, found)),
        );
    }
}

impl HorizonScores {
    fn new(horizon: &Horizon, precision: Precision) -> Self {
        Self {
            steps: horizon.steps,
            forecasts: horizon.forecasts,
            rmse: precision.linear(horizon.rmse),
            last_value_rmse: precision.linear(horizon.last_value_rmse),
            coverage: Real::share(horizon.coverage),
        }
    }
}

impl ForecastSolution {
    fn new(point: &SeriesPoint, rows: usize) -> Self {
        let precision = point.precision;
        let mse = |error: f64| {
            let noise = precision.noise(0.0);
            Real { noise: noise * (2.0 * error.sqrt() + noise), ..precision.squared(error, 1.0) }
        };
        Self {
            lambda: Real::exact(point.lambda),
            rkhs_norm_sq: precision.norm(point.rkhs_norm_sq),
            effective_dimension: precision.ratio(point.effective_dimension, rows as f64),
            train_mse: mse(point.train_mse),
            one_step_mse: mse(point.one_step_mse),
            test_mse: point.test_mse.map(mse),
        }
    }
}

fn add_path_table(findings: &mut Findings, targets: &[TargetForecast]) -> Result<(), StageError> {
    let points = || targets.iter().flat_map(|own| own.path.iter().map(move |point| (own, point)));
    let Some((_, first)) = points().next() else { return Ok(()) };
    let column = |name: &str, read: fn(&ForecastSolution) -> Option<Real>| {
        OutputColumn::numbers(name, points().filter_map(|(_, point)| Some(read(point)?.value)))
    };
    let mut columns = vec![
        OutputColumn::text("target", points().map(|(own, _)| own.assessment.name.as_str())),
        column("lambda", |point| Some(point.lambda)),
        column("rkhs_norm_sq", |point| Some(point.rkhs_norm_sq)),
        column("effective_dimension", |point| Some(point.effective_dimension)),
        column("train_mse", |point| Some(point.train_mse)),
        column("one_step_mse", |point| Some(point.one_step_mse)),
    ];
    columns.extend(first.test_mse.map(|_| column("test_mse", |point| point.test_mse)));
    findings.table("path.csv", points().count(), columns)
}
