//! Importance, effects and a vote's account, on tables whose truth is known.

use ridgebook_experiments::outcome::Outcome;
use ridgebook_experiments::settings::{Lambda, Query, Stage};
use ridgebook_experiments::stages::Kind;
use serde_json::{Value, json};

use crate::harness::*;

/// A feature's importance in standard errors.
fn z(numbers: &Value, feature: &str) -> f64 {
    real(&numbers["importance"][feature]) / real(&numbers["importance"][format!("{feature}_se")])
}

/// The cells of a stage's table, without its header.
fn cells(outcome: &Outcome, file: &str) -> Vec<Vec<String>> {
    let table = outcome.tables.iter().find(|table| table.file == file).unwrap();
    let lines = std::str::from_utf8(&table.bytes).unwrap().lines().skip(1);
    lines.map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

#[test]
fn importance_is_the_gain_in_rmse_and_its_error_is_its_spread() {
    let gain = |seed: u64| {
        let rows = draw(700, 2, seed, |x, noise| 2.0 * x[0] + noise);
        let found = numbers(&Stage::new(Kind::Ridge), &with_test(&rows[..600], &rows[600..]));
        // The RMSE goes from 1 to √(1 + 2 · 2²).
        (real(&found["importance"]["x0"]) - 2.0) / real(&found["importance"]["x0_se"])
    };
    let misses = ndarray::Array1::from_iter((0..100).map(gain));
    assert!(
        misses.mean().unwrap().abs() < 0.6 && (0.7..1.5).contains(&misses.std(1.0)),
        "{}",
        misses.std(1.0)
    );
}

#[test]
fn without_a_test_set_a_fit_that_interpolates_noise_finds_no_importance() {
    let rows = draw(200, 4, 1, |_, noise| noise);
    let found = numbers(&gaussian(Kind::Sweep, 0.7, Lambda::Values(vec![1e-3])), &table(&rows));
    assert!(real(&found["selected"]["train_mse"]) < 0.01);
    assert!((0..4).all(|at| z(&found, &format!("x{at}")) < 2.5), "{}", found["importance"]);
}

#[test]
fn bandwidths_that_were_tuned_on_few_rows_lend_noise_no_importance() {
    let mut of_noise = Vec::new();
    for seed in 0..4 {
        let rows = draw(100, 20, seed, |x, noise| 3.0 * (2.0 * x[0]).sin() + noise);
        let found = numbers(&Stage::new(Kind::Sweep), &table(&rows));
        assert!(z(&found, "x0") > 3.0, "{}", found["importance"]);
        of_noise.extend((1..20).map(|at| real(&found["importance"][format!("x{at}")])));
    }
    assert!(of_noise.iter().sum::<f64>() / 4.0 < 0.03, "{of_noise:?}");
}

#[test]
fn a_learnt_model_without_a_test_set_is_judged_on_rows_that_taught_it_nothing() {
    let (mut signal, mut noise) = (0.0, 0.0);
    for seed in 0..6 {
        let rows = draw(90, 6, seed, |x, noise| 2.0 * x[0] + noise);
        let found = &numbers(&Stage::new(Kind::Fit), &table(&rows))["importance"];
        signal += real(&found["x0"]) / 6.0;
        noise += (1..6).map(|at| real(&found[format!("x{at}")])).sum::<f64>() / 6.0;
    }
    // The RMSE goes from 1 to √(1 + 2 · 2²).
    assert!((signal - 2.0).abs() < 0.3 && noise < 0.05, "{signal} {noise}");
}

#[test]
fn a_blank_that_tells_has_its_own_effect() {
    let mut rows = draw(90, 6, 7, |_, noise| noise);
    rows.iter_mut().for_each(|row| row[6] = 0.1 * row[2] + 4.0 * f64::from(row[1] > 0.0));
    rows.iter_mut().filter(|row| row[1] > 0.0).for_each(|row| row[0] = 777.0);
    let text = csv(&rows).replace("777.0", "");
    let only = ridgebook_data::FeatureChoice::Only(vec!["x0".into()]);
    let data = load(&[("train.csv", &text)], |spec| spec.features = only).unwrap();
    let filled = rows.iter().filter(|row| row[1] <= 0.0).count() as f64 / 90.0;
    let expected = json!({"level_effects": {"x0": {"(missing)": 4.0 * filled}}});
    assert_agrees(&numbers(&Stage::new(Kind::Fit), &data), &expected, 0.05);
}

#[test]
fn near_copies_are_also_shuffled_together() {
    let mut rows = draw(600, 3, 2, |x, noise| x[0] + 0.1 * noise);
    rows.iter_mut().for_each(|row| row[2] = row[0] + 1e-3 * row[2]);
    let stage = Stage { lambda: Lambda::Values(vec![1.0]), ..Stage::new(Kind::Ridge) };
    let found = numbers(&stage, &with_test(&rows[..300], &rows[300..]));
    // Each copy carries half the slope, so the errors grow to √2 and to √2 / 2.
    let expected = json!({
        "importance_together": [{"features": "x0, x2", "gain": 1.32}],
        "importance": {"x0": 0.61, "x2": 0.61},
    });
    assert_agrees(&found, &expected, 0.12);
}

#[test]
fn a_feature_that_is_called_like_an_error_keeps_its_importance() {
    let text = csv(&draw(80, 2, 3, |x, noise| 5.0 * x[1] + 0.1 * noise)).replace("x1", "x0_se");
    let found = numbers(&Stage::new(Kind::Ridge), &load(&[("train.csv", &text)], |_| {}).unwrap());
    assert!(z(&found, "x0_se") > 5.0, "{}", found["importance"]);
}

#[test]
fn each_level_has_a_sign_and_an_interaction_shows_in_its_groups() {
    let row = |row: usize| {
        let (x, site) = ((row / 2) as f64 / 100.0, row % 2);
        format!("{x},{},{}\n", ["a", "b"][site], 4.0 * x * site as f64)
    };
    let text = format!("x,site,y\n{}", (0..202).map(row).collect::<String>());
    let stage = Stage {
        interactions: vec![["site".into(), "x".into()]],
        ..gaussian(Kind::Sweep, 2.0, Lambda::Values(vec![1e-6]))
    };
    let outcome = attempt(&stage, &load(&[("train.csv", &text)], |_| {}).unwrap()).unwrap();
    let expected = json!({
        "level_effects": {"site": {"a": -1.0, "b": 1.0}},
        "average_marginal_effects": {"x": 2.0, "site": 2.0},
    });
    assert_agrees(&outcome.numbers.to_json(), &expected, 0.01);
    let lines = cells(&outcome, "interactions.csv");
    assert!(lines.len() > 20);
    for line in lines {
        let [x, predicted] = [4, 5].map(|at| line[at].parse::<f64>().unwrap());
        let truth = if line[2] == "b" { 4.0 * x } else { 0.0 };
        assert!((predicted - truth).abs() < 0.01, "{line:?}");
    }
}

#[test]
fn the_effects_on_a_class_are_probabilities() {
    let rows = draw(400, 1, 4, |x, noise| f64::from(3.0 * x[0] + noise > 0.0));
    let text = csv(&rows).replace(",1.0\n", ",yes\n").replace(",0.0\n", ",no\n");
    let data = load(&[("train.csv", &text)], |_| {}).unwrap();
    let curve = cells(&attempt(&Stage::new(Kind::Sweep), &data).unwrap(), "effects.csv");
    let probability = |line: &Vec<String>| line[3].parse::<f64>().unwrap();
    assert!(curve.iter().all(|line| line[0] == "yes" && (0.0..=1.0).contains(&probability(line))));
    assert!(probability(&curve[0]) < 0.05 && probability(&curve[curve.len() - 1]) > 0.95);
}

#[test]
fn a_vote_leads_with_rows_whose_targets_move_it_by_their_weights() {
    let mut rows = draw(150, 2, 5, |x, noise| x[0].sin() + x[1] + 0.1 * noise);
    let query = Some(Query::InOrder(vec!["0.5".into(), "-0.5".into()]));
    let stage = Stage { query, ..gaussian(Kind::Vote, 2.0, Lambda::Values(vec![1e-6])) };
    let found = numbers(&stage, &table(&rows));
    assert!(real(&found["strongest"][0]["vote"]).abs() > 1e4);
    let parts = &found["explanation"];
    let sum = real(&parts["base"]) + real(&parts["effects"]["x0"]) + real(&parts["effects"]["x1"]);
    assert!((sum - real(&found["query_score"])).abs() < 1e-6);

    let first = &found["influential"][0];
    let row = &mut rows[real(&first["row"]) as usize - 1];
    assert!((row[0] - 0.5).hypot(row[1] + 0.5) < 0.5, "{row:?} is not like the query");
    row[2] += 1.0;
    let moved = real(&numbers(&stage, &table(&rows))["query_score"]) - real(&found["query_score"]);
    assert!((moved - real(&first["weight"])).abs() < 1e-6, "{moved}");
}
