//! One module for each kind of stage.

mod assemble;
mod bridge;
mod fit;
mod forecast;
mod line_vs_kernel;
mod ridge;
mod shrink;
mod sweep;
mod vote;
mod vote_features;

use ridgebook_experiments::numbers::{Real, Unit};
use ridgebook_experiments::stages::StageResult;

use crate::draft::Draft;

pub(crate) fn write(draft: &mut Draft, result: &StageResult) {
    match result {
        StageResult::Fit(result) => fit::write(draft, result),
        StageResult::Forecast(result) => forecast::write(draft, result),
        StageResult::Ridge(result) => ridge::write(draft, result),
        StageResult::Sweep(result) => sweep::write(draft, result),
        StageResult::Bridge(result) => bridge::write(draft, result),
        StageResult::Shrink(result) => shrink::write(draft, result),
        StageResult::LineVsKernel(result) => line_vs_kernel::write(draft, result),
        StageResult::Assemble(result) => assemble::write(draft, result),
        StageResult::Vote(result) => vote::write(draft, result),
    }
}

/// A stage scores classes by accuracy, and a quantity by mean squared error.
fn name_of(score: Real) -> &'static str {
    if score.unit == Unit::Share { "accuracy" } else { "MSE" }
}
