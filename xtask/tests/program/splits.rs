//! The split that a run writes, and keeping one from an earlier release.

use std::path::Path;

use crate::project::{CHECKOUT, Project, files_under, wave};

/// The lines of the test rows in a data set's split.
fn test_lines(project: &Project, dataset: &str) -> Vec<usize> {
    let split = project.read(&format!("out/{dataset}.split.csv"));
    split.lines().filter_map(|row| row.strip_suffix(",1,test")?.parse().ok()).collect()
}

#[test]
fn a_run_writes_each_split() {
    let project = Project::new().accepted();
    let all_train = "line,repeat,fold\n2,1,train\n3,1,train\n4,1,train\n";
    assert_eq!(project.read("out/line.split.csv"), all_train);
    let (data, tested) = (project.read("wave.csv"), project.read("out/fit/test_predictions.csv"));
    let lines = test_lines(&project, "wave");
    assert_eq!(lines.len(), 15);
    for (line, row) in lines.into_iter().zip(tested.lines().skip(1)) {
        assert!(row.contains(data.lines().nth(line - 1).unwrap()), "line {line}: {row}");
    }
}

#[test]
fn a_variant_writes_the_split_that_it_shares() {
    let project = Project::empty();
    project.write("wave.csv", wave(60));
    let keys = "path = 'wave.csv'\ntarget = 'y'\ntest_fraction = 0.25";
    let stage = "[stages.line]\nkind = 'ridge'\ndataset = ['both', 'one']";
    project.write(
        "pipeline.toml",
        format!("figures = false\n[datasets.both]\n{keys}\n[datasets.one]\n{keys}\nignore = ['z']\n{stage}"),
    );
    let project = project.accepted();
    assert_eq!(test_lines(&project, "one").len(), 15);
    assert_eq!(test_lines(&project, "one"), test_lines(&project, "both"));
}

#[test]
fn snapshots_and_pins_of_format_1_still_hold() {
    let project = Project::empty();
    for (name, bytes) in files_under(&Path::new(CHECKOUT).join("xtask/tests/format-1")) {
        project.write(&name, bytes);
    }
    project.remove("out");
    // The manual's step to keep a split. 0.1.0 wrote these lines to `test_predictions.csv`.
    let marked = |(line, row)| match line {
        1 => format!("{row},split\n"),
        3 | 4 | 6 | 18 | 21 | 24 => format!("{row},test\n"),
        _ => format!("{row},train\n"),
    };
    let data: String = (1..).zip(project.read("trial.csv").lines()).map(marked).collect();
    project.write("trial.csv", data);
    project.configure("test_fraction = 0.25", "split = \"split\"");

    // No search would end at these bandwidths, so only the pin can give them.
    let run = project.run("reproduce");
    assert!(matches!(run.code, Some(0 | 1)) && !run.err.contains("error"), "{run:?}");
    assert_eq!(project.numbers("tuned")["selected"]["sigma"]["dose"], 1.25);
    // A later release may add numbers to a stage, but must read the old ones and find them unmoved.
    let diff = project.run("diff").exits(0).out;
    let rows = diff.lines().filter(|line| line.starts_with("tuned") || line.starts_with("line"));
    let is_no_move =
        |row: &str| ["  added", "  setting", "  release"].iter().any(|why| row.contains(why));
    let moved = rows.filter(|row| !is_no_move(row));
    let moved: Vec<Vec<_>> = moved.map(|row| row.split_whitespace().take(3).collect()).collect();
    // Only the intervals have changed their method since, as the changelog says.
    assert_eq!(moved, [["tuned", "evaluation.coverage", "0.833333"]], "{diff}");
}
