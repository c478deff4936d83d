//! What is known of paths: which are the gate's, secret, rebuildable or the system's.
//!
//! A policy names a [`Place`](crate::Place) and not a path, so that one rule holds on every machine.
//! [`classify`] gives a path its place, from the lists that the other files hold.

pub(crate) mod agents;
pub(crate) mod classify;
mod home;
pub(crate) mod installed;
pub mod off_switches;
pub(crate) mod products;
pub mod secrets;
pub(crate) mod system;
pub(crate) mod windows;

use std::ffi::OsStr;
use std::path::Path;

/// The last component of a path. It is empty if it is not UTF-8, since no list holds such a name.
fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// The components of a path, in a form that a slice pattern can match.
fn names_of(path: &Path) -> Vec<&str> {
    path.iter().map(|name| name.to_str().unwrap_or_default()).collect()
}
