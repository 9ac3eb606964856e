//! The threads that stages, variants and folds share while they run side by side.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::thread;

/// Threads of their own, not rayon's, because they block while they wait for memory or for a stage.
pub struct Workers {
    /// It is negative for a while after a thread that stood idle has gone on.
    spare: AtomicIsize,
}

impl Workers {
    /// `count` includes the calling thread.
    pub fn new(count: usize) -> Self {
        Self { spare: AtomicIsize::new(count as isize - 1) }
    }

    /// Does `work` for each item, starting them in order. `work` may itself call this.
    pub fn map<I: Sync, T: Send + Sync>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> T + Sync,
    ) -> Vec<T> {
        let results: Vec<OnceLock<T>> = items.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let step = || {
            let index = next.fetch_add(1, SeqCst);
            items.get(index).map(|item| results[index].get_or_init(|| work(item))).is_some()
        };
        let help = || {
            while step() {}
            self.spare.fetch_add(1, SeqCst);
        };
        thread::scope(|scope| {
            loop {
                for _ in (next.load(SeqCst) + 1..items.len()).take_while(|_| self.hire()) {
                    scope.spawn(help);
                }
                if !step() {
                    break;
                }
            }
            // This thread only waits for the helpers now.
            self.spare.fetch_add(1, SeqCst);
        });
        self.spare.fetch_sub(1, SeqCst);
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Waits for a value, and lets another thread work meanwhile.
    pub fn wait<'a, T>(&self, value: &'a OnceLock<T>) -> &'a T {
        value.get().unwrap_or_else(|| {
            self.spare.fetch_add(1, SeqCst);
            let value = value.wait();
            self.spare.fetch_sub(1, SeqCst);
            value
        })
    }

    fn hire(&self) -> bool {
        self.spare.try_update(SeqCst, SeqCst, |spare| (spare > 0).then_some(spare - 1)).is_ok()
    }
}
