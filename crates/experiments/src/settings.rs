//! What a stage is asked to do. The program checks the values; a stage checks them against its data.

use std::collections::BTreeMap;
use std::sync::Arc;

use ridgebook_core::{Engine, Kernel, Lesson, Params, Progress};
pub use ridgebook_core::{Lambda, Loss, Select, SolverChoice, Transform};
use serde::{Deserialize, Serialize};

use crate::folds::FoldOutcome;
use crate::kind::Kind;

/// One stage, with everything that it inherits filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    pub kind: Kind,
    pub kernel: Kernel,
    /// Whether the config names it. If not, a sweep of a series takes the kernels in time.
    pub is_kernel_given: bool,
    pub sigma: Sigma,
    pub sigma_origin: Origin,
    pub lambda: Lambda,
    pub lambda_origin: Origin,
    pub loss: Loss,
    pub intercept: bool,
    pub standardize: bool,
    pub select: Select,
    pub solver: SolverChoice,
    /// The number of Nyström centres.
    pub centers: usize,
    pub threshold: Option<Threshold>,
    pub transform: Transform,
    pub query: Option<Query>,
    pub query_from: Option<Query>,
    /// Pairs of features whose effects are drawn together.
    pub interactions: Vec<[String; 2]>,
}

impl Stage {
    /// A stage of this kind on the defaults.
    pub fn new(kind: Kind) -> Self {
        let Params { kernel, lambda, loss, intercept, standardize, select, options, .. } =
            Params::default();
        Self {
            kind,
            kernel,
            is_kernel_given: false,
            sigma: Sigma::PerFeature,
            sigma_origin: Origin::Given,
            lambda,
            lambda_origin: Origin::Given,
            loss,
            intercept,
            standardize,
            select,
            solver: options.solver,
            centers: options.centres,
            threshold: None,
            transform: Transform::Auto,
            query: None,
            query_from: None,
            interactions: Vec::new(),
        }
    }

    /// A stage of this kind with the settings of `parent` and the values that it selected.
    pub fn building_on(kind: Kind, parent: &Self, selection: &Selection) -> Self {
        // Several targets offer all their values, and the same rule picks the same ones again.
        let mut lambdas = selection.lambdas.clone();
        lambdas.sort_by(f64::total_cmp);
        lambdas.dedup();
        let selected =
            if parent.select == Select::Test { Origin::TestRows } else { Origin::TrainingRows };
        let mut stage = Self { kind, ..parent.clone() };
        if let Some(sigma) = &selection.sigma {
            stage.sigma = Sigma::Fixed(sigma.clone());
            stage.sigma_origin = match parent.sigma {
                Sigma::Fixed(_) => parent.sigma_origin,
                Sigma::Candidates(_) => selected,
                Sigma::Shared | Sigma::PerFeature => Origin::TrainingRows,
            };
        }
        // What `shrink` shows is the path itself.
        if kind != Kind::Shrink && !lambdas.is_empty() {
            stage.lambda = Lambda::Values(lambdas);
            if !matches!(&parent.lambda, Lambda::Values(values) if values.len() == 1) {
                stage.lambda_origin = selected;
            }
        }
        stage
    }
}

/// When a row is called positive, in place of its likelier class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    /// From this probability up.
    Probability(f64),
    /// From the probability that finds this share of the positive rows, when they are left out.
    Sensitivity(f64),
}

/// The bandwidth, or how to find it, with features given by their names.
pub type Sigma = ridgebook_core::Sigma<Bandwidths>;

/// The values that a kernel stage chose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Absent for the linear kernel.
    pub sigma: Option<Bandwidths>,
    /// One for each target. A series passes on none.
    pub lambdas: Vec<f64>,
}

/// Bandwidths, in the units of the features as the kernel sees them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bandwidths {
    Shared(f64),
    ByColumn(BTreeMap<String, f64>),
}

/// What a search found. Another machine's would end elsewhere, so it is kept with the snapshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Pin {
    Bandwidths(Bandwidths),
    Lesson(Arc<Lesson>),
}

impl Pin {
    pub fn bandwidths(&self) -> Option<&Bandwidths> {
        if let Self::Bandwidths(bandwidths) = self { Some(bandwidths) } else { None }
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        if let Self::Lesson(lesson) = self { Some(lesson) } else { None }
    }
}

/// Where a stage's σ or λ comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The config, which may also leave the choice to this stage.
    Given,
    /// An earlier stage chose it on the training rows.
    TrainingRows,
    /// An earlier stage chose it on the test rows.
    TestRows,
}

/// `steps` values from `from` to `to` at equal ratios, both ends exact.
pub fn geometric(from: f64, to: f64, steps: usize) -> Vec<f64> {
    let decades = to.log10() - from.log10();
    (0..steps)
        .map(|step| match step {
            0 => from,
            _ if step + 1 == steps => to,
            _ => 10f64.powf(from.log10() + decades * step as f64 / (steps - 1) as f64),
        })
        .collect()
}

/// A point in the data's own units, each cell spelt as in a data file.
#[derive(Debug, Clone, PartialEq)]
pub enum Query {
    /// One cell for each feature, in the file's order.
    InOrder(Vec<String>),
    /// Cells by column; the other features take their typical values.
    ByColumn(BTreeMap<String, String>),
}

/// What a run gives every stage.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub seed: u64,
    /// The memory budget in bytes, for the whole process.
    pub memory: u64,
    /// Hears about the most of that which the stage will take, and may wait until it is free.
    pub reserve: &'a (dyn Fn(u64) + Sync),
    pub figures: bool,
    pub diagnostics: bool,
    pub engine: Engine,
    /// What an accepted search found, which stands in for a new one.
    pub pinned: Option<&'a Pin>,
    /// Under cross-validation, what the stage predicted in each fold.
    pub folds: &'a [FoldOutcome],
    pub progress: &'a dyn Progress,
}
