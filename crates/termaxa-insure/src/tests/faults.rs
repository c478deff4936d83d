//! Makes a chosen write fail, on this thread.

use std::cell::Cell;
use std::io;

/// What happens at the chosen write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The process dies: neither that write nor any later one happens.
    Kill,
    /// The disk is full for that one write.
    Full,
}

thread_local! {
    /// The fault, and how many writes are left before it.
    static PLAN: Cell<Option<(Fault, isize)>> = const { Cell::new(None) };
}

pub(crate) fn armed() -> bool {
    PLAN.get().is_some()
}

pub(crate) fn strike() -> io::Result<()> {
    let Some((fault, left)) = PLAN.get() else { return Ok(()) };
    PLAN.set(Some((fault, left - 1)));
    match fault {
        Fault::Kill if left <= 0 => Err(io::Error::other("killed")),
        Fault::Full if left == 0 => Err(io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    }
}

/// Runs `work` with a fault at its write number `at`, and says whether it got that far.
pub(crate) fn with_fault<T>(fault: Fault, at: isize, work: impl FnOnce() -> T) -> (T, bool) {
    PLAN.set(Some((fault, at)));
    let result = work();
    (result, PLAN.take().is_some_and(|(_, left)| left < 0))
}
