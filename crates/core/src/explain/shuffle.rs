//! Permutation importance (Breiman 2001, *Random forests*): what happens when features take their
//! values from other rows.

use ndarray::{Array3, ArrayView1, ArrayView2, ArrayViewMut1, Axis};

use super::{BlackBox, RowSample, copy_value};
use crate::error::Error;

impl BlackBox<'_> {
    /// The mean losses of each row of `x` while a set of features takes its values from `repeats`
    /// rows of `donors` in turn: sets by rows by losses. An empty set gives the rows' own losses.
    ///
    /// `add_loss` gets a row's position and its outputs, and adds to each of its `losses`.
    pub fn shuffled_losses(
        &self,
        x: ArrayView2<f64>,
        donors: &RowSample,
        sets: &[Vec<usize>],
        repeats: usize,
        losses: usize,
        add_loss: impl Fn(usize, ArrayView1<f64>, ArrayViewMut1<f64>),
    ) -> Result<Array3<f64>, Error> {
        self.check(x).and(self.check(donors.x))?;
        let (rows, order) = (x.nrows(), donors.resampled());
        let turns = |set: usize| if sets[set].is_empty() { 1 } else { repeats.max(1) };
        // Every set meets the same donors, so that sets differ by less chance.
        let donor = |row: usize, turn: usize| order[(row * repeats.max(1) + turn) % order.len()];
        let questions = (0..sets.len()).flat_map(|set| {
            (0..rows).flat_map(move |row| (0..turns(set)).map(move |turn| (set, row, turn)))
        });
        let mut sums = Array3::zeros((sets.len(), rows, losses));
        self.ask(
            questions,
            |&(set, row, turn), mut mixed| {
                mixed.assign(&x.row(row));
                let from = donors.row(donor(row, turn));
                sets[set].iter().for_each(|&at| copy_value(&self.features[at], &mut mixed, from));
            },
            |(set, row, _), outputs| {
                add_loss(row, outputs, sums.index_axis_mut(Axis(0), set).row_mut(row))
            },
        )?;
        for (set, mut sums) in sums.outer_iter_mut().enumerate() {
            sums /= turns(set) as f64;
        }
        Ok(sums)
    }

    /// At most `count` features, those whose shuffling moves the outputs most, the strongest first.
    /// Movements are measured on `rows` rows, and in multiples of each output's `resolution`.
    ///
    /// Where there are more than `count`, neighbours are tried in blocks, and only the strongest
    /// blocks are split further. The work then grows with the logarithm of their number.
    pub fn strongest_features(
        &self,
        sample: &RowSample,
        count: usize,
        rows: usize,
        resolution: &[f64],
    ) -> Result<Vec<usize>, Error> {
        let x = sample.first(rows);
        let own = self.predict(x.view())?;
        let add_movement = |row: usize, outputs: ArrayView1<f64>, mut sum: ArrayViewMut1<f64>| {
            let moves = outputs.iter().zip(own.row(row)).zip(resolution);
            sum[0] += moves.map(|((to, from), unit)| ((to - from) / unit).powi(2)).sum::<f64>();
        };
        let (mut candidates, count): (Vec<usize>, _) =
            ((0..self.features.len()).collect(), count.max(1));
        loop {
            let size = candidates.len().div_ceil(count);
            let blocks: Vec<Vec<usize>> = candidates.chunks(size).map(<[_]>::to_vec).collect();
            let moves = self.shuffled_losses(x.view(), sample, &blocks, 1, 1, add_movement)?;
            let strength = |block: usize| moves.index_axis(Axis(0), block).mean().unwrap_or(0.0);
            let strengths: Vec<f64> =
                (0..blocks.len()).map(|at| strength(at).sqrt().round()).collect();
            let mut order: Vec<usize> = (0..blocks.len()).collect();
            order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
            let ranked = order.into_iter().flat_map(|block| blocks[block].iter().copied());
            if size == 1 {
                return Ok(ranked.collect());
            }
            candidates = ranked.take(count * size.div_ceil(4)).collect();
        }
    }
}
