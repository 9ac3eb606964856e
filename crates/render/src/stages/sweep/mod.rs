//! Kernel ridge along a path of λ: the chosen fit, and what tightening λ does to it.

mod knob;
mod slider;
mod spectrum;

use ridgebook_experiments::stages::sweep::{Sweep, SweepPicture};

use crate::chart::page;
use crate::draft::Draft;
use crate::fit_figure::FitFigure;
use crate::format::at_lambda;
use crate::section::{Block, Caption};
use crate::targets::{self, ShownPath};

pub(super) fn write(draft: &mut Draft, sweep: &Sweep) {
    let targets = ShownPath::all(&sweep.targets, false);
    draft.open("Kernel ridge regression along a path of λ", targets::summary(&targets));
    let is_slice = sweep.picture.as_ref().is_some_and(|picture| picture.view.held.is_some());
    targets::write(draft, &targets, is_slice, |draft, target| {
        let (0, Some(picture)) = (target.shown.index, &sweep.picture) else { return };
        let SweepPicture { view, selected, interval, .. } = picture;
        let figure = FitFigure { view, field: selected, interval: interval.as_deref() };
        let write = |draft: &mut Draft| {
            let title = match target.path.evaluation.as_ref().and_then(|found| found.threshold) {
                Some(_) => "The chosen fit, without its threshold",
                None => "The chosen fit",
            };
            figure.write(draft, title, &at_lambda(target.selected().lambda.value));
            along_the_path(draft, sweep, picture);
        };
        match figure.is_fair(target.path.evaluation.as_ref()) {
            true => write(draft),
            false => draft.folded("A slice of the fit, with the other features held", write),
        }
    });
}

fn along_the_path(draft: &mut Draft, sweep: &Sweep, picture: &SweepPicture) {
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
