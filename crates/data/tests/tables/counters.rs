//! Running numbers, and the measurements that look like them.

use ridgebook_data::{ColumnType, FeatureChoice, TestSet};

use crate::study::{Study, assert_mentions, strings, study, table};

const ROWS: usize = 120;

fn uniform(seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..ROWS).map(|_| rng.f64()).collect()
}

fn sorted(seed: u64) -> Vec<f64> {
    let mut values = uniform(seed);
    values.sort_by(f64::total_cmp);
    values
}

/// A column called `name`, a feature `z` and a target, with the rows in a scrambled order.
fn beside(name: &str, number: impl Fn(usize) -> usize, z: &[f64], y: &[f64]) -> Study {
    let row = |at: usize| format!("{},{},{}", number(at), z[at], y[at]);
    study(table(&format!("{name},z,y"), ROWS, |at| row(at * 49 % ROWS)))
}

fn features(study: &Study) -> Vec<String> {
    study.load().encoder.column_names()
}

#[test]
fn a_running_number_is_left_out_under_any_name() {
    let numberings: [fn(usize) -> usize; 6] = [
        |at| 1001 + at,
        |at| 500 - at,
        |at| 10 * at,
        |at| 5 * at + at * at % 5,
        |at| at + at / 40 * 10_000,
        |at| at.max(1),
    ];
    let classes: Vec<f64> = (0..ROWS).map(|at| if at < 50 { -1.0 } else { 1.0 }).collect();
    let follows_z: Vec<f64> = sorted(1).iter().zip(uniform(2)).map(|(z, e)| z + 0.1 * e).collect();
    // Sorted by nothing, by the target, by class and by a feature.
    for (z, y) in [
        (uniform(1), uniform(2)),
        (uniform(1), sorted(2)),
        (uniform(1), classes),
        (sorted(1), follows_z),
    ] {
        for number in numberings {
            let data = beside("Lfd No", number, &z, &y).load();
            assert_eq!(data.encoder.column_names(), ["z"]);
            assert_mentions(data.summary, &["\"Lfd No\": a row number"]);
        }
    }
    for number in numberings {
        assert_eq!(features(&beside("Tier", number, &uniform(1), &sorted(2))), ["z"]);
    }
    assert_eq!(features(&beside("Tier", |at| at + 1, &uniform(1), &uniform(2))), ["z"]);
}

#[test]
fn a_long_running_number_is_found_from_a_sample() {
    let row = |at: usize| format!("{},{}.5,{}", at, at % 997, at * 7919 % 101);
    assert_eq!(features(&study(table("n,z,y", 70_000, row))), ["z"]);
}

#[test]
fn whole_measurements_stay_though_the_file_is_sorted_by_them() {
    for range in [100.0, 1000.0, 1e4, 1e6] {
        let mass = |at: usize| (sorted(3)[at] * range) as usize;
        assert_eq!(features(&beside("mass", mass, &uniform(1), &uniform(2))), ["mass", "z"]);
    }
}

#[test]
fn the_time_stays() {
    let named = |name| beside(name, |at| 1900 + at, &uniform(1), &sorted(2));
    assert_eq!(features(&named("Year")), ["Year", "z"]);
    let chosen = |spec: &mut ridgebook_data::DatasetSpec| {
        (spec.test, spec.time) = (TestSet::Last(0.2), Some("t".into()));
    };
    assert_eq!(features(&named("t").with(chosen)), ["t", "z"]);
}

#[test]
fn a_predictor_on_an_even_grid_stays_or_gets_a_message() {
    let curve = |f: fn(f64) -> f64| -> Vec<f64> {
        uniform(2).iter().enumerate().map(|(at, noise)| f(at as f64) + 0.2 * noise).collect()
    };
    assert_eq!(features(&beside("x", |at| at, &uniform(1), &curve(|x| 2.0 * x))), ["x", "z"]);
    let wave = curve(|x| (x / 10.0).sin());
    assert_eq!(features(&beside("x", |at| at, &[7.0; ROWS], &wave)), ["x"]);

    let doubtful = || beside("x", |at| at, &uniform(1), &wave);
    doubtful().refuses(&["column \"x\"", "ignore = [\"x\"]", "types = { \"x\" = \"number\" }"]);
    let typed = doubtful().with(|spec| spec.types = [("X".into(), ColumnType::Number)].into());
    assert_eq!(features(&typed), ["x", "z"]);
    let ignored = doubtful().with(|spec| spec.features = FeatureChoice::Ignore(strings(["x"])));
    assert_eq!(features(&ignored), ["z"]);
}

#[test]
fn an_even_measurement_is_never_left_out_unasked() {
    let grids: [fn(usize) -> usize; 4] = [|at| 5 * at, |at| 400 + at, |at| 18 + at, |at| 1901 + at];
    for grid in grids {
        beside("x", grid, &uniform(1), &uniform(2)).refuses(&["column \"x\"", "ignore", "types"]);
    }
    beside("Jahr", |at| 1901 + at, &uniform(1), &sorted(2)).refuses(&["column \"Jahr\""]);
    // It starts as a row number does, and its effect is small beside that of `z`.
    let y: Vec<f64> = uniform(1).iter().enumerate().map(|(at, z)| at as f64 + 900.0 * z).collect();
    beside("dose", |at| at, &uniform(1), &y).refuses(&["column \"dose\""]);
}

#[test]
fn a_counter_that_repeats_or_restarts_does_not_leak_the_order() {
    let file = |name: &str, number: fn(usize) -> usize, y: &dyn Fn(usize) -> f64| {
        let z = uniform(1);
        study(table(&format!("{name},z,y"), ROWS, |at| {
            format!("{},{},{}", number(at), z[at], y(at))
        }))
    };
    assert_eq!(features(&file("Nr", |at| at / 3, &|at| sorted(2)[at])), ["z"]);
    file("Tree", |at| at % 40, &|at| sorted(at as u64 / 40)[at % 40]).refuses(&["column \"Tree\""]);
    assert_eq!(features(&file("dose", |at| at % 40, &|at| (at % 40).pow(2) as f64)), ["dose", "z"]);
}
