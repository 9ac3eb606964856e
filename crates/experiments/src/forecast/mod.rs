//! Series: what `fit` and a default `sweep` do with rows that have a time.

mod fitted;
mod method;
pub mod naive;
pub mod picture;
pub(crate) mod pin;
pub mod report;

use ridgebook_core::{Forecaster, Silent};
use ridgebook_data::Dataset;

use self::fitted::{FittedSeries, TimedRows};
use self::report::Forecast;
use crate::diagnostics::assess;
use crate::error::StageError;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::outcome::{self, Outcome};
use crate::path::Targets;
use crate::settings::{Context, Stage};
use crate::stages::StageResult;
use crate::stages::fit::BestFit;
use crate::trained::Trained;

/// Each class is a series of its own, with its own search.
const MOST_CLASSES: usize = 12;

/// Whether time says much about the target that the other features do not. Of very many classes that
/// is taken for granted.
pub fn is_series(data: &Dataset) -> Result<bool, StageError> {
    if data.train.classes.is_some() && data.train.y.ncols() > MOST_CLASSES {
        return Ok(true);
    }
    let is_series = |rows: TimedRows| Forecaster::default().is_series(&rows.data(), &Silent);
    Ok(TimedRows::of(data).map(is_series).transpose()?.unwrap_or(false))
}

/// Whether the stage leaves its model to the data.
fn is_open(stage: &Stage) -> bool {
    stage.kind == Kind::Fit || *stage == Stage::new(Kind::Sweep)
}

/// Classes share one λ along a path, which series of their own do not.
fn may_forecast(stage: &Stage, data: &Dataset) -> bool {
    match data.train.classes {
        Some(_) => stage.kind == Kind::Fit && data.train.y.ncols() <= MOST_CLASSES,
        None => is_open(stage),
    }
}

/// Runs a stage on rows that have a time. An open one is scored on the later rows, and saves the
/// model of every row.
pub(crate) fn run(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    let traces_path = stage.kind == Kind::Sweep;
    let Some(fitted) = FittedSeries::if_series(stage, data, context, traces_path)? else {
        return run_as_table(stage, data, context);
    };
    let whole = data.whole.as_deref().map(|whole| fitted.refit(whole)).transpose()?;
    let (trained, mut findings) = fitted.train(whole.as_ref())?;
    let mut judged = trained.judge()?;
    judged.iter_mut().for_each(|judged| naive::group_by_time(judged, fitted.timed.time));
    let assessments = assess(&trained, judged.as_ref(), &mut findings)?;
    let mut outcome = if trained.classes().is_some() {
        Outcome::new(
            BestFit { targets: Targets(assessments), picture: None },
            StageResult::Fit,
            trained,
            findings,
        )
    } else {
        let pictured = (whole.as_ref().unwrap_or(&fitted), judged.as_ref());
        let result = Forecast::new(&fitted, assessments, pictured)?;
        result.add_findings(&trained, &mut findings)?;
        Outcome::new(result, StageResult::Forecast, trained, findings)
    };
    if let Some(whole) = whole {
        outcome.model = Some(whole.trained(None)?.model);
    }
    Ok(outcome)
}

/// Fits the model that [`run`] would score.
pub(crate) fn train<'a>(
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context,
) -> Result<(Trained<'a>, Findings), StageError> {
    if let Some(fitted) = FittedSeries::if_series(stage, data, context, false)? {
        return fitted.train(None);
    }
    let (trained, mut findings) = outcome::train_table(stage, data, context)?;
    if is_open(stage) {
        findings.tuned = pin::mark_as_table(findings.tuned);
    }
    Ok((trained, findings))
}

fn run_as_table(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    let mut outcome = outcome::run_table(stage, data, context)?;
    outcome.notes.extend(method::as_table(stage, data));
    if !is_open(stage) {
        return Ok(outcome);
    }
    if let Some(whole) = &data.whole {
        // Bandwidths suit other rows too, and a lesson only its own.
        let pinned = outcome.tuned.as_ref().filter(|pin| pin.bandwidths().is_some());
        let own = Context { pinned, figures: false, ..*context };
        outcome.model = Some(outcome::train_table(stage, whole, &own)?.0.model);
    }
    Ok(Outcome { tuned: pin::mark_as_table(outcome.tuned), ..outcome })
}
