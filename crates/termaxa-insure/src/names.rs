//! Names as a directory really spells them.
//!
//! On a disk that ignores case or Unicode form, `main.py` and `Main.py` open the same file. Only the
//! directory's listing tells which of the two is there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::sys::Dir;

/// The listings of directories, each read once.
#[derive(Default)]
pub(crate) struct Listings(HashMap<PathBuf, Option<HashSet<OsString>>>);

impl Listings {
    /// Whether `path` and each folder between it and `top` are listed under exactly those names.
    pub(crate) fn has_below(&mut self, top: &Path, path: &Path) -> bool {
        let mut folders =
            path.ancestors().skip(1).take_while(|folder| folder.starts_with(top) && *folder != top);
        self.has(path) && folders.all(|folder| self.has(folder))
    }

    /// Whether `path` is listed under exactly this name. Where the directory cannot be listed, the
    /// answer is yes, so that the caller goes on to look for itself.
    pub(crate) fn has(&mut self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return true };
        if !self.0.contains_key(parent) {
            let names = Dir::open(parent).and_then(|directory| directory.names());
            self.0.insert(parent.to_owned(), names.ok().map(HashSet::from_iter));
        }
        self.0[parent].as_ref().is_none_or(|names| names.contains(name))
    }
}
