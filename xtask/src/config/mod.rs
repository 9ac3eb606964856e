//! `pipeline.toml`, checked as a whole before anything runs.

mod command;
mod compared;
mod datasets;
mod edit;
mod entry;
mod keys;
mod layout;
mod limits;
mod one_stage;
mod order;
mod published;
mod source;
mod stage_config;
mod stages;
mod targets;
mod task;
mod values;
mod variants;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read as _;
use std::iter::successors;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use ridgebook_experiments::numbers::Step;
use toml::de::DeTable;

pub use command::{CommandConfig, Invocation};
pub use compared::Compared;
pub use datasets::DatasetConfig;
use entry::{Entry, Fields};
use keys::{Read, Section};
pub use keys::{is_cosmetic, is_recorded};
pub use layout::COMMAND_LOG;
use layout::Layout;
pub use published::{Claim, GalleryFigure, Prose};
pub use source::Source;
use source::{ConfigError, Problems};
pub use stage_config::StageConfig;
pub use task::Task;
pub use variants::Variant;

use crate::names;

pub const DEFAULT_MEMORY: u64 = 4 << 30;

/// The settings that differ from their defaults. Equal values, such as `1` and `1.0`, are spelt alike.
pub type Settings = BTreeMap<String, String>;

#[derive(Debug, Clone)]
pub struct Config {
    pub source: Source,
    pub title: Option<String>,
    pub options: Options,
    pub datasets: BTreeMap<String, DatasetConfig>,
    /// In the order written.
    pub stages: Vec<StageConfig>,
    pub claims: Vec<Claim>,
    pub prose: Prose,
    /// The positions of all stages, each after those that it needs.
    order: Vec<usize>,
}

/// The top-level keys.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub seed: u64,
    pub figures: bool,
    pub diagnostics: bool,
    pub memory: u64,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let mut text = String::new();
        File::open(path)
            .and_then(|file| file.take(limits::CONFIG_BYTES + 1).read_to_string(&mut text))
            .with_context(|| format!("could not read the config {file}"))?;
        let limit = ByteSize(limits::CONFIG_BYTES);
        ensure!(text.len() as u64 <= limit.0, "{file} is too large for a config: over {limit}");
        Self::parse(&Source { file, text })
    }

    pub fn parse(source: &Source) -> Result<Self> {
        let (document, errors) = DeTable::parse_recoverable(&source.text);
        let syntax = |error: &toml::de::Error| {
            ConfigError::new(&error.span().unwrap_or_default(), error.message())
        };
        let mut problems = Problems(errors.iter().map(syntax).collect());
        // The parser's later complaints about a line follow from its first.
        problems.0.dedup_by_key(|problem| source.line_of(&problem.at));
        if problems.0.is_empty() {
            let top = Fields::new(
                entry::entries(document.get_ref()),
                &(0..0),
                &Section::Top.names(),
                &mut problems,
            );
            let config = Self::from_fields(source, &top, &mut problems);
            if problems.0.is_empty() {
                return Ok(config);
            }
        }
        Err(source.error(problems.0))
    }

    fn from_fields(source: &Source, top: &Fields, problems: &mut Problems) -> Self {
        let mut options =
            Options { seed: 0, figures: true, diagnostics: true, memory: DEFAULT_MEMORY };
        let mut shared = Settings::new();
        for (key, entry) in Section::Top.written(top) {
            let Read::Option(set) = key.read else { continue };
            let before = options;
            problems.keep(set(&mut options, entry));
            if options != before {
                shared.insert(entry.key.to_owned(), entry.canonical());
            }
        }
        let stage_tables = named_tables(top, "stages", problems);
        let is_command = |table: &Entry| table.value.get("run").is_some();
        let needs_data = stage_tables.is_empty() || !stage_tables.iter().all(is_command);
        let tables = match needs_data || top.place.has("datasets") {
            true => named_tables(top, "datasets", problems),
            false => Vec::new(),
        };
        let read_dataset =
            |table: &Entry| Some((table.key.to_owned(), DatasetConfig::read(table, problems)?));
        let datasets = tables.iter().filter_map(read_dataset).collect();
        let (tables, layout) = (stage_tables, Layout::new(Path::new(&source.file)));
        let reader = stages::Reader {
            tables: &tables,
            datasets: &datasets,
            shared: &shared,
            layout: &layout,
        };
        let stages = reader.read(problems);

        let names: Vec<_> = tables.iter().map(|table| table.key).collect();
        let claims = top.get("claims").map(Entry::items).unwrap_or_default();
        let claims = claims.iter().filter_map(|table| published::claims(table, &names, problems));
        let claims = claims.flatten().collect();
        let prose = top.get("prose").and_then(|table| published::prose(table, &names, problems));
        let title =
            top.get("title").and_then(|entry| problems.keep(entry.text())).map(str::to_owned);
        let mut config = Self {
            source: source.clone(),
            title,
            options,
            datasets,
            stages,
            claims,
            prose: prose.unwrap_or_default(),
            order: Vec::new(),
        };
        // A stage with a fault is missing, which would shift the positions of the others.
        if problems.0.is_empty() {
            config.link(&layout, problems);
        }
        config
    }

    /// The stage at `index`, then the one that it builds on, and so on.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        lineage(index, |index| self.stages[index].parent)
    }

    /// The stages that this one takes something from: those that it needs, and their ancestors.
    pub fn upstream(&self, stage: &StageConfig) -> BTreeSet<usize> {
        stage.needs().into_iter().flat_map(|index| self.lineage(index)).collect()
    }

    /// The positions of all stages, each after those that it builds on.
    pub fn parents_first(&self) -> &[usize] {
        &self.order
    }

    /// The `chosen` stages and all that they build on, parents first.
    pub fn with_ancestors(&self, chosen: &[usize]) -> Vec<usize> {
        let mut needed: BTreeSet<_> = chosen.iter().copied().collect();
        for &index in self.order.iter().rev() {
            if needed.contains(&index) {
                needed.extend(self.stages[index].needs());
            }
        }
        self.order.iter().copied().filter(|index| needed.contains(index)).collect()
    }

    pub fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.stages.iter().map(|stage| stage.name.as_str())
    }

    pub fn stage_named(&self, name: &str) -> Result<usize> {
        self.stage_names().position(|other| other == name).with_context(|| {
            format!(
                "{} has no stage `{name}`; {}",
                self.source.file,
                names::suggest(name, self.stage_names())
            )
        })
    }

    /// A stage's variants, or the fits that it compares.
    pub fn fits_of<'a>(&'a self, stage: &'a StageConfig) -> impl Iterator<Item = &'a Variant> {
        let compared =
            stage.compared.iter().map(|fit| &self.stages[fit.stage].variants[fit.variant]);
        stage.variants.iter().chain(compared)
    }

    /// The data set of each of those.
    pub fn datasets_of<'a>(
        &'a self,
        stage: &'a StageConfig,
    ) -> impl Iterator<Item = &'a DatasetConfig> {
        self.fits_of(stage).map(|variant| &self.datasets[&variant.dataset])
    }
}

fn lineage(index: usize, parent: impl Fn(usize) -> Option<usize>) -> impl Iterator<Item = usize> {
    successors(Some(index), move |&index| parent(index))
}

/// The tables `[key.NAME]`. Their names become file names, so each must be safe as one anywhere.
fn named_tables<'a>(top: &Fields<'a>, key: &str, problems: &mut Problems) -> Vec<Entry<'a>> {
    let entry = top.require(key, &format!("a study needs a `[{key}.NAME]` table"));
    let Some(mut tables) = problems.keep(entry.and_then(Entry::entries)) else { return Vec::new() };
    if !(1..=limits::TABLES).contains(&tables.len()) {
        problems.add(
            top.place.of(key),
            format!("a study has from 1 to {} `[{key}.NAME]` tables", limits::TABLES),
        );
        tables.clear();
    }
    if let Some(loose) = tables.iter().find(|table| !table.value.is_table()) {
        problems.add(
            &loose.key_at,
            format!("`{}` must stand in a named table, such as `[{key}.main]`", loose.key),
        );
        tables.retain(|table| table.value.is_table());
    }
    let mut seen = BTreeMap::new();
    for Entry { key: name, key_at, .. } in &tables {
        if !Step::is_plain(name) || name.starts_with('-') || name.len() > limits::NAME_BYTES {
            let most = limits::NAME_BYTES;
            problems.add(
                key_at,
                format!("{name:?} cannot be a name: use up to {most} letters, digits, `_` and `-`"),
            );
        } else if names::is_device(name) {
            problems.add(
                key_at,
                format!("`{name}` cannot be a name: Windows keeps it for a device; rename it"),
            );
        } else if let Some(twin) = seen.insert(name.to_uppercase().to_lowercase(), name) {
            problems.add(
                key_at,
                format!("`{name}` and `{twin}` are one name to some file systems; rename one"),
            );
        }
    }
    tables
}

/// Where a key belongs that is valid elsewhere in the config.
fn misplaced(key: &str, here: &[&str]) -> Option<String> {
    let homes = [
        (Section::Dataset.names(), "it belongs in a `[datasets.NAME]` table"),
        (Section::Stage.names(), "it belongs in a `[stages.NAME]` table"),
        (Section::Top.names(), "it belongs at the top of the file, above the first table"),
    ];
    let is_slip = here.iter().any(|known| strsim::levenshtein(key, known) == 1);
    let home = homes.iter().find(|(keys, _)| keys.contains(&key) && !is_slip);
    home.map(|(_, advice)| (*advice).to_owned())
}
