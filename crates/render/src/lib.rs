//! Turns the typed results of a ridgebook study into figures and a report. It fits nothing.

mod canvas;
mod chart;
mod comparison;
mod diagnostics;
mod draft;
mod format;
mod numbers;
mod report;
mod section;
mod stages;
mod targets;

use ridgebook_experiments::comparison::Comparison;
use ridgebook_experiments::outcome::Outcome;

use draft::Draft;
pub use report::{ClaimRow, Provenance, Report, ReportStage, Verdict, report};
pub use section::Section;

/// One image file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    /// A name such as `knob.gif` or `u_curve.svg`, safe on any file system.
    pub file: String,
    pub bytes: Vec<u8>,
}

/// A stage's figures, and its part of the report.
#[derive(Debug, Clone)]
pub struct Drawn {
    pub figures: Vec<Figure>,
    pub section: Section,
}

#[derive(Debug, thiserror::Error)]
#[error("could not draw {figure}: {reason}")]
pub struct RenderError {
    figure: String,
    reason: String,
}

/// Writes a stage's section and, if `figures` is set, draws its figures.
pub fn draw(outcome: &Outcome, figures: bool) -> Result<Drawn, RenderError> {
    let mut draft = Draft::new(figures, outcome.method.approximate);
    stages::write(&mut draft, &outcome.result);
    draft.section.headlines.extend(numbers::headlines(&outcome.headlines));
    draft.section.notes.clone_from(&outcome.notes);
    draft.section.method = Some(outcome.method.clone());
    draft.section.numbers = numbers::tables(&outcome.numbers);
    draft.finish()
}

/// Writes the table that compares a stage's variants and, if `figures` is set, draws it.
pub fn draw_comparison(comparison: &Comparison, figures: bool) -> Result<Drawn, RenderError> {
    let mut draft = Draft::new(figures, false);
    comparison::write(&mut draft, comparison);
    draft.finish()
}
