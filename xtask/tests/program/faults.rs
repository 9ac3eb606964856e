//! Kills, a full disk, two runs at once and files that are not ours.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use crate::project::{CHECKOUT, PROGRAM, Project, Run};

/// Kills runs that move a study between two settings, at seeded moments.
fn kill(times: usize, figures: bool) {
    let project = Project::tuned();
    project.configure("figures = false", &format!("figures = {figures}"));
    let configs = ["lambda = 14", "lambda = 7"].map(|lambda| {
        let split = if lambda == "lambda = 7" { "0.3" } else { "0.25" };
        project.read("pipeline.toml").replace("lambda = 14", lambda).replace("0.25", split)
    });
    let started = Instant::now();
    let states = configs.each_ref().map(|config| {
        project.write("pipeline.toml", config);
        project.run("reproduce --accept").exits(0);
        project.files("")
    });
    let (duration, mut random) = (started.elapsed() / 2, fastrand::Rng::with_seed(0));
    let mut killed = 0;
    for (config, right) in configs.iter().zip(&states).cycle() {
        project.write("pipeline.toml", config);
        let mut command = project.command("reproduce --force --accept");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(duration.mul_f64(random.f64()));
        child.kill().unwrap();
        killed += usize::from(child.wait().unwrap().code().is_none());
        for (name, bytes) in
            project.files("").iter().filter(|(name, _)| !name.ends_with(".partial"))
        {
            assert!(states.iter().any(|state| state.get(name) == Some(bytes)), "{name} is torn");
        }
        project.run("reproduce --accept").exits(0);
        assert!(project.files("") == *right, "the run after kill {killed} left other files");
        if killed == times {
            return;
        }
    }
}

#[test]
fn a_killed_run_leaves_whole_files_and_the_next_one_recovers() {
    kill(20, false);
}

#[test]
#[ignore = "takes about a minute"]
fn a_hundred_kills_with_figures() {
    kill(100, true);
}

#[test]
fn a_full_disk_leaves_every_file_whole() {
    let project = Project::new().accepted();
    let before = (project.read("out/fit/numbers.json"), project.files("snapshots"));
    project.configure("sigma = 0.5", "sigma = 0.6");
    // No file may grow past one block, and a write that tries gets an error.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" reproduce --accept";
    let full = Run::of(Command::new("sh").args(["-c", script, PROGRAM]).current_dir(&project.root));
    full.exits(2).complains(&["could not write"]);
    assert_eq!((project.read("out/fit/numbers.json"), project.files("snapshots")), before);
    assert!(!project.files("").keys().any(|name| name.ends_with(".partial")));
    project.run("reproduce --accept").exits(0).ran(&["bill", "fit"]);
}

#[test]
fn a_stage_that_fails_keeps_its_outputs_marked_stale() {
    let project = Project::new();
    project.run("reproduce").exits(1);
    let numbers = project.read("out/line/numbers.json");
    project.edit("line.csv", "3,6", "3,6,9");
    project
        .run("reproduce --accept")
        .exits(2)
        .complains(&["line.csv", "line 4"])
        .says(&["line", "FAILED"]);
    assert_eq!(project.read("out/line/numbers.json"), numbers);
    assert!(project.read("out/line/STALE.txt").contains("line 4"));
    assert!(project.read("out/report.html").contains("its last run failed"));
    project.run("status").exits(1).says(&["line", "its last run failed"]);
    project.run("accept").exits(2);
    assert_eq!(
        project.files("snapshots").into_keys().collect::<Vec<_>>(),
        ["bill.snap", "fit.snap"]
    );

    project.edit("line.csv", "3,6,9", "3,6");
    project.run("reproduce --accept").exits(0);
    assert!(!project.has("out/line/STALE.txt"));
}

#[test]
fn runs_at_once_end_as_one_would() {
    let project = Project::tuned();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| project.run("reproduce --force --accept").exits(0));
        }
    });
    assert!(project.files("") == Project::tuned().accepted().files(""));
}

#[test]
fn a_file_that_the_program_did_not_write_is_neither_deleted_nor_overwritten() {
    let project = Project::new();
    let theirs =
        ["out/report.html", "out/line/numbers.json", "out/fit/notes.txt", "snapshots/notes.txt"];
    theirs.iter().for_each(|name| project.write(name, "mine"));
    let run = project.run("reproduce --accept").exits(2);
    run.complains(&["out/report.html is in the way"])
        .complains(&["line/numbers.json is in the way"]);

    project.configure("test_fraction = 0.25", "");
    project.run("reproduce fit --force --accept").exits(2);
    assert!(!project.has("out/fit/test_predictions.csv"));
    assert!(theirs.iter().all(|name| project.read(name) == "mine"));
}

#[test]
fn a_fit_past_the_memory_budget_is_refused() {
    let project = Project::new();
    project.write("wave.csv", crate::project::wave(6000));
    project.configure("figures = false", "memory = \"80 MiB\"");
    project.configure("\"gaussian\"", "\"laplacian\"\nsolver = \"exact\"");
    project.run("reproduce fit").exits(2).complains(&["memory"]);
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let project = Project::new();
    project.write("many.csv", crate::project::wave(2000));
    for words in [
        "reproduce --accept",
        "accept",
        "status",
        "diff",
        "changelog",
        "--help",
        "init wave.csv --target y --config other.toml",
        "predict line line.csv --output -",
        "predict line many.csv --output -",
        "predict line many.csv --output /dev/fd/1",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(words).stdout(writer)).exits(0);
        assert!(!run.err.contains("error"), "{words}: {}", run.err);
    }
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let project = Project::new().accepted();
    project.write("p.csv", "");
    let private = ["p.csv", "out/line/model.bin", "out/report.html", "snapshots/line.snap"];
    for name in private {
        fs::set_permissions(project.path(name), Permissions::from_mode(0o600)).unwrap();
    }
    let before = project.files("");
    project.configure("lambda = 14", "lambda = 7");
    let project = project.accepted();
    project.run("predict line line.csv --output p.csv").exits(0);
    for name in private {
        assert_ne!(project.files("")[name], before[name]);
        assert_eq!(fs::metadata(project.path(name)).unwrap().mode() & 0o777, 0o600, "{name}");
    }
}

#[test]
fn out_may_be_a_link_but_not_to_nowhere() {
    let project = Project::new();
    symlink("../scratch", project.path("out")).unwrap();
    let run =
        project.run("reproduce").exits(2).complains(&["out is a link to ../scratch", "create"]);
    assert!(!run.err.contains("lock"), "{}", run.err);
    fs::create_dir(project.path("../scratch")).unwrap();
    let project = project.accepted();
    project.run("predict line line.csv --output ../scratch/report.html").exits(2);

    fs::copy(format!("{CHECKOUT}/.gitignore"), project.path(".gitignore")).unwrap();
    project.commit();
    assert_eq!(project.git("ls-files out").out, "");
}
