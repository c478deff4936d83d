//! Reading and replacing the user's configuration files.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::error::{Malformed, WiringError};

/// A file's text, or `None` if there is no file.
pub(super) fn read(path: &Path) -> Result<Option<String>, WiringError> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(WiringError::io(path, error)),
    };
    match String::from_utf8(bytes) {
        // ASCII in UTF-16 is valid UTF-8 too, apart from its zero bytes.
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        _ => Err(WiringError::malformed(path, Malformed::NotUtf8)),
    }
}

/// Replaces a file in one step. A link stays a link, and permissions are kept.
pub(super) fn write(path: &Path, text: &str) -> Result<(), WiringError> {
    replace(path, text).map_err(|error| WiringError::io(path, error))
}

/// Like [`write`], for a file of the gate's own. Folders that it makes are for the user alone.
pub(super) fn write_private(path: &Path, text: &str) -> Result<(), WiringError> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let folder = path.parent().unwrap_or(path);
    builder.recursive(true).create(folder).map_err(|error| WiringError::io(folder, error))?;
    write(path, text)
}

/// Removes a file. Linked settings are emptied instead, since the user made the link.
pub(super) fn remove(path: &Path) -> Result<(), WiringError> {
    if path.is_symlink() && has_extension(path, "json") {
        return write(path, "{}\n");
    }
    fs::remove_file(path).map_err(|error| WiringError::io(path, error))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(target) = fs::canonicalize(path) else {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        return fs::File::create_new(path)?.write_all(text.as_bytes());
    };
    // A rename would get round a file that its owner made read-only, so we first open it to write.
    let existing = fs::OpenOptions::new().write(true).open(&target)?;
    let permissions = existing.metadata()?.permissions();
    drop(existing);

    let mut staged = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(permissions)?;
    staged.as_file().sync_all()?;
    staged.persist(target)?;
    Ok(())
}

pub(super) fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|extension| extension == expected)
}

/// Whether both paths lead to one file that exists.
pub(super) fn same_file(a: &Path, b: &Path) -> bool {
    match (fs::canonicalize(a), fs::canonicalize(b)) {
        (Ok(a), Ok(b)) => a == b,
        _ => false,
    }
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
