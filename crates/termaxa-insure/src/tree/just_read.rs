//! Spares a call's backup from reading again what its turn's checkpoint read a moment before.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How soon the next scan must start for the checkpoint's reading to count as its own.
const A_MOMENT: Duration = Duration::from_millis(500);

/// The inodes of the files that a turn's checkpoint read, and when it ended.
#[derive(Debug, Default)]
pub(crate) struct JustRead(Mutex<Option<(HashSet<u64>, Instant)>>);

impl JustRead {
    pub(super) fn set(&self, inodes: HashSet<u64>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((inodes, Instant::now()));
    }

    pub(super) fn get(&self) -> HashSet<u64> {
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some((inodes, ended)) if ended.elapsed() < A_MOMENT => inodes.clone(),
            _ => HashSet::new(),
        }
    }
}
