//! The `fit` stage on inputs where other tools have gone wrong, and on what only a learnt map sees.

use ridgebook_data::{Dataset, Grouping, TestSet};
use ridgebook_experiments::settings::{Context, Stage};
use ridgebook_experiments::stages::Kind;
use serde_json::{Value, json};

use crate::harness::{
    CONTEXT, assert_agrees, attempt, csv, draw, load, numbers, real, spec, table, with_test,
};

fn evaluation(data: &Dataset) -> Value {
    numbers(&Stage::new(Kind::Fit), data)["evaluation"].take()
}

fn rmse(data: &Dataset) -> f64 {
    real(&evaluation(data)["model"]["rmse"])
}

/// The model's test RMSE over the baseline's.
fn against(baseline: &str, rows: &[Vec<f64>], train: usize) -> f64 {
    let evaluation = evaluation(&with_test(&rows[..train], &rows[train..]));
    real(&evaluation["model"]["rmse"]) / real(&evaluation[baseline]["rmse"])
}

fn noisy_sine(rows: usize, seed: u64) -> Vec<Vec<f64>> {
    draw(rows, 1, seed, |x, noise| (2.0 * x[0]).sin() + 0.3 * noise)
}

#[test]
fn offsets_and_units_change_nothing() {
    let rows = noisy_sine(280, 1);
    let error = |[x, y]: [fn(f64) -> f64; 2]| {
        let rows: Vec<_> = rows.iter().map(|row| vec![x(row[0]), y(row[1])]).collect();
        rmse(&with_test(&rows[..80], &rows[80..]))
    };
    let plain = error([|x| x, |y| y]);
    assert!((error([|x| x + 1e8, |y| y - 1e6]) / plain - 1.0).abs() < 0.01);
    assert!((1e30 * error([|x| x * 1e30, |y| y * 1e-30]) / plain - 1.0).abs() < 0.01);
}

#[test]
fn pure_noise_is_left_alone() {
    for (rows, width) in [(50, 3), (200, 10)] {
        let ratio =
            |seed| against("constant", &draw(rows + 300, width, seed, |_, noise| noise), rows);
        let mut ratios: Vec<f64> = (0..9).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[4] < 1.05, "{ratios:?}");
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
fn a_noiseless_line_and_a_constant_are_fitted_almost_exactly() {
    assert!(rmse(&table(&draw(60, 1, 5, |x, _| x[0]))).powi(2) < 1e-7);
    let constant = evaluation(&table(&draw(30, 2, 6, |_, _| 14.62)));
    assert_agrees(&constant["model"], &json!({"rmse": 0, "mae": 0}), 0.0);
}

#[test]
fn test_rows_do_not_touch_the_model() {
    let rows = draw(90, 3, 8, |x, noise| x[0] * x[1] + 0.2 * noise);
    let other: Vec<Vec<f64>> =
        rows[60..].iter().map(|row| row.iter().map(|x| x + 5.0).collect()).collect();
    let model = |test: &[Vec<f64>]| {
        attempt(&Stage::new(Kind::Fit), &with_test(&rows[..60], test)).unwrap().model
    };
    assert!(model(&rows[60..]) == model(&other));
}

#[test]
fn rows_that_are_present_twice_are_not_interpolated() {
    let rows = noisy_sine(600, 9);
    let twice = [&rows[..100], &rows[..100]].concat();
    assert!(rmse(&table(&twice)) > 0.22, "the noise is 0.3");
    assert!(rmse(&with_test(&twice, &rows[100..])) < 0.38);
}

#[test]
fn a_group_s_own_level_is_not_taken_for_skill() {
    // The first two features tell the groups apart, and each group has a level that nothing explains.
    let (groups, jitter) = (draw(40, 2, 10, |_, level| level), draw(240, 2, 11, |_, noise| noise));
    let row = |(at, own): (usize, &Vec<f64>)| {
        let near = groups[at % 40].iter().zip(own).map(|(group, own)| group + 0.02 * own);
        [(at % 40) as f64].into_iter().chain(near).collect()
    };
    let text = csv(&jitter.iter().enumerate().map(row).collect::<Vec<_>>());
    let data = load(&[("train.csv", &text)], |spec| spec.group = Grouping::Column("x0".into()));
    assert!(real(&evaluation(&data.unwrap())["model"]["r2"]) < 0.25);
}

#[test]
fn a_row_counts_by_its_weight() {
    // Every other row is 2 higher, and weighs a ninth, so the weighted mean is 0.2 higher.
    let rows = |count, seed, shift: fn(usize) -> [f64; 2]| {
        let row = |(at, row): (usize, Vec<f64>)| vec![shift(at)[0], row[0], row[1] + shift(at)[1]];
        csv(&draw(count, 1, seed, |x, _| x[0].sin())
            .into_iter()
            .enumerate()
            .map(row)
            .collect::<Vec<_>>())
    };
    let train = rows(400, 12, |at| if at % 2 == 0 { [9.0, 0.0] } else { [1.0, 2.0] });
    let files = [("train.csv", &*train), ("test.csv", &*rows(200, 13, |_| [1.0, 0.2]))];
    let data = load(&files, |spec| {
        (spec.weight, spec.test) = (Some("x0".into()), TestSet::File("test.csv".into()));
    });
    assert!(rmse(&data.unwrap()) < 0.2, "without weights it would be 0.8");
}

#[test]
fn each_of_several_targets_gets_its_own_map() {
    let rows = draw(150, 2, 14, |x, _| 1000.0 * x[1].tanh());
    let rows: Vec<_> =
        rows.iter().map(|row| vec![(2.0 * row[0]).sin(), row[0], row[1], row[2]]).collect();
    let data = load(&[("train.csv", &csv(&rows))], |own| *own = spec("train.csv", &["x0", "y"]));
    let targets = numbers(&Stage::new(Kind::Fit), &data.unwrap())["targets"].take();
    for name in ["x0", "y"] {
        assert!(real(&targets[name]["evaluation"]["model"]["r2"]) > 0.99, "{name}");
    }
}

#[test]
fn a_step_in_a_skewed_feature_beats_the_best_bandwidths() {
    let rows = draw(1200, 3, 15, |x, noise| f64::from(x[0] > -0.5) * 2.0 + x[1] + 0.2 * noise);
    let rows: Vec<_> =
        rows.iter().map(|row| [&[(3.0 * row[0]).exp()], &row[1..]].concat()).collect();
    let data = with_test(&rows[..300], &rows[300..]);
    let sweep = real(&numbers(&Stage::new(Kind::Sweep), &data)["evaluation"]["model"]["rmse"]);
    assert!(rmse(&data) < 0.7 * sweep, "{} beside {sweep}", rmse(&data));
}

#[test]
fn a_pin_stands_in_for_learning() {
    let (stage, data) = (Stage::new(Kind::Fit), table(&noisy_sine(60, 16)));
    let run = |seed, pinned| {
        ridgebook_experiments::run(&stage, &data, &Context { seed, pinned, ..CONTEXT }).unwrap()
    };
    let (first, other) = (run(0, None), run(1, None));
    assert_ne!(first.tuned, other.tuned);
    assert_eq!(run(1, first.tuned.as_ref()).tuned, first.tuned);
    assert_eq!(run(0, first.tuned.as_ref()).numbers, first.numbers);
}
