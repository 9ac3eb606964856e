//! Errors and intervals that must not look better than they are.

use ridgebook_data::TestSet;
use ridgebook_experiments::Kernel;
use ridgebook_experiments::settings::{Lambda, Select, Stage};
use ridgebook_experiments::stages::Kind;

use crate::harness::{attempt, csv, draw, gaussian, load, numbers, real, table, with_test};

fn says(stage: &Stage, data: &ridgebook_data::Dataset, words: &str) -> bool {
    attempt(stage, data).unwrap().notes.iter().any(|note| note.contains(words))
}

/// A rising series with a short cycle of deviation 1.4, tested on its latest fifth.
fn rising_series() -> ridgebook_data::Dataset {
    let row = |(step, row): (u32, Vec<f64>)| {
        let time = f64::from(step);
        vec![time, 0.1 * time + 2.0 * (0.5 * time).sin() + row[1]]
    };
    let rows: Vec<_> = (0..).zip(draw(400, 1, 0, |_, noise| 0.1 * noise)).map(row).collect();
    let latest = |spec: &mut ridgebook_data::DatasetSpec| {
        (spec.test, spec.time) = (TestSet::Last(0.2), Some("x0".into()));
    };
    load(&[("train.csv", &csv(&rows))], latest).unwrap()
}

#[test]
fn a_forecast_follows_the_trend() {
    let evaluation = &numbers(&Stage::new(Kind::Sweep), &rising_series())["evaluation"];
    assert!(real(&evaluation["model"]["rmse"]) < 2.0, "{evaluation}");
    assert!(real(&evaluation["coverage"]) > 0.85, "{evaluation}");
}

#[test]
fn a_fit_that_loses_to_a_baseline_says_so() {
    let (narrow, data) = (gaussian(Kind::Sweep, 0.05, Lambda::Auto), rising_series());
    assert!(says(&narrow, &data, "Linear ridge has a clearly lower test error"));
    assert!(!says(&Stage::new(Kind::Sweep), &data, "clearly lower"));
}

#[test]
fn an_interval_allows_for_a_blank_feature() {
    let rows = draw(500, 2, 1, |x, noise| 5.0 * x[0] + x[1] + 0.1 * noise);
    let blanked: Vec<_> = rows[200..].iter().map(|row| vec![f64::NAN, row[1], row[2]]).collect();
    let found = numbers(&Stage::new(Kind::Sweep), &with_test(&rows[..200], &blanked));
    let coverage = real(&found["evaluation"]["coverage"]);
    assert!((0.9..0.99).contains(&coverage), "{coverage}");
}

#[test]
fn the_coverage_of_a_nearly_exact_fit_is_that_of_its_written_intervals() {
    let rows = draw(700, 1, 5, |x, noise| 100.0 + x[0].sin() + 1e-5 * noise);
    let data = with_test(&rows[..200], &rows[200..]);
    let outcome = attempt(&gaussian(Kind::Sweep, 2.0, Lambda::Auto), &data).unwrap();
    let band = outcome.model.unwrap().predict(data.test.unwrap().x.view(), &[], true).unwrap().band;
    let band = band.unwrap();
    let ends = band.lower.iter().zip(&band.upper);
    let inside =
        rows[200..].iter().zip(ends).filter(|(row, ends)| (ends.0..=ends.1).contains(&&row[1]));
    let coverage = real(&outcome.numbers.to_json()["evaluation"]["coverage"]);
    assert!((coverage - inside.count() as f64 / 500.0).abs() < 0.003, "{coverage}");
}

#[test]
fn a_choice_made_on_the_test_rows_stays_optimistic_in_a_later_stage() {
    let rows = draw(80, 1, 2, |x, noise| x[0].sin() + 0.3 * noise);
    let data = with_test(&rows[..50], &rows[50..]);
    for (select, expected) in [(Select::Test, true), (Select::Loo, false)] {
        let parent = Stage { select, ..gaussian(Kind::Sweep, 1.0, Lambda::Auto) };
        let selection = attempt(&parent, &data).unwrap().selection.unwrap();
        let child = Stage::building_on(Kind::LineVsKernel, &parent, &selection);
        assert_eq!(says(&child, &data, "optimistic"), expected);
    }
}

#[test]
fn a_marginal_effect_is_the_mean_slope_over_all_rows() {
    let rows = draw(900, 1, 3, |x, _| x[0] * x[0]);
    let expected = rows.iter().map(|row| 2.0 * row[0]).sum::<f64>() / 900.0;
    let kernel = Kernel::Polynomial { offset: 1.0, degree: 2 };
    let stage = Stage { kernel, ..gaussian(Kind::Sweep, 3.0, Lambda::Auto) };
    let found = numbers(&stage, &table(&rows));
    assert!((real(&found["average_marginal_effects"]["x0"]) - expected).abs() < 1e-4, "{expected}");
}
