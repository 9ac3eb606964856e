//! Which members are learnt, for how long, and how they are solved. It follows from the table's
//! shape and the memory budget, never from the machine.

use super::additive::CELLS;
use super::batches::POOL;
use super::parameters::Design;
use super::response::Scale;
use crate::error::Error;
use crate::kernel::Kernel;
use crate::tune::Rule;

/// How a member finds its map.
#[derive(Debug, Clone, Copy)]
pub(super) enum Teacher {
    /// The bandwidth search of [`KernelRidge`](crate::KernelRidge), which converges furthest on few
    /// smooth rows without noise.
    Search,
    Descent {
        designs: &'static [Design],
        rule: Rule,
    },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Recipe {
    pub teacher: Teacher,
    /// The strongest scale that it takes for a skewed target.
    pub scale: Scale,
}

const fn design(kernel: Kernel, ranks: f64, least_freedom: f64) -> Design {
    Design { kernel, ranks, least_freedom }
}

const SMOOTH: Design = design(Kernel::Matern52, 0.0, 0.0);
const FREE: Design = design(Kernel::Matern52, 0.0, 0.8);
const MIDDLING: Design = design(Kernel::Matern32, 0.5, 0.0);
const ROUGH: Design = design(Kernel::Matern12, 0.5, 0.0);
const STEPS: Design = design(Kernel::CityMatern, 0.5, 0.0);

/// A table with fewer rows is small, and one with fewer groups has none to spare.
pub(super) const FEW: usize = 2000;
/// The most rows that are fitted exactly.
const EXACT: usize = 4000;
/// Beyond this, solving takes far longer than learning.
const MANY: usize = 100_000;

/// The rows of a leaf and about it, and the centres beneath all leaves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sizes {
    pub inner: usize,
    pub halo: usize,
    pub centres: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub rows: usize,
    pub steps: usize,
    pub batch: usize,
    pub sizes: Sizes,
    /// The most leaves or descents that the budget holds at once.
    pub workers: usize,
    /// About the most memory that is put to use.
    pub bytes: u64,
}

/// The sizes on which memory depends.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extent {
    pub rows: usize,
    pub width: usize,
    pub outputs: usize,
    pub classes: bool,
}

impl Plan {
    pub fn new(extent: Extent, memory: u64) -> Result<Self, Error> {
        let rows = extent.rows;
        let (steps, batch, leaves) = match rows {
            ..FEW => (60, 448, Sizes { inner: 800, halo: 700, centres: 400 }),
            FEW..MANY => (110, 448, Sizes { inner: 800, halo: 700, centres: 400 }),
            _ => (400, 640, Sizes { inner: 450, halo: 350, centres: 700 }),
        };
        let exact = Sizes { inner: rows, halo: 0, centres: 0 };
        let candidates = [(rows <= EXACT, exact), (rows > FEW, leaves)];
        let mut needed = u64::MAX;
        for (_, sizes) in candidates.into_iter().filter(|&(suits, _)| suits) {
            let (fixed, per_worker) = extent.footprint(sizes, batch.min(rows));
            needed = needed.min(fixed + per_worker);
            if let Some(workers @ 1..) = memory.checked_sub(fixed).map(|rest| rest / per_worker) {
                let workers = workers.min(rayon::current_num_threads() as u64);
                let bytes = fixed + workers * per_worker;
                return Ok(Self { rows, steps, batch, sizes, workers: workers as usize, bytes });
            }
        }
        Err(Error::Memory { needed })
    }

    /// The members differ in smoothness, in their rule and in the target's scale, so that they err apart.
    pub fn recipes(self, mostly_grouped: bool) -> Vec<Recipe> {
        let descent = |designs: &'static [Design], likelihood: bool, scale: Scale| {
            let rule = if likelihood && !mostly_grouped { Rule::Likelihood } else { Rule::HeldOut };
            Recipe { teacher: Teacher::Descent { designs, rule }, scale }
        };
        let (is_small, is_large) = (self.rows < FEW, self.rows >= MANY);
        let mut recipes = vec![
            descent(&[SMOOTH, STEPS], true, Scale::Log),
            descent(&[MIDDLING, STEPS], false, Scale::Root),
        ];
        if !is_large {
            recipes.extend([
                descent(&[FREE], is_small, Scale::Plain),
                descent(&[ROUGH], false, Scale::Root),
                descent(&[STEPS], is_small, Scale::Plain),
            ]);
        }
        recipes
            .extend(is_small.then_some(Recipe { teacher: Teacher::Search, scale: Scale::Plain }));
        recipes
    }
}

impl Extent {
    /// The bytes that a fit takes in any case, and those of each worker.
    fn footprint(self, Sizes { inner, halo, centres }: Sizes, batch: usize) -> (u64, u64) {
        let Self { rows, width, outputs, classes } = self;
        let (leaf, members) = (inner + halo, if rows < MANY { 6 } else { 2 });
        // Every member keeps its mapped rows and, twice while it is saved, its leaves.
        let per_member = 2 * width + 2 * (leaf + centres).div_ceil(inner) * (1 + outputs);
        let by_row = rows * (2 * width + 16 + 6 * outputs + members * per_member)
            + 3 * (26 * rows * width).min(CELLS) * usize::from(classes);
        let solve = leaf * (leaf + 3 * centres + 4 * width) + (inner / 3).pow(2);
        let descent = batch * (4 * batch + 12 * width) + 4 * width * rows.min(POOL);
        let search = if rows < FEW { 5 * rows.min(super::search::ROWS).pow(2) } else { 0 };
        let (shared, own) = if halo == 0 { (solve, 0) } else { (20 * centres * centres, solve) };
        (8 * (by_row + shared) as u64 + (24 << 20), 8 * own.max(descent).max(search) as u64)
    }
}
