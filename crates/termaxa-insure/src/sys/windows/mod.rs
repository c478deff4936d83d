//! Windows. Owners, access lists, holes, attributes and alternate streams are not kept.

mod stat;

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, FileTimes, Metadata, OpenOptions};
use std::ops::Range;
use std::os::windows::fs::{FileExt, symlink_dir, symlink_file};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::{Duration, SystemTime};
use std::{io, thread};

use filetime::FileTime;
use stat::open_attributes;
pub(crate) use stat::{is_only_in_cloud, stat, stat_file};
use windows_sys::Win32::Foundation::{ERROR_PRIVILEGE_NOT_HELD, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

use super::DiskSpace;
use crate::stored::{Stat, Time, Xattrs};

/// A virus scanner or the search indexer holds a new file for a moment. These are the pauses, in
/// milliseconds, after which a change that it has blocked is tried again.
const PAUSES: [u64; 5] = [0, 10, 40, 150, 500];

/// A spelling of an absolute path that Windows takes as it stands. Otherwise it would take `nul` for
/// the device and drop the dot of `notes.`, though Git Bash and WSL make such files.
pub(super) fn literal(path: &Path) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path.to_owned() };
    let mut literal = match prefix.kind() {
        Prefix::Disk(drive) if path.has_root() => {
            PathBuf::from(format!(r"\\?\{}:\", char::from(drive)))
        }
        Prefix::UNC(server, share) => {
            PathBuf::from(format!(r"\\?\UNC\{}\{}\", server.display(), share.display()))
        }
        _ => return path.to_owned(),
    };
    literal.extend(components.filter(|component| *component != Component::RootDir));
    literal
}

pub(crate) struct Dir(PathBuf);

impl Dir {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(literal(path)))
    }

    pub(crate) fn names(&self) -> io::Result<Vec<OsString>> {
        fs::read_dir(&self.0)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    pub(crate) fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        stat(&self.0.join(name))
    }
}

pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    File::open(literal(path))
}

pub(crate) fn open_to_overwrite(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).truncate(true).open(literal(path))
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

/// Sets the times of an entry itself, even one that is read-only.
pub(crate) fn set_times(path: &Path, accessed: FileTime, modified: FileTime) -> io::Result<()> {
    let times = FileTimes::new().set_accessed(system_time(accessed));
    open_attributes(path, FILE_WRITE_ATTRIBUTES)?
        .set_times(times.set_modified(system_time(modified)))
}

fn system_time(time: FileTime) -> SystemTime {
    Time(time.unix_seconds(), time.nanoseconds()).into()
}

/// A symlink needs Developer Mode or an administrator. Without either, a link to a folder can only
/// have been a junction.
pub(crate) fn symlink(target: &Path, link: &Path, to_directory: bool) -> io::Result<()> {
    if !to_directory {
        return symlink_file(target, link);
    }
    match symlink_dir(target, link) {
        Err(error) if is(&error, ERROR_PRIVILEGE_NOT_HELD) && target.is_absolute() => {
            junction::create(target, link)
        }
        made => made,
    }
}

/// A link to a directory is removed as a directory is.
pub(crate) fn remove_leaf(path: &Path) -> io::Result<()> {
    displace(path, || {
        fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error))
    })
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let to = literal(to);
    displace(&to, || fs::rename(literal(from), &to))
}

/// Makes a change that removes or replaces `path`, though that is read-only or briefly held.
fn displace(path: &Path, change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let mut result = change();
    if !result.as_ref().is_err_and(is_blocked) {
        return result;
    }
    let is_read_only =
        fs::symlink_metadata(path).is_ok_and(|it| it.is_file() && it.permissions().readonly());
    if is_read_only {
        set_mode(path, 0o755)?;
    }
    for pause in PAUSES {
        thread::sleep(Duration::from_millis(pause));
        result = change();
        if !result.as_ref().is_err_and(is_blocked) {
            break;
        }
    }
    if is_read_only && result.is_err() {
        set_mode(path, 0o555)?;
    }
    result
}

fn is_blocked(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied || is(error, ERROR_SHARING_VIOLATION)
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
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

/// Makes a copy that shares the original's blocks, as ReFS and a Dev Drive can.
pub(crate) fn clone_file(original: &File, copy: &Path) -> io::Result<()> {
    reflink_copy::reflink_file_to_path(original, copy)
}

pub(crate) fn sync_ahead_of_folder(file: &File) -> io::Result<()> {
    file.sync_data()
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
