//! What a `command` stage hands over: its numbers, its images and its predictions.

use crate::folds::{assert_near, records, study};
use crate::project::{Project, wave};

const NUMBERS: &str = r#"{"kept": 120, "mean": 0.4219, "mean_se": 0.01, "by": {"<b>é": [-1, null, true]},
    "evaluation": {"model": {"é": 0.5, "é_se": 0.1}}}"#;

fn describing() -> Project {
    let project = Project::empty();
    project.write(
        "pipeline.toml",
        "[stages.own]
        kind = 'command'
        run = 'cp given.json out/own/numbers.json; cp given.svg plots/a.svg; cp given.svg out/own/a.svg'
        inputs = ['given.json', 'given.svg']
        outputs = ['plots/a.svg', 'out/own/a.svg']
        numbers = 'out/own/numbers.json'
        [[claims]]
        source = 'The paper'
        published = { 'own.mean' = '0.42' }
        [prose]
        files = ['paper.md']
        gallery = 'gallery'
        figures = ['own/a.svg']",
    );
    project.write("given.json", NUMBERS);
    project.write("given.svg", "<svg/>");
    project.write("paper.md", "We kept ?<!--= own.kept --> rows.");
    project
}

#[test]
fn its_numbers_and_images_are_like_any_others() {
    let project = describing();
    project.run("reproduce --accept").exits(0).says(&["own", "kept 120, mean 0.4219 ± 0.010"]);
    project.run("reproduce").exits(0).ran(&[]).says(&["own.mean", "holds"]);
    assert!(project.read("paper.md").starts_with("We kept 120<"));
    assert_eq!(project.read("gallery/own/a.svg"), "<svg/>");
    let report = project.read("out/report.html");
    // This is "<svg/>" in Base64.
    assert_eq!(report.matches("data:image/svg+xml;base64,PHN2Zy8+").count(), 2);
    assert!(report.contains("&lt;b&gt;é") && !report.contains("<b>é"));
    assert!(project.read("out/results.tex").contains(r"\newresult{own.mean}"));

    project.edit("given.json", "0.4219", "0.42190001");
    project.run("reproduce").says(&["own", "ran", "matches"]);
    project.write("given.json", NUMBERS.replace("0.4219", "0.5").replace("120", "119"));
    let run = project.run("reproduce").exits(1).says(&["own.mean", "FAILS"]).says(&["120 → 119"]);
    assert!(!run.out.contains("ridgebook may have"), "{}", run.out);
    let diff = project.run("diff").says(&["own", "input given.json", "other contents"]);
    diff.says(&["own", "mean", "0.421900", "0.500000", "+19%"]).says(&["kept", "120", "119", "-1"]);
}

#[test]
fn numbers_that_cannot_be_read_fail_the_stage() {
    let project = describing();
    let long = format!("{{\"{}\": 1}}", "x".repeat(70_000));
    for (json, fault) in [
        ("{\"a\": NaN}", "line 1 column 7"),
        ("[1, 2]", "have no names"),
        ("", "is not JSON"),
        (&long, "over 200 characters"),
    ] {
        project.write("given.json", json);
        project.run("reproduce --accept").exits(2).complains(&["out/own/numbers.json", fault]);
    }
    assert!(!project.has("snapshots/own.snap"));
}

/// `copy` hands in what `line` predicted, so the two must score alike.
fn copying(data: String, keys: &str, file: &str) -> Project {
    let stages = format!(
        "[stages.line]\nkind = 'ridge'\ndataset = 'd'
        [stages.copy]\nkind = 'command'\nrun = 'cp out/line/{file} p.csv'
        inputs = ['out/line/{file}']\npredictions = 'p.csv'
        [stages.both]\nkind = 'compare'\nstages = ['line', 'copy']"
    );
    study(data, keys, &stages)
}

#[test]
fn predictions_score_as_a_stage_s_own_do_on_every_kind_of_split() {
    let classes = |names: [&str; 3]| {
        let row = |at: usize| format!("{at},{}\n", names[(at / 20 + at * at % 7 / 4) % 3]);
        "x,y\n".to_owned() + &(0..60).map(row).collect::<String>()
    };
    let (test, cv) = ("test_predictions.csv", "cv_predictions.csv");
    for (data, keys, file) in [
        (wave(50), "test_fraction = 0.3\nweight = 'z'", test),
        (wave(50), "test = 'd.csv'", test),
        (wave(50), "cv = { folds = 3, repeats = 2 }", cv),
        (wave(60), "time = 'x'\ncv = { folds = 3 }", cv),
        (wave(60), "time = 'x'", test),
        (classes(["no", "yes", "no"]), "cv = { folds = 3 }", cv),
        (classes(["a", "b", "c"]), "test_fraction = 0.3", test),
    ] {
        let project = copying(data, keys, file);
        project.run("reproduce --accept").exits(0).says(&["both", "is the same as"]);
        let [own, copy] =
            ["line", "copy"].map(|stage| project.numbers(stage)["evaluation"].clone());
        assert_eq!(own["on"], copy["on"]);
        for (name, score) in own["model"].as_object().unwrap() {
            assert_near(&copy["model"][name], score.as_f64().unwrap());
        }
    }
    let project = copying(wave(50), "cv = {}", cv);
    project.configure("target = 'y'", "target = ['y', 'z']");
    let project = project.accepted();
    let rmse =
        |stage| project.numbers(stage)["targets"]["z"]["evaluation"]["model"]["rmse"].clone();
    assert_near(&rmse("copy"), rmse("line").as_f64().unwrap());
}

#[test]
fn a_command_gets_the_split_and_runs_again_when_that_changes() {
    let zero = "[stages.zero]\nkind = 'command'\npredictions = 'p.csv'
        run = 'sed -e 1s/$/,prediction/ -e 1!s/$/,0/ out/d.split.csv > p.csv'";
    let project = study(wave(40), "test_fraction = 0.25", zero);
    for seed in ["", "seed = 1\n"] {
        project.configure("figures", &format!("{seed}figures"));
        project.run("reproduce --accept").exits(0).ran(&["zero"]);
        let (rows, split) = (records(&project, "d.csv"), records(&project, "out/d.split.csv"));
        let tested = rows.iter().zip(&split).filter(|(_, own)| own["fold"] == "test");
        let y: Vec<f64> = tested.map(|(row, _)| row["y"].parse().unwrap()).collect();
        assert_near(
            &project.numbers("zero")["evaluation"]["model"]["rmse"],
            crate::folds::rmse(&y),
        );
    }
}

#[test]
fn predictions_that_do_not_fit_the_split_are_refused() {
    let stage = "[stages.own]\nkind = 'command'\nrun = 'cp given.csv p.csv'\ninputs = 'given.csv'\npredictions = 'p.csv'";
    let rows = |lines: std::ops::Range<u32>, cells: &str| -> String {
        lines.map(|line| format!("{line},{cells}\n")).collect()
    };
    let check = |project: &Project, header: &str, rows: String, fault: &str| {
        project.write("given.csv", format!("{header}\n{rows}"));
        project.run("reproduce").exits(2).complains(&["stage own: p.csv", fault]);
    };
    let (project, header) = (study(wave(20), "cv = {}", stage), "line,prediction");
    check(&project, header, rows(0..20, "1"), "the first row is line 2");
    check(&project, header, rows(2..20, "1"), "lacks 2 of the 20 held-out rows");
    check(&project, header, rows(2..22, "1") + "7,2\n", "line 7 twice");
    check(&project, header, rows(2..22, "nan"), "`prediction` is \"nan\"");
    check(&project, "line,guess", rows(2..22, "1"), "no column `prediction`");
    project.configure("cv = {}", "cv = { repeats = 2 }");
    check(&project, header, rows(2..22, "1"), "no column `repeat`");
    project.configure("cv = { repeats = 2 }", "");
    project.run("reproduce").exits(2).complains(&["scores need held-out rows"]);

    let data = "x,y\n".to_owned() + &rows(0..15, "0") + &rows(15..20, "1");
    let project = study(data, "cv = {}", stage);
    check(&project, header, rows(2..22, "0.3"), "`probability_CLASS`");
    check(&project, "line,probability_2", rows(2..22, "0.3"), "names no class");
    check(&project, "line,probability_0,probability_1", rows(2..22, "0.3,0.3"), "sum to 1");
    project.write("given.csv", "line,probability_1\n".to_owned() + &rows(2..22, "0.2"));
    let log_loss = -(0.75 * 0.8_f64.ln() + 0.25 * 0.2_f64.ln());
    let project = project.accepted();
    assert_near(&project.numbers("own")["evaluation"]["model"]["log_loss"], log_loss);
    project.write("given.csv", format!("{header}\n{}", rows(2..22, "0.0")));
    project.run("reproduce --accept").exits(0).says(&["counts as certain"]);
    assert_near(&project.numbers("own")["evaluation"]["model"]["accuracy"], 0.75);
}
