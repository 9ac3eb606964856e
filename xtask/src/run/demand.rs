//! The threads and the memory to ask a scheduler for.

use super::Runner;
use crate::config::{StageConfig, Task, Variant};

/// The program with its figures and its allocator's slack.
const BASE_BYTES: u64 = 192 << 20;
/// What a stage's own job holds of each fit that it puts together, beside the predictions.
const GATHERED_BYTES: u64 = 1 << 20;
/// A fit gets a thread for each so many rows. A smaller one gains little from a second.
const ROWS_PER_THREAD: u64 = 1_000;
const MOST_THREADS: u64 = 8;

#[derive(Clone, Copy)]
pub struct Demand {
    pub threads: usize,
    pub bytes: u64,
}

impl Runner<'_> {
    /// What a variant takes, and each of its folds. It has room to spare, but never passes `memory`.
    pub fn demand_of_fit(&self, stage: &StageConfig, variant: &Variant) -> Demand {
        let memory = self.study.config.options.memory;
        // The job will say what is wrong with its data.
        let Some((rows, data)) = self.datasets.extent(&variant.dataset) else {
            return Demand { threads: 1, bytes: memory };
        };
        let threads = (rows / ROWS_PER_THREAD).clamp(1, MOST_THREADS) as usize;
        let threads = threads.min(rayon::current_num_threads());
        let at_once = if stage.task == Task::LearningCurve { threads as u64 } else { 1 };
        // A dense fit holds two square matrices, and a search for its bandwidths a few more.
        let fit = rows.saturating_mul(8 * (6 * rows + 2048)).saturating_add(8 * data);
        Demand {
            threads,
            bytes: fit.saturating_mul(at_once).saturating_add(BASE_BYTES).min(memory),
        }
    }

    /// What a stage's own job takes.
    pub fn demand_of_stage(&self, stage: &StageConfig) -> Demand {
        let config = &self.study.config;
        let memory = config.options.memory;
        match (&stage.command, &stage.variants[..]) {
            (Some(own), _) => Demand { threads: own.threads, bytes: own.memory.unwrap_or(memory) },
            (None, [only]) => self.demand_of_fit(stage, only),
            _ => {
                let held = |variant: &Variant| {
                    self.datasets
                        .extent(&variant.dataset)
                        .map_or(memory, |(_, data)| GATHERED_BYTES + 2 * data)
                };
                let bytes = config.fits_of(stage).map(held).fold(BASE_BYTES, u64::saturating_add);
                Demand { threads: 1, bytes: bytes.min(memory) }
            }
        }
    }
}
