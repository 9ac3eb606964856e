//! Panels that run along the channels of a spectrum.

use ridgebook_experiments::explanation::{Channels, Explanation};

use crate::canvas::{Marker, Rect, Xy, colour};
use crate::chart::{NAMED_CLASSES, Panel, Pen, Scale, Sheet, page};

/// The room for the labels of the upright axis, so that the channels of all panels line up.
const GUTTER: f64 = 52.0;

pub(super) struct ChannelPanel<'a> {
    title: &'static str,
    detail: &'static str,
    channels: &'a Channels,
    /// Each line has a value for each channel, or NaN where it was not measured.
    lines: Vec<Vec<f64>>,
    /// How far a band reaches to either side of the first line.
    reach: Vec<f64>,
}

/// Whether a feature is a channel of the spectrum.
pub(super) fn holds(found: &Explanation, feature: usize) -> bool {
    found.spectrum.as_ref().is_some_and(|spectrum| spectrum.channels.contains(&feature))
}

impl<'a> ChannelPanel<'a> {
    pub const HEIGHT: f64 = 190.0;

    /// The mean spectrum and each channel's effect, if there is a spectrum.
    pub fn effects(found: &'a Explanation) -> Vec<Self> {
        let Some(channels) = &found.spectrum else { return Vec::new() };
        let (means, spreads): (Vec<_>, Vec<_>) = channels.moments.iter().copied().unzip();
        let mut lines = vec![vec![f64::NAN; means.len()]; found.layers.len()];
        for effect in found.effects.iter().filter(|effect| holds(found, effect.position)) {
            let channel = effect.position - channels.channels.start;
            for (line, slope) in lines.iter_mut().zip(effect.average_marginal.to_vec()) {
                line[channel] = slope.value * spreads[channel];
            }
        }
        vec![
            Self { title: "Effect", detail: "of each channel", channels, lines, reach: Vec::new() },
            Self {
                title: "The spectrum",
                detail: "mean ± standard deviation",
                channels,
                lines: vec![means],
                reach: spreads,
            },
        ]
    }

    /// Each channel's importance, if there is a spectrum.
    pub fn importance(found: &'a Explanation) -> Option<Self> {
        let channels = found.spectrum.as_ref()?;
        let (mut line, mut reach) =
            (vec![f64::NAN; channels.labels.len()], vec![0.0; channels.labels.len()]);
        for one in &found.importance.as_ref()?.gains {
            if let &[feature] = &one.positions[..]
                && holds(found, feature)
            {
                let channel = feature - channels.channels.start;
                (line[channel], reach[channel]) =
                    (one.gain.value.value, one.gain.standard_error.value);
            }
        }
        Some(Self {
            title: "The spectrum",
            detail: "each channel shuffled alone",
            channels,
            lines: vec![line],
            reach,
        })
    }

    /// Draws the `panels` one below the other.
    pub fn draw_all(sheet: &Sheet, panels: &[Self], top: f64) {
        for (top, panel) in (0..).map(|at| top + f64::from(at) * Self::HEIGHT).zip(panels) {
            panel.draw(sheet, Rect { top, ..page(top + Self::HEIGHT) });
        }
    }

    fn draw(&self, sheet: &Sheet, cell: Rect) {
        let along = |values: &[f64]| -> Vec<Xy> {
            (0..).map(f64::from).zip(values.iter().copied()).collect()
        };
        let [lower, upper] = [-1.0, 1.0].map(|side| {
            along(
                &self.lines[0]
                    .iter()
                    .zip(&self.reach)
                    .map(|(y, far)| y + side * far)
                    .collect::<Vec<_>>(),
            )
        });
        let band = lower.iter().chain(&upper).map(|point| point.1);
        let up = Scale::linear("", self.lines.iter().flatten().copied().chain(band));
        let panel = Panel::with_gutter(
            cell,
            Scale::categories("", self.channels.labels.clone()),
            up,
            GUTTER,
        );
        let plot = panel.axes(sheet);
        plot.heading(self.title, self.detail);
        plot.level(0.0, Pen::solid(colour::FAINT).wide(1.0));
        let both = |a: &Xy, b: &Xy| a.1.is_finite() && b.1.is_finite();
        for (lower, upper) in
            lower.chunk_by(both).zip(upper.chunk_by(both)).filter(|(run, _)| run.len() > 1)
        {
            plot.band(lower, upper, colour::BLUE.translucent(0.18));
        }
        for (layer, line) in self.lines.iter().enumerate().take(NAMED_CLASSES) {
            let (points, colour) = (along(line), colour::series(layer));
            let lone = points.chunk_by(both).filter(|run| run.len() == 1);
            lone.for_each(|run| plot.marker(run[0], Marker::dot(1.5, colour)));
            plot.line(points, Pen::solid(colour).wide(1.6));
        }
    }
}
