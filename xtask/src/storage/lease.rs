//! A lock for file systems that have none, which holds between machines.
//!
//! The lease is a folder with one file, which is named for its holder. A rename takes it, since no
//! rename replaces a folder that is not empty. The holder keeps appending to its file, so a file
//! that stands still for a whole term is that of a killed run. Each run measures the term on its
//! own clock, and so the machines' clocks need not agree.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{if_present, names_in};
use crate::commands::Exit;
use crate::terminal::tell;

/// How long a lease lasts unless it is renewed.
pub const TERM: Duration = Duration::from_secs(15);
const RENEWALS_PER_TERM: u32 = 15;
const POLL: Duration = Duration::from_millis(100);
const FOLDER: &str = "lease";

/// Held until it is dropped.
pub struct Lease {
    stop: Sender<()>,
    renewer: Option<JoinHandle<()>>,
}

impl Lease {
    /// Waits until the lease in `parent` is free or has run out.
    pub fn take(parent: &Path, term: Duration) -> io::Result<Self> {
        let folder = parent.join(FOLDER);
        let file = loop {
            match try_take(parent, &folder)? {
                Some(file) => break file,
                None => wait_for_holder(&folder, term)?,
            }
        };
        let (stop, stopped) = mpsc::channel();
        let renewer = thread::spawn(move || {
            while stopped.recv_timeout(term / RENEWALS_PER_TERM) == Err(RecvTimeoutError::Timeout) {
                renew(&file);
            }
            // What cannot be removed runs out by itself.
            let _ = fs::remove_file(file).and_then(|()| fs::remove_dir(folder));
        });
        Ok(Self { stop, renewer: Some(renewer) })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.renewer.take().map(JoinHandle::join);
    }
}

/// The holder's file, unless another run has the lease.
fn try_take(parent: &Path, folder: &Path) -> io::Result<Option<PathBuf>> {
    let own = tempfile::Builder::new().prefix("run-").rand_bytes(16).tempdir_in(parent)?;
    let name = own.path().file_name().unwrap_or_default();
    File::create_new(own.path().join(name))?;
    // This removes only an empty folder, which some systems would not rename over.
    let _ = fs::remove_dir(folder);
    match fs::rename(own.path(), folder) {
        Ok(()) => Ok(Some(folder.join(name))),
        Err(error) => match error.kind() {
            ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists => Ok(None),
            // Windows says that access is denied.
            ErrorKind::PermissionDenied if cfg!(windows) && folder.is_dir() => Ok(None),
            _ => Err(error),
        },
    }
}

/// Returns when the present holder has ended, or has let its term run out.
fn wait_for_holder(folder: &Path, term: Duration) -> io::Result<()> {
    tell!("waiting for another run of this study to end; a killed one takes {term:?} to notice");
    thread::sleep(POLL);
    for file in names_in(folder).into_iter().map(|name| folder.join(name)) {
        let (mut length, mut renewed) = (0, Instant::now());
        // NFS answers from its cache unless the file is opened anew.
        while let Some(now) = if_present(File::open(&file).and_then(|file| file.metadata()))? {
            if now.len() != length {
                (length, renewed) = (now.len(), Instant::now());
            } else if renewed.elapsed() > term {
                // No other run has this name, so a lease that was taken meanwhile is safe.
                if_present(fs::remove_file(&file))?;
            }
            thread::sleep(POLL);
        }
    }
    Ok(())
}

/// A run that was suspended may find its lease taken over. It then ends as a kill would end it,
/// which leaves every file whole.
fn renew(file: &Path) {
    let renewed = File::options().append(true).open(file).and_then(|mut file| file.write_all(b"."));
    if renewed.is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        tell!("error: another run took over the study while this one was paused; run it again");
        std::process::exit(Exit::Fault as i32);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use super::*;

    #[test]
    fn the_lease_of_a_killed_run_is_taken_over_by_one_run_at_a_time() {
        let parent = tempfile::tempdir().unwrap();
        let (parent, term, held) = (parent.path(), Duration::from_secs(2), AtomicBool::new(false));
        try_take(parent, &parent.join(FOLDER)).unwrap().unwrap();
        thread::scope(|scope| {
            // One holder outlasts the term, and keeps the lease only by renewing it.
            for work in [term * 3 / 2, POLL, POLL] {
                let held = &held;
                scope.spawn(move || {
                    let _lease = Lease::take(parent, term).unwrap();
                    assert!(!held.swap(true, SeqCst));
                    thread::sleep(work);
                    held.store(false, SeqCst);
                });
            }
        });
        assert_eq!(names_in(parent), [""; 0]);
    }
}
