//! The best straight line beside the kernel fit.

use ridgebook_experiments::evaluation::HeldOut;
use ridgebook_experiments::numbers::Real;
use ridgebook_experiments::stages::line_vs_kernel::{LineVsKernel, LineVsKernelPicture};

use super::name_of;
use crate::canvas::{Drawing, Rect};
use crate::chart::{FitPanel, Plot, describe_view, page, record};
use crate::draft::Draft;
use crate::format::real;
use crate::section::Caption;

pub(super) fn write(draft: &mut Draft, result: &LineVsKernel) {
    let (name, on) = (name_of(result.line_train.value), result.held_out_on.label());
    let mut summary = format!(
        "The training {name} is {} for the best straight line and {} for the kernel.",
        real(result.line_train.value, 3),
        real(result.kernel_train.value, 3),
    );
    if let (Some(line), Some(kernel)) = (result.line_held_out.value, result.kernel_held_out.value) {
        let [line, kernel] = [line, kernel].map(|score| real(score, 3));
        summary += &format!(" The {on} {name} is {line} and {kernel}.");
    }
    draft.open("A straight line against the kernel", summary);

    if let Some(picture) = &result.picture {
        let rows = if test_scores(result).is_some() { "training and test" } else { "training" };
        let text = format!("Each is headed by its {rows} {name}. {}", describe_view(&picture.view));
        let caption = Caption::new("The line and the kernel, on the same rows", text);
        draft.figure("line_vs_kernel", caption, || draw(result, picture));
    }
}

/// The line's and the kernel's score on the test set, if there is one.
fn test_scores(result: &LineVsKernel) -> Option<[Real; 2]> {
    let scores = [result.line_held_out.value?, result.kernel_held_out.value?];
    (result.held_out_on == HeldOut::Test).then_some(scores)
}

fn draw(result: &LineVsKernel, picture: &LineVsKernelPicture) -> Drawing {
    let LineVsKernelPicture { view, line, kernel } = picture;
    let tests = test_scores(result);
    let top = if tests.is_some() { Plot::HEADING_LINE } else { 0.0 };
    let area = page(top + 380.0);
    let (left, right) = Rect { top, ..area }.beside(0.5);
    let [left, right] = [left, right]
        .map(|cell| FitPanel::still(cell, view, line.layers.iter().chain(&kernel.layers)));
    let sides = [
        (&left, "Line", line, result.line_train.value),
        (&right, "Kernel", kernel, result.kernel_train.value),
    ];
    let marks = record(|sheet| {
        for (side, (fit, name, field, score)) in sides.into_iter().enumerate() {
            let plot = fit.panel.axes(sheet);
            let training = format!("training {} {}", name_of(score), real(score, 3));
            match tests {
                Some(tests) => {
                    let both = format!("{training}, test {}", real(tests[side], 3));
                    plot.stacked_heading(name, &both);
                }
                None => plot.heading(name, &training),
            }
            fit.field_and_points(sheet, field);
        }
    });
    Drawing::still(area, marks).with_key(left.key()).with_note(view.held.as_deref())
}
