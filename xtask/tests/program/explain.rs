//! Explained predictions, and a model file by itself.

use std::fs::File;

use crate::predict::column;
use crate::project::{Project, Run, wave};

fn study(data: &str, dataset: &str, stage: &str) -> Project {
    let project = Project::empty();
    project.write("d.csv", data);
    let config = format!(
        "figures = false\n[datasets.d]\npath = 'd.csv'\n{dataset}\n[stages.s]\ndataset = 'd'\n{stage}"
    );
    project.write("pipeline.toml", config);
    project
}

fn sums(table: &str, names: &[&str]) -> Vec<f64> {
    let columns: Vec<Vec<f64>> = names.iter().map(|name| column(table, name)).collect();
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).sum()).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
        "{found:?} {expected:?}"
    );
}

#[test]
fn the_effects_of_a_line_are_its_slopes_times_the_distances_from_the_means() {
    // u = 2x + 10 at the site b, and v = −x.
    let data = "x,site,u,v\n1,a,2,-1\n2,b,14,-2\n4,a,8,-4\n9,b,28,-9\n";
    let project = study(data, "target = ['u', 'v']", "kind = 'ridge'\nlambda = 0").accepted();
    project.write("new.csv", "x,site\n5,b\n,a\n");
    let table = project.run("predict s new.csv --explain").exits(0).out;
    assert_close(&column(&table, "u_base"), &[13.0, 13.0]);
    assert_close(&column(&table, "u_effect_x"), &[2.0, 0.0]);
    assert_close(&column(&table, "u_effect_site"), &[5.0, -5.0]);
    assert_close(&column(&table, "v_effect_x"), &[-1.0, 0.0]);
}

#[test]
fn effects_add_up_to_the_prediction_or_to_a_probability() {
    let parts = ["base", "effect_x", "effect_z"];
    let project = study(&wave(90), "target = 'y'", "kind = 'fit'").accepted();
    let table = project.run("predict s d.csv --explain").exits(0).out;
    assert_close(&sums(&table, &parts), &column(&table, "prediction"));

    for classes in [&["no", "yes"][..], &["a", "b", "c"]] {
        let label = |line: &str| {
            let (features, y) = line.rsplit_once(',').unwrap();
            let class = |y: f64| classes[(1.5 * (y + 1.2)) as usize % classes.len()];
            format!("{features},{}\n", y.parse().map_or("y", class))
        };
        let data: String = wave(90).lines().map(label).collect();
        let project = study(&data, "target = 'y'", "kind = 'sweep'").accepted();
        let table = project.run("predict s d.csv --explain").exits(0).out;
        let candidates = classes[usize::from(classes.len() == 2)..].iter();
        let likeliest = (candidates.map(|class| column(&table, &format!("probability_{class}"))))
            .reduce(|a, b| a.iter().zip(b).map(|(a, b)| a.max(b)).collect());
        assert_close(&sums(&table, &parts), &likeliest.unwrap());
    }
}

#[test]
fn importance_under_cv_counts_a_row_once_however_many_repeats_hold_it() {
    let [once, often] = [1, 6].map(|repeats| {
        let dataset = format!("target = 'y'\ncv = {{ folds = 4, repeats = {repeats} }}");
        let project = study(&wave(120), &dataset, "kind = 'sweep'\nsigma = 1").accepted();
        ["x", "x_se"].map(|name| project.numbers("s")["importance"][name].as_f64().unwrap())
    });
    // Shuffling x adds twice the variance of its sine, which is 1/2.
    assert!((often[0] - 0.95).abs() < 0.15, "{often:?}");
    assert!(often[1] > 0.55 * once[1], "{once:?} {often:?}");
}

#[test]
fn interactions_name_two_features() {
    for (pairs, words) in [
        ("['x', 'z']", "pairs of features"),
        ("[['x', 'zz']]", "zz"),
        ("[['x', 'X']]", "with itself"),
    ] {
        let project =
            study(&wave(30), "target = 'y'", &format!("kind = 'fit'\ninteractions = {pairs}"));
        project.run("reproduce").exits(2).complains(&[words]).complains(&["pipeline.toml:8"]);
    }
}

#[test]
fn a_model_file_reads_rows_as_its_study_did_and_needs_no_study() {
    let data = "x,y\n1,2\n2,4\n-9,6\n5,10\n4,8\n";
    let project = study(data, "target = 'y'\nna = [-9]", "kind = 'ridge'\nlambda = 0").accepted();
    let alone = Project::empty();
    alone.write("model.bin", &project.files("out/s")["model.bin"]);
    alone.write("new.csv", "x\n10\n-9\n");
    let input = File::open(alone.path("new.csv")).unwrap();
    let run = Run::of(alone.command("predict model.bin -").stdin(input));
    let table = run.exits(0).complains(&["standard input"]).out;
    assert_close(&column(&table, "prediction"), &[20.0, 6.0]);

    alone.write("new.csv", "x;note\n1,500;a\n");
    alone.run("predict model.bin new.csv").exits(2).complains(&["pass `--decimal"]);
    let table = alone.run("predict model.bin new.csv --decimal ,").exits(0).out;
    assert_close(&column(&table.replace("\"1,500\"", "x"), "prediction"), &[3.0]);

    alone.run("predict other.bin new.csv").exits(2).complains(&["could not read", "other.bin"]);
    alone.run("predict ./new.csv new.csv").exits(2).complains(&["new.csv", "model.bin"]);
    alone.run("predict model.bin new.csv --output model.bin").exits(2).complains(&["--output"]);
}
