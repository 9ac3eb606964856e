//! Kernel ridge regression straight from its definition, sharing no code with the crate.

use ndarray::{Array2, ArrayView1, Axis};
use ridgebook_core::{Factorization, Kernel, Options, Problem, ScaledKernel, Silent};

pub fn kernel_value(kernel: Kernel, sigma: f64, a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    let differences = || a.iter().zip(b).map(|(a, b)| (a - b).abs() / sigma);
    let r = differences().map(|d| d * d).sum::<f64>().sqrt();
    let dot = a.dot(&b) / (sigma * sigma);
    match kernel {
        Kernel::Gaussian => (-r * r / 2.0).exp(),
        Kernel::Laplacian => (-differences().sum::<f64>()).exp(),
        Kernel::Matern12 => (-r).exp(),
        Kernel::Matern32 => (1.0 + 3f64.sqrt() * r) * (-3f64.sqrt() * r).exp(),
        Kernel::Matern52 => (1.0 + 5f64.sqrt() * r + 5.0 * r * r / 3.0) * (-5f64.sqrt() * r).exp(),
        Kernel::Polynomial { offset, degree } => (dot + offset).powi(degree as i32),
        Kernel::Linear => dot,
        Kernel::CityMatern => {
            let s = (3.0 * differences().sum::<f64>()).sqrt();
            (1.0 + s) * (-s).exp()
        }
    }
}

/// Gaussian elimination with partial pivoting on rows that end in the right-hand side.
pub fn eliminate(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    let size = rows.len();
    for k in 0..size {
        let best =
            (k..size).max_by(|&a, &b| rows[a][k].abs().total_cmp(&rows[b][k].abs())).unwrap();
        rows.swap(k, best);
        let (done, rest) = rows.split_at_mut(k + 1);
        for row in rest {
            let factor = row[k] / done[k][k];
            row[k..]
                .iter_mut()
                .zip(&done[k][k..])
                .for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    let mut x = vec![0.0; size];
    for k in (0..size).rev() {
        x[k] = (rows[k][size] - (k + 1..size).map(|j| rows[k][j] * x[j]).sum::<f64>()) / rows[k][k];
    }
    x
}

#[derive(Clone)]
pub struct Case {
    pub x: Array2<f64>,
    pub y: Array2<f64>,
    pub weights: Vec<f64>,
    pub intercept: bool,
    pub kernel: Kernel,
    pub sigma: f64,
}

pub struct Fit {
    pub rows: Vec<usize>,
    pub alpha: Vec<f64>,
    pub intercept: f64,
}

impl Case {
    /// Two noisy targets on uniform features, with uneven weights.
    pub fn random(rows: usize, width: usize, kernel: Kernel, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let x = Array2::from_shape_fn((rows, width), |_| 4.0 * rng.f64() - 2.0);
        let y = Array2::from_shape_fn((rows, 2), |(i, t)| {
            3.0 + (x.row(i).sum() * (t + 1) as f64).sin() + 0.4 * (rng.f64() - 0.5)
        });
        let weights = (0..rows).map(|_| 0.5 + 2.0 * rng.f64()).collect();
        Self { x, y, weights, intercept: true, kernel, sigma: 1.3 }
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem {
            x: self.x.view(),
            y: self.y.view(),
            weights: Some(&self.weights),
            intercept: self.intercept,
        }
    }

    pub fn scaled_kernel(&self) -> ScaledKernel {
        ScaledKernel::shared(self.kernel, self.sigma, self.x.ncols())
    }

    pub fn factorise(&self, options: &Options) -> Factorization {
        Factorization::new(self.problem(), &self.scaled_kernel(), options, &Silent).unwrap()
    }

    pub fn all_rows(&self) -> Vec<usize> {
        (0..self.x.nrows()).collect()
    }

    /// Solves (K + λ/w) α + b = y with Σα = 0 on `rows`.
    pub fn fit(&self, rows: Vec<usize>, target: usize, lambda: f64) -> Fit {
        let border = self.intercept.then_some(1.0);
        let equation = |&i: &usize| {
            let entry = |&j: &usize| {
                let ridge = if i == j { lambda / self.weights[i] } else { 0.0 };
                kernel_value(self.kernel, self.sigma, self.x.row(i), self.x.row(j)) + ridge
            };
            rows.iter().map(entry).chain(border).chain([self.y[[i, target]]]).collect()
        };
        let constraint = border.map(|one| [vec![one; rows.len()], vec![0.0; 2]].concat());
        let mut alpha = eliminate(rows.iter().map(equation).chain(constraint).collect());
        let intercept = if self.intercept { alpha.pop().unwrap() } else { 0.0 };
        Fit { rows, alpha, intercept }
    }

    pub fn predict(&self, fit: &Fit, query: ArrayView1<f64>) -> f64 {
        let term =
            |(&row, alpha)| alpha * kernel_value(self.kernel, self.sigma, self.x.row(row), query);
        fit.intercept + fit.rows.iter().zip(&fit.alpha).map(term).sum::<f64>()
    }

    /// The residuals on `group` of a fit of the other rows.
    pub fn held_out(&self, group: &[usize], target: usize, lambda: f64) -> Vec<f64> {
        let others = self.all_rows().into_iter().filter(|row| !group.contains(row)).collect();
        let fit = self.fit(others, target, lambda);
        group
            .iter()
            .map(|&row| self.y[[row, target]] - self.predict(&fit, self.x.row(row)))
            .collect()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let weights = rows.iter().map(|&row| self.weights[row]).collect();
        Self { x: self.x.select(Axis(0), rows), y: self.y.select(Axis(0), rows), weights, ..*self }
    }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64, what: &str) {
    let error = (actual - expected).abs() / expected.abs().max(1.0);
    assert!(error <= tolerance, "{what}: {actual} is not {expected} (off by {error:.1e})");
}
