//! 95% prediction intervals: a model's relative spread, scaled by its left-out residuals.

const COVERAGE: f64 = 0.95;

/// A left-out prediction of a quantity.
#[derive(Debug, Clone, Copy)]
pub struct Miss {
    /// What the model gave without the row.
    pub predicted: f64,
    /// The row's target.
    pub observed: f64,
    /// The model's relative spread there, or 1 if it has none.
    pub spread: f64,
    /// The row's weight.
    pub weight: f64,
}

/// The 95% prediction intervals of one quantity.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals {
    pub(crate) scale: f64,
}

impl Intervals {
    /// `optimism` is the factor by which new rows' errors exceed these.
    pub fn new(misses: &[Miss], optimism: f64) -> Self {
        let ratio =
            |miss: &Miss| ((miss.observed - miss.predicted).abs() / miss.spread, miss.weight);
        Self { scale: optimism * conformal_quantile(misses.iter().map(ratio).collect()) }
    }

    /// How far the interval reaches below and above a prediction.
    pub fn reach(&self, _predicted: f64, spread: f64) -> [f64; 2] {
        [spread * self.scale; 2]
    }
}

/// The weighted quantile that a new row stays under with probability [`COVERAGE`].
fn conformal_quantile(mut ratios: Vec<(f64, f64)>) -> f64 {
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, total) = (ratios.len() as f64, ratios.iter().map(|ratio| ratio.1).sum::<f64>());
    let level = COVERAGE * (count + 1.0) / count;
    let mut seen = 0.0;
    let reached = ratios.iter().find(|(_, weight)| {
        seen += weight;
        seen >= level * total
    });
    // Under 19 rows even the largest falls short. Normal errors say by about how much.
    let shortfall = (20f64.ln() / (count + 1.0).ln()).max(1.0);
    reached.map_or_else(|| shortfall * ratios.last().map_or(0.0, |ratio| ratio.0), |ratio| ratio.0)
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
        assert_eq!(conformal_quantile(ranks(4)), 4.0 * (20f64.ln() / 5f64.ln()));
    }
}
