//! The losses of rows that a model has not seen, while features are shuffled.

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, Axis};
use ridgebook_core::explain::{BlackBox, NearCopies};
use ridgebook_core::{Purpose, Stream};
use ridgebook_data::Rows;
use serde::{Deserialize, Serialize};

use super::probe::Probe;
use crate::error::StageError;
use crate::trained::Trained;

/// The share of the work that importance gets.
const SHARE: f64 = 0.4;
/// The predictions for each set of features, over all folds.
const PREDICTIONS: (usize, usize) = (64, 4000);
const MOST_REPEATS: usize = 10;
const FEWEST_ROWS: usize = 4;

/// What one model loses on its unseen rows. Several are pooled into an importance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Shuffles {
    pub(super) rows: Vec<ShuffledRow>,
    /// The names of the features that were shuffled together. The first set is empty.
    pub(super) sets: Vec<Vec<String>>,
    /// Squared errors or log losses, by set, then by row, then by target.
    pub(super) losses: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ShuffledRow {
    pub line: u64,
    /// Equal for the rows of a group.
    pub draw: u64,
    pub weight: f64,
}

/// A model, and rows that it was not fitted to.
pub(super) struct Trial<'a> {
    pub model: &'a BlackBox<'a>,
    pub rows: &'a Rows,
    /// Those rows as the model takes them.
    pub input: ArrayView2<'a, f64>,
    /// The positions of the ones that it has not seen.
    pub unseen: &'a [usize],
}

impl Shuffles {
    /// On the test rows of a fold, which gets the work of one fold in five.
    pub(crate) fn of_fold(trained: &Trained) -> Result<Self, StageError> {
        let input = trained.train_input();
        let probe = Probe::new(trained, input.view())?;
        let sets = sets(&probe.studied()?, &super::near_copies(trained));
        Ok(Self::on_test_rows(&probe, &sets, 5)?.unwrap_or_default())
    }

    pub(super) fn on_test_rows(
        probe: &Probe,
        sets: &[Vec<usize>],
        folds: usize,
    ) -> Result<Option<Self>, StageError> {
        let (Some(rows), Some(input)) = (&probe.trained.data.test, probe.trained.test_input())
        else {
            return Ok(None);
        };
        let unseen: Vec<usize> = (0..rows.len()).collect();
        let trial = Trial { model: &probe.model, rows, input: input.view(), unseen: &unseen };
        Self::new(probe, &trial, sets, folds).map(Some)
    }

    pub(super) fn new(
        probe: &Probe,
        &Trial { model, rows, input, unseen }: &Trial,
        sets: &[Vec<usize>],
        folds: usize,
    ) -> Result<Self, StageError> {
        let each = (probe.rows(SHARE) / sets.len()).clamp(PREDICTIONS.0, PREDICTIONS.1);
        let count = (each / folds).max(FEWEST_ROWS);
        let (taken, factors) = by_class(rows, unseen, count, probe.trained.context.seed);
        let repeats = (count / taken.len().max(1)).clamp(1, MOST_REPEATS);

        let add_loss =
            |at: usize, found: ArrayView1<f64>, mut sums: ArrayViewMut1<f64>| match &rows.classes {
                Some(classes) => sums[0] -= found[classes[taken[at]]].clamp(1e-15, 1.0).ln(),
                None => ndarray::Zip::from(sums)
                    .and(rows.y.row(taken[at]))
                    .and(found)
                    .for_each(|sum, y, found| *sum += (y - found).powi(2)),
            };
        let (x, targets) = (input.select(Axis(0), &taken), probe.trained.target_count());
        let losses =
            model.shuffled_losses(x.view(), &probe.sample, sets, repeats, targets, add_loss)?;

        let describe = |(&row, factor): (&usize, f64)| ShuffledRow {
            line: rows.lines[row],
            draw: if rows.groups.is_some() { rows.keys[row] } else { rows.lines[row] },
            weight: factor * rows.weights.as_ref().map_or(1.0, |weights| weights[row]),
        };
        let names =
            |set: &Vec<usize>| set.iter().map(|&at| probe.features()[at].name.clone()).collect();
        Ok(Self {
            rows: taken.iter().zip(factors).map(describe).collect(),
            sets: sets.iter().map(names).collect(),
            losses: losses.into_iter().collect(),
        })
    }
}

/// The empty set, each studied feature alone, and the sets of near-copies that hold any of them.
pub(super) fn sets(studied: &[usize], copies: &NearCopies) -> Vec<Vec<usize>> {
    let matters = |set: &&Vec<usize>| set.iter().any(|at| studied.binary_search(at).is_ok());
    let alone = studied.iter().map(|&feature| vec![feature]);
    [Vec::new()]
        .into_iter()
        .chain(alone)
        .chain(copies.sets.iter().filter(matters).cloned())
        .collect()
}

/// About `count` of the `unseen` rows, and how many each stands for. A rare class gets more than its
/// share, since most of the loss is there.
fn by_class(rows: &Rows, unseen: &[usize], count: usize, seed: u64) -> (Vec<usize>, Vec<f64>) {
    let class = |row: usize| rows.classes.as_ref().map_or(0, |classes| classes[row]);
    let mut sorted = unseen.to_vec();
    sorted.sort_by_key(|&row| class(row));
    let classes: Vec<&[usize]> = sorted.chunk_by(|&a, &b| class(a) == class(b)).collect();
    let mut stream = Stream::new(seed, Purpose::Display);
    let take = |members: &[usize]| {
        let share = (count * members.len()).div_ceil(unseen.len());
        let taken = stream.subset(members.len(), share.max(count / (2 * classes.len())));
        let factor = members.len() as f64 / taken.len() as f64;
        taken.into_iter().map(|at| (members[at], factor)).collect::<Vec<_>>()
    };
    classes.iter().copied().flat_map(take).unzip()
}
