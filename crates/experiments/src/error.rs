//! Why a stage cannot run, and what to change.

use bytesize::ByteSize;
use ridgebook_data::DataError;

#[derive(Debug, thiserror::Error)]
pub enum StageError {
    /// A setting does not suit the data.
    #[error("{message}")]
    Setting { key: Option<&'static str>, message: String },
    #[error("this fit needs {}, which is more than `memory` allows; raise `memory`, or fit with `solver = \"nystrom\"` and fewer `centers`", ByteSize(*.0))]
    Memory(u64),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error("could not write the table: {0}")]
    Write(#[from] std::io::Error),
}

impl StageError {
    pub(crate) fn at(key: &'static str, message: impl ToString) -> Self {
        Self::Setting { key: Some(key), message: message.to_string() }
    }

    /// The stage's key that has to change, if one does.
    pub fn config_key(&self) -> Option<&str> {
        match self {
            Self::Setting { key, .. } => *key,
            Self::Memory(_) => Some("solver"),
            Self::Data(_) | Self::Write(_) => None,
        }
    }
}

impl From<ridgebook_core::Error> for StageError {
    fn from(error: ridgebook_core::Error) -> Self {
        use ridgebook_core::Error;
        match error {
            Error::Singular { .. } => {
                Self::at("lambda", format!("the Gram matrix is singular, so {error}"))
            }
            Error::Overflow => Self::at(
                "kernel",
                format!("{error}; standardise the features, raise σ or lower the degree"),
            ),
            Error::Memory { needed } => Self::Memory(needed),
            Error::Parameter { name: "select", .. } => Self::at(
                "select",
                "`select = \"test\"` needs a test set; give the data set `test`, `test_fraction` or for a series `time`, or remove `select`",
            ),
            Error::Parameter { name, problem } => Self::at(name, problem),
            _ => Self::Setting { key: None, message: error.to_string() },
        }
    }
}
