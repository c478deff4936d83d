//! What differs between operating systems.

pub(crate) mod held;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// The room on a disk, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DiskSpace {
    /// What this user may still write.
    pub(crate) free: u64,
    pub(crate) total: u64,
}

/// Folds numbers into one that changes when any one of them does. Snapshots store the result.
pub(crate) fn mix(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mut mixed: u64 = 1;
    for number in numbers {
        mixed = (mixed ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }
    mixed
}
