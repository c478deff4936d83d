//! What is known of paths: which are guarded, secret, rebuildable or the system's.

pub(crate) mod guarded;
pub(crate) mod machine;
pub(crate) mod products;
pub(crate) mod windows;

use std::ffi::OsStr;
use std::path::Path;

pub(crate) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}
