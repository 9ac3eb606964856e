//! Copies of figures that are committed beside the texts.
//!
//! An image's bytes differ between machines. So an index notes the numbers and settings that each
//! copy shows, and a copy is replaced only when those change.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Mode, Records, TextCheck};
use crate::cache::Record;
use crate::config::GalleryFigure;
use crate::names;
use crate::snapshot::{Cell, Changes, Store};
use crate::storage::{atomic, digest, read_if_present, remove_if_present, stays_inside};
use crate::study::Study;

const INDEX: &str = "index.txt";
const HEADER: &str =
    "# Written by ridgebook: a hash of the numbers and settings that each figure shows.";

/// The copies and their index.
pub fn files(study: &Study) -> impl Iterator<Item = PathBuf> {
    let prose = &study.config.prose;
    let names = prose.figures.iter().map(|figure| figure.file.as_str()).chain([INDEX]);
    names.filter_map(|name| Some(study.folder.join(prose.gallery.as_ref()?).join(name)))
}

pub fn check(study: &Study, records: &Records, mode: Mode, findings: &mut TextCheck) -> Result<()> {
    let prose = &study.config.prose;
    let Some(gallery) = &prose.gallery else { return Ok(()) };
    let gallery = study.folder.join(gallery);
    let text = read_if_present(&gallery.join(INDEX))?
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if text.as_ref().is_some_and(|text| !text.starts_with(HEADER)) {
        findings.faults.push(format!(
            "{} is not an index that ridgebook wrote; move it",
            gallery.join(INDEX).display()
        ));
        return Ok(());
    }
    let lines =
        text.iter().flat_map(|text| text.lines().skip(1)).filter_map(|line| line.split_once(' '));
    let old: BTreeMap<_, _> = lines.map(|(subject, file)| (file, subject.to_owned())).collect();
    let mut index = old.clone();

    for GalleryFigure { stage, file } in &prose.figures {
        let Some(record) = records[*stage] else { continue };
        let (copy, subject) = (gallery.join(file), subject(study, *stage, record));
        let (shown, noted) = (copy.display().to_string(), index.get(file.as_str()));
        let exists = fs::metadata(&copy).is_ok_and(|copy| copy.len() > 0);
        if !study.config.options.figures {
            if exists && noted.is_some_and(|noted| *noted != subject) {
                findings.faults.push(format!("{shown} is out of date; remove `figures = false`"));
            }
        } else if !record.outputs.contains_key(file) {
            let drawn = record.outputs.keys().map(String::as_str);
            let advice = names::suggest(file, drawn.filter(|name| !name.starts_with('.')));
            findings
                .faults
                .push(format!("the gallery lists {file}, which its stage does not draw; {advice}"));
        } else if !exists || noted != Some(&subject) {
            let figure =
                fs::read(study.out.join(file)).with_context(|| format!("could not read {file}"))?;
            // A run that was killed may have made the copy, and not yet noted it.
            if exists && noted.is_none() && !atomic::holds(&copy, &figure) {
                findings.faults.push(format!("{shown} is not a copy that ridgebook made; move it"));
                continue;
            }
            findings.outdated.push(shown);
            if mode == Mode::Rewrite {
                atomic::write_durably(&copy, &figure)?;
                index.insert(file, subject);
            }
        }
    }
    if mode == Mode::Rewrite {
        for file in
            old.keys().filter(|file| !prose.figures.iter().any(|figure| figure.file == **file))
        {
            if stays_inside(file) {
                remove_if_present(&gallery.join(file))?;
            }
            index.remove(file);
        }
    }
    if index != old {
        let lines: String =
            index.iter().map(|(file, subject)| format!("{subject} {file}\n")).collect();
        atomic::write_durably(&gallery.join(INDEX), format!("{HEADER}\n{lines}").as_bytes())?;
    }
    Ok(())
}

/// A hash of what a stage's figures show, the same on every machine where its snapshot holds.
fn subject(study: &Study, stage: usize, record: &Record) -> String {
    let mut shown = record.snapshot();
    if let Some(Ok(accepted)) = Store(&study.snapshots).read(&study.config.stages[stage].name)
        && Changes::between(&accepted, &shown).is_empty()
    {
        shown.listing = accepted.listing;
    }
    let numbers = shown.listing.entries().into_iter().map(|(name, cell)| match cell {
        // Committed indexes were hashed with this spelling.
        Cell::Zero => format!("{name} 0.0\n"),
        _ => format!("{name} {cell}\n"),
    });
    let labels = record.inputs.settings.iter().filter(|(key, _)| key.ends_with("labels"));
    let settings =
        shown.settings.iter().chain(labels).map(|(key, value)| format!("{key} {value}\n"));
    digest(numbers.chain(settings).collect::<String>().as_bytes())[..12].to_owned()
}
