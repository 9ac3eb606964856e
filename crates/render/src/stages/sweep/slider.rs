//! The report's slider: the frames of the animations, as SVG that the reader steps through.

use ridgebook_experiments::path::{Solution, TargetPath};
use ridgebook_experiments::settings::Select;
use ridgebook_experiments::stages::sweep::{Sweep, SweepFrame, SweepPicture};

use super::{knob, spectrum};
use crate::canvas::{Drawing, Rect, svg};
use crate::draft::Draft;
use crate::format::short;
use crate::section::{Caption, Slider};

/// Two of these stand side by side on a desk, and one above the other on a phone.
const PANEL: Rect = Rect::sized(380.0, 320.0);

pub(super) fn build(draft: &Draft, sweep: &Sweep, picture: &SweepPicture) -> Slider {
    let target = &sweep.targets.0[0];
    let chosen = target.selected.solution.lambda.value;
    let frames = &picture.frames;
    let distance = |&step: &usize| (frames[step].lambda / chosen.max(f64::MIN_POSITIVE)).ln().abs();
    let start = (0..frames.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let markup = |drawing: Drawing, title: &str| {
        svg::element(&draft.labelled(drawing), title, start).into_string()
    };
    let readout = |name: &str, value: fn(&SweepFrame) -> Option<f64>| {
        let values = frames.iter().map(|frame| value(frame).map(short)).collect::<Option<_>>()?;
        Some((name.to_owned(), values))
    };
    let (criterion, error) = criterion(target);
    // A short path is widened for the slider, and the added steps took no part in the choice.
    let on_path = |frame: &SweepFrame| {
        let point = target.path.iter().find(|point| point.lambda.value == frame.lambda);
        short(point.and_then(error).unwrap_or(f64::NAN))
    };
    let is_new = target.path.len() > 1 && target.selected_by != Select::Test;
    let readouts = [
        readout("λ", |frame| Some(frame.lambda)),
        is_new.then(|| (criterion.clone(), frames.iter().map(on_path).collect())),
        readout("bill ‖f‖²", |frame| Some(frame.rkhs_norm_sq)),
        readout("effective dimension", |frame| Some(frame.effective_dimension)),
        readout("training MSE", |frame| Some(frame.train_mse)),
        readout("test MSE", |frame| frame.test_mse),
    ];
    let mut choice = match error(&target.selected.solution).filter(|_| target.path.len() > 1) {
        Some(error) => {
            format!("The chosen λ = {} has the least {criterion}, {}.", short(chosen), short(error))
        }
        None => format!("The stage's one value is λ = {}.", short(chosen)),
    };
    if frames[start].lambda != chosen {
        choice += " The mark is at the nearest step.";
    }
    let text =
        "Drag the slider, or use the arrow keys. Every step is a fit that the study computed.";
    Slider {
        caption: Caption::new("Try the penalty", text),
        fit: markup(knob::fit(PANEL, PANEL, picture), "The fit at the slider's λ"),
        spectrum: markup(spectrum::animate(PANEL, sweep, frames), "The spectrum at the slider's λ"),
        readouts: readouts.into_iter().flatten().collect(),
        start,
        choice,
    }
}

/// The error that chose λ: its name, and its value at a point of the path.
fn criterion(target: &TargetPath) -> (String, fn(&Solution) -> Option<f64>) {
    match target.selected_by {
        Select::Test => ("test MSE".to_owned(), |point| Some(point.test_mse?.value)),
        Select::Gcv => ("GCV score".to_owned(), |point| point.gcv?.value()),
        Select::Loo | Select::Kfold { .. } => {
            (format!("{} MSE", target.validation.label()), |point| point.held_out_mse.value.value())
        }
    }
}
