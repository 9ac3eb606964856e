//! Quantiles of weighted values, each given as (value, weight).

use super::COVERAGE;

/// The number of equal rows that would be as informative as rows of these weights (Kish).
pub(super) fn effective_count(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = weights.clone().fold(0.0, f64::max);
    let shares = weights.map(|weight| weight / largest);
    if largest > 0.0 {
        shares.clone().sum::<f64>().powi(2) / shares.map(|share| share * share).sum::<f64>()
    } else {
        0.0
    }
}

/// The least value that has at least the share `level` of the weight at or below it.
pub(super) fn quantile(mut values: Vec<(f64, f64)>, level: f64) -> f64 {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Equal weights often meet the level exactly, and rounding must not decide whether they do.
    let mut left = (1.0 - 1e-9) * level * values.iter().map(|value| value.1).sum::<f64>();
    let reached = values.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.or(values.last()).map_or(0.0, |value| value.0)
}

/// The quantile that a new row stays under with probability [`COVERAGE`].
pub(super) fn conformal_quantile(values: Vec<(f64, f64)>) -> f64 {
    let count = values.len().max(1) as f64;
    // Under 19 rows even the largest falls short. Normal errors say by about how much.
    let shortfall = (20f64.ln() / (count + 1.0).ln()).max(1.0);
    shortfall * quantile(values, COVERAGE * (count + 1.0) / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks(count: u32) -> Vec<(f64, f64)> {
        (1..=count).rev().map(|rank| (f64::from(rank), 1.0)).collect()
    }

    #[test]
    fn the_conformal_quantile_is_the_order_statistic_of_its_definition() {
        // The ⌈0.95 (n + 1)⌉-th smallest of n.
        for count in 19..400 {
            let rank = (95 * (count + 1_u32)).div_ceil(100);
            assert_eq!(conformal_quantile(ranks(count)), f64::from(rank), "{count} rows");
        }
    }

    #[test]
    fn a_heavy_row_carries_the_quantile_and_few_rows_widen_it() {
        let mut heavy = ranks(100);
        heavy[50].1 = 1e4;
        assert_eq!(conformal_quantile(heavy), 50.0);
        assert_eq!(conformal_quantile(ranks(4)), 20f64.ln() / 5f64.ln() * 4.0);
    }
}
