//! Comparing, accepting and pinning.

use crate::project::{Project, Run};

#[test]
fn a_new_study_fails_until_it_is_accepted() {
    let project = Project::new();
    project
        .run("reproduce")
        .exits(1)
        .says(&["fit", "no snapshot yet"])
        .says(&["`ridgebook accept`"]);
    assert!(!project.has("snapshots/fit.snap"));
    let pending = project.read("snapshots/fit.snap.new");
    project.run("accept").exits(0).ran(&[]);
    assert_eq!(project.read("snapshots/fit.snap"), pending);
    assert_eq!(project.files("snapshots").len(), 3);
    project.run("reproduce --force").exits(0);
}

#[test]
fn a_changed_number_is_shown_and_the_snapshot_is_left_alone() {
    let project = Project::new().accepted();
    let accepted = project.read("snapshots/line.snap");
    project.configure("lambda = 14", "lambda = 7");
    // θ = 28/(14 + λ). The second run finds the stage cached, and still compares it.
    for ran in [&["line"][..], &[]] {
        (project.run("reproduce").exits(1).ran(ran))
            .says(&["line", "lambda", "14", "7", "setting"])
            .says(&["line", "selected.coefficients.x", "1.00000", "1.33333", "+33%"])
            .says(&["`ridgebook accept line`"])
            .says(&["fit", "matches"]);
        assert_eq!(project.read("snapshots/line.snap"), accepted);
    }
    project.configure("lambda = 7", "lambda = 14");
    project.run("reproduce").exits(0);
    assert!(!project.has("snapshots/line.snap.new"));
}

#[test]
fn one_unit_in_the_last_digit_matches_and_is_never_rewritten() {
    let project = Project::new().accepted();
    project.edit("snapshots/line.snap", "objective = 28.0000", "objective = 28.0001");
    project.run("reproduce --force --accept").exits(0);
    project.edit("snapshots/line.snap", "objective = 28.0001", "objective = 28.0002");
    project.run("reproduce").exits(1).says(&["selected.objective", "28.0002", "28.0000"]);
}

#[test]
fn insta_s_variables_accept_nothing() {
    let project = Project::new();
    Run::of(project.command("reproduce").env("INSTA_UPDATE", "always")).exits(1);
    assert!(!project.has("snapshots/fit.snap"));
}

#[test]
fn accept_refuses_a_stale_stage_and_records_the_others() {
    let project = Project::new();
    project.run("reproduce").exits(1);
    project.configure("lambda = 14", "lambda = 7");
    project.run("accept").exits(2).complains(&["line is stale", "lambda", "reproduce line"]);
    assert!(project.has("snapshots/fit.snap") && !project.has("snapshots/line.snap"));
}

#[test]
fn a_snapshot_without_a_stage_is_reported_and_then_removed() {
    let project = Project::new().accepted();
    project.write("snapshots/other.snap", "---\nsource: src/lib.rs\n---\nsomeone else's\n");
    project.write("snapshots/line.old.snap", project.read("snapshots/line.snap"));
    project.write("out/line/notes.txt", "mine");
    project.configure("[stages.line]", "[stages.renamed]");
    project.run("reproduce").exits(1).says(&["line.snap has no stage", "accept line"]);
    project.run("accept renamed").exits(0);
    assert!(project.has("snapshots/line.snap"));
    project.run("accept").exits(0).says(&["line", "removed"]);
    assert!(!project.has("snapshots/line.snap") && project.has("snapshots/other.snap"));
    assert!(project.has("snapshots/line.old.snap"));
    assert_eq!(project.files("out/line").into_keys().collect::<Vec<_>>(), ["notes.txt"]);
}

#[test]
fn two_configs_in_one_folder_keep_apart() {
    let project = Project::new().accepted();
    let before = (project.files("out"), project.files("snapshots"));
    project.write("trial.toml", project.read("pipeline.toml").replace("lambda = 14", "lambda = 7"));
    project.run("reproduce --config trial.toml").exits(1).says(&["accept --config trial.toml"]);
    project.run("--config trial.toml accept").exits(0);
    assert!(project.has("out-trial/line/numbers.json") && project.has("snapshots-trial/line.snap"));
    assert_eq!((project.files("out"), project.files("snapshots")), before);
}

#[test]
fn the_nearest_config_above_is_used() {
    let project = Project::new().accepted();
    project.write("notes/deep/draft.md", "");
    Run::of(project.command("reproduce").current_dir(project.path("notes/deep"))).exits(0).ran(&[]);
    Project::empty().run("status").exits(2).complains(&["no pipeline.toml", "ridgebook init"]);
}

/// Replaces the pinned bandwidths of `fit`, as a search on another machine might have.
pub fn pin_elsewhere(project: &Project) {
    let snapshot = project.read("snapshots/fit.snap");
    let line = snapshot.lines().find(|line| line.starts_with("@pin")).unwrap();
    project.edit("snapshots/fit.snap", &line[line.find('{').unwrap()..], r#"{"x":0.75,"z":3.0}"#);
}

fn sigma_of_x(project: &Project) -> f64 {
    project.numbers("fit")["selected"]["sigma"]["x"].as_f64().unwrap()
}

#[test]
fn a_run_at_the_pins_gives_the_numbers_of_the_search() {
    let project = Project::tuned().accepted();
    let searched = project.numbers("fit");
    project.remove("out");
    project.run("reproduce").exits(0);
    assert_eq!(project.numbers("fit"), searched);
}

#[test]
fn pins_hold_until_the_training_rows_or_the_search_change() {
    let project = Project::tuned();
    project.write("test.csv", "x,z,y\n1,0.5,1\n2,0.1,0.9\n");
    project.configure("test_fraction = 0.25", "test = \"test.csv\"");
    project.run("reproduce --accept").exits(0);
    pin_elsewhere(&project);
    project
        .run("status")
        .exits(1)
        .says(&["fit", "pins what another search found"])
        .says(&["bill", "stale"]);
    project.run("reproduce --accept").exits(0).ran(&["bill", "fit"]);
    assert_eq!(sigma_of_x(&project), 0.75);

    project.write("wave.csv", project.read("wave.csv").replace('\n', "\r\n").replace(',', ";"));
    project.append("test.csv", "3,0.2,0.2\n");
    project.run("reproduce --accept").exits(0).ran(&["bill", "fit"]);
    assert_eq!(sigma_of_x(&project), 0.75);

    project.append("wave.csv", "3;0.2;0.2\r\n");
    project.run("reproduce --accept").exits(0);
    assert_ne!(sigma_of_x(&project), 0.75);

    pin_elsewhere(&project);
    project.configure("gaussian", "matern32");
    project.run("reproduce --accept").exits(0);
    assert_ne!(sigma_of_x(&project), 0.75);

    pin_elsewhere(&project);
    project.configure("from = 1e-3", "from = 1");
    project.run("reproduce --accept").exits(0);
    assert_ne!(sigma_of_x(&project), 0.75);
}

#[test]
fn retune_searches_again_and_only_accepting_moves_the_pins() {
    let project = Project::tuned().accepted();
    let searched = sigma_of_x(&project);
    pin_elsewhere(&project);
    project.run("reproduce --accept").exits(0);

    project.run("reproduce --retune").exits(1).ran(&["bill", "fit"]);
    assert_eq!(sigma_of_x(&project), searched);
    project.run("reproduce").exits(0);
    assert_eq!(sigma_of_x(&project), 0.75);

    project.run("reproduce --retune").exits(1);
    project.run("accept").exits(0);
    project.run("reproduce --force").exits(0);
    assert_eq!(sigma_of_x(&project), searched);
}

#[test]
fn verify_writes_nothing() {
    let project = Project::new().accepted();
    project.remove("out");
    project.edit("snapshots/line.snap", "objective = 28.0000", "objective = 29.0000");
    let before = project.files("");
    let run = project.run("verify");
    if cfg!(feature = "lapack") {
        run.exits(1).says(&["fit", "matches"]).says(&["selected.objective", "29.0000", "28.0000"]);
    } else {
        run.exits(2).complains(&["`lapack` feature", "cargo verify"]);
    }
    assert_eq!(project.files(""), before);
}

#[test]
fn the_report_marks_numbers_until_they_are_accepted() {
    let project = Project::new().accepted();
    let marked = || project.read("out/report.html").contains("not accepted");
    assert!(!marked());
    project.configure("lambda = 14", "lambda = 7");
    project.run("reproduce").exits(1);
    assert!(marked());
    project.run("accept").exits(0);
    assert!(!marked());
}
