//! Windows. Owners, hard links, holes and attributes are not kept.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::windows::fs::{FileExt, MetadataExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};

use super::DiskSpace;
use crate::stored::{FileType, Stat, Time, Xattrs};

pub(crate) struct Dir(PathBuf);

impl Dir {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub(crate) fn names(&self) -> io::Result<Vec<OsString>> {
        fs::read_dir(&self.0)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    pub(crate) fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        stat(&self.0.join(name))
    }
}

pub(crate) fn stat(path: &Path) -> io::Result<Stat> {
    describe(&fs::symlink_metadata(path)?)
}

pub(crate) fn stat_file(file: &File) -> io::Result<Stat> {
    describe(&file.metadata()?)
}

fn describe(metadata: &Metadata) -> io::Result<Stat> {
    let modified = Time::from(metadata.modified()?);
    Ok(Stat {
        // A junction counts as a symlink.
        file_type: match metadata.file_type() {
            kind if kind.is_symlink() => FileType::Symlink,
            kind if kind.is_dir() => FileType::Directory,
            _ => FileType::File,
        },
        mode: if metadata.permissions().readonly() { 0o555 } else { 0o755 },
        owner: (0, 0),
        size: metadata.len(),
        sparse: false,
        linked: false,
        inode: metadata.creation_time(),
        modified,
        changed: modified,
    })
}

pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn open_to_overwrite(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).truncate(true).open(path)
}

pub(crate) fn extents(_file: &File, _size: u64) -> Option<Vec<Range<u64>>> {
    None
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub(crate) fn xattrs(_file: &File) -> Xattrs {
    Xattrs::new()
}

pub(crate) fn set_xattrs(_path: &Path, _wanted: &Xattrs) {}

pub(crate) fn set_owner(_path: &Path, _owner: (u32, u32)) {}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub(crate) fn set_mode_of(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

pub(crate) fn is_owned_by(_file: &File, _owner: (u32, u32)) -> bool {
    true
}

pub(crate) fn device(_path: &Path) -> io::Result<u64> {
    Ok(0)
}

pub(crate) fn symlink(target: &Path, link: &Path, to_directory: bool) -> io::Result<()> {
    if to_directory { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// A link to a directory is removed as a directory is.
pub(crate) fn remove_leaf(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error))
}

pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    options
}

pub(crate) fn private_folder() -> DirBuilder {
    DirBuilder::new()
}

pub(crate) fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn start_writeback(_file: &File) {}

pub(crate) fn clone_file(_original: &File, _copy: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn clean_mapped_pages(_file: &File) {}

pub(crate) const SYNCS_FILE_SYSTEMS: bool = false;

pub(crate) fn sync_file_system(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn disk_space(folder: &Path) -> Option<DiskSpace> {
    let disk = fs4::statvfs(folder).ok()?;
    Some(DiskSpace { free: disk.available_space(), total: disk.total_space() })
}

/// What removing this name would free, with NTFS's usual size of a cluster.
pub(crate) fn room_taken(metadata: &Metadata) -> u64 {
    metadata.len().next_multiple_of(4096)
}
