//! Published numbers beside the reproduced ones.

use maud::{Html, html};

use super::blocks::breakable;
use super::number_names::in_words;
use super::{ClaimRow, Verdict};
use crate::format::{capitalised, counted};

impl Verdict {
    /// The word for it, and the class that colours the word.
    fn badge(&self) -> (&'static str, &'static str) {
        match self {
            Self::Holds => ("holds", "good"),
            Self::Fails => ("fails", "bad"),
            Self::Differs(_) => ("differs", "caution"),
            Self::NotApplicable(_) => ("not applicable", "plain"),
        }
    }
}

/// A sentence on how many claims hold.
pub(super) fn tally(claims: &[ClaimRow]) -> String {
    let outcomes = [
        ("holds", "reproduced"),
        ("fails", "not reproduced"),
        ("differs", "known to differ"),
        ("not applicable", "about other data"),
    ];
    let parts = outcomes.into_iter().filter_map(|(word, outcome)| {
        let count = claims.iter().filter(|claim| claim.verdict.badge().0 == word).count();
        (count > 0).then(|| format!("{count} {outcome}"))
    });
    let parts = parts.collect::<Vec<_>>().join(", ");
    format!("It checks {}: {parts}.", counted(claims.len(), "published number"))
}

/// The claims that fail or differ come first, whatever their source.
pub(super) fn section(claims: &[ClaimRow]) -> Html {
    let those =
        |word: &'static str| claims.iter().filter(move |claim| claim.verdict.badge().0 == word);
    let doubtful: Vec<_> = those("fails").chain(those("differs")).collect();
    let others: Vec<_> = those("holds").chain(those("not applicable")).collect();
    html! {
        section #claims {
            h2 { "Claims" }
            p { "The study compares what its sources print with what it computes. " (tally(claims)) }
            @if !doubtful.is_empty() { h3 { "Numbers that do not agree" } (by_source(&doubtful)) }
            @if !doubtful.is_empty() && !others.is_empty() { h3 { "The other numbers" } }
            (by_source(&others))
        }
    }
}

fn by_source(claims: &[&ClaimRow]) -> Html {
    html! {
        @for group in claims.chunk_by(|a, b| a.source == b.source) {
            figure.table {
                figcaption { strong { (group[0].source) } }
                div.scroll tabindex="0" role="group" aria-label=(group[0].source) {
                    table.claims.wide {
                        thead { tr {
                            th scope="col" { "Number" }
                            th.number scope="col" { "Published" }
                            th.number scope="col" { "Reproduced" }
                            th scope="col" { "Verdict" }
                        } }
                        tbody { @for claim in group { (row(claim)) } }
                    }
                }
            }
        }
    }
}

fn row(ClaimRow { name, published, reproduced, verdict, .. }: &ClaimRow) -> Html {
    let (word, class) = verdict.badge();
    html! {
        tr {
            td {
                (in_words(name))
                code { (breakable(name)) }
                @if let Verdict::Differs(reason) | Verdict::NotApplicable(reason) = verdict {
                    span.reason { (capitalised(word)) ": " (reason) }
                }
            }
            td.number data-label="Published" { (published) }
            td.number data-label="Reproduced" { (reproduced) }
            td data-label="Verdict" { span class={ "badge " (class) } { (word) } }
        }
    }
}
