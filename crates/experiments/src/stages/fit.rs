//! The best model that can be built for a table.

use ridgebook_data::Dataset;
use serde::Serialize;

use super::StageResult;
use crate::canvas::{Canvas, Framing};
use crate::diagnostics::assess;
use crate::error::StageError;
use crate::evaluation::Assessment;
use crate::learnt::train;
use crate::outcome::Outcome;
use crate::path::Targets;
use crate::settings::{Context, Stage};
use crate::trained::Trained;
use crate::view::{Field, View};

#[derive(Debug, Clone, Serialize)]
pub struct BestFit {
    #[serde(flatten)]
    pub targets: Targets<Assessment>,
    /// Of the first target.
    #[serde(skip)]
    pub picture: Option<FitPicture>,
}

#[derive(Debug, Clone)]
pub struct FitPicture {
    pub view: View,
    pub field: Field,
    /// On a curve of a quantity: the lower and upper end of the 95% prediction interval at each node.
    pub interval: Option<Vec<(f64, f64)>>,
}

pub(crate) fn run(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    let (trained, mut findings) = train(stage, data, context)?;
    let judged = trained.judge()?;
    let targets = Targets(assess(&trained, judged.as_ref(), &mut findings)?);
    let result = BestFit { targets, picture: picture(&trained)? };
    Ok(Outcome::new(result, StageResult::Fit, trained, findings))
}

fn picture(trained: &Trained) -> Result<Option<FitPicture>, StageError> {
    // The effect curves show a quantity better than a slice does.
    if trained.data.encoder.features.len() > 2 && trained.classes().is_none() {
        return Ok(None);
    }
    let picture = |canvas: Canvas| {
        let (field, interval) = (canvas.predicted_field()?, canvas.interval()?);
        Ok(FitPicture { view: canvas.view, field, interval })
    };
    Canvas::new(trained, Framing { test_rows: true, ..Framing::default() })?
        .map(picture)
        .transpose()
}
