//! Tells real directories from links to them, so that a restore never writes through a link.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::sys;

/// Remembers the directories that it has found to be real.
#[derive(Default)]
pub(super) struct Ancestry(HashSet<PathBuf>);

/// A directory above a path that is not there as a directory.
#[derive(Clone, Copy)]
pub(super) enum Gap<'a> {
    Missing(&'a Path),
    /// A link or a file stands there.
    Occupied(&'a Path),
}

impl<'a> Gap<'a> {
    pub(super) fn path(self) -> &'a Path {
        match self {
            Self::Missing(path) | Self::Occupied(path) => path,
        }
    }
}

impl Ancestry {
    /// The topmost gap above `path`.
    pub(super) fn first_gap<'a>(&mut self, path: &'a Path) -> Option<Gap<'a>> {
        let unknown: Vec<_> =
            path.ancestors().skip(1).take_while(|above| !self.0.contains(*above)).collect();
        for above in unknown.into_iter().rev() {
            match sys::stat(above) {
                Ok(stat) if stat.is_directory() => self.0.insert(above.to_owned()),
                Ok(_) => return Some(Gap::Occupied(above)),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return Some(Gap::Missing(above));
                }
                // It is behind a shut directory, and is checked again once that is open.
                Err(_) => return None,
            };
        }
        None
    }
}
