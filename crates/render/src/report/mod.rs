//! The report: one self-contained page.

mod blocks;
mod claims;
mod controls;
mod number_names;
mod stage;

use std::collections::HashSet;

use maud::{DOCTYPE, Html, html};

use crate::format::counted;
use crate::{Figure, Section};

/// The page loads nothing from anywhere.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

#[derive(Debug, Clone)]
pub struct Report {
    pub title: String,
    pub stages: Vec<ReportStage>,
    pub claims: Vec<ClaimRow>,
    pub provenance: Provenance,
}

#[derive(Debug, Clone)]
pub struct ReportStage {
    pub name: String,
    pub section: Section,
    pub figures: Vec<Figure>,
    /// What was read, as lines of plain text.
    pub data: String,
    /// Why these outputs are out of date, if they are.
    pub stale: Option<String>,
    /// Whether the numbers differ from the stage's snapshot, or have none.
    pub unaccepted: bool,
}

/// A published number beside the one that the study reproduces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClaimRow {
    pub source: String,
    pub name: String,
    pub published: String,
    pub reproduced: String,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
    /// A known disagreement, with its reason.
    Differs(String),
    NotApplicable(String),
}

/// What produced the results.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provenance {
    pub version: String,
    pub seed: u64,
    /// Each data file's path and hash.
    pub data: Vec<(String, String)>,
}

/// The contents of `report.html`.
pub fn report(report: &Report) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (report.title) }
                link rel="icon" href="data:,";
                style { (Html::from_already_escaped_const(include_str!("style.css"))) }
                (controls::assets())
            }
            body {
                header { h1 { (report.title) } (opening(report)) (folded_if_long(report.stages.len(), "section", contents(report))) }
                main {
                    @for (index, each) in report.stages.iter().enumerate() { (stage::section(index, each)) }
                    @if !report.claims.is_empty() { (claims::section(&report.claims)) }
                    (provenance(&report.provenance))
                }
            }
        }
    };
    page.into_string()
}

fn opening(Report { stages, claims, provenance, .. }: &Report) -> Html {
    let stale = count_stages(stages.iter().filter(|stage| stage.stale.is_some()));
    let failing = claims.iter().filter(|claim| claim.verdict == Verdict::Fails).count();
    html! {
        p.lead {
            "A study of " (counted(count_stages(stages.iter()), "stage")) " on "
            (counted(provenance.data.len(), "data file")) ". "
            @if !claims.is_empty() { (claims::tally(claims)) }
        }
        @if stale > 0 {
            p.warning {
                strong { "Out of date: " (counted(stale, "stage")) ". " }
                "Run " code { "ridgebook reproduce" } " before you quote this page."
            }
        }
        @if failing > 0 {
            p.warning {
                strong { "Not reproduced: " (counted(failing, "published number")) ". " }
                "See the " a href="#claims" { "claims" } "."
            }
        }
    }
}

/// A variant has a section of its own, named `STAGE.VARIANT`, but is not another stage.
fn count_stages<'a>(sections: impl Iterator<Item = &'a ReportStage>) -> usize {
    sections.map(|section| section.name.split('.').next()).collect::<HashSet<_>>().len()
}

fn folded_if_long(count: usize, noun: &str, list: Html) -> Html {
    const LONG: usize = 80;
    html! { @if count > LONG { details { summary { (counted(count, noun)) } (list) } } @else { (list) } }
}

fn contents(Report { stages, claims, .. }: &Report) -> Html {
    html! {
        nav aria-label="Contents" {
            ol {
                @for (index, each) in stages.iter().enumerate() {
                    li {
                        span { a href={ "#" (stage::anchor(index)) } { (each.name) } (stage::badges(each)) }
                        @if let Some((label, value)) = each.section.headlines.first() {
                            span.result { (label) " " b { (value) } }
                        }
                    }
                }
                @if !claims.is_empty() { li { a href="#claims" { "Claims" } } }
                li { a href="#provenance" { "Provenance" } }
            }
        }
    }
}

fn provenance(Provenance { version, seed, data }: &Provenance) -> Html {
    html! {
        section #provenance {
            h2 { "Provenance" }
            p {
                "Made by ridgebook " (version) " with seed " (seed) ", from the files below. "
                code { "ridgebook reproduce" } " rebuilds every number and figure on this page."
            }
            (folded_if_long(data.len(), "file", html! {
                dl.hashes { @for (path, hash) in data { dt { (path) } dd { code { (hash) } } } }
            }))
        }
    }
}
