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
        let (device, inode) = device_and_inode(path)?;
        Some(Self { device, inode, born: birth_time(&metadata) })
    }

    /// Whether this is certainly the folder that was once seen as `earlier`, at whatever path.
    pub(crate) fn is_certainly(&self, earlier: &Self) -> bool {
        self == earlier && self.birth().is_some()
    }

    /// Whether a path still holds the folder that it held as `earlier`.
    pub(crate) fn is_probably(&self, earlier: &Self) -> bool {
        // NTFS never gives an id out twice, while sync and copy tools do set a folder's birth time.
        if cfg!(windows) && (self.device, self.inode) == (earlier.device, earlier.inode) {
            return true;
        }
        let (Some(birth), Some(earlier_birth)) = (self.birth(), earlier.birth()) else {
            // Mounting a disk again may renumber everything on it.
            return self.inode == earlier.inode || self.device != earlier.device;
        };
        // macOS moves a birth time back when a folder is given an older modification time.
        let was_backdated = self.inode != 0 && self.inode == earlier.inode && birth < earlier_birth;
        birth == earlier_birth || was_backdated
    }

    /// A file system that keeps no birth times may give zero.
    fn birth(&self) -> Option<(i64, u32)> {
        self.born.filter(|born| *born != (0, 0))
    }
}

fn birth_time(metadata: &Metadata) -> Option<(i64, u32)> {
    let since_1970 = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some((since_1970.as_secs().cast_signed(), since_1970.subsec_nanos()))
}

#[cfg(unix)]
fn device_and_inode(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    let metadata = path.metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(windows)]
fn device_and_inode(path: &Path) -> Option<(u64, u64)> {
    let folder = winapi_util::Handle::from_path_any(path).ok()?;
    let identity = winapi_util::file::information(folder).ok()?;
    Some((identity.volume_serial_number(), identity.file_index()))
}

/// WebAssembly has neither, which leaves the birth time to tell folders apart.
#[cfg(not(any(unix, windows)))]
fn device_and_inode(_path: &Path) -> Option<(u64, u64)> {
    Some((0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(device: u64, inode: u64, born: i64) -> FolderIdentity {
        FolderIdentity { device, inode, born: Some((born, 0)) }
    }

    #[test]
    fn a_folder_is_known_again_on_disks_of_every_kind() {
        for (earlier, now, is_same, case) in [
            (folder(1, 7, 50), folder(2, 7, 50), true, "a reboot renumbered the devices"),
            (folder(1, 7, 50), folder(1, 8, 50), true, "the disk has no lasting inodes"),
            (folder(1, 7, 50), folder(1, 7, 20), true, "it was backdated"),
            (folder(1, 7, 50), folder(1, 7, 60), cfg!(windows), "its inode was reused"),
            (folder(1, 7, 50), folder(1, 8, 20), false, "an older one was moved here"),
            (folder(1, 7, 0), folder(2, 8, 0), true, "a share was mounted again"),
            (folder(1, 7, 0), folder(1, 8, 0), false, "it was replaced, with no birth times"),
        ] {
            assert_eq!(now.is_probably(&earlier), is_same, "{case}");
        }
    }
}
