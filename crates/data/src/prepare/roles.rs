//! Which column of the data file plays which part.

use std::collections::HashMap;
use std::ffi::OsStr;

use crate::error::{DataError, Result, quoted};
use crate::file::TableFile;
use crate::spec::{ColumnType, DatasetSpec, FeatureChoice, Grouping, TestSet};

/// The config's names as positions in the file.
pub(crate) struct Roles {
    pub targets: Vec<usize>,
    /// Those that may be features, in the order of `features` or else of the file.
    pub candidates: Vec<usize>,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    pub id: Option<usize>,
    pub split: Option<usize>,
    pub time: Option<usize>,
    pub types: HashMap<usize, ColumnType>,
}

impl Roles {
    /// The names by which the header is recognised.
    pub fn sought(spec: &DatasetSpec) -> Vec<&str> {
        let listed = match &spec.features {
            FeatureChoice::All => &[],
            FeatureChoice::Only(names) | FeatureChoice::Ignore(names) => names.as_slice(),
        };
        let names = spec.targets.iter().chain(listed).chain(&spec.weight).chain(&spec.time);
        let names = names.chain(spec.types.keys()).chain(spec.labels.keys()).chain(&spec.id);
        let names =
            names.chain(spec.read.na.by_column.keys()).chain(spec.read.keep.by_column.keys());
        names.map(String::as_str).chain(group_column(spec)).chain(split_column(spec)).collect()
    }

    pub fn resolve(spec: &DatasetSpec, file: &TableFile) -> Result<Self> {
        // A test workbook may be the one with the sheet.
        let is_workbook = |end: &OsStr| {
            ["xlsx", "xlsm", "xls", "ods"].iter().any(|e| end.eq_ignore_ascii_case(e))
        };
        if let Some(error) = &file.missing_sheet
            && !matches!(&spec.test, TestSet::File(path) if path.extension().is_some_and(is_workbook))
        {
            return Err(error.clone());
        }
        let find = |name: &str, key| file.position(name).map_err(|error| error.for_key(key));
        let mut taken = HashMap::new();
        let mut claim = |name: &str, key: &'static str| {
            let position = find(name, key)?;
            let problem = match taken.insert(position, key) {
                None => return Ok(position),
                Some(first) if first == key => format!("`{key}` names {} twice", quoted(name)),
                Some(first) => format!("both `{first}` and `{key}` name {}", quoted(name)),
            };
            Err(DataError::new(problem, "Give each column one role").for_key(key))
        };
        let targets =
            spec.targets.iter().map(|name| claim(name, "target")).collect::<Result<Vec<_>>>()?;
        if targets.is_empty() {
            let error = DataError::new("`target` is empty", "Name the column to predict");
            return Err(error.for_key("target"));
        }
        let weight = spec.weight.as_ref().map(|name| claim(name, "weight")).transpose()?;
        let group = group_column(spec).map(|name| claim(name, "group")).transpose()?;
        let id = spec.id.as_ref().map(|name| claim(name, "id")).transpose()?;
        let split = split_column(spec).map(|name| claim(name, "split")).transpose()?;
        let mut candidates = Vec::new();
        match &spec.features {
            FeatureChoice::Only(names) => {
                candidates =
                    names.iter().map(|name| claim(name, "features")).collect::<Result<_>>()?;
            }
            FeatureChoice::Ignore(names) => {
                for name in names {
                    // These are no features anyway, so ignoring them is harmless.
                    if ![weight, group, id, split].contains(&Some(find(name, "ignore")?)) {
                        claim(name, "ignore")?;
                    }
                }
            }
            FeatureChoice::All => {}
        }
        if !matches!(spec.features, FeatureChoice::Only(_)) {
            candidates = (0..file.names.len()).filter(|at| !taken.contains_key(at)).collect();
        }
        let used = targets.iter().chain(&candidates).copied();
        used.chain([weight, group, id, split].into_iter().flatten())
            .try_for_each(|position| file.check_type(position))?;
        spec.labels.keys().try_for_each(|name| find(name, "labels").map(drop))?;
        for (key, list) in [("na", &spec.read.na), ("keep", &spec.read.keep)] {
            list.by_column.keys().try_for_each(|name| find(name, key).map(drop))?;
        }
        let types = spec.types.iter().map(|(name, &kind)| Ok((find(name, "types")?, kind)));
        Ok(Self {
            targets,
            candidates,
            weight,
            group,
            id,
            split,
            time: spec.time.as_ref().map(|name| find(name, "time")).transpose()?,
            types: types.collect::<Result<_>>()?,
        })
    }
}

fn split_column(spec: &DatasetSpec) -> Option<&str> {
    match &spec.test {
        TestSet::Column(name) => Some(name),
        _ => None,
    }
}

pub(crate) fn group_column(spec: &DatasetSpec) -> Option<&str> {
    match &spec.group {
        Grouping::Column(name) => Some(name),
        Grouping::Auto | Grouping::Off => None,
    }
}
