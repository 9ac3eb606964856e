//! Format 2 of a saved model: MessagePack, with named fields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// As in the two `stored` modules, no name here ever changes, and a new field has a default.
#[derive(Serialize, Deserialize)]
pub struct ModelFile {
    /// The settings that the model was fitted under, each as canonical TOML.
    pub settings: BTreeMap<String, String>,
    /// The hash of each data file, by its path in the config.
    pub files: BTreeMap<String, Option<String>>,
    pub encoder: ridgebook_data::stored::Encoder,
    pub model: ridgebook_core::stored::Model,
    #[serde(default)]
    pub calibration: Option<ridgebook_core::stored::Calibration>,
    /// The rows to explain predictions against.
    #[serde(default)]
    pub background: Option<ridgebook_core::stored::Matrix>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Arguments>,
}

/// What an estimator's `fit` was given, so that the loaded estimator takes and returns the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arguments {
    /// Every column of X, features or not.
    pub columns: Vec<String>,
    /// Whether X came with these names.
    pub are_named: bool,
    /// NumPy's letter for the type of a classifier's labels.
    pub label_kind: Option<char>,
}
