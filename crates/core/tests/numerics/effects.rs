//! The effects of features.

use ndarray::array;
use ridgebook_core::{Choice, Factorization, Intervention, Kernel, Options, ScaledKernel, Silent};

use crate::brute_force::{Case, assert_close};

#[test]
fn effects_equal_averaged_predictions() {
    let [case, queries] =
        [(300, 1), (20, 2)].map(|(rows, seed)| Case::random(rows, 3, Kernel::Linear, seed));
    let single = Kernel::ALL.map(|kernel| ScaledKernel::shared(kernel, case.sigma, 3));
    for kernel in single.iter().chain([&crate::sums::three_terms()]) {
        let factorization =
            Factorization::new(case.problem(), kernel, &Options::default(), &Silent).unwrap();
        let predictor = factorization.predictor(&Choice::grid(&[0.5], 2)).unwrap();
        let (rows, name) = (&queries.x, &format!("{kernel:?}"));
        let mean_after = |change: &dyn Fn(&mut ndarray::Array2<f64>)| {
            let mut rows = rows.clone();
            change(&mut rows);
            predictor.predict(rows.view()).unwrap().column(1).mean().unwrap()
        };
        let intervention = Intervention { columns: 1..3, values: array![[0.0, 0.0], [0.7, -1.0]] };
        let expected = mean_after(&|rows| {
            rows.column_mut(1).fill(0.7);
            rows.column_mut(2).fill(-1.0);
        });
        assert_close(
            predictor.partial_dependence(rows.view(), &[intervention]).unwrap()[0][[1, 1]],
            expected,
            1e-9,
            name,
        );
        let nudged = |step: f64| mean_after(&|rows| rows.column_mut(2).mapv_inplace(|x| x + step));
        assert_close(
            predictor.mean_slopes(rows.view(), None).unwrap()[[2, 1]],
            (nudged(1e-6) - nudged(-1e-6)) / 2e-6,
            1e-5,
            name,
        );
    }
}
