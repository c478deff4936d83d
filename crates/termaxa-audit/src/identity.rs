//! Recognising a folder under a new name.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// What a rename leaves unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    device: u64,
    inode: u64,
    /// Seconds and nanoseconds. A file system hands a freed inode out again at once, and only its
    /// birth time tells the new folder from the old.
    born: Option<(i64, u32)>,
}

impl Identity {
    #[cfg(target_os = "linux")]
    pub(crate) fn of(path: &Path) -> Option<Self> {
        use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};

        // The standard library has no birth time under musl.
        let Ok(stat) = statx(CWD, path, AtFlags::empty(), StatxFlags::INO | StatxFlags::BTIME)
        else {
            return Self::from_metadata(path);
        };
        let has_birth = stat.stx_mask & StatxFlags::BTIME.bits() != 0;
        Some(Self {
            device: makedev(stat.stx_dev_major, stat.stx_dev_minor),
            inode: stat.stx_ino,
            born: has_birth.then_some((stat.stx_btime.tv_sec, stat.stx_btime.tv_nsec)),
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(path)
    }

    fn from_metadata(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let age =
            metadata.created().ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
        let born = age.map(|age| (age.as_secs().cast_signed(), age.subsec_nanos()));
        #[cfg(unix)]
        let (device, inode) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.dev(), metadata.ino())
        };
        #[cfg(not(unix))]
        let (device, inode) = (0, 0);
        Some(Self { device, inode, born })
    }

    /// Whether this is certainly the folder that was once seen as `earlier`.
    pub(crate) fn proves(&self, earlier: &Self) -> bool {
        self == earlier && self.born.is_some_and(|born| born != (0, 0))
    }

    /// Whether a path still holds the folder that it held. A reboot may renumber devices.
    pub(crate) fn resembles(&self, earlier: &Self) -> bool {
        (self.inode, self.born) == (earlier.inode, earlier.born)
    }
}
