//! Ticks below a curve, which show where the rows lie.

use super::{Pen, Plot, Scale, extent};
use crate::canvas::Colour;

/// Values closer than this share of their range make one tick, and darken it.
const RESOLUTION: f64 = 1.0 / 80.0;

/// Strips below a range of values, each for one set of rows.
pub(crate) struct Rug {
    range: (f64, f64),
    strips: usize,
    /// Of a strip, in the values' units.
    height: f64,
}

impl Rug {
    pub fn under(range @ (low, high): (f64, f64), strips: usize) -> Self {
        let size = low.abs().max(high.abs());
        let span = if high - low > 1e-9 * size { high - low } else { size.max(1.0) };
        Self { range, strips, height: span * if strips == 1 { 0.1 } else { 0.035 } }
    }

    /// The upright axis, over the range and the strips.
    pub fn scale(&self, label: &str) -> Scale {
        Scale::linear(label, [self.range.0 - self.height * self.strips as f64, self.range.1])
    }

    pub fn draw(&self, plot: &Plot, strip: usize, values: &[f64], colour: Colour) {
        let Some((low, high)) = extent(values.iter().copied()) else { return };
        let mut values: Vec<f64> =
            values.iter().copied().filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        let place = |value: f64| ((value - low) / (high - low) / RESOLUTION) as usize;
        let bottom = self.range.0 - self.height * (strip as f64 + 1.2);
        for near in values.chunk_by(|&a, &b| place(a) == place(b)) {
            let (at, opacity) = (near[near.len() / 2], (0.15 + 0.12 * near.len() as f64).min(0.9));
            let pen = Pen::solid(colour.translucent(opacity)).wide(1.2);
            plot.line([(at, bottom), (at, bottom + 0.65 * self.height)], pen);
        }
    }
}
