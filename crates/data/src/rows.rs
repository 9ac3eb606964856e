//! The rows that a model is fitted to or tested on.

use ndarray::{Array2, Axis};
use polars::prelude::PlHashSet;

use crate::memory::WORD;
use crate::split::Queue;

/// Encoded rows, in the order of their file.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    /// Row-major and not standardised.
    pub x: Array2<f64>,
    /// Two classes are one ±1 column, +1 for the second; more are one against the rest.
    pub y: Array2<f64>,
    pub classes: Option<Vec<usize>>,
    /// All positive: a row of weight 0 is absent.
    pub weights: Option<Vec<f64>>,
    /// Ids in order of first appearance; `None` if every row is alone.
    pub groups: Option<Vec<usize>>,
    /// Each row's line in its file.
    pub lines: Vec<u64>,
    /// A hash of the seed and of each row's group, `id` or contents, from which its fold follows.
    pub keys: Vec<u64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// How many groups are held out apart from each other.
    pub fn group_count(&self) -> usize {
        // A selection of rows keeps its ids, so they may have gaps.
        self.groups.as_ref().map_or(self.len(), |ids| PlHashSet::from_iter(ids).len())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// A row's first target, or the index of its class.
    pub fn observed(&self, row: usize) -> f64 {
        self.classes.as_ref().map_or(self.y[[row, 0]], |classes| classes[row] as f64)
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// Some of the rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { x: self.x.select(Axis(0), rows), ..self.select_targets(rows) }
    }

    /// Some of the rows, without their features.
    pub fn select_targets(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Self {
            x: Array2::zeros((rows.len(), 0)),
            y: self.y.select(Axis(0), rows),
            classes: self.classes.as_deref().map(|classes| pick(classes, rows)),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_deref().map(|groups| pick(groups, rows)),
            lines: pick(&self.lines, rows),
            keys: pick(&self.keys, rows),
        }
    }

    /// Each row's fold, from 0, with groups whole and classes in proportion. Adding, deleting or
    /// reordering rows moves few others. With fewer groups than `count`, each is a fold.
    pub fn folds(&self, count: usize) -> Vec<usize> {
        self.folds_of_repeat(count, 0)
    }

    /// Like [`folds`](Self::folds), drawn anew for each `repeat`.
    pub fn folds_of_repeat(&self, count: usize, repeat: usize) -> Vec<usize> {
        let class = |at: usize| self.classes.as_ref().map_or(0, |classes| classes[at]);
        Queue::new(&format!("folds {repeat}"), &self.keys, self.groups.as_deref(), class)
            .folds(count)
    }

    /// The memory that the rows hold.
    pub(crate) fn bytes(&self) -> usize {
        let optional = [self.classes.is_some(), self.weights.is_some(), self.groups.is_some()];
        let vectors = 2 + optional.into_iter().filter(|&is_held| is_held).count();
        WORD * (self.x.len() + self.y.len() + vectors * self.len())
    }
}
