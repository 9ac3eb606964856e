//! Inputs on which other tools have gone wrong. The purely numerical ones are tested in the core.

use ridgebook_data::{FeatureChoice, Grouping};
use ridgebook_experiments::settings::{Lambda, Select, Sigma, Stage, geometric};
use ridgebook_experiments::stages::Kind;
use serde_json::json;

use crate::harness::{
    assert_agrees, attempt, csv, draw, gaussian, load, numbers, real, table, with_test,
};

fn defaults() -> Stage {
    Stage::new(Kind::Sweep)
}

fn noisy_sine(rows: usize, seed: u64) -> Vec<Vec<f64>> {
    draw(rows, 1, seed, |x, noise| (2.0 * x[0]).sin() + 0.3 * noise)
}

fn moved(rows: &[Vec<f64>], column: usize, by: f64) -> Vec<Vec<f64>> {
    let mut rows = rows.to_vec();
    rows.iter_mut().for_each(|row| row[column] += by);
    rows
}

/// The model's test RMSE over the baseline's.
fn against(baseline: &str, rows: &[Vec<f64>], train: usize) -> f64 {
    let evaluation =
        &numbers(&defaults(), &with_test(&rows[..train], &rows[train..]))["evaluation"];
    real(&evaluation["model"]["rmse"]) / real(&evaluation[baseline]["rmse"])
}

#[test]
fn an_offset_in_the_target_moves_only_the_predictions() {
    let rows = noisy_sine(80, 1);
    let stage = gaussian(Kind::Vote, 0.6, Lambda::Auto);
    let (plain, offset) =
        (numbers(&stage, &table(&rows)), numbers(&stage, &table(&moved(&rows, 1, 1000.0))));
    assert_eq!(plain["selected"]["lambda"], offset["selected"]["lambda"]);
    assert!((real(&offset["query_score"]) - real(&plain["query_score"]) - 1000.0).abs() < 1e-9);
}

#[test]
fn features_near_1e8_give_the_same_results() {
    let rows: Vec<Vec<f64>> =
        noisy_sine(40, 2).iter().zip(0..).map(|(row, x)| vec![f64::from(x % 37), row[1]]).collect();
    for standardize in [true, false] {
        let stage = Stage { standardize, ..gaussian(Kind::Sweep, 2.0, Lambda::Auto) };
        let path = |rows: &[Vec<f64>]| numbers(&stage, &table(rows))["path"].take();
        assert_agrees(&path(&moved(&rows, 0, 1e8)), &path(&rows), 1e-8);
    }
}

#[test]
fn weights_equal_repeated_rows_after_standardising() {
    let rows = draw(6, 2, 3, |x, noise| x[0] + noise);
    let weighted: Vec<Vec<f64>> =
        rows.iter().zip(1..).map(|(row, w)| [&[f64::from(w)], &row[..]].concat()).collect();
    let weighted =
        load(&[("train.csv", &csv(&weighted))], |spec| spec.weight = Some("x0".into())).unwrap();
    let repeated: Vec<Vec<f64>> = rows
        .iter()
        .zip(1..)
        .flat_map(|(row, w)| vec![[&[f64::from(w)], &row[..]].concat(); w as usize])
        .collect();
    let repeated =
        load(&[("train.csv", &csv(&repeated))], |spec| spec.group = Grouping::Column("x0".into()))
            .unwrap();
    let stage = gaussian(Kind::Sweep, 1.0, Lambda::Values(vec![0.01, 1.0]));
    assert_agrees(&numbers(&stage, &weighted)["path"], &numbers(&stage, &repeated)["path"], 1e-10);
}

#[test]
fn zero_in_a_list_is_the_limit_or_a_message() {
    let lambdas = |first| Lambda::Values(vec![first, 0.1]);
    let data = table(&noisy_sine(8, 4));
    let path = |first| {
        numbers(&gaussian(Kind::Sweep, 0.1, lambdas(first)), &data)["path"][0]["loo_mse"].take()
    };
    assert_agrees(&path(0.0), &path(1e-13), 1e-6);

    let error = attempt(&gaussian(Kind::Sweep, 1.0, lambdas(0.0)), &table(&noisy_sine(200, 4)))
        .unwrap_err();
    assert_eq!(error.config_key(), Some("lambda"));

    // An interpolating fit has no degrees of freedom left, so its GCV is 0/0.
    let by_gcv =
        numbers(&Stage { select: Select::Gcv, ..gaussian(Kind::Sweep, 0.1, lambdas(0.0)) }, &data);
    assert!(by_gcv["path"][0]["gcv"].is_null());
    assert_eq!(by_gcv["selected"]["lambda"], 0.1);
}

#[test]
fn pure_noise_is_left_alone() {
    for (rows, width) in [(50, 3), (200, 10)] {
        let ratio =
            |seed| against("constant", &draw(rows + 300, width, seed, |_, noise| noise), rows);
        let mut ratios: Vec<f64> = (0..20).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[10] < 1.05, "{ratios:?}");
    }
}

#[test]
fn a_noisy_line_in_many_features_is_fitted_as_well_as_by_linear_ridge() {
    for (rows, width, seed) in [(150, 30, 1), (300, 40, 2), (200, 60, 3), (40, 8, 4)] {
        let line = |x: &[f64], noise: f64| {
            x.iter().zip(1..).map(|(x, j)| x * f64::from(j).sin()).sum::<f64>() + 3.0 * noise
        };
        let ratio = against("linear", &draw(rows + 1000, width, seed, line), rows);
        assert!(ratio < 1.05, "{rows} rows of {width}: {ratio}");
    }
}

#[test]
fn a_noiseless_line_is_fitted_almost_exactly_or_reported_on_the_edge() {
    let data = table(&draw(60, 1, 5, |x, _| x[0]));
    for kind in [Kind::Sweep, Kind::Ridge] {
        assert!(real(&numbers(&Stage::new(kind), &data)["selected"]["loo_mse"]) < 1e-7);
    }
    let fixed =
        attempt(&gaussian(Kind::Sweep, 3.0, Lambda::Values(geometric(1e-3, 1e2, 20))), &data)
            .unwrap();
    assert!(fixed.notes.iter().any(|note| note.contains("on the edge")), "{:?}", fixed.notes);
}

#[test]
fn a_constant_target_gives_the_constant_and_a_single_row_a_message() {
    let data = table(&draw(30, 2, 6, |_, _| 14.62));
    assert_eq!(numbers(&Stage::new(Kind::Vote), &data)["query_score"], 14.62);
    assert_agrees(
        &numbers(&defaults(), &data)["evaluation"]["model"],
        &json!({"rmse": 0, "mae": 0}),
        0.0,
    );
    assert!(load(&[("train.csv", "x,y\n1,2\n")], |_| {}).unwrap_err().to_string().contains("row"));
}

#[test]
fn a_thousand_copies_of_a_value_are_a_constant() {
    let rows = noisy_sine(1000, 7);
    let text = csv(&rows.iter().map(|row| vec![row[0], 14.62, row[1]]).collect::<Vec<_>>());
    assert_eq!(load(&[("train.csv", &text)], |_| {}).unwrap().encoder.features.len(), 1);
    let listed = load(&[("train.csv", &text)], |spec| {
        spec.features = FeatureChoice::Only(vec!["x0".into(), "x1".into()])
    });
    let stage = gaussian(Kind::Sweep, 0.5, Lambda::Values(vec![0.1]));
    assert_agrees(
        &numbers(&stage, &listed.unwrap())["selected"],
        &numbers(&stage, &table(&rows))["selected"],
        1e-9,
    );
}

#[test]
fn test_rows_do_not_touch_the_model() {
    let rows = draw(90, 3, 8, |x, noise| x[0] * x[1] + 0.2 * noise);
    let other = moved(&moved(&rows[60..], 0, 50.0), 3, -7.0);
    let model =
        |test: &[Vec<f64>]| attempt(&defaults(), &with_test(&rows[..60], test)).unwrap().model;
    assert!(model(&rows[60..]) == model(&other));
}

#[test]
fn rows_that_are_present_twice_are_not_interpolated() {
    let rows = noisy_sine(100, 9);
    let selected = &numbers(&defaults(), &table(&[&rows[..], &rows[..]].concat()))["selected"];
    assert!(real(&selected["effective_dimension"]) < 25.0, "{selected}");
    assert!(real(&selected["loo_mse"]) > 0.05, "the noise has a variance of 0.09: {selected}");
}

/// The default search's test error over that of the best of a grid of one σ, on the same λ.
fn against_a_grid(lambda: &Lambda, data: &ridgebook_data::Dataset) -> f64 {
    let error = |sigma| {
        let stage = Stage { sigma, lambda: lambda.clone(), ..defaults() };
        real(&numbers(&stage, data)["evaluation"]["model"]["rmse"])
    };
    error(Sigma::PerFeature) / error(Sigma::Candidates(geometric(0.3, 3000.0, 13)))
}

#[test]
fn bandwidths_are_tuned_for_the_lambda_that_is_given() {
    // Left free, the first fit wants a tiny λ and the second a large one.
    let cases =
        [(0.01, vec![0.1]), (1.0, vec![1e-6]), (0.01, vec![0.1, 10.0]), (0.3, vec![1e-9, 30.0])];
    for (noise, lambdas) in cases {
        let rows = draw(700, 3, 10, |x, error| 3.0 * x[0] - x[1] * x[1] + x[2] + noise * error);
        for train in [120, 300] {
            let data = with_test(&rows[..train], &rows[300..]);
            let ratio = against_a_grid(&Lambda::Values(lambdas.clone()), &data);
            assert!(ratio < 1.1, "{train} rows at {lambdas:?}: {ratio}");
        }
    }
}

#[test]
fn a_few_repeated_spectra_do_not_lead_the_search_to_interpolate() {
    // Each channel is a large common level, with faint traces of what the target depends on.
    let spectrum = |row: &Vec<f64>| {
        let channel = |at: f64| {
            row[0] + 0.1 * row[1] * at + 0.01 * (row[2] * at * at + row[3] * (5.0 * at).sin())
        };
        (0..30).map(|at| channel(f64::from(at) / 30.0)).chain([row[4]]).collect::<Vec<_>>()
    };
    for seed in 0..3 {
        let rows =
            draw(400, 4, seed, |x, noise| 5.0 * x[2] + 2.0 * x[3] + 0.3 * x[0] * x[0] + noise);
        let rows: Vec<_> = rows.iter().map(spectrum).collect();
        let data = with_test(&[&rows[..130], &rows[..20]].concat(), &rows[130..]);
        let ratio = against_a_grid(&Lambda::Auto, &data);
        assert!(ratio < 1.1, "seed {seed}: {ratio}");
    }
}

#[test]
fn an_almost_exact_fit_keeps_the_digits_of_its_error() {
    let rows = draw(400, 2, 11, |x, _| (0.5 * x[0]).sin() + 0.2 * x[1] * x[1]);
    let inside: Vec<_> =
        rows[300..].iter().filter(|row| row[0].hypot(row[1]) < 2.0).cloned().collect();
    let rmse = attempt(&defaults(), &with_test(&rows[..300], &inside)).unwrap().headlines[0].value;
    assert!(rmse.value < 1e-3 && rmse.noise < 0.01 * rmse.value, "{rmse:?}");
}
