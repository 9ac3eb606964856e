//! Kernels of several terms, against the same sums written out.

use ndarray::{Array2, ArrayView1, Axis};
use ridgebook_core::{
    Choice, Factorization, Holdout, Kernel, Options, Problem, ScaledKernel, Silent, Solver,
};

use crate::brute_force::{Case, assert_close, eliminate, kernel_value};

/// On three columns, of which the last two each stand in two terms.
pub fn three_terms() -> ScaledKernel {
    let on = |kernel, sigma, columns: &[usize]| {
        ScaledKernel::shared(kernel, sigma, columns.len()).on_columns(columns, 3).unwrap()
    };
    on(Kernel::Matern32, 0.8, &[1, 2])
        + 0.4 * on(Kernel::Laplacian, 2.0, &[2])
        + 3.0 * on(Kernel::Linear, 1.5, &[0, 1])
}

fn written_out(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    kernel_value(Kernel::Matern32, 0.8, a.split_at(Axis(0), 1).1, b.split_at(Axis(0), 1).1)
        + 0.4 * (-(a[2] - b[2]).abs() / 2.0).exp()
        + 3.0 * (a[0] * b[0] + a[1] * b[1]) / 1.5f64.powi(2)
}

#[test]
fn a_fit_under_a_sum_solves_the_equations_of_the_sum() {
    let (Case { x, y, .. }, lambda) = (Case::random(41, 3, Kernel::Linear, 1), 0.2);
    let problem = Problem::new(x.view(), y.view());
    let factorization =
        Factorization::new(problem, &three_terms(), &Options::default(), &Silent).unwrap();
    let choices = Choice::grid(&[lambda], 1);
    let residuals = factorization
        .held_out(&choices, &Holdout::each_row(41), true, &Silent)
        .unwrap()
        .residuals
        .unwrap();

    // The first 40 rows, bordered by the intercept's equation, predict the last.
    let entry = |i: usize, j: usize| match (i, j) {
        (40, 40..) => 0.0,
        (_, 41) => y[[i, 0]],
        (40, _) | (_, 40) => 1.0,
        _ => written_out(x.row(i), x.row(j)) + lambda * f64::from(i == j),
    };
    let solved = eliminate((0..41).map(|i| (0..42).map(|j| entry(i, j)).collect()).collect());
    let terms = (0..40).map(|i| solved[i] * written_out(x.row(i), x.row(40)));
    assert_close(
        residuals[[40, 0]],
        y[[40, 0]] - solved[40] - terms.sum::<f64>(),
        1e-10,
        "residual",
    );
}

#[test]
fn the_low_rank_solver_takes_a_sum_too() {
    let Case { x, y, .. } = Case::random(700, 1, Kernel::Linear, 2);
    let kernel = ScaledKernel::shared(Kernel::Gaussian, 0.7, 1)
        + 2.0 * ScaledKernel::shared(Kernel::Gaussian, 3.0, 1);
    let problem = Problem { intercept: false, ..Problem::new(x.view(), y.view()) };
    let factorization = Factorization::new(problem, &kernel, &Options::default(), &Silent).unwrap();
    assert_eq!(factorization.solver(), Solver::LowRank);

    let choices = Choice::grid(&[0.1], 1);
    let gram = Array2::from_shape_fn((700, 700), |(i, j)| {
        let term = |sigma| kernel_value(Kernel::Gaussian, sigma, x.row(i), x.row(j));
        term(0.7) + 2.0 * term(3.0) + 0.1 * f64::from(i == j)
    });
    let solved = gram.dot(&factorization.alpha(&choices).unwrap());
    for (solved, y) in solved.iter().zip(y.index_axis(Axis(1), 0)) {
        assert_close(*solved, *y, 1e-8, "(K + λI) α");
    }
}
