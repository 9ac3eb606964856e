//! The folder of snapshots.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ridgebook_experiments::numbers::Step;

use super::lessons::Lessons;
use super::{Changes, FORMAT, Pins, Snapshot};
use crate::config::StageConfig;
use crate::storage::sealed::Unreadable;
use crate::storage::{atomic, names_in, remove_if_present, same_file};

const ACCEPTED: &str = ".snap";
/// What `cargo insta review` offers for acceptance.
const PENDING: &str = ".snap.new";

#[derive(Clone, Copy)]
pub struct Store<'a>(pub &'a Path);

/// How a stage's numbers stand to its snapshot.
#[derive(Debug, Clone)]
pub enum Standing {
    Matches,
    Changed(Changes),
    Missing,
    /// With the sentence that says why.
    Unreadable(String),
}

impl Standing {
    pub fn of(changes: Changes) -> Self {
        if changes.is_empty() { Self::Matches } else { Self::Changed(changes) }
    }
}

impl<'s> Store<'s> {
    fn lessons<'a>(self, stage: &'a str) -> Lessons<'a>
    where
        's: 'a,
    {
        Lessons { snapshots: self.0, stage }
    }

    pub fn path(self, stage: &str) -> PathBuf {
        self.0.join(format!("{stage}{ACCEPTED}"))
    }

    fn pending(self, stage: &str) -> PathBuf {
        self.0.join(format!("{stage}{PENDING}"))
    }

    /// The stage whose snapshot has this file name. A copy such as `sweep.old.snap` has none.
    pub fn stage_of(file: &str) -> Option<&str> {
        file.strip_suffix(ACCEPTED).filter(|stage| Step::is_plain(stage))
    }

    pub fn read(self, stage: &str) -> Option<Result<Snapshot, Unreadable>> {
        self.read_by(stage, Snapshot::from_file)
    }

    /// A snapshot without its numbers, if that much can be read.
    pub fn notes(self, stage: &str) -> Option<Snapshot> {
        self.read_by(stage, Snapshot::notes_from_file)?.ok()
    }

    fn read_by(
        self,
        stage: &str,
        read: fn(&Path) -> Result<Snapshot, Unreadable>,
    ) -> Option<Result<Snapshot, Unreadable>> {
        let path = self.path(stage);
        path.exists().then(|| {
            let mut snapshot = read(&path)?;
            if let Some(name) = &snapshot.lessons {
                snapshot.pins.extend(self.lessons(stage).read(name)?);
            }
            Ok(snapshot)
        })
    }

    pub fn pins(self, stage: &StageConfig) -> Pins {
        self.notes(&stage.name)
            .map(|snapshot| snapshot.pins_under(&stage.settings))
            .unwrap_or_default()
    }

    pub fn compare(self, stage: &str, new: &Snapshot) -> Standing {
        match self.read(stage).map(|old| Ok(Changes::between(&old?, new))) {
            None => Standing::Missing,
            Some(Ok(changes)) => Standing::of(changes),
            Some(Err(fault)) => Standing::Unreadable(self.explain(stage, &fault)),
        }
    }

    pub fn explain(self, stage: &str, fault: &Unreadable) -> String {
        fault.explain(&self.path(stage), "restore it, or accept the stage's numbers in its place")
    }

    /// Records `new` unless the snapshot matches it already. If it did record, it returns how `new`
    /// stood to the snapshot before.
    pub fn accept(self, stage: &str, new: &Snapshot) -> Result<Option<Standing>> {
        let before = match self.read(stage) {
            Some(Err(newer @ Unreadable::Newer(_))) => bail!(self.explain(stage, &newer)),
            Some(Ok(old)) => {
                let changes = Changes::between(&old, new);
                (old.pins != new.pins || !changes.is_empty()).then_some(Standing::Changed(changes))
            }
            None | Some(Err(Unreadable::Damaged(_))) => Some(Standing::Missing),
        };
        if before.is_some() {
            self.lessons(stage).write(&new.pins)?;
            atomic::write_durably(&self.path(stage), new.to_file().as_bytes())?;
        }
        self.withdraw(stage)?;
        Ok(before)
    }

    pub fn propose(self, stage: &str, new: &Snapshot) -> Result<()> {
        self.lessons(stage).write(&new.pins)?;
        atomic::write(&self.pending(stage), new.to_file().as_bytes())?;
        self.prune(stage)
    }

    pub fn withdraw(self, stage: &str) -> Result<()> {
        remove_if_present(&self.pending(stage))?;
        self.prune(stage)
    }

    /// Removes the lessons that neither snapshot names. It goes by their text, so that one with a
    /// merge conflict keeps those of both sides.
    fn prune(self, stage: &str) -> Result<()> {
        let names = |path: PathBuf, name: &str| match fs::read(path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).contains(name),
            Err(error) => error.kind() != std::io::ErrorKind::NotFound,
        };
        self.lessons(stage)
            .prune(|name| names(self.path(stage), name) || names(self.pending(stage), name))
    }

    pub fn remove(self, stage: &str) -> Result<()> {
        remove_if_present(&self.path(stage))?;
        self.withdraw(stage)
    }

    /// The stages that have a snapshot and are not `known`. Other programs' snapshots do not count.
    pub fn orphans<'a>(self, known: impl Iterator<Item = &'a str>) -> Vec<String> {
        let known: Vec<_> = known.collect();
        // Where letter case does not count, a stage's snapshot may be listed under another name.
        let is_known = |stage: &str| {
            known.contains(&stage)
                || known.iter().any(|name| same_file(&self.path(name), &self.path(stage)))
        };
        let is_ours = |stage: &str| {
            let text = fs::read_to_string(self.path(stage)).unwrap_or_default();
            text.lines()
                .take_while(|line| !line.is_empty())
                .any(|line| line.contains(&FORMAT.title()))
        };
        let files = names_in(self.0);
        let stages = files.iter().filter_map(|file| Self::stage_of(file));
        stages.filter(|stage| !is_known(stage) && is_ours(stage)).map(str::to_owned).collect()
    }
}
