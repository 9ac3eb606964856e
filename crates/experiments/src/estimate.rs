//! A stage's model by itself, for a caller that wants no report.

use ridgebook_core::Path;
use ridgebook_data::Dataset;
use serde::Serialize;

use crate::error::StageError;
use crate::findings::{Findings, StageReport};
use crate::fitted::Fitted;
use crate::kind::Kind;
use crate::model::Model;
use crate::settings::{Context, Stage};
use crate::{learnt, remarks};

/// The model that [`run`](crate::run) would save, and what was chosen on the way.
pub struct Estimate {
    pub model: Model,
    /// Of one kernel: a path for each target.
    pub paths: Vec<Path>,
    /// Of one kernel that has a bandwidth: one for all features, or one for each.
    pub sigma: Option<Vec<f64>>,
    /// Sentences that the user should read, such as an optimum on the edge of its grid.
    pub notes: Vec<String>,
}

/// Fits a table's model, with its intervals, and without baselines, scores or figures.
pub fn estimate(stage: &Stage, data: &Dataset, context: &Context) -> Result<Estimate, StageError> {
    // Only a kernel's intervals count among the diagnostics.
    let is_learnt = stage.kind == Kind::Fit;
    let context = &Context { diagnostics: !is_learnt, figures: false, ..*context };
    if is_learnt {
        let (trained, Findings { notes, .. }) = learnt::train(stage, data, context)?;
        return Ok(Estimate { model: trained.model, paths: Vec::new(), sigma: None, notes });
    }
    let fitted = Fitted::new::<NoReport>(stage, data, context)?;
    let notes = [remarks::on_the_fit(&fitted), remarks::on_lambda(&fitted)].concat();
    let Fitted { trained, fit, .. } = fitted;
    Ok(Estimate { model: trained.model, paths: fit.paths, sigma: fit.sigma, notes })
}

#[derive(Serialize)]
struct NoReport;

impl StageReport for NoReport {
    fn new(_: &Fitted, _: &mut Findings) -> Result<Self, StageError> {
        Ok(Self)
    }
}
