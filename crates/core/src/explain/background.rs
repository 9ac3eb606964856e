//! A few rows that stand for a table, chosen by kernel herding (Chen, Welling and Smola 2010,
//! *Super-samples from kernel herding*).
//!
//! Each next row is the one that brings every feature's distribution closest to the table's, in
//! energy distance on ranks. A random sample would need several times the rows to match as well.

use ndarray::{Array2, ArrayView1, Axis};

use super::{RowSample, ranks};
use crate::estimator::FeatureColumns;

/// The rows of a background. A wide table gets fewer, since each costs more to explain against.
const ROWS: (usize, usize) = (8, 64);
const CELLS: usize = 6400;
/// The rows that there are to choose from, for each that is chosen.
const CHOICE: usize = 32;

impl RowSample<'_> {
    /// Up to 64 rows against which to explain predictions. They match the table in each feature,
    /// and in the `target`, which has a value for each row of the table.
    pub fn background(&self, features: &[FeatureColumns], target: ArrayView1<f64>) -> Array2<f64> {
        let count = (CELLS / features.len().max(1)).clamp(ROWS.0, ROWS.1);
        let mut pool = self.resampled();
        if pool.len() <= count {
            pool.sort_unstable();
            return self.x.select(Axis(0), &pool);
        }
        pool.truncate(CHOICE * count);
        let margin = |feature: &FeatureColumns| {
            let values: Vec<f64> = pool.iter().map(|&row| self.value(feature, row)).collect();
            Margin::new(values, feature.is_indicator, 1.0)
        };
        let targets = pool.iter().map(|&row| target[row]).collect();
        // The mean prediction depends on the target's spread as on all features together.
        let of_target = Margin::new(targets, false, features.len() as f64);
        let margins: Vec<Margin> = features.iter().map(margin).chain([of_target]).collect();

        let mut to_table = vec![0.0; pool.len()];
        margins.iter().for_each(|margin| margin.add_mean_distances(&mut to_table));
        let (mut to_chosen, mut chosen) = (vec![0.0; pool.len()], Vec::new());
        for taken in 1..=count {
            // Close to the table, and far from the rows so far.
            let cost = |at: usize| to_table[at] - to_chosen[at] / taken as f64;
            let best = (0..pool.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
            margins.iter().for_each(|margin| margin.add_distances(best, &mut to_chosen));
            to_table[best] = f64::INFINITY;
            chosen.push(pool[best]);
        }
        self.x.select(Axis(0), &chosen)
    }
}

/// One feature's values, placed so that the distance of two is their difference, up to 1.
struct Margin {
    places: Vec<f64>,
    weight: f64,
}

impl Margin {
    fn new(values: Vec<f64>, is_level: bool, weight: f64) -> Self {
        let places = if is_level { values } else { ranks(&values) };
        let place = |place: f64| if place.is_nan() { -1.0 } else { place };
        Self { places: places.into_iter().map(place).collect(), weight }
    }

    fn add_distances(&self, from: usize, sums: &mut [f64]) {
        let from = self.places[from];
        for (sum, place) in sums.iter_mut().zip(&self.places) {
            *sum += self.weight * (place - from).abs().min(1.0);
        }
    }

    /// Adds each row's mean distance to all rows.
    fn add_mean_distances(&self, sums: &mut [f64]) {
        let mut sorted = self.places.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut running = vec![0.0];
        sorted.iter().for_each(|place| running.push(running[running.len() - 1] + place));
        for (sum, &place) in sums.iter_mut().zip(&self.places) {
            let [low, own, high] = [place - 1.0, place, place + 1.0]
                .map(|edge| sorted.partition_point(|&other| other < edge));
            let below = place * (own - low) as f64 - (running[own] - running[low]);
            let above = running[high] - running[own] - place * (high - own) as f64;
            let far = (sorted.len() - (high - low)) as f64;
            *sum += self.weight * (below + above + far) / sorted.len() as f64;
        }
    }
}
