//! Which column plays which part.

use std::collections::HashMap;

use super::time_axis;
use crate::error::{DataError, Result, quoted};
use crate::names;
use crate::spec::{ColumnType, DatasetSpec, FeatureChoice, Grouping, TestSet};

/// A column's position, and the type that it must have unless that is left to its values.
pub(super) type Request = (usize, Option<ColumnType>);

/// The config's names as positions among the columns of a file or a frame.
#[derive(Default)]
pub(super) struct Roles {
    pub targets: Vec<usize>,
    /// Those that may be features, in the order of `features` or else of the file.
    pub candidates: Vec<usize>,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    pub id: Option<usize>,
    pub split: Option<usize>,
    /// The column that `time` names.
    pub time: Option<usize>,
    pub types: HashMap<usize, ColumnType>,
    pub labels: HashMap<usize, String>,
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

    pub fn resolve(spec: &DatasetSpec, names: &[String]) -> Result<Self> {
        let find = |name: &str, key| {
            names::find(names, name)
                .ok_or_else(|| names::unknown("column", names, name).for_key(key))
        };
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
            candidates = (0..names.len()).filter(|at| !taken.contains_key(at)).collect();
        }
        let labels =
            spec.labels.iter().map(|(name, text)| Ok((find(name, "labels")?, text.clone())));
        let labels = labels.collect::<Result<_>>()?;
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
            labels,
        })
    }

    /// The columns that have a role, in the order of [`Table::columns`](super::Table::columns).
    pub fn used(&self) -> impl Iterator<Item = usize> {
        let others = [self.weight, self.group, self.id, self.split].into_iter().flatten();
        self.candidates.iter().chain(&self.targets).copied().chain(others)
    }

    /// The type that a column's role or `types` asks for.
    pub fn required_type(&self, at: usize) -> Option<ColumnType> {
        if [self.group, self.id, self.split].contains(&Some(at)) {
            Some(ColumnType::Category)
        } else if self.weight == Some(at) {
            Some(ColumnType::Number)
        } else {
            self.types.get(&at).copied()
        }
    }

    /// The [`used`](Self::used) columns, and then the time of a series. `own_type` gives
    /// the type of a column's values, unless it has none.
    pub fn requests(
        &self,
        spec: &DatasetSpec,
        names: &[String],
        own_type: impl Fn(usize) -> Option<ColumnType>,
    ) -> Vec<Request> {
        let declared = |at: usize| self.types.get(&at).copied();
        let request = |at: usize| match declared(at).or(own_type(at)) {
            Some(ColumnType::Boolean) if self.targets.contains(&at) => {
                (at, Some(ColumnType::Category))
            }
            _ => (at, self.required_type(at)),
        };
        let guess_time = || {
            let others = (0..names.len()).filter(|at| !self.targets.contains(at));
            let typed = |at| own_type(at).map(|own| (at, &*names[at], declared(at).unwrap_or(own)));
            time_axis::choose(others.filter_map(typed))
        };
        let time = spec.is_series().then(|| self.time.or_else(guess_time));
        self.used().map(request).chain(time.flatten().map(|at| (at, declared(at)))).collect()
    }
}

fn split_column(spec: &DatasetSpec) -> Option<&str> {
    match &spec.test {
        TestSet::Column(name) => Some(name),
        _ => None,
    }
}

pub(super) fn group_column(spec: &DatasetSpec) -> Option<&str> {
    match &spec.group {
        Grouping::Column(name) => Some(name),
        Grouping::Auto | Grouping::Off => None,
    }
}
