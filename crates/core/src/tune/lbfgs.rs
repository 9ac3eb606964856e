//! Limited-memory BFGS with a backtracking line search (Nocedal and Wright 2006, chapter 7).

use crate::matrix::dot;

/// A function's value and gradient at a point.
#[derive(Clone)]
pub(crate) struct Probe {
    pub at: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

/// Descends from `start` until three steps together gain less than `tolerance`, or `budget`
/// evaluations are spent. `function` gives nothing where it is undefined.
pub(crate) fn minimise(
    start: Probe,
    tolerance: f64,
    budget: usize,
    mut function: impl FnMut(Vec<f64>) -> Option<Probe>,
) -> Probe {
    // The parameters are logarithms, and the curvature is not trusted beyond a factor of about 4.
    const LONGEST_STEP: f64 = 1.5;
    let mut current = start;
    let mut history: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    let mut values = vec![current.value];
    let mut spent = 0;
    loop {
        let direction = newton_direction(&current.gradient, &history);
        let slope = dot(&direction, &current.gradient);
        let longest = direction.iter().fold(0.0, |longest, step| step.abs().max(longest));
        let mut length =
            if history.is_empty() { 0.5 / longest } else { (LONGEST_STEP / longest).min(1.0) };
        let next = loop {
            if spent == budget || !length.is_finite() || -slope * length < 0.01 * tolerance {
                return current;
            }
            spent += 1;
            match function(add(&current.at, length, &direction)) {
                Some(next) if next.value <= current.value + 1e-4 * length * slope => break next,
                _ => length *= 0.3,
            }
        };
        let (step, change) =
            (add(&next.at, -1.0, &current.at), add(&next.gradient, -1.0, &current.gradient));
        if dot(&step, &change) > 1e-10 {
            history.push((step, change));
        }
        current = next;
        values.push(current.value);
        if values.len() > 3 && values[values.len() - 4] - current.value < tolerance {
            return current;
        }
    }
}

fn add(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// The two-loop recursion.
fn newton_direction(gradient: &[f64], history: &[(Vec<f64>, Vec<f64>)]) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|g| -g).collect();
    let mut amounts = Vec::new();
    for (step, change) in history.iter().rev() {
        let amount = dot(step, &direction) / dot(step, change);
        direction = add(&direction, -amount, change);
        amounts.push(amount);
    }
    if let Some((step, change)) = history.last() {
        let scale = dot(step, change) / dot(change, change);
        direction.iter_mut().for_each(|entry| *entry *= scale);
    }
    for ((step, change), amount) in history.iter().zip(amounts.into_iter().rev()) {
        direction = add(&direction, amount - dot(change, &direction) / dot(step, change), step);
    }
    direction
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rosenbrock(at: Vec<f64>) -> Option<Probe> {
        let (x, valley) = (at[0], at[1] - at[0] * at[0]);
        let gradient = vec![2.0 * (x - 1.0) - 400.0 * x * valley, 200.0 * valley];
        Some(Probe { value: (1.0 - x).powi(2) + 100.0 * valley * valley, gradient, at })
    }

    #[test]
    fn it_follows_a_curved_valley_to_its_minimum_within_the_budget() {
        let start = || rosenbrock(vec![-1.2, 1.0]).unwrap();
        // Steepest descent needs thousands of steps here.
        let found = minimise(start(), 1e-14, 120, rosenbrock);
        assert!(found.at.iter().all(|x| (x - 1.0).abs() < 1e-4), "{:?}", found.at);

        let mut calls = 0;
        minimise(start(), 1e-14, 7, |at| {
            calls += 1;
            rosenbrock(at)
        });
        assert_eq!(calls, 7);
    }

    #[test]
    fn it_stops_at_the_edge_of_where_the_function_is_defined() {
        let bowl = |at: Vec<f64>| {
            let (value, gradient) = (at[0] * at[0], vec![2.0 * at[0]]);
            (at[0] >= 1.0).then_some(Probe { value, gradient, at })
        };
        let found = minimise(bowl(vec![5.0]).unwrap(), 1e-9, 200, bowl);
        assert!((1.0..1.001).contains(&found.at[0]), "{:?}", found.at);
    }
}
