//! Which rows are left out together, and the sums of their errors.

use faer::MatRef;
use ndarray::Array2;

use crate::choice::HeldOutErrors;
use crate::problem::Weighted;
use crate::random::{Purpose, Stream};

/// A partition of the rows into groups, each of which is left out in turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Holdout {
    /// The rows, group after group.
    rows: Vec<usize>,
    /// Where each group starts in `rows`, and then where the last ends.
    bounds: Vec<usize>,
}

impl Holdout {
    /// Leave one out.
    pub fn each_row(rows: usize) -> Self {
        Self { rows: (0..rows).collect(), bounds: (0..=rows).collect() }
    }

    /// Leave one group out, where rows with equal labels form a group.
    pub fn by_label(labels: &[usize]) -> Self {
        let mut rows: Vec<usize> = (0..labels.len()).collect();
        rows.sort_by_key(|&row| labels[row]);
        let mut bounds = vec![0];
        for group in rows.chunk_by(|&a, &b| labels[a] == labels[b]) {
            bounds.push(bounds[bounds.len() - 1] + group.len());
        }
        Self { rows, bounds }
    }

    /// Deals whole groups into at most `count` folds of nearly equal size, by their positions.
    #[must_use]
    pub fn folds(&self, count: usize, seed: u64) -> Self {
        let mut groups: Vec<&[usize]> = self.groups().collect();
        Stream::new(seed, Purpose::Folds).shuffle(&mut groups);
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut sizes = vec![0; count.max(1)];
        let mut labels = vec![0; self.rows.len()];
        for group in groups {
            let smallest = (0..sizes.len()).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
            sizes[smallest] += group.len();
            group.iter().for_each(|&row| labels[row] = smallest);
        }
        Self::by_label(&labels)
    }

    /// The rows of each group, ascending.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.bounds.windows(2).map(|bounds| &self.rows[bounds[0]..bounds[1]])
    }

    /// The index of each row's group.
    pub fn labels(&self) -> Vec<usize> {
        let mut labels = vec![0; self.rows.len()];
        for (label, group) in self.groups().enumerate() {
            group.iter().for_each(|&row| labels[row] = label);
        }
        labels
    }

    pub(crate) fn row_count(&self) -> usize {
        self.rows.len()
    }
}

/// Whole groups that are worked on together.
#[derive(Default)]
pub(crate) struct Bundle {
    pub rows: Vec<usize>,
    /// Each group's positions in `rows`.
    pub groups: Vec<std::ops::Range<usize>>,
}

impl Bundle {
    /// Packs groups into bundles of at most `size` rows, or of one larger group.
    pub fn pack<'a>(groups: impl IntoIterator<Item = &'a [usize]>, size: usize) -> Vec<Self> {
        let mut bundles: Vec<Self> = Vec::new();
        for group in groups {
            if bundles.last().is_none_or(|last| last.rows.len() + group.len() > size) {
                bundles.push(Self::default());
            }
            let last = bundles.len() - 1;
            let Self { rows, groups } = &mut bundles[last];
            groups.push(rows.len()..rows.len() + group.len());
            rows.extend(group);
        }
        bundles
    }

    pub fn holds_single_rows(&self) -> bool {
        self.groups.len() == self.rows.len()
    }
}

/// Sums held-out residuals as the solvers produce them.
pub(crate) struct ErrorSums<'a> {
    problem: &'a Weighted,
    squares: Vec<f64>,
    residuals: Option<Array2<f64>>,
}

impl<'a> ErrorSums<'a> {
    pub fn new(problem: &'a Weighted, choices: usize, keep_residuals: bool) -> Self {
        let residuals = keep_residuals.then(|| Array2::zeros((problem.len(), choices)));
        Self { problem, squares: vec![0.0; choices], residuals }
    }

    /// Takes √wᵢ times the residuals of `rows`, with a column for each of `choices`.
    pub fn add(
        &mut self,
        rows: &[usize],
        choices: impl Iterator<Item = usize>,
        block: MatRef<f64>,
    ) {
        for (choice, weighted) in choices.zip(block.col_iter()) {
            self.squares[choice] += weighted.transpose() * weighted;
            if let Some(residuals) = &mut self.residuals {
                for (&row, weighted) in rows.iter().zip(weighted.iter()) {
                    residuals[[row, choice]] = weighted / self.problem.root_weights[row];
                }
            }
        }
    }

    pub fn finish(self) -> HeldOutErrors {
        let mean = |sum: f64| sum.is_finite().then_some(sum / self.problem.total_weight);
        HeldOutErrors {
            mse: self.squares.into_iter().map(mean).collect(),
            residuals: self.residuals,
        }
    }
}
