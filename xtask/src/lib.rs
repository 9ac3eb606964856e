//! The `ridgebook` program: config, cache, snapshots and commands.
//!
//! This is a library only so that the program's tests and the Python package can reach it. To fit
//! models from Rust, use `ridgebook-core`.

mod allocator;
mod cache;
mod commands;
mod config;
mod git;
mod host;
mod job;
mod names;
mod publish;
mod results;
mod run;
mod saved_model;
mod snapshot;
pub mod standalone;
mod storage;
mod study;
mod terminal;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use ridgebook_experiments::Engine;

use commands::{Cli, Exit};
pub use snapshot::WithinLastDigit;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::from(exit_code(std::env::args_os().collect()))
}

/// Runs a command line in a process that has loaded the program from this `library`.
pub fn main_in_library(arguments: Vec<OsString>, library: PathBuf) -> u8 {
    host::set_library(library);
    exit_code(arguments)
}

fn exit_code(arguments: Vec<OsString>) -> u8 {
    let printed = |exit| {
        terminal::check_printed().context("could not write to standard output").map(|()| exit)
    };
    let program = arguments.first().cloned().unwrap_or_default();
    let exit = Cli::parse_from(arguments).run(&program).and_then(printed).unwrap_or_else(|error| {
        terminal::complain(&error);
        Exit::Fault
    });
    exit as u8
}

/// What insta's macros need to check one stage.
pub struct StageSnapshot {
    pub stage: String,
    pub description: String,
    pub text: String,
}

/// Computes every stage of a study afresh, and writes nothing.
pub fn snapshots(config: &Path) -> anyhow::Result<Vec<StageSnapshot>> {
    let study = study::Study::open(Some(config))?;
    let computed = run::recompute(&study, &study.choose(&[])?, Engine::Faer).into_iter();
    computed
        .map(|(index, snapshot)| {
            Ok(StageSnapshot {
                stage: study.config.stages[index].name.clone(),
                description: snapshot::Snapshot::description(),
                text: snapshot?.to_string(),
            })
        })
        .collect()
}
