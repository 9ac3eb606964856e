//! Files that are whole at every moment: written beside their place, synced, then renamed into it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

const PREFIX: &str = ".ridgebook-";
const SUFFIX: &str = ".partial";

/// The next contents of a file. Dropping it leaves the file as it was.
pub struct PendingFile {
    file: NamedTempFile,
    destination: PathBuf,
}

/// A [`PendingFile`] whose contents have reached the disk.
pub struct SyncedFile {
    path: TempPath,
    destination: PathBuf,
}

impl PendingFile {
    /// An empty file with the mode of the one that it is to replace, or else the user's default.
    pub fn new(destination: &Path) -> Result<Self> {
        let folder = folder_of(destination);
        let create = || {
            super::create_folder(folder)?;
            let mut builder = tempfile::Builder::new();
            builder.prefix(PREFIX).suffix(SUFFIX);
            let file = builder.make_in(folder, |path| File::create_new(path))?;
            // A file system without modes may refuse to set one, even to what it is.
            if let Ok(old) = fs::metadata(destination)
                && old.permissions() != file.as_file().metadata()?.permissions()
            {
                file.as_file().set_permissions(old.permissions())?;
            }
            io::Result::Ok(file)
        };
        let file = create().with_context(|| cannot_write(destination))?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    pub fn holding(destination: &Path, bytes: &[u8]) -> Result<Self> {
        let pending = Self::new(destination)?;
        pending.file().write_all(bytes).with_context(|| cannot_write(destination))?;
        Ok(pending)
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// A network file system may report a full disk or quota only here, after every write passed.
    pub fn sync(self) -> Result<SyncedFile> {
        self.file().sync_all().with_context(|| cannot_write(&self.destination))?;
        Ok(SyncedFile { path: self.file.into_temp_path(), destination: self.destination })
    }

    pub fn commit(self) -> Result<()> {
        self.sync()?.commit()
    }

    /// Commits unless the file has come to exist meanwhile.
    pub fn commit_new(self) -> Result<()> {
        let SyncedFile { path, destination } = self.sync()?;
        let renamed = path.persist_noclobber(&destination).map_err(|failure| failure.error);
        renamed.with_context(|| cannot_write(&destination))
    }
}

impl SyncedFile {
    pub fn commit(self) -> Result<()> {
        let renamed = self.path.persist(&self.destination).map_err(|failure| failure.error);
        renamed.with_context(|| cannot_write(&self.destination))
    }
}

/// Replaces a file, unless it already holds these bytes. A link there is replaced, not followed.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if holds(path, bytes) { Ok(()) } else { PendingFile::holding(path, bytes)?.commit() }
}

/// Replaces a file that the user keeps, through its link if it is one.
pub fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    remove_leftovers(folder_of(&path));
    write(&path, bytes)
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == bytes)
}

/// Removes the pending files that a killed run left in a folder. The caller holds the study's lock.
pub fn remove_leftovers(folder: &Path) {
    for name in super::names_in(folder) {
        if name.starts_with(PREFIX) && name.ends_with(SUFFIX) {
            // One that stays does no harm, and the next run tries again.
            let _ = fs::remove_file(folder.join(name));
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn cannot_write(path: &Path) -> String {
    format!("could not write {}", path.display())
}
