//! What a fitted series must keep: its digits under other rounding, and itself in a file.

use ndarray::{Array2, ArrayView2, Axis};
use ridgebook_core::{
    Data, Forecaster, SeriesData, SeriesFit, SeriesModel, Silent, TimeColumn, Tuned, stored,
};

/// Days, each with a row for two shops, and a feature. The last 40 rows are not fitted.
fn table(noise: f64) -> (Array2<f64>, Array2<f64>) {
    let mut rng = fastrand::Rng::with_seed(0);
    let x = Array2::from_shape_fn((400, 3), |(row, column)| {
        [(row / 2) as f64, (row % 2) as f64, rng.f64()][column]
    });
    let y = x.map_axis(Axis(1), |row| {
        (1.0 + row[1]) * row[0] + 9.0 * (row[0] % 7.0) + 20.0 * row[2].powi(2) + noise * rng.f64()
    });
    (x, y.insert_axis(Axis(1)))
}

fn fit(x: ArrayView2<f64>, y: ArrayView2<f64>, tuned: Option<&[Tuned]>) -> (Vec<Tuned>, SeriesFit) {
    let [x, y] = [x.view(), y.view()].map(|all| all.split_at(Axis(0), 360).0);
    let Data { train, features, .. } = Data::new(x, y);
    let time = TimeColumn { column: 0, is_date: true };
    let data = SeriesData { train, test: None, features: &features, time };
    let forecaster = Forecaster { traces_path: true, ..Forecaster::default() };
    let tuned = tuned.map_or_else(|| forecaster.tune(&data, &Silent).unwrap(), <[_]>::to_vec);
    let fit = forecaster.fit(&data, &tuned, &Silent).unwrap();
    (tuned, fit)
}

#[test]
fn other_rounding_moves_no_number_beyond_its_noise() {
    for noise in [5.0, 0.01, 0.0] {
        let (x, y) = table(noise);
        let (tuned, first) = fit(x.view(), y.view(), None);
        // The fit does not depend on these units, and every rounding does.
        let other_x = &x * &ndarray::array![1.0, 1.0, 3.0];
        let mut scaled = tuned.clone();
        scaled[0].bandwidths[0] *= 3.0;
        let (_, second) = fit(other_x.view(), (&y * 3.0).view(), Some(&scaled));
        let (own, other) = (&first.targets[0], &second.targets[0]);
        let [ends, other_ends] =
            [(&first, &x), (&second, &other_x)].map(|(fit, x)| fit.model.band(x.view()).unwrap());
        for (a, b) in ends.iter().flatten().zip(other_ends.iter().flatten()) {
            assert!((a - b / 3.0).abs() < own.precision.noise(*a) / 4.0, "{noise}: {a} {b}");
        }
        assert!(
            (own.widening - other.widening).abs() < own.precision.ratio_noise(own.widening, 1.0),
            "{noise}"
        );
        for (a, b) in own.path.iter().zip(&other.path) {
            let norm_noise = a.precision.norm_noise(a.rkhs_norm_sq);
            assert!(
                (a.rkhs_norm_sq - b.rkhs_norm_sq).abs() < norm_noise / 4.0,
                "{noise}: {a:?} {b:?}"
            );
            let dimension_noise = a.precision.ratio_noise(a.effective_dimension, 360.0);
            assert!(
                (a.effective_dimension - b.effective_dimension).abs() < dimension_noise / 4.0,
                "{noise}: {a:?} {b:?}"
            );
        }
    }
}

#[test]
fn a_stored_series_comes_back_whole_and_a_damaged_one_is_refused() {
    let (x, y) = table(1.0);
    let model = fit(x.view(), y.view(), None).1.model;
    let text = serde_json::to_string(&stored::series::Series::from(&*model)).unwrap();
    let mut read: stored::series::Series = serde_json::from_str(&text).unwrap();
    assert_eq!(SeriesModel::try_from(read.clone()).unwrap(), *model);
    read.targets[0].cycles[0].harmonics.pop();
    assert!(SeriesModel::try_from(read).is_err());
}
