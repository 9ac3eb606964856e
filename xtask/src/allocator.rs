//! The allocator, which trades memory for speed only while the budget has room.

// The system's allocator returns large blocks to the kernel at once. Getting them back takes a
// fifth of the time of a small fit.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// From now on, freed memory goes back to the system at once, and not after a second.
#[expect(unsafe_code, reason = "mimalloc's options have no safe wrapper")]
pub fn return_memory_promptly() {
    /// `mi_option_purge_delay` in mimalloc.h, which the bindings leave unnamed.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: neither call takes a pointer, and any delay is valid at any time.
    ONCE.call_once(|| unsafe {
        libmimalloc_sys::mi_option_set(PURGE_DELAY, 0);
        libmimalloc_sys::mi_collect(true);
    });
}
