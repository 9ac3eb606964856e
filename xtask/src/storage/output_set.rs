//! A set of output files with a ledger of their names, so that no other file is ever touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Result, bail};

use super::atomic::{self, PendingFile, SyncedFile};
use super::{read_if_present, remove_if_present, stays_inside};

/// A sync mostly waits, and a disk serves several in the time of one.
const WRITERS: usize = 8;

/// A file's name under the set's folder, and its contents.
pub type Output = (String, Vec<u8>);

pub struct OutputSet<'a> {
    pub folder: &'a Path,
    pub ledger: PathBuf,
}

impl<'a> OutputSet<'a> {
    /// Makes `outputs` the set's files. If any cannot be written, all stay as they were.
    pub fn replace(&self, outputs: &[Output]) -> Result<()> {
        self.replace_among(outputs, [], &self.ledger)
    }

    /// Like [`replace`](Self::replace), where the files named `kept` are written already and join
    /// the set, and where those in the ledger `shared` may be replaced too.
    pub fn replace_among<'n>(
        &self,
        outputs: &'n [Output],
        kept: impl IntoIterator<Item = &'n String>,
        shared: &Path,
    ) -> Result<()> {
        let wanted: BTreeSet<_> =
            outputs.iter().map(|(name, _)| name).chain(kept).cloned().collect();
        let listed = |ledger: &Path| -> Result<BTreeSet<String>> {
            // A damaged ledger still shows that this set was written before.
            let read =
                |json: Vec<u8>| serde_json::from_slice(&json).unwrap_or_else(|_| wanted.clone());
            Ok(read_if_present(ledger)?.map(read).unwrap_or_default())
        };
        let (owned, mut changed) = (listed(&self.ledger)?, Vec::new());
        for (name, bytes) in outputs {
            let path = self.folder.join(name);
            if atomic::holds(&path, bytes) {
                continue;
            }
            // Another process may have written it since the ledger was read.
            if !owned.contains(name)
                && path.symlink_metadata().is_ok()
                && !(listed(&self.ledger)?.contains(name) || listed(shared)?.contains(name))
            {
                bail!("{} is in the way, and ridgebook did not write it; move it", path.display());
            }
            changed.push((path, bytes));
        }
        let synced = write_beside(&changed)?;
        // A name enters the ledger before its file exists, and leaves it after the file is gone.
        if !wanted.is_subset(&owned) {
            self.note(&(&owned | &wanted))?;
        }
        synced.into_iter().try_for_each(SyncedFile::commit)?;
        for name in owned.difference(&wanted).filter(|name| stays_inside(name)) {
            let path = self.folder.join(name);
            remove_if_present(&path)?;
            // This fails, as it should, while the folder holds anything else.
            let _ = fs::remove_dir(atomic::folder_of(&path));
        }
        if wanted.is_empty() { remove_if_present(&self.ledger) } else { self.note(&wanted) }
    }

    /// The files that the ledger lists.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> + use<'a> {
        let (folder, ledger) = (self.folder, fs::read(&self.ledger).unwrap_or_default());
        let names: Vec<String> = serde_json::from_slice(&ledger).unwrap_or_default();
        names.into_iter().map(|name| folder.join(name))
    }

    fn note(&self, names: &BTreeSet<String>) -> Result<()> {
        atomic::write(&self.ledger, &serde_json::to_vec(names)?)
    }
}

fn write_beside(files: &[(PathBuf, &Vec<u8>)]) -> Result<Vec<SyncedFile>> {
    let write = |(path, bytes): &(PathBuf, &Vec<u8>)| PendingFile::holding(path, bytes)?.sync();
    thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(WRITERS).max(1));
        let writers: Vec<_> = shares
            .map(|share| scope.spawn(move || share.iter().map(write).collect::<Vec<_>>()))
            .collect();
        writers
            .into_iter()
            .flat_map(|writer| writer.join().expect("writing does not panic"))
            .collect()
    })
}
