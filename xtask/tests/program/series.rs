//! From a series to its next values, as a user would.

use crate::project::Project;

/// Eight years of months that rise by 2, with 30 more in December.
fn monthly() -> Project {
    let project = Project::empty();
    let row = |at: usize| {
        let y = 2 * at + at * at % 7 % 2 + if at % 12 == 11 { 30 } else { 0 };
        format!("{}-{:02}-01,{y}\n", 2016 + at / 12, at % 12 + 1)
    };
    project.write("d.csv", format!("month,y\n{}", (0..96).map(row).collect::<String>()));
    project.run("init d.csv --target y").exits(0);
    project.configure("[datasets.d]", "figures = false\n[datasets.d]");
    project
}

#[test]
fn init_reproduce_and_predict_give_next_year() {
    let project = monthly();
    let config = project.read("pipeline.toml");
    assert!(config.contains("\ntime = \"month\"") && !config.contains("test_fraction"), "{config}");
    project.run("reproduce --accept").exits(0).says(&["naive RMSE"]);
    project.write("next.csv", "month\n2024-01-01\n2024-12-01\n");
    project.run("predict d next.csv --output found.csv").exits(0);
    let found = project.read("found.csv");
    for (line, expected) in found.lines().skip(1).zip([192.5, 244.5]) {
        let predicted: f64 = line.split(',').nth(1).unwrap().parse().unwrap();
        assert!((predicted - expected).abs() < 1.5, "{found}");
    }
    // A fresh clone has only the snapshot and its pins.
    std::fs::remove_dir_all(project.path("out")).unwrap();
    project.run("reproduce").exits(0);
    project.run("predict d next.csv --output again.csv").exits(0);
    assert_eq!(project.read("again.csv"), found);

    project.write("next.csv", "month,note\n2024-01-01,a\n,b\n");
    let refused = project.run("predict d next.csv --output found.csv").exits(2);
    refused.complains(&["line 3", "needs the row's time"]);
}

#[test]
fn folds_of_a_series_are_scored_against_the_last_season() {
    let project = monthly();
    project.configure("[stages.d]", "cv = { folds = 4 }\n[stages.d]");
    project.run("reproduce --accept").exits(0);
    let evaluation = &project.numbers("d")["evaluation"];
    let rmse = |of: &str| evaluation[of]["rmse"].as_f64().unwrap();
    // Each fold is one year, which lies 24 above the one before.
    assert!(evaluation["on"] == "cv" && (rmse("last_season") - 24.0).abs() < 0.5, "{evaluation}");
    assert!(rmse("model") < 2.0, "{evaluation}");
}

#[test]
fn a_named_kernel_and_a_stage_that_explains_one_fit_keep_their_own_kernel() {
    let project = monthly();
    let stages = "[stages.s]\nkind = \"sweep\"\ndataset = \"d\"\n[stages.parts]\nkind = \"shrink\"\nmodel = \"s\"\n";
    project.append("pipeline.toml", stages);
    project.run("reproduce --accept").exits(0).says(&["as a plain number"]);
    assert_eq!(project.numbers("s")["solver"], "kalman");
    project.configure("[stages.s]", "[stages.s]\nkernel = \"matern52\"");
    project.run("reproduce --accept").exits(0);
    assert!(project.numbers("s")["selected"]["sigma"]["month"].is_number());
}
