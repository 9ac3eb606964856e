//! The stages of a ridgebook study: data in, typed results out.
//!
//! The estimator of `ridgebook-core` fits the model. A stage's own module then says what to report
//! about it.

mod baseline;
mod blanks;
mod calibrate;
mod canvas;
pub mod command;
pub mod comparison;
mod diagnostics;
mod error;
mod estimate;
pub mod evaluation;
pub mod explanation;
mod findings;
mod fitted;
mod fitted_model;
pub mod folds;
pub mod forecast;
mod in_memory;
mod kind;
pub mod learning_curve;
mod learnt;
mod matrix;
mod memory;
mod method;
mod model;
pub mod numbers;
pub mod outcome;
pub mod overall;
pub mod paired;
pub mod path;
mod path_report;
mod predictions;
mod remarks;
mod sampling;
pub mod settings;
pub mod stages;
mod trained;
mod unseen;
pub mod view;

pub use ridgebook_core::{Engine, Kernel, Progress, Silent};

pub use crate::error::StageError;
pub use crate::estimate::{Estimate, estimate};
pub use crate::fitted_model::FittedModel;
pub use crate::memory::PROGRAM_BYTES;
pub use crate::model::{Extras, Model, Predicted};
pub use crate::outcome::run;
pub use crate::predictions::{Band, Predictions};
pub use crate::unseen::Unseen;
