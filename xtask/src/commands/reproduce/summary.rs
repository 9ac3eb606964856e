//! The table of stages that `reproduce` prints.

use std::collections::BTreeSet;

use ridgebook_experiments::numbers::Unit;
use ridgebook_experiments::outcome::Headline;

use super::Reviewed;
use super::refresh::Refreshed;
use super::variant::LoneVariant;
use crate::results::{FitSummary, Results, SHOWN_STAGES, fit_name, is_large};
use crate::snapshot::{Cell, Standing};
use crate::study::Study;
use crate::terminal::table::Style;
use crate::terminal::{say, with_digits};

const HEADLINES_SHOWN: usize = 3;

/// A stage or a variant that the run was about.
pub(super) struct Row<'a> {
    stage: &'a str,
    ran: bool,
    /// With how they stand to the snapshot, in words. Absent if it failed.
    results: Option<(&'a Results, String)>,
    /// Whether it has nothing that the user must look into.
    is_settled: bool,
}

impl<'a> Row<'a> {
    pub fn of_stage(stage: &'a str, ended: &Refreshed, review: &Option<Reviewed<'a>>) -> Self {
        let results = review.as_ref().map(|Reviewed { record, standing, replaced, .. }| {
            (
                &record.results,
                if replaced.is_some() { "accepted".to_owned() } else { standing.in_words() },
            )
        });
        let is_settled = matches!(review, Some(Reviewed { standing: Standing::Matches, .. }));
        Self { stage, ran: ended.ran, results, is_settled }
    }

    pub fn of_variant(study: &'a Study, variant: &'a LoneVariant) -> Self {
        let results = Some((&variant.record.results, variant.standing.in_words()));
        Self {
            stage: &study.config.stages[variant.stage].name,
            ran: variant.ran,
            results,
            is_settled: false,
        }
    }
}

/// Prints what was read, a line for each fit, and the notes on them. A large study gets a line for
/// each stage, and a very large one only for those that need a look.
pub(super) fn print_stages(study: &Study, mut all: Vec<Row>) {
    let (mut rows, mut notes, mut read) = (Vec::new(), Vec::new(), BTreeSet::new());
    let table = study.out.join("results.csv");
    let is_large = is_large(all.iter().flat_map(|row| &row.results).map(|(results, _)| *results));
    if all.len() > SHOWN_STAGES {
        let (count, ran) = (all.len(), all.iter().filter(|row| row.ran).count());
        all.retain(|row| !row.is_settled);
        notes.push(format!(
            "Of {count} stages, {ran} ran and {} match their snapshots. {} lists them all.",
            count - all.len(),
            table.display()
        ));
        all.sort_by_key(|row| row.results.is_some());
        all.truncate(SHOWN_STAGES);
    }
    for Row { stage, ran, results, .. } in all {
        let run = if ran { "ran" } else { "cached" };
        let Some((results, standing)) = results else {
            rows.push([stage.to_owned(), "FAILED".to_owned(), String::new(), String::new()]);
            continue;
        };
        let fits = &results.fits;
        let are_many = results.has_many_variants() || (is_large && fits.len() > 1);
        if are_many {
            let listed = format!("{} variants, in {}", fits.len(), table.display());
            rows.push([stage.to_owned(), run.to_owned(), standing.clone(), listed]);
            let noted = fits.iter().filter(|fit| !fit.notes.is_empty()).count();
            notes.extend(
                (noted > 0).then(|| format!("{stage}: {noted} variants have notes there.")),
            );
        }
        for fit in fits.iter().filter(|_| !are_many) {
            if ran && !is_large && !fit.read.is_empty() && read.insert(&fit.read) {
                say!("{}", fit.read);
            }
            let name = fit_name(stage, fit.variant.as_deref());
            notes.extend(fit.notes.iter().map(|note| format!("{name}: {note}")));
            rows.push([name, run.to_owned(), standing.clone(), headlines(fit)]);
        }
        notes.extend(results.notes.iter().map(|note| format!("{stage}: {note}")));
    }
    let gap = if read.is_empty() { "" } else { "\n" };
    if !rows.is_empty() {
        say!("{gap}{}", Style::Terminal.table(["stage", "run", "snapshot", "result"], &rows));
    }
    if !notes.is_empty() {
        say!("\n{}", notes.join("\n"));
    }
}

fn headlines(fit: &FitSummary) -> String {
    let in_words = |Headline { label, value, standard_error, .. }: &Headline| {
        if value.unit == Unit::Count {
            return format!("{label} {}", value.value);
        }
        if value.is_noise() {
            return format!("{label} {}", Cell::from(*value));
        }
        let error = standard_error.filter(|&error| error > 0.0);
        let error = error.map(|error| format!(" ± {}", with_digits(error, 2)));
        format!("{label} {}{}", with_digits(value.value, 4), error.unwrap_or_default())
    };
    let approximate = fit.approximate.then(|| "approximate".to_owned());
    fit.headlines
        .iter()
        .take(HEADLINES_SHOWN)
        .map(in_words)
        .chain(approximate)
        .collect::<Vec<_>>()
        .join(", ")
}
