//! Runs a stage on a table.

use std::path::Path;

use ridgebook_data::{Dataset, DatasetSpec};
use ridgebook_experiments::outcome::Outcome;
use ridgebook_experiments::settings::{Bandwidths, Context, Lambda, Sigma, Stage};
use ridgebook_experiments::stages::Kind;
use ridgebook_experiments::{Engine, Kernel, Silent, StageError};
use serde_json::Value;

pub const CONTEXT: Context = Context {
    seed: 0,
    memory: 4 << 30,
    reserve: &drop,
    figures: false,
    diagnostics: true,
    engine: Engine::Faer,
    pinned: None,
    folds: &[],
    progress: &Silent,
};

pub fn spec(file: &str, targets: &[&str]) -> DatasetSpec {
    DatasetSpec::new(file, targets.iter().map(|&name| name.to_owned()).collect::<Vec<_>>())
}

pub fn fixture(spec: &DatasetSpec) -> Dataset {
    Dataset::load(
        spec,
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data"),
        0,
        CONTEXT.memory,
    )
    .unwrap()
}

/// A table with the columns x0, x1, … and then y.
pub fn csv(rows: &[Vec<f64>]) -> String {
    let header: String = (0..rows[0].len() - 1).map(|column| format!("x{column},")).collect();
    let line = |row: &Vec<f64>| {
        row.iter().map(|cell| format!("{cell:?}")).collect::<Vec<_>>().join(",") + "\n"
    };
    format!("{header}y\n{}", rows.iter().map(line).collect::<String>())
}

/// Loads `files`, of which `train.csv` has the target y.
pub fn load(
    files: &[(&str, &str)],
    adjust: impl FnOnce(&mut DatasetSpec),
) -> Result<Dataset, ridgebook_data::DataError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut spec = spec("train.csv", &["y"]);
    adjust(&mut spec);
    Dataset::load(&spec, folder.path(), 0, CONTEXT.memory)
}

pub fn table(rows: &[Vec<f64>]) -> Dataset {
    load(&[("train.csv", &csv(rows))], |_| {}).unwrap()
}

pub fn with_test(train: &[Vec<f64>], test: &[Vec<f64>]) -> Dataset {
    let files = [("train.csv", &*csv(train)), ("test.csv", &*csv(test))];
    load(&files, |spec| spec.test = ridgebook_data::TestSet::File("test.csv".into())).unwrap()
}

pub fn gaussian(kind: Kind, sigma: f64, lambda: Lambda) -> Stage {
    Stage {
        kernel: Kernel::Gaussian,
        sigma: Sigma::Fixed(Bandwidths::Shared(sigma)),
        lambda,
        ..Stage::new(kind)
    }
}

pub fn attempt(stage: &Stage, data: &Dataset) -> Result<Outcome, StageError> {
    ridgebook_experiments::run(stage, data, &CONTEXT)
}

pub fn numbers(stage: &Stage, data: &Dataset) -> Value {
    attempt(stage, data).unwrap().numbers.to_json()
}

pub fn real(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn normal(rng: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Normal features, with `target` of them and of a normal draw as y.
pub fn draw(
    rows: usize,
    width: usize,
    seed: u64,
    target: impl Fn(&[f64], f64) -> f64,
) -> Vec<Vec<f64>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut row = || {
        let mut cells: Vec<f64> = (0..=width).map(|_| normal(&mut rng)).collect();
        cells[width] = target(&cells[..width], cells[width]);
        cells
    };
    (0..rows).map(|_| row()).collect()
}

/// Every number of `expected` is in `actual`, to a relative `tolerance`, or within 1e-14 of 0.
#[track_caller]
pub fn assert_agrees(actual: &Value, expected: &Value, tolerance: f64) {
    match expected {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_agrees(&actual[name], field, tolerance))
        }
        Value::Array(items) => {
            assert_eq!(actual.as_array().map(Vec::len), Some(items.len()));
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| assert_agrees(&actual[index], item, tolerance));
        }
        Value::Number(_) => {
            let (actual, expected) = (real(actual), real(expected));
            assert!(
                (actual - expected).abs() <= tolerance * expected.abs() + 1e-14,
                "{actual} is not {expected}"
            );
        }
        _ => assert_eq!(actual, expected),
    }
}
