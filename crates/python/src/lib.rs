//! `ridgebook._native`: Python's values in, the program's own code, and NumPy's arrays out.
//!
//! `python/ridgebook/_native.pyi` has the signatures, and `python/ridgebook` the estimators.

#![cfg(feature = "extension")]

mod columns;
mod errors;
mod fit;
mod model;
mod threads;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{fit::Fit, fit::fit, main, model::Model, model::from_bytes};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the `ridgebook` command. `library` is this module's file.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>, library: PathBuf) -> u8 {
    py.detach(|| ridgebook::main_in_library(arguments, library))
}
