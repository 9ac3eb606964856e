//! Scalar loops that the compiler turns into the widest vector instructions of the running machine.

use std::f64::consts::LOG2_E;

use pulp::{Arch, Simd, WithSimd};

/// Replaces each value by `function` of it. `function` must be free of calls and branches.
pub(crate) fn map_in_place(values: &mut [f64], function: impl Fn(Math, f64) -> f64) {
    struct InPlace<'a, F>(&'a mut [f64], F);
    impl<F: Fn(Math, f64) -> f64> WithSimd for InPlace<'_, F> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) {
            // Every vector instruction set that pulp dispatches to can fuse.
            let math = Math { fused: S::F64_LANES > 1 };
            for value in self.0 {
                *value = self.1(math, *value);
            }
        }
    }
    Arch::new().dispatch(InPlace(values, function));
}

/// Runs `work`, which must be marked `#[inline(always)]`, compiled for the widest vectors.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Arithmetic that knows whether the machine has a fused multiply-add.
#[derive(Clone, Copy)]
pub(crate) struct Math {
    fused: bool,
}

impl Math {
    /// a · b + c.
    #[inline(always)]
    pub fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.fused { a.mul_add(b, c) } else { a * b + c }
    }

    /// exp(−t) for t ≥ 0, within two units of the last place.
    ///
    /// Beyond t = 200 it is 0, which keeps slow subnormal numbers out of later products.
    #[inline(always)]
    pub fn decay(self, t: f64) -> f64 {
        const CUTOFF: f64 = 200.0;
        // Adding this leaves the nearest integer in the low bits.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        // ln 2 in two parts, the first so short that its multiples are exact.
        const LN_2_HEAD: f64 = 0.693_145_751_953_125;
        const LN_2_TAIL: f64 = 1.428_606_820_309_417_3e-6;
        // The Chebyshev fit of (exp(r) − 1 − r) / r² for |r| ≤ ½ ln 2.
        const FIT: [f64; 10] = [
            0.5000000000000001,
            0.16666666666666669,
            0.04166666666662413,
            0.008333333333330062,
            0.0013888888917213717,
            0.00019841269863053618,
            2.4801521295954376e-05,
            2.7557268459997064e-06,
            2.7620088445409746e-07,
            2.510038549551032e-08,
        ];

        let rounded = self.mul_add(t, -LOG2_E, ROUNDER);
        let twos = rounded - ROUNDER;
        let r = self.mul_add(twos, -LN_2_TAIL, self.mul_add(twos, -LN_2_HEAD, -t));
        // Estrin's scheme, whose chain of dependent operations is the shortest.
        let (r2, pair) = (r * r, |first: usize| self.mul_add(FIT[first + 1], r, FIT[first]));
        let r4 = r2 * r2;
        let (low, high) = (self.mul_add(pair(2), r2, pair(0)), self.mul_add(pair(6), r2, pair(4)));
        let tail = self.mul_add(self.mul_add(pair(8), r4, high), r4, low);
        let series = 1.0 + self.mul_add(tail, r2, r);
        let value = f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52));
        if t < CUTOFF { value } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_library() {
        for math in [Math { fused: true }, Math { fused: false }] {
            for step in 0..200_000 {
                let t = f64::from(step) * 0.000_999_7;
                assert!((math.decay(t) / (-t).exp() - 1.0).abs() <= 2.0 * f64::EPSILON, "{t}");
            }
            assert_eq!(math.decay(0.0), 1.0);
            assert_eq!(math.decay(f64::INFINITY), 0.0);
        }
    }
}
