//! The identity of the running program: a hash of its executable.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};

use crate::storage::{Digest, atomic, digest_of_file};

const MEMO: &str = "program";

/// Hashing tens of megabytes would outlast a small study, so the hash is remembered for as long as
/// the file system says that the executable is untouched.
pub struct Program {
    executable: PathBuf,
    stamp: String,
    memo: PathBuf,
    digest: OnceLock<Result<Digest, String>>,
}

impl Program {
    pub fn new(cache: &Path) -> Result<Self> {
        let found =
            crate::host::code_file().and_then(|path| Ok((stamp(&fs::metadata(&path)?), path)));
        let (stamp, executable) =
            found.context("could not find the program's own file; was it just rebuilt?")?;
        let (memo, digest) = (cache.join(MEMO), OnceLock::new());
        let text = fs::read_to_string(&memo).unwrap_or_default();
        if let Some(known) =
            text.strip_prefix(&stamp).filter(|rest| blake3::Hash::from_hex(rest).is_ok())
        {
            digest.get_or_init(|| Ok(known.to_owned()));
        }
        Ok(Self { executable, stamp, memo, digest })
    }

    pub fn is_known(&self) -> bool {
        self.digest.get().is_some()
    }

    pub fn digest(&self) -> Result<&Digest> {
        let hash = || digest_of_file(&self.executable).map_err(|error| error.to_string());
        let digest = self.digest.get_or_init(hash).as_ref();
        digest.map_err(|error| anyhow!("could not read {}: {error}", self.executable.display()))
    }

    pub fn remember(&self) -> Result<()> {
        atomic::write(&self.memo, format!("{}{}", self.stamp, self.digest()?).as_bytes())
    }
}

#[cfg(unix)]
fn stamp(file: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    // No program can set the time of the last change, as it can that of the last write.
    format!("{} {} {} {} {}\n", file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn stamp(file: &Metadata) -> String {
    format!("{} {:?} {:?}\n", file.len(), file.created().ok(), file.modified().ok())
}
