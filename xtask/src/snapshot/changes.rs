//! What differs between two snapshots of a stage.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Cell, DATA_KEYS, INPUT, Snapshot};
use crate::config::Settings;
use crate::names;
use crate::storage::Digest;
use crate::terminal::{counted, with_digits};

#[derive(Debug, Clone, Default)]
pub struct Changes {
    pub settings: Vec<SettingChange>,
    pub headlines: Vec<Change>,
    /// Each series is folded to its largest change.
    pub others: Vec<Change>,
    pub old_release: String,
    pub new_release: String,
    /// The hashes of the old snapshot's rows.
    pub old_rows: Vec<Digest>,
    /// Whether the same search ended at other bandwidths.
    pub retuned: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingChange {
    pub key: String,
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub name: String,
    pub old: Option<Cell>,
    pub new: Option<Cell>,
    /// How many changed numbers this one stands for.
    count: usize,
}

impl Changes {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let (before, after) = (old.listing.entries(), new.listing.entries());
        let mut unpaired: HashMap<_, _> = before.iter().map(|(name, cell)| (name, cell)).collect();
        let mut all = Vec::new();
        for (name, cell) in &after {
            let was = unpaired.remove(name);
            if !was.is_some_and(|was| was.matches(cell)) {
                all.push(Change::new(name, was, Some(cell)));
            }
        }
        let gone = before.iter().filter(|(name, _)| unpaired.contains_key(name));
        all.extend(gone.map(|(name, cell)| Change::new(name, Some(cell), None)));
        let headlines: HashSet<_> = new.listing.headlines().iter().map(|(name, _)| name).collect();
        let is_headline = |change: &Change| headlines.contains(&change.name);
        let (headlines, others) = all.into_iter().partition(is_headline);
        Self {
            settings: SettingChange::between(&old.settings, &new.settings),
            headlines,
            others: folded(others),
            old_release: old.release.clone(),
            new_release: new.release.clone(),
            old_rows: old.row_digests(),
            retuned: new
                .pins
                .iter()
                .any(|(key, pin)| old.pins.get(key).is_some_and(|old| old != pin)),
        }
    }

    /// Whether every number matches.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Whether the hashes of the rows vouch for the data. They do not cover dropped rows or the
    /// names of classes, which can change a count or a name but no real number.
    pub fn is_on_the_same_data(&self) -> bool {
        let all = || self.headlines.iter().chain(&self.others);
        let is_real = |cell: &Option<Cell>| matches!(cell, Some(Cell::Number { .. }));
        let moved = |change: &Change| {
            change.values().is_some() && (is_real(&change.old) || is_real(&change.new))
        };
        !self.settings.iter().any(SettingChange::is_of_rows)
            && (all().any(moved) || all().all(|change| change.old.is_none()))
    }

    pub fn count(&self) -> usize {
        self.headlines.iter().chain(&self.others).map(|change| change.count).sum()
    }
}

impl SettingChange {
    pub fn is_of_rows(&self) -> bool {
        DATA_KEYS.contains(&self.key.as_str())
    }

    pub fn is_of_an_input(&self) -> bool {
        self.key.starts_with(INPUT)
    }

    pub fn between(old: &Settings, new: &Settings) -> Vec<Self> {
        let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let value = |settings: &Settings, key: &str| {
            settings.get(key).map_or("(not set)", String::as_str).to_owned()
        };
        let change =
            |key: &String| Self { key: key.clone(), old: value(old, key), new: value(new, key) };
        keys.into_iter().filter(|&key| old.get(key) != new.get(key)).map(change).collect()
    }
}

fn folded(changes: Vec<Change>) -> Vec<Change> {
    let mut places = HashMap::new();
    let mut folded: Vec<Change> = Vec::new();
    for change in changes {
        let place = *places.entry(names::series(&change.name)).or_insert(folded.len());
        match folded.get_mut(place) {
            Some(largest) if change.size() > largest.size() => {
                *largest = Change { count: largest.count + 1, ..change }
            }
            Some(largest) => largest.count += 1,
            None => folded.push(change),
        }
    }
    folded
}

impl Change {
    pub fn new(name: &str, old: Option<&Cell>, new: Option<&Cell>) -> Self {
        Self { name: name.to_owned(), old: old.cloned(), new: new.cloned(), count: 1 }
    }

    fn values(&self) -> Option<(f64, f64)> {
        Some((self.old.as_ref()?.real()?.value, self.new.as_ref()?.real()?.value))
    }

    fn size(&self) -> f64 {
        self.values().map_or(0.0, |(old, new)| (new - old).abs() / old.abs().max(new.abs()))
    }

    /// The name, the old value, the new one and the change, as a table shows them.
    pub fn cells(&self) -> [String; 4] {
        let mut change = match (&self.old, &self.new, self.values()) {
            (None, ..) => "added".to_owned(),
            (_, None, _) => "removed".to_owned(),
            (Some(Cell::Count(_)), Some(Cell::Count(_)), Some((old, new))) => {
                format!("{:+}", new - old)
            }
            (.., Some((old, new))) if old != 0.0 => percentage((new - old) / old.abs()),
            _ => "changed".to_owned(),
        };
        if self.count > 1 {
            change += &format!(", the largest of {}", counted(self.count, "change"));
        }
        let shown = |cell: &Option<Cell>| cell.as_ref().map(Cell::to_string).unwrap_or_default();
        [self.name.clone(), shown(&self.old), shown(&self.new), change]
    }
}

fn percentage(share: f64) -> String {
    format!("{}{}%", if share > 0.0 { "+" } else { "" }, with_digits(100.0 * share, 2))
}
