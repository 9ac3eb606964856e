//! One writer to a study at a time.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::lease::{self, Lease};
use super::{create_folder, if_present};
use crate::terminal::tell;

pub const FILE: &str = "lock";

/// Held until it is dropped.
pub struct Lock {
    /// The system releases its lock on this when the process ends, however it ends.
    _file: Option<File>,
    /// Stands in where the file system has no locks.
    _lease: Option<Lease>,
}

impl Lock {
    /// Waits until no other run reads or writes the study whose cache is in `folder`.
    pub fn to_write(folder: &Path) -> Result<Self> {
        let file = create(folder)?;
        let acquire = || {
            let file = locked(file, File::try_lock, File::lock)?;
            let lease = file.is_none().then(|| Lease::take(folder, lease::TERM)).transpose()?;
            io::Result::Ok(Self { _file: file, _lease: lease })
        };
        acquire().with_context(|| cannot_lock(folder))
    }

    /// For a job, which may run beside other jobs and readers, but not beside a run that writes.
    pub fn to_share(folder: &Path) -> Result<Self> {
        create(folder).and_then(|_| Self::to_read(folder))
    }

    /// Waits until no other run writes the study. It creates nothing, so without locks it does not
    /// wait: a stage that is being written then shows as stale.
    pub fn to_read(folder: &Path) -> Result<Self> {
        let acquire = || match if_present(File::open(folder.join(FILE)))? {
            Some(file) => locked(file, File::try_lock_shared, File::lock_shared),
            None => Ok(None),
        };
        Ok(Self { _file: acquire().with_context(|| cannot_lock(folder))?, _lease: None })
    }
}

fn create(folder: &Path) -> Result<File> {
    create_folder(folder).with_context(|| format!("could not create {}", folder.display()))?;
    // Windows locks only a file that is open to read or write, and NFS only one to write.
    let file = File::options().write(true).create(true).truncate(false).open(folder.join(FILE));
    file.with_context(|| cannot_lock(folder))
}

/// The file once it is locked, or `None` if its file system has no locks.
fn locked(
    file: File,
    attempt: fn(&File) -> Result<(), TryLockError>,
    wait: fn(&File) -> io::Result<()>,
) -> io::Result<Option<File>> {
    match attempt(&file) {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            tell!("waiting for another run of this study to end");
            wait(&file)?;
        }
        Err(TryLockError::Error(_)) => return Ok(None),
    }
    Ok(Some(file))
}

fn cannot_lock(folder: &Path) -> String {
    format!("could not lock {}", folder.join(FILE).display())
}
