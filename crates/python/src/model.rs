//! A fitted model: what it takes, what it predicts, and its file.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use ridgebook::standalone::{Settings, Standalone, read_options};
use ridgebook_data::MemoryRows;
use ridgebook_experiments::{Band, FittedModel, Predictions, Progress, StageError};

use crate::columns::Columns;
use crate::errors::exception;
use crate::threads::{brief, watched};

/// The kernel values that one core computes while another wakes up.
const BRIEF_TERMS: usize = 100_000;

type Blocks<'py> = Vec<(PyBackedStr, Bound<'py, PyAny>)>;
type Matrix<'py> = Bound<'py, PyArray2<f64>>;
type Classes<'py> = Option<Bound<'py, PyArray1<usize>>>;
/// A result, with sentences on the levels that training did not see.
type Noted<T> = (T, Vec<String>);

#[pyclass(frozen, module = "ridgebook._native")]
pub struct Model(pub Standalone);

/// Opens the `bytes` of a model file, which `path` names in a message.
#[pyfunction]
pub fn from_bytes(py: Python<'_>, bytes: &[u8], path: PathBuf) -> PyResult<Model> {
    brief(py, |_| Standalone::from_bytes(bytes, &path)).map(Model)
}

#[pymethods]
impl Model {
    #[getter]
    fn features(&self) -> Vec<&str> {
        self.0.model.encoder.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    #[getter]
    fn classes(&self) -> Option<&[String]> {
        self.0.model.encoder.target.classes()
    }

    #[getter]
    fn is_one_kernel(&self) -> bool {
        matches!(self.0.model.fitted, FittedModel::Kernel(_))
    }

    #[getter]
    fn settings(&self) -> &Settings {
        self.0.settings()
    }

    #[getter]
    fn given(&self) -> Option<(&[String], bool, Option<char>)> {
        let given = self.0.arguments.as_ref()?;
        Some((&given.columns, given.are_named, given.label_kind))
    }

    fn positions(&self, names: Vec<PyBackedStr>) -> PyResult<Vec<usize>> {
        self.0.model.encoder.positions(&names).map_err(exception)
    }

    /// The quantities or the classes' probabilities, and each row's class.
    fn predict<'py>(
        &self,
        blocks: Blocks<'py>,
        reading: Settings,
        report: &Bound<'py, PyAny>,
    ) -> PyResult<Noted<(Option<Matrix<'py>>, Classes<'py>)>> {
        let (py, model) = (report.py(), &self.0.model);
        let (Predictions { values, probabilities, classes, .. }, notes) =
            self.apply(blocks, &reading, 1, report, |rows, progress| {
                model.predict_rows(rows, false, progress)
            })?;
        let values = if classes.is_some() { probabilities } else { Some(values) };
        let classes = classes.map(|classes| classes.into_pyarray(py));
        Ok(((values.map(|values| values.into_pyarray(py)), classes), notes))
    }

    /// The lower and the upper ends, if the model has intervals.
    fn intervals<'py>(
        &self,
        blocks: Blocks<'py>,
        reading: Settings,
        report: &Bound<'py, PyAny>,
    ) -> PyResult<Noted<Option<[Matrix<'py>; 2]>>> {
        let (found, notes) = self.apply(blocks, &reading, 2, report, |rows, progress| {
            self.0.model.predict_rows(rows, true, progress)
        })?;
        let ends = |Band { lower, upper }| [lower, upper].map(|end| end.into_pyarray(report.py()));
        Ok((found.band.map(ends), notes))
    }

    /// The base, the effects, and the class that each row is explained for.
    #[expect(clippy::type_complexity, reason = "Python unpacks the tuple at once")]
    fn explain<'py>(
        &self,
        blocks: Blocks<'py>,
        reading: Settings,
        report: &Bound<'py, PyAny>,
    ) -> PyResult<Noted<(Matrix<'py>, Bound<'py, PyArray3<f64>>, Classes<'py>)>> {
        let py = report.py();
        let (found, notes) =
            self.apply(blocks, &reading, BRIEF_TERMS, report, |rows, progress| {
                self.0.model.explain_rows(rows, progress)
            })?;
        let classes = found.classes.map(|classes| classes.into_pyarray(py));
        Ok(((found.base.into_pyarray(py), found.effects.into_pyarray(py), classes), notes))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        brief(py, |_| self.0.save(&path))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        let open = py.import("ridgebook._native")?.getattr("from_bytes")?;
        Ok((open, (brief(py, |_| self.0.to_bytes())?, "the pickled model")))
    }
}

/// The function that opens a pickle, and its arguments.
type Pickled<'py> = (Bound<'py, PyAny>, (Vec<u8>, &'static str));

impl Model {
    /// Reads a column for each feature, and does `work` that costs so many `predictions` for a row.
    fn apply<T: Send>(
        &self,
        blocks: Blocks<'_>,
        reading: &Settings,
        predictions: usize,
        report: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut MemoryRows, &dyn Progress) -> Result<T, StageError> + Send,
    ) -> PyResult<Noted<T>> {
        let (model, columns) = (&self.0.model, Columns::new(blocks)?);
        let run = |progress: &dyn Progress| {
            let options = read_options(reading)?;
            let mut rows = columns.with_data(|data| model.read_columns(data, &options))?;
            Ok((work(&mut rows, progress)?, rows.unseen_levels()))
        };
        let terms = columns.rows() * predictions * model.fitted.term_count();
        if terms < BRIEF_TERMS { brief(report.py(), run) } else { watched(report, run) }
    }
}
