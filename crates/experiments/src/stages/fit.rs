//! The best model that can be built for a table.

use ridgebook_data::Dataset;
use serde::Serialize;

use super::StageResult;
use crate::diagnostics::assess;
use crate::error::StageError;
use crate::evaluation::Assessment;
use crate::learnt::train;
use crate::outcome::Outcome;
use crate::path::Targets;
use crate::settings::{Context, Stage};

#[derive(Debug, Clone, Serialize)]
pub struct BestFit {
    #[serde(flatten)]
    pub targets: Targets<Assessment>,
}

pub(crate) fn run(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    let (trained, mut findings) = train(stage, data, context)?;
    let judged = trained.judge()?;
    let targets = Targets(assess(&trained, judged.as_ref(), &mut findings)?);
    Ok(Outcome::new(BestFit { targets }, StageResult::Fit, trained, findings))
}
