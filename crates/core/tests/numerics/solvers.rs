//! Every solver against refits.

use std::assert_matches;

use ndarray::{Array2, Axis};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ridgebook_core::{
    Choice, Engine, Error, Factorization, Holdout, Kernel, Options, Silent, Solver, SolverChoice,
};

use crate::brute_force::{Case, assert_close, eliminate, kernel_value};

fn engines() -> Vec<Options> {
    let engines = [
        Engine::Faer,
        #[cfg(feature = "lapack")]
        Engine::Lapack,
    ];
    engines.map(|engine| Options { engine, ..Options::default() }).into()
}

/// Checks everything that a factorisation reports at one of several λ.
pub fn check(case: &Case, factorization: &Factorization, lambda: f64, tolerance: f64) {
    let (rows, total_weight) = (case.x.nrows(), case.weights.iter().sum::<f64>());
    let lambdas: Vec<f64> = (0..11).map(|step| lambda * 1.5f64.powi(step)).rev().collect();
    let choices = Choice::grid(&lambdas, 2);
    let last = choices.len() - 1;

    let fit = case.fit(case.all_rows(), 1, lambda);
    let queries = ndarray::concatenate![Axis(0), case.x, &case.x * 1.4 + 0.3];
    let predicted = factorization.predict(&choices, queries.view()).unwrap();
    let stored =
        factorization.predictor(&choices[last..]).unwrap().predict(queries.view()).unwrap();
    let expected: Vec<f64> =
        queries.rows().into_iter().map(|query| case.predict(&fit, query)).collect();
    for (row, &expected) in expected.iter().enumerate() {
        assert_close(predicted[[row, last]], expected, tolerance, "prediction");
        assert_close(stored[[row, 0]], expected, tolerance, "stored prediction");
    }
    let summary = factorization.summaries(&choices).unwrap()[last];
    let norm = (0..rows).map(|i| fit.alpha[i] * (expected[i] - fit.intercept)).sum();
    let squares: f64 =
        (0..rows).map(|i| case.weights[i] * (case.y[[i, 1]] - expected[i]).powi(2)).sum();
    assert_close(summary.rkhs_norm_sq, norm, tolerance, "norm");
    assert_close(summary.train_mse, squares / total_weight, tolerance, "training error");

    let modes = factorization.modes(choices[last], 0).unwrap();
    let by_modes = modes.iter().map(|mode| mode.eigenvalue * mode.alpha * mode.alpha).sum();
    let dimension =
        modes.iter().map(|mode| mode.eigenvalue / (mode.eigenvalue + lambda)).sum::<f64>();
    assert_close(by_modes, norm, tolerance, "norm by modes");
    assert_close(
        summary.effective_dimension,
        dimension + f64::from(case.intercept),
        tolerance,
        "dimension",
    );
    for (value, mode) in factorization.eigenvalues(50).iter().zip(&modes) {
        assert!((value - mode.eigenvalue).abs() <= 1e-12 * factorization.rounding_scale());
    }

    let each_row = Holdout::each_row(rows);
    let uneven =
        Holdout::by_label(&(0..rows).map(|row| (row * row) % (rows / 2 + 2)).collect::<Vec<_>>());
    for holdout in [each_row.folds(2, 1), each_row.folds(14, 1), uneven, each_row] {
        let errors = factorization.held_out(&choices, &holdout, true, &Silent).unwrap();
        let residuals = errors.residuals.unwrap();
        let squares: f64 = (0..rows).map(|i| case.weights[i] * residuals[[i, last]].powi(2)).sum();
        assert_close(errors.mse[last].unwrap(), squares / total_weight, 1e-12, "held-out error");
        let step = if rows < 100 { 1 } else { holdout.groups().len().div_ceil(2) };
        for group in holdout.groups().step_by(step) {
            for (&row, expected) in group.iter().zip(case.held_out(group, 1, lambda)) {
                assert_close(residuals[[row, last]], expected, tolerance, "held-out residual");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn small_fits_equal_refits(rows in 2usize..45, width in 1usize..6, kernel in 0..Kernel::ALL.len(), intercept: bool, seed: u64) {
        let case = Case { intercept, ..Case::random(rows, width, Kernel::ALL[kernel], seed) };
        for options in engines() {
            check(&case, &case.factorise(&options), 0.05, 1e-8);
        }
    }
}

#[test]
fn the_dense_solver_equals_refits_across_tiles_and_band_widths() {
    for (rows, intercept) in [(129, false), (530, true), (777, true)] {
        let case = Case { intercept, ..Case::random(rows, 5, Kernel::Matern32, 3) };
        let factorization = case.factorise(&Options::default());
        assert_eq!(factorization.solver(), Solver::Dense);
        check(&case, &factorization, 0.01, 1e-9);
    }
}

#[test]
fn the_low_rank_solver_equals_refits_also_away_from_the_data() {
    for (kernel, width, intercept) in
        [(Kernel::Gaussian, 1, true), (Kernel::Gaussian, 1, false), (Kernel::ALL[5], 3, true)]
    {
        let case = Case { intercept, sigma: 0.7, ..Case::random(600, width, kernel, 4) };
        for options in engines() {
            let factorization = case.factorise(&options);
            assert_eq!(factorization.solver(), Solver::LowRank);
            check(&case, &factorization, if width == 1 { 1e-3 } else { 1.0 }, 1e-7);
        }
    }
}

#[test]
fn the_effective_dimension_is_the_trace_of_the_hat_matrix() {
    let case = Case::random(30, 2, Kernel::Matern52, 5);
    let response = |row: usize| {
        let unit = Case {
            y: Array2::from_shape_fn((30, 1), |(i, _)| f64::from(i == row)),
            ..case.clone()
        };
        unit.predict(&unit.fit(unit.all_rows(), 0, 0.3), unit.x.row(row))
    };
    let summary =
        case.factorise(&Options::default()).summaries(&Choice::grid(&[0.3], 1)).unwrap()[0];
    assert_close(summary.effective_dimension, (0..30).map(response).sum(), 1e-11, "trace");
}

#[test]
fn nystrom_equals_refits_on_its_own_centres() {
    let (case, lambda) = (Case::random(200, 4, Kernel::Matern32, 6), 0.1);
    let factorization = case.factorise(&Options {
        solver: SolverChoice::Nystrom,
        centres: 25,
        ..Options::default()
    });
    assert_eq!(factorization.solver(), Solver::Nystrom);
    let choices = Choice::grid(&[lambda], 1);
    let alpha = factorization.alpha(&choices).unwrap();
    let centres: Vec<usize> = (0..200).filter(|&row| alpha[[row, 0]] != 0.0).collect();
    assert_eq!(centres.len(), 25);

    let k =
        |i: usize, j: usize| kernel_value(case.kernel, case.sigma, case.x.row(i), case.x.row(j));
    let feature = |row: usize, j: usize| centres.get(j).map_or(1.0, |&centre| k(row, centre));
    for holdout in [Holdout::each_row(200), Holdout::each_row(200).folds(2, 0)] {
        let residuals =
            factorization.held_out(&choices, &holdout, true, &Silent).unwrap().residuals.unwrap();
        let group = holdout.groups().next().unwrap();
        let kept = || (0..200).filter(|row| !group.contains(row));
        let equation = |a: usize| {
            let penalty =
                |b: usize| if a.max(b) < 25 { lambda * k(centres[a], centres[b]) } else { 0.0 };
            let moment = |of: &dyn Fn(usize) -> f64| {
                kept().map(|i| case.weights[i] * feature(i, a) * of(i)).sum::<f64>()
            };
            let entries = (0..26).map(|b| moment(&|i| feature(i, b)) + penalty(b));
            entries.chain([moment(&|i| case.y[[i, 0]])]).collect()
        };
        let solution = eliminate((0..26).map(equation).collect());
        for &row in group {
            let predicted: f64 = (0..26).map(|j| solution[j] * feature(row, j)).sum();
            assert_close(
                residuals[[row, 0]],
                case.y[[row, 0]] - predicted,
                1e-9,
                "held-out residual",
            );
        }
    }
}

#[test]
fn the_memory_budget_decides_between_dense_nystrom_and_a_refusal() {
    let case = Case::random(2000, 5, Kernel::Matern52, 7);
    let tight = Options { memory: 20 << 20, centres: 100, ..Options::default() };
    assert_eq!(case.factorise(&tight).solver(), Solver::Nystrom);
    let too_many = Options { memory: 40 << 20, centres: 1500, ..tight };
    assert_matches!(case.factorise(&too_many).centres(), Some(200..1500));
    let exact = Options { solver: SolverChoice::Exact, ..tight };
    let refusal = Factorization::new(case.problem(), &case.scaled_kernel(), &exact, &Silent).err();
    assert_matches!(refusal, Some(Error::Memory { needed }) if needed > 2 * 8 * 2000 * 2000);
}

#[test]
fn leading_eigenvalues_are_found_in_a_matrix_that_falls_apart() {
    // Isolated rows and then a cluster of 40 equal ones: eigenvalues 40, then 1.
    let x = Array2::from_shape_fn((1200, 1), |(row, _)| 100.0 * row.min(1160) as f64);
    let case = Case {
        x,
        weights: vec![1.0; 1200],
        intercept: false,
        ..Case::random(1200, 1, Kernel::Gaussian, 8)
    };
    let values = case.factorise(&Options::default()).eigenvalues(50);
    assert_close(values[0], 40.0, 1e-13, "the cluster");
    values[1..].iter().for_each(|&value| assert_close(value, 1.0, 1e-13, "an isolated row"));
}

#[test]
fn fits_that_are_worked_on_in_batches_equal_refits() {
    for (rows, width, kernel) in [(60, 3, Kernel::Matern32), (600, 1, Kernel::Gaussian)] {
        let case = Case::random(rows, width, kernel, 9);
        let attempt = |memory: u64| {
            let options = Options { memory, solver: SolverChoice::Exact, ..Options::default() };
            Factorization::new(case.problem(), &case.scaled_kernel(), &options, &Silent).ok()
        };
        let tightest = (1..).find_map(|step| attempt(step << 16)).unwrap();
        let lambdas: Vec<f64> = (1..=400).map(|step| 0.01 * f64::from(step)).collect();
        let (choices, last) = (Choice::grid(&lambdas, 2), 799);
        let errors = tightest.held_out(&choices, &Holdout::each_row(rows), true, &Silent).unwrap();
        let refit = case.held_out(&[5], 1, 4.0)[0];
        assert_close(errors.residuals.unwrap()[[5, last]], refit, 1e-8, "held-out residual");
        let expected = case.predict(&case.fit(case.all_rows(), 1, 4.0), case.x.row(5));
        let predicted = tightest.predict(&choices, case.x.view()).unwrap()[[5, last]];
        assert_close(predicted, expected, 1e-8, "prediction");
    }
}
