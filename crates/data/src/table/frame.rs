//! A table from a polars data frame.

use polars::prelude::{DataFrame, DataType, PolarsResult, Series, TimeUnit, polars_bail};

use super::from_memory::{apply_na, booleans, categories, scalars};
use super::{Column, Table};
use crate::error::{DataError, Result};
use crate::spec::{ColumnType, DatasetSpec};

impl Table {
    /// Like [`from_columns`](Self::from_columns). Text is a category, and a duration or a time of
    /// day is a number of hours.
    pub fn from_frame(frame: &DataFrame, spec: &DatasetSpec) -> Result<Self> {
        let all: Vec<&Series> = frame.materialized_column_iter().collect();
        Self::from_memory(all.iter().map(|series| series.name().as_str()), spec, |at, wanted| {
            let column = convert(all[at], wanted.kind).map_err(|_| {
                let problem = format!("the column holds values of the type {}", all[at].dtype());
                DataError::new(problem, "Convert it to numbers, dates or text, or leave it out")
                    .in_column(wanted.name)
            });
            apply_na(column?, wanted)
        })
    }
}

fn convert(series: &Series, wanted: Option<ColumnType>) -> PolarsResult<Column> {
    let per_hour = |unit: TimeUnit| match unit {
        TimeUnit::Milliseconds => 3.6e6,
        TimeUnit::Microseconds => 3.6e9,
        TimeUnit::Nanoseconds => 3.6e12,
    };
    let divided = |kind: ColumnType, series: &Series, divisor: f64| {
        let floats = series.cast(&DataType::Float64)?;
        Ok(scalars(kind, floats.f64()?.iter().map(|v| v.unwrap_or(f64::NAN) / divisor).collect()))
    };
    let (kind, stored) = (series.dtype(), series.to_physical_repr());
    // Long codes are not exact as floats, and two of them could become one level.
    let is_code = kind.is_integer() && wanted == Some(ColumnType::Category);
    match *kind {
        DataType::Boolean => Ok(booleans(series.bool()?.iter())),
        DataType::Date => divided(ColumnType::Date, &stored, 1.0),
        // A time with a zone is stored in UTC.
        DataType::Datetime(unit, _) => divided(ColumnType::Date, &stored, 24.0 * per_hour(unit)),
        DataType::Duration(unit) => divided(ColumnType::Number, &stored, per_hour(unit)),
        DataType::Time => divided(ColumnType::Number, &stored, per_hour(TimeUnit::Nanoseconds)),
        _ if is_code || kind.is_string() || kind.is_categorical() || kind.is_enum() => {
            Ok(categories(series.cast(&DataType::String)?.str()?.iter()))
        }
        _ if kind.is_numeric() || kind.is_null() => divided(ColumnType::Number, series, 1.0),
        _ => polars_bail!(SchemaMismatch: "no column of a table has this type"),
    }
}
