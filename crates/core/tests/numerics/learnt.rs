//! The learnt model, through its public interface.

use std::assert_matches;

use ndarray::{Array2, Axis, array};
use ridgebook_core::{
    Data, Error, Learner, LearntFit, LearntModel, Progress, Scale, Silent, Transform, stored,
};

/// Features from 0 to 1, and the target that they and a uniform draw about 0 give.
fn draw(
    rows: usize,
    width: usize,
    seed: u64,
    target: impl Fn(&[f64], f64) -> f64,
) -> [Array2<f64>; 2] {
    let mut rng = fastrand::Rng::with_seed(seed);
    let x = Array2::from_shape_fn((rows, width), |_| rng.f64());
    let y =
        Array2::from_shape_fn((rows, 1), |(row, _)| target(&x.row(row).to_vec(), rng.f64() - 0.5));
    [x, y]
}

fn fit([x, y]: &[Array2<f64>; 2]) -> LearntFit {
    Learner::default().fit(&Data::new(x.view(), y.view()), None, &Silent).unwrap()
}

fn rms(errors: Array2<f64>) -> f64 {
    errors.pow2().mean().unwrap().sqrt()
}

fn ridge_and_step(x: &[f64], noise: f64) -> f64 {
    (6.0 * (x[0] - x[1])).sin() + f64::from(x[2] > 0.5) + noise
}

#[test]
fn a_lesson_gives_the_same_model_on_any_threads_within_its_stated_noise() {
    for rows in [150, 4100] {
        let [x, y] = draw(rows, 3, 0, |x, noise| ridge_and_step(x, 0.01 * noise));
        let first = fit(&[x.clone(), y.clone()]);
        assert_eq!(first.model.is_approximate(), rows > 4000);
        // Another machine's rounding, as a change in the last digit of the rows.
        let nudged = &x * (1.0 + f64::EPSILON);
        let data = Data::new(nudged.view(), y.view());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let again =
            pool.install(|| Learner::default().fit(&data, Some(&first.lesson), &Silent)).unwrap();
        assert_eq!(again.lesson, first.lesson);
        let [queries, _] = draw(200, 3, 1, ridge_and_step);
        let [a, b] = [&first, &again].map(|fit| fit.model.predict(queries.view()).unwrap());
        let noise = first.precisions[0].noise(0.0);
        assert!(noise < 1e-4, "{noise}");
        for gap in (a - b).iter().chain(&(&first.left_out - &again.left_out)) {
            assert!(gap.abs() < noise, "{rows} rows: {gap} beside {noise}");
        }

        let saved = serde_json::to_string(&stored::learnt::Model::from(&first.model)).unwrap();
        let opened =
            LearntModel::try_from(serde_json::from_str::<stored::learnt::Model>(&saved).unwrap())
                .unwrap();
        assert_eq!(opened.predict(queries.view()), first.model.predict(queries.view()));
        assert_eq!(opened.spreads(queries.view()), first.model.spreads(queries.view()));
    }
}

#[test]
fn left_out_errors_are_no_smaller_than_those_of_new_rows() {
    // Many features and few rows, where a map has most room to learn the noise.
    let ratio = |seed: u64| {
        let rows = draw(120, 25, seed, |x, noise| x[0] + noise);
        let ([x, y], fit) = (draw(1000, 25, 100 + seed, |x, noise| x[0] + noise), fit(&rows));
        rms(&fit.left_out - rows[1].select(Axis(0), &fit.kept))
            / rms(fit.model.predict(x.view()).unwrap() - y)
    };
    let mean = (0..8).map(ratio).sum::<f64>() / 8.0;
    assert!((0.96..1.1).contains(&mean), "{mean}");
}

#[test]
fn a_blank_is_a_value_of_its_own() {
    let [mut x, y] = draw(200, 2, 2, |x, noise| x[0] + 5.0 * f64::from(x[1] > 0.8) + 0.1 * noise);
    x.column_mut(1).mapv_inplace(|value| if value > 0.8 { f64::NAN } else { value });
    let model = fit(&[x, y]).model;
    let predicted = model.predict(array![[0.5, f64::NAN], [0.5, 0.4]].view()).unwrap();
    assert!(rms(predicted - array![[5.5], [0.5]]) < 0.05);
    assert!(model.knows_blanks(1) && !model.knows_blanks(0));
}

#[test]
fn a_logarithm_is_undone_to_the_mean_and_needs_a_positive_target() {
    let [x, y] = draw(600, 1, 3, |x, noise| (2.0 * x[0] + 3.0 * noise).exp());
    let learner = Learner { transform: Transform::Log, ..Learner::default() };
    let model = learner.fit(&Data::new(x.view(), y.view()), None, &Silent).unwrap().model;
    assert!(model.members()[0].iter().all(|member| member.scale == Scale::Log));
    // The mean of exp(3u) for u within ±½ is sinh(1.5) / 1.5, or 1.42 times the median.
    let ratio =
        model.predict(array![[0.5]].view()).unwrap()[[0, 0]] / (1f64.exp() * 1.5f64.sinh() / 1.5);
    assert!((0.88..1.12).contains(&ratio), "{ratio}");

    let refused = learner.fit(&Data::new(x.view(), (y - 1.0).view()), None, &Silent);
    assert_matches!(refused, Err(Error::Parameter { name: "transform", .. }));
}

#[test]
fn rows_that_tell_nothing_give_the_mean() {
    for rows in [1, 2, 3, 7, 40] {
        let [x, y] = draw(rows, 2, 4, |_, noise| noise);
        let constant_x = fit(&[Array2::ones(x.dim()), y.clone()]).model.predict(x.view()).unwrap();
        assert!(rms(constant_x - y.mean().unwrap()) < 1e-6, "{rows} rows");
        let constant_y = fit(&[x.clone(), Array2::from_elem(y.dim(), 7.5)]).model.predict(x.view());
        assert_eq!(constant_y.unwrap(), Array2::from_elem(y.dim(), 7.5));
    }
}

#[test]
fn bad_rows_a_small_budget_and_cancelling_are_errors() {
    struct Cancelling;
    impl Progress for Cancelling {
        fn advance(&self, _: &str, _: usize, _: usize) {}
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let rows = draw(30, 2, 5, |x, noise| x[0] + noise);
    let (data, model) = (Data::new(rows[0].view(), rows[1].view()), fit(&rows).model);
    assert_eq!(model.predict(array![[f64::INFINITY, 0.0]].view()), Err(Error::FarRow));
    assert_eq!(model.predict(array![[0.0]].view()), Err(Error::Width { expected: 2, found: 1 }));
    assert_eq!(Learner::default().fit(&data, None, &Cancelling).err(), Some(Error::Cancelled));
    let tight = Learner { memory: 1 << 20, ..Learner::default() };
    assert_matches!(tight.fit(&data, None, &Silent), Err(Error::Memory { .. }));
}

#[test]
fn the_logistic_member_predicts_new_rows_as_it_does_those_left_out() {
    // A rare class, whose logit is a line in one feature and a V in another.
    let chance = |x: &[f64]| 1.0 / (1.0 + (7.0 - 5.0 * x[0] - 6.0 * (x[1] - 0.5).abs()).exp());
    let event = |x: &[f64], draw: f64| if draw + 0.5 < chance(x) { 1.0 } else { -1.0 };
    let ([x, y], [queries, _]) = (draw(600, 6, 6, event), draw(600, 6, 7, event));
    let data = Data { classes: true, ..Data::new(x.view(), y.view()) };
    let fit = Learner::default().fit(&data, None, &Silent).unwrap();
    assert!(fit.model.members()[0].iter().any(|member| member.kernels == ["additive logistic"]));
    let error = |x: &Array2<f64>, scores: Array2<f64>| {
        let truth = x.map_axis(Axis(1), |row| chance(&row.to_vec())).insert_axis(Axis(1));
        rms((scores + 1.0) / 2.0 - truth)
    };
    let saved = LearntModel::try_from(stored::learnt::Model::from(&fit.model)).unwrap();
    let [new, left_out] =
        [error(&queries, saved.predict(queries.view()).unwrap()), error(&x, fit.left_out)];
    assert!(new < 0.07 && (new / left_out - 1.0).abs() < 0.2, "{new} and {left_out}");
}
