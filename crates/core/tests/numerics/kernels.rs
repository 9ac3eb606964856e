//! One conformance test for every kernel.

use ndarray::array;
use ridgebook_core::{Kernel, ScaledKernel};

use crate::brute_force::{Case, assert_close, kernel_value};

#[test]
fn every_kernel_is_symmetric_positive_and_as_defined() {
    for kernel in Kernel::ALL {
        // Sizes that leave a part of a vector and of a tile over.
        let case = Case::random(37, 3, kernel, 1);
        let gram = case.scaled_kernel().matrix(case.x.view(), case.x.view()).unwrap();
        for ((i, j), &value) in gram.indexed_iter() {
            assert_close(
                value,
                kernel_value(kernel, case.sigma, case.x.row(i), case.x.row(j)),
                1e-14,
                kernel.name(),
            );
            assert_eq!(value, gram[[j, i]]);
        }
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..50 {
            let direction = ndarray::Array1::from_shape_fn(37, |_| rng.f64() - 0.5);
            assert!(direction.dot(&gram.dot(&direction)) >= 0.0, "{kernel:?}");
        }
        if kernel.is_stationary() {
            let far = case
                .scaled_kernel()
                .matrix(case.x.view(), array![[1e200, 0.0, 0.0]].view())
                .unwrap();
            assert!(far.iter().all(|&value| value == 0.0), "{kernel:?}");
        }
    }
}

#[test]
fn every_kernel_matches_scikit_learn() {
    // From scikit-learn 1.9.1, with gamma = 0.3 or a length scale of 1.7.
    let expected = [
        0.3552263809249516,
        0.41895154924763894,
        0.33534394715306337,
        0.43590232069308954,
        0.4720453060092121,
        6.383101375,
        2.85,
    ];
    let (a, b) = (array![[0.3, -1.2, 2.0]], array![[1.1, 0.4, 1.5]]);
    for (kernel, expected) in Kernel::ALL.into_iter().zip(expected) {
        let sigma = kernel.sigma_from_gamma(0.3).unwrap_or(if kernel == Kernel::Linear {
            1.0
        } else {
            1.7
        });
        let value =
            ScaledKernel::shared(kernel, sigma, 3).matrix(a.view(), b.view()).unwrap()[[0, 0]];
        assert_close(value, expected, 1e-14, kernel.name());
    }
}
