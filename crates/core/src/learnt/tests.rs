//! The gradient against differences, and the solver against the equations that define it.

use faer::linalg::solvers::Solve;
use faer::{Mat, Par};
use ndarray::Array2;

use super::basis::Basis;
use super::gradient::Batch;
use super::parameters::{Design, Parameters};
use super::plan::{Plan, Sizes};
use super::response::{Response, Scale};
use super::solve::{CONSTANT, Solved, System};
use crate::expansion::Features;
use crate::kernel::{Kernel, ScaledKernel};
use crate::matrix::BigMatrix;
use crate::points::Points;
use crate::{Data, FeatureColumns, Holdout, Rule, Silent, Task};

#[test]
fn the_gradient_by_every_free_value_matches_central_differences() {
    let mut rng = fastrand::Rng::with_seed(0);
    // A skewed number, one with blanks, and a category of two levels.
    let x = Array2::from_shape_fn((50, 4), |(row, column)| match column {
        0 => (3.0 * rng.f64()).exp(),
        1 if row % 7 == 0 => f64::NAN,
        1 => rng.f64(),
        _ => f64::from(row % 2 == column % 2),
    });
    let y = Array2::from_shape_fn((50, 2), |_| rng.f64());
    let weights: Vec<f64> = (0..50).map(|_| 0.5 + rng.f64()).collect();
    let mut features = Data::new(x.view(), y.view()).features[..2].to_vec();
    features.push(FeatureColumns { columns: 2..4, is_indicator: true });
    let (basis, shapes) = Basis::new(x.view(), &features);
    let response = &Response::new(y.view(), Some(&weights), Scale::Plain);
    let rows: Vec<usize> = (0..50).collect();
    let holdout = &Holdout::by_label(&rows.iter().map(|row| row * 2 / 3).collect::<Vec<_>>());
    let designs = [Kernel::Matern12, Kernel::Matern52, Kernel::CityMatern].map(|kernel| Design {
        kernel,
        ranks: 0.5,
        least_freedom: 0.0,
    });
    let parameters = Parameters::new(&designs, &shapes, 1000);
    let at: Vec<f64> = parameters.free.iter().map(|free| free.start + 0.3 * rng.f64()).collect();
    let mut scratch = [(); 4].map(|()| BigMatrix::zeros(50, 50));

    for rule in [Rule::Likelihood, Rule::HeldOut] {
        let batch = Batch {
            basis: &basis,
            x: x.view(),
            response,
            rows: &rows,
            holdout,
            rule,
            par: Par::Seq,
        };
        let mut score =
            |values: &[f64]| batch.gradient(&parameters.map(values), &mut scratch).unwrap();
        let gradient = parameters.pull_back(&parameters.map(&at), &score(&at).1);
        for (index, slope) in gradient.iter().enumerate() {
            let [above, below] = [1e-5, -1e-5].map(|step| {
                let mut moved = at.clone();
                moved[index] += step;
                score(&moved).0
            });
            let difference = (above - below) / 2e-5;
            assert!((slope - difference).abs() < 1e-5, "{rule:?} {index}: {slope} {difference}");
        }
    }
}

/// Weighted rows in pairs on a plane, under a kernel that few centres cannot span.
struct Case {
    points: Points,
    kernel: ScaledKernel,
    response: Response,
    labels: Vec<usize>,
}

const LAMBDA: f64 = 0.05;

impl Case {
    fn new(rows: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let points = Points::new(2, (0..2 * rows).map(|_| 8.0 * rng.f64()).collect());
        let wave = |z: &[f64]| (2.0 * z[0]).sin() * z[1].cos() + 0.3 * z[1];
        let y = Array2::from_shape_fn((rows, 1), |(row, _)| wave(points.point(row)) + rng.f64());
        let weights: Vec<f64> = (0..rows).map(|_| 0.5 + rng.f64()).collect();
        let response = Response::new(y.view(), Some(&weights), Scale::Plain);
        let kernel = ScaledKernel::shared(Kernel::Matern32, 1.0, 2);
        Self { points, kernel, response, labels: (0..rows).map(|row| row / 2).collect() }
    }

    fn solve(&self, sizes: Sizes) -> Solved {
        let (Self { points, kernel, response, labels }, rows) = (self, self.labels.len());
        let wanted: Vec<bool> = labels.iter().map(|group| group % 4 == 0).collect();
        let system = System {
            points,
            terms: &kernel.terms,
            lambda: LAMBDA,
            response,
            labels,
            wanted: &wanted,
        };
        let plan = Plan { rows, steps: 0, batch: 0, sizes, workers: 2, bytes: 0 };
        system.solve(plan, &Vec::from_iter(0..rows), &Task::new(&Silent, "", 1)).unwrap()
    }

    /// Queries by `rows`.
    fn kernel_at(&self, queries: &Points, rows: &[usize]) -> Mat<f64> {
        let centres = self.points.select(rows);
        Features::Kernel { terms: self.kernel.terms.clone(), centres }.at(queries)
    }

    /// The textbook fit to `rows`, at each query.
    fn exact(&self, rows: &[usize], queries: &Points) -> Mat<f64> {
        let with_constant = |k: Mat<f64>| Mat::full(k.nrows(), k.ncols(), CONSTANT) + k;
        let mut gram = with_constant(self.kernel_at(&self.points.select(rows), rows));
        for (i, &row) in rows.iter().enumerate() {
            gram[(i, i)] += LAMBDA / self.response.root_weights[row].powi(2);
        }
        let y = Mat::from_fn(rows.len(), 1, |i, _| self.response.values[[rows[i], 0]]);
        with_constant(self.kernel_at(queries, rows)) * gram.partial_piv_lu().solve(y)
    }

    fn predict(&self, solved: &Solved, point: [f64; 2]) -> f64 {
        let mut sum = 0.0;
        solved.tree.share_out(&point, 1.0, &mut |leaf, share| {
            let leaf = &solved.leaves[leaf];
            let rows: Vec<usize> = leaf.rows.iter().map(|&row| row as usize).collect();
            let kernel = self.kernel_at(&Points::new(2, point.to_vec()), &rows);
            let terms = kernel.row(0).iter().zip(&leaf.coefficients).map(|(k, c)| k * c);
            sum += share * (leaf.intercepts[0] + terms.sum::<f64>());
        });
        sum
    }
}

#[test]
fn one_leaf_is_kernel_ridge_and_its_left_out_values_are_refits() {
    let case = Case::new(80);
    let solved = case.solve(Sizes { inner: 80, halo: 0, centres: 0 });
    let exact = case.exact(&Vec::from_iter(0..80), &Points::new(2, vec![3.3, 4.4]));
    assert!((case.predict(&solved, [3.3, 4.4]) - exact[(0, 0)]).abs() < 1e-11);
    assert_eq!(solved.left_out.len(), 20);
    for (row, values) in &solved.left_out {
        let others: Vec<usize> = (0..80).filter(|other| other / 2 != row / 2).collect();
        let refit = case.exact(&others, &case.points.select(&[*row]));
        assert!((values[0] - refit[(0, 0)]).abs() < 1e-11, "row {row}");
    }
}

#[test]
fn many_leaves_come_close_to_the_exact_fit_and_meet_smoothly() {
    let case = Case::new(1200);
    let solved = case.solve(Sizes { inner: 100, halo: 150, centres: 30 });
    assert_eq!(solved.leaves.len(), 12);
    // A line across the plane, in steps so small that a jump between leaves would stand out.
    let line: Vec<[f64; 2]> =
        (0..4000).map(|at| [at as f64 / 500.0, 1.0 + at as f64 / 700.0]).collect();
    let exact = case.exact(&Vec::from_iter(0..1200), &Points::new(2, line.concat()));
    let errors: Vec<f64> =
        (0..4000).map(|at| case.predict(&solved, line[at]) - exact[(at, 0)]).collect();
    let rms = (errors.iter().map(|error| error * error).sum::<f64>() / 4000.0).sqrt();
    assert!(rms < 0.02, "of a target of unit variance: {rms}");
    let bend = errors.windows(3).map(|e| (e[0] - 2.0 * e[1] + e[2]).abs()).fold(0.0, f64::max);
    assert!(bend < 0.02 * rms, "{bend} beside {rms}");
}

#[test]
fn a_left_out_value_owes_nothing_to_its_own_group() {
    let (mut case, sizes) = (Case::new(400), Sizes { inner: 100, halo: 300, centres: 30 });
    let of_first_row = |case: &Case| {
        case.solve(sizes).left_out.into_iter().find(|(row, _)| *row == 0).unwrap().1[0]
    };
    let before = of_first_row(&case);
    (0..2).for_each(|row| case.response.values[[row, 0]] += 100.0);
    assert!((of_first_row(&case) - before).abs() < 1e-9);
}
