//! `jobs` and `run`: the stale units of work, and one of them in a process of its own.

use anyhow::Result;
use ridgebook_experiments::Engine;
use serde::Serialize;

use super::Exit;
use super::reproduce::{Request, refresh};
use super::review::report_errors;
use crate::cache::{Cache, State};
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
    /// Write JSON, with the jobs that each one needs, its threads and its memory
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Run {
    /// STAGE or STAGE.VARIANT, and for one of its folds @REPEAT.FOLD after that
    job: String,
}

#[derive(Serialize)]
struct Described<'a> {
    stage: &'a str,
    /// The stale jobs that must end first.
    needs: Vec<String>,
    threads: usize,
    memory_mb: u64,
    /// Whether a stale stage writes its data, so that it may turn out to be current.
    provisional: bool,
}

impl Jobs {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let config = &study.config;
        let planned = config.with_ancestors(&study.choose(&self.stages)?);
        let _lock = Lock::to_read(&study.cache())?;
        let cache = Cache::open(study)?;
        let (states, runner) =
            (cache.states_of(&planned)?, Runner::new(study, &planned, Engine::Faer, Some(&cache)));
        let mut described = serde_json::Map::new();
        for index in planned {
            let stage = &config.stages[index];
            if states[index].current().is_none() {
                let jobs = runner.stale_jobs(stage, &states)?;
                if self.json {
                    for (job, about) in jobs.iter().zip(describe(&jobs, study, &runner, &states)) {
                        described.insert(job.to_string(), serde_json::to_value(about)?);
                    }
                } else {
                    jobs.iter().for_each(|job| say!("{job}"));
                }
            }
        }
        if self.json {
            say!("{}", serde_json::Value::from(described));
        }
        Ok(Exit::Matches)
    }
}

/// The `jobs` are those of one stage, where each follows right after its own folds or variants.
fn describe<'a>(
    jobs: &[Job<'a>],
    study: &Study,
    runner: &Runner,
    states: &[State],
) -> Vec<Described<'a>> {
    let config = &study.config;
    let is_stale = |&at: &usize| states[at].current().is_none();
    let (mut folds, mut variants) = (Vec::new(), Vec::new());
    let describe = |&job: &Job<'a>| {
        let stages = job.needs(config).into_iter().filter(is_stale);
        let mut needs: Vec<_> = stages.map(|at| config.stages[at].name.clone()).collect();
        if job.fold.is_some() {
            folds.push(job.to_string());
        } else {
            needs.append(&mut folds);
            match job.is_stage() {
                true => needs.append(&mut variants),
                false => variants.push(job.to_string()),
            }
        }
        let demand = match job.variant.filter(|_| !job.is_stage()) {
            Some(variant) => runner.demand_of_fit(job.stage, variant),
            None => runner.demand_of_stage(job.stage),
        };
        Described {
            stage: &job.stage.name,
            needs,
            threads: demand.threads,
            memory_mb: demand.bytes.div_ceil(1_000_000),
            provisional: job.makers(config).iter().any(is_stale),
        }
    };
    jobs.iter().map(describe).collect()
}

impl Run {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let (index, job) = Job::named(&study.config, &self.job)?;
        let _lock = Lock::to_share(&study.cache())?;
        let cache = Cache::open(study)?;
        let stages =
            if job.is_stage() { vec![index] } else { Vec::from_iter(job.needs(&study.config)) };
        let ended = refresh(Request::default(), study, &cache, &stages, &[])?;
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
                let pins = Store(&study.snapshots).pins(job.stage);
                StageRun::new(&runner, job.stage, upstream, pins).part(job, None)?
            }
        };
        if !has_run {
            tell!("{job} is up to date");
        }
        Ok(Exit::Matches)
    }
}
