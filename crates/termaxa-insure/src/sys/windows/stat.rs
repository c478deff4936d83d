//! What Windows knows of an entry. The standard library gives neither its id nor its change time.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_BASIC_INFO,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo,
    GetFileInformationByHandleEx,
};

use super::literal;
use crate::stored::{FileType, Stat, Time};
use crate::sys::mix;

/// Windows counts time in ticks of 100 ns from 1601.
const TICKS_IN_A_SECOND: i64 = 10_000_000;
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

pub(crate) fn stat(path: &Path) -> io::Result<Stat> {
    match open_attributes(path, FILE_READ_ATTRIBUTES) {
        Ok(entry) => stat_file(&entry),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(error),
        // What cannot be opened at all is still described by its folder.
        Err(_) => describe(&fs::symlink_metadata(literal(path))?),
    }
}

pub(crate) fn stat_file(file: &File) -> io::Result<Stat> {
    let mut stat = describe(&file.metadata()?)?;
    let identity = winapi_util::file::information(file)?;
    // NTFS never gives an id out twice. A time of birth would not do here: a file that is renamed to
    // a name that was just deleted takes over that one's.
    stat.inode = mix([identity.volume_serial_number(), identity.file_index()]);
    stat.linked = stat.file_type == FileType::File && identity.number_of_links() > 1;
    if let Some(changed) = change_time(file) {
        stat.changed = changed;
    } else if stat.is_directory() {
        // FAT moves no time when a folder's entries change, so its old listing is never trusted.
        stat.changed = Time::now();
    }
    Ok(stat)
}

/// Whether reading a file would first download it, as from OneDrive.
pub(crate) fn is_only_in_cloud(path: &Path) -> bool {
    let elsewhere = FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | FILE_ATTRIBUTE_OFFLINE;
    fs::symlink_metadata(literal(path)).is_ok_and(|it| it.file_attributes() & elsewhere != 0)
}

/// Opens a file, a folder or a link itself. With such `access`, no other program's lock is in the way.
pub(super) fn open_attributes(path: &Path, access: u32) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    OpenOptions::new().access_mode(access).custom_flags(flags).open(literal(path))
}

fn describe(metadata: &Metadata) -> io::Result<Stat> {
    let modified = Time::from(metadata.modified()?);
    let file_type = match metadata.file_type() {
        // A junction counts as a symlink.
        kind if kind.is_symlink() => FileType::Symlink,
        kind if kind.is_dir() => FileType::Directory,
        _ => FileType::File,
    };
    Ok(Stat {
        file_type,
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

#[expect(unsafe_code, reason = "no library that we use has this call")]
fn change_time(file: &File) -> Option<Time> {
    let mut times = FILE_BASIC_INFO::default();
    let size = size_of::<FILE_BASIC_INFO>() as u32;
    // SAFETY: the handle is open, and the buffer has the type and the size that this class asks for.
    let is_filled = unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw mut times).cast(),
            size,
        )
    };
    if is_filled == 0 || times.ChangeTime == 0 {
        return None;
    }
    let seconds = times.ChangeTime / TICKS_IN_A_SECOND - SECONDS_BEFORE_1970;
    Some(Time(seconds, (times.ChangeTime % TICKS_IN_A_SECOND) as u32 * 100))
}
