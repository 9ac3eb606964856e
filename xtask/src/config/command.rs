//! The keys of a `command` stage.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ridgebook_data::TestSet;
use serde::{Deserialize, Serialize};

use super::entry::{Checked, Entry, Fields};
use super::layout::Layout;
use super::source::{ConfigError, Problems};
use super::{DatasetConfig, limits, values};
use crate::terminal::shell_word;

/// A word of a command with one of these endings names an input, listed or not.
const SCRIPTS: &[&str] =
    &["py", "r", "rmd", "qmd", "ipynb", "jl", "m", "sh", "pl", "rb", "js", "awk", "do", "sql"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Invocation {
    /// A line for the system's shell.
    Shell(String),
    /// A program and its arguments.
    Direct(Vec<String>),
}

/// Its paths are relative to the config's folder.
#[derive(Debug, Clone)]
pub struct CommandConfig {
    pub run: Invocation,
    /// Without the splits, and with the files of the data sets that those are of.
    pub inputs: Vec<PathBuf>,
    /// Inputs too, where they exist.
    pub scripts: Vec<PathBuf>,
    /// The split of each data set that it reads, by that one's name.
    pub splits: BTreeMap<String, PathBuf>,
    /// With `numbers` and `predictions`.
    pub outputs: Vec<PathBuf>,
    pub numbers: Option<PathBuf>,
    /// The file, and the data set that it predicts.
    pub predictions: Option<(PathBuf, String)>,
    pub threads: usize,
    pub memory: Option<u64>,
}

impl CommandConfig {
    /// The inputs, and the scripts that the study's `folder` has.
    pub fn read<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.inputs.iter().chain(self.scripts.iter().filter(|script| folder.join(script).is_file()))
    }

    pub(super) fn of_fields(
        fields: &Fields,
        datasets: &BTreeMap<String, DatasetConfig>,
        layout: &Layout,
        problems: &mut Problems,
    ) -> Option<Self> {
        let run = fields.require("run", "the command, such as `run = \"python prep.py\"`");
        let run = problems.keep(run.and_then(invocation));
        let [mut inputs, mut outputs] = ["inputs", "outputs"].map(|key| {
            let items = fields.get(key).map(Entry::items).unwrap_or_default();
            Vec::from_iter(items.iter().filter_map(|item| problems.keep(path(item))))
        });
        let [numbers, predictions] =
            ["numbers", "predictions"].map(|key| problems.keep(path(fields.get(key)?)));
        let threads = fields.get("threads").map(|entry| entry.whole(1..=limits::THREADS));
        let threads = threads.and_then(|threads| problems.keep(threads)).unwrap_or(1);
        let memory = fields.get("memory").and_then(|entry| problems.keep(values::memory(entry)));
        for file in numbers.iter().chain(&predictions) {
            outputs.retain(|other| layout.place(other) != layout.place(file));
            outputs.push(file.clone());
        }

        let mut splits = BTreeMap::new();
        inputs.retain(|input| {
            let name = layout.split_at(input).filter(|name| datasets.contains_key(name));
            name.map(|name| splits.insert(name, input.clone())).is_none()
        });
        let known: Vec<_> = datasets.keys().map(|name| (name.as_str(), name.clone())).collect();
        let dataset = match (fields.get("dataset"), fields.get("predictions")) {
            (Some(entry), _) => Some(problems.keep(entry.choice(&known))?),
            (None, Some(entry)) => {
                Some(problems.keep(predicted(entry, &inputs, &splits, datasets, layout))?)
            }
            (None, None) => None,
        };
        splits.extend(dataset.iter().map(|name| (name.clone(), layout.split(name))));
        let data = splits.keys().flat_map(|name| datasets[name].files());
        for (_, file) in data {
            inputs.extend((!inputs.iter().any(|own| own == file)).then(|| file.to_owned()));
        }
        let predictions = predictions.zip(dataset);
        if let Some((_, name)) = &predictions
            && datasets[name].spec.test == TestSet::None
        {
            let fix = format!("give [datasets.{name}] `cv = {{ folds = 5 }}` or a test set");
            problems
                .add(fields.place.of("predictions"), format!("scores need held-out rows; {fix}"));
        }

        let run = run?;
        let is_listed = |script: &PathBuf| {
            inputs
                .iter()
                .chain(&outputs)
                .any(|own| layout.place(script).starts_with(layout.place(own)))
        };
        let scripts = run.scripts().filter(|script| !is_listed(script)).collect();
        Some(Self { run, inputs, scripts, splits, outputs, numbers, predictions, threads, memory })
    }
}

/// The data set that `predictions` are for, where `dataset` does not say.
fn predicted(
    entry: &Entry,
    inputs: &[PathBuf],
    splits: &BTreeMap<String, PathBuf>,
    datasets: &BTreeMap<String, DatasetConfig>,
    layout: &Layout,
) -> Checked<String> {
    let is_read = |name: &&String| {
        inputs.iter().any(|input| layout.place(input) == layout.place(&datasets[*name].spec.path))
    };
    let candidates: [Vec<_>; 3] = [
        splits.keys().collect(),
        datasets.keys().filter(is_read).collect(),
        datasets.keys().collect(),
    ];
    match candidates.iter().find(|names| !names.is_empty()).map(Vec::as_slice) {
        Some(&[only]) => Ok(only.clone()),
        _ => Err(ConfigError::new(
            &entry.key_at,
            "say which data set these predictions are for, as in `dataset = \"NAME\"`",
        )),
    }
}

fn invocation(entry: &Entry) -> Checked<Invocation> {
    match (entry.value.as_str(), entry.texts()) {
        (Some(line), _) if !line.trim().is_empty() => Ok(Invocation::Shell(line.to_owned())),
        (None, Ok(words)) if !words.is_empty() => Ok(Invocation::Direct(words)),
        _ => Err(entry.expected("a command in quotes, or a list of a program and its arguments")),
    }
}

fn path(entry: &Entry) -> Checked<PathBuf> {
    let text = entry.value.as_str().filter(|text| !text.is_empty());
    text.map(PathBuf::from).ok_or_else(|| entry.expected("a path in quotes"))
}

impl Invocation {
    fn scripts(&self) -> impl Iterator<Item = PathBuf> {
        let words: Vec<&str> = match self {
            Self::Shell(line) => {
                line.split(|c: char| c.is_whitespace() || "'\";&|<()".contains(c)).collect()
            }
            Self::Direct(words) => words.iter().map(String::as_str).collect(),
        };
        let is_script = |word: &&str| {
            let ending = Path::new(word).extension().unwrap_or_default();
            SCRIPTS.iter().any(|known| ending.eq_ignore_ascii_case(known))
        };
        words.into_iter().filter(is_script).map(PathBuf::from)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(line) => f.write_str(line),
            Self::Direct(words) => {
                f.write_str(&Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" "))
            }
        }
    }
}
