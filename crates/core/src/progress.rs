//! How long computations report their progress, and are cancelled.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Error;

/// An observer of long computations. Calls may come from several threads.
pub trait Progress: Sync {
    /// `done` of the `total` steps of `task` are finished.
    fn advance(&self, task: &str, done: usize, total: usize);

    /// Asked after each step. Once it is true, the computation ends with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The observer that ignores everything.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn advance(&self, _: &str, _: usize, _: usize) {}
}

/// An observer for a part of some larger task. It reports nothing, and still cancels.
pub(crate) struct Quiet<'a>(pub &'a dyn Progress);

impl Progress for Quiet<'_> {
    fn advance(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Counts the steps of a task that several threads work on.
pub struct Task<'a> {
    progress: &'a dyn Progress,
    name: &'a str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Task<'a> {
    /// Announces a task of `total` steps.
    pub fn new(progress: &'a dyn Progress, name: &'a str, total: usize) -> Self {
        progress.advance(name, 0, total);
        Self { progress, name, done: AtomicUsize::new(0), total }
    }

    /// Reports one more step as finished.
    pub fn step(&self) -> Result<(), Error> {
        self.report(self.done.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Reports the share of the work that is done, where the steps differ in size.
    pub(crate) fn reach(&self, share: f64) -> Result<(), Error> {
        self.report((share * self.total as f64) as usize)
    }

    fn report(&self, done: usize) -> Result<(), Error> {
        self.progress.advance(self.name, done.min(self.total), self.total);
        if self.progress.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
