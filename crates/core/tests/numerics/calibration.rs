//! Probabilities, intervals and logistic regression against known truths.

use fastrand::Rng;
use ndarray::{Array2, Axis, array};
use ridgebook_core::{
    Bounds, ClassScores, Holdout, Intervals, Logistic, Miss, Probabilities, Problem, threshold_for,
};

fn signs(classes: &[usize], count: usize) -> Array2<f64> {
    let first = usize::from(count == 2);
    Array2::from_shape_fn((classes.len(), count - first), |(row, column)| {
        if classes[row] == first + column { 1.0 } else { -1.0 }
    })
}

#[test]
fn logistic_regression_is_scikit_learn_s() {
    let waves = |row: usize| [(row as f64).sin(), (2.3 * row as f64).cos()];
    let x = Array2::from_shape_fn((90, 2), |(row, at)| {
        [0.0, 1e4][at] + [1.0, 100.0][at] * waves(row)[at]
    });
    let weights: Vec<f64> = (0..90).map(|row| f64::from(1 + row % 3)).collect();
    // `LogisticRegression().predict_proba` of the first row.
    for expected in
        [vec![0.1064343573, 0.8935656427], vec![0.0107982178, 0.5972945719, 0.3919072103]]
    {
        let level =
            |row: usize| (waves(row).iter().sum::<f64>() + (7.7 * row as f64).sin() + 3.0) / 6.0;
        let classes: Vec<_> =
            (0..90).map(|row| (level(row) * expected.len() as f64) as usize).collect();
        let y = signs(&classes, expected.len());
        let fit = |rows: &[usize]| {
            let (x, y) = (x.select(Axis(0), rows), y.select(Axis(0), rows));
            let weights: Vec<f64> = rows.iter().map(|&row| weights[row]).collect();
            let problem = Problem { weights: Some(&weights), ..Problem::new(x.view(), y.view()) };
            Logistic::fit(problem, &[1.0, 100.0], 0).unwrap()
        };
        let first = |logits: Array2<f64>| Logistic::probabilities(logits.view()).row(0).to_owned();
        let all = fit(&Vec::from_iter(0..90));
        let found = first(all.predictor.predict(x.view()).unwrap());
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-8), "{found}");

        let halves = Holdout::by_label(&Vec::from_iter((0..90).map(|row| row / 45)));
        let refit = first(fit(&Vec::from_iter(45..90)).predictor.predict(x.view()).unwrap());
        let held_out = first(all.held_out(x.view(), &halves).unwrap());
        assert!((&held_out - &refit).iter().all(|gap| gap.abs() < 1e-7), "{held_out} {refit}");
    }
}

fn calibrated(
    scores: &[f64],
    classes: &[usize],
    keeps_winner: bool,
) -> impl Fn(f64) -> f64 + use<> {
    let scores = ndarray::aview1(scores).insert_axis(Axis(1));
    let rows = ClassScores { scores, classes, weights: None, tuned_values: 0, keeps_winner };
    let probabilities = Probabilities::new(rows);
    move |score| probabilities.at(array![[score]].view())[[0, 1]]
}

#[test]
fn probabilities_are_found_from_least_squares_scores_and_from_logits() {
    let mut rng = Rng::with_seed(1);
    let truths: Vec<f64> = (0..30_000).map(|_| rng.f64().powi(3).clamp(1e-3, 0.999)).collect();
    let classes: Vec<usize> = truths.iter().map(|&truth| usize::from(rng.f64() < truth)).collect();
    let ways: [fn(f64) -> f64; 3] =
        [|p| 2.0 * p - 1.0, |p| (p / (1.0 - p)).ln(), |p| 0.3 * (p / (1.0 - p)).ln() - 2.0];
    for (way, score) in ways.into_iter().enumerate() {
        let scores: Vec<f64> = truths.iter().map(|&truth| score(truth)).collect();
        let probability = calibrated(&scores, &classes, false);
        for truth in [0.02, 0.2, 0.5, 0.8] {
            let found = probability(score(truth));
            assert!((found - truth).abs() < 0.04, "{way}: {found} for {truth}");
        }
        assert_eq!(calibrated(&scores, &classes, true)(0.0), 0.5);
    }
}

#[test]
fn separated_classes_keep_some_doubt() {
    let classes: Vec<usize> = (0..20).map(|row| row % 2).collect();
    let scores: Vec<f64> = classes.iter().map(|&class| 2.0 * class as f64 - 1.0).collect();
    let found = calibrated(&scores, &classes, false)(1.0);
    assert!((0.9..0.99).contains(&found), "{found}");
}

#[test]
fn the_left_out_scores_of_a_constant_give_the_class_s_share() {
    // Leaving a positive row out lowers the mean, so these scores tell the class in reverse.
    let classes: Vec<usize> = (0..200).map(|row| usize::from(row < 10)).collect();
    let score = |&class: &usize| 2.0 * (10 - class) as f64 / 199.0 - 1.0;
    for keeps_winner in [false, true] {
        let found =
            calibrated(&Vec::from_iter(classes.iter().map(score)), &classes, keeps_winner)(-0.9);
        assert!((found - 0.05).abs() < 0.01, "{found}");
    }
}

#[test]
fn tuning_takes_back_the_confidence_that_chance_would_give() {
    let classes: Vec<usize> = (0..40).map(|row| row % 2).collect();
    // The sign is right for 28 of the 40 rows, which 30 tuned values would manage on noise.
    let score = |(row, _): (usize, usize)| if (row % 2 == 1) == (row < 28) { 0.5 } else { -0.5 };
    let scores = Array2::from_shape_fn((40, 1), score);
    let [plain, tuned] = [0, 30].map(|tuned_values| {
        let (scores, classes) = (scores.view(), &classes[..]);
        let rows =
            ClassScores { scores, classes, weights: None, tuned_values, keeps_winner: false };
        Probabilities::new(rows).at(array![[0.5]].view())[[0, 1]]
    });
    assert!((plain - 0.7).abs() < 0.03 && (0.5..0.56).contains(&tuned), "{plain} {tuned}");
}

#[test]
fn a_threshold_allows_for_the_next_positive_row() {
    let positives: Vec<_> = (1..=19).map(|rank| (f64::from(rank) / 20.0, 1.0)).collect();
    // A new row is as likely to fall in any of the 20 gaps, and 2 of them are below the second.
    assert_eq!(threshold_for(0.9, &positives), 0.1);
}

fn miss(predicted: f64, observed: f64) -> Miss {
    Miss { predicted, observed, spread: 1.0, weight: 1.0 }
}

#[test]
fn intervals_follow_the_size_and_the_skew_of_the_noise() {
    let mut rng = Rng::with_seed(2);
    let mut draw = |_| {
        let mean = 1.0 + 9.0 * rng.f64();
        miss(mean, -mean * (1.0 - rng.f64()).ln())
    };
    let intervals = Intervals::new((0..5000).map(&mut draw).collect(), Bounds::default(), 1.0);
    for mean in [2.0, 5.0, 9.0] {
        // An exponential's 2.5% and 97.5% points are 0.025 and 3.69 times its mean.
        let [below, above] = intervals.reach(mean, 1.0).map(|reach| reach / mean);
        assert!((below - 0.975).abs() < 0.25 && (above - 2.69).abs() < 0.45, "{below} {above}");
    }
}

#[test]
fn a_spread_below_those_that_were_seen_does_not_narrow_an_interval() {
    let misses = (0..100).map(|row| miss(0.0, f64::from(row % 2) - 0.5)).collect();
    let intervals = Intervals::new(misses, Bounds::default(), 1.0);
    let [repeat, usual, far] = [0.01, 1.0, 4.0].map(|spread| intervals.reach(0.0, spread)[0]);
    assert_eq!([repeat, far], [usual, 4.0 * usual]);
}

#[test]
fn the_left_out_predictions_of_a_constant_give_even_intervals() {
    let observed = (0..1000).map(|row| f64::from(row) / 999.0 - 0.5);
    let misses = observed.map(|observed| miss(-observed / 999.0, observed)).collect();
    for reach in Intervals::new(misses, Bounds::default(), 1.0).reach(0.0, 1.0) {
        assert!((reach - 0.475).abs() < 0.005, "{reach}");
    }
}

#[test]
fn rows_that_are_sure_to_be_zero_do_not_narrow_the_intervals_of_the_others() {
    // Every fourth row has logistic noise, from an even sequence of its quantiles.
    let draw = |row: usize| {
        let [place, level] = [0.618034, 0.414214].map(|step| ((row / 4) as f64 * step).fract());
        let (mean, noise) = (20.0 + 80.0 * place, (level / (1.0 - level) + 1e-9).ln());
        if row.is_multiple_of(4) { miss(mean, mean + noise) } else { miss(0.0, 0.0) }
    };
    let intervals = Intervals::new((0..4000).map(draw).collect(), Bounds::default(), 1.0);
    for mean in [60.0, 90.0] {
        let held = intervals.reach(mean, 1.0).map(|reach| 1.0 / (1.0 + (-reach).exp()) - 0.5);
        assert!(held[0] + held[1] > 0.9, "{held:?} at {mean}");
    }
}
