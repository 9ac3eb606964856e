//! How many digits of a fit's numbers rounding leaves.

/// The size of the rounding errors that another machine might show in one fit's numbers.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Precision {
    /// The relative error of the fit.
    relative: f64,
    /// The target's variance, or its mean square if there is no intercept.
    variance: f64,
    /// The part of the squared norm's error that does not grow with the norm.
    norm_floor: f64,
}

impl Precision {
    /// The share of the largest eigenvalue, or of the target's variance, that is always rounding.
    pub const FLOOR: f64 = 1e-12;

    /// `rounding` is about ε · λmax / λ.
    pub(crate) fn new(rounding: f64, variance: f64, norm_floor: f64) -> Self {
        Self { relative: 16.0 * rounding + Self::FLOOR, variance, norm_floor }
    }

    /// That of predictions that were made elsewhere, for a target with this `variance`.
    pub fn of_given(variance: f64) -> Self {
        Self::new(0.0, variance, 0.0)
    }

    /// The noise of a value in the target's units.
    pub fn noise(self, value: f64) -> f64 {
        self.relative * (value.abs() + self.variance.sqrt())
    }

    /// The noise of errors of about this size.
    ///
    /// Rounding moves a fit by a share of its residuals, so one that is almost exact keeps digits far
    /// below [`Self::noise`].
    pub fn error_noise(self, size: f64) -> f64 {
        self.relative * size + self.relative.min(1e-9) * self.variance.sqrt()
    }

    /// The noise of `count` times a mean squared error.
    pub fn squared_noise(self, value: f64, count: f64) -> f64 {
        self.relative * value + Self::FLOOR * self.variance * count
    }

    /// The noise of a squared norm.
    pub fn norm_noise(self, norm: f64) -> f64 {
        self.relative * norm + self.norm_floor
    }

    /// The noise of a number without units, whose terms add up to about `scale`.
    pub fn ratio_noise(self, value: f64, scale: f64) -> f64 {
        self.relative * (value.abs() + scale)
    }

    /// The first `count` of [`Self::largest_first`] that are not 0, without sorting a million rows.
    pub fn largest(self, count: usize, sizes: impl Iterator<Item = f64> + Clone) -> Vec<usize> {
        let mut top: Vec<f64> = Vec::new();
        for size in sizes.clone() {
            if top.len() < count || size > top[count - 1] {
                top.insert(top.partition_point(|&other| other >= size), size);
                top.truncate(count);
            }
        }
        // No tie reaches further down than this.
        let bar = 0.98 * top.last().unwrap_or(&0.0);
        let (positions, sizes): (Vec<usize>, Vec<f64>) =
            sizes.enumerate().filter(|&(_, size)| size > bar).unzip();
        self.largest_first(&sizes).into_iter().take(count).map(|at| positions[at]).collect()
    }

    /// The positions of `sizes`, which come from this fit, the largest first.
    pub fn largest_first(self, sizes: &[f64]) -> Vec<usize> {
        let tied = (10.0 * self.relative).clamp(1e-9, 1e-2);
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        // Sizes that only rounding tells apart keep their order.
        let mut rest = &mut order[..];
        while let Some(&first) = rest.first() {
            let run =
                rest.partition_point(|&other| sizes[other] >= sizes[first] * (1.0 - tied)).max(1);
            let tied;
            (tied, rest) = rest.split_at_mut(run);
            tied.sort_unstable();
        }
        order
    }
}
