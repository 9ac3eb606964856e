//! Cross-validation: its scores, what may not cross a fold, and its cache.

use std::collections::BTreeMap;

use crate::project::{Project, wave};

/// A study of `data`, whose data set `d` has these `keys`.
pub fn study(data: String, keys: &str, stages: &str) -> Project {
    let project = Project::empty();
    project.write("d.csv", data);
    let dataset = format!("[datasets.d]\npath = 'd.csv'\ntarget = 'y'\n{keys}");
    project.write("pipeline.toml", format!("figures = false\n{dataset}\n{stages}\n"));
    project
}

/// The rows of a CSV file without quotes, each by its columns' names.
pub fn records(project: &Project, file: &str) -> Vec<BTreeMap<String, String>> {
    let text = project.read(file);
    let mut rows = text.lines().map(|line| line.split(',').map(str::to_owned));
    let header: Vec<_> = rows.next().unwrap().collect();
    rows.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

pub fn errors<'a>(rows: impl IntoIterator<Item = &'a BTreeMap<String, String>>) -> Vec<f64> {
    let number = |cell: &String| cell.parse::<f64>().unwrap();
    rows.into_iter().map(|row| number(&row["y"]) - number(&row["prediction"])).collect()
}

pub fn rmse(errors: &[f64]) -> f64 {
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

#[track_caller]
pub fn assert_near(found: &serde_json::Value, expected: f64) {
    let found = found.as_f64().unwrap();
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}

const SWEEP: &str = "[stages.s]\nkind = 'sweep'\ndataset = 'd'";

#[test]
fn the_scores_are_those_of_the_written_predictions() {
    let project = study(wave(40), "cv = { folds = 4, repeats = 2 }", SWEEP);
    project.run("reproduce --accept").exits(0).says(&["s", "cv RMSE"]);
    let (numbers, rows) = (project.numbers("s"), records(&project, "out/s/cv_predictions.csv"));
    let evaluation = &numbers["evaluation"];
    assert_eq!((evaluation["on"].as_str(), rows.len()), (Some("cv"), 80));
    assert_eq!(numbers["rows"]["train"], 40);
    assert_near(&evaluation["model"]["rmse"], rmse(&errors(&rows)));
    let last = rows.iter().filter(|row| row["repeat"] == "2" && row["fold"] == "4");
    assert_near(&evaluation["folds"][7]["rmse"], rmse(&errors(last)));

    // A row is one draw, however often it was held out.
    let all = errors(&rows);
    let by_row: Vec<f64> =
        (0..40).map(|at| f64::midpoint(all[at].abs(), all[at + 40].abs())).collect();
    let mean = by_row.iter().sum::<f64>() / 40.0;
    let variance = by_row.iter().map(|error| (error - mean).powi(2)).sum::<f64>() / 39.0;
    assert_near(&evaluation["model"]["mae_se"], (variance / 40.0).sqrt());

    let place = |row: &BTreeMap<_, String>| ["line", "repeat", "fold"].map(|key| row[key].clone());
    let split = records(&project, "out/d.split.csv");
    assert_eq!(Vec::from_iter(split.iter().map(place)), Vec::from_iter(rows.iter().map(place)));
}

#[test]
fn nothing_about_a_fold_s_rows_reaches_the_model_that_predicts_them() {
    // Line 2 has a blank to fill. The others of its fold change beyond recognition.
    let data = |shift: f64| {
        let row = |(at, row): (usize, &str)| {
            let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
            let shift = if at % 3 == 0 { shift } else { 0.0 };
            let z = if at == 0 { String::new() } else { (cells[1] + shift).to_string() };
            format!("{},{},{z},{}\n", at % 3, cells[0], cells[2] * (1.0 + shift))
        };
        "part,x,z,y\n".to_owned()
            + &wave(45).lines().skip(1).enumerate().map(row).collect::<String>()
    };
    let stages = format!(
        "{SWEEP}\n[stages.child]\nkind = 'line_vs_kernel'\nmodel = 's'\n[stages.best]\nkind = 'fit'\ndataset = 'd'"
    );
    let [before, after] =
        [0.0, 3.0].map(|shift| study(data(shift), "split = 'part'", &stages).accepted());
    for stage in ["s", "child", "best"] {
        let predicted = |project, at: usize| {
            let row = &records(project, &format!("out/{stage}/cv_predictions.csv"))[at];
            ["prediction", "lower", "upper"].map(|column| row[column].clone())
        };
        assert_eq!(predicted(&before, 0), predicted(&after, 0), "{stage}");
        assert_ne!(predicted(&before, 1), predicted(&after, 1), "{stage}");
    }
}

#[test]
fn pure_noise_is_not_predicted() {
    let mut random = fastrand::Rng::with_seed(1);
    let header: String = (0..40).map(|column| format!("x{column},")).collect();
    let mut row = || (0..41).map(|_| format!("{:.3}", random.f64())).collect::<Vec<_>>().join(",");
    let data = format!("{header}y\n") + &(0..120).map(|_| row() + "\n").collect::<String>();
    let project = study(data, "cv = {}", "[stages.s]\nkind = 'fit'\ndataset = 'd'").accepted();
    let evaluation = &project.numbers("s")["evaluation"];
    assert!((-0.2..0.05).contains(&evaluation["model"]["r2"].as_f64().unwrap()), "{evaluation}");
    assert_ne!(evaluation["verdict"], "clearly better");
}

#[test]
fn the_saved_model_is_fitted_on_all_rows() {
    let predictions = |keys| {
        let project = study(wave(30), keys, SWEEP).accepted();
        project.run("predict s d.csv --output -").exits(0).out
    };
    assert_eq!(predictions("cv = { folds = 3 }"), predictions(""));
}

#[test]
fn folds_are_cached_and_each_has_its_pin() {
    let project = study(wave(30), "cv = { folds = 3 }", SWEEP).accepted();
    assert_eq!(project.read("snapshots/s.snap").matches("@pin").count(), 4);
    project.remove("out/.cache/s.jobs/s@1.2.record");
    project.remove("out/s/numbers.json");
    project.run("reproduce").exits(0).ran(&["s"]).complains(&["s: 2 of 3 folds are cached"]);
    assert!(!project.run("reproduce --force").exits(0).err.contains("are cached"));

    // No search would end at this bandwidth, and only a fold's pin can give it to that fold.
    let pins = project.read("snapshots/s.snap");
    let own = project.numbers("s")["selected"]["sigma"]["x"].to_string();
    let pin = pins.lines().find(|line| line.starts_with("@pin") && !line.contains(&own)).unwrap();
    let key = pin.split(' ').nth(1).unwrap();
    project.edit("snapshots/s.snap", pin, &format!("@pin {key} {{\"x\":90.0,\"z\":0.1}}"));
    project.run("reproduce").exits(1).complains(&["2 of 3 folds"]).says(&["evaluation.model.rmse"]);
}

#[test]
fn keys_that_cannot_go_with_folds_are_refused() {
    for (keys, more, fault) in [
        ("cv = 5", "", "such as `{ folds = 5 }`"),
        ("cv = { fold = 5 }", "", "did you mean `folds`?"),
        ("cv = { folds = 31 }", "", "31 folds are too many for 30 rows"),
        ("cv = {}\ntest_fraction = 0.2", "", "exclude each other"),
        ("cv = {}", "\nselect = 'test'", "needs a test set"),
        ("time = 'x'\ntest_fraction = 0.2", "", "its own future"),
    ] {
        study(wave(30), keys, &format!("{SWEEP}{more}"))
            .run("reproduce")
            .exits(2)
            .complains(&[fault]);
    }
}
