//! Keeps rows from the gradient, so that their errors can be trusted.
//!
//! A table with groups to spare keeps one fold back. Any other is dealt into a few, each of which
//! is kept from a descent of its own.

use super::plan::FEW;
use crate::holdout::Holdout;
use crate::random::{Purpose, Stream};
use crate::tune::is_mostly_grouped;

/// The most rows that one fold keeps back.
const KEPT: usize = 5000;
/// Under so many rows each one counts most, and more folds cost little.
const TINY: usize = 400;

pub(super) struct Folds {
    /// Every row, in random order.
    pub order: Vec<usize>,
    /// Each row's group.
    pub labels: Vec<usize>,
    /// For each fold, whether each row is in it.
    pub members: Vec<Vec<bool>>,
    pub group_count: usize,
}

impl Folds {
    pub fn new(groups: &Holdout, seed: u64) -> Self {
        let (labels, group_count) = (groups.labels(), groups.groups().len());
        let mut stream = Stream::new(seed, Purpose::Learning);
        let order = stream.choose(labels.len(), labels.len());
        let members = if group_count < FEW {
            let count = if labels.len() < TINY { 5 } else { 3 };
            let folds = groups.folds(count, seed).labels();
            (0..group_count.min(count))
                .map(|own| folds.iter().map(|&fold| fold == own).collect())
                .collect()
        } else {
            let mut is_kept = vec![false; group_count];
            let chosen = stream.choose(group_count, (group_count / 4).min(KEPT));
            chosen.into_iter().for_each(|group| is_kept[group] = true);
            vec![labels.iter().map(|&group| is_kept[group]).collect()]
        };
        Self { order, labels, members, group_count }
    }

    /// The rows outside a fold, in random order.
    pub fn teaching(&self, fold: usize) -> Vec<usize> {
        self.order.iter().copied().filter(|&row| !self.members[fold][row]).collect()
    }

    /// The rows of all folds, ascending.
    pub fn kept(&self) -> Vec<usize> {
        (0..self.labels.len()).filter(|&row| self.members.iter().any(|fold| fold[row])).collect()
    }

    pub fn is_mostly_grouped(&self) -> bool {
        is_mostly_grouped(self.labels.len(), self.group_count)
    }
}
