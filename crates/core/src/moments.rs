//! The means and deviations that standardise features.

use ndarray::ArrayView2;

/// The weighted mean and standard deviation of each column, with the total weight as divisor.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    /// Exactly the column's value where that is constant.
    pub means: Vec<f64>,
    /// Exactly 0 for a constant column.
    pub std_devs: Vec<f64>,
}

impl Moments {
    /// The moments of the columns of `x`, which has at least one row.
    pub fn of(x: ArrayView2<f64>, weights: Option<&[f64]>) -> Self {
        let means = Self::means(x, weights);
        // In units of the mean absolute deviation, squares neither overflow nor vanish.
        let sizes = average(x, weights, |column, value| (value - means[column]).abs());
        let units: Vec<f64> =
            sizes.iter().map(|size| size.max(f64::MIN_POSITIVE).recip()).collect();
        let squares =
            average(x, weights, |column, value| ((value - means[column]) * units[column]).powi(2));
        let std_devs = squares.iter().zip(units).map(|(square, unit)| square.sqrt() / unit);
        Self { std_devs: std_devs.collect(), means }
    }

    pub(crate) fn means(x: ArrayView2<f64>, weights: Option<&[f64]>) -> Vec<f64> {
        // Summing differences from the first row keeps a large offset out of the rounding.
        let first = x.row(0).to_vec();
        let excess = average(x, weights, |column, value| value - first[column]);
        first.iter().zip(excess).map(|(first, excess)| first + excess).collect()
    }
}

/// The weighted mean of `term` down each column.
fn average(
    x: ArrayView2<f64>,
    weights: Option<&[f64]>,
    term: impl Fn(usize, f64) -> f64,
) -> Vec<f64> {
    let (mut sums, mut total) = (vec![0.0; x.ncols()], 0.0);
    for (index, row) in x.rows().into_iter().enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[index]);
        total += weight;
        for (column, (sum, &value)) in sums.iter_mut().zip(row).enumerate() {
            *sum += weight * term(column, value);
        }
    }
    sums.into_iter().map(|sum| sum / total).collect()
}
