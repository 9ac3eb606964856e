//! Computes stages, job by job. With a cache it keeps each job's results, and reuses them.

mod budget;
mod command;
mod curve;
mod datasets;
mod demand;
mod fit;
mod gather;
mod outputs;
mod parts;
mod schedule;
mod stage_run;
mod workers;

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::Result;
use ridgebook_experiments::Engine;

pub use budget::Budget;
use datasets::Datasets;
pub use outputs::{ReportPart, fit_folder, model_file, parts_file};
use schedule::side_by_side;
pub use stage_run::StageRun;
use workers::Workers;

use crate::cache::Cache;
use crate::config::StageConfig;
use crate::results::Results;
use crate::snapshot::{Snapshot, Store};
use crate::study::Study;
use crate::terminal::progress::Display;

pub struct Runner<'a> {
    study: &'a Study,
    engine: Engine,
    cache: Option<&'a Cache<'a>>,
    datasets: Datasets<'a>,
    budget: Budget,
    workers: Workers,
    display: Display,
    /// Without a cache, the files that later jobs read are kept here.
    shelf: Mutex<BTreeMap<String, Vec<u8>>>,
}

impl<'a> Runner<'a> {
    /// A runner for the `planned` stages. Without a `cache` it draws and writes nothing.
    pub fn new(
        study: &'a Study,
        planned: &[usize],
        engine: Engine,
        cache: Option<&'a Cache<'a>>,
    ) -> Self {
        let datasets = Datasets::new(study, planned, cache);
        Self {
            study,
            engine,
            cache,
            // How much data takes is known only once it is loaded, so large files take turns.
            workers: Workers::new(if datasets.are_large() {
                1
            } else {
                rayon::current_num_threads()
            }),
            datasets,
            budget: Budget::new(study.config.options.memory),
            display: Display::default(),
            shelf: Mutex::default(),
        }
    }

    /// Does `work` for each of the `planned` stages, as [`side_by_side`] does, and then frees the
    /// data that no later stage needs.
    pub fn each<T: Send + Sync>(
        &self,
        planned: &[usize],
        work: impl Fn(&StageConfig, &BTreeMap<usize, &T>) -> T + Sync,
    ) -> Vec<Option<T>> {
        side_by_side(&self.study.config, planned, &self.workers, |stage, upstream| {
            let done = work(stage, upstream);
            self.datasets.release(stage);
            done
        })
    }

    /// Does `work` for each item, where each first makes a copy of so many bytes of data. A job
    /// reserves memory only once it has its data, so large copies take turns.
    fn map_copying<I: Sync, T: Send + Sync>(
        &self,
        items: &[I],
        bytes: u64,
        work: impl Fn(&I) -> T + Sync,
    ) -> Vec<T> {
        /// The copies that wait for memory may take one part of it in this many.
        const PARTS: u64 = 8;
        match PARTS * bytes * rayon::current_num_threads() as u64 > self.study.config.options.memory
        {
            true => items.iter().map(work).collect(),
            false => self.workers.map(items, work),
        }
    }

    fn draws_figures(&self) -> bool {
        self.study.config.options.figures && self.cache.is_some()
    }
}

/// The snapshots that the `chosen` stages give now, at their pins and without the cache.
pub fn recompute(
    study: &Study,
    chosen: &[usize],
    engine: Engine,
) -> Vec<(usize, Result<Snapshot>)> {
    let planned = study.config.with_ancestors(chosen);
    let runner = Runner::new(study, &planned, engine, None);
    let ended = runner.each(&planned, |stage, upstream: &BTreeMap<_, &Result<Results>>| {
        let results = upstream.iter().map(|(&index, ended)| (index, ended.as_ref().ok()));
        let run = StageRun::new(&runner, stage, results, Store(&study.snapshots).pins(stage));
        Ok(run.stage("to verify it")?.results)
    });
    let wanted = |(index, ended): (usize, Option<Result<Results>>)| {
        let settings = &study.config.stages[index].settings;
        let snapshot = ended?.map(|results| Snapshot::new(&results, settings));
        (chosen.contains(&index) || snapshot.is_err()).then_some((index, snapshot))
    };
    ended.into_iter().enumerate().filter_map(wanted).collect()
}
