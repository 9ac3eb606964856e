//! `[[claims]]` and `[prose]`: numbers and figures that stand in texts.

use std::path::PathBuf;

use super::entry::{Checked, Entry};
use super::keys::Section;
use super::source::{Place, Problems};
use crate::names;
use crate::publish::Printed;
use crate::storage::stays_inside;

/// One published number.
#[derive(Debug, Clone)]
pub struct Claim {
    pub source: String,
    /// The data files that it is about; empty for any.
    pub data: Vec<PathBuf>,
    pub stage: usize,
    /// The number's name within its stage.
    pub name: String,
    pub published: String,
    pub differs: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Prose {
    pub files: Vec<PathBuf>,
    /// The data files that the texts are about; empty for any.
    pub data: Vec<PathBuf>,
    pub gallery: Option<PathBuf>,
    pub figures: Vec<GalleryFigure>,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub struct GalleryFigure {
    pub stage: usize,
    /// Its name under `out/` and under the gallery: `sweep/knob.gif`.
    pub file: String,
}

pub(super) fn claims(
    table: &Entry,
    stages: &[&str],
    problems: &mut Problems,
) -> Option<Vec<Claim>> {
    let fields = table.fields(&Section::Claims.names(), problems)?;
    let source = fields.require("source", "the text that states the numbers");
    let source = problems.keep(source.and_then(Entry::text));
    let data = fields.get("data").and_then(|entry| problems.keep(paths(entry)));
    let differs = fields.get("differs").and_then(|entry| problems.keep(entry.text()));
    let published = fields
        .require("published", "such as `published = { \"STAGE.selected.lambda\" = \"0.42\" }`");
    let mut values = Vec::new();
    leaves("", problems.keep(published.and_then(Entry::entries))?, &mut values);
    let claim = |(name, entry): (String, Entry)| {
        let (stage, name) = name.split_once('.').unwrap_or((&name, ""));
        let stage = problems.keep(stage_named(
            stage,
            &Entry { at: entry.key_at.clone(), ..entry.clone() },
            stages,
        ));
        let published = problems.keep(published_value(&entry))?.to_owned();
        Some(Claim {
            source: source?.to_owned(),
            data: data.clone().unwrap_or_default(),
            stage: stage?,
            name: name.to_owned(),
            published,
            differs: differs.map(str::to_owned),
        })
    };
    Some(values.into_iter().filter_map(claim).collect())
}

fn published_value<'a>(entry: &Entry<'a>) -> Checked<&'a str> {
    let text = entry
        .text()
        .map_err(|_| entry.expected("in quotes, which keep the digits as published"))?;
    if text.starts_with(|c: char| !c.is_alphabetic()) && text.parse::<Printed>().is_err() {
        return Err(entry.expected("a number such as \"0.42\", \"2e-9\" or \"99.3%\", or a label"));
    }
    Ok(text)
}

/// TOML reads a dotted name without quotes as tables within tables.
fn leaves<'a>(outer: &str, entries: Vec<Entry<'a>>, found: &mut Vec<(String, Entry<'a>)>) {
    for entry in entries {
        let name = names::join(outer, entry.key);
        match entry.entries() {
            Ok(inner) => leaves(&name, inner, found),
            Err(_) => found.push((name, entry)),
        }
    }
}

pub(super) fn prose(table: &Entry, stages: &[&str], problems: &mut Problems) -> Option<Prose> {
    let fields = table.fields(&Section::Prose.names(), problems)?;
    let mut paths_of =
        |key| fields.get(key).and_then(|entry| problems.keep(paths(entry))).unwrap_or_default();
    let (files, data) = (paths_of("files"), paths_of("data"));
    let gallery = fields.get("gallery").and_then(|entry| problems.keep(entry.text()));
    for (key, partner) in [("gallery", "figures"), ("figures", "gallery")] {
        if fields.place.has(key) && !fields.place.has(partner) {
            problems
                .add(fields.place.of(key), format!("`{key}` has no effect without `{partner}`"));
        }
    }
    let figure = |item: &Entry| {
        let file = item.text()?;
        let parts = file.split_once('/').filter(|_| stays_inside(file));
        let (stage, _) = parts.ok_or_else(|| item.expected("files such as \"sweep/knob.gif\""))?;
        Ok(GalleryFigure { stage: stage_named(stage, item, stages)?, file: file.to_owned() })
    };
    let items = fields.get("figures").map(Entry::items).unwrap_or_default();
    let figures = items.iter().filter_map(|item| problems.keep(figure(item))).collect();
    Some(Prose { files, data, gallery: gallery.map(PathBuf::from), figures, place: fields.place })
}

fn paths(entry: &Entry) -> Checked<Vec<PathBuf>> {
    entry.some(usize::MAX, |item| item.text().map(PathBuf::from))
}

fn stage_named(name: &str, entry: &Entry, stages: &[&str]) -> Checked<usize> {
    let unknown = || Entry { key: "stage", ..entry.clone() }.unknown(name, stages.iter().copied());
    stages.iter().position(|stage| *stage == name).ok_or_else(unknown)
}
