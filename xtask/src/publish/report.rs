//! `report.html`, `results.tex` and `results.csv`, put together from what each stage left in `out/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use ridgebook_render::{Figure, Provenance, Report, ReportStage};

use super::{claims, latex, overview};
use crate::cache::{Cache, State, in_words};
use crate::job::Job;
use crate::results::{SHOWN_STAGES, is_large};
use crate::run::{ReportPart, parts_file};
use crate::snapshot::{Standing, Store};
use crate::storage::{Digest, atomic, digest};
use crate::study::{DEFAULT_CONFIG, Study};

const REPORT: &str = "report.html";
const MACROS: &str = "results.tex";
const OVERVIEW: &str = "results.csv";
pub const FILES: [&str; 3] = [REPORT, MACROS, OVERVIEW];

/// A hash of all that goes into the files, and a hash of each.
type Receipt = (Digest, BTreeMap<String, Digest>);

/// Writes the files unless they are current, and gives the report's path.
///
/// `known_to_match` says, by position, which stages the caller has already found to match their
/// snapshots. Only the others are compared here.
pub fn write(
    study: &Study,
    cache: &Cache,
    states: &[&State],
    known_to_match: impl Fn(usize) -> bool,
) -> Result<PathBuf> {
    let records: Vec<_> = states.iter().map(|state| state.current()).collect();
    let claims: Vec<_> = claims::check(study, &records).into_iter().map(|(_, row)| row).collect();
    let differs = |(index, name): (usize, &str)| {
        records[index].filter(|_| !known_to_match(index)).is_some_and(|record| {
            !matches!(Store(&study.snapshots).compare(name, &record.snapshot()), Standing::Matches)
        })
    };
    let unaccepted: Vec<bool> = study.config.stage_names().enumerate().map(differs).collect();
    let (title, provenance) = (title(study), provenance(study, cache));
    let stages: Vec<_> = (study.config.stage_names().zip(states))
        .map(|(name, state)| {
            (name, &state.reasons, state.record.as_ref().map(|record| &record.outputs))
        })
        .collect();
    let key = digest(
        format!(
            "{:?}",
            (cache.program.digest()?, &title, &provenance, &claims, stages, &unaccepted)
        )
        .as_bytes(),
    );

    let receipt_file = cache.file(REPORT, "receipt");
    let receipt =
        fs::read(&receipt_file).ok().and_then(|json| serde_json::from_slice::<Receipt>(&json).ok());
    let is_current = receipt.is_some_and(|(old_key, files)| {
        old_key == key
            && files.iter().all(|(name, digest)| cache.check_output(name, digest).is_none())
    });
    if !is_current {
        let is_large = is_large(records.iter().flatten().map(|record| &record.results));
        let stages =
            (states.iter().zip(unaccepted).enumerate()).flat_map(|(index, (state, unaccepted))| {
                sections(study, index, state, unaccepted, is_large)
            });
        let page = ridgebook_render::report(&Report {
            title,
            stages: stages.collect(),
            claims,
            provenance,
        });
        let files = [
            (REPORT, page.into_bytes()),
            (MACROS, latex::macros(study, &records).into_bytes()),
            (OVERVIEW, overview::table(study, &records)?),
        ]
        .map(|(name, bytes)| (name.to_owned(), bytes));
        cache.output_set(REPORT).replace(&files)?;
        let receipt: Receipt =
            (key, files.into_iter().map(|(name, bytes)| (name, digest(&bytes))).collect());
        atomic::write(&receipt_file, &serde_json::to_vec(&receipt)?)?;
    }
    Ok(study.out.join(REPORT))
}

/// A stale stage shows what is left of its last run. In a study that `is_large`, variants get no
/// sections, and the later stages only their headlines.
fn sections(
    study: &Study,
    index: usize,
    state: &State,
    unaccepted: bool,
    is_large: bool,
) -> Vec<ReportStage> {
    let stage = &study.config.stages[index];
    let (file, stage) = (study.out.join(parts_file(Job::of_stage(stage))), stage.name.as_str());
    let stored = state.record.as_ref().and_then(|_| fs::read(file).ok());
    let parts = stored.and_then(|json| serde_json::from_slice(&json).ok());
    let mut parts: Vec<ReportPart> = parts
        .unwrap_or_else(|| vec![ReportPart { name: stage.to_owned(), ..ReportPart::default() }]);
    if is_large {
        parts.truncate(1);
    }
    if is_large && index >= SHOWN_STAGES {
        parts = parts
            .into_iter()
            .map(|ReportPart { name, section, .. }| ReportPart {
                name,
                section: section.abridged(),
                ..ReportPart::default()
            })
            .collect();
    }
    let figure = |file: String| {
        Some(Figure { bytes: fs::read(study.out.join(stage).join(&file)).ok()?, file })
    };
    let section = |part: ReportPart| ReportStage {
        name: part.name,
        section: part.section,
        figures: part.figures.into_iter().filter_map(figure).collect(),
        data: part.read,
        stale: (!state.reasons.is_empty()).then(|| in_words(&state.reasons)),
        unaccepted,
    };
    parts.into_iter().map(section).collect()
}

fn title(study: &Study) -> String {
    let path = &study.config_path;
    let name = path.file_stem().filter(|_| !path.ends_with(DEFAULT_CONFIG));
    let subject = name.map(|name| format!(": {}", name.display())).unwrap_or_default();
    study.config.title.clone().unwrap_or_else(|| format!("A kernel ridge study{subject}"))
}

fn provenance(study: &Study, cache: &Cache) -> Provenance {
    let files: BTreeMap<_, _> =
        study.config.stages.iter().flat_map(|stage| cache.inputs(stage).files).collect();
    Provenance {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        seed: study.config.options.seed,
        data: files
            .into_iter()
            .map(|(path, digest)| (path, digest.unwrap_or_else(|| "unreadable".to_owned())))
            .collect(),
    }
}
