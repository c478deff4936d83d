//! The paths that a git command names.

use std::path::Path;

use gix::bstr::ByteSlice;
use gix::pathspec::{Pattern, Search};
use termaxa_parse::Word;

use crate::repo::Repository;

/// A command's pathspecs. With none, or one that cannot be worked out, everything is chosen.
pub(super) struct Pathspec {
    search: Option<Search>,
}

impl Pathspec {
    pub(super) fn new(repository: &Repository, directory: &Path, words: &[Word]) -> Self {
        let root = repository.root();
        let mut patterns = Vec::new();
        for word in words {
            match pattern(word, directory, root) {
                Some(pattern) => patterns.push(pattern),
                None => return Self { search: None },
            }
        }
        if patterns.is_empty() {
            return Self { search: None };
        }
        Self { search: Search::from_specs(patterns, None, root).ok() }
    }

    pub(super) fn is_everything(&self) -> bool {
        self.search.is_none()
    }

    pub(super) fn includes_file(&mut self, path: &[u8]) -> bool {
        self.includes(path, Kind::File)
    }

    pub(super) fn includes(&mut self, path: &[u8], kind: Kind) -> bool {
        let Some(search) = &mut self.search else { return true };
        let no_attributes = &mut |_: &_, _, _, _: &mut _| false;
        let is_directory = Some(kind == Kind::Directory);
        let found =
            search.pattern_matching_relative_path(path.as_bstr(), is_directory, no_attributes);
        found.is_some_and(|found| !found.is_excluded())
    }

    pub(super) fn may_include_within(&self, directory: &[u8]) -> bool {
        let Some(search) = &self.search else { return true };
        let is_directory = Some(true);
        search.can_match_relative_path(directory.as_bstr(), is_directory)
    }
}

/// A pattern that ends in a slash matches only a directory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Directory,
}

fn pattern(word: &Word, directory: &Path, root: &Path) -> Option<Pattern> {
    let text = word.to_os_string()?;
    let mut pattern = gix::pathspec::parse(text.as_encoded_bytes(), Default::default()).ok()?;
    let prefix = directory.strip_prefix(root).ok()?;
    // gix would match a pattern for the root only against names that start with a dot.
    if pattern.normalize(prefix, root).ok()?.is_nil() {
        let everything = if pattern.is_excluded() { b":!*" } else { b":/*" };
        return gix::pathspec::parse(everything, Default::default()).ok();
    }
    if pattern.attributes.is_empty() { Some(pattern) } else { None }
}
