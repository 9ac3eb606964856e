//! Which features the model needs, on rows that it has not seen.

use ridgebook_experiments::explanation::{Explanation, Importance, Shuffled, ShuffledOn};
use ridgebook_experiments::view::Response;

use super::channels::{self, ChannelPanel};
use crate::canvas::{Colour, Drawing, Rect, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::format::{estimate, listed};
use crate::section::{Caption, TextTable};
use crate::targets::ShownTarget;

const DRAWN: usize = 20;
/// The members of a set of near-copies that are drawn below it.
const MEMBERS: usize = 4;
const NAMED: usize = 3;

pub(super) fn write(
    draft: &mut Draft,
    target: &ShownTarget,
    found: &Explanation,
    response: &Response,
) {
    let Some(importance) = &found.importance else { return };
    let error = if matches!(response, Response::Classes { .. }) { "log loss" } else { "RMSE" };
    let rows = match importance.on {
        ShuffledOn::TestRows => "the test rows",
        ShuffledOn::Folds => "each fold's held-out rows",
        ShuffledOn::Refits => "rows that were left out of a refit",
    };
    let mut text = format!(
        "What the {error} on {rows} gains when a feature takes its values from other rows, with one \
         standard error to each side."
    );
    if importance.gains.iter().any(|one| one.positions.len() > 1) {
        text += " Near-copies stand in for each other, and one shuffled alone makes rows unlike any \
                 real one, so trust their bar together.";
    }
    let shown = shown(found, importance);
    if importance.gains.len() > shown.len() && found.spectrum.is_none() {
        text += " Only the largest are drawn.";
    }
    let caption = Caption::new("Which features matter", text);
    draft.figure(&target.file("importance"), caption, || draw(found, &shown, error));

    let cells = importance.ranked().into_iter().map(|one| vec![name(one), estimate(one.gain)]);
    let caption =
        Caption::new("Importance", format!("The gain in {error}, with its standard error."));
    let table = TextTable::new(caption, ["Shuffled", "Gain"], cells);
    draft.folded("Importance as a table", |draft| draft.table(table));
}

/// A sentence on the features that matter most, if that was measured.
pub(crate) fn leading(found: &Explanation) -> Option<String> {
    let all = apart(found.importance.as_ref()?);
    let largest = all.first()?.gain.value.value;
    let is_clear = |one: &&&Shuffled| {
        let (gain, error) = (one.gain.value, one.gain.standard_error.value);
        !gain.is_noise() && gain.value > (2.0 * error).max(0.05 * largest)
    };
    let clear: Vec<&&Shuffled> = all.iter().filter(is_clear).take(NAMED).collect();
    let words = |one: &&&Shuffled| match one.positions.len() {
        1 => one.label(),
        _ => format!("the near-copies {}", one.label()),
    };
    let separator = clear.iter().any(|one| one.positions.len() > 1).then_some("; then ");
    let names = clear.iter().map(words);
    Some(match (clear.len(), separator) {
        (0, _) => "No feature clearly helps on rows that the model has not seen.".to_owned(),
        (_, Some(separator)) => {
            format!("It relies most on {}.", names.collect::<Vec<_>>().join(separator))
        }
        (_, None) => format!("It relies most on {}.", listed(names)),
    })
}

fn name(one: &Shuffled) -> String {
    if one.positions.len() > 1 { format!("{} together", one.label()) } else { one.label() }
}

/// The sets of near-copies and the features that are in none, the largest gain first.
fn apart(importance: &Importance) -> Vec<&Shuffled> {
    let sets: Vec<&Shuffled> =
        importance.gains.iter().filter(|one| one.positions.len() > 1).collect();
    let mut ranked = importance.ranked();
    ranked.retain(|one| !sets.iter().any(|set| is_member(one, set)));
    ranked
}

fn is_member(one: &Shuffled, set: &Shuffled) -> bool {
    one.positions.len() < set.positions.len() && set.positions.contains(&one.positions[0])
}

/// A bar, and what it is of.
struct Bar<'a>(&'a Shuffled, Role);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Feature,
    Together,
    Member,
}

impl Role {
    fn colour(self) -> Colour {
        match self {
            Self::Feature => colour::BLUE,
            Self::Together => colour::GREEN,
            Self::Member => colour::GREEN.tint(0.35),
        }
    }
}

/// Each set of near-copies is followed by its largest members, but for the channels of a spectrum.
fn shown<'a>(found: &Explanation, importance: &'a Importance) -> Vec<Bar<'a>> {
    let mut ranked = importance.ranked();
    ranked.retain(|one| !channels::holds(found, one.positions[0]));
    let with_members = |set: &'a Shuffled| {
        let members = ranked.iter().filter(move |one| is_member(one, set)).take(MEMBERS);
        let role = if set.positions.len() > 1 { Role::Together } else { Role::Feature };
        [Bar(set, role)].into_iter().chain(members.map(|one| Bar(one, Role::Member)))
    };
    apart(importance).into_iter().flat_map(with_members).take(DRAWN).collect()
}

fn draw(found: &Explanation, bars: &[Bar], error: &str) -> Drawing {
    let ends = |Bar(one, _): &Bar| {
        [-1.0, 0.0, 1.0].map(|side| one.gain.value.value + side * one.gain.standard_error.value)
    };
    let cell: Rect = page(86.0 + 21.0 * bars.len() as f64);
    let across = Scale::linear(
        &format!("gain in {error} when shuffled"),
        bars.iter().flat_map(ends).chain([0.0]),
    );
    let panel =
        Panel::new(cell, across, Scale::rows("", bars.iter().map(|bar| name(bar.0)).collect()));
    let spectrum = Vec::from_iter(ChannelPanel::importance(found));
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title("Importance");
        for (row, bar) in (0..).map(f64::from).zip(bars) {
            let [low, gain, high] = ends(bar);
            plot.bar((0.0, row - 0.34), (gain, row + 0.34), bar.1.colour());
            plot.line([(low, row), (high, row)], Pen::solid(colour::INK).wide(1.4));
        }
        plot.rule(0.0, Pen::solid(colour::MUTED).wide(1.0));
        ChannelPanel::draw_all(sheet, &spectrum, cell.bottom);
    });
    let key = [(Role::Together, "near-copies together"), (Role::Member, "one of them alone")];
    let key = (key.into_iter().filter(|_| bars.iter().any(|bar| bar.1 == Role::Member)))
        .map(|(role, words)| KeyEntry::patch(role.colour(), words));
    let area = page(cell.bottom + ChannelPanel::HEIGHT * spectrum.len() as f64);
    Drawing::still(area, marks).with_key(key)
}
