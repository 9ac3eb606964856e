//! Chooses a solver from the problem and the memory budget, never from the machine.

use crate::dense::Dense;
use crate::engine::Engine;
use crate::error::Error;
use crate::low_rank::{LowRank, Skeleton};
use crate::problem::Weighted;
use crate::progress::{Progress, Task};
use crate::solver::Solve;

/// The solvers that may be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SolverChoice {
    /// Low-rank where that is exact and cheaper, else dense if it fits in memory, else Nyström on as
    /// many of the centres as fit.
    Auto,
    /// As `Auto`, with an error in place of Nyström.
    Exact,
    /// Nyström, except for the linear kernel, which has nothing to approximate.
    Nystrom,
}

/// How a problem is factorised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// The solvers that may be used.
    pub solver: SolverChoice,
    /// The number of Nyström centres.
    pub centres: usize,
    /// The memory budget in bytes, for everything but the arrays that are passed in.
    pub memory: u64,
    /// Decides the Nyström centres.
    pub seed: u64,
    /// The library that does the factorisations.
    pub engine: Engine,
    /// The smallest λ that will be asked for, if it may be below [`crate::Factorization::safe_lambda`].
    pub smallest_lambda: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            solver: SolverChoice::Auto,
            centres: 4000,
            memory: 4 << 30,
            seed: 0,
            engine: Engine::default(),
            smallest_lambda: None,
        }
    }
}

/// Up to here a dense fit takes milliseconds, and reports every eigenvalue.
const ALWAYS_DENSE: usize = 500;
/// Fewer centres than this are a poor fit, which must be asked for.
const FEWEST_CENTRES: usize = 200;
/// About the number of values of λ on an automatic path.
pub(crate) const PATH: u64 = 80;

/// The sizes on which memory depends.
#[derive(Clone, Copy)]
pub(crate) struct Dimensions {
    pub rows: usize,
    pub width: usize,
    pub targets: usize,
    pub is_linear: bool,
}

/// The memory of one solver on one shape, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// What it takes however few fits are worked on.
    pub fixed: u64,
    /// What each fit adds while it is worked on.
    pub per_fit: u64,
    /// With fewer fits at a time, most of the work would be repeated for each batch.
    pub batch: u64,
}

impl Footprint {
    fn least(self) -> u64 {
        self.fixed + 2 * self.batch * self.per_fit
    }
}

impl Dimensions {
    pub fn of(problem: &Weighted) -> Self {
        let ((rows, targets), width) = (problem.targets.shape(), problem.points.width());
        Self { rows, width, targets, is_linear: problem.kernel.terms.is_linear() }
    }

    /// A solver's footprint, with the arrays that any fit keeps for each row: the mapped rows, the
    /// targets and residuals, the groups, and the model with its intervals.
    fn with_rows(self, solver: Footprint) -> Footprint {
        let Self { rows, width, targets, .. } = self;
        let numbers = rows * (2 * width + 5 * targets + 3) + 6 * width * rows.min(10_000);
        // faer keeps buffers for its products, which grow with the matrices up to the size of a cache.
        let buffers = (solver.fixed / 4).min(24 << 20);
        Footprint { fixed: solver.fixed + buffers + 8 * numbers as u64, ..solver }
    }

    fn dense(self) -> Footprint {
        self.with_rows(Dense::footprint(self.rows))
    }

    fn linear(self) -> Footprint {
        self.with_rows(LowRank::linear_footprint(self))
    }

    fn low_rank(self, rank: usize) -> Footprint {
        self.with_rows(LowRank::footprint(self, rank.min(self.rows)))
    }
}

impl Options {
    /// The most memory that a fit of this shape puts to use.
    pub(crate) fn memory_needed(&self, shape: Dimensions) -> u64 {
        let Footprint { fixed, per_fit, .. } = self.fallback(shape).1;
        // Half of what is left works on fits, and the rest holds their results.
        (fixed + 2 * PATH * shape.targets as u64 * per_fit.max(16 * shape.rows as u64))
            .min(self.memory)
    }

    fn fits(&self, footprint: Footprint) -> bool {
        footprint.least() <= self.memory
    }

    /// What is used if the kernel has no low rank: the number of centres if any, and the footprint.
    pub(crate) fn fallback(&self, shape: Dimensions) -> (Option<usize>, Footprint) {
        let centres = match self.solver {
            _ if shape.is_linear => return (None, shape.linear()),
            SolverChoice::Exact => return (None, shape.dense()),
            SolverChoice::Auto if self.fits(shape.dense()) => return (None, shape.dense()),
            SolverChoice::Auto => {
                let fewest = FEWEST_CENTRES.min(self.centres);
                (fewest..=self.centres)
                    .rfind(|&count| self.fits(shape.low_rank(count)))
                    .unwrap_or(fewest)
            }
            SolverChoice::Nystrom => self.centres,
        };
        (Some(centres), shape.low_rank(centres))
    }

    /// The largest rank that is cheaper than the dense solver, and can be sought within the budget.
    fn max_exact_rank(&self, shape: Dimensions) -> Option<usize> {
        (0..=(shape.rows / 5).min(2048)).rfind(|&rank| {
            let pool = Skeleton::largest_pool(rank).min(shape.rows) as u64;
            // The search is over before most of the arrays by row exist.
            let search = 8
                * (pool * (pool + rank as u64)
                    + (shape.rows * (shape.width + shape.targets + 6)) as u64);
            self.fits(shape.low_rank(rank)) && search <= self.memory
        })
    }
}

/// The factorisation, and the memory that it takes.
pub(crate) fn factorise(
    problem: &Weighted,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Box<dyn Solve>, Footprint), Error> {
    let (shape, terms, points) = (Dimensions::of(problem), &problem.kernel.terms, &problem.points);
    let (engine, (centres, footprint)) = (options.engine, options.fallback(shape));
    let on = |skeleton: Skeleton| -> Result<(Box<dyn Solve>, Footprint), Error> {
        let footprint = shape.low_rank(skeleton.rows.len());
        Ok((Box::new(LowRank::on(problem, skeleton, engine, progress)?), footprint))
    };

    let dense_fits = options.fits(shape.dense());
    let may_be_low_rank = !shape.is_linear
        && options.solver != SolverChoice::Nystrom
        && (shape.rows > ALWAYS_DENSE || !dense_fits);
    if let Some(max_rank) = options.max_exact_rank(shape).filter(|_| may_be_low_rank) {
        let task = Task::new(progress, "looking for a low rank", Skeleton::ROUNDS);
        if let Some(skeleton) = Skeleton::exact(terms, points, max_rank, !dense_fits, &task)? {
            return on(skeleton);
        }
    }
    if !options.fits(footprint) {
        return Err(Error::Memory { needed: footprint.least() });
    }
    if shape.is_linear {
        return Ok((Box::new(LowRank::linear(problem, engine, progress)?), footprint));
    }
    if let Some(count) = centres {
        return Ok((
            Box::new(LowRank::nystrom(problem, count, options.seed, engine, progress)?),
            footprint,
        ));
    }

    let dense = Dense::new(problem, engine, progress)?;
    let Some(lambda) = options.smallest_lambda.filter(|&lambda| !dense.resolves(lambda)) else {
        return Ok((Box::new(dense), footprint));
    };
    // Repeated rows, say, with next to no penalty: only dropping the null space gives a fit.
    if !options.fits(shape.low_rank(shape.rows)) {
        return Err(Error::Singular { lambda, floor: dense.safe_lambda() });
    }
    drop(dense);
    on(Skeleton::within(terms, points, &(0..shape.rows).collect::<Vec<_>>()))
}
