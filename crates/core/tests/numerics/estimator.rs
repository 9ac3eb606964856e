//! The estimator: what it selects, what it refuses, cancelling, and its stored form.

use std::assert_matches;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::Array2;
use ridgebook_core::{
    Data, Error, Fit, Kernel, KernelModel, KernelRidge, Lambda, Options, Params, Progress, Select,
    Sigma, Silent, SolverChoice, stored,
};

use crate::brute_force::{Case, assert_close};

fn fit(params: Params, data: &Data) -> Result<Fit, Error> {
    KernelRidge::new(params)?.fit(data, &Silent)
}

/// Parameters and rows that reach the search, and each of the solvers.
fn every_route() -> [(Params, Case); 4] {
    let given = |kernel| Params { kernel, sigma: Sigma::Fixed(vec![1.0]), ..Params::default() };
    let nystrom = Options { solver: SolverChoice::Nystrom, centres: 20, ..Options::default() };
    [
        (Params::default(), 60, 2),
        (given(Kernel::Gaussian), 600, 1),
        (given(Kernel::Linear), 50, 3),
        (Params { options: nystrom, ..given(Kernel::ALL[5]) }, 200, 4),
    ]
    .map(|(params, rows, width)| (params, Case::random(rows, width, Kernel::Linear, 1)))
}

#[test]
fn it_selects_the_lambda_whose_refits_err_least() {
    let case = Case { weights: vec![1.0; 25], ..Case::random(25, 2, Kernel::Matern32, 3) };
    let lambdas = [1e-3, 0.03, 0.3, 3.0, 300.0];
    let params = Params {
        kernel: case.kernel,
        sigma: Sigma::Fixed(vec![case.sigma]),
        lambda: Lambda::Values(lambdas.to_vec()),
        standardize: false,
        ..Params::default()
    };
    let fit = fit(params, &Data::new(case.x.view(), case.y.view())).unwrap();
    for (target, path) in fit.paths.iter().enumerate() {
        let error = |lambda| {
            (0..25).map(|row| case.held_out(&[row], target, lambda)[0].powi(2)).sum::<f64>()
        };
        let best = lambdas.into_iter().min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap();
        assert_eq!(path.point().lambda, best);
        let expected = case.predict(&case.fit(case.all_rows(), target, best), case.x.row(0));
        assert_close(
            fit.model.predict(case.x.view()).unwrap()[[0, target]],
            expected,
            1e-10,
            "prediction",
        );
    }
}

#[test]
fn a_bad_parameter_is_named() {
    let (Case { x, y, .. }, default) = (Case::random(10, 2, Kernel::Linear, 1), Params::default);
    let cases = [
        ("sigma", Params { sigma: Sigma::Fixed(vec![-1.0]), ..default() }),
        ("sigma", Params { sigma: Sigma::Fixed(vec![1.0; 3]), ..default() }),
        ("sigma", Params { sigma: Sigma::Candidates(vec![]), ..default() }),
        ("lambda", Params { lambda: Lambda::Values(vec![f64::NAN]), ..default() }),
        ("norm_bound", Params { lambda: Lambda::NormBound(0.0), ..default() }),
        ("kernel", Params { kernel: Kernel::Polynomial { offset: 1.0, degree: 0 }, ..default() }),
        ("folds", Params { select: Select::Kfold { folds: 1 }, ..default() }),
        ("folds", Params { select: Select::Kfold { folds: 11 }, ..default() }),
        ("select", Params { select: Select::Test, ..default() }),
    ];
    for (expected, params) in cases {
        let error = fit(params, &Data::new(x.view(), y.view())).err();
        assert!(
            matches!(error, Some(Error::Parameter { name, .. }) if name == expected),
            "{error:?}"
        );
    }
}

#[test]
fn bad_shapes_are_errors() {
    let Case { x, y, .. } = Case::random(10, 2, Kernel::Linear, 1);
    let (good, [short, wide, empty]) =
        (Data::new(x.view(), y.view()), [(9, 2), (10, 3), (0, 2)].map(Array2::zeros));
    let bad = [
        Data::new(x.view(), short.view()),
        Data::new(empty.view(), empty.view()),
        Data { groups: Some(&[0, 1]), ..good.clone() },
        Data { groups: Some(&[7; 10]), ..good.clone() },
        Data { features: good.features[..1].to_vec(), ..good.clone() },
        Data { test: Some(Data::new(wide.view(), y.view()).train), ..good.clone() },
    ];
    for data in bad {
        assert!(matches!(fit(Params::default(), &data), Err(Error::Invalid(_))), "{data:?}");
    }
    let model = fit(Params::default(), &good).unwrap().model;
    assert_eq!(model.predict(wide.view()), Err(Error::Width { expected: 2, found: 3 }));
    assert_eq!(model.spreads(wide.view()), Err(Error::Width { expected: 2, found: 3 }));
    assert_matches!(model.predict((&x * f64::NAN).view()), Err(Error::Invalid(_)));
    assert_eq!(model.predict(empty.view()).unwrap().dim(), (0, 2));
}

#[test]
fn a_fit_stops_at_whichever_step_it_is_cancelled() {
    struct After(usize, AtomicUsize);
    impl Progress for After {
        fn advance(&self, _: &str, _: usize, _: usize) {}
        fn is_cancelled(&self) -> bool {
            self.1.fetch_add(1, Relaxed) >= self.0
        }
    }
    for (params, Case { x, y, .. }) in every_route() {
        let (estimator, data) = (KernelRidge::new(params).unwrap(), Data::new(x.view(), y.view()));
        let never = After(usize::MAX, 0.into());
        estimator.fit(&data, &never).unwrap();
        let steps = never.1.into_inner();
        assert!(steps > 1);
        for step in 0..steps {
            assert_eq!(estimator.fit(&data, &After(step, 0.into())).err(), Some(Error::Cancelled));
        }
    }
}

#[test]
fn a_model_comes_back_whole_from_its_stored_form() {
    for (params, Case { x, y, .. }) in every_route() {
        let model = fit(params, &Data::new(x.view(), y.view())).unwrap().model;
        let text = serde_json::to_string(&stored::Model::from(&*model)).unwrap();
        let open = |text: &str| {
            KernelModel::try_from(serde_json::from_str::<stored::Model>(text).unwrap())
        };
        assert_eq!(open(&text).unwrap(), *model);
        assert!(open(&text.replacen("\"rows\":", "\"rows\":1", 1)).is_err());
    }
}
