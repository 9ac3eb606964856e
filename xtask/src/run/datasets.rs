//! Data sets, each loaded once and kept for as long as a planned stage needs it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Error, Result, ensure};
use ridgebook_data::{Dataset, DatasetSpec, TestSet};
use ridgebook_experiments::PROGRAM_BYTES;

use crate::cache::Cache;
use crate::config::{DatasetConfig, Variant};
use crate::results::RowDigests;
use crate::snapshot::row_digests;
use crate::storage::digest_of_file;
use crate::study::Study;

pub struct Loaded {
    pub data: Dataset,
    pub rows: RowDigests,
}

impl Loaded {
    fn test_lines(&self) -> &[u64] {
        self.data.test.as_ref().map_or(&[], |test| &test.lines)
    }
}

pub struct Datasets<'a> {
    study: &'a Study,
    cache: Option<&'a Cache<'a>>,
    slots: BTreeMap<&'a str, Mutex<Slot>>,
    are_large: bool,
}

#[derive(Default)]
struct Slot {
    users: usize,
    loaded: Option<Result<Arc<Loaded>, String>>,
    is_split_written: bool,
}

impl<'a> Datasets<'a> {
    pub fn new(study: &'a Study, planned: &[usize], cache: Option<&'a Cache<'a>>) -> Self {
        let slots =
            study.config.datasets.keys().map(|name| (name.as_str(), Mutex::default())).collect();
        // Loading takes a few times the size of a text file, and more for a compressed one.
        let files = study.config.datasets.values().flat_map(DatasetConfig::files);
        let size =
            |(_, path)| study.folder.join::<&Path>(path).metadata().map_or(0, |file| file.len());
        let are_large = 64 * files.map(size).sum::<u64>() > study.config.options.memory;
        let datasets = Self { study, cache, slots, are_large };
        for variant in planned.iter().flat_map(|&index| &study.config.stages[index].variants) {
            datasets.slot(&variant.dataset).users += 1;
        }
        datasets
    }

    /// Whether the data may take a good part of the budget. Stages must then run one at a time, and
    /// only the running stage's data is kept.
    pub fn are_large(&self) -> bool {
        self.are_large
    }

    /// Each variant's data. Data sets that draw one share of one file get the same test rows.
    pub fn of_variants(&self, variants: &[Variant]) -> Result<Vec<Arc<Loaded>>> {
        let is_idle = |name: &&&str| {
            self.are_large && variants.iter().all(|variant| variant.dataset != **name)
        };
        self.slots.keys().filter(is_idle).for_each(|name| self.slot(name).loaded = None);
        let by_dataset = || variants.chunk_by(|a, b| a.dataset == b.dataset);
        let own = |kernels: &[Variant]| {
            let name = &kernels[0].dataset;
            Ok((&self.study.config.datasets[name], self.get(name)?))
        };
        let all: Vec<_> = by_dataset().map(own).collect::<Result<_>>()?;
        let shared = |(dataset, loaded): &(&DatasetConfig, Arc<Loaded>)| {
            // Fewer features can make more rows replicates. The split that keeps those whole suits all.
            let rivals = all.iter().filter(|(other, _)| split_alike(&dataset.spec, &other.spec));
            match rivals.map(|(_, other)| other).min_by_key(|other| other.data.train.group_count())
            {
                Some(leader) if leader.test_lines() != loaded.test_lines() => {
                    let test = TestSet::Lines(leader.test_lines().to_vec());
                    self.load(dataset, &DatasetSpec { test, ..dataset.spec.clone() })
                }
                _ => Ok(loaded.clone()),
            }
        };
        let mut loaded = Vec::new();
        for (own, kernels) in all.iter().zip(by_dataset()) {
            let (name, shared) = (&kernels[0].dataset, shared(own)?);
            self.write_split(name, if self.is_used_alone(name) { &own.1 } else { &shared })?;
            loaded.extend(std::iter::repeat_n(shared, kernels.len()));
        }
        Ok(loaded)
    }

    /// Whether some stage has no other data set, and so tests on this one's own split.
    fn is_used_alone(&self, name: &str) -> bool {
        let mut stages = self.study.config.stages.iter();
        stages.any(|stage| stage.variants.iter().all(|variant| variant.dataset == name))
    }

    fn write_split(&self, name: &str, loaded: &Loaded) -> Result<()> {
        let mut slot = self.slot(name);
        if let Some(cache) = self.cache.filter(|_| !slot.is_split_written) {
            // Room for the longest rows, so that the table is never copied as it grows.
            let rows = loaded.data.train.len() + loaded.test_lines().len();
            let mut table = Vec::with_capacity(17 * (rows + 1));
            loaded.data.write_split(&mut table)?;
            // No stage's name holds a dot, so none owns this set.
            let owner = format!("{name}.split");
            cache.output_set(&owner).replace(&[(format!("{owner}.csv"), table)])?;
            slot.is_split_written = true;
        }
        Ok(())
    }

    fn get(&self, name: &str) -> Result<Arc<Loaded>> {
        let dataset = &self.study.config.datasets[name];
        let load = || self.load(dataset, &dataset.spec).map_err(|error| format!("{error:#}"));
        self.slot(name).loaded.get_or_insert_with(load).clone().map_err(Error::msg)
    }

    pub fn release(&self, name: &str) {
        let mut slot = self.slot(name);
        slot.users -= 1;
        if slot.users == 0 {
            slot.loaded = None;
        }
    }

    fn slot(&self, name: &str) -> MutexGuard<'_, Slot> {
        self.slots[name].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn load(&self, dataset: &DatasetConfig, spec: &DatasetSpec) -> Result<Arc<Loaded>> {
        let Study { config, folder, .. } = self.study;
        let hashed: Vec<_> = (self.cache.iter())
            .flat_map(|cache| dataset.files().map(|(_, path)| (path, cache.data_digest(path))))
            .collect();
        let data = Dataset::load(spec, folder, config.options.seed, config.options.memory.saturating_sub(PROGRAM_BYTES))
            .map_err(|error| match error.config_key() {
                Some("test") => config.source.error_at(
                    dataset.place.of("test"),
                    format!("{error} To test on a share of `path` instead, write `test_fraction = 0.2` here."),
                ),
                Some(key) => config.source.error_at(dataset.place.of(key), error.to_string()),
                None => Error::from(error),
            })?;
        // Results filed under the hash of other contents would later pass for current.
        for (path, before) in hashed {
            let unchanged = digest_of_file(&folder.join(path)).ok().as_ref() == before;
            ensure!(unchanged, "{} changed while the study ran; run it again", path.display());
        }
        Ok(Arc::new(Loaded { rows: row_digests(&data), data }))
    }
}

fn split_alike(a: &DatasetSpec, b: &DatasetSpec) -> bool {
    matches!(a.test, TestSet::Fraction(_))
        && (&a.path, &a.read.sheet, &a.targets, &a.test)
            == (&b.path, &b.read.sheet, &b.targets, &b.test)
}
