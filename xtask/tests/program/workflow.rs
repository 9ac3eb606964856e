//! The Snakefile, and the jobs that it is told about.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Project, Run, wave};

/// One command writes both data sets.
pub fn study() -> Project {
    let project = Project::empty();
    project.write(
        "pipeline.toml",
        "figures = false
        datasets.a = { path = 'a.csv', target = 'y', cv = { folds = 2 } }
        datasets.b = { path = 'b.csv', target = 'y', test_fraction = 0.3 }
        stages.grid = { kind = 'sweep', dataset = ['a', 'b'] }
        [stages.prep]
        kind = 'command'
        run = 'echo prep >> started; cp raw/a.csv raw/b.csv .'
        inputs = ['raw']
        outputs = ['a.csv', 'b.csv']
        threads = 2
        memory = '50 MB'",
    );
    project.write("raw/a.csv", wave(30));
    project.write("raw/b.csv", wave(40));
    project
}

fn snakemake(project: &Project, words: &str) -> Run {
    Run::of(Command::new("snakemake").args(words.split_whitespace()).current_dir(&project.root))
}

/// The jobs that Snakemake started, in alphabetical order.
fn started(run: &Run) -> Vec<&str> {
    let of_jobs = run.err.lines().filter_map(|line| line.trim().strip_prefix("wildcards: "));
    let mut jobs: Vec<_> = of_jobs.filter_map(|line| Some(line.split_once("job=")?.1)).collect();
    jobs.sort_unstable();
    jobs
}

#[test]
fn each_job_is_listed_with_what_it_needs() {
    let project = study();
    let jobs = || serde_json::from_str::<Value>(&project.run("jobs --json").exits(0).out).unwrap();
    let before = jobs();
    assert_eq!(
        before["prep"],
        json!({ "stage": "prep", "needs": [], "threads": 2, "memory_mb": 50, "provisional": false })
    );
    assert_eq!(before["grid.a"]["needs"], json!(["prep", "grid.a@1.1", "grid.a@1.2"]));
    assert_eq!(before["grid"]["needs"], json!(["prep", "grid.a", "grid.b"]));
    assert_eq!(before["grid.b"]["provisional"], true);

    project.run("run grid.a@1.2").exits(0).ran(&["grid.a@1.2", "prep"]);
    let after = jobs();
    assert_eq!(after["grid.a"]["needs"], json!(["grid.a@1.1"]));
    assert_eq!(
        [&after["grid.b"]["provisional"], &after["grid.b"]["threads"]],
        [&json!(false), &json!(1)]
    );
    assert!(after["grid.b"]["memory_mb"].as_u64().unwrap() < 300);
}

#[test]
fn a_snakefile_of_the_user_s_own_is_kept() {
    let project = study();
    project.run("workflow").exits(0);
    assert_eq!(project.run("workflow --output -").out, project.read("Snakefile"));
    project.run("workflow --output Snakefile").exits(0);
    project.write("Snakefile", "rule mine:");
    project.run("workflow").exits(2).complains(&["Snakefile is in the way"]);
    assert_eq!(project.read("Snakefile"), "rule mine:");
}

fn runs_only_what_is_stale(flags: &str) {
    let (project, local) = (study(), study().accepted());
    project.run("workflow").exits(0);
    let run = snakemake(&project, flags).exits(0);
    assert_eq!(started(&run), ["grid", "grid.a", "grid.a@1.1", "grid.a@1.2", "grid.b", "prep"]);
    project.run("reproduce --accept").exits(0).ran(&[]);
    assert_eq!(project.files("snapshots"), local.files("snapshots"));

    project.write("raw/a.csv", wave(30));
    assert_eq!(started(&snakemake(&project, flags).exits(0)), [""; 0]);
    let raw = project.path("raw/b.csv");
    let time = raw.metadata().unwrap().modified().unwrap();
    project.write("raw/b.csv", wave(41));
    std::fs::File::open(raw).unwrap().set_modified(time).unwrap();
    assert_eq!(started(&snakemake(&project, flags).exits(0)), ["grid", "grid.b", "prep"]);
    project.run("reproduce").exits(1).ran(&[]);
}

#[test]
#[ignore = "needs Snakemake"]
fn snakemake_finds_no_lint_and_runs_only_what_is_stale() {
    runs_only_what_is_stale("--cores 2");
    let project = study();
    project.run("workflow --output workflow/Snakefile").exits(0);
    snakemake(&project, "--lint").exits(0);
    project.configure("echo prep", "echo no luck; exit 1; echo prep");
    let run = snakemake(&project, "--cores 1").exits(1);
    assert!((run.out + &run.err).contains("| no luck"));
}

#[test]
#[ignore = "needs Snakemake, within benches/slurm"]
fn slurm_gives_the_snapshots_of_a_local_run() {
    runs_only_what_is_stale(
        "--executor slurm --jobs 4 --slurm-status-command squeue --slurm-no-account \
         --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1",
    );
}
