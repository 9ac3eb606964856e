//! Fits that held out the same rows, ranked, with their paired differences.

use ridgebook_experiments::comparison::{Place, Ranking};
use ridgebook_experiments::paired::{Gain, Standing};

use crate::canvas::{Colour, Drawing, Marker, Rect, colour};
use crate::chart::{KeyEntry, Panel, Pen, Plot, Scale, page, record};
use crate::draft::{APPROXIMATE, Draft};
use crate::format::{self, UNDEFINED, estimate};
use crate::section::{Caption, TextTable};

/// Rankings that are shown, and fits that are drawn in each. The numbers have them all.
const SHOWN: usize = 6;
const DRAWN: usize = 20;

/// Each ranking as a table, and as a figure if there is a `file` name for those.
pub(crate) fn write(draft: &mut Draft, rankings: &[Ranking], file: Option<&str>) {
    for (index, ranking) in rankings.iter().take(SHOWN).enumerate() {
        draft.table(table(ranking, rankings.len() > 1));
        let Some(file) = file else { continue };
        let text = "Left: each fit's error, whose bar mostly reflects which rows were held out. \
                    Right: its error less the best fit's, row by row, which cancels that. A fit \
                    is clearly worse where its bar stays clear of 0.";
        let file = if index == 0 { file.to_owned() } else { format!("{file}_{}", index + 1) };
        draft.figure(&file, Caption::new("Paired differences", text), || draw(ranking));
    }
}

fn name(place: &Place) -> String {
    format!("{}{}", place.fit, if place.approximate { "*" } else { "" })
}

fn footnote(ranking: &Ranking) -> Option<String> {
    ranking.places.iter().any(|place| place.approximate).then(|| format!("* {APPROXIMATE}"))
}

/// How much more error a fit has than the best one, unless it is that one.
fn excess(place: &Place) -> Option<Gain> {
    let mut gain = (place.rank > 1).then(|| place.rival().1)?;
    gain.estimate.value.value *= -1.0;
    Some(gain)
}

fn table(ranking: &Ranking, with_verdict: bool) -> TextTable {
    let best = &ranking.places[0].fit;
    let verdict = if with_verdict { ranking.verdict() + " " } else { String::new() };
    let mut text = format!(
        "{verdict}The excess is a fit's error less that of {best}, paired on the same rows. Each number \
         stands with its standard error, and \"clearly\" means that the 95% confidence interval \
         of the excess leaves out 0."
    );
    if ranking.places.len() > 2 {
        text += " The best of many owes some of its lead to luck.";
    }
    if ranking.optimistic {
        text += " These rows also tuned the fits, which favours the more flexible ones.";
    }
    text.extend(footnote(ranking).map(|note| format!(" {note}")));
    let row = |place: &Place| {
        let verdict = if place.rank > 1 { place.verdict.label() } else { "the lowest error" };
        let excess = excess(place).map_or(UNDEFINED.to_owned(), |gain| estimate(gain.estimate));
        vec![name(place), verdict.to_owned(), estimate(place.scores.error()), excess]
    };
    let header =
        ["Fit", "Verdict", &format::capitalised(&ranking.measure()), "Excess"].map(str::to_owned);
    let table =
        TextTable::new(Caption::new("The ranking", text), header, ranking.places.iter().map(row));
    TextTable { word_columns: 2, ..table }
}

fn draw(ranking: &Ranking) -> Drawing {
    let places = &ranking.places[..ranking.places.len().min(DRAWN)];
    let area = page(96.0 + 28.0 * places.len() as f64);
    let error = |place: &Place| {
        let error = place.scores.error();
        (error.value.value, error.standard_error.value)
    };
    let gap = |place: &Place| {
        excess(place).map_or((0.0, 0.0), |gain| (gain.estimate.value.value, gain.margin))
    };
    let ends = |(value, reach): (f64, f64)| [value - reach, value + reach];
    let rows = |name: fn(&Place) -> String| Scale::rows("", places.iter().map(name).collect());
    let middle = 0.56 * area.width();
    let errors = Panel::new(
        Rect::between((0.0, 0.0), (middle, area.height())),
        Scale::linear(&ranking.measure(), places.iter().flat_map(|place| ends(error(place)))),
        rows(name),
    );
    let gaps = Panel::new(
        Rect::between((middle, 0.0), (area.width(), area.height())),
        Scale::linear(
            &format!("excess over {}", places[0].fit),
            places.iter().flat_map(|place| ends(gap(place))),
        ),
        rows(|_| String::new()),
    );
    let bar = |plot: &Plot, row: usize, at: (f64, f64), colour: Colour| {
        plot.line(ends(at).map(|end| (end, row as f64)), Pen::solid(colour.tint(0.55)));
        plot.marker((at.0, row as f64), Marker::dot(4.5, colour));
    };
    let is_worse = |place: &Place| place.rank > 1 && place.verdict == Standing::Worse;
    let tone = |place: &Place| if is_worse(place) { colour::VERMILION } else { colour::BLUE };
    let marks = record(|sheet| {
        let (left, right) = (errors.axes(sheet), gaps.axes(sheet));
        left.heading("Error", "± one standard error");
        right.heading("Paired difference", "with its 95% interval");
        right.rule(0.0, Pen::guide(colour::MUTED));
        for (row, place) in places.iter().enumerate() {
            bar(&left, row, error(place), tone(place));
            bar(&right, row, gap(place), tone(place));
        }
    });
    let entry = |colour, label| KeyEntry::marker(Marker::dot(4.5, colour), label);
    let worse = places.iter().any(is_worse).then(|| entry(colour::VERMILION, "clearly worse"));
    let key = [entry(colour::BLUE, "the best, or not clearly worse")].into_iter().chain(worse);
    Drawing::still(area, marks).with_key(key).with_note(footnote(ranking).as_deref())
}
