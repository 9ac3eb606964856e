//! How the error varies from fold to fold.

use ridgebook_experiments::evaluation::{Evaluation, FoldScores};

use crate::canvas::{Drawing, Marker, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::draft::Draft;
use crate::section::Caption;
use crate::targets::ShownTarget;

pub(super) fn write(draft: &mut Draft, target: &ShownTarget, evaluation: &Evaluation) {
    if evaluation.folds.is_empty() {
        return;
    }
    let text = "Each fold is predicted by a model that learnt everything, from filling blanks to \
                tuning, without it. The scores pool all folds; one fold alone can be far off.";
    let caption = Caption::new("Fold by fold", text);
    draft.figure(&target.file("folds"), caption, || draw(evaluation));
}

fn draw(Evaluation { folds, model, .. }: &Evaluation) -> Drawing {
    let errors = |fold: &FoldScores| {
        let own = fold.model.error().value.value;
        [own, own + fold.gain_over_linear.estimate.value.value]
    };
    let is_repeated = folds.iter().any(|fold| fold.repeat > 1);
    let name = |fold: &FoldScores| match is_repeated {
        true => format!("{}.{}", fold.repeat, fold.fold),
        false => fold.fold.clone(),
    };
    let label = if is_repeated { "repeat and fold" } else { "fold" };
    let area = page(320.0);
    let panel = Panel::new(
        area,
        Scale::categories(label, folds.iter().map(name).collect()),
        Scale::from_zero(model.error_names().0, folds.iter().flat_map(errors)),
    );
    let (own, linear) = (
        Marker::dot(4.5, colour::BLUE),
        Marker::dot(4.0, colour::WHITE).rimmed(colour::MUTED, 1.6),
    );
    let pooled = Pen::guide(colour::BLUE);
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title("Error in each fold");
        plot.level(model.error().value.value, pooled);
        for (at, fold) in folds.iter().enumerate() {
            let [own_at, linear_at] = errors(fold).map(|error| (at as f64, error));
            plot.line([own_at, linear_at], Pen::solid(colour::FAINT).wide(1.2));
            plot.marker(linear_at, linear);
            plot.marker(own_at, own);
        }
    });
    Drawing::still(area, marks).with_key([
        KeyEntry::marker(own, "this fit"),
        KeyEntry::line(pooled, "all folds pooled"),
        KeyEntry::marker(linear, "linear baseline"),
    ])
}
