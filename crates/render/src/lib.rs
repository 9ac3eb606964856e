//! Turns the typed results of a ridgebook study into figures and a report. It fits nothing.

mod canvas;
mod chart;
mod command;
mod comparison;
mod diagnostics;
mod draft;
mod fit_figure;
mod format;
mod learning_curve;
mod numbers;
mod overall;
mod ranking;
mod report;
mod section;
mod stages;
mod targets;

use ridgebook_experiments::comparison::{Ranking, Variant, headlines};
use ridgebook_experiments::learning_curve::LearningCurve;
use ridgebook_experiments::numbers::Numbers;
use ridgebook_experiments::outcome::{Headline, Outcome};
use ridgebook_experiments::overall::Overall;

pub use command::{OwnStep, image_type};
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

/// Writes the tables that compare a stage's variants and, if `figures` is set, draws them.
pub fn draw_variants(
    variants: &[Variant],
    rankings: &[Ranking],
    overall: Option<&Overall>,
    figures: bool,
) -> Result<Drawn, RenderError> {
    let mut draft = Draft::new(figures, false);
    comparison::write(&mut draft, variants, rankings, overall);
    draft.finish()
}

/// Writes the section of a `compare` stage and, if `figures` is set, draws its figures.
pub fn draw_comparison(
    rankings: &[Ranking],
    numbers: &Numbers,
    figures: bool,
) -> Result<Drawn, RenderError> {
    let mut draft = Draft::new(figures, false);
    let verdicts: Vec<_> = rankings.iter().take(1).map(Ranking::verdict).collect();
    draft.open("Stages compared on the same rows", verdicts.concat());
    draft.section.headlines = numbers::headlines(&headlines(rankings, numbers));
    ranking::write(&mut draft, rankings, Some(comparison::FIGURE));
    draft.section.numbers = numbers::tables(numbers);
    draft.finish()
}

/// Writes the section of a `command` stage, whose figures are its own.
pub fn describe_command(step: &OwnStep, headlines: &[Headline], numbers: &Numbers) -> Section {
    let mut draft = Draft::new(false, false);
    command::write(&mut draft, step);
    draft.section.headlines = numbers::headlines(headlines);
    if !numbers.0.is_empty() {
        draft.section.numbers = numbers::tables(numbers);
    }
    draft.section
}

/// Writes the section of a `learning_curve` stage and, if `figures` is set, draws its figures.
pub fn draw_learning_curve(curve: &LearningCurve, figures: bool) -> Result<Drawn, RenderError> {
    let mut draft = Draft::new(figures, curve.approximate);
    learning_curve::write(&mut draft, curve);
    let numbers = curve.numbers();
    draft.section.headlines = numbers::headlines(&curve.headlines(&numbers));
    draft.section.numbers = numbers::tables(&numbers);
    draft.finish()
}
