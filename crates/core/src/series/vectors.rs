//! Products of small vectors and row-major matrices, which the filter takes for every row.

use crate::simd::vectorised;

/// `sum += factor · sharesᵀ · matrix`.
pub(super) fn add_rows(sum: &mut [f64], factor: f64, shares: &[f64], matrix: &[f64]) {
    vectorised(
        #[inline(always)]
        || match sum {
            [only] if !matrix.is_empty() => *only += factor * dot(shares, matrix),
            _ => {
                for (row, share) in matrix.chunks(sum.len()).zip(shares) {
                    let share = factor * share;
                    sum.iter_mut().zip(row).for_each(|(sum, entry)| *sum += share * entry);
                }
            }
        },
    );
}

/// `matrix += factor · left · rightᵀ`.
pub(super) fn add_outer(matrix: &mut [f64], factor: f64, left: &[f64], right: &[f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (row, left) in matrix.chunks_mut(right.len()).zip(left) {
                let share = factor * left;
                row.iter_mut().zip(right).for_each(|(sum, right)| *sum += share * right);
            }
        },
    );
}

/// For vectors so short that a library's call would cost more than the sum.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_runs.iter().zip(b_runs) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
