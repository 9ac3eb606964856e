//! The write-ups' stages against `expected.json`, which `benches/bench/expected.py` works out
//! without ridgebook.

use ridgebook_data::{Dataset, DatasetSpec, TestSet};
use ridgebook_experiments::settings::{Lambda, Loss, Query, Select, Stage, geometric};
use ridgebook_experiments::stages::{Kind, StageResult};
use serde_json::{Value, json};

use crate::harness::{assert_agrees, attempt, fixture, gaussian, numbers, real, spec};

const TOLERANCE: f64 = 1e-8;

fn expected(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("expected.json")).unwrap()[name].take()
}

fn plain(stage: Stage) -> Stage {
    Stage { intercept: false, standardize: false, ..stage }
}

fn grid() -> Lambda {
    Lambda::Values(geometric(1e-3, 1e2, 60))
}

fn sine() -> Dataset {
    fixture(&DatasetSpec {
        test: TestSet::File("damped_sine_test.csv".into()),
        ..spec("damped_sine_train.csv", &["y"])
    })
}

fn pick(record: &Value, names: &[&str]) -> Value {
    names.iter().map(|&name| (name, record[name].clone())).collect()
}

#[test]
fn ridge() {
    let data = fixture(&spec("ridge_line.csv", &["y"]));
    for case in expected("ridge").as_array().unwrap() {
        let loss = if case["loss"] == "mean" { Loss::Mean } else { Loss::Sum };
        let stage = plain(Stage {
            loss,
            lambda: Lambda::Values(vec![real(&case["lambda"])]),
            ..Stage::new(Kind::Ridge)
        });
        let selected = &numbers(&stage, &data)["selected"];
        assert_agrees(selected, &pick(case, &["residual", "penalty", "objective"]), TOLERANCE);
        assert_agrees(&selected["coefficients"]["x"], &case["theta"], TOLERANCE);
    }
    let bounded = |bound| {
        numbers(
            &plain(Stage { lambda: Lambda::NormBound(bound), ..Stage::new(Kind::Ridge) }),
            &data,
        )
    };
    assert_agrees(
        &bounded(1.0)["selected"],
        &json!({"lambda": 14, "coefficients": {"x": 1}, "unpenalised_penalty": 56}),
        1e-13,
    );
    assert_agrees(
        &bounded(5.0)["selected"],
        &json!({"lambda": 0, "coefficients": {"x": 2}}),
        1e-13,
    );
}

#[test]
fn sweep() {
    let (expected, stage) = (expected("sweep"), plain(gaussian(Kind::Sweep, 0.45, grid())));
    let by_test = numbers(&Stage { select: Select::Test, ..stage.clone() }, &sine());
    assert_agrees(&by_test, &pick(&expected, &["path", "best_by_loo"]), TOLERANCE);
    assert_agrees(&by_test["selected"], &expected["best_by_test"], TOLERANCE);
    assert_agrees(&numbers(&stage, &sine())["selected"], &expected["best_by_loo"], TOLERANCE);
    for index in 0..40 {
        let error = real(&by_test["eigenvalues"][index]) - real(&expected["eigenvalues"][index]);
        assert!(error.abs() <= 1e-12 * real(&expected["eigenvalues"][0]), "eigenvalue {index}");
    }
}

#[test]
fn bridge() {
    let expected = expected("bridge");
    let outcome = attempt(
        &plain(gaussian(Kind::Bridge, 0.45, Lambda::Values(vec![real(&expected["lambda"])]))),
        &sine(),
    )
    .unwrap();
    let names = ["bill_by_points", "bill_by_modes", "top_mode_share", "top_five_share"];
    assert_agrees(&outcome.numbers.to_json(), &pick(&expected, &names), TOLERANCE);
    let StageResult::Bridge(bridge) = outcome.result else { panic!("not a bridge") };
    for (index, mode) in bridge.modes.iter().enumerate() {
        assert!(
            (mode.amount - real(&expected["abs_mode_amounts"][index])).abs() < 1e-11,
            "amount {index}"
        );
        assert!(
            (mode.bill_line - real(&expected["bill_lines"][index])).abs() < 1e-10,
            "line {index}"
        );
    }
}

#[test]
fn shrink() {
    let actual = numbers(
        &plain(gaussian(Kind::Shrink, 0.9, grid())),
        &fixture(&spec("six_points.csv", &["label"])),
    );
    for (index, step) in expected("shrink")["path"].as_array().unwrap().iter().enumerate() {
        let sizes: Vec<f64> =
            step["alpha"].as_array().unwrap().iter().map(|alpha| real(alpha).abs()).collect();
        assert_agrees(
            &actual["path"][index],
            &json!({"lambda": step["lambda"], "abs_alpha": sizes}),
            TOLERANCE,
        );
    }
}

#[test]
fn rings_and_moons() {
    for name in ["rings", "moons"] {
        let (expected, data) = (expected(name), fixture(&spec(&format!("{name}.csv"), &["label"])));
        let stage =
            |kind| plain(gaussian(kind, 0.5, Lambda::Values(vec![real(&expected["lambda"])])));
        assert_agrees(
            &numbers(&stage(Kind::LineVsKernel), &data),
            &pick(&expected, &["line_accuracy", "kernel_accuracy"]),
            TOLERANCE,
        );
        assert_agrees(
            &numbers(&stage(Kind::Assemble), &data),
            &pick(&expected, &["accuracy_by_terms"]),
            TOLERANCE,
        );
        let vote = Stage {
            query: Some(Query::InOrder(vec!["1.7".into(), "-0.35".into()])),
            ..stage(Kind::Vote)
        };
        assert_agrees(
            &numbers(&vote, &data),
            &pick(&expected, &["query", "query_score"]),
            TOLERANCE,
        );

        let problem = ridgebook_core::Problem::new(data.train.x.view(), data.train.y.view());
        let (weights, intercepts) = ridgebook_core::Logistic::fit(problem, &[1.0, 1.0], 0)
            .unwrap()
            .predictor
            .line()
            .unwrap();
        let line =
            json!({"line_weights": weights.column(0).to_vec(), "line_intercept": intercepts[0]});
        assert_agrees(&line, &pick(&expected, &["line_weights", "line_intercept"]), TOLERANCE);
    }
}
