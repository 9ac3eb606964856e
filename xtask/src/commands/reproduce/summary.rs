//! The table of stages that `reproduce` prints.

use std::collections::BTreeSet;

use ridgebook_experiments::outcome::Headline;

use super::Reviewed;
use super::refresh::Refreshed;
use crate::results::{FitSummary, fit_name};
use crate::snapshot::Cell;
use crate::study::Study;
use crate::terminal::table::Style;
use crate::terminal::{say, with_digits};

const HEADLINES_SHOWN: usize = 3;

/// Prints what was read, a line for each fit, and the notes on them.
pub(super) fn print_stages(
    study: &Study,
    ended: &[Refreshed],
    reviews: &[Option<Reviewed>],
    chosen: &[usize],
) {
    let (mut rows, mut notes, mut read) = (Vec::new(), Vec::new(), BTreeSet::new());
    for &index in chosen {
        let run = if ended[index].ran { "ran" } else { "cached" };
        let Some(review) = &reviews[index] else {
            rows.push([
                study.config.stages[index].name.clone(),
                "FAILED".to_owned(),
                String::new(),
                String::new(),
            ]);
            continue;
        };
        let standing = if review.replaced.is_some() {
            "accepted".to_owned()
        } else {
            review.standing.in_words()
        };
        let (fits, are_many) =
            (&review.record.results.fits, review.record.results.has_many_variants());
        if are_many {
            let listed =
                format!("{} variants, in {}", fits.len(), study.out.join("results.csv").display());
            rows.push([review.name.to_owned(), run.to_owned(), standing.clone(), listed]);
            let noted = fits.iter().filter(|fit| !fit.notes.is_empty()).count();
            notes.extend(
                (noted > 0).then(|| format!("{}: {noted} variants have notes there.", review.name)),
            );
        }
        for fit in fits.iter().filter(|_| !are_many) {
            if ended[index].ran && !fit.read.is_empty() && read.insert(&fit.read) {
                say!("{}", fit.read);
            }
            let name = fit_name(review.name, fit.variant.as_deref());
            notes.extend(fit.notes.iter().map(|note| format!("{name}: {note}")));
            rows.push([name, run.to_owned(), standing.clone(), headlines(fit)]);
        }
        notes.extend(
            review.record.results.notes.iter().map(|note| format!("{}: {note}", review.name)),
        );
    }
    let gap = if read.is_empty() { "" } else { "\n" };
    say!("{gap}{}", Style::Terminal.table(["stage", "run", "snapshot", "result"], &rows));
    if !notes.is_empty() {
        say!("\n{}", notes.join("\n"));
    }
}

fn headlines(fit: &FitSummary) -> String {
    let in_words = |Headline { label, value, standard_error, .. }: &Headline| {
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
