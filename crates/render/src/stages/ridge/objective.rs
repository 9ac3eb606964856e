//! The objective's two terms as one coefficient moves.

use ridgebook_experiments::stages::ridge::ObjectivePicture;

use super::precise;
use crate::canvas::{Drawing, Marker, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, page, record};
use crate::format::{at_lambda, short};
use crate::section::Caption;

pub(super) fn caption(picture: &ObjectivePicture) -> Caption {
    let (loose, best) = (precise(picture.unpenalised), precise(picture.minimum.0));
    let lambda = short(picture.lambda);
    let effect = if best == loose {
        format!("but at λ = {lambda} too weakly to change these digits")
    } else {
        format!("and at λ = {lambda} their sum is least at {best}")
    };
    let text = format!(
        "The objective as the coefficient of {} moves, any others staying at the solution. The \
         residual alone is least at {loose}. The penalty pulls toward 0, {effect}.",
        picture.column,
    );
    Caption::new("Residual against penalty", text)
}

pub(super) fn draw(picture: &ObjectivePicture) -> Drawing {
    let ObjectivePicture { column, lambda, thetas, residuals, penalties, minimum, unpenalised } =
        picture;
    let sums: Vec<_> = residuals.iter().zip(penalties).map(|(a, b)| a + b).collect();
    let curves = [
        ("residual", Pen::solid(colour::BLUE.tint(0.8)).wide(1.8), residuals),
        ("penalty", Pen::solid(colour::VERMILION).wide(1.8).dashed(), penalties),
        ("their sum", Pen::solid(colour::INK).wide(3.4), &sums),
    ];
    let area = page(380.0);
    let across = Scale::linear(&format!("θ, the coefficient of {column}"), thetas.iter().copied());
    let panel = Panel::new(area, across, Scale::from_zero("cost", sums.iter().copied()));
    let (best, loose) =
        (Marker::dot(5.5, colour::INK).rimmed(colour::WHITE, 1.5), Pen::guide(colour::BLUE));
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.heading("The ridge objective", &at_lambda(*lambda));
        plot.rule(*unpenalised, loose);
        // The sum goes first, so that a term that nearly equals it still shows.
        for (_, pen, costs) in curves.into_iter().rev() {
            plot.line(thetas.iter().copied().zip(costs.iter().copied()), pen);
        }
        plot.marker(*minimum, best);
    });
    let key = curves.map(|(name, pen, _)| KeyEntry::line(pen, name)).into_iter().chain([
        KeyEntry::marker(best, format!("least at θ = {}", precise(minimum.0))),
        KeyEntry::line(loose, format!("no penalty: θ = {}", precise(*unpenalised))),
    ]);
    Drawing::still(area, marks).with_key(key)
}
