//! File systems that lack locks or report errors late, played by a preloaded library.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use crate::project::{Project, Run};

/// A library in which each of the `calls` fails with `error`.
fn failing(project: &Project, calls: &[&str], error: &str) -> PathBuf {
    let define = |call: &&str| format!("int {call}() {{ errno = {error}; return -1; }}\n");
    let source = "#include <errno.h>\n".to_owned() + &calls.iter().map(define).collect::<String>();
    project.write("../failing.c", source);
    // `LD_PRELOAD` cannot hold the space in the project's own name.
    let folder = project.root.parent().unwrap();
    let arguments = ["-shared", "-fPIC", "failing.c", "-o", "failing.so"];
    Run::of(Command::new("cc").args(arguments).current_dir(folder)).exits(0);
    folder.join("failing.so")
}

#[test]
fn without_locks_a_run_works_and_runs_at_once_end_as_one_would() {
    let alone = Project::new().accepted().files("");
    for error in ["ENOSYS", "ENOLCK"] {
        let project = Project::new();
        let library = failing(&project, &["flock"], error);
        let run = |words| Run::of(project.command(words).env("LD_PRELOAD", &library)).exits(0);
        let fitted: usize = thread::scope(|scope| {
            let runs = [(); 4].map(|()| scope.spawn(|| run("reproduce --accept")));
            runs.map(|run| run.join().unwrap().err.matches("running fit").count()).iter().sum()
        });
        assert_eq!(fitted, 1);
        for words in ["status", "diff", "accept"] {
            assert_eq!(run(words).err, "");
        }
        assert!(project.files("") == alone);
    }
}

#[test]
fn without_locks_jobs_at_once_start_each_command_once_and_end_as_one_run_would() {
    let (project, alone) = (crate::workflow::study(), crate::workflow::study().accepted());
    let library = failing(&project, &["flock"], "ENOSYS");
    let run = |words: &str| Run::of(project.command(words).env("LD_PRELOAD", &library)).exits(0);
    let jobs = run("jobs").out;
    thread::scope(|scope| {
        for job in jobs.lines().chain(jobs.lines()) {
            scope.spawn(move || run(&format!("run {job}")));
        }
    });
    assert_eq!(project.read("started"), "prep\n");
    run("reproduce --accept").ran(&[]);
    assert_eq!(project.files("snapshots"), alone.files("snapshots"));
}

#[test]
fn a_quota_error_that_only_a_sync_shows_replaces_nothing() {
    let project = Project::new().accepted();
    let library = failing(&project, &["fsync", "fdatasync"], "EDQUOT");
    let run = |words| Run::of(project.command(words).env("LD_PRELOAD", &library)).exits(2);
    project.write("p.csv", "earlier predictions");
    let before = project.files("");
    run("predict line line.csv --output p.csv").complains(&["could not write", "p.csv", "quota"]);
    project.configure("lambda = 14", "lambda = 7");
    run("reproduce --accept").complains(&["could not write out/line/", "quota"]);
    project.configure("lambda = 7", "lambda = 14");
    assert!(project.files("") == before);
}

#[test]
fn results_that_cannot_be_printed_are_one_error() {
    let project = Project::new().accepted();
    for words in ["diff --markdown", "predict line wave.csv --output -"] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let run = Run::of(project.command(words).stdout(full)).exits(2);
        assert_eq!(run.err.matches("No space left").count(), 1, "{}", run.err);
    }
}
