//! Each mode's survival weight against its eigenvalue.

use ridgebook_experiments::stages::sweep::{Sweep, SweepFrame};

use crate::canvas::{Colour, Drawing, Marker, Rect, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, extent, record};
use crate::format::{at_lambda, counted, short};

/// The axis reaches this far below the smallest λ. Modes beyond are dark in every frame.
const DEPTH: f64 = 1e-3;
/// Of modes closer than this many pixels, only the first is drawn.
const CROWDING: f64 = 4.0;
/// The shades between a mode that is evicted and one that is kept.
const SHADES: f64 = 16.0;
const UNLISTED: Colour = colour::MUTED.translucent(0.12);

pub(super) fn animate(area: Rect, sweep: &Sweep, frames: &[SweepFrame]) -> Drawing {
    let (loosest, tightest) = extent(frames.iter().map(|frame| frame.lambda)).unwrap_or((1.0, 1.0));
    let largest = sweep.eigenvalues.first().map_or(0.0, |largest| largest.value);
    let above = sweep
        .eigenvalues
        .iter()
        .take_while(|mode| mode.value > mode.noise.max(DEPTH * loosest.min(largest)));
    let shown: Vec<f64> = above.map(|mode| mode.value).collect();
    let across = Scale::log("eigenvalue λₖ", shown.iter().copied().chain([loosest, tightest]));

    let mut modes: Vec<_> = (0..shown.len()).collect();
    let apart = |a: usize, b: usize| (across.share(shown[a]) - across.share(shown[b])).abs();
    modes.dedup_by(|next, last| apart(*next, *last) * area.width() < CROWDING);
    let panel = Panel::new(area, across, Scale::linear("survival weight λₖ/(λₖ + λ)", [0.0, 1.0]));

    let radius = if modes.len() > 50 { 3.5 } else { 4.5 };
    let lit = |survival: f64| colour::ramp(0.92 * (survival * SHADES).round() / SHADES);
    let dot = |survival: f64| Marker::dot(radius, lit(survival)).rimmed(colour::INK, 0.7);
    let threshold = Pen::solid(colour::VERMILION).wide(2.0);
    // A large fit lists only its leading eigenvalues. The others lie somewhere to their left.
    let unlisted = sweep.modes.saturating_sub(shown.len());
    let edge =
        shown.last().copied().filter(|_| unlisted > 0 && shown.len() == sweep.eigenvalues.len());
    let layers = frames.iter().map(|frame| {
        record(|sheet| {
            let plot = panel.plot(sheet);
            let mut detail = at_lambda(frame.lambda);
            if area.width() > 600.0 {
                detail += &format!(", effective dimension {}", short(frame.effective_dimension));
            }
            plot.heading("The spectrum", &detail);
            let tops = || modes.iter().map(|&mode| (shown[mode], frame.survival[mode]));
            for top in tops() {
                plot.line([(top.0, 0.0), top], Pen::solid(colour::FAINT).wide(1.0));
            }
            plot.rule(frame.lambda, threshold);
            tops().for_each(|top| plot.marker(top, dot(top.1)));
        })
    });
    let back = record(|sheet| {
        let plot = panel.axes(sheet);
        if let Some(edge) = edge {
            plot.bar((0.0, -1.0), (edge, 2.0), UNLISTED);
        }
    });
    let key = [
        KeyEntry::marker(dot(1.0), "kept"),
        KeyEntry::marker(dot(0.0), "evicted"),
        KeyEntry::line(threshold, "λₖ = λ"),
    ];
    let smaller = format!("{unlisted} of {}", counted(sweep.modes, "mode"));
    let shaded = edge.map(|_| KeyEntry::patch(UNLISTED, format!("{smaller}, not drawn")));
    let note = format!("Too small for the axis: {smaller}.");
    Drawing::animation(area, back, layers.collect(), Vec::new())
        .with_key(key.into_iter().chain(shaded))
        .with_note((unlisted > 0 && edge.is_none()).then_some(&note))
}
