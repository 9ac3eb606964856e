//! The terms of the kernel in time, and what their weights are expected to be.
//!
//! A short series cannot settle a dozen weights, so each has a prior, relative to a common size. The
//! values were chosen on the M1 competition and on series of M3 and Tourism that no benchmark scores.

use super::layout::Layout;
use super::time_kernel::Shape;

/// A long series is expected to look like one of so many steps.
const TYPICAL_STEPS: f64 = 100.0;
/// The degrees of freedom of each prior. Its heavy tails let a long series overrule it.
const FREEDOM: f64 = 6.0;

/// Student's t on the logarithm of a weight.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prior {
    pub centre: f64,
    pub width: f64,
}

impl Prior {
    /// Of the size that the other priors are relative to.
    pub const COMMON: Self = Self::new(-1.0, 3.0);
    pub const NOISE: Self = Self::new(0.0, 2.0);

    const fn new(centre: f64, width: f64) -> Self {
        Self { centre, width }
    }

    /// Of a feature's kernel, whose columns add up to a variance of about `size`.
    pub fn of_feature(size: f64) -> Self {
        Self::new(-2.0 - size.ln(), 2.5)
    }

    /// −2 ln(density), less a constant, and its slope.
    pub fn penalty(self, log_weight: f64) -> (f64, f64) {
        let (gap, spread) = (log_weight - self.centre, FREEDOM * self.width * self.width);
        let factor = FREEDOM + 1.0;
        (factor * (gap * gap / spread).ln_1p(), factor * 2.0 * gap / (spread + gap * gap))
    }
}

/// The cycles' terms come last.
pub(super) fn terms(layout: &Layout) -> Vec<(Shape, Prior)> {
    let (span, stride) = (layout.span, (layout.span / TYPICAL_STEPS).max(1.0));
    // A weight is a variance per step or per squared step, so it shrinks as the steps get many.
    let (per_step, per_square) = (-stride.ln(), -2.0 * stride.ln());
    let mut terms = vec![
        (Shape::Line, Prior::new(per_square - 5.5, 2.0)),
        (Shape::Slope { memory: span / 12.0 }, Prior::new(per_square - 5.5, 2.0)),
        // The more rows have shown a trend, the longer it is trusted to go on.
        (Shape::Slope { memory: span * stride }, Prior::new(per_step - 4.5, 2.0)),
        (Shape::Walk, Prior::new(per_step - 2.2, 1.4)),
    ];
    let memories = (0..8).map(|at| 2.0 * f64::from(5_u32.pow(at)));
    let memories = memories.take_while(|&memory| memory <= (span / 4.0).max(2.0));
    terms.extend(memories.map(|memory| (Shape::Swing { memory }, Prior::new(-1.5, 2.0))));
    for (cycle, own) in layout.cycles.iter().enumerate() {
        let shape = |falloff, drifts| Shape::Cycle { cycle, falloff, drifts };
        let per_turn = -own.length.ln();
        terms.extend([
            (shape(4, false), Prior::new(0.0, 2.5)),
            (shape(1, false), Prior::new(-0.5, 2.5)),
            (shape(3, true), Prior::new(per_turn - 3.0, 2.0)),
            (shape(0, true), Prior::new(per_turn - 1.8, 2.0)),
        ]);
    }
    terms
}
