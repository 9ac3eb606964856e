//! Fitting a model.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use ridgebook::standalone::{self, Arguments, Settings, Standalone, Training};
use ridgebook_data::Rows;

use crate::columns::Columns;
use crate::model::Model;
use crate::threads::watched;

/// A model, and what its fit found.
#[pyclass(frozen, get_all, module = "ridgebook._native")]
pub struct Fit {
    model: Py<Model>,
    summary: String,
    notes: Vec<String>,
    dropped: usize,
    identifiers: Vec<String>,
    class_rows: Vec<u64>,
    sigma: Option<Vec<f64>>,
    /// For each target: the chosen λ, every λ, and the held-out error of each.
    paths: Vec<(f64, Vec<f64>, Vec<f64>)>,
}

/// `names` are those of all the columns in `blocks`, and `given` describes those of X.
#[pyfunction]
pub fn fit(
    names: Vec<String>,
    blocks: Vec<(PyBackedStr, Bound<'_, PyAny>)>,
    settings: Settings,
    given: (Vec<String>, bool, Option<char>),
    report: &Bound<'_, PyAny>,
) -> PyResult<Fit> {
    let (values, (columns, are_named, label_kind)) = (Columns::new(blocks)?, given);
    let training = watched(report, |progress| {
        values.with_data(|data| {
            let named: Vec<_> =
                names.iter().map(String::as_str).zip(data.iter().copied()).collect();
            standalone::fit(&named, &settings, label_kind.is_some(), progress)
        })
    })?;
    let model = Model(Standalone::new(&training, Arguments { columns, are_named, label_kind }));
    let Training { estimate, data, .. } = training;
    let paths = estimate.paths.iter().map(|path| {
        let points = path.points.iter();
        let (lambdas, errors) =
            points.map(|point| (point.lambda, point.held_out_mse.unwrap_or(f64::INFINITY))).unzip();
        (path.point().lambda, lambdas, errors)
    });
    Ok(Fit {
        model: Py::new(report.py(), model)?,
        summary: data.summary.to_string(),
        class_rows: class_rows(&data.train),
        paths: paths.collect(),
        notes: estimate.notes,
        sigma: estimate.sigma,
        dropped: data.dropped,
        identifiers: data.identifiers,
    })
}

/// A row of each class, by which Python finds the label that the class came as.
fn class_rows(train: &Rows) -> Vec<u64> {
    let rows = train.lines.iter().map(|&line| ridgebook_data::row_of(line));
    let by_class: std::collections::BTreeMap<_, _> =
        train.classes.iter().flatten().zip(rows).collect();
    by_class.into_values().collect()
}
