//! Where a study's numbers meet its readers: claims, prose, the gallery, the report and LaTeX.

pub mod claims;
pub mod gallery;
mod latex;
mod markdown_table;
mod marks;
mod overview;
mod printed;
mod prose;
pub mod report;
mod scores;

use anyhow::Result;

pub use printed::Printed;

use crate::cache::Record;
use crate::study::Study;

/// For each stage of the config its current record, if it has one and the command concerns it.
pub type Records<'a> = [Option<&'a Record>];

/// What a look at the texts and the gallery found.
#[derive(Debug, Default)]
pub struct TextCheck {
    /// Numbers and figures that were out of date.
    pub outdated: Vec<String>,
    /// Faults that accepting cannot mend.
    pub faults: Vec<String>,
    /// Stages that the texts are not about, since they read other data.
    pub skipped: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Check,
    Rewrite,
}

/// Compares the numbers in prose, and the gallery, with `records`.
pub fn texts(study: &Study, records: &Records, mode: Mode) -> Result<TextCheck> {
    let config = &study.config;
    let (mut findings, mut records) = (TextCheck::default(), records.to_vec());
    for (stage, record) in config.stages.iter().zip(&mut records) {
        if let Some(other) = study.other_data(stage, &config.prose.data)
            && record.take().is_some()
        {
            findings.skipped.push(format!("{} reads {}", stage.name, other.display()));
        }
    }
    for file in &config.prose.files {
        prose::check(study, file, &records, mode, &mut findings)?;
    }
    gallery::check(study, &records, mode, &mut findings)?;
    Ok(findings)
}
