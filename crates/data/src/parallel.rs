//! Threads for large tables only: starting the pool takes longer than reading a small file.

use rayon::prelude::*;

/// The number of cells from which work is shared between threads.
pub(crate) const LARGE: usize = 200_000;

/// Maps `items` in order, on all threads if `large`.
pub(crate) fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    large: bool,
    work: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    let items: Vec<T> = items.into_iter().collect();
    if large && items.len() > 1 {
        items.into_par_iter().with_max_len(1).map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}
