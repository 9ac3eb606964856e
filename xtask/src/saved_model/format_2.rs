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
}
