//! The paths that a git command names.

use std::path::Path;

use gix::bstr::ByteSlice;
use gix::pathspec::Search;
use termaxa_parse::Word;

use crate::repo::Repository;

/// A command's pathspecs. With none, or one that cannot be worked out, everything is chosen.
pub(super) struct Pathspec(Option<Search>);

impl Pathspec {
    pub(super) fn new(repository: &Repository, directory: &Path, words: &[Word]) -> Self {
        let root = repository.root();
        let parse = |word: &Word| {
            let text = word.to_os_string()?;
            let mut pattern =
                gix::pathspec::parse(text.as_encoded_bytes(), Default::default()).ok()?;
            let prefix = directory.strip_prefix(root).ok()?;
            // gix would match a pattern for the root only against names that start with a dot.
            if pattern.normalize(prefix, root).ok()?.is_nil() {
                let everything = if pattern.is_excluded() { b":!*" } else { b":/*" };
                return gix::pathspec::parse(everything, Default::default()).ok();
            }
            pattern.attributes.is_empty().then_some(pattern)
        };
        let patterns: Option<Vec<_>> = words.iter().map(parse).collect();
        let patterns = patterns.filter(|patterns| !patterns.is_empty());
        Self(patterns.and_then(|patterns| Search::from_specs(patterns, None, root).ok()))
    }

    pub(super) fn is_everything(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn includes(&mut self, path: &[u8], is_directory: bool) -> bool {
        self.0.as_mut().is_none_or(|search| {
            let no_attributes = &mut |_: &_, _, _, _: &mut _| false;
            search
                .pattern_matching_relative_path(path.as_bstr(), Some(is_directory), no_attributes)
                .is_some_and(|found| !found.is_excluded())
        })
    }

    pub(super) fn may_include_within(&self, directory: &[u8]) -> bool {
        self.0
            .as_ref()
            .is_none_or(|search| search.can_match_relative_path(directory.as_bstr(), Some(true)))
    }
}
