//! One prediction as the sum of the training rows' votes.

use ridgebook_experiments::numbers::Datum;
use ridgebook_experiments::stages::vote::{Vote, VotePicture};
use ridgebook_experiments::view::Point;

use super::vote_features;
use crate::canvas::{Drawing, Marker, Shape, colour};
use crate::chart::{FitPanel, KeyEntry, Panel, Pen, Plot, Scale, describe_view, page, record};
use crate::draft::Draft;
use crate::format::{counted, listed, signed, significant};
use crate::section::{Caption, TextTable};

/// A row may vote against its own class, so a vote's sign shares no colour with the classes.
const RAISES: Pen = Pen::solid(colour::INDIGO).wide(3.0);
const LOWERS: Pen = Pen::solid(colour::VIOLET).wide(3.0).dashed();
pub(super) const QUERY: Marker = Marker {
    shape: Shape::Diamond,
    radius: 7.0,
    fill: colour::INK,
    rim: Some((colour::WHITE, 1.6)),
};
const NAMED: usize = 3;
/// Votes that are so many times their sum do little but cancel.
const CANCELLING: f64 = 10.0;

pub(super) fn write(draft: &mut Draft, ballot: &Vote) {
    let mut sentences = Vec::new();
    sentences
        .extend(ballot.query_class.iter().map(|class| format!("The query's class is {class}.")));
    if let Some(found) = &ballot.explanation {
        let what = match ballot.query_class {
            Some(_) => format!("probability of class {}", found.of),
            None => format!("predicted {}", found.of),
        };
        sentences.push(vote_features::sentence(found, &what));
        vote_features::write(draft, found, &what);
    }
    if !ballot.influential.is_empty() {
        let lines = ballot.influential.iter().take(NAMED).map(|row| row.line.to_string());
        let noun = if ballot.influential.len() == 1 { "line" } else { "lines" };
        sentences.push(format!("Of the training rows, it leans most on {noun} {}.", listed(lines)));
        draft.table(influential(ballot));
    }
    sentences.push(terms(ballot));
    draft.open(
        "One prediction, by its features and as a vote of the training rows",
        sentences.join(" "),
    );

    let Some(picture) = &ballot.picture else {
        let rows =
            ballot.strongest.iter().map(|v| vec![v.point.line.to_string(), signed(v.vote.value)]);
        let caption = Caption::new("The strongest votes", "By the row's line in the data file.");
        return draft.table(TextTable::new(caption, ["Line", "Vote"], rows));
    };
    let text = format!(
        "Row i votes αᵢk(xᵢ, q): its coefficient times its likeness to the query q. Links go to the \
         strongest voters, and on the right each vote starts where the last one ended. {}",
        describe_view(&picture.view)
    );
    draft.figure("vote", Caption::new("Who votes", text), || draw(ballot, picture));
}

fn influential(ballot: &Vote) -> TextTable {
    let rows = ballot.influential.iter().map(|row| {
        let observed = match &row.observed {
            Datum::Number(real) => significant(real.value, 4),
            Datum::Text(class) => class.clone(),
        };
        vec![row.line.to_string(), observed, signed(row.weight.value)]
    });
    let text = match ballot.query_class {
        Some(_) => {
            "A class's score is a weighted sum over the training rows, of +1 for its own \
                    and −1 for the others."
        }
        None => {
            "The prediction is a weighted sum of the training targets. If one of these were \
                 higher by 1, it would move by that row's weight."
        }
    };
    TextTable::new(
        Caption::new("The rows that move it most", text),
        ["Line", "Target", "Weight"],
        rows,
    )
}

/// A sentence or two on the score as a sum of kernel terms.
fn terms(ballot: &Vote) -> String {
    let (score, intercept) = (ballot.query_score.value, ballot.intercept.value);
    let votes = || ballot.strongest.iter().map(|voter| voter.vote.value);
    let mut text = format!(
        "As a vote, its score of {} has {} from the {}",
        significant(score, 4),
        signed(votes().sum()),
        counted(ballot.strongest.len(), "strongest voter"),
    );
    if intercept != 0.0 {
        text += &format!(", {} from the intercept", signed(intercept));
    }
    text += &format!(" and {} from all other rows.", signed(ballot.other_votes.value));
    if votes().any(|vote| vote.abs() > CANCELLING * score.abs().max(1.0)) {
        text += " Votes so large cancel, and say little about their rows.";
    }
    text
}

/// One bar of the tally: its name, where it starts and where it ends.
type WaterfallStep = (String, f64, f64);

fn tally(ballot: &Vote) -> Vec<WaterfallStep> {
    let votes = ballot
        .strongest
        .iter()
        .map(|voter| (format!("line {}", voter.point.line), voter.vote.value));
    let steps = votes.chain([("all others".to_owned(), ballot.other_votes.value)]);
    let running = steps.scan(ballot.intercept.value, |sum, (name, vote)| {
        *sum += vote;
        Some((name, *sum - vote, *sum))
    });
    running.collect()
}

fn draw(last: &Vote, VotePicture { view, field, frames }: &VotePicture) -> Drawing {
    let ballots = if frames.is_empty() { std::slice::from_ref(last) } else { frames };
    let tallies: Vec<_> = ballots.iter().map(tally).collect();
    let area = page(400.0);
    let (left, right) = area.beside(0.58);
    let fit = FitPanel::still(left, view, &field.layers);

    let steps = || tallies.iter().flatten();
    let label =
        if last.intercept.value == 0.0 { "running sum" } else { "running sum, from the intercept" };
    let across = Scale::linear(label, steps().flat_map(|&(_, from, to)| [from, to]));
    let rows = tallies.iter().map(Vec::len).max().unwrap_or(1);
    let gutter = Plot::gutter_for(steps().map(|(name, ..)| name.as_str()));
    let sums =
        Panel::with_gutter(right, across, Scale::rows("", vec![String::new(); rows + 1]), gutter);
    let votes = ballots.iter().flat_map(|ballot| &ballot.strongest);
    let strongest = votes.map(|voter| voter.vote.value.abs()).fold(f64::MIN_POSITIVE, f64::max);

    let back = record(|sheet| {
        let plot = fit.panel.axes(sheet);
        plot.title("The query and its voters");
        fit.field_and_points(sheet, field);
        plot.veil(if view.up.is_some() && last.query_class.is_none() { 0.6 } else { 0.35 });
        sums.axes(sheet).rule(last.intercept.value, Pen::solid(colour::MUTED).wide(1.0));
    });
    let mut layers: Vec<_> = (ballots.iter().zip(&tallies))
        .map(|(ballot, tally)| {
            record(|sheet| {
                links(&fit.panel.plot(sheet), &fit, ballot, view.up.is_some(), strongest);
                let plot = sums.plot(sheet);
                verdict(&plot, ballot);
                for (row, (name, from, to)) in tally.iter().enumerate() {
                    let row = row as f64;
                    plot.name_row(row, name);
                    plot.line([(*to, row), (*to, row + 1.0)], Pen::solid(colour::FAINT).wide(1.0));
                    plot.bar((*from, row - 0.34), (*to, row + 0.34), side(to - from).colour);
                }
                plot.name_row(rows as f64, "f(q)");
                plot.marker(
                    (ballot.query_score.value, rows as f64),
                    Marker { radius: 6.0, ..QUERY },
                );
            })
        })
        .collect();
    let front = if frames.is_empty() { layers.remove(0) } else { Vec::new() };
    let votes = [
        KeyEntry::marker(QUERY, "query"),
        KeyEntry::line(RAISES, "vote that raises f"),
        KeyEntry::line(LOWERS, "vote that lowers f"),
    ];
    let drawing = Drawing::animation(area, back, layers, front);
    drawing.with_key(fit.key()).with_key(votes).with_note(view.held.as_deref())
}

pub(super) fn side(vote: f64) -> Pen {
    if vote > 0.0 { RAISES } else { LOWERS }
}

fn links(plot: &Plot, fit: &FitPanel, ballot: &Vote, on_plane: bool, strongest: f64) {
    let query = (ballot.place.0, if on_plane { ballot.place.1 } else { ballot.query_score.value });
    let voters = || ballot.strongest.iter().rev().map(|voter| (&voter.point, voter.vote.value));
    for (point, vote) in voters() {
        let pen = side(vote).wide(1.2 + 2.0 * vote.abs() / strongest);
        plot.line([query, fit.place(point)], pen);
    }
    let highlight =
        |point: &Point| Marker { radius: 4.6, ..fit.marker(point) }.rimmed(colour::INK, 1.0);
    voters().for_each(|(point, _)| plot.marker(fit.place(point), highlight(point)));
    plot.marker(query, QUERY);
}

fn verdict(plot: &Plot, ballot: &Vote) {
    let score = ballot.query_score.value;
    match &ballot.query_class {
        Some(class) => {
            plot.heading(&format!("f(q) = {}", signed(score)), &format!("class {class}"))
        }
        None => plot.title(&format!("f(q) = {}", significant(score, 4))),
    }
}
