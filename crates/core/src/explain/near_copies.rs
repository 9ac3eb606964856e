//! Finds the features that are nearly copies of each other.
//!
//! A feature spans a space of centred columns: that of its ranks, or those of its levels. With
//! orthonormal bases A and B, ‖AᵀB‖² over the smaller dimension is the square of Spearman's ρ for
//! two numbers, of the correlation ratio for a number and a category, and of Cramér's V for two
//! categories.

use std::ops::Range;

use ndarray::ArrayView2;

use super::{ranks, value_of};
use crate::estimator::FeatureColumns;

/// The correlation from which two features are near-copies.
const CORRELATION: f64 = 0.9;
/// With fewer rows, unrelated features reach that by chance.
const FEWEST_ROWS: usize = 20;
/// The products for all pairs. Beyond them, a feature meets only its neighbours in the table.
const PRODUCTS: usize = 30_000_000;
const FEWEST_CHANNELS: usize = 20;
/// A spectrum goes on across so many neighbours that are unlike, such as noisy channels.
const LONGEST_GAP: usize = 3;

/// Which features stand in for each other.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NearCopies {
    /// Sets of two or more features, each of which is a near-copy of another in its set. Ascending.
    pub sets: Vec<Vec<usize>>,
    /// The longest run of 20 or more numbers that are near-copies of their neighbours. It lies in
    /// one of the sets.
    pub spectrum: Option<Range<usize>>,
}

impl NearCopies {
    /// Among the `features` of `x`. A few hundred rows suffice.
    pub fn find(x: ArrayView2<f64>, features: &[FeatureColumns]) -> Self {
        if x.nrows() < FEWEST_ROWS {
            return Self::default();
        }
        let spans: Vec<Span> = features.iter().map(|feature| Span::of(x, feature)).collect();
        let mean_size = spans.iter().map(|span| span.columns.len()).sum::<usize>() as f64
            / spans.len().max(1) as f64;
        let per_neighbour = (x.nrows() * spans.len()) as f64 * mean_size.powi(2);
        let reach = ((PRODUCTS as f64 / per_neighbour) as usize).max(1);

        // Each feature has the label of the first one in its set.
        let mut labels: Vec<usize> = (0..features.len()).collect();
        let mut follows = vec![false; features.len()];
        for later in 1..features.len() {
            for earlier in (later.saturating_sub(reach)..later).rev() {
                if labels[earlier] != labels[later] && spans[earlier].copies(&spans[later]) {
                    follows[later] |= earlier + 1 == later;
                    join(&mut labels[..=later], earlier, later);
                }
            }
        }
        let spectrum = spectrum(features, &follows);
        if let Some(channels) = &spectrum {
            channels.clone().for_each(|channel| join(&mut labels, channels.start, channel));
        }
        let mut sets = vec![Vec::new(); features.len()];
        labels.iter().enumerate().for_each(|(feature, &label)| sets[label].push(feature));
        sets.retain(|set| set.len() > 1);
        Self { sets, spectrum }
    }
}

fn join(labels: &mut [usize], a: usize, b: usize) {
    let (kept, dropped) = (labels[a].min(labels[b]), labels[a].max(labels[b]));
    if kept != dropped {
        labels[dropped..].iter_mut().filter(|label| **label == dropped).for_each(|l| *l = kept);
    }
}

/// `follows` says of each feature whether it is a near-copy of the one before.
fn spectrum(features: &[FeatureColumns], follows: &[bool]) -> Option<Range<usize>> {
    let are_numbers = |some: &[FeatureColumns]| some.iter().all(|feature| !feature.is_indicator);
    let links: Vec<usize> = (1..features.len())
        .filter(|&at| follows[at] && are_numbers(&features[at - 1..=at]))
        .collect();
    links
        .chunk_by(|&a, &b| b - a <= LONGEST_GAP + 1 && are_numbers(&features[a..b]))
        .map(|run| (run.len(), run[0] - 1..run[run.len() - 1] + 1))
        .filter(|(links, run)| links + 1 >= FEWEST_CHANNELS && 4 * links >= 3 * run.len())
        .max_by_key(|(links, _)| *links)
        .map(|(_, run)| run)
}

/// Centred columns C, scaled so that C Cᵀ projects on the feature's space.
struct Span {
    columns: Vec<Vec<f64>>,
    dimension: usize,
}

impl Span {
    fn of(x: ArrayView2<f64>, feature: &FeatureColumns) -> Self {
        let values: Vec<f64> = x.rows().into_iter().map(|row| value_of(feature, row)).collect();
        let none = Self { columns: Vec::new(), dimension: 0 };
        if feature.columns.len() == 1 {
            let centred = |rank: f64| if rank.is_nan() { 0.0 } else { rank - 0.5 };
            let column: Vec<f64> = ranks(&values).into_iter().map(centred).collect();
            let norm = dot(&column, &column).sqrt();
            // A column that is nearly constant can match another by one chance row.
            if column.iter().filter(|cell| cell.abs() > 0.1).count() < FEWEST_ROWS / 4 {
                return none;
            }
            return Self { columns: vec![column.iter().map(|c| c / norm).collect()], dimension: 1 };
        }
        let column = |level: usize| {
            let count = values.iter().filter(|&&value| value == level as f64).count() as f64;
            let (share, norm) = (count / values.len() as f64, count.sqrt());
            let cell = |&value: &f64| (f64::from(value == level as f64) - share) / norm;
            (count > 0.0).then(|| values.iter().map(cell).collect())
        };
        let columns: Vec<Vec<f64>> = (0..feature.columns.len()).filter_map(column).collect();
        // A level for every other row would explain anything.
        match 4 * columns.len() <= values.len() {
            true => Self { dimension: columns.len().saturating_sub(1), columns },
            false => none,
        }
    }

    fn copies(&self, other: &Self) -> bool {
        let (smaller, larger) =
            (self.dimension.min(other.dimension), self.dimension.max(other.dimension));
        if smaller == 0 {
            return false;
        }
        let products = self.columns.iter().flat_map(|a| other.columns.iter().map(|b| dot(a, b)));
        let shared = products.map(|product| product * product).sum::<f64>() / smaller as f64;
        let by_chance = larger as f64 / (self.columns[0].len() - 1) as f64;
        (shared - by_chance) / (1.0 - by_chance) >= CORRELATION * CORRELATION
    }
}

/// Summed in the same order on every machine, since a threshold decides on it.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}
