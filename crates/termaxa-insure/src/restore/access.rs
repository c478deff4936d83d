//! Whether the user may change a path, found out beforehand so that one path does not fail the rest.

use std::path::Path;

/// Whether entries can be added to and removed from a directory. Its owner can lift its mode for that.
#[cfg(unix)]
pub(super) fn may_write_in(directory: &Path) -> bool {
    use rustix::fs::Access;
    use rustix::io::Errno;

    match rustix::fs::access(directory, Access::WRITE_OK | Access::EXEC_OK) {
        Err(Errno::ACCESS) => may_set_attributes(directory),
        Err(Errno::ROFS | Errno::PERM) => false,
        _ => true,
    }
}

/// Whether the mode and the time of an entry can be set. One that cannot be seen gets the benefit of the doubt.
#[cfg(unix)]
pub(super) fn may_set_attributes(path: &Path) -> bool {
    let user = rustix::process::geteuid();
    let Ok(stat) = crate::sys::stat(path) else { return true };
    user.is_root() || stat.owner.0 == user.as_raw()
}

#[cfg(not(unix))]
pub(super) fn may_write_in(_directory: &Path) -> bool {
    true
}

#[cfg(not(unix))]
pub(super) fn may_set_attributes(_path: &Path) -> bool {
    true
}
