//! `jobs`, `run` and `results.csv`.

use std::process::Stdio;

use crate::folds::{records, study};
use crate::project::{Project, wave};

const STAGES: &str = "
[datasets.e]
path = 'e.csv'
target = 'y'
test_fraction = 0.3
[stages.grid]
kind = 'sweep'
dataset = ['d', 'e']
[stages.one]
kind = 'sweep'
dataset = 'd'
kernel = 'gaussian'
[stages.bill]
kind = 'bridge'
model = 'one'
[stages.both]
kind = 'compare'
stages = ['one', 'grid.d']
";

fn project() -> Project {
    let project = study(wave(30), "cv = { folds = 2 }", STAGES);
    project.write("e.csv", wave(40));
    project
}

fn jobs(project: &Project) -> Vec<String> {
    project.run("jobs").exits(0).out.lines().map(str::to_owned).collect()
}

#[test]
fn jobs_run_one_by_one_leave_reproduce_nothing_to_do() {
    let (project, local) = (project(), project().accepted());
    let all =
        "grid.d@1.1 grid.d@1.2 grid.d grid.e grid one@1.1 one@1.2 one bill@1.1 bill@1.2 bill both";
    let all: Vec<_> = all.split(' ').collect();
    for (done, job) in all.iter().enumerate() {
        assert_eq!(jobs(&project), all[done..]);
        project.run(&format!("run {job}")).exits(0).ran(&[job]);
    }
    assert!(
        jobs(&project).is_empty() && !project.has("out/report.html") && !project.has("snapshots")
    );
    project.run("run one@1.2").exits(0).ran(&[]).complains(&["up to date"]);
    project.run("reproduce --accept").exits(0).ran(&[]);
    assert_eq!(project.files("snapshots"), local.files("snapshots"));
}

#[test]
fn all_jobs_may_run_at_once() {
    let (project, local) = (project(), project().accepted());
    let start =
        |job| project.command(&format!("run {job}")).stderr(Stdio::piped()).spawn().unwrap();
    for child in Vec::from_iter(jobs(&project).iter().map(start)) {
        let ended = child.wait_with_output().unwrap();
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    }
    project.run("reproduce --accept").exits(0).ran(&[]);
    assert_eq!(project.files("snapshots"), local.files("snapshots"));
}

#[test]
fn an_edit_to_one_file_leaves_the_other_variants_alone() {
    let project = project().accepted();
    project.write("e.csv", wave(41));
    assert_eq!(jobs(&project), ["grid.e", "grid", "both"]);
    project.run("predict grid.d d.csv --output p.csv").exits(0);
    project.run("predict grid.e d.csv --output p.csv").exits(2).complains(&["e.csv changed"]);
    project.run("reproduce --accept").exits(0).complains(&["grid: 1 of 2 variants are cached"]);

    project.configure("['d', 'e']", "['d', 'e']\nkernel = ['linear', 'gaussian']");
    project.configure("grid.d", "grid.d-linear");
    let project = project.accepted();
    let left = project
        .files("out")
        .into_keys()
        .filter(|file| file.contains("grid.e.") || file.contains("grid/e/"));
    assert_eq!(left.count(), 0);
}

#[test]
fn a_job_that_does_not_exist_is_refused() {
    let project = project();
    for (job, fault) in [
        ("on", "did you mean `one`?"),
        ("grid.f", "did you mean `grid.d`?"),
        ("grid@1.1", "did you mean `grid.d`?"),
        ("one@3", "as in `one@1.3`"),
        ("one@1.3", "from `one@1.1` to `one@1.2`"),
        ("grid.e@1.1", "has no folds"),
    ] {
        project.run(&format!("run {job}")).exits(2).complains(&[fault]);
    }
}

#[test]
fn the_results_have_a_row_for_each_fit_and_no_stale_number() {
    let project = project().accepted();
    project.configure("'gaussian'", "'laplacian'");
    project.run("reproduce grid").exits(0);
    let rows = records(&project, "out/results.csv");
    let column = |name: &str| Vec::from_iter(rows.iter().map(|row| row[name].as_str()));
    assert_eq!(column("stage"), ["grid", "grid", "one", "bill", "both"]);
    assert_eq!(column("on"), ["cv", "test", "", "", ""]);
    assert_eq!(column("stale"), ["false", "false", "true", "true", "true"]);
    let rmse = project.numbers("grid")["variants"]["e"]["evaluation"]["model"]["rmse"].to_string();
    assert_eq!([column("rmse")[1], column("value")[1], column("rmse")[2]], [&rmse, &rmse, ""]);
}
