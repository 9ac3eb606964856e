//! The search for bandwidths.

mod criterion;
mod gradient;
pub(crate) mod lbfgs;
mod objective;
mod strategy;

use std::ops::Range;

use ndarray::Axis;

use self::criterion::Criterion;
pub use self::criterion::Rule;
pub(crate) use self::criterion::{Sensitivity, Trial, mirror};
use self::objective::{BUDGET, Objective};
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::ScaledKernel;
use crate::moments::Moments;
use crate::problem::{Problem, Weighted};
use crate::progress::{Progress, Task};
use crate::random::{Purpose, Stream};

/// What is searched, and how.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// The kernel's coordinates that share a bandwidth, in order and each once. Under one term, they
    /// are the columns of x.
    pub features: &'a [Range<usize>],
    /// The groups that are held out together.
    pub holdout: &'a Holdout,
    /// Whether the targets are on one scale, as classes are, so that their errors may be added.
    pub pooled: bool,
    /// The values of λ that the fit will choose among. If there are none, any is allowed.
    pub lambdas: &'a [f64],
    /// The memory budget in bytes.
    pub memory: u64,
    /// Decides the sample that stands for a large data set.
    pub seed: u64,
}

impl Search<'_> {
    /// How many rows the search looks at. Its time grows with their cube.
    fn sample_size(&self, problem: Problem) -> usize {
        let (rows, columns) = (problem.x.nrows(), 6 * problem.x.ncols() + 10 * problem.y.ncols());
        let fits =
            |size: &usize| 8 * (size * (5 * size + columns) + 3 * rows) as u64 <= self.memory;
        (2..=2000).rfind(fits).unwrap_or(2).min(rows)
    }

    /// The rule that the search follows on `problem`.
    pub fn rule(&self, problem: Problem) -> Rule {
        let (rows, groups) = (problem.x.nrows(), self.holdout.groups().len());
        Rule::suiting(
            self.sample_size(problem),
            self.features.len(),
            is_mostly_grouped(rows, groups),
        )
    }
}

impl Rule {
    /// The rule of a search for the bandwidths of so many `features` on so many `rows`.
    pub(crate) fn suiting(rows: usize, features: usize, mostly_grouped: bool) -> Self {
        const ROWS_PER_VALUE: usize = 64;
        let enough = rows >= ROWS_PER_VALUE * (features + 1);
        if enough || mostly_grouped { Self::HeldOut } else { Self::Likelihood }
    }
}

/// The likelihood takes the rows of a group for independent, and would learn to tell such groups apart.
pub(crate) fn is_mostly_grouped(rows: usize, groups: usize) -> bool {
    4 * groups < 3 * rows
}

/// Finds, for each of `search.features`, the factor by which to multiply the bandwidths of `kernel`.
///
/// ```
/// use ndarray::Array2;
/// use ridgebook_core::{Holdout, Kernel, Problem, ScaledKernel, Search, Silent, tune};
///
/// // Only the first of two features matters.
/// let x = Array2::from_shape_fn((100, 2), |(row, column)| (row * [7, 31][column] % 100) as f64);
/// let y = Array2::from_shape_fn((100, 1), |(row, _)| (x[[row, 0]] / 10.0).sin());
/// let holdout = Holdout::each_row(100);
/// let (features, holdout) = (&[0..1, 1..2], &holdout);
/// let search = Search { features, holdout, pooled: false, lambdas: &[], memory: 1 << 30, seed: 0 };
/// let kernel = ScaledKernel::shared(Kernel::Matern52, 1.0, 2);
/// let sigmas = tune(Problem::new(x.view(), y.view()), &kernel, search, &Silent)?;
/// assert!(sigmas[1] > 10.0 * sigmas[0]);
/// # Ok::<(), ridgebook_core::Error>(())
/// ```
pub fn tune(
    problem: Problem,
    kernel: &ScaledKernel,
    search: Search,
    progress: &dyn Progress,
) -> Result<Vec<f64>, Error> {
    Ok(tune_by(search.rule(problem), problem, kernel, search, progress)?.0)
}

/// As [`tune`] under a given rule, with the λ per unit of weight that goes with the bandwidths.
pub(crate) fn tune_by(
    rule: Rule,
    problem: Problem,
    kernel: &ScaledKernel,
    search: Search,
    progress: &dyn Progress,
) -> Result<(Vec<f64>, f64), Error> {
    problem.check()?;
    let covered = search
        .features
        .iter()
        .try_fold(0, |end, next| (next.start == end && !next.is_empty()).then_some(next.end));
    if covered != Some(kernel.map.coordinates.len())
        || search.holdout.row_count() != problem.x.nrows()
    {
        return Err(Error::Invalid(
            "a search needs each coordinate in a feature, and each row in a group",
        ));
    }
    let (labels, count) = (search.holdout.labels(), problem.x.nrows());
    let mut rows =
        Stream::new(search.seed, Purpose::Tuning).choose(count, search.sample_size(problem));
    rows.sort_by_key(|&row| (labels[row], row));
    // The likelihood would take a repeated row for proof that there is no noise.
    if rule == Rule::Likelihood {
        rows.dedup_by_key(|row| labels[*row]);
    }
    let holdout = Holdout::by_label(&rows.iter().map(|&row| labels[row]).collect::<Vec<_>>());
    let (x, y) = (problem.x.select(Axis(0), &rows), problem.y.select(Axis(0), &rows));
    let weights: Option<Vec<f64>> =
        problem.weights.map(|weights| rows.iter().map(|&row| weights[row]).collect());
    let problem = Problem {
        x: x.view(),
        y: y.view(),
        weights: weights.as_deref(),
        intercept: problem.intercept,
    };
    let sample = Weighted::new(problem, kernel)?;

    // Each feature starts at its own spread, times what keeps typical distances near 1.
    let moments = Moments::of(problem.x, problem.weights);
    let spread = |columns: &Range<usize>| {
        // A category counts as one feature, whose levels are a distance of √2 apart.
        let spread = if search.features.len() == 1 || columns.len() == 1 {
            kernel.spread(&moments, columns.clone())
        } else {
            1.0
        };
        if spread > 0.0 { spread * (search.features.len() as f64).sqrt() } else { 1.0 }
    };
    let start: Vec<f64> = search.features.iter().map(spread).collect();
    let mean_weight = sample.total_weight / sample.len() as f64;
    let mut allowed: Vec<f64> =
        search.lambdas.iter().map(|lambda| (lambda / mean_weight).max(1e-30).ln()).collect();
    allowed.sort_by(f64::total_cmp);
    let task = &Task::new(progress, "tuning bandwidths", BUDGET);
    let criterion = Criterion::new(&sample, &holdout, search.pooled);
    let mut objective = Objective {
        criterion,
        features: search.features,
        start: &start,
        allowed: f64::MIN..=f64::MAX,
        task,
    };
    // The criterion is undefined for a constant target, which any bandwidth suits.
    let found =
        objective.minimum(rule, &allowed).map_or(vec![0.0; start.len() + 1], |probe| probe.at);
    task.reach(1.0)?;
    let sigmas = start.iter().zip(&found).map(|(start, log_factor)| start * log_factor.exp());
    Ok((sigmas.collect(), found[start.len()].exp()))
}
