//! The variants and folds of a stage, taken one by one.

use anyhow::{Result, ensure};

use super::{Runner, StageRun};
use crate::config::StageConfig;
use crate::job::Job;
use crate::results::{FoldResults, Results};

impl Runner<'_> {
    /// The jobs that a stale stage still needs, each after those that it takes results from. `run`
    /// tells which are in the cache.
    pub fn stale_jobs<'s>(
        &self,
        stage: &'s StageConfig,
        run: Option<&StageRun>,
    ) -> Result<Vec<Job<'s>>> {
        let is_stale = |job: Job| run.map_or(Ok(true), |run| run.is_stale(job));
        let mut jobs = Vec::new();
        for variant in &stage.variants {
            let own = Job::of_variant(stage, variant);
            if own.is_stage() || is_stale(own)? {
                for fold in self.datasets.folds_of(variant)? {
                    jobs.extend(is_stale(own.in_fold(fold))?.then_some(own.in_fold(fold)));
                }
                jobs.extend((!own.is_stage()).then_some(own));
            }
        }
        jobs.push(Job::of_stage(stage));
        Ok(jobs)
    }
}

impl StageRun<'_> {
    /// Runs one variant or one fold unless it is current, and says whether it did.
    pub fn part(&self, job: Job) -> Result<bool> {
        if let Some((variant, fold)) = job.variant.zip(job.fold) {
            let (own, folds) = (Job { fold: None, ..job }, self.runner.datasets.folds_of(variant)?);
            ensure!(
                folds.contains(&fold),
                "there is no job `{job}`; {}",
                match folds.last() {
                    Some(&last) => format!(
                        "the folds go from `{}` to `{}`",
                        own.in_fold(folds[0]),
                        own.in_fold(last)
                    ),
                    None => format!("the data set of {own} has no folds"),
                }
            );
        }
        if !self.is_stale(job)? {
            return Ok(false);
        }
        let progress =
            self.runner.display.start(&job.to_string(), "the cache has no current result");
        self.guarded(|| match job.variant.filter(|_| job.fold.is_some()) {
            Some(variant) => {
                self.fold(job, &*self.runner.datasets.of(variant)?, &progress).map(drop)
            }
            None => self.fit(job, &progress).map(drop),
        })?;
        Ok(true)
    }

    fn is_stale(&self, job: Job) -> Result<bool> {
        Ok(match job.fold {
            Some(_) => self.reusable::<FoldResults>(job)?.is_none(),
            None => self.reusable::<Results>(job)?.is_none(),
        })
    }
}
