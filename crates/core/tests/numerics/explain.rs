//! Explanations of functions whose answers are known.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use ridgebook_core::explain::{BlackBox, NearCopies, RowSample, numeric_features};
use ridgebook_core::{
    Choice, Factorization, FeatureColumns, Kernel, Options, Problem, ScaledKernel, Silent,
    SolverChoice,
};

/// Uniform from −1 to 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn((rows, columns), || 2.0 * random.f64() - 1.0)
}

fn black_box(features: Vec<FeatureColumns>, f: fn(ArrayView1<f64>) -> f64) -> BlackBox<'static> {
    let predict = move |x: ArrayView2<f64>| Ok(x.map_axis(Axis(1), f).insert_axis(Axis(1)));
    BlackBox::new(predict, features, 1)
}

/// A number, and then a category of three levels.
fn number_and_category() -> Vec<FeatureColumns> {
    [(0..1, false), (1..4, true)]
        .map(|(columns, is_indicator)| FeatureColumns { columns, is_indicator })
        .to_vec()
}

fn tangled(x: ArrayView1<f64>) -> f64 {
    (x[0] * x[1] + x[2]).tanh() * (1.0 + x[3] * x[4]) + (0.3 * x.sum()).exp()
}

/// The definition: a sum over all subsets, weighted by factorials.
fn by_definition(
    f: fn(ArrayView1<f64>) -> f64,
    row: ArrayView1<f64>,
    others: &Array2<f64>,
) -> Vec<f64> {
    let count = row.len();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let worth = |set: usize| {
        let mixed = |other: ArrayView1<f64>| {
            f(Array1::from_shape_fn(count, |j| if set >> j & 1 == 1 { row[j] } else { other[j] })
                .view())
        };
        others.map_axis(Axis(1), mixed).mean().unwrap()
    };
    let worths: Vec<f64> = (0..1 << count).map(worth).collect();
    let value = |j: usize| {
        let gain = |set: usize| {
            let size = set.count_ones() as usize;
            factorial(size) * factorial(count - 1 - size) * (worths[set | 1 << j] - worths[set])
        };
        (0..1 << count).filter(|set| set >> j & 1 == 0).map(gain).sum::<f64>() / factorial(count)
    };
    (0..count).map(value).collect()
}

#[test]
fn shapley_values_are_exact_on_few_features_and_close_on_more() {
    let pairwise: fn(ArrayView1<f64>) -> f64 = |x| x.sum().powi(2) + x[0].sin();
    for (f, count, tolerance) in [
        (tangled as fn(ArrayView1<f64>) -> f64, 6, 1e-12),
        (pairwise, 10, 1e-12),
        // Sampled orders may miss by a hundredth of the function's spread, which is about 1.
        (tangled, 10, 0.01),
    ] {
        let (x, background) = (uniform(3, count, 1), uniform(64, count, 2));
        let found =
            black_box(numeric_features(count), f).shapley(x.view(), background.view()).unwrap();
        for (row, values) in x.rows().into_iter().zip(found.values.outer_iter()) {
            assert!((found.base[0] + values.sum() - f(row)).abs() < 1e-12);
            for (value, exact) in values.iter().zip(by_definition(f, row, &background)) {
                assert!((value - exact).abs() < tolerance, "{count} features: {value} for {exact}");
            }
        }
    }
}

#[test]
fn a_category_and_a_blank_each_get_one_shapley_value() {
    let model = black_box(number_and_category(), |x| {
        (if x[0].is_nan() { 7.0 } else { x[0] }) + 10.0 * x[2] + 20.0 * x[3]
    });
    let background = ndarray::array![[1.0, 1.0, 0.0, 0.0], [f64::NAN, 0.0, 1.0, 0.0]];
    let found = model.shapley(ndarray::array![[f64::NAN, 0.0, 0.0, 1.0]].view(), background.view());
    assert_eq!(found.unwrap().values, ndarray::array![[[3.0], [15.0]]]);
}

#[test]
fn a_background_matches_the_table_better_than_chance() {
    let x = uniform(2000, 10, 3);
    let target = x.sum_axis(Axis(1));
    let sample = RowSample::new(x.view(), None, 0).unwrap();
    let background = sample.background(&numeric_features(10), target.view());
    let misses = background.mean_axis(Axis(0)).unwrap() - x.mean_axis(Axis(0)).unwrap();
    let by_chance = (1.0 / 3.0 / background.nrows() as f64).sqrt();
    assert!(misses.pow2().mean().unwrap().sqrt() < by_chance / 3.0, "{misses}");
}

#[test]
fn local_effects_never_ask_about_a_row_far_from_the_data() {
    let mut x = uniform(2000, 2, 4);
    x.rows_mut().into_iter().for_each(|mut row| row[1] = row[0] + 0.01 * row[1]);
    x[[0, 0]] = 50.0;
    // The function is wild wherever the two features part.
    let model = black_box(numeric_features(2), |x| {
        x[0].powi(2) + x[1] - if (x[0] - x[1]).abs() > 0.2 { 1e6 } else { 0.0 }
    });
    let found =
        model.local_effects(&RowSample::new(x.view(), None, 0).unwrap(), 0, 400, 30).unwrap();
    assert!(found.nodes[0] < -0.95 && found.nodes[found.nodes.len() - 1] > 0.95);
    for (node, effect) in found.nodes.iter().zip(&found.effects) {
        assert!((effect - (node * node - 1.0 / 3.0)).abs() < 0.02, "{effect} at {node}");
    }
}

#[test]
fn a_level_is_compared_with_its_like_and_a_rare_one_is_found() {
    // The levels lie at 0, 1 and 2 of the number, and the last has a single row.
    let level = |row: usize| if row == 17 { 2 } else { usize::from(row.is_multiple_of(4)) };
    let cell = |(row, column)| {
        if column == 0 { level(row) as f64 } else { f64::from(column == level(row) + 1) }
    };
    let x = Array2::from_shape_fn((100_000, 4), cell);
    let model = black_box(number_and_category(), |x| {
        let level = x[2] + 2.0 * x[3];
        if (level - x[0]).abs() > 1.5 { 1e6 } else { 4.0 * x[2] - 3.0 * x[3] }
    });
    let found =
        model.local_effects(&RowSample::new(x.view(), None, 0).unwrap(), 1, 100, 0).unwrap();
    for (effect, expected) in found.effects.iter().zip([-1.0, 3.0, -4.0]) {
        assert!((effect - expected).abs() < 1e-4, "{found:?}");
    }
    assert_eq!(found.shares[2], 1e-5);
}

#[test]
fn a_blank_has_an_effect_of_its_own() {
    let x = Array2::from_shape_fn((40, 1), |(row, _)| [0.0, 2.0, f64::NAN, f64::NAN][row % 4]);
    let model = black_box(numeric_features(1), |x| if x[0].is_nan() { 9.0 } else { x[0] });
    let sample = RowSample::new(x.view(), None, 0).unwrap();
    let found = model.local_effects(&sample, 0, 100, 10).unwrap();
    assert!(found.nodes[2].is_nan());
    assert!((&found.effects.column(0) - &ndarray::array![-5.0, -3.0, 4.0]).abs().sum() < 1e-12);
    assert!((model.mean_slopes(&sample, &[0], &[1.0], 40).unwrap()[[0, 0]] - 1.0).abs() < 1e-9);
}

#[test]
fn a_mean_slope_is_weighted_and_survives_a_large_offset() {
    let x = ndarray::array![[1e9 + 1.0], [1e9 + 2.0]];
    let model = black_box(numeric_features(1), |x| (x[0] - 1e9).powi(3));
    let sample = RowSample::new(x.view(), Some(&[3.0, 1.0]), 0).unwrap();
    let slope = model.mean_slopes(&sample, &[0], &[0.5], 2).unwrap()[[0, 0]];
    assert!((slope - (0.75 * 3.0 + 0.25 * 12.0)).abs() < 1e-7, "{slope}");
}

#[test]
fn shuffling_adds_twice_the_variance_that_a_feature_explains() {
    let (train, test) = (uniform(3000, 3, 5), uniform(3000, 3, 6));
    let model = black_box(numeric_features(3), |x| 3.0 * x[0] + x[1]);
    let own = model.predict(test.view()).unwrap();
    let (sets, donors) =
        ([vec![], vec![0], vec![2], vec![0, 1]], RowSample::new(train.view(), None, 0));
    let losses =
        model.shuffled_losses(test.view(), &donors.unwrap(), &sets, 4, 1, |row, found, mut sum| {
            sum[0] += (found[0] - own[[row, 0]]).powi(2);
        });
    let means = losses.unwrap().mean_axis(Axis(1)).unwrap();
    for (mean, expected) in means.iter().zip([0.0, 6.0, 0.0, 20.0 / 3.0]) {
        assert!((mean - expected).abs() <= 0.05 * expected, "{means}");
    }
}

#[test]
fn a_few_strong_features_are_found_among_thousands() {
    let x = uniform(60, 3000, 7);
    let model = black_box(numeric_features(3000), |x| 9.0 * x[2900] + 3.0 * x[5] + x[1500].abs());
    let strongest =
        model.strongest_features(&RowSample::new(x.view(), None, 0).unwrap(), 16, 8, &[1e-6]);
    assert_eq!(strongest.unwrap()[..3], [2900, 5, 1500]);
}

#[test]
fn near_copies_are_found_among_numbers_and_categories() {
    let mut x = uniform(200, 8, 8);
    for mut row in x.rows_mut() {
        row[3] = (-5.0 * row[0]).exp() * (1.0 + 0.1 * row[3]);
        let level = (1.5 * (row[1] + 1.0)) as usize;
        (0..3).for_each(|at| row[5 + at] = f64::from(at == level));
    }
    let mut features = numeric_features(5);
    features.push(FeatureColumns { columns: 5..8, is_indicator: true });
    let found = NearCopies::find(x.view(), &features);
    assert_eq!(found, NearCopies { sets: vec![vec![0, 3], vec![1, 5]], spectrum: None });
}

#[test]
fn a_spectrum_goes_on_across_a_noisy_channel() {
    let mut x = uniform(100, 50, 9);
    for mut row in x.rows_mut() {
        let [a, b] = [row[3], row[4]];
        for channel in (3..45).filter(|&channel| channel != 20) {
            row[channel] = a * (0.1 * channel as f64).sin() + b * (0.1 * channel as f64).cos();
        }
    }
    let found = NearCopies::find(x.view(), &numeric_features(50));
    assert_eq!(found, NearCopies { sets: vec![(3..45).collect()], spectrum: Some(3..45) });
}

#[test]
fn a_target_weight_is_the_fit_to_that_row_alone() {
    let (x, query, alone) = (uniform(80, 2, 10), ndarray::array![0.2, -0.1], Array2::eye(80));
    let weights: Vec<f64> = (0..80).map(|row| 1.0 + f64::from(row % 3)).collect();
    for (kernel, solver, intercept) in [
        (Kernel::Matern12, SolverChoice::Exact, true),
        (Kernel::Matern12, SolverChoice::Exact, false),
        (Kernel::Gaussian, SolverChoice::Nystrom, true),
        (Kernel::Linear, SolverChoice::Exact, false),
    ] {
        let problem = Problem { x: x.view(), y: alone.view(), weights: Some(&weights), intercept };
        let options = Options { solver, centres: 12, ..Options::default() };
        let kernel = ScaledKernel::shared(kernel, 0.8, 2);
        let fits = Factorization::new(problem, &kernel, &options, &Silent).unwrap();
        let expected = fits.predict(&Choice::grid(&[0.3], 80), query.view().insert_axis(Axis(0)));
        let found = fits.target_weights(0.3, query.view()).unwrap();
        for (found, expected) in found.iter().zip(&expected.unwrap()) {
            assert!((found - expected).abs() < 1e-10, "{kernel:?}: {found} for {expected}");
        }
    }
}
