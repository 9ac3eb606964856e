//! Telling replicates from rows that are equal by chance.

use super::{hash, scatter};
use crate::spec::ColumnType;
use crate::table::Column;

/// A row's hash, and its position among the rows.
type HashedRow = (u64, usize);

/// The sets of rows that have identical features.
pub(super) struct EqualRows {
    /// Sorted, and without the rows that are alone.
    entries: Vec<HashedRow>,
    /// A set of this size or more is simply a common row. It is not kept whole, since it would
    /// then dominate either the training or the test score.
    common: f64,
    /// The mean size of the other sets, those of one row included, plus twice their variance:
    /// chance makes sets uneven, and a design does not.
    copies: f64,
}

impl EqualRows {
    pub fn new(hashes: &[u64]) -> Self {
        let mut all: Vec<HashedRow> = hashes.iter().copied().zip(0..).collect();
        all.sort_unstable_by_key(|entry| entry.0);
        let common = all.len() as f64 / (sets(&all).count() as f64).sqrt().max(4.0);
        let sizes = sets(&all).map(|set| set.len() as f64).filter(|&size| size < common);
        let [count, sum, squares] =
            sizes.fold([0.0_f64; 3], |[n, sum, squares], k| [n + 1.0, sum + k, squares + k * k]);
        let mean = sum / count.max(1.0);
        let copies = mean + 2.0 * (squares / count.max(1.0) - mean * mean);
        let mut is_repeated = Vec::with_capacity(all.len());
        sets(&all).for_each(|set| is_repeated.extend(set.iter().map(|_| set.len() > 1)));
        let mut is_repeated = is_repeated.into_iter();
        all.retain(|_| is_repeated.next() == Some(true));
        all.shrink_to_fit();
        Self { entries: all, common, copies }
    }

    /// The positions in each set that is a common row, or in each that is not.
    pub fn sets(
        &self,
        is_common: bool,
    ) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> + Clone {
        let chosen = move |set: &&[HashedRow]| (set.len() as f64 >= self.common) == is_common;
        sets(&self.entries).filter(chosen).map(|set| set.iter().map(|entry| entry.1))
    }

    /// Labels `rows` rows so that each set that is not common shares a label.
    pub fn into_labels(self, rows: usize) -> Vec<usize> {
        let mut labels: Vec<usize> = (0..rows).collect();
        for mut set in self.sets(false) {
            let first = set.next().expect("a set has rows");
            set.for_each(|at| labels[at] = first);
        }
        labels
    }

    /// Among independent draws, the rows that were entered twice: those that have one target too,
    /// if that takes too many values for chance to do it. `hashes` cover features and targets.
    pub fn duplicates(self, hashes: &[u64], target: &Column, rows: &[usize]) -> Option<Self> {
        let copies = self.copies;
        // These sets are freed before the next are built.
        drop(self);
        let exceeds = |bar: f64| target.distinct(rows, bar as usize + 1) as f64 > bar;
        let twins = (copies > 1.0 && exceeds(copies)).then(|| Self::new(hashes));
        // Where the features determine the target, every set has equal targets, so those prove nothing.
        twins.filter(|twins| 2.0 * twins.copies <= copies && exceeds(copies * twins.copies))
    }

    /// Whether the sets that are not common are replicates. Replicates are few and agree closely.
    /// Independent draws are many and scatter, and meet only where the features take few values.
    ///
    /// A category counts as two values, since all its levels are one step apart. Taking two off the
    /// sum leaves none for a sole category, whose rows only their equals can predict.
    pub fn are_replicates(&self, features: &[&Column], targets: &[Column], rows: &[usize]) -> bool {
        if self.sets(false).next().is_none() {
            return false;
        }
        let rare = self.sets(false).map(|set| set.map(|at| rows[at]));
        let bar = self.copies * scatter::within(targets, rare, rows).sqrt() + 2.0;
        let mut values = 0;
        features.iter().any(|column| {
            let enough = if column.kind == ColumnType::Category { 2 } else { bar as usize + 1 };
            values += column.distinct(rows, enough);
            values as f64 > bar
        })
    }
}

fn sets(entries: &[HashedRow]) -> impl Iterator<Item = &[HashedRow]> + Clone {
    entries.chunk_by(|a, b| a.0 == b.0)
}

/// The feature that only tells replicates apart, as `rep` = 1, 2, 3 does: without it a tenth of the
/// rows or more repeat another, and their targets agree. `hashes` are those of all the features.
pub(super) fn label<'a>(
    features: &[&'a Column],
    targets: &[Column],
    rows: &[usize],
    hashes: &[u64],
) -> Option<&'a Column> {
    /// The rows that are looked at, in whole sets.
    const SAMPLE: usize = 2048;
    /// Half the targets' standard deviation.
    const MOST_SCATTER: f64 = 0.25;
    let scatter_without = |column: &'a Column| {
        let cell = hash::of_cells(column);
        let without = |at: usize| (hashes[at].wrapping_sub(cell(rows[at])), at);
        let is_sampled = |entry: &HashedRow| hash::is_sampled(entry.0, SAMPLE, rows.len());
        let mut sample: Vec<HashedRow> = (0..rows.len()).map(without).filter(is_sampled).collect();
        sample.sort_unstable_by_key(|&(hash, at)| (hash, hashes[at]));
        let repeats = sample.len() - sets(&sample).count();
        let with_label = sample.windows(2).filter(|two| hashes[two[0].1] == hashes[two[1].1]);
        (repeats * 10 > sample.len() && with_label.count() * 10 < repeats).then(|| {
            let sets = sets(&sample).map(|set| set.iter().map(|entry| rows[entry.1]));
            (scatter::within(targets, sets, rows), column)
        })
    };
    let candidates = features.iter().copied().filter(|c| features.len() > 1 && may_label(c, rows));
    let agreeing = candidates.filter_map(scatter_without).filter(|found| found.0 < MOST_SCATTER);
    agreeing.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, column)| column)
}

/// Whether a column holds a few words, or counts from 0 or 1.
fn may_label(column: &Column, rows: &[usize]) -> bool {
    const MOST: usize = 30;
    if column.kind != ColumnType::Number {
        return (2..=MOST).contains(&column.levels.len());
    }
    let mut counts = [0; MOST + 1];
    let is_small = column.filled(rows).all(|value| {
        let count = counts.get_mut(value as usize).filter(|_| value as usize as f64 == value);
        count.map(|count| *count += 1).is_some()
    });
    // Every set of replicates has a first one, so no later number can be much commoner.
    let first = if counts[0] > 0 { counts[0] } else { counts[1] };
    is_small && counts.iter().all(|&count| count <= 2 * first)
}
