//! Paired differences, `compare` and `learning_curve`.

use crate::folds::{assert_near, errors, records, rmse, study};
use crate::project::{Project, wave};

const STAGES: &str = "
[stages.curved]
kind = 'sweep'
dataset = 'd'
[stages.line]
kind = 'ridge'
dataset = 'd'
[stages.both]
kind = 'compare'
stages = ['line', 'curved']
";

#[test]
fn a_comparison_pairs_the_rows_of_the_written_predictions() {
    let project = study(wave(80), "test_fraction = 0.25", STAGES);
    let run = project.run("reproduce both --accept").exits(0).ran(&["both", "curved", "line"]);
    run.says(&["both: curved has the lowest test RMSE. It is clearly better than line."]);
    let [curved, line] = ["curved", "line"]
        .map(|stage| errors(&records(&project, &format!("out/{stage}/test_predictions.csv"))));
    // To first order, a row moves an RMSE by its squared error over twice that RMSE.
    let moves =
        |row: usize| (line[row].powi(2) / rmse(&line) - curved[row].powi(2) / rmse(&curved)) / 2.0;
    let gain = rmse(&line) - rmse(&curved);
    let variance = (0..20).map(|row| (moves(row) - gain / 2.0).powi(2)).sum::<f64>() / 19.0;

    let (ranking, own) =
        (&project.numbers("both")["ranking"], &project.numbers("curved")["evaluation"]);
    assert_eq!([&ranking["curved"]["rank"], &ranking["line"]["rank"]], [1, 2]);
    assert_near(&ranking["line"]["gain_over"]["curved"], -gain);
    assert_near(&ranking["curved"]["gain_over"]["line_se"], (variance / 20.0).sqrt());
    assert_near(&own["gain_over_linear"], gain);
    assert_near(&own["gain_over_linear_se"], (variance / 20.0).sqrt());
    assert_eq!([&own["verdict"], &ranking["line"]["verdict"]], ["clearly better", "clearly worse"]);
    assert_eq!(project.numbers("line")["evaluation"]["verdict"], "the same");
}

#[test]
fn a_gain_over_folds_counts_each_row_once_and_doubles_its_variance() {
    let project = study(wave(30), "cv = { folds = 3, repeats = 2 }", STAGES).accepted();
    let [curved, line] = ["curved", "line"]
        .map(|stage| errors(&records(&project, &format!("out/{stage}/cv_predictions.csv"))));
    let moves =
        |at: usize| (line[at].powi(2) / rmse(&line) - curved[at].powi(2) / rmse(&curved)) / 2.0;
    let centre = (rmse(&line) - rmse(&curved)) / 2.0;
    let squares = (0..30).map(|row| (f64::midpoint(moves(row), moves(row + 30)) - centre).powi(2));
    let expected = (2.0 * squares.sum::<f64>() / 29.0 / 30.0).sqrt();
    assert_near(&project.numbers("both")["ranking"]["curved"]["gain_over"]["line_se"], expected);
    assert_near(&project.numbers("curved")["evaluation"]["gain_over_linear_se"], expected);
}

#[test]
fn a_comparison_follows_the_stages_that_it_names() {
    let project = study(wave(30), "cv = { folds = 3 }", STAGES).accepted();
    project.configure("kind = 'ridge'", "kind = 'ridge'\nlambda = 50");
    project.run("status").exits(1).says(&["both", "stale", "line.lambda"]);
    project.run("reproduce --accept").exits(0).ran(&["both", "line"]);
    project.run("predict both d.csv --output p.csv").exits(2).complains(&["saves no model"]);
}

#[test]
fn stages_on_other_rows_are_refused_until_the_advice_is_taken() {
    let numbered =
        |(at, row)| format!("{},{row}\n", if at == 0 { "id".into() } else { format!("r{at}") });
    let data = wave(30).lines().enumerate().map(numbered).collect();
    let fewer = "cv = {}\n[datasets.fewer]\npath = 'd.csv'\ntarget = 'y'\nignore = ['z']\ncv = {}";
    let project = study(data, fewer, &STAGES.replacen("'d'", "'fewer'", 1));
    project.run("reproduce").exits(2).complains(&["line and curved cannot be compared", "`id`"]);
    project
        .write("pipeline.toml", project.read("pipeline.toml").replace("cv =", "id = 'id'\ncv ="));
    project.accepted();
}

#[test]
fn what_cannot_be_compared_or_refitted_is_refused() {
    for (stage, fault) in [
        ("kind = 'compare'", "`stages` is missing"),
        ("kind = 'compare'\nstages = ['fit']", "a list of 2 to"),
        ("kind = 'compare'\nstages = ['fit', 'fit']", "listed twice"),
        ("kind = 'compare'\nstages = ['fit', 'lin']", "did you mean `line`?"),
        ("kind = 'compare'\nstages = ['fit', 'line.x']", "unknown stage `line.x`"),
        ("kind = 'compare'\nstages = ['fit', 'bill']", "scores no model"),
        ("kind = 'compare'\nstages = ['fit', 'more']", "is a comparison"),
        ("kind = 'compare'\nstages = ['fit', 'line']\nmodel = 'fit'", "no effect"),
        (
            "kind = 'compare'\nstages = ['fit', 'line']\n[stages.z]\nkind = 'vote'\nmodel = 'more'",
            "no model of its own",
        ),
        ("kind = 'sweep'\ndataset = 'wave'\nstages = ['fit']", "only in `compare`"),
        ("kind = 'learning_curve'", "`model` is missing"),
        ("kind = 'learning_curve'\nmodel = 'fit'\nlambda = 1", "no effect"),
        ("kind = 'learning_curve'\nmodel = 'line'", "needs held-out rows"),
    ] {
        let project = Project::new();
        project.append("pipeline.toml", &format!("[stages.more]\n{stage}\n"));
        project.run("status").exits(2).complains(&[fault]);
    }
}

#[test]
fn variants_share_their_folds_and_are_ranked() {
    let fewer = "cv = {}\n[datasets.fewer]\npath = 'd.csv'\ntarget = 'y'\nignore = ['x']\ncv = {}";
    let project = study(wave(60), fewer, "[stages.s]\nkind = 'sweep'\ndataset = ['fewer', 'd']");
    project
        .run("reproduce --accept")
        .exits(0)
        .says(&["d has the lowest cv RMSE", "better than fewer"]);
    assert_eq!(project.read("out/d.split.csv"), project.read("out/fewer.split.csv"));
    let error =
        |variant| rmse(&errors(&records(&project, &format!("out/s/{variant}/cv_predictions.csv"))));
    assert_near(
        &project.numbers("s")["ranking"]["d"]["gain_over"]["fewer"],
        error("fewer") - error("d"),
    );
}

#[test]
fn a_learning_curve_falls_to_the_error_of_its_model() {
    let curve = "[stages.curve]\nkind = 'learning_curve'\nmodel = 'curved'";
    for keys in ["test_fraction = 0.25", "cv = { folds = 4 }"] {
        let project = study(wave(80), keys, &format!("{STAGES}{curve}"));
        project.configure("figures = false", "");
        project.run("reproduce curve --accept").exits(0).says(&["more rows are likely to help"]);
        let numbers = project.numbers("curve");
        let points = numbers["curve"].as_array().unwrap();
        assert_eq!(Vec::from_iter(points.iter().map(|point| &point["rows"])), [15, 30, 45, 60]);
        let whole = project.numbers("curved")["evaluation"]["model"]["rmse"].as_f64().unwrap();
        assert_near(&points[3]["rmse"], whole);
        assert_near(&numbers["gain_over_half"], points[1]["rmse"].as_f64().unwrap() - whole);
        assert!(project.read("out/curve/curve.svg").contains("two standard errors"));
    }
}
