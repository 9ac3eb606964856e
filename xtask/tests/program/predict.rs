//! Applying a saved model.

use std::os::unix::fs::symlink;

use crate::project::Project;

pub fn column(table: &str, name: &str) -> Vec<f64> {
    let mut lines = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let index = lines.next().unwrap().iter().position(|&header| header == name).unwrap();
    lines.map(|cells| cells[index].parse().unwrap()).collect()
}

#[test]
fn columns_are_matched_by_name_and_rows_keep_their_order() {
    let project = Project::new().accepted();
    // θ = 1, so the prediction is x.
    project.write("new.csv", "note;X\nb;-2.5\na;2\n");
    project.run("predict line new.csv --output p.csv").exits(0).says(&["2 predictions"]);
    let table = project.read("p.csv");
    assert_eq!(table.lines().next(), Some("note,X,prediction,lower,upper,extrapolated"));
    for (predicted, x) in column(&table, "prediction").into_iter().zip([-2.5, 2.0]) {
        assert!((predicted - x).abs() < 1e-12, "{table}");
    }
    project.run("predict line new.csv --output p.csv --no-intervals").exits(0);
    assert_eq!(project.read("p.csv").lines().next(), Some("note,X,prediction,extrapolated"));
}

#[test]
fn the_saved_model_repeats_the_test_predictions() {
    let project = Project::tuned().accepted();
    let tested = project.read("out/fit/test_predictions.csv");
    let inputs =
        tested.lines().map(|line| line.split(',').take(2).collect::<Vec<_>>().join(",") + "\n");
    project.write("new.csv", inputs.collect::<String>());
    project.run("predict fit new.csv --output p.csv").exits(0);
    for name in ["prediction", "lower", "upper"] {
        let (now, then) = (column(&project.read("p.csv"), name), column(&tested, name));
        assert_eq!(now.len(), 15);
        assert!(now.iter().zip(&then).all(|(a, b)| (a - b).abs() < 1e-9), "{now:?} {then:?}");
    }
}

#[test]
fn a_model_older_than_its_config_or_data_is_never_used() {
    let predict = |project: &Project| project.run("predict line line.csv --output p.csv");
    let project = Project::new();
    predict(&project).exits(2).complains(&["no fitted model yet", "reproduce line"]);
    let project = project.accepted();
    project.configure("lambda = 14", "lambda = 7");
    predict(&project).exits(2).complains(&["stale", "lambda"]);
    project.configure("lambda = 7", "lambda = 14");
    project.append("line.csv", "4,8\n");
    predict(&project).exits(2).complains(&["stale", "line.csv"]);
    assert!(!project.has("p.csv"));
}

#[test]
fn the_input_and_the_study_are_never_written_over() {
    let project = Project::new().accepted();
    project.write("new.csv", "x\n1\n");
    symlink("new.csv", project.path("link.csv")).unwrap();
    symlink("out/fit", project.path("folder")).unwrap();
    symlink("out/line/numbers.json", project.path("numbers.csv")).unwrap();
    project.write("kept.bin", &project.files("out/line")["model.bin"]);
    project.write("other/line.snap", project.read("snapshots/line.snap"));
    project.remove("out/bill");
    project.append("pipeline.toml", "[prose]\ngallery = 'figures'\nfigures = ['fit/knob.gif']");
    let before = project.files("");
    for output in [
        "new.csv",
        "out/../new.csv",
        "link.csv",
        "wave.csv",
        "pipeline.toml",
        "snapshots/fit.snap",
        "out/line/model.bin",
        "out/bill/model.bin",
        "out/report.html",
        "out/.cache/lock",
        "out/fit/STALE.txt",
        "nowhere/../out/results.tex",
        "folder/test_predictions.csv",
        "numbers.csv",
        "figures/index.txt",
        "kept.bin",
        "other/line.snap",
    ] {
        project
            .run(&format!("predict line new.csv --output {output}"))
            .exits(2)
            .complains(&["--output"]);
    }
    assert_eq!(project.files(""), before);
    for _ in 0..2 {
        project.run("predict line new.csv --output out/line/mine.csv").exits(0);
    }
}

#[test]
fn a_bad_input_leaves_the_old_output_whole() {
    let project = Project::new().accepted();
    project.write("p.csv", "earlier predictions");
    project.write("new.csv", "x\n1\nmany\n");
    let before = project.files("");
    project
        .run("predict line new.csv --output p.csv")
        .exits(2)
        .complains(&["new.csv", "line 3", "many"]);
    assert_eq!(project.files(""), before);
}

#[test]
fn a_formula_stays_text_and_a_negative_number_a_number() {
    let project = Project::new().accepted();
    project.write("new.csv", "note,x\n=1+1,-2\n@SUM(A1),3\n");
    let table = project.run("predict line new.csv --output -").exits(0).out;
    let rows: Vec<_> = table.lines().skip(1).collect();
    assert!(rows[0].starts_with("'=1+1,-2,-") && rows[1].starts_with("'@SUM(A1),3,"), "{table}");
}

#[test]
fn a_file_with_accents_is_marked_for_excel_and_a_pipe_is_not() {
    let project = Project::empty();
    project.write("d.csv", "x,town\n1,Zürich\n2,Zürich\n3,Zürich\n7,Bern\n8,Bern\n9,Bern\n");
    project.write("new.csv", "x\n2\n");
    let config = "figures = false\ndatasets.d = { path = 'd.csv', target = 'town' }";
    project.write(
        "pipeline.toml",
        format!("{config}\nstages.s = {{ kind = 'ridge', dataset = 'd' }}"),
    );
    let project = project.accepted();
    project.run("predict s new.csv --output p.csv").exits(0);
    let piped = project.run("predict s new.csv --output -").exits(0).out;
    assert!(piped.starts_with("x,prediction") && piped.contains("Zürich"), "{piped}");
    assert_eq!(project.read("p.csv"), format!("\u{feff}{piped}"));
}
