//! How much each member counts.

use faer::{Mat, Par};
use ndarray::Array2;

use crate::matrix::{product, solve_positive};

/// As many rows as this, on which all members err alike and apart, pull the shares toward equal ones.
const PULL: f64 = 10.0;
/// A smaller share is not worth the time that its member takes to predict.
const LEAST: f64 = 0.05;

/// The shares in per cent, none negative, whose blend of these weighted `errors` on so many `groups`
/// has the least sum of squares.
pub(super) fn percents(errors: &[Array2<f64>], groups: usize) -> Vec<u8> {
    let count = errors.len();
    let flat: Vec<Vec<f64>> = errors.iter().map(|own| own.iter().copied().collect()).collect();
    let errors = Mat::from_fn(flat[0].len(), count, |row, member| flat[member][row]);
    let errors = &errors / errors.norm_max().max(f64::MIN_POSITIVE);
    let products = product(errors.transpose(), errors.as_ref(), Par::Seq);
    let least = (0..count).map(|at| products[(at, at)]).fold(f64::MAX, f64::min);
    let pull = (least * PULL / groups as f64).max(1e-24);

    // There are few members, so every subset of them is tried.
    let of_subset = |subset: usize| {
        let own: Vec<usize> = (0..count).filter(|at| subset >> at & 1 == 1).collect();
        let entry = |i: usize, j: usize| products[(own[i], own[j])] + f64::from(i == j) * pull;
        let mut solved = Mat::ones(own.len(), 1);
        solve_positive(Mat::from_fn(own.len(), own.len(), entry).as_mut(), solved.as_mut());
        let (total, mut shares) = (solved.sum(), vec![0.0; count]);
        own.iter().zip(solved.col(0).iter()).for_each(|(&at, part)| shares[at] = part / total);
        // The least sum of squares is 1 / total.
        own.iter().all(|&at| shares[at] >= LEAST).then_some((total, shares))
    };
    let best = (1..1 << count).filter_map(of_subset).max_by(|a, b| a.0.total_cmp(&b.0));
    let shares = best.map_or(vec![1.0 / count as f64; count], |(_, shares)| shares);
    shares.iter().map(|share| (100.0 * share).round() as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(pattern: [f64; 4]) -> Array2<f64> {
        Array2::from_shape_fn((40_000, 1), |(row, _)| pattern[row % 4])
    }

    #[test]
    fn unrelated_errors_are_weighed_by_their_precision_and_a_worse_copy_is_dropped() {
        let (first, second) = (errors([1.0, 1.0, -1.0, -1.0]), errors([2.0, -2.0, 2.0, -2.0]));
        let copy = &first * 1.5;
        assert_eq!(percents(&[first, second, copy], 40_000), [80, 20, 0]);
    }

    #[test]
    fn members_without_error_share_alike() {
        assert_eq!(percents(&[errors([0.0; 4]), errors([0.0; 4])], 10), [50, 50]);
    }
}
