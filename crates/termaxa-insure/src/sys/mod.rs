//! What differs between operating systems.

pub(crate) mod held;
#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub(crate) use portable::*;
#[cfg(unix)]
pub(crate) use unix::*;

/// Folds numbers into one that changes when any one of them does.
pub(crate) fn mix(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let step =
        |sum: u64, number: u64| (sum ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    numbers.into_iter().fold(1, step)
}
