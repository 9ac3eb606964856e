//! Every stage kind on every shape of data, and the diagnostics against closed forms.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use ridgebook_data::{DatasetSpec, TestSet};
use ridgebook_experiments::settings::{
    Bandwidths, Context, Lambda, Loss, Select, Sigma, SolverChoice, Stage,
};
use ridgebook_experiments::stages::Kind;
use ridgebook_experiments::{Kernel, run};
use serde_json::json;

use crate::harness::{
    CONTEXT, assert_agrees, attempt, csv, draw, fixture, gaussian, load, numbers, real, spec,
    table, with_test,
};

fn stages() -> impl Strategy<Value = Stage> {
    let sigma = prop_oneof![
        Just(Sigma::PerFeature),
        Just(Sigma::Shared),
        Just(Sigma::Candidates(vec![0.3, 3.0])),
        (-6..7).prop_map(|power| Sigma::Fixed(Bandwidths::Shared(10f64.powi(power)))),
    ];
    let lambda = prop_oneof![
        Just(Lambda::Auto),
        Just(Lambda::Values(vec![1.0, 0.0])),
        (-20..20).prop_map(|power| Lambda::Values(vec![10f64.powi(power)]))
    ];
    let select = prop::sample::select(vec![
        Select::Loo,
        Select::Gcv,
        Select::Kfold { folds: 3 },
        Select::Test,
    ]);
    (0..Kind::ALL.len(), 0..Kernel::ALL.len(), sigma, lambda, select, any::<[bool; 4]>()).prop_map(
        |(kind, kernel, sigma, lambda, select, flags)| Stage {
            kernel: Kernel::ALL[kernel],
            sigma,
            lambda,
            select,
            intercept: flags[0],
            standardize: flags[1],
            loss: if flags[2] { Loss::Mean } else { Loss::Sum },
            solver: if flags[3] { SolverChoice::Nystrom } else { SolverChoice::Auto },
            centers: 7,
            ..Stage::new(Kind::ALL[kind])
        },
    )
}

/// Numbers, a category with blanks, a weight, and a target with so many classes, or a quantity.
fn mixed_table(rows: usize, classes: u32, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let scale = 10f64.powi(rng.i32(-3..6));
    let row = |_| {
        let target = if classes > 1 {
            format!("c{}", rng.u32(..classes))
        } else {
            format!("{:?}", rng.f64() * f64::from(classes))
        };
        format!(
            "{:?},{},{},{},{target}\n",
            rng.f64() * scale,
            rng.u8(..3),
            ["p", "q", ""][rng.usize(..3)],
            rng.u8(1..5)
        )
    };
    format!("a,b,c,w,y\n{}", (0..rows).map(row).collect::<String>())
}

#[test]
fn a_stage_gives_finite_results_or_names_a_key() {
    const CASES: u32 = 600;
    let config = ProptestConfig {
        cases: CASES,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let (unread, refused) = (Cell::new(0), Cell::new(0));
    let inputs = (stages(), 2usize..40, 0u32..5, any::<[bool; 3]>(), any::<u64>());
    let check = |(stage, rows, classes, flags, seed): (Stage, _, _, [bool; 3], _)| {
        let data = load(&[("train.csv", &mixed_table(rows, classes, seed))], |spec| {
            let is_tested = flags[0] || stage.select == Select::Test;
            spec.test = if is_tested { TestSet::Fraction(0.3) } else { TestSet::None };
            spec.weight = flags[1].then(|| "w".to_owned());
        });
        let Ok(data) = data else {
            prop_assert!(rows < 10, "{rows} rows are enough to load");
            unread.update(|count| count + 1);
            return Ok(());
        };
        let context = Context { diagnostics: flags[2], ..CONTEXT };
        match run(&stage, &data, &Context { figures: true, ..context }) {
            Err(error) => {
                // Only a λ lost in rounding, an overflow or too few rows for the folds may stop a fit.
                let is_fair = match error.config_key() {
                    Some("lambda") => stage.lambda != Lambda::Auto,
                    Some("kernel") => !stage.kernel.is_stationary(),
                    Some("folds") => rows < 10,
                    _ => false,
                };
                prop_assert!(is_fair, "{error}");
                refused.update(|count| count + 1);
            }
            Ok(outcome) => {
                let text = format!("{:?}", (&outcome.result, &outcome.model));
                let mut words = text.split(|c: char| !c.is_alphabetic());
                prop_assert!(!words.any(|word| word == "NaN" || word == "inf"));
                prop_assert_eq!(outcome.numbers, run(&stage, &data, &context).unwrap().numbers);
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&inputs, check).unwrap();
    assert!(unread.get() + refused.get() < CASES / 6, "{unread:?} unread, {refused:?} refused");
}

#[test]
fn several_targets_equal_one_at_a_time() {
    let rows: Vec<_> = draw(70, 2, 1, |x, noise| x[0].sin() + 0.05 * noise);
    let text = csv(&rows);
    let stage = gaussian(Kind::Sweep, 1.0, Lambda::Auto);
    let run_on = |targets: &[&str]| {
        let only_x0 = ridgebook_data::FeatureChoice::Only(vec!["x0".into()]);
        numbers(
            &stage,
            &load(&[("train.csv", &text)], |own| {
                *own = DatasetSpec { features: only_x0, ..spec("train.csv", targets) }
            })
            .unwrap(),
        )
    };
    let both = run_on(&["y", "x1"]);
    for name in ["y", "x1"] {
        assert_agrees(&run_on(&[name]), &both["targets"][name], 1e-7);
    }
    assert!(
        real(&both["targets"]["x1"]["selected"]["lambda"])
            > 10.0 * real(&both["targets"]["y"]["selected"]["lambda"])
    );
}

#[test]
fn scores_match_their_definitions() {
    let (train, test) = (
        [vec![0.0, 0.0], vec![1.0, 1.0], vec![2.0, 2.0]],
        [vec![0.0, 1.0], vec![1.0, -2.0], vec![4.0, 4.0]],
    );
    let evaluation = &numbers(
        &Stage { lambda: Lambda::Values(vec![0.0]), ..Stage::new(Kind::Ridge) },
        &with_test(&train, &test),
    )["evaluation"];
    // The errors are 1, −3 and 0 for the line, and 0, −3 and 3 for the constant.
    let model = json!({"rmse": (10.0f64 / 3.0).sqrt(), "mae": 4.0 / 3.0, "mae_se": 7f64.sqrt() / 3.0, "r2": 1.0 - 10.0 / 18.0});
    assert_agrees(
        evaluation,
        &json!({"on": "test", "model": model, "constant": {"rmse": 6f64.sqrt(), "r2": 0}}),
        1e-12,
    );
}

#[test]
fn average_marginal_effects_are_the_true_slopes() {
    let rows = draw(300, 3, 2, |x, _| 2.0 * x[0] + x[1].sin());
    let mean_cosine = rows.iter().map(|row| row[1].cos()).sum::<f64>() / 300.0;
    let effects = &numbers(&Stage::new(Kind::Sweep), &table(&rows))["average_marginal_effects"];
    assert_agrees(effects, &json!({"x0": 2.0, "x1": mean_cosine}), 0.01);
    assert!(real(&effects["x2"]).abs() < 0.01);
}

#[test]
fn intervals_cover_and_widen_away_from_the_data() {
    for (rows, solver) in
        [(400, SolverChoice::Auto), (1500, SolverChoice::Auto), (1500, SolverChoice::Nystrom)]
    {
        let all = draw(rows + 2000, 1, 3, |x, noise| (3.0 * x[0]).sin() + 0.1 * noise);
        let test = [&[vec![0.0, 0.0], vec![9.0, 0.0]], &all[rows..]].concat();
        let stage = Stage { solver, centers: 30, ..gaussian(Kind::Sweep, 0.6, Lambda::Auto) };
        let outcome = attempt(&stage, &with_test(&all[..rows], &test)).unwrap();
        let coverage = real(&outcome.numbers.to_json()["evaluation"]["coverage"]);
        assert!((0.92..0.98).contains(&coverage), "{coverage}");
        let file =
            outcome.tables.iter().find(|table| table.file == "test_predictions.csv").unwrap();
        let width = |line: &str| {
            line.split(',')
                .skip(3)
                .take(2)
                .fold(0.0, |lower, end| end.parse::<f64>().unwrap() - lower)
        };
        let widths: Vec<f64> =
            str::from_utf8(&file.bytes).unwrap().lines().skip(1).take(2).map(width).collect();
        assert!(widths[1] > 2.0 * widths[0], "{widths:?}");
    }
}

#[test]
fn classes_are_predicted_by_name() {
    let data = fixture(&DatasetSpec {
        test: TestSet::Fraction(0.2),
        ..spec("penguins.csv", &["species"])
    });
    let evaluation = &numbers(&Stage::new(Kind::Sweep), &data)["evaluation"];
    let right: f64 = ["Adelie", "Chinstrap", "Gentoo"]
        .iter()
        .enumerate()
        .map(|(i, name)| real(&evaluation["confusion"][name][i]))
        .sum();
    assert_agrees(
        &evaluation["model"]["accuracy"],
        &json!(right / data.test.unwrap().len() as f64),
        1e-12,
    );
    assert!(real(&evaluation["model"]["accuracy"]) > 0.95);
}
