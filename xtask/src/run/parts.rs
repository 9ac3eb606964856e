//! The variants and folds of a stage, taken one by one.

use anyhow::{Context, Result, ensure};
use ridgebook_data::{Fold, TestSet};

use super::{Runner, StageRun};
use crate::cache::{Reason, Record, State};
use crate::config::{StageConfig, Variant};
use crate::job::Job;
use crate::results::{FoldResults, Results};
use crate::snapshot::Store;

impl Runner<'_> {
    /// The jobs that a stale stage still needs, each after those that it takes results from.
    pub fn stale_jobs<'s>(&self, stage: &'s StageConfig, states: &[State]) -> Result<Vec<Job<'s>>> {
        let config = &self.study.config;
        let upstream = config.upstream(stage).into_iter().map(|at| (at, states[at].results()));
        let run = StageRun::new(self, stage, upstream, Store(&self.study.snapshots).pins(stage));
        let of_variant = |variant: &'s Variant| {
            let (own, mut jobs) = (Job::of_variant(stage, variant), Vec::new());
            // While a stage that it needs is stale, a job is not known to hold.
            let is_ready = run.check_needs(own).is_ok();
            let is_stale = |job: Job| if is_ready { run.is_stale(job) } else { Ok(true) };
            // Data that is yet to be written may have any folds of the user's own.
            let dataset = &config.datasets[&variant.dataset];
            let is_unknown = matches!(dataset.spec.test, TestSet::Column(_))
                && dataset.makers.iter().any(|&at| states[at].current().is_none());
            if own.is_stage() || is_stale(own)? {
                for fold in if is_unknown { Vec::new() } else { run.folds_of(variant)? } {
                    jobs.extend(is_stale(own.in_fold(fold))?.then_some(own.in_fold(fold)));
                }
                jobs.extend((!own.is_stage()).then_some(own));
            }
            Ok(jobs)
        };
        let parts =
            self.workers.map(&Vec::from_iter(&stage.variants), |variant| of_variant(variant));
        let mut jobs = parts.into_iter().collect::<Result<Vec<_>>>()?.concat();
        jobs.push(Job::of_stage(stage));
        Ok(jobs)
    }
}

impl StageRun<'_> {
    /// Runs one variant or one fold unless it is current, and says whether it did. A `flag` makes it
    /// run in any case.
    pub fn part(&mut self, job: Job, flag: Option<&'static str>) -> Result<bool> {
        self.check_needs(job)?;
        self.reuses = flag.is_none();
        if let Some((variant, fold)) = job.variant.zip(job.fold) {
            let (own, folds) = (Job { fold: None, ..job }, self.folds_of(variant)?);
            ensure!(
                folds.contains(&fold),
                "there is no job `{job}`; {}",
                match folds.last() {
                    Some(&last) => format!(
                        "the folds go from `{}` to `{}`",
                        own.in_fold(folds[0]),
                        own.in_fold(last)
                    ),
                    None => format!("{own} has no folds"),
                }
            );
        }
        if !self.is_stale(job)? {
            return Ok(false);
        }
        let why = flag.map(|flag| Reason::Asked(flag).to_string());
        let why = why.as_deref().unwrap_or("the cache has no current result");
        let progress = self.runner.display.start(&job.to_string(), why);
        self.guarded(|| match job.variant.filter(|_| job.fold.is_some()) {
            Some(variant) => {
                self.fold(job, &*self.runner.datasets.of(variant)?, &progress).map(drop)
            }
            None => self.fit(job, &progress).map(drop),
        })?;
        Ok(true)
    }

    /// The record of a variant that [`part`](Self::part) has brought up to date.
    pub fn variant(&mut self, job: Job) -> Result<Record> {
        self.reuses = true;
        self.reusable(job)?.with_context(|| format!("{job} changed while it ran; run it again"))
    }

    /// A command deals with all its folds in one job.
    fn folds_of(&self, variant: &Variant) -> Result<Vec<Fold>> {
        match self.config.command {
            Some(_) => Ok(Vec::new()),
            None => self.runner.datasets.folds_of(variant),
        }
    }

    fn is_stale(&self, job: Job) -> Result<bool> {
        Ok(match job.fold {
            Some(_) => self.reusable::<FoldResults>(job)?.is_none(),
            None => self.reusable::<Results>(job)?.is_none(),
        })
    }
}
