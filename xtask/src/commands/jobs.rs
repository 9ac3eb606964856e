//! `jobs` and `run`: the stale units of work, and one of them in a process of its own.

use anyhow::Result;
use ridgebook_experiments::Engine;

use super::Exit;
use super::reproduce::{Request, refresh};
use super::review::report_errors;
use crate::cache::Cache;
use crate::job::Job;
use crate::run::{Runner, StageRun};
use crate::snapshot::Store;
use crate::storage::lock::Lock;
use crate::study::Study;
use crate::terminal::{say, tell};

#[derive(clap::Args)]
pub struct Jobs {
    /// The stages to list, with those that they build on [default: all]
    #[arg(value_name = "STAGE")]
    stages: Vec<String>,
}

#[derive(clap::Args)]
pub struct Run {
    /// STAGE or STAGE.VARIANT, and for one of its folds @REPEAT.FOLD after that
    job: String,
}

impl Jobs {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let planned = study.config.with_ancestors(&study.choose(&self.stages)?);
        let _lock = Lock::to_read(&study.cache())?;
        let cache = Cache::open(study)?;
        let (states, runner) =
            (cache.states()?, Runner::new(study, &planned, Engine::Faer, Some(&cache)));
        for index in planned.into_iter().filter(|&index| states[index].current().is_none()) {
            let stage = &study.config.stages[index];
            let upstream =
                study.config.upstream(stage).into_iter().map(|at| (at, states[at].results()));
            // While a stage that it builds on is stale, none of its jobs is known to hold.
            let run =
                StageRun::new(&runner, stage, upstream, Store(&study.snapshots).pins(stage)).ok();
            for job in runner.stale_jobs(stage, run.as_ref())? {
                say!("{job}");
            }
        }
        Ok(Exit::Matches)
    }
}

impl Run {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let (index, job) = Job::named(&study.config, &self.job)?;
        let _lock = Lock::to_share(&study.cache())?;
        let cache = Cache::open(study)?;
        let stages = if job.is_stage() { vec![index] } else { job.stage.sources().collect() };
        let ended = refresh(Request::default(), study, &cache, &stages)?;
        let failed = report_errors(ended.iter().flatten().filter_map(|ended| ended.error.as_ref()));
        if failed != Exit::Matches {
            return Ok(failed);
        }
        let has_run = match &ended[index] {
            Some(stage) => stage.ran,
            None => {
                let runner = Runner::new(study, &[index], Engine::Faer, Some(&cache));
                let upstream = ended
                    .iter()
                    .enumerate()
                    .filter_map(|(at, ended)| Some((at, ended.as_ref()?.state.results())));
                StageRun::new(
                    &runner,
                    job.stage,
                    upstream,
                    Store(&study.snapshots).pins(job.stage),
                )?
                .part(job)?
            }
        };
        if !has_run {
            tell!("{job} is up to date");
        }
        Ok(Exit::Matches)
    }
}
