//! Settings that come without a config file, as an estimator's parameters do.

use anyhow::Result;

use super::keys::Section;
use super::{Config, Settings, Source};

impl Config {
    /// A study of one stage on one data set, with each of `settings` in the table that it belongs to.
    pub fn of_one_stage(settings: &Settings) -> Result<Self> {
        let mut tables = [
            String::new(),
            "[datasets.data]\npath = \"columns\"\n".to_owned(),
            "[stages.model]\ndataset = \"data\"\n".to_owned(),
        ];
        for (key, value) in settings {
            let has_key = |section: &Section| section.keys().any(|known| known.name == key);
            let table = [Section::Top, Section::Dataset].iter().position(has_key).unwrap_or(2);
            tables[table] += &format!("{key} = {value}\n");
        }
        Self::parse(&Source { file: String::new(), text: tables.concat() })
    }
}
