//! The filter against the Gram matrix that the kernels' own formulas give.

use std::f64::consts::TAU;
use std::ops::Range;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, Mat, Side};
use ndarray::Array2;

use super::clock::{Cycle, Period};
use super::history::History;
use super::kalman::Filter;
use super::layout::Track;
use super::likelihood::Regression;
use super::time_kernel::{DIFFUSE, Part, Shape, TimeKernel};
use super::units::Units;

/// Uneven, with ties and a gap.
const TIMES: [f64; 14] =
    [0.0, 1.0, 1.0, 2.5, 3.0, 3.001, 7.0, 8.0, 8.0, 8.0, 9.0, 21.0, 22.0, 23.5];
const WEIGHTS: [f64; 14] = [1.0, 2.0, 0.5, 1.0, 1.0, 3.0, 1.0, 1.0, 0.2, 1.0, 1.0, 1.0, 2.0, 1.0];
/// The noise, each term in time, and two columns.
const VALUES: [f64; 9] = [0.3, 0.02, 0.05, 0.4, 0.7, 1.5, 0.06, 0.8, 2.0];

fn kernel(values: &[f64]) -> TimeKernel {
    let cycle = |falloff, drifts| Shape::Cycle { cycle: 0, falloff, drifts };
    let (slope, swing) = (Shape::Slope { memory: 6.0 }, Shape::Swing { memory: 2.0 });
    TimeKernel {
        shapes: vec![Shape::Line, slope, Shape::Walk, swing, cycle(1, false), cycle(0, true)],
        cycles: vec![Cycle { period: Period::Week, length: 7.0, harmonics: vec![1, 3] }],
        weights: values[1..7].to_vec(),
        noise: values[0],
    }
}

/// The trend's, the level's and the cycle's kernel.
fn formulas(w: &[f64], s: f64, t: f64) -> [f64; 3] {
    let fade = |time: f64| (-time.abs() / 6.0).exp();
    let slope = 12.0 * s.min(t) + 36.0 * (fade(s) + fade(t) - fade(s - t) - 1.0);
    let wave = |k: f64| (k * TAU * (s - t) / 7.0).cos();
    [
        DIFFUSE + w[1] * s * t + w[2] * slope,
        w[3] * s.min(t) + w[4] * (-(s - t).abs() / 2.0).exp(),
        w[5] * (0.75 * wave(1.0) + 0.25 * wave(3.0))
            + w[6] * s.min(t) * (wave(1.0) + wave(3.0)) / 2.0,
    ]
}

/// Two columns, and then the target.
fn cell(row: usize, column: usize) -> f64 {
    ((row * row + 3) as f64 * (column + 1) as f64).sin() * 2.0 + 0.3 * row as f64
}

fn gram(w: &[f64]) -> Mat<f64> {
    Mat::from_fn(14, 14, |i, j| {
        let features = w[7] * cell(i, 0) * cell(j, 0) + w[8] * cell(i, 1) * cell(j, 1);
        let noise = if i == j { w[0] / WEIGHTS[i] } else { 0.0 };
        formulas(w, TIMES[i], TIMES[j]).iter().sum::<f64>() + features + noise
    })
}

fn dense_deviance(w: &[f64]) -> f64 {
    let (factor, y) = (gram(w).llt(Side::Lower).unwrap(), Col::from_fn(14, |row| cell(row, 2)));
    y.transpose() * factor.inverse() * &y
        + (0..14).map(|i| 2.0 * factor.L()[(i, i)].ln()).sum::<f64>()
}

#[test]
fn the_likelihood_and_its_slopes_are_those_of_the_gram_matrix() {
    let (times, weights) = (TIMES.to_vec(), WEIGHTS.to_vec());
    let tracks = [Track { label: Vec::new(), rows: (0..14).collect(), times, weights }];
    let columns = |_, some: Range<usize>| {
        Ok(Array2::from_shape_fn((some.len(), 3), |(at, column)| cell(some.start + at, column)))
    };
    let mut fit = Regression::new(&kernel(&VALUES), &tracks, &columns, &VALUES[7..], true).unwrap();
    assert!((fit.deviance - dense_deviance(&VALUES)).abs() < 1e-8);

    let slopes = fit.slopes(&kernel(&VALUES), &tracks, &VALUES[7..]);
    for (at, slope) in
        [vec![slopes.noise], slopes.terms, slopes.columns].concat().iter().enumerate()
    {
        let [less, more] = [-1e-3, 1e-3].map(|step: f64| {
            let mut moved = VALUES;
            moved[at] *= step.exp();
            dense_deviance(&moved)
        });
        assert!((slope - (less - more) / 2e-3).abs() < 1e-5, "weight {at}");
    }
    let inverse = gram(&VALUES).llt(Side::Lower).unwrap().inverse();
    let alpha = &inverse * Col::from_fn(14, |row| cell(row, 2));
    let noise = |row: usize| VALUES[0] / WEIGHTS[row];
    assert!((0..14).all(|row| (slopes.residuals[row] - noise(row) * alpha[row]).abs() < 1e-8));
    let dimension: f64 = (0..14).map(|row| 1.0 - noise(row) * inverse[(row, row)]).sum();
    assert!((slopes.effective_dimension - dimension).abs() < 1e-8);
}

#[test]
fn values_among_and_after_the_rows_are_those_of_the_gram_matrix() {
    let w = [&VALUES[..7], &[0.0, 0.0]].concat();
    let (kernel, values) = (kernel(&w), Vec::from_iter((0..14).map(|row| cell(row, 2))));
    let mut filter = Filter::new(&kernel, 0.0, 1);
    (0..14).for_each(|row| _ = filter.observe(TIMES[row], WEIGHTS[row], &mut [values[row]]));
    let history = History {
        label: Vec::new(),
        units: Units { in_logs: false, origin: 0.0, scale: 1.0, reach: 1.0 },
        times: TIMES.to_vec(),
        weights: WEIGHTS.to_vec(),
        values: values.clone(),
        fitted: Vec::new(),
        recent: Vec::new(),
        state: filter.state,
    };
    let inverse = gram(&w).llt(Side::Lower).unwrap().inverse();
    let parts = [Part::Trend, Part::Level, Part::Cycle(Period::Week)];
    let own = |part: Option<Part>, s: f64, t: f64| -> f64 {
        let each = formulas(&w, s, t).into_iter().zip(parts);
        each.filter(|(_, own)| part.is_none_or(|part| part == *own)).map(|each| each.0).sum()
    };
    for (&time, fitted) in TIMES.iter().zip(history.smooth(&kernel, &[], false).0) {
        let to_rows = Col::from_fn(14, |row| own(None, time, TIMES[row]));
        assert!(
            (fitted - to_rows.transpose() * &inverse * faer::ColRef::from_slice(&values)).abs()
                < 1e-7
        );
    }
    let queries: Vec<_> = [40.0, 8.0, 0.0, 15.2, 23.5, 2.0, 24.0]
        .into_iter()
        .flat_map(|time| parts.map(Some).into_iter().chain([None]).map(move |part| (time, part)))
        .collect();
    for (&(time, part), (mean, variance)) in queries.iter().zip(history.at(&kernel, &queries, true))
    {
        let to_rows = Col::from_fn(14, |row| own(part, time, TIMES[row]));
        let shares = to_rows.transpose() * &inverse;
        assert!(
            (mean - &shares * faer::ColRef::from_slice(&values)).abs() < 1e-7,
            "{time} {part:?}"
        );
        assert!(
            (variance - own(part, time, time) + &shares * &to_rows).abs() < 1e-6,
            "{time} {part:?}"
        );
    }
}
