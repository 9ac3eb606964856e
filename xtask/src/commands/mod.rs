//! The command line, with one module for each command.

mod accept;
mod blame;
mod changelog;
mod diff;
mod init;
mod jobs;
mod predict;
mod read_flags;
mod reproduce;
mod review;
mod status;
mod verify;
mod workflow;

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::study::Study;

/// Reproducible kernel ridge studies from a CSV file
#[derive(Parser)]
#[command(name = "ridgebook", version, after_help = EXIT_CODES)]
pub struct Cli {
    /// The study's config [default: the nearest pipeline.toml at or above this folder]
    #[arg(long, global = true, value_name = "PATH")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the stale stages, compare each number with its snapshot and check the claims
    Reproduce(reproduce::Reproduce),
    /// Record the last run's numbers as the snapshots
    Accept(accept::Accept),
    /// Say which stages are stale, and why
    Status,
    /// List the numbers that changed
    Diff(diff::Diff),
    /// Recompute the stages on LAPACK, against the same snapshots
    Verify(verify::Verify),
    /// Apply a stage's fitted model, or a model file, to new rows
    Predict(Box<predict::Predict>),
    /// List the stale stages, variants and folds, each after those that it needs
    Jobs(jobs::Jobs),
    /// Run one of those into the cache, beside any others; it compares nothing
    Run(jobs::Run),
    /// Write the jobs as a Snakemake workflow, for a cluster
    Workflow(workflow::Workflow),
    /// Write a config for a data file
    Init(Box<init::Init>),
    /// Print what each release changed, with the steps to upgrade a study
    Changelog,
}

const EXIT_CODES: &str = "\
Exit codes:
  0  Everything matches or was accepted
  1  A number changed or has no snapshot yet, a claim fails, or (status) a stage is stale
  2  Bad usage, config or data";

/// The process's exit code. Of two, the greater holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Matches = 0,
    Differs = 1,
    Fault = 2,
}

impl Exit {
    fn differs_if(differs: bool) -> Self {
        if differs { Self::Differs } else { Self::Matches }
    }
}

impl Cli {
    /// `program` is the first word of the command line.
    pub fn run(self, program: &OsStr) -> Result<Exit> {
        let config = self.config.as_deref();
        let study = || Study::open(config);
        match self.command {
            Command::Reproduce(command) => command.run(&study()?),
            Command::Accept(command) => command.run(&study()?),
            Command::Status => status::run(&study()?),
            Command::Diff(command) => command.run(&study()?),
            Command::Verify(command) => command.run(&study()?),
            Command::Predict(command) => command.run(config),
            Command::Jobs(command) => command.run(&study()?),
            Command::Run(command) => command.run(&study()?),
            Command::Workflow(command) => command.run(&study()?, program),
            Command::Init(command) => command.run(config),
            Command::Changelog => Ok(changelog::run()),
        }
    }
}
