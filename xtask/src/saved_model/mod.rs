//! A fitted model as a file, with the settings and data that it was fitted to.

mod format_1;
mod format_2;

use std::path::Path;

use anyhow::{Result, anyhow};
use ridgebook_core::stored::{Calibration, Matrix};
use ridgebook_data::Encoder;
use ridgebook_experiments::Model;

pub use self::format_2::Arguments;
use self::format_2::ModelFile;
use crate::cache::{Inputs, Reason};
use crate::config::{Settings, is_cosmetic};
use crate::storage::sealed::{Format, Unreadable};

const FORMAT: Format = Format { kind: "model", version: 2 };
const FORMAT_1: Format = Format { version: 1, ..FORMAT };

pub struct SavedModel {
    pub model: Model,
    pub arguments: Option<Arguments>,
    pub origin: Inputs,
}

pub fn save(model: Model, origin: &Inputs) -> Result<Vec<u8>> {
    save_with(model, origin, None)
}

pub fn save_with(
    Model { encoder, fitted, calibration, background }: Model,
    origin: &Inputs,
    arguments: Option<Arguments>,
) -> Result<Vec<u8>> {
    let Inputs { settings, files } = origin.clone();
    let (encoder, model) = (encoder.into(), (&fitted).into());
    // A model can be as large as its data, so no more than two copies exist at a time.
    drop(fitted);
    let file = ModelFile {
        settings,
        files,
        encoder,
        model,
        calibration: Some((&calibration).into()),
        background: background.as_ref().map(Matrix::of_array),
        arguments,
    };
    let payload = rmp_serde::to_vec_named(&file)?;
    Ok(FORMAT.seal(payload))
}

impl SavedModel {
    /// Opens the `bytes` of the file at `path`, for whose damage there is this `remedy`.
    pub fn open(bytes: &[u8], path: &Path, remedy: &str) -> Result<Self> {
        Self::decode(bytes).map_err(|fault| anyhow!(fault.explain(path, remedy)))
    }

    fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        fn damaged(error: impl ToString) -> Unreadable {
            Unreadable::Damaged(error.to_string())
        }
        let is_format_1 = bytes.starts_with(format!("{}\n", FORMAT_1.title()).as_bytes());
        let ModelFile { settings, files, encoder, model, calibration, background, arguments } =
            match is_format_1 {
                true => format_1::read(FORMAT_1.open(bytes)?).map_err(damaged)?,
                false => rmp_serde::from_slice(FORMAT.open(bytes)?).map_err(damaged)?,
            };
        let encoder = Encoder::from(encoder);
        let calibration = calibration.unwrap_or_else(|| Calibration::within(&model));
        let calibration = calibration.live(encoder.target.width()).map_err(damaged)?;
        let background = background.map(Matrix::array).transpose().map_err(damaged)?;
        let model =
            Model { encoder, fitted: model.try_into().map_err(damaged)?, calibration, background };
        Ok(Self { model, arguments, origin: Inputs { settings, files } })
    }

    /// The settings that the model was fitted under, each as TOML.
    pub fn settings(&self) -> &Settings {
        &self.origin.settings
    }

    /// What has changed since the model was fitted. A new release of the program is no such change.
    pub fn outdated_by(&self, now: &Inputs) -> Vec<Reason> {
        let mut reasons = now.changes_since(&self.origin);
        reasons.retain(
            |reason| !matches!(reason, Reason::Setting(change) if is_cosmetic(&change.key)),
        );
        reasons
    }
}
