//! What the file system says of an entry.

use std::ffi::OsString;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Extended attributes, sorted by name.
pub(crate) type Xattrs = Vec<(OsString, Vec<u8>)>;

/// A disk that keeps only whole seconds, such as one with FAT, gives two changes within this time the
/// same times.
pub(crate) const COARSE_TICK: Duration = Duration::from_secs(3);
/// Any other disk may do so within this time.
const FINE_TICK: Duration = Duration::from_millis(50);

/// Seconds and nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Time(pub(crate) i64, pub(crate) u32);

impl Time {
    pub(crate) const NEVER: Self = Self(0, 0);

    pub(crate) fn now() -> Self {
        SystemTime::now().into()
    }

    /// How long after `earlier` this is, or zero if it is not after it.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        let nanoseconds = self.nanoseconds() - earlier.nanoseconds();
        Duration::from_nanos(nanoseconds.clamp(0, u64::MAX.into()) as u64)
    }

    fn nanoseconds(self) -> i128 {
        i128::from(self.0) * 1_000_000_000 + i128::from(self.1)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(since.as_secs() as i64, since.subsec_nanos())
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        UNIX_EPOCH + time.since(Time::NEVER)
    }
}

/// The kind of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileType {
    File,
    Directory,
    Symlink,
    Special,
}

/// What the system says of an entry. A link is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stat {
    pub(crate) file_type: FileType,
    pub(crate) mode: u32,
    pub(crate) owner: (u32, u32),
    pub(crate) size: u64,
    /// Whether the file takes less room than its size.
    pub(crate) sparse: bool,
    /// Whether the file has another name too.
    pub(crate) linked: bool,
    /// Follows a file through renames. It includes the time of birth where there is one, because
    /// inode numbers are reused at once.
    pub(crate) inode: u64,
    pub(crate) modified: Time,
    /// When anything about it last changed. No program can set this back.
    pub(crate) changed: Time,
}

impl Stat {
    /// Whether this is the same file with, as far as can be told without reading, the same content.
    pub(crate) fn is_still(&self, earlier: &Self) -> bool {
        if self.file_type != earlier.file_type || self.inode != earlier.inode {
            return false;
        }
        self.is_directory() || (self.size == earlier.size && self.modified == earlier.modified)
    }

    /// Whether a write at or after `time` is sure to move the change time.
    pub(crate) fn is_settled_at(&self, time: Time) -> bool {
        let has_whole_seconds = self.changed.1 == 0;
        let tick = if has_whole_seconds { COARSE_TICK } else { FINE_TICK };
        time.since(self.changed) > tick
    }

    /// Less the size and times of a `.git`. Git touches its folder all the time, and that must not
    /// count as a change.
    pub(crate) fn timeless(self) -> Self {
        Self { size: 0, modified: Time::NEVER, changed: Time::NEVER, ..self }
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.file_type == FileType::Directory
    }
}
