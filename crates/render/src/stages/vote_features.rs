//! A vote's prediction as a sum over its features.

use ridgebook_experiments::explanation::{ByFeature, Contribution};
use ridgebook_experiments::numbers::Datum;

use super::vote::{QUERY, side};
use crate::canvas::{Drawing, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::format::{counted, listed, short, signed, significant};
use crate::section::{Caption, TextTable};

const DRAWN: usize = 12;
const NAMED: usize = 3;

/// The features, the largest effect in size first.
fn ranked(found: &ByFeature) -> Vec<&Contribution> {
    let mut ranked: Vec<_> = found.effects.iter().collect();
    ranked.sort_by(|a, b| b.effect.value.abs().total_cmp(&a.effect.value.abs()));
    ranked
}

fn value(one: &Contribution) -> String {
    match &one.cell {
        Datum::Number(real) => significant(real.value, 4),
        Datum::Text(text) => text.clone(),
    }
}

/// `what` is explained, such as "predicted price".
pub(super) fn sentence(found: &ByFeature, what: &str) -> String {
    let part = |one: &Contribution| format!("{} ({})", one.label, signed(one.effect.value));
    format!(
        "The {what} is {}, against {} on average. The difference comes most from {}.",
        significant(found.prediction.value, 4),
        significant(found.base.value, 4),
        listed(ranked(found).into_iter().take(NAMED).map(part)),
    )
}

pub(super) fn write(draft: &mut Draft, found: &ByFeature, what: &str) {
    let text = format!(
        "Shapley values: each feature's share of the way from the average to the query's {what}. \
         They describe the fit, not a cause."
    );
    draft.figure("explanation", Caption::new("Why this prediction", text), || draw(found, what));
    let rows = ranked(found)
        .into_iter()
        .map(|one| vec![one.label.clone(), value(one), signed(one.effect.value)]);
    let caption = Caption::new("Effects at the query", format!("On the {what}."));
    let table = TextTable::new(caption, ["Feature", "Value", "Effect"], rows);
    draft.folded("The effects as a table", |draft| draft.table(table));
}

fn draw(found: &ByFeature, what: &str) -> Drawing {
    let ranked = ranked(found);
    let (own, rest) = ranked.split_at(ranked.len().min(DRAWN));
    let mut steps: Vec<(String, f64)> = own
        .iter()
        .map(|one| (format!("{} = {}", one.label, value(one)), one.effect.value))
        .collect();
    if !rest.is_empty() {
        steps.push((
            counted(rest.len(), "other feature"),
            rest.iter().map(|one| one.effect.value).sum(),
        ));
    }
    let base = found.base.value;
    let mut sums = vec![base];
    steps.iter().for_each(|(_, effect)| sums.push(sums[sums.len() - 1] + effect));
    let names = steps.iter().map(|(name, _)| name.clone()).chain(["the query".to_owned()]);
    let area = page(86.0 + 24.0 * sums.len() as f64);
    let panel = Panel::new(
        area,
        Scale::linear(what, sums.iter().copied()),
        Scale::rows("", names.collect()),
    );
    let average = Pen::guide(colour::MUTED);
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.heading(
            "From the average to the query",
            &format!("{} to {}", short(base), short(found.prediction.value)),
        );
        plot.rule(base, average);
        for (row, &[from, to]) in (0..).map(f64::from).zip(sums.array_windows()) {
            plot.line([(to, row), (to, row + 1.0)], Pen::solid(colour::FAINT).wide(1.0));
            plot.bar((from, row - 0.34), (to, row + 0.34), side(to - from).colour);
        }
        plot.marker((found.prediction.value, steps.len() as f64), QUERY);
    });
    Drawing::still(area, marks).with_key([
        KeyEntry::line(average, "the average"),
        KeyEntry::patch(side(1.0).colour, "raises it"),
        KeyEntry::patch(side(-1.0).colour, "lowers it"),
    ])
}
