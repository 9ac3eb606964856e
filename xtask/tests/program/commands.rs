//! `command` stages: their order, when they are stale, and how they fail.

use crate::project::{Project, wave};

/// The stages stand in the opposite order of that in which they must run.
const CONFIG: &str = "figures = false
[datasets.d]
path = 'made/clean.csv'
target = 'y'
test_fraction = 0.25
[stages.count]
kind = 'command'
run = 'echo count >> started; wc -l < out/fit/test_predictions.csv > count.txt'
inputs = ['out/fit/test_predictions.csv']
outputs = ['count.txt']
[stages.fit]
kind = 'ridge'
dataset = 'd'
[stages.prep]
kind = 'command'
run = 'sh prep.sh'
inputs = ['raw']
outputs = ['./made/clean.csv']
[stages.apart]
kind = 'command'
run = ['touch', 'a file; $(touch b)']
outputs = ['a file; $(touch b)']
";

const PREP: &str = "echo prep >> started\nhead -n 41 raw/a.csv > made/clean.csv\n";

fn project() -> Project {
    let project = Project::empty();
    project.write("pipeline.toml", CONFIG);
    project.write("prep.sh", PREP);
    project.write("raw/a.csv", wave(50));
    project
}

/// The commands that started since the last call.
fn started(project: &Project) -> Vec<String> {
    let lines = if project.has("started") { project.read("started") } else { String::new() };
    project.write("started", "");
    lines.lines().map(str::to_owned).collect()
}

#[test]
fn the_order_follows_from_the_files_and_only_reproduce_and_run_start_a_command() {
    let project = project();
    for words in ["status", "jobs --json", "workflow", "diff", "accept", "predict fit raw/a.csv"] {
        project.run(words);
    }
    assert!(ridgebook::snapshots(&project.path("pipeline.toml")).is_err());
    assert_eq!(project.run("jobs").out, "prep\napart\nfit\ncount\n");
    assert!(started(&project).is_empty());

    project.run("run fit").exits(0).ran(&["fit", "prep"]);
    project.run("reproduce --accept").exits(0).ran(&["apart", "count"]);
    assert_eq!(started(&project), ["prep", "count"]);
    assert_eq!(project.read("count.txt").trim(), "11");
    assert!(project.has("a file; $(touch b)") && !project.has("b"));
    project.run("reproduce").exits(0).ran(&[]);
    assert_eq!(ridgebook::snapshots(&project.path("pipeline.toml")).unwrap().len(), 4);
    assert!(started(&project).is_empty());
}

#[test]
fn a_stale_command_says_why_and_the_same_output_stops_the_rerun() {
    let project = project().accepted();
    let check = |reason: &str| {
        let status = project.run("status").exits(1).says(&["prep", "stale", reason]);
        status.says(&["count", "stale"]).says(&["apart", "up to date"]);
        project.run("reproduce").exits(0).ran(&["prep"]).complains(&["running prep", reason]);
    };
    project.append("prep.sh", "# a remark\n");
    check("the input prep.sh changed");
    project.append("raw/a.csv", "1,1,1\n");
    check("the input raw changed");
    project.write("raw/deep/new.txt", "");
    check("the input raw changed");
    project.configure("sh prep.sh", "sh -e prep.sh");
    check("the command changed from \"sh prep.sh\" to \"sh -e prep.sh\"");
    project.append("made/clean.csv", "1,1,1\n");
    check("the output ./made/clean.csv was altered");
    project.remove("made");
    check("the output ./made/clean.csv is missing");

    project.write("raw/a.csv", project.read("raw/a.csv"));
    project.write("raw/__pycache__/a.pyc", "");
    project.configure("inputs = ['raw']", "inputs = ['raw']\nthreads = 4\nmemory = '1 GiB'");
    project.run("status").exits(0);
    project.edit("prep.sh", "41", "45");
    project.run("reproduce").exits(1).ran(&["count", "fit", "prep"]);
    project.remove("prep.sh");
    project.run("status").exits(1).says(&["prep", "the input prep.sh is missing"]);
}

#[test]
fn another_build_of_the_program_repeats_no_command() {
    let mut project = project().accepted();
    started(&project);
    let other = project.root.with_file_name("other");
    let append = format!("cp \"$0\" {0} && echo >> {0}", other.display());
    crate::project::Run::of(
        std::process::Command::new("sh").arg("-c").arg(append).arg(&project.program),
    )
    .exits(0);
    project.program = other;
    project.run("reproduce").exits(0).complains(&["prep: the command is up to date"]);
    assert!(started(&project).is_empty());
    project.run("reproduce --force prep").exits(0);
    assert_eq!(started(&project), ["prep"]);
}

#[test]
fn a_failure_shows_its_output_and_stops_only_what_builds_on_it() {
    let project = project();
    project.append("prep.sh", "echo so far; echo no such column >&2; test -e mended");
    for _ in 0..2 {
        let run = project.run("reproduce --accept").exits(2).says(&["apart"]);
        run.complains(&[
            "stage prep: `sh prep.sh` failed with exit status: 1",
            "out/prep/command.log",
        ])
        .complains(&["| so far"])
        .complains(&["| no such column"])
        .complains(&["fit builds on prep, which failed"]);
        assert_eq!(started(&project), ["prep"]);
    }
    assert!(project.has("snapshots/apart.snap") && !project.has("out/fit"));
    project.run("status").exits(1).says(&["prep", "its last run failed"]);
    project.write("mended", "");
    let project = project.accepted();

    // Its files are all as they were, and yet it did not succeed.
    project.remove("mended");
    project.run("reproduce --force prep").exits(2);
    project.remove("out/prep/STALE.txt");
    project.run("status").exits(1).says(&["prep", "did not finish"]);
    project.run("accept prep").exits(2);
}

#[test]
fn a_command_must_write_its_outputs_and_leave_its_inputs() {
    let project = project().accepted();
    let time = || project.path("made/clean.csv").metadata().unwrap().modified().unwrap();
    let before = (project.read("made/clean.csv"), time());
    project.write("prep.sh", "true");
    project.run("reproduce").exits(2).complains(&["did not write ./made/clean.csv anew"]);
    assert_eq!((project.read("made/clean.csv"), time()), before);
    for (script, fault) in [
        ("rm made/clean.csv", "did not write ./made/clean.csv. It printed nothing"),
        ("touch made/clean.csv raw/b.csv", "the input raw changed while the study ran"),
        ("touch made/clean.csv; kill -9 $$", "failed with"),
    ] {
        project.write("prep.sh", script);
        project.run("reproduce").exits(2).complains(&[fault]);
    }
    project.remove("raw");
    project.configure("'touch'", "'no-such-program'");
    let run = project.run("reproduce").exits(2);
    run.complains(&["could not read the input raw"])
        .complains(&["could not start `no-such-program"]);
}

#[test]
fn a_config_whose_files_clash_is_refused() {
    for (from, to, fault) in [
        (
            "['raw']",
            "['count.txt']",
            "count reads out/fit/test_predictions.csv from fit, and fit reads made/clean.csv from prep, and prep reads count.txt from count",
        ),
        ("['raw']", "['made']", "cycle: prep reads made from prep"),
        ("['count.txt']", "['made']", "./made/clean.csv overlaps with the files of count"),
        ("['count.txt']", "['out/fit/x.txt']", "the files of ridgebook itself"),
        ("['count.txt']", "['pipeline.toml']", "the files of ridgebook itself"),
        ("['count.txt']", "['.']", "the files of ridgebook itself"),
        ("['raw']", "['out/results.csv']", "is written after every stage"),
        ("run = 'sh prep.sh'", "", "`run` is missing"),
        ("'sh prep.sh'", "[]", "`run` must be a command"),
        ("inputs = ['raw']", "kernel = 'linear'", "no effect in a `command` stage"),
        ("dataset = 'd'", "dataset = 'd'\nrun = 'true'", "only in `command`"),
        ("dataset = 'd'", "model = 'prep'", "has no model of its own"),
        ("'ridge'\ndataset = 'd'", "'compare'\nstages = ['prep', 'apart']", "with `predictions`"),
    ] {
        let project = project();
        project.configure(from, to);
        project.run("reproduce").exits(2).complains(&[fault]);
        assert!(started(&project).is_empty());
    }
}
