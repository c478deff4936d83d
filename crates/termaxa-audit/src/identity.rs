//! Recognising a folder under a new name.

use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

/// What a rename of a folder leaves unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderIdentity {
    device: u64,
    inode: u64,
    /// Seconds and nanoseconds. A file system hands a freed inode out again at once, and only its
    /// birth time tells the new folder from the old.
    born: Option<(i64, u32)>,
}

impl FolderIdentity {
    #[cfg(target_os = "linux")]
    pub(crate) fn of(path: &Path) -> Option<Self> {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};

        // The standard library has no birth time under musl.
        let Ok(stat) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO | StatxFlags::BTIME)
        else {
            return Self::from_metadata(path);
        };
        let mut born = None;
        if stat.stx_mask & StatxFlags::BTIME.bits() != 0 {
            born = Some((stat.stx_btime.tv_sec, stat.stx_btime.tv_nsec));
        }
        let device = makedev(stat.stx_dev_major, stat.stx_dev_minor);
        Some(Self { device, inode: stat.stx_ino, born })
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(path)
    }

    fn from_metadata(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let (device, inode) = device_and_inode(&metadata);
        Some(Self { device, inode, born: birth_time(&metadata) })
    }

    /// Whether this is certainly the folder that was once seen as `earlier`, at whatever path.
    pub(crate) fn is_certainly(&self, earlier: &Self) -> bool {
        // A file system that keeps no birth times may give zero.
        let has_birth_time = self.born.is_some_and(|born| born != (0, 0));
        self == earlier && has_birth_time
    }

    /// Whether a path still holds the folder that it held. The device is left out of this, because
    /// a reboot may renumber devices.
    pub(crate) fn is_probably(&self, earlier: &Self) -> bool {
        self.inode == earlier.inode && self.born == earlier.born
    }
}

fn birth_time(metadata: &Metadata) -> Option<(i64, u32)> {
    let since_1970 = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some((since_1970.as_secs().cast_signed(), since_1970.subsec_nanos()))
}

#[cfg(unix)]
fn device_and_inode(metadata: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;

    (metadata.dev(), metadata.ino())
}

/// The standard library gives neither here, which leaves the birth time to tell folders apart.
#[cfg(not(unix))]
fn device_and_inode(_metadata: &Metadata) -> (u64, u64) {
    (0, 0)
}
