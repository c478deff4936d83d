//! Unix: directories are walked through descriptors, and every attribute is kept.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use filetime::FileTime;
use rustix::fs::{AtFlags, CWD, Mode, OFlags};

use super::{DiskSpace, mix};
use crate::stored::{FileType, Stat, Time, Xattrs};

/// Never follows a link, and never waits for a pipe that has taken a file's place.
const READ: OFlags =
    OFlags::RDONLY.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

/// An open directory, which saves the kernel from walking the whole path for each entry.
pub(crate) struct Dir(OwnedFd);

impl Dir {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, READ | OFlags::DIRECTORY, Mode::empty())?))
    }

    pub(crate) fn names(&self) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        for entry in rustix::fs::Dir::read_from(&self.0)? {
            match entry?.file_name().to_bytes() {
                b"." | b".." => {}
                name => names.push(OsStr::from_bytes(name).to_owned()),
            }
        }
        Ok(names)
    }

    pub(crate) fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        stat_at(self.0.as_fd(), Some(name.as_ref()))
    }
}

pub(crate) fn stat(path: &Path) -> io::Result<Stat> {
    stat_at(CWD, Some(path))
}

pub(crate) fn stat_file(file: &File) -> io::Result<Stat> {
    stat_at(file.as_fd(), None)
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
fn stat_at(base: BorrowedFd<'_>, path: Option<&Path>) -> io::Result<Stat> {
    #[cfg(target_os = "linux")]
    match statx(base, path) {
        Err(rustix::io::Errno::NOSYS) => {}
        result => return Ok(result?),
    }
    let raw = match path {
        Some(path) => rustix::fs::statat(base, path, AtFlags::SYMLINK_NOFOLLOW)?,
        None => rustix::fs::fstat(base)?,
    };
    let file_type = file_type(raw.st_mode as u32);
    Ok(Stat {
        file_type,
        mode: raw.st_mode as u32 & 0o7777,
        owner: (raw.st_uid, raw.st_gid),
        size: raw.st_size as u64,
        sparse: has_holes(raw.st_size as u64, raw.st_blocks as u64),
        linked: file_type == FileType::File && raw.st_nlink > 1,
        inode: mix([raw.st_dev as u64, raw.st_ino as u64]),
        modified: Time(raw.st_mtime as i64, raw.st_mtime_nsec as u32),
        changed: Time(raw.st_ctime as i64, raw.st_ctime_nsec as u32),
    })
}

#[cfg(target_os = "linux")]
fn statx(base: BorrowedFd<'_>, path: Option<&Path>) -> rustix::io::Result<Stat> {
    use rustix::fs::StatxFlags;

    let flags = if path.is_some() { AtFlags::SYMLINK_NOFOLLOW } else { AtFlags::EMPTY_PATH };
    let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME;
    let raw = rustix::fs::statx(base, path.unwrap_or(Path::new("")), flags, wanted)?;
    let file_type = file_type(raw.stx_mode.into());
    let device = rustix::fs::makedev(raw.stx_dev_major, raw.stx_dev_minor);
    let born = raw.stx_btime;
    Ok(Stat {
        file_type,
        mode: u32::from(raw.stx_mode) & 0o7777,
        owner: (raw.stx_uid, raw.stx_gid),
        size: raw.stx_size,
        sparse: has_holes(raw.stx_size, raw.stx_blocks),
        linked: file_type == FileType::File && raw.stx_nlink > 1,
        inode: mix([device, raw.stx_ino, born.tv_sec as u64, born.tv_nsec.into()]),
        modified: Time(raw.stx_mtime.tv_sec, raw.stx_mtime.tv_nsec),
        changed: Time(raw.stx_ctime.tv_sec, raw.stx_ctime.tv_nsec),
    })
}

fn file_type(mode: u32) -> FileType {
    match rustix::fs::FileType::from_raw_mode(mode as _) {
        rustix::fs::FileType::RegularFile => FileType::File,
        rustix::fs::FileType::Directory => FileType::Directory,
        rustix::fs::FileType::Symlink => FileType::Symlink,
        _ => FileType::Special,
    }
}

fn has_holes(size: u64, blocks: u64) -> bool {
    size.saturating_sub(blocks.saturating_mul(512)) >= 4096
}

/// Whether reading a file would first download it, as from iCloud.
#[cfg(target_os = "macos")]
pub(crate) fn is_only_in_cloud(path: &Path) -> bool {
    const SF_DATALESS: u32 = 0x4000_0000;
    rustix::fs::lstat(path).is_ok_and(|raw| raw.st_flags & SF_DATALESS != 0)
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn is_only_in_cloud(_path: &Path) -> bool {
    false
}

pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    Ok(rustix::fs::open(path, READ, Mode::empty())?.into())
}

pub(crate) fn open_to_overwrite(path: &Path) -> io::Result<File> {
    let flags = OFlags::WRONLY | OFlags::TRUNC | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

/// The stretches of a file that are not holes, if the file system can tell.
#[cfg(any(target_os = "linux", target_os = "macos", target_os = "freebsd"))]
pub(crate) fn extents(file: &File, size: u64) -> Option<Vec<Range<u64>>> {
    use rustix::fs::{SeekFrom, seek};

    let mut extents = Vec::new();
    let mut at = 0;
    while at < size {
        let start = match seek(file, SeekFrom::Data(at)) {
            Err(rustix::io::Errno::NXIO) => break,
            start => start.ok()?,
        };
        at = seek(file, SeekFrom::Hole(start)).ok()?;
        extents.push(start.min(size)..at.min(size));
    }
    Some(extents)
}

#[cfg(not(any(target_os = "linux", target_os = "macos", target_os = "freebsd")))]
pub(crate) fn extents(_file: &File, _size: u64) -> Option<Vec<Range<u64>>> {
    None
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub(crate) fn xattrs(file: &File) -> Xattrs {
    use xattr::FileExt;

    let mut found = Xattrs::new();
    for name in file.list_xattr().into_iter().flatten() {
        if let Ok(Some(value)) = file.get_xattr(&name) {
            found.push((name, value));
        }
    }
    found.sort_unstable();
    found
}

/// Sets what it may: some attributes need privilege, and some file systems have none.
pub(crate) fn set_xattrs(path: &Path, wanted: &Xattrs) {
    for name in xattr::list(path).into_iter().flatten() {
        if !wanted.iter().any(|(kept, _)| *kept == name) {
            _ = xattr::remove(path, name);
        }
    }
    for (name, value) in wanted {
        _ = xattr::set(path, name, value);
    }
}

/// Sets what it may: only root can give a file away.
pub(crate) fn set_owner(path: &Path, (user, group): (u32, u32)) {
    use std::os::unix::fs::lchown;

    if lchown(path, Some(user), Some(group)).is_err() {
        _ = lchown(path, None, Some(group));
    }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub(crate) fn set_mode_of(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// Sets the times of an entry itself.
pub(crate) fn set_times(path: &Path, accessed: FileTime, modified: FileTime) -> io::Result<()> {
    filetime::set_symlink_file_times(path, accessed, modified)
}

pub(crate) fn is_owned_by(file: &File, owner: (u32, u32)) -> bool {
    file.metadata().is_ok_and(|metadata| (metadata.uid(), metadata.gid()) == owner)
}

pub(crate) fn symlink(target: &Path, link: &Path, _to_directory: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub(crate) fn remove_leaf(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).mode(0o600);
    options
}

pub(crate) fn private_folder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// Syncs a file that need not be durable until its folder has been synced too.
pub(crate) fn sync_ahead_of_folder(file: &File) -> io::Result<()> {
    if cfg!(target_os = "macos") {
        // The standard library's sync also empties the drive's cache, which is slow. The folder's
        // sync does that once for all files.
        return Ok(rustix::fs::fsync(file)?);
    }
    file.sync_data()
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder)?.sync_all() {
        // Some network file systems cannot sync a directory.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        result => result,
    }
}

/// On Linux this also keeps a backup from pushing the user's files out of the page cache.
pub(crate) fn start_writeback(_file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed);
}

/// Makes a copy that shares the original's blocks, as Btrfs and XFS can.
#[cfg(target_os = "linux")]
pub(crate) fn clone_file(original: &File, copy: &Path) -> io::Result<()> {
    let copy = private_file().create_new(true).open(copy)?;
    Ok(rustix::fs::ioctl_ficlone(&copy, original)?)
}

/// Makes a copy that shares the original's blocks, as APFS can.
#[cfg(target_os = "macos")]
pub(crate) fn clone_file(original: &File, copy: &Path) -> io::Result<()> {
    Ok(rustix::fs::fclonefileat(original, CWD, copy, rustix::fs::CloneFlags::empty())?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn clone_file(_original: &File, _copy: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Writes a file back, after which Linux moves its times at the next write through a memory map.
pub(crate) fn clean_mapped_pages(file: &File) {
    if cfg!(target_os = "linux") {
        _ = file.sync_data();
    }
}

/// Whether [`sync_file_system`] does anything.
pub(crate) const SYNCS_FILE_SYSTEMS: bool = cfg!(target_os = "linux");

/// Syncs every file on the file system that holds a folder.
pub(crate) fn sync_file_system(_folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(_folder)?)?;
    Ok(())
}

/// Tells one file system from another.
pub(crate) fn device(path: &Path) -> io::Result<u64> {
    Ok(fs::metadata(path)?.dev())
}

pub(crate) fn disk_space(folder: &Path) -> Option<DiskSpace> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    // Some network and user-space file systems report no size at all.
    if disk.f_blocks == 0 {
        return None;
    }
    Some(DiskSpace {
        free: disk.f_bavail.saturating_mul(disk.f_frsize),
        total: disk.f_blocks.saturating_mul(disk.f_frsize),
    })
}

/// What removing this name would free.
pub(crate) fn room_taken(metadata: &Metadata) -> u64 {
    if metadata.is_file() && metadata.nlink() > 1 { 0 } else { metadata.blocks() * 512 }
}
