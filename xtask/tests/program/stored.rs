//! What users store must open in every later release, and damage must get a message.
//!
//! The folders `xtask/tests/format-*` are studies as a release left them. Never write them again:
//! a new format gets a folder of its own.

use std::path::Path;

use crate::project::{CHECKOUT, Project, files_under};

fn stored(folder: &str) -> Project {
    let project = Project::empty();
    for (name, bytes) in files_under(&Path::new(CHECKOUT).join("xtask/tests").join(folder)) {
        project.write(&name, bytes);
    }
    project
}

fn cells(table: &str) -> Vec<&str> {
    table.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split(',')).collect()
}

#[test]
fn stored_models_predict_as_they_did() {
    let folders =
        [("format-1", 2), ("format-1-kinds", 9), ("format-2", 11), ("format-2-learnt", 8)];
    for (folder, models) in folders {
        let project = stored(folder);
        let predicted = project.files("predicted");
        assert_eq!(predicted.len(), models);
        for file in predicted.keys() {
            let stage = file.trim_end_matches(".csv");
            project.run(&format!("predict {stage} new.csv --output p.csv")).exits(0);
            let (now, then) = (project.read("p.csv"), project.read(&format!("predicted/{file}")));
            assert_eq!(cells(&now).len(), cells(&then).len(), "{stage}:\n{now}");
            for (now, then) in cells(&now).into_iter().zip(cells(&then)) {
                match (now.parse::<f64>(), then.parse::<f64>()) {
                    (Ok(now), Ok(then)) => assert!((now - then).abs() < 1e-9, "{stage}: {now}"),
                    _ => assert_eq!(now, then, "{stage}"),
                }
            }
        }
    }
}

#[test]
fn stored_pins_give_the_stored_numbers() {
    let project = stored("format-2-learnt");
    let before = project.files("snapshots");
    project.remove("out");
    project.run("reproduce").exits(0);
    assert_eq!(project.files("snapshots"), before);
}

#[test]
fn a_stored_model_predicts_by_itself_and_explains_once_it_is_fitted_again() {
    let project = stored("format-2");
    let in_study = project.run("predict line new.csv").exits(0).out;
    assert_eq!(project.run("predict out/line/model.bin new.csv").exits(0).out, in_study);
    project.run("predict line new.csv --explain").exits(2).complains(&["reproduce line"]);
    project.remove("out");
    project.run("reproduce line");
    project.run("predict line new.csv --explain").exits(0).says(&["base"]);
}

#[test]
fn a_damaged_snapshot_gets_a_message_and_accept_replaces_it() {
    let project = Project::tuned().accepted();
    let whole = project.read("snapshots/fit.snap");
    let conflict = whole.replacen("rows.train", "<<<<<<< HEAD\nrows.train", 1);
    let bad_pin = whole.replacen("{\"x\":", "{\"x\":-", 1);
    for damaged in [
        &b""[..],
        b"\xff\xfe\x00",
        b"---\n: [\n---\n",
        &whole.as_bytes()[..20],
        conflict.as_bytes(),
        bad_pin.as_bytes(),
    ] {
        project.write("snapshots/fit.snap", damaged);
        project.run("reproduce").exits(2).complains(&["snapshots/fit.snap is damaged"]);
        project.run("diff").exits(0).says(&["is damaged"]);
        project.run("accept").exits(0);
        assert_eq!(project.read("snapshots/fit.snap"), whole);
    }
}

#[test]
fn a_newer_snapshot_is_never_overwritten() {
    let project = Project::new().accepted();
    project.edit("snapshots/fit.snap", "format 1", "format 2");
    for command in ["reproduce", "reproduce --accept", "accept"] {
        project.run(command).exits(2).complains(&["fit.snap is in format 2", "upgrade"]);
    }
    assert!(project.read("snapshots/fit.snap").contains("format 2"));
}

#[test]
fn a_damaged_or_newer_model_gets_a_message() {
    let project = Project::new().accepted();
    let whole = project.files("out/fit").remove("model.bin").unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let newer = [b"ridgebook model, format 3\n", &whole[26..]].concat();
    let cases = [
        (&[][..], "is damaged"),
        (&whole[..200], "is damaged"),
        (&flipped, "is damaged"),
        (&newer, "newer"),
    ];
    for (bytes, message) in cases {
        project.write("out/fit/model.bin", bytes);
        project
            .run("predict fit wave.csv --output p.csv")
            .exits(2)
            .complains(&["model.bin", message]);
    }
    project.run("reproduce").exits(0).ran(&["fit"]);
    project.run("predict fit wave.csv --output p.csv").exits(0);
}
