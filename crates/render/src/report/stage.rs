//! A stage's section of the page.

use maud::{Html, html};

use super::{ReportStage, blocks};
use crate::draft::APPROXIMATE;
use crate::format;

const NOTES: usize = 12;

pub(super) fn anchor(index: usize) -> String {
    format!("stage-{}", index + 1)
}

/// The words that must stand wherever the stage is named.
pub(super) fn badges(stage: &ReportStage) -> Html {
    html! {
        @if stage.stale.is_some() { " " span.badge.bad { "stale" } }
        @if stage.unaccepted { " " span.badge.bad { "not accepted" } }
        @if is_approximate(stage) { " " span.badge.caution { "approximate" } }
    }
}

fn is_approximate(stage: &ReportStage) -> bool {
    stage.section.method.as_ref().is_some_and(|method| method.approximate)
}

pub(super) fn section(index: usize, stage: &ReportStage) -> Html {
    let ReportStage { name, section, figures, stale, .. } = stage;
    let anchor = anchor(index);
    html! {
        section.stage id=(anchor) {
            h2 { (blocks::breakable(name)) (badges(stage)) }
            p.subject { (section.subject) }
            @if let Some(reason) = stale { p.warning { strong { "Out of date: " } (reason) } }
            @if stage.unaccepted { p.warning { "These numbers do not match an accepted snapshot." } }
            @if is_approximate(stage) { p.note { (APPROXIMATE) } }
            (blocks::paragraphs(&section.summary))
            @if !section.headlines.is_empty() {
                dl.figures-of-merit {
                    @for (label, value) in &section.headlines {
                        div { dt { (label) } dd { (value) } }
                    }
                }
            }
            @for note in section.notes.iter().take(NOTES) { p.note { (blocks::with_code(note)) } }
            @if section.notes.len() > NOTES {
                details {
                    summary { (format::counted(section.notes.len() - NOTES, "more note")) }
                    @for note in &section.notes[NOTES..] { p { (blocks::with_code(note)) } }
                }
            }
            @for block in &section.blocks { (blocks::block(block, &anchor, figures)) }
            (method(stage))
        }
    }
}

fn method(ReportStage { section, data, .. }: &ReportStage) -> Html {
    html! {
        @if let Some(method) = &section.method {
            h3 { "Method" }
            @let parts = [
                ("Objective", &method.objective),
                ("Preprocessing", &method.preprocessing),
                ("Selection", &method.selection),
            ];
            @for (name, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
                p.method { strong { (name) ". " } (text) }
            }
        }
        @if !data.is_empty() { details { summary { "The data as it was read" } pre { (data) } } }
        @if !section.numbers.is_empty() {
            details.numbers {
                summary { "The numbers by name" }
                p { "At full precision, they are all in the stage's " code { "numbers.json" } "." }
                @for table in &section.numbers { (blocks::grid(table, "Numbers")) }
            }
        }
    }
}
