//! The kernels' mean ranks over the data sets.

use ridgebook_experiments::overall::{Overall, OverallPlace};
use ridgebook_experiments::paired::Standing;

use crate::canvas::{Drawing, Marker, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::format::{estimate, grouped};
use crate::numbers;
use crate::section::{Caption, TextTable};

pub(crate) fn write(draft: &mut Draft, overall: &Overall) {
    draft.section.headlines = numbers::headlines(&overall.headlines());
    let text = format!(
        "Each data set ranks the kernels by their held-out error, and 1 is the best. A kernel is \
         clearly worse if its mean rank trails the best by more than {:.2}, the critical difference \
         of Nemenyi's test at 95%.",
        overall.critical_difference
    );
    let row = |(name, place): &(String, OverallPlace)| {
        let verdict = if place.rank > 1 { place.verdict.label() } else { "the best mean rank" };
        vec![name.clone(), verdict.to_owned(), estimate(place.mean_rank), grouped(place.wins)]
    };
    let table = TextTable::new(
        Caption::new("The ranking over the data sets", text),
        ["Kernel", "Verdict", "Mean rank", "Data sets won"],
        overall.places.0.iter().map(row),
    );
    draft.table(TextTable { word_columns: 2, ..table });
    // With very few data sets, no gap is clear.
    if overall.critical_difference < (overall.places.0.len() - 1) as f64 {
        let text = "A kernel to the right of the line is clearly worse than the best.";
        draft.figure("overall", Caption::new("Mean ranks", text), || draw(overall));
    }
}

fn draw(overall: &Overall) -> Drawing {
    let places = &overall.places.0;
    let area = page(80.0 + 28.0 * places.len() as f64);
    let limit = places[0].1.mean_rank.value.value + overall.critical_difference;
    let panel = Panel::new(
        area,
        Scale::linear("mean rank", [1.0, places.len() as f64, limit]),
        Scale::rows("", places.iter().map(|(name, _)| name.clone()).collect()),
    );
    let (guide, bar) = (Pen::guide(colour::MUTED), Pen::solid(colour::MUTED.tint(0.55)));
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title(&format!("Over {} data sets", grouped(overall.data_sets)));
        plot.rule(limit, guide);
        for (row, (_, place)) in places.iter().enumerate() {
            let (mean, error) = (place.mean_rank.value.value, place.mean_rank.standard_error.value);
            let tone =
                if place.verdict == Standing::Worse { colour::VERMILION } else { colour::BLUE };
            plot.line([mean - error, mean + error].map(|end| (end, row as f64)), bar);
            plot.marker((mean, row as f64), Marker::dot(4.5, tone));
        }
    });
    Drawing::still(area, marks).with_key([
        KeyEntry::line(bar, "± one standard error"),
        KeyEntry::line(guide, "the best, plus the critical difference"),
    ])
}
