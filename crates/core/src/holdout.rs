//! Which rows are left out together, and the sums of their errors.

use faer::MatRef;
use ndarray::Array2;

use crate::choice::HeldOutErrors;
use crate::problem::Weighted;
use crate::random::{Purpose, Stream};

/// A partition of the rows into groups, each of which is left out in turn.
#[derive(Debug, Clone)]
pub struct Holdout {
    /// The rows, group after group.
    rows: Vec<usize>,
    /// Where each group ends in `rows`. It is empty if each row is alone.
    ends: Vec<usize>,
}

impl Holdout {
    /// Leave one out.
    pub fn each_row(rows: usize) -> Self {
        Self { rows: (0..rows).collect(), ends: Vec::new() }
    }

    /// Leave one group out, where rows with equal labels form a group.
    pub fn by_label(labels: &[usize]) -> Self {
        let mut rows: Vec<usize> = (0..labels.len()).collect();
        rows.sort_by_key(|&row| labels[row]);
        let is_last =
            |&end: &usize| end == rows.len() || labels[rows[end - 1]] != labels[rows[end]];
        Self { ends: (1..=rows.len()).filter(is_last).collect(), rows }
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
        let count = if self.ends.is_empty() { self.rows.len() } else { self.ends.len() };
        let end = |group: usize| self.ends.get(group).map_or(group + 1, |&end| end);
        (0..count).map(move |group| &self.rows[group.checked_sub(1).map_or(0, end)..end(group)])
    }

    /// The groups of a `wanted` size, the smallest first, in bundles of at most `size` rows or of one
    /// larger group.
    pub(crate) fn bundles(
        &self,
        wanted: impl Fn(usize) -> bool,
        size: usize,
    ) -> impl Iterator<Item = Bundle> {
        // Single rows may be millions, so only the other groups are listed and sorted.
        let mut others: Vec<_> =
            self.groups().filter(|group| group.len() > 1 && wanted(group.len())).collect();
        others.sort_by_key(|group| group.len());
        let singles = self.groups().filter(move |group| group.len() == 1 && wanted(1));
        let mut groups = singles.chain(others).peekable();
        std::iter::from_fn(move || {
            let (mut rows, mut places) = (Vec::<usize>::new(), Vec::new());
            while let Some(group) =
                groups.next_if(|group| rows.is_empty() || rows.len() + group.len() <= size)
            {
                places.push(rows.len()..rows.len() + group.len());
                rows.extend(group);
            }
            (!rows.is_empty()).then_some(Bundle { rows, groups: places })
        })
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
pub(crate) struct Bundle {
    pub rows: Vec<usize>,
    /// Each group's positions in `rows`.
    pub groups: Vec<std::ops::Range<usize>>,
}

impl Bundle {
    pub fn holds_single_rows(&self) -> bool {
        self.groups.len() == self.rows.len()
    }
}

/// Sums held-out residuals as the solvers produce them.
pub(crate) struct ErrorSums<'a> {
    problem: &'a Weighted,
    /// The position of the first of the choices that the solver is working on.
    pub first: usize,
    squares: Vec<f64>,
    residuals: Option<Array2<f64>>,
}

impl<'a> ErrorSums<'a> {
    pub fn new(problem: &'a Weighted, choices: usize, keep_residuals: bool) -> Self {
        let residuals = keep_residuals.then(|| Array2::zeros((problem.len(), choices)));
        Self { problem, first: 0, squares: vec![0.0; choices], residuals }
    }

    /// Takes √wᵢ times the residuals of `rows`, with a column for each of `choices`.
    pub fn add(
        &mut self,
        rows: &[usize],
        choices: impl Iterator<Item = usize>,
        block: MatRef<f64>,
    ) {
        for (choice, weighted) in choices.map(|choice| self.first + choice).zip(block.col_iter()) {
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
