//! Paths that a link cannot redirect, for a restore in a folder where somebody else may be at work.
//!
//! On Linux a directory is opened without following any link, and is then named through `/proc`.
//! Elsewhere, and without `openat2` or `/proc`, the path stands as it is and only the checks before it hold.
//! On Windows it is spelt so that every name is taken literally.

use std::fs::File;
use std::io;
#[cfg(target_os = "linux")]
use std::os::fd::OwnedFd;
use std::path::Path;

#[cfg(target_os = "linux")]
use rustix::fs::{Mode, OFlags};

/// Calls `act` with a path to the entry at the canonical `path`, whatever becomes of the directories
/// above it. `act` must not follow the entry itself.
pub(crate) fn beside<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) => itself(parent, |parent| act(&parent.join(name))),
        None => act(path),
    }
}

/// Calls `act` with a path that leads to the entry at the canonical `path`, and fails if that is a link.
pub(crate) fn itself<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;
        use std::sync::LazyLock;

        static HAS_PROC: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/fd").is_dir());
        if let Some(held) = hold(path)?
            && *HAS_PROC
        {
            return act(format!("/proc/self/fd/{}", held.as_raw_fd()).as_ref());
        }
    }
    #[cfg(windows)]
    let path = &super::literal(path);
    act(path)
}

/// Creates a private file at the canonical `path`. This is much quicker than going through [`beside`].
pub(crate) fn create(path: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Some(file) =
        open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, Mode::from(0o600))?
    {
        return Ok(file.into());
    }
    super::private_file().create_new(true).open(path)
}

/// Renames between two canonical paths, whatever becomes of the directories above them.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some((old_parent, old_name)) = from.parent().zip(from.file_name())
        && let Some((new_parent, new_name)) = to.parent().zip(to.file_name())
        && let Some((old_parent, new_parent)) = hold(old_parent)?.zip(hold(new_parent)?)
    {
        return Ok(rustix::fs::renameat(old_parent, old_name, new_parent, new_name)?);
    }
    #[cfg(windows)]
    return super::rename(from, to);
    #[cfg(unix)]
    std::fs::rename(from, to)
}

#[cfg(target_os = "linux")]
fn hold(path: &Path) -> io::Result<Option<OwnedFd>> {
    open(path, OFlags::PATH, Mode::empty())
}

/// A handle that was opened through no link. An old kernel, or a container's filter, gives none.
#[cfg(target_os = "linux")]
fn open(path: &Path, flags: OFlags, mode: Mode) -> io::Result<Option<OwnedFd>> {
    use rustix::fs::{CWD, ResolveFlags, openat2};
    use rustix::io::Errno;

    match openat2(CWD, path, flags | OFlags::CLOEXEC, mode, ResolveFlags::NO_SYMLINKS) {
        Ok(held) => Ok(Some(held)),
        Err(Errno::NOSYS | Errno::PERM) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_swapped_in_before_or_meanwhile_redirects_nothing() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name| scratch.path().canonicalize().unwrap().join(name);
        for name in ["work", "elsewhere"] {
            fs::create_dir(at(name)).unwrap();
        }
        let swap_then_write = |file: &Path| {
            fs::rename(at("work"), at("moved"))?;
            symlink("elsewhere", at("work"))?;
            fs::write(file, "")
        };
        beside(&at("work/file"), swap_then_write).unwrap();
        assert!(beside(&at("work/file"), |file| fs::write(file, "")).is_err());
        assert!(itself(&at("work"), |folder| fs::write(folder.join("file"), "")).is_err());
        assert!(at("moved/file").exists() && !at("elsewhere/file").exists());
    }
}
