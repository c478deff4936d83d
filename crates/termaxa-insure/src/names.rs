//! Names as a directory really spells them.
//!
//! On a disk that ignores case or Unicode form, `main.py` and `Main.py` open the same file. Only the
//! directory's listing tells which of the two is there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::sys::{self, Dir};

/// The listings of directories, each read once.
#[derive(Default)]
pub(crate) struct Listings(HashMap<PathBuf, Option<HashSet<OsString>>>);

impl Listings {
    /// Whether `folder` and each one between it and `top` are listed under exactly those names.
    pub(crate) fn has_below(&mut self, top: &Path, folder: &Path) -> bool {
        let mut folders = folder.ancestors().take_while(|it| it.starts_with(top) && *it != top);
        folders.all(|folder| self.has(folder))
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

    /// The path under which the entry that `path` opens is listed, if that is spelt otherwise.
    pub(crate) fn respelt(&mut self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?.to_str()?;
        if !may_be_respelt(path, name) || self.has(path) {
            return None;
        }
        let names = self.0.get(path.parent()?)?.as_ref()?;
        let lowercase = name.to_lowercase();
        let inode = sys::stat(path).ok()?.inode;
        for listed in names {
            let twin = path.with_file_name(listed);
            let is_other_case = listed.to_string_lossy().to_lowercase() == lowercase;
            let is_other_form =
                !name.is_ascii() && sys::stat(&twin).is_ok_and(|stat| stat.inode == inode);
            if is_other_case || is_other_form {
                return Some(twin);
            }
        }
        None
    }
}

/// One look at the name in the other case saves a listing, where the disk tells the two apart.
fn may_be_respelt(path: &Path, name: &str) -> bool {
    let has_lowercase = name.contains(|c: char| c.is_ascii_lowercase());
    let other = if has_lowercase { name.to_ascii_uppercase() } else { name.to_ascii_lowercase() };
    !name.is_ascii() || (other != name && sys::stat(&path.with_file_name(other)).is_ok())
}
