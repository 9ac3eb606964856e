//! What a stage's results depend on, and why they may be out of date.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::snapshot::SettingChange;
use crate::storage::Digest;
use crate::terminal;

/// All that a stage takes from the config and the data files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    pub settings: Settings,
    /// By path as written. A file that cannot be read has no hash.
    pub files: BTreeMap<String, Option<Digest>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    NeverRun,
    Failed,
    Unfinished,
    Setting(SettingChange),
    Data(String),
    DataUnreadable(String),
    Input(String),
    InputMissing(String),
    Parent(String),
    Program,
    Pins,
    OutputMissing(String),
    OutputAltered(String),
    Asked(&'static str),
}

impl Inputs {
    pub fn changes_since(&self, old: &Self) -> Vec<Reason> {
        let settings =
            SettingChange::between(&old.settings, &self.settings).into_iter().map(Reason::Setting);
        let files = self.files.iter().filter_map(|(path, digest)| match digest {
            None => Some(Reason::DataUnreadable(path.clone())),
            // A path that is new shows as a changed setting, so it is not listed again.
            Some(_) => (old.files.get(path)? != digest).then(|| Reason::Data(path.clone())),
        });
        settings.chain(files).collect()
    }
}

impl Reason {
    /// Whether it tells how the study differs from the last run that succeeded.
    pub fn is_a_change(&self) -> bool {
        !matches!(self, Self::NeverRun | Self::Failed | Self::Unfinished | Self::Asked(_))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverRun => write!(f, "it has not run yet"),
            Self::Failed => write!(f, "its last run failed"),
            Self::Unfinished => write!(f, "its last run did not finish"),
            Self::Setting(SettingChange { key, old, new }) if key == "run" => {
                write!(f, "the command changed from {} to {}", shortened(old), shortened(new))
            }
            Self::Setting(SettingChange { key, old, new }) => {
                write!(f, "the setting {key} changed from {} to {}", shortened(old), shortened(new))
            }
            Self::Data(path) => write!(f, "the data in {path} changed"),
            Self::DataUnreadable(path) => write!(f, "the data file {path} cannot be read"),
            Self::Input(path) => write!(f, "the input {path} changed"),
            Self::InputMissing(path) => write!(f, "the input {path} is missing"),
            Self::Parent(name) => write!(f, "{name}, a stage that it builds on, changed"),
            Self::Program => write!(f, "the program changed"),
            Self::Pins => write!(f, "its snapshot pins what another search found"),
            Self::OutputMissing(path) => write!(f, "the output {path} is missing"),
            Self::OutputAltered(path) => write!(f, "the output {path} was altered"),
            Self::Asked(flag) => write!(f, "{flag} was given"),
        }
    }
}

fn shortened(value: &str) -> String {
    terminal::shortened(value, 160)
}

/// The first few reasons as one phrase.
pub fn in_words(reasons: &[Reason]) -> String {
    const SHOWN: usize = 4;
    let more = (reasons.len() > SHOWN).then(|| format!("and {} more", reasons.len() - SHOWN));
    reasons.iter().take(SHOWN).map(Reason::to_string).chain(more).collect::<Vec<_>>().join("; ")
}
