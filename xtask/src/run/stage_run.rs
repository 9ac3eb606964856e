//! What all the jobs of one stage share: its settings, its pins and the stages that it builds on.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow, bail};
use ridgebook_experiments::settings::Stage;
use ridgebook_experiments::{Progress, StageError, Unseen};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Runner;
use super::outputs::unseen_file;
use crate::cache::{BuiltOn, Products, Record};
use crate::config::{StageConfig, Task, Variant};
use crate::job::Job;
use crate::results::Results;
use crate::snapshot::Pins;
use crate::storage::read_if_present;

pub struct StageRun<'a> {
    pub(super) runner: &'a Runner<'a>,
    pub(super) config: &'a StageConfig,
    /// By position in the config.
    pub(super) upstream: BTreeMap<usize, &'a Results>,
    pub(super) pins: Pins,
    built_on: BuiltOn,
    /// Whether a variant or a fold that is current in the cache is taken from there.
    pub reuses: bool,
}

impl<'a> StageRun<'a> {
    /// `upstream` has the results of the stages that this one builds on, unless they failed.
    pub fn new(
        runner: &'a Runner<'a>,
        config: &'a StageConfig,
        upstream: impl Iterator<Item = (usize, Option<&'a Results>)>,
        pins: Pins,
    ) -> Self {
        let upstream: BTreeMap<_, _> =
            upstream.filter_map(|(at, done)| Some((at, done?))).collect();
        let fingerprint = |index: usize| {
            Some((
                runner.study.config.stages[index].name.clone(),
                upstream.get(&index)?.fingerprint(),
            ))
        };
        let built_on = config.sources().filter_map(fingerprint).collect();
        Self { runner, config, upstream, pins, built_on, reuses: true }
    }

    /// Fails unless every stage that the job needs has its results.
    pub(super) fn check_needs(&self, job: Job) -> Result<()> {
        let config = &self.runner.study.config;
        match job.needs(config).into_iter().find(|index| !self.upstream.contains_key(index)) {
            Some(index) => bail!("{job} builds on {}, which failed", config.stages[index].name),
            None => Ok(()),
        }
    }

    /// Runs the stage, and says `why`.
    pub fn stage(&self, why: &str) -> Result<Record> {
        let job = Job::of_stage(self.config);
        self.check_needs(job)?;
        let progress = self.runner.display.start(&self.config.name, why);
        self.guarded(|| match (self.config.task, &self.config.command) {
            (_, Some(command)) => self.command(command, &progress),
            (Task::Fit(_), _) if job.variant.is_some() => self.fit(job, &progress),
            (Task::Fit(_), _) => self.gather(&progress),
            (Task::LearningCurve, _) => self.learning_curve(&progress),
            _ => self.compare(),
        })
    }

    /// A panic becomes this stage's error. Otherwise the stages that build on it would wait for ever.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            Err(anyhow!("{} stopped on a fault in ridgebook; please report it", self.config.name))
        })
    }

    /// The record of each of some variants or folds: from the cache, or else as `make` gives it.
    /// Each copies so many bytes of data.
    pub(super) fn reuse_or<T: DeserializeOwned + AsRef<Pins> + Send + Sync>(
        &self,
        jobs: &[Job],
        copied: u64,
        progress: &dyn Progress,
        make: impl Fn(Job, &dyn Progress) -> Result<Record<T>> + Sync,
    ) -> Result<Vec<Record<T>>> {
        let Runner { workers, display, .. } = self.runner;
        let noun = if jobs.iter().any(|job| job.fold.is_some()) { "folds" } else { "variants" };
        let cached: Vec<_> =
            workers.map(jobs, |&job| self.reusable(job)).into_iter().collect::<Result<_>>()?;
        let stale: Vec<Job> = jobs
            .iter()
            .zip(&cached)
            .filter(|(_, own)| own.is_none())
            .map(|(&job, _)| job)
            .collect();
        if let Some(job) = jobs.first().filter(|_| stale.len() < jobs.len()) {
            let owner = job.fold.map_or(Job::of_stage(self.config), |_| Job { fold: None, ..*job });
            display.tell(&format!(
                "{owner}: {} of {} {noun} are cached",
                jobs.len() - stale.len(),
                jobs.len()
            ));
        }
        let done = AtomicUsize::new(0);
        let made = self.runner.map_copying(&stale, copied, |&job| {
            let record = make(job, &display.track(&job.to_string()));
            progress.advance(noun, done.fetch_add(1, Relaxed) + 1, stale.len());
            record
        });
        let mut made = made.into_iter();
        cached.into_iter().filter_map(|record| record.map(Ok).or_else(|| made.next())).collect()
    }

    pub(super) fn reusable<T: DeserializeOwned + AsRef<Pins>>(
        &self,
        job: Job,
    ) -> Result<Option<Record<T>>> {
        match self.runner.cache.filter(|_| self.reuses) {
            Some(cache) => cache.reusable(job, &self.built_on, &self.pins),
            None => Ok(None),
        }
    }

    /// Keeps a job's results and files.
    pub(super) fn keep<T: Serialize>(
        &self,
        job: Job,
        results: T,
        products: Products,
    ) -> Result<Record<T>> {
        if let Some(cache) = self.runner.cache {
            return cache.store(job, self.built_on.clone(), results, products);
        }
        self.runner.shelf.lock().unwrap_or_else(PoisonError::into_inner).extend(products.files);
        Ok(Record::unstored(results))
    }

    /// The held-out predictions that a finished job has kept, if it has any.
    pub(super) fn unseen(&self, job: Job) -> Result<Option<Unseen>> {
        let (name, runner) = (unseen_file(job), self.runner);
        let bytes = match runner.cache {
            Some(_) => read_if_present(&runner.study.out.join(name))?,
            None => runner.shelf.lock().unwrap_or_else(PoisonError::into_inner).get(&name).cloned(),
        };
        Ok(bytes.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    /// A variant's settings, with what its ancestors selected on all rows or else in one `fold`.
    pub(super) fn settings(&self, variant: &Variant, fold: Option<usize>) -> Result<Stage> {
        self.settings_of(self.config, variant, fold)
    }

    fn settings_of(
        &self,
        stage: &StageConfig,
        variant: &Variant,
        fold: Option<usize>,
    ) -> Result<Stage> {
        let inherited = |index: usize| {
            let parent = &self.runner.study.config.stages[index];
            self.settings_of(parent, &parent.variants[0], fold)
        };
        let nothing = || anyhow!("{} has no model to build on", stage.name);
        let base = match (stage.task, stage.parent) {
            (Task::Fit(kind), None) => Stage::new(kind),
            (Task::Fit(kind), Some(index)) => {
                let selection = self.upstream[&index].selection(fold).ok_or_else(nothing)?;
                Stage::building_on(kind, &inherited(index)?, selection)
            }
            // A learning curve selects everything again.
            (_, parent) => inherited(parent.ok_or_else(nothing)?)?,
        };
        Ok(stage.over(base, variant))
    }

    /// The error, shown at the line of the config that caused it.
    pub(super) fn locate(&self, job: Job, error: &StageError) -> anyhow::Error {
        let (config, stage) = (&self.runner.study.config, self.config);
        let key = error.config_key().unwrap_or_default();
        let ancestors = stage.parent.into_iter().flat_map(|parent| config.lineage(parent));
        let mut places = [&stage.place]
            .into_iter()
            .chain(ancestors.map(|index| &config.stages[index].place))
            .chain(job.variant.map(|variant| &config.datasets[&variant.dataset].place));
        let place = places.find(|place| place.has(key)).unwrap_or(&stage.place);
        let fold = job.fold.map(|fold| format!(", in fold {}", fold.index + 1)).unwrap_or_default();
        config
            .source
            .error_at(place.of(key), format!("stage {}{fold}: {error}", Job { fold: None, ..job }))
    }
}
