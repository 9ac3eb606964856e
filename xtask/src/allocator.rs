//! The allocator, which trades memory for speed only while the budget has room.

// The system's allocator returns large blocks to the kernel at once. Getting them back takes a
// fifth of the time of a small fit.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// From now on, freed memory goes back to the system at once, and not after a second.
pub fn return_memory_promptly() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        mimalloc::collect(true);
    });
}
