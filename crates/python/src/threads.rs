//! Work without the interpreter's lock, on threads that a forked process gets anew.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use ridgebook_experiments::{Progress, Silent};

use crate::errors::exception;

/// How often Python gets to see Ctrl-C and the progress.
const TICK: Duration = Duration::from_millis(50);

/// Runs `work` on all cores. Meanwhile `report` is called with the task and its steps, done and in
/// all. An exception from it or from a signal cancels the work.
pub fn watched<T: Send>(
    report: &Bound<'_, PyAny>,
    work: impl FnOnce(&dyn Progress) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let (py, report) = (report.py(), report.as_unbound());
    let (pool, watch) = (pool(py)?, &Watch::default());
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(watch))));
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(result) => return result.map_err(exception),
                    // The scope goes on to raise the panic that caused this.
                    Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err(())),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                let latest = watch.latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
                Python::attach(|py| {
                    py.check_signals().and_then(|()| report.call1(py, latest).map(drop))
                })
                .inspect_err(|_| watch.is_cancelled.store(true, Relaxed))?;
            }
        })
    })
}

/// Runs `work` that takes less time than waking another thread does.
pub fn brief<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Progress) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    // A thread that is a pool of one runs parallel code by itself. That pool is never freed, so only
    // the first thread to come here gets one.
    static ALONE: OnceLock<Option<ThreadPool>> = OnceLock::new();
    ALONE.get_or_init(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok());
    match rayon::current_thread_index() {
        Some(_) => py.detach(|| work(&Silent)),
        None => {
            let pool = pool(py)?;
            py.detach(|| pool.install(|| work(&Silent)))
        }
    }
    .map_err(exception)
}

/// This process's threads. A child of `fork` inherits its parent's pool without them, and would wait
/// on that for ever. Holding the interpreter's lock here keeps a fork from finding the mutex taken.
fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut known, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    // By this, joblib gives each of its workers a share of the cores. With 0, rayon decides.
    let limit = std::env::var("OMP_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let pool = ThreadPoolBuilder::new().num_threads(limit.unwrap_or(0)).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
}

#[derive(Default)]
struct Watch {
    latest: Mutex<(String, usize, usize)>,
    is_cancelled: AtomicBool,
}

impl Progress for Watch {
    fn advance(&self, task: &str, done: usize, total: usize) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = (task.into(), done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}
