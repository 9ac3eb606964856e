//! The best model that can be built for a table.

use ridgebook_data::Dataset;
use serde::Serialize;

use super::StageResult;
use super::sweep::Sweep;
use crate::diagnostics::assess;
use crate::error::StageError;
use crate::evaluation::Assessment;
use crate::findings::Findings;
use crate::fitted::Fitted;
use crate::outcome::Outcome;
use crate::path::Targets;
use crate::settings::{Context, Stage};
use crate::trained::Trained;

#[derive(Debug, Clone, Serialize)]
pub struct BestFit {
    #[serde(flatten)]
    pub targets: Targets<Assessment>,
}

pub(crate) fn run(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    let (trained, mut findings) = train(stage, data, context)?;
    let judged = trained.judge()?;
    let targets = Targets(assess(&trained, judged.as_ref(), &mut findings, Vec::new())?);
    Ok(Outcome::new(BestFit { targets }, StageResult::Fit, trained, findings))
}

/// Fits the model, and says how.
pub(crate) fn train<'a>(
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context,
) -> Result<(Trained<'a>, Findings), StageError> {
    let fitted = Fitted::new::<Sweep>(stage, data, context)?;
    let findings = Findings { selection: None, ..Findings::of(&fitted) };
    Ok((fitted.trained, findings))
}
