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
    /// Low-rank where that is exact and cheaper, else dense if it fits in memory, else Nyström.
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
    /// The memory budget in bytes.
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

impl Options {
    /// The most memory that a factorisation takes, for `x` and `y` of these shapes.
    pub(crate) fn memory_needed(
        &self,
        linear: bool,
        rows: usize,
        width: usize,
        targets: usize,
    ) -> u64 {
        let dense = Dense::bytes(rows, targets);
        match self.solver {
            _ if linear => LowRank::bytes(rows, width + targets, targets),
            SolverChoice::Auto if dense <= self.memory => dense,
            SolverChoice::Exact => dense,
            _ => LowRank::bytes(rows, self.centres.min(rows), targets),
        }
    }

    fn afford(&self, needed: u64) -> Result<(), Error> {
        if needed <= self.memory { Ok(()) } else { Err(Error::Memory { needed }) }
    }

    /// The largest rank that is cheaper than the dense solver and fits the budget.
    fn max_exact_rank(&self, rows: usize, targets: usize) -> usize {
        let fits = |rank: usize| {
            let pool = Skeleton::largest_pool(rank).min(rows) as u64;
            LowRank::bytes(rows, rank, targets).max(8 * pool * (pool + rank as u64)) <= self.memory
        };
        (0..=(rows / 5).min(2048)).rev().find(|&rank| fits(rank)).unwrap_or(0)
    }
}

pub(crate) fn factorise(
    problem: &Weighted,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Box<dyn Solve>, Error> {
    let (rows, targets) = problem.targets.shape();
    let (terms, points, engine) = (&problem.kernel.terms, &problem.points, options.engine);
    let needed = options.memory_needed(terms.is_linear(), rows, points.width(), targets);
    if terms.is_linear() {
        options.afford(needed)?;
        return Ok(Box::new(LowRank::linear(problem, engine, progress)?));
    }

    let exact = options.solver != SolverChoice::Nystrom;
    let dense_fits = Dense::bytes(rows, targets) <= options.memory;
    if exact && (rows > ALWAYS_DENSE || !dense_fits) {
        let task = Task::new(progress, "looking for a low rank", Skeleton::ROUNDS);
        let max_rank = options.max_exact_rank(rows, targets);
        if let Some(skeleton) = Skeleton::exact(terms, points, max_rank, !dense_fits, &task)? {
            return Ok(Box::new(LowRank::on(problem, skeleton, engine, progress)?));
        }
    }
    options.afford(needed)?;
    if !(exact && dense_fits) {
        let Options { centres, seed, .. } = *options;
        return Ok(Box::new(LowRank::nystrom(problem, centres, seed, engine, progress)?));
    }

    let dense = Dense::new(problem, engine, progress)?;
    let Some(lambda) = options.smallest_lambda.filter(|&lambda| !dense.resolves(lambda)) else {
        return Ok(Box::new(dense));
    };
    // Repeated rows, say, with next to no penalty: only dropping the null space gives a fit.
    let singular = Error::Singular { lambda, floor: dense.safe_lambda() };
    drop(dense);
    options.afford(LowRank::bytes(rows, rows, targets)).or(Err(singular))?;
    let skeleton = Skeleton::within(terms, points, &(0..rows).collect::<Vec<_>>());
    Ok(Box::new(LowRank::on(problem, skeleton, engine, progress)?))
}
