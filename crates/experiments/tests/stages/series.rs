//! Forecasts, against series whose future is known.

use std::f64::consts::TAU;

use ndarray::Array2;
use ridgebook_data::{Dataset, TestSet};
use ridgebook_experiments::outcome::Outcome;
use ridgebook_experiments::settings::{Context, Stage};
use ridgebook_experiments::stages::{Kind, StageResult};
use ridgebook_experiments::{FittedModel, run};
use serde_json::Value;

use crate::harness::{CONTEXT, assert_agrees, attempt, load, normal, numbers, real};

const FIT: Kind = Kind::Fit;

/// The date so many days after 1 January 2001, within the century.
fn date(days: usize) -> String {
    let (mut year, mut month, mut left) = (2001, 0, days);
    loop {
        let length =
            [31, 28 + usize::from(year % 4 == 0), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if left < length {
            return format!("{year}-{:02}-{:02}", month + 1, left + 1);
        }
        (year, month, left) = (year + (month + 1) / 12, (month + 1) % 12, left - length);
    }
}

/// Rows whose first column is the time and whose last is `y`, tested on their latest fifth.
fn series(header: &str, rows: impl IntoIterator<Item = String>) -> Dataset {
    let text = format!("{header}\n{}\n", Vec::from_iter(rows).join("\n"));
    let time = header.split(',').next().map(str::to_owned);
    load(&[("train.csv", &text)], |spec| (spec.test, spec.time) = (TestSet::Last(0.2), time))
        .unwrap()
}

fn fit(data: &Dataset) -> (Outcome, Value) {
    let outcome = attempt(&Stage::new(FIT), data).unwrap();
    let numbers = outcome.numbers.to_json();
    (outcome, numbers)
}

fn rmse(numbers: &Value, of: &str) -> f64 {
    real(&numbers["evaluation"][of]["rmse"])
}

/// The saved model's lower end, forecast and upper end at each point, given as cells in order.
fn forecast(outcome: &Outcome, points: &[Vec<String>]) -> Vec<[f64; 3]> {
    let model = outcome.model.as_ref().unwrap();
    let names = || model.encoder.features.iter().map(|feature| &feature.name);
    let rows =
        points.iter().flat_map(|cells| model.encoder.encode_query(names().zip(cells)).unwrap());
    let x = Array2::from_shape_vec((points.len(), model.encoder.width()), rows.collect()).unwrap();
    let found = model.predict(x.view(), &[], true).unwrap();
    let band = found.band.unwrap();
    (0..points.len())
        .map(|row| [&band.lower, &found.values, &band.upper].map(|all| all[[row, 0]]))
        .collect()
}

fn walk(steps: usize, seed: u64) -> Vec<f64> {
    let (mut rng, mut level) = (fastrand::Rng::with_seed(seed), 0.0);
    Vec::from_iter((0..steps).map(|_| {
        level += normal(&mut rng);
        level
    }))
}

#[test]
fn a_walk_is_forecast_from_its_last_value_with_a_band_that_widens() {
    let [mut own, mut naive, mut covered, mut growth] = [0.0; 4];
    for seed in 0..30 {
        let values: Vec<f64> = walk(330, seed).iter().map(|value| 100.0 + value).collect();
        let data = series("date,y", (0..300).map(|day| format!("{},{}", date(day), values[day])));
        let ahead = forecast(&fit(&data).0, &Vec::from_iter((300..330).map(|day| vec![date(day)])));
        own += (ahead[0][1] - values[300]).powi(2);
        naive += (values[299] - values[300]).powi(2);
        let inside =
            ahead.iter().zip(&values[300..]).filter(|(ends, y)| (ends[0]..ends[2]).contains(y));
        covered += inside.count() as f64 / 900.0;
        growth += (ahead[24][2] - ahead[24][0]) / (ahead[0][2] - ahead[0][0]) / 30.0;
    }
    assert!((own / naive).sqrt() < 1.1, "{own} against {naive}");
    assert!((0.88..0.98).contains(&covered), "{covered}");
    assert!((4.0..6.0).contains(&growth), "25 steps widen a walk's band 5 times, not {growth}");
}

/// Grows by 1% a month, with a December that is half as high again.
fn sales(month: usize) -> f64 {
    100.0 * 1.01_f64.powi(month as i32) * if month % 12 == 11 { 1.5 } else { 1.0 }
}

fn month_end(month: usize) -> String {
    format!(
        "{}-{:02}-{}",
        2001 + month / 12,
        month % 12 + 1,
        [31, 28, 31, 30][[0, 1, 2, 3, 2, 3, 2, 2, 3, 2, 3, 2][month % 12]]
    )
}

fn monthly_sales() -> Dataset {
    let mut rng = fastrand::Rng::with_seed(1);
    let row =
        |month| format!("{},{}", month_end(month), sales(month) * (1.0 + 0.01 * normal(&mut rng)));
    series("date,y", (0..120).rev().map(row))
}

#[test]
fn a_growing_season_is_continued_from_the_last_row_in_logarithms() {
    let (outcome, found) = fit(&monthly_sales());
    assert_eq!((&found["transform"], &found["cycles"]), (&"log".into(), &"year".into()));
    let ahead = forecast(&outcome, &Vec::from_iter((120..132).map(|month| vec![month_end(month)])));
    for (month, [_, predicted, _]) in (120..).zip(ahead) {
        assert!((predicted / sales(month) - 1.0).abs() < 0.02, "month {month}: {predicted}");
    }
}

#[test]
fn the_baselines_repeat_the_last_value_and_the_last_season() {
    let value = |month: usize| (month % 12 * 10 + month / 12) as f64;
    let data =
        series("date,y", (0..120).map(|month| format!("{},{}", month_end(month), value(month))));
    let found = fit(&data).1;
    // The two test years are 1 and 2 above the last one that trained.
    assert!((rmse(&found, "last_season") - 2.5_f64.sqrt()).abs() < 1e-12);
    let squares: f64 = (96..120).map(|month| (value(month) - value(95)).powi(2)).sum();
    assert!((rmse(&found, "last_value") - (squares / 24.0).sqrt()).abs() < 1e-12);
    assert_eq!(found["evaluation"]["naive"], found["evaluation"]["last_season"]);

    let rising = fit(&series("date,y", (0..50).map(|day| format!("{},{day}", date(day))))).1;
    assert_eq!(rising["evaluation"]["naive"], rising["evaluation"]["last_value"]);
    assert!(rmse(&rising, "model") < 1e-3, "a line without noise goes on");
}

#[test]
fn uneven_hours_with_gaps_and_ties_keep_the_day_and_the_week() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut rows = Vec::new();
    for hour in (0..24 * 42).filter(|hour| !(300..420).contains(hour)) {
        let weekend = if hour / 24 % 7 > 4 { -4.0 } else { 0.0 };
        let y = 3.0 * (TAU * hour as f64 / 24.0).sin() + weekend;
        for _ in 0..rng.usize(0..3) {
            rows.push(format!(
                "{} {:02}:00,{}",
                date(hour / 24),
                hour % 24,
                y + 0.3 * normal(&mut rng)
            ));
        }
    }
    let found = fit(&series("date,y", rows)).1;
    assert_eq!((&found["cycles"], &found["series"]), (&"day, week".into(), &1.into()));
    assert!(rmse(&found, "model") < 0.7, "{}", found["evaluation"]);
}

#[test]
fn a_plain_number_gets_the_cycle_that_its_changes_show() {
    let mut rng = fastrand::Rng::with_seed(3);
    let row = |t: usize| {
        format!(
            "{t},{}",
            0.1 * t as f64 + [0.0, 4.0, 1.0, -3.0, 2.0][t % 5] + 0.2 * normal(&mut rng)
        )
    };
    let found = fit(&series("t,y", (0..150).map(row))).1;
    assert!(found["cycles"] == "5 steps" && rmse(&found, "model") < 0.35, "{found}");
    let values = walk(150, 4);
    assert_eq!(
        fit(&series("t,y", (0..150).map(|t| format!("{t},{}", values[t])))).1["cycles"],
        "none"
    );
}

#[test]
fn each_level_of_a_category_or_an_id_is_a_series_of_its_own() {
    let walks = [walk(100, 5), walk(100, 6), walk(100, 7)];
    let value = |shop: usize, day: usize| [1.0, 30.0, 0.1][shop] * walks[shop][day];
    for (names, shift) in [(["a", "b", "c"], 0), (["1", "2", "3"], 0), (["a", "b", "c"], 1)] {
        // With a shift no two shops share a time. The last shop opens among the test rows.
        let cell = |shop: usize, day: usize| format!("{} 0{}:00", date(day), shift * shop);
        let row = |at: usize| {
            format!("{},{},{}", cell(at % 3, at / 3), names[at % 3], value(at % 3, at / 3))
        };
        let (outcome, _) =
            fit(&series("date,shop,y", (0..300).filter(|at| at % 3 < 2 || *at > 250).map(row)));
        let next = Vec::from_iter((0..3).map(|shop| vec![cell(shop, 100), names[shop].to_owned()]));
        for (shop, [lower, predicted, upper]) in forecast(&outcome, &next).into_iter().enumerate() {
            let step = [1.0, 30.0, 0.1][shop];
            assert!((predicted - value(shop, 99)).abs() < step, "{names:?} {shop}: {predicted}");
            assert!((2.0..7.0).contains(&((upper - lower) / step)), "{names:?} {shop}");
        }
    }
}

#[test]
fn other_features_act_through_curves_and_together() {
    let (mut rng, level) = (fastrand::Rng::with_seed(8), walk(400, 9));
    let effect = |heat: f64, open: f64| 4.0 * heat * heat + 6.0 * heat * open;
    let row = |day: usize| {
        let (heat, open) = (4.0 * rng.f64() - 2.0, f64::from(rng.u8(0..2)));
        format!("{},{heat},{open},{}", date(day), level[day] + effect(heat, open))
    };
    let (outcome, _) = fit(&series("date,heat,open,y", (0..400).map(row)));
    let points = [(-1.5, 0.0), (-1.5, 1.0), (0.0, 1.0), (1.5, 0.0), (1.5, 1.0)];
    let cells = points.map(|(heat, open)| vec![date(400), heat.to_string(), open.to_string()]);
    for ((heat, open), [_, predicted, _]) in points.into_iter().zip(forecast(&outcome, &cells)) {
        assert!(
            (predicted - level[399] - effect(heat, open)).abs() < 1.0,
            "{heat} {open}: {predicted} {}",
            level[399] + effect(heat, open)
        );
    }
}

#[test]
fn a_table_that_only_has_a_date_gets_the_model_of_a_table() {
    let mut rng = fastrand::Rng::with_seed(10);
    let row = |at: usize| {
        let size = normal(&mut rng);
        format!("{},{size},{}", date(at / 3), size.sin() + 0.2 * normal(&mut rng))
    };
    let data = series("date,size,y", (0..240).map(row));
    let mut plain = data.clone();
    (plain.time, plain.whole) = (None, None);
    for kind in [FIT, Kind::Sweep] {
        let outcome = attempt(&Stage::new(kind), &data).unwrap();
        assert_eq!(outcome.numbers.to_json(), numbers(&Stage::new(kind), &plain));
        let last = data.test.as_ref().unwrap().x.row(47).to_vec();
        assert!(
            !outcome.model.unwrap().encoder.extrapolated(&last),
            "every row is in the saved model"
        );
    }
}

#[test]
fn classes_are_scored_on_later_rows_and_saved_with_all() {
    let row = |day: usize| {
        let x = (day * 37 % 100) as f64 + 0.5;
        format!("{},{x},{}", date(day), if x > 50.0 { "high" } else { "low" })
    };
    let data = series("date,x,y", (0..100).map(row));
    let (outcome, found) = fit(&data);
    assert!(real(&found["evaluation"]["model"]["accuracy"]) > 0.85, "{found}");
    assert_eq!(outcome.model.unwrap().encoder.features[0].max, data.test.unwrap().x[[19, 0]]);
}

#[test]
fn a_class_that_follows_the_season_is_forecast() {
    let mut rng = fastrand::Rng::with_seed(11);
    let row = |month: usize| {
        let is_wet = (month % 12 < 5) == (rng.f64() < 0.9);
        format!("{},{}", month_end(month), if is_wet { "wet" } else { "dry" })
    };
    let (outcome, found) = fit(&series("date,y", (0..480).map(row)));
    // Knowing the season leaves a log loss of 0.33, and a constant has 0.68.
    assert!(real(&found["evaluation"]["model"]["log_loss"]) < 0.5, "{}", found["evaluation"]);
    assert!(!outcome.model.unwrap().has_intervals());
}

#[test]
fn a_default_sweep_follows_the_same_kernel_along_lambda_and_a_given_one_is_left_alone() {
    let data = monthly_sales();
    let swept = numbers(&Stage::new(Kind::Sweep), &data);
    assert_eq!(swept["evaluation"], fit(&data).1["evaluation"]);
    assert!(
        (real(&swept["selected"]["test_mse"]).sqrt() / rmse(&swept, "model") - 1.0).abs() < 1e-9
    );
    for pair in swept["path"].as_array().unwrap().windows(2) {
        let falls = |name: &str| real(&pair[1][name]) < real(&pair[0][name]);
        assert!(!falls("lambda") && falls("effective_dimension") && falls("rkhs_norm_sq"));
    }
    let given =
        attempt(&Stage { is_kernel_given: true, ..Stage::new(Kind::Sweep) }, &data).unwrap();
    assert!(matches!(given.result, StageResult::Sweep(_)));
    assert!(matches!(given.model.unwrap().fitted, FittedModel::Kernel(_)));
}

#[test]
fn a_pin_stands_in_for_both_searches_of_the_same_rows() {
    let mut data = monthly_sales();
    let (first, expected) = fit(&data);
    let mut pin = serde_json::to_value(first.tuned.as_ref().unwrap()).unwrap();
    let pinned = |pin: &Value, data: &Dataset| {
        let pin = serde_json::from_value(pin.clone()).unwrap();
        run(&Stage::new(FIT), data, &Context { pinned: Some(&pin), ..CONTEXT }).unwrap()
    };
    assert_agrees(&pinned(&pin, &data).numbers.to_json(), &expected, 0.0);
    pin.as_object_mut().unwrap().retain(|name, _| !name.ends_with("l00"));
    let other = pinned(&pin, &data);
    assert!(other.numbers.to_json()["transform"] == "none" && other.model != first.model);
    data.train.y[[0, 0]] += 1.0;
    assert_eq!(pinned(&pin, &data).numbers.to_json()["transform"], "log", "other rows search anew");
}

#[test]
fn the_shortest_and_the_flattest_series_give_finite_numbers() {
    for (rows, value) in [(3, 1.0), (5, 0.0), (40, 0.0), (40, 1e-200), (40, 1e12)] {
        let row = |day: usize| {
            format!("{},{}", date(day), 7.0 * f64::from(value == 0.0) + value * (day % 3) as f64)
        };
        for kind in [FIT, Kind::Sweep] {
            let outcome =
                attempt(&Stage::new(kind), &series("date,y", (0..rows).map(row))).unwrap();
            assert!(!outcome.numbers.to_json().to_string().contains("null"), "{rows} {value}");
            let [lower, predicted, upper] = forecast(&outcome, &[vec![date(4000)]])[0];
            assert!(lower <= upper && predicted.is_finite(), "{rows} {value}");
        }
    }
}
