//! Columns as Python hands them over, copied so that they outlast the interpreter's lock.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use ridgebook_data::ColumnData;

pub struct Columns(Vec<Column>);

enum Column {
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    Booleans(Vec<Option<bool>>),
    Categories(Vec<Option<PyBackedStr>>),
    Text(Vec<Option<PyBackedStr>>),
}

impl Columns {
    /// Each of `blocks` is a kind with its values: one column, or for `matrix` any number of them.
    pub fn new(blocks: Vec<(PyBackedStr, Bound<'_, PyAny>)>) -> PyResult<Self> {
        let mut columns = Vec::new();
        for (kind, values) in blocks {
            let floats =
                || PyResult::Ok(values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec());
            match &*kind {
                "matrix" => {
                    let matrix = values.extract::<PyReadonlyArray2<f64>>()?;
                    let matrix = matrix.as_array();
                    let each = matrix.columns().into_iter();
                    columns.extend(each.map(|column| Column::Numbers(column.to_vec())));
                }
                "numbers" => columns.push(Column::Numbers(floats()?)),
                "dates" => columns.push(Column::Dates(floats()?)),
                "booleans" => {
                    let truth = |value: f64| (!value.is_nan()).then_some(value != 0.0);
                    columns.push(Column::Booleans(floats()?.into_iter().map(truth).collect()));
                }
                "categories" => columns.push(Column::Categories(values.extract()?)),
                "text" => columns.push(Column::Text(values.extract()?)),
                _ => return Err(PyValueError::new_err(format!("no column holds {kind}"))),
            }
        }
        Ok(Self(columns))
    }

    /// Lends the columns to `work`.
    pub fn with_data<T>(&self, work: impl FnOnce(&[ColumnData<'_>]) -> T) -> T {
        let texts: Vec<Vec<Option<&str>>> = self.0.iter().map(Column::texts).collect();
        let data = self.0.iter().zip(&texts).map(|(column, texts)| match column {
            Column::Numbers(values) => ColumnData::Numbers(values),
            Column::Dates(days) => ColumnData::Dates(days),
            Column::Booleans(truths) => ColumnData::Booleans(truths),
            Column::Categories(_) => ColumnData::Categories(texts),
            Column::Text(_) => ColumnData::Text(texts),
        });
        work(&data.collect::<Vec<_>>())
    }

    pub fn rows(&self) -> usize {
        self.0.first().map_or(0, |column| match column {
            Column::Numbers(values) | Column::Dates(values) => values.len(),
            Column::Booleans(truths) => truths.len(),
            Column::Categories(cells) | Column::Text(cells) => cells.len(),
        })
    }
}

impl Column {
    fn texts(&self) -> Vec<Option<&str>> {
        let (Self::Categories(cells) | Self::Text(cells)) = self else { return Vec::new() };
        cells.iter().map(Option::as_deref).collect()
    }
}
