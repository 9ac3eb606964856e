//! The base kernels. Each is a metric, summed over the coordinates, and a scalar function of that sum.

use crate::simd::{Math, map_in_place};

/// A kernel on points that are already divided by their bandwidths.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kernel {
    /// exp(−r²/2), where r is the Euclidean distance.
    Gaussian,
    /// exp(−Σ|x − x′|).
    Laplacian,
    /// exp(−r).
    Matern12,
    /// (1 + s) exp(−s), where s = √3 r.
    Matern32,
    /// (1 + s + s²/3) exp(−s), where s = √5 r.
    Matern52,
    /// (x·x′ + offset)^degree.
    Polynomial {
        /// Zero or more.
        offset: f64,
        /// One or more.
        degree: u32,
    },
    /// x·x′.
    Linear,
    /// Matérn 3/2 with r² = Σ|x − x′|. It is rough along each feature, and so can follow steps.
    CityMatern,
}

/// What a kernel sums over the features of two points.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Metric {
    SquaredDistance,
    CityBlock,
    Dot,
}

impl Kernel {
    /// Every kernel that a config can name, the polynomial with scikit-learn's default offset and degree.
    pub const ALL: [Self; 7] = [
        Self::Gaussian,
        Self::Laplacian,
        Self::Matern12,
        Self::Matern32,
        Self::Matern52,
        Self::Polynomial { offset: 1.0, degree: 3 },
        Self::Linear,
    ];

    /// The kernel's name in lower case, such as `matern52`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Laplacian => "laplacian",
            Self::Matern12 => "matern12",
            Self::Matern32 => "matern32",
            Self::Matern52 => "matern52",
            Self::Polynomial { .. } => "polynomial",
            Self::Linear => "linear",
            Self::CityMatern => "city_matern",
        }
    }

    /// The bandwidth that scikit-learn's `gamma` stands for, where it has one for this kernel.
    pub fn sigma_from_gamma(self, gamma: f64) -> Option<f64> {
        match self {
            Self::Gaussian => Some((2.0 * gamma).sqrt().recip()),
            Self::Laplacian => Some(gamma.recip()),
            Self::Polynomial { .. } => Some(gamma.sqrt().recip()),
            _ => None,
        }
    }

    /// Whether the kernel depends only on the difference of two points.
    pub fn is_stationary(self) -> bool {
        self.metric() != Metric::Dot
    }

    pub(crate) fn is_valid(self) -> bool {
        match self {
            Self::Polynomial { offset, degree } => {
                offset >= 0.0 && offset.is_finite() && degree > 0
            }
            _ => true,
        }
    }

    pub(crate) fn metric(self) -> Metric {
        match self {
            Self::Laplacian | Self::CityMatern => Metric::CityBlock,
            Self::Polynomial { .. } | Self::Linear => Metric::Dot,
            _ => Metric::SquaredDistance,
        }
    }

    /// Turns sums of the metric into values of the kernel.
    pub(crate) fn profile(self, sums: &mut [f64]) {
        match self {
            Self::Gaussian => map_in_place(sums, |math, t| math.decay(0.5 * t)),
            Self::Laplacian => map_in_place(sums, Math::decay),
            Self::Matern12 => map_in_place(sums, |math, t| matern(math, t, |_| 1.0)),
            Self::Matern32 | Self::CityMatern => {
                map_in_place(sums, |math, t| matern(math, 3.0 * t, |s| 1.0 + s))
            }
            Self::Matern52 => {
                map_in_place(sums, |math, t| {
                    matern(math, 5.0 * t, |s| math.mul_add(s, math.mul_add(s, 1.0 / 3.0, 1.0), 1.0))
                });
            }
            Self::Polynomial { offset, degree } => power(sums, offset, degree, 1.0),
            Self::Linear => {}
        }
    }

    /// Turns sums of the metric into the derivative of [`Self::profile`] there.
    pub(crate) fn slope(self, sums: &mut [f64]) {
        match self {
            Self::Gaussian => map_in_place(sums, |math, t| -0.5 * math.decay(0.5 * t)),
            Self::Laplacian => map_in_place(sums, |math, t| -math.decay(t)),
            // The cusp at 0 has no slope, but every term that it multiplies is 0 there.
            Self::Matern12 => {
                map_in_place(sums, |math, t| matern(math, t, |s| -0.5 / s.max(1e-100)))
            }
            Self::Matern32 | Self::CityMatern => {
                map_in_place(sums, |math, t| matern(math, 3.0 * t, |_| -1.5))
            }
            Self::Matern52 => {
                map_in_place(sums, |math, t| matern(math, 5.0 * t, |s| -5.0 / 6.0 * (1.0 + s)))
            }
            Self::Polynomial { offset, degree } => {
                power(sums, offset, degree.saturating_sub(1), f64::from(degree));
            }
            Self::Linear => sums.fill(1.0),
        }
    }

    /// k(x, x).
    pub(crate) fn diagonal(self, point: &[f64]) -> f64 {
        if self.is_stationary() {
            return 1.0;
        }
        let mut value = [point.iter().map(|x| x * x).sum()];
        self.profile(&mut value);
        value[0]
    }
}

#[inline(always)]
fn matern(math: Math, s_squared: f64, factor: impl Fn(f64) -> f64) -> f64 {
    // The cap keeps an infinite distance from giving ∞ · 0.
    let s = if s_squared < 1e6 { s_squared } else { 1e6 }.sqrt();
    factor(s) * math.decay(s)
}

/// `factor · (t + offset)^degree`, a multiplication at a time so that it vectorises.
fn power(sums: &mut [f64], offset: f64, degree: u32, factor: f64) {
    for chunk in sums.chunks_mut(64) {
        let mut product = [factor; 64];
        for _ in 0..degree {
            product.iter_mut().zip(&*chunk).for_each(|(product, t)| *product *= t + offset);
        }
        chunk.copy_from_slice(&product[..chunk.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_match_central_differences() {
        for kernel in Kernel::ALL {
            for t in [0.03, 0.8, 5.0] {
                let (mut ends, mut slope) = ([t - 1e-6, t + 1e-6], [t]);
                kernel.profile(&mut ends);
                kernel.slope(&mut slope);
                let difference = (ends[1] - ends[0]) / 2e-6;
                assert!((difference / slope[0] - 1.0).abs() < 1e-7, "{kernel:?} at {t}");
            }
        }
    }
}
