//! Data sets, each loaded once and kept for as long as a planned stage needs it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Error, Result, ensure};
use ridgebook_data::{Dataset, DatasetSpec, Fold, Rows, TestSet};
use ridgebook_experiments::PROGRAM_BYTES;

use crate::cache::Cache;
use crate::config::{DatasetConfig, StageConfig, Variant};
use crate::results::RowDigests;
use crate::snapshot::row_digests;
use crate::storage::digest_of_file;
use crate::study::Study;

pub struct Loaded {
    pub data: Dataset,
    pub rows: RowDigests,
}

/// How a data set splits by itself.
struct OwnSplit {
    groups: usize,
    /// What gives another data set on the same file this split.
    shared: TestSet,
}

/// A value that is made once, however many jobs ask for it.
type Once<T> = OnceLock<Result<T, String>>;

/// A data set's name, and that of the one whose split it has.
type Key = (String, String);

pub struct Datasets<'a> {
    study: &'a Study,
    cache: Option<&'a Cache<'a>>,
    slots: BTreeMap<&'a str, Slot>,
    loaded: Mutex<BTreeMap<Key, Arc<Once<Arc<Loaded>>>>>,
    are_large: bool,
}

#[derive(Default)]
struct Slot {
    users: AtomicUsize,
    split: Once<OwnSplit>,
    split_written: Once<()>,
    extent: OnceLock<Option<(u64, u64)>>,
}

impl<'a> Datasets<'a> {
    pub fn new(study: &'a Study, planned: &[usize], cache: Option<&'a Cache<'a>>) -> Self {
        let slots: BTreeMap<_, _> =
            study.config.datasets.keys().map(|name| (name.as_str(), Slot::default())).collect();
        // Loading takes a few times the size of a text file, and more for a compressed one.
        let files = study.config.datasets.values().flat_map(DatasetConfig::files);
        let size =
            |(_, path)| study.folder.join::<&Path>(path).metadata().map_or(0, |file| file.len());
        let are_large = 64 * files.map(size).sum::<u64>() > study.config.options.memory;
        for name in planned.iter().flat_map(|&index| used_by(&study.config.stages[index])) {
            slots[name.as_str()].users.fetch_add(1, Relaxed);
        }
        Self { study, cache, slots, loaded: Mutex::default(), are_large }
    }

    /// Whether the data may take a good part of the budget. Jobs must then run one at a time, and
    /// only the running job's data is kept.
    pub fn are_large(&self) -> bool {
        self.are_large
    }

    /// A variant's data. Data sets that are drawn alike from one file get the same split.
    pub fn of(&self, variant: &Variant) -> Result<Arc<Loaded>> {
        let name = &variant.dataset;
        if variant.split_with.len() < 2 {
            return self.get(name, name);
        }
        let splits = variant.split_with.iter().map(|other| Ok((other, self.own_split(other)?)));
        // Fewer features can make more rows replicates. The split that keeps those whole suits all.
        let splits: Vec<_> = splits.collect::<Result<_>>()?;
        match splits.into_iter().min_by_key(|(_, split)| split.groups) {
            Some((leader, split)) if split.shared != self.own_split(name)?.shared => {
                self.get(name, leader)
            }
            _ => self.get(name, name),
        }
    }

    /// Like [`of`](Self::of), and writes `NAME.split.csv`.
    pub fn with_split_written(&self, variant: &Variant) -> Result<Arc<Loaded>> {
        self.write_split(variant)?;
        self.of(variant)
    }

    /// Writes `NAME.split.csv` for a command to read.
    pub fn write_own_split(&self, name: &str) -> Result<()> {
        self.write_split(&Variant::on(name))
    }

    fn write_split(&self, variant: &Variant) -> Result<()> {
        let name = &variant.dataset;
        let write = || {
            let Some(cache) = self.cache else { return Ok(()) };
            // The data set's own split is the one to write, if any stage uses that.
            let is_used_alone = self.study.config.stages.iter().any(|stage| {
                stage.variants.iter().any(|other| other.split_with == [name.as_str()])
                    || stage.command.iter().any(|command| command.splits.contains_key(name))
            });
            let data = &if is_used_alone { self.get(name, name) } else { self.of(variant) }?.data;
            // Room for the longest rows, so that the table is never copied as it grows.
            let rows = data.train.len() + data.test.as_ref().map_or(0, Rows::len);
            let mut table = Vec::with_capacity(17 * (rows + 1));
            data.write_split(&mut table)?;
            // No stage's name holds a dot, so none owns this set.
            let owner = format!("{name}.split");
            cache.output_set(&owner).replace(&[(format!("{owner}.csv"), table)])
        };
        once(&self.slots[name.as_str()].split_written, write).copied()
    }

    /// A data set's training rows and its bytes, unless it cannot be read. Its data is not kept.
    pub fn extent(&self, name: &str) -> Option<(u64, u64)> {
        *self.slots[name].extent.get_or_init(|| {
            let dataset = &self.study.config.datasets[name];
            let data = &self.load(dataset, &dataset.spec).ok()?.data;
            Some((data.train.len() as u64, data.bytes()))
        })
    }

    /// A variant's folds. Only those of the user's own column take reading the data.
    pub fn folds_of(&self, variant: &Variant) -> Result<Vec<Fold>> {
        Ok(match self.study.config.datasets[&variant.dataset].spec.test {
            TestSet::Folds { folds, repeats } => Fold::all(folds, repeats),
            TestSet::Column(_) => {
                self.of(variant)?.data.folds.iter().flat_map(|folds| folds.plan.all()).collect()
            }
            _ => Vec::new(),
        })
    }

    /// Frees the data that no later stage needs. Call it for each planned stage, run or not.
    pub fn release(&self, stage: &StageConfig) {
        for dataset in used_by(stage) {
            if self.slots[dataset.as_str()].users.fetch_sub(1, Relaxed) == 1 {
                self.loaded().retain(|(name, _), _| name != dataset);
            }
        }
    }

    fn own_split(&self, name: &str) -> Result<&OwnSplit> {
        once(&self.slots[name].split, || {
            let Dataset { train, test, folds, .. } = &self.get(name, name)?.data;
            let shared = match folds {
                Some(folds) => TestSet::SharedFolds(folds.plan.clone()),
                None => TestSet::Lines(test.iter().flat_map(|test| test.lines.clone()).collect()),
            };
            Ok(OwnSplit { groups: train.group_count(), shared })
        })
    }

    /// The data set `name`, split as `leader` is.
    fn get(&self, name: &str, leader: &str) -> Result<Arc<Loaded>> {
        let (key, dataset) =
            ((name.to_owned(), leader.to_owned()), &self.study.config.datasets[name]);
        let mut loaded = self.loaded();
        if self.are_large {
            crate::allocator::return_memory_promptly();
            loaded.retain(|other, _| *other == key);
        }
        let slot = Arc::clone(loaded.entry(key).or_default());
        drop(loaded);
        let load = || {
            let mut spec = dataset.spec.clone();
            if leader != name {
                spec.test = self.own_split(leader)?.shared.clone();
            }
            self.load(dataset, &spec)
        };
        once(&slot, load).cloned()
    }

    fn loaded(&self) -> MutexGuard<'_, BTreeMap<Key, Arc<Once<Arc<Loaded>>>>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn load(&self, dataset: &DatasetConfig, spec: &DatasetSpec) -> Result<Arc<Loaded>> {
        let Study { config, folder, .. } = self.study;
        let hashed: Vec<_> = (self.cache.iter())
            .flat_map(|cache| dataset.files().map(|(_, path)| (path, cache.data_digest(path))))
            .collect();
        let share = if spec.is_series() { "test_last" } else { "test_fraction" };
        let data = Dataset::load(
            spec,
            folder,
            config.options.seed,
            config.options.memory.saturating_sub(PROGRAM_BYTES),
        )
        .map_err(|error| match error.config_key() {
            Some("test") => config.source.error_at(
                dataset.place.of("test"),
                format!(
                    "{error} To test on a share of `path` instead, write `{share} = 0.2` here."
                ),
            ),
            Some(key) => config.source.error_at(dataset.place.of(key), error.to_string()),
            None => Error::from(error),
        })?;
        // Results filed under the hash of other contents would later pass for current.
        for (path, before) in hashed {
            let unchanged = digest_of_file(&folder.join(path)).ok() == before;
            ensure!(unchanged, "{} changed while the study ran; run it again", path.display());
        }
        Ok(Arc::new(Loaded { rows: row_digests(&data), data }))
    }
}

/// The data set of each of a stage's variants, and those whose splits it reads.
fn used_by(stage: &StageConfig) -> impl Iterator<Item = &String> {
    let splits = stage.command.iter().flat_map(|command| command.splits.keys());
    stage.variants.iter().map(|variant| &variant.dataset).chain(splits)
}

fn once<T>(value: &Once<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let made = value.get_or_init(|| make().map_err(|error| format!("{error:#}")));
    made.as_ref().map_err(|error| Error::msg(error.clone()))
}
