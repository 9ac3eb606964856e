//! The shipped study.

use std::fs;
use std::path::Path;

use crate::project::{CHECKOUT, Project, Run, files_under};

/// Under `cargo insta test`, a changed number leaves a pending snapshot for review.
#[test]
fn matches_its_snapshots() {
    let checkout = Path::new(CHECKOUT);
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(checkout.join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_comparator(Box::new(ridgebook::WithinLastDigit));
    for snapshot in ridgebook::snapshots(&checkout.join("pipeline.toml")).unwrap() {
        settings.set_description(snapshot.description);
        settings.bind(|| insta::assert_snapshot!(snapshot.stage, snapshot.text));
    }
}

#[test]
fn the_examples_match_their_snapshots_and_their_texts() {
    let project = Project::empty();
    for folder in ["data", "examples"] {
        for (name, bytes) in files_under(&Path::new(CHECKOUT).join(folder)) {
            project.write(&format!("{folder}/{name}"), bytes);
        }
    }
    for example in ["regression", "rare-class"] {
        project.run(&format!("reproduce --force --config examples/{example}")).exits(0);
    }
}

/// A clone of the study, with `line_end` in its text files.
fn clone(line_end: &str) -> Project {
    let (project, checkout) = (Project::empty(), Path::new(CHECKOUT));
    let folders = ["data", "docs", "snapshots"].into_iter().flat_map(|folder| {
        files_under(&checkout.join(folder))
            .into_iter()
            .map(move |(name, bytes)| (format!("{folder}/{name}"), bytes))
    });
    let files = ["pipeline.toml", "README.md"]
        .map(|name| Some((name.to_owned(), fs::read(checkout.join(name)).ok()?)));
    for (name, bytes) in folders.chain(files.into_iter().flatten()) {
        match String::from_utf8(bytes) {
            Ok(text) => project.write(&name, text.replace("\r\n", "\n").replace('\n', line_end)),
            Err(binary) => project.write(&name, binary.into_bytes()),
        }
    }
    project
}

#[test]
fn a_clone_with_crlf_passes_and_stays_clean() {
    let project = clone("\r\n");
    let before = project.files("");
    project.run("reproduce").exits(0);
    project.run("accept").exits(0);
    project.remove("out");
    assert!(project.files("") == before);
}

#[test]
fn one_thread_passes_and_two_runs_write_the_same_bytes() {
    let project = clone("\n");
    Run::of(project.command("reproduce").env("RAYON_NUM_THREADS", "1")).exits(0);
    let mut runs = (0..2).map(|_| {
        project.remove("out");
        Run::of(project.command("reproduce").env("RAYON_NUM_THREADS", "2")).exits(0);
        project.files("out")
    });
    let (first, second) = (runs.next().unwrap(), runs.next().unwrap());
    let differing: Vec<_> =
        first.keys().filter(|&name| first.get(name) != second.get(name)).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn one_changed_value_fails_just_the_stages_that_read_it() {
    let project = clone("\n");
    project.configure("title =", "figures = false\ntitle =");
    project.edit("data/damped_sine_train.csv", ",-0.427", ",-0.527");
    project.run("reproduce").exits(1).says(&["bridge", "bill_by_points", "4.305"]);
    let pending: Vec<_> =
        project.files("snapshots").into_keys().filter(|name| name.ends_with(".new")).collect();
    assert_eq!(pending, ["bridge.snap.new", "sweep.snap.new"]);
}
