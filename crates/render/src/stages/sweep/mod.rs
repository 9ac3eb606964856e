//! Kernel ridge along a path of λ: the chosen fit, and what tightening λ does to it.

mod knob;
mod slider;
mod spectrum;

use ridgebook_experiments::stages::sweep::{Sweep, SweepPicture};

use crate::canvas::{Drawing, colour};
use crate::chart::{FitPanel, KeyEntry, describe_view, page, record};
use crate::draft::Draft;
use crate::format::at_lambda;
use crate::section::{Block, Caption};
use crate::targets::{self, ShownPath};

pub(super) fn write(draft: &mut Draft, sweep: &Sweep) {
    let targets = ShownPath::all(&sweep.targets, false);
    draft.open("Kernel ridge regression along a path of λ", targets::summary(&targets));
    targets::write(draft, &targets, |draft, target| {
        if let (0, Some(picture)) = (target.shown.index, &sweep.picture) {
            pictures(draft, sweep, picture, target.selected().lambda.value);
        }
    });
}

fn pictures(draft: &mut Draft, sweep: &Sweep, picture: &SweepPicture, lambda: f64) {
    let mut text = describe_view(&picture.view);
    if picture.interval.is_some() {
        text += match picture.view.held {
            None => " A new row should fall inside the band 19 times in 20.",
            Some(_) => " The band is for a new row whose other features are as held here.",
        };
    }
    draft.figure("fit", Caption::new("The chosen fit", text), || chosen_fit(picture, lambda));
    if picture.frames.is_empty() {
        return;
    }
    draft.add(Block::Slider(slider::build(draft, sweep, picture)));
    // The slider has shown every frame of these.
    draft.folded("The slider's steps as animations", |draft| animations(draft, sweep, picture));
}

fn animations(draft: &mut Draft, sweep: &Sweep, picture: &SweepPicture) {
    let text = "As λ grows the fit gives up detail. Its bill, the squared norm ‖f‖² that λ \
                multiplies, falls, and so does the number of parameters that it effectively has.";
    draft.figure("knob", Caption::new("Tightening the penalty", text), || knob::animate(picture));

    let text = "The fit keeps the share λₖ/(λₖ + λ) of the mode with eigenvalue λₖ. A mode goes \
                dark as λ passes its eigenvalue, so the tail goes first.";
    let caption = Caption::new("Which modes survive", text);
    draft.figure("eviction", caption, || spectrum::animate(page(360.0), sweep, &picture.frames));
}

fn chosen_fit(picture: &SweepPicture, lambda: f64) -> Drawing {
    let SweepPicture { view, selected, interval, .. } = picture;
    let area = page(if view.up.is_some() { 480.0 } else { 400.0 });
    let (lower, upper): (Vec<_>, Vec<_>) = interval.iter().flatten().copied().unzip();
    let fit = FitPanel::still(area, view, selected.layers.iter().chain([&lower, &upper]));
    let band = colour::BLUE.translucent(0.16);
    let marks = record(|sheet| {
        let plot = fit.panel.axes(sheet);
        plot.heading("The fit", &at_lambda(lambda));
        if interval.is_some() {
            fit.band(&plot, &lower, &upper, band);
        }
        fit.field_and_points(sheet, selected);
    });
    let interval = interval.as_ref().map(|_| KeyEntry::patch(band, "95% prediction interval"));
    let key = fit.key().into_iter().chain(interval);
    Drawing::still(area, marks).with_key(key).with_note(view.held.as_deref())
}
