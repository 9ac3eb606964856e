//! Probabilities, thresholds, intervals and bounds, from the config to the predictions.

use crate::predict::column;
use crate::project::Project;

/// 300 training and 2,000 test rows of x in 0 to 1, with the target that x and a uniform draw give.
fn study(kind: &str, target: fn(f64, f64) -> String, [data, stage]: [&str; 2]) -> Project {
    let (project, mut rng) = (Project::empty(), fastrand::Rng::with_seed(4));
    for (file, rows) in [("train.csv", 300), ("test.csv", 2000)] {
        let mut row = |_| {
            let x = rng.f64();
            format!("{x:.5},{}\n", target(x, rng.f64()))
        };
        project.write(file, format!("x,y\n{}", (0..rows).map(&mut row).collect::<String>()));
    }
    project.write(
        "pipeline.toml",
        format!(
            "figures = false\n[datasets.d]\npath = \"train.csv\"\ntest = \"test.csv\"\ntarget = \"y\"\n\
             {data}\n[stages.s]\nkind = \"{kind}\"\ndataset = \"d\"\n{stage}\n"
        ),
    );
    project
}

fn event(x: f64, draw: f64) -> String {
    if draw < 0.4 * x * x { "ill" } else { "well" }.to_owned()
}

/// Geometric counts, mostly 0 where x is small.
fn count(x: f64, draw: f64) -> String {
    (-10.0 * x.powi(3) * (1.0 - draw).ln()).floor().to_string()
}

fn number(project: &Project, path: &str) -> f64 {
    project.numbers("s")["evaluation"].pointer(path).and_then(|found| found.as_f64()).unwrap()
}

#[test]
fn every_classifier_gives_probabilities_and_a_rare_class_shows_in_the_headline() {
    for kind in ["fit", "sweep", "ridge"] {
        let project = study(kind, event, ["", ""]);
        let run = project.run("reproduce --accept").exits(0);
        let run = run.says(&["test log loss", "a constant's", "balanced accuracy"]);
        run.says(&["`positive`", "\"ill\""]).says(&["predictions miss", "`threshold = "]);
        project.run("predict s test.csv --output p.csv").exits(0);
        let (tested, again) = (project.read("out/s/test_predictions.csv"), project.read("p.csv"));
        assert_eq!(column(&tested, "line")[..2], [2.0, 3.0]);
        let [x, ill, well] =
            ["x", "probability_ill", "probability_well"].map(|name| column(&again, name));
        assert_eq!(ill, column(&tested, "probability_ill"), "{kind}");
        assert!(ill.iter().zip(well).all(|(ill, well)| (ill + well - 1.0).abs() < 1e-12));
        let off: f64 = x.iter().zip(ill).map(|(x, ill)| (0.4 * x * x - ill).abs()).sum();
        assert!(off / 2000.0 < 0.05, "{kind}: {off}");
    }
}

#[test]
fn a_threshold_trades_false_alarms_for_sensitivity_without_the_test_rows() {
    let project = study("fit", event, ["", "threshold = { sensitivity = 0.9 }"]).accepted();
    assert!((0.8..0.99).contains(&number(&project, "/model/sensitivity")));
    let threshold = number(&project, "/threshold");
    project.write("test.csv", "x,y\n0.1,ill\n0.9,well\n");
    assert_eq!(number(&project.accepted(), "/threshold"), threshold);

    let project = study("sweep", event, ["positive = \"WELL\"", "threshold = 0.85"]).accepted();
    project.run("predict s test.csv --output p.csv").exits(0);
    let table = project.read("p.csv");
    for (line, well) in table.lines().skip(1).zip(column(&table, "probability_well")) {
        assert_eq!(line.split(',').nth(2) == Some("well"), well >= 0.85, "{line}");
    }
}

#[test]
fn intervals_of_counts_stay_above_zero_and_cover_evenly() {
    for kind in ["fit", "sweep", "ridge"] {
        let project = study(kind, count, ["", ""]);
        project.run("reproduce --accept").exits(0).says(&["0 or more", "`bounds = false`"]);
        assert!((0.92..0.99).contains(&number(&project, "/coverage")), "{kind}");
        for fifth in 0..5 {
            assert!(
                number(&project, &format!("/coverage_by_fifth/{fifth}")) >= 0.89,
                "{kind} {fifth}"
            );
        }
        let table = project.read("out/s/test_predictions.csv");
        let least = |name| column(&table, name).into_iter().fold(f64::MAX, f64::min);
        assert_eq!(least("lower"), 0.0);
        match kind {
            "fit" => assert!(least("prediction") >= 0.0),
            "ridge" => assert!(least("prediction") < 0.0, "a line stays a line"),
            _ => {}
        }
    }
}

#[test]
fn bounds_can_be_given_or_lifted() {
    let share = |x: f64, draw: f64| (140.0 * x + 20.0 * draw - 30.0).clamp(0.0, 100.0).to_string();
    for (bounds, is_held) in [("[0, 100]", true), ("{ Y = [0, 100] }", true), ("false", false)] {
        let project = study("ridge", share, [&format!("bounds = {bounds}"), ""]).accepted();
        project.run("predict s test.csv --output p.csv").exits(0);
        for end in ["lower", "upper"] {
            let ends = column(&project.read("p.csv"), end);
            assert_eq!(ends.iter().all(|end| (0.0..=100.0).contains(end)), is_held, "{bounds}");
        }
    }
}

#[test]
fn a_key_that_does_not_suit_the_target_is_refused() {
    for (target, keys, message) in [
        (count as fn(f64, f64) -> String, ["bounds = [0, 5]", ""], "is outside `bounds`, 0 to 5"),
        (count, ["bounds = [5, 0]", ""], "a lower and a higher number"),
        (count, ["bounds = { z = [0, inf] }", ""], "there is no target \"z\""),
        (count, ["positive = 1", ""], "Remove `positive`"),
        (count, ["", "threshold = 0.2"], "needs a target with two classes"),
        (count, ["", "lambda = 1"], "`fit` learns its own model"),
        (event, ["bounds = [0, 1]", ""], "Remove `bounds`"),
        (event, ["positive = \"sick\"", ""], "one of \"ill\", \"well\""),
        (event, ["", "threshold = { recall = 0.9 }"], "`{ sensitivity = 0.9 }`"),
    ] {
        study("fit", target, keys).run("reproduce").exits(2).complains(&[message]);
    }
}

#[test]
fn a_model_of_noise_says_that_it_is_no_better_than_a_constant() {
    let project = study("fit", |_, draw| draw.to_string(), ["", ""]);
    project.run("reproduce --accept").exits(0).says(&["constant", "Try more rows"]);
}
