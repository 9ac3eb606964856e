//! The program's errors as exceptions, with their advice in an estimator's terms.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use ridgebook_data::{Advice, DataError};
use ridgebook_experiments::StageError;

/// The keys of the config that an estimator calls by another name, as `_settings.py` lists them.
const RENAMED: [(&str, &str); 6] = [
    ("lambda", "alphas"),
    ("intercept", "fit_intercept"),
    ("seed", "random_state"),
    ("transform", "target_transform"),
    ("group", "groups"),
    ("weight", "sample_weight"),
];

pub fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    if let Some(cause) = error.downcast_ref::<io::Error>() {
        return io::Error::new(cause.kind(), format!("{error:#}")).into();
    }
    let message = match (error.downcast_ref::<DataError>(), error.downcast_ref()) {
        (Some(error), _) | (_, Some(StageError::Data(error))) => {
            error.clone().by_row().message(instruction)
        }
        _ => format!("{error:#}"),
    };
    let rename = |text: String, &(key, name): &(&str, &str)| {
        text.replace(&format!("`{key}`"), &format!("`{name}`"))
    };
    PyValueError::new_err(RENAMED.iter().fold(message, rename))
}

fn instruction(Advice { key, column, values }: &Advice) -> String {
    let value = match *key {
        "na" | "keep" | "features" | "ignore" => format!("{values:?}"),
        "types" => format!("{:?}", values.concat()),
        "group" => return "pass the column as `groups`, and leave it out of X".to_owned(),
        _ => return "convert the column yourself".to_owned(),
    };
    match column {
        Some(column) => format!("set `{key}={{{column:?}: {value}}}`"),
        None => format!("set `{key}={value}`"),
    }
}
