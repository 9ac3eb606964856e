//! The memory that stages share while they run side by side.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct Budget {
    total: u64,
    free: Mutex<u64>,
    returned: Condvar,
}

/// Memory that goes back to the budget when this is dropped.
pub struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total, free: Mutex::new(total), returned: Condvar::new() }
    }

    /// Waits until so much is free. Asking for more than there is waits for all of it.
    pub fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let bytes = bytes.min(self.total);
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let enough = self.returned.wait_while(free, |free| *free < bytes);
        let mut free = enough.unwrap_or_else(PoisonError::into_inner);
        *free -= bytes;
        // The allocator may keep about as much again as is in use.
        if *free < self.total / 3 * 2 {
            crate::allocator::return_memory_promptly();
        }
        Reservation { budget: self, bytes }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.budget.free.lock().unwrap_or_else(PoisonError::into_inner) += self.bytes;
        self.budget.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
    use std::thread;

    use super::*;

    #[test]
    fn holders_never_exceed_the_budget_together() {
        let (budget, held) = (Budget::new(10), AtomicU64::new(0));
        // Two that fit are granted at once.
        drop((budget.reserve(4), budget.reserve(6)));
        thread::scope(|scope| {
            for bytes in [3, 4, 6, 7, 10, 99] {
                let (budget, held) = (&budget, &held);
                scope.spawn(move || {
                    for _ in 0..50 {
                        let reserved = budget.reserve(bytes);
                        assert!(held.fetch_add(reserved.bytes, SeqCst) + reserved.bytes <= 10);
                        thread::yield_now();
                        held.fetch_sub(reserved.bytes, SeqCst);
                    }
                });
            }
        });
    }
}
