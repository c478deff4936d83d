//! Just enough work-stealing for walking and reading trees.

/// More threads than this only contend for the same disk.
pub(crate) const MAX_THREADS: usize = 4;

/// Runs `work` on a pool that lasts as long as it does, or on this thread if none can be had.
pub(crate) fn pooled<T: Send>(is_worthwhile: bool, work: impl FnOnce() -> T + Send) -> T {
    // A test's injected fault belongs to its own thread.
    #[cfg(test)]
    let is_worthwhile = is_worthwhile && !crate::tests::faults::armed();
    if !is_worthwhile {
        return work();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    // A walk recurses once for each level of directories.
    let builder = rayon_core::ThreadPoolBuilder::new().stack_size(8 << 20).num_threads(threads);
    match builder.build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// Runs both, at once if this is inside [`pooled`].
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if rayon_core::current_thread_index().is_some() {
        rayon_core::join(first, second)
    } else {
        (first(), second())
    }
}

/// Visits every item, sharing out runs of at most `grain`.
pub(crate) fn each<T: Send, E: Send>(
    items: &mut [T],
    grain: usize,
    visit: &(impl Fn(&mut T) -> Result<(), E> + Sync),
) -> Result<(), E> {
    if items.len() <= grain {
        return items.iter_mut().try_for_each(visit);
    }
    let (left, right) = items.split_at_mut(items.len() / 2);
    let (left, right) = join(|| each(left, grain, visit), || each(right, grain, visit));
    left.and(right)
}
