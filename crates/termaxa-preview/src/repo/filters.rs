//! Which files pass through a clean filter that may strip content, as `nbstripout` does.
//!
//! Git calls such a file unchanged although it holds only a part of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};

use super::config::user_file;
use super::{Repository, directory_lengths, read_file};

/// Filters that keep all of a file, encrypted or beside the objects.
const LOSSLESS: [&str; 6] = ["lfs", "git-crypt", "crypt", "annex", "fat", "git-agecrypt"];

/// For each file of attributes that has been read, the patterns that it gives such a filter.
#[derive(Default)]
pub(super) struct LossyFilters(HashMap<PathBuf, Vec<Pattern>>);

impl Repository {
    /// Whether any line gives `path` such a filter. A later line may take it off again, which only
    /// costs a needless comparison of the file's bytes.
    pub(super) fn may_strip(&self, path: &[u8]) -> bool {
        let mut files = vec![(self.common_dir.join("info/attributes"), path)];
        files.extend(user_file("attributes").map(|file| (file, path)));
        for length in directory_lengths(path) {
            let (directory, below) = path.split_at(length);
            files.push((self.absolute(directory).join(".gitattributes"), below));
        }
        let mut known = self.filters.borrow_mut();
        for (file, below) in files {
            let patterns = known.0.entry(file).or_insert_with_key(|file| lossy_patterns(file));
            if patterns.iter().any(|pattern| matches(pattern, below)) {
                return true;
            }
        }
        false
    }
}

fn matches(pattern: &Pattern, path: &[u8]) -> bool {
    let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
    let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    pattern.matches_repo_relative_path(path.as_bstr(), name_start, Some(false), Case::Fold, mode)
}

fn lossy_patterns(file: &Path) -> Vec<Pattern> {
    let text = read_file(file).unwrap_or_default();
    let mut patterns = Vec::new();
    for (kind, assignments, _) in gix::attrs::parse(&text).flatten() {
        if !assignments.flatten().any(is_lossy_filter) {
            continue;
        }
        match kind {
            gix::attrs::parse::Kind::Pattern(pattern) => patterns.push(pattern),
            // Any file could be given a macro.
            gix::attrs::parse::Kind::Macro(_) => patterns.extend(Pattern::from_bytes(b"*")),
        }
    }
    patterns
}

fn is_lossy_filter(assignment: gix::attrs::AssignmentRef<'_>) -> bool {
    let Some(name) = assignment.state.as_bstr() else { return false };
    // A second key of git-crypt's has a filter such as `git-crypt-work`.
    let is_lossless = LOSSLESS.iter().any(|known| name == known) || name.starts_with(b"git-crypt-");
    assignment.name.as_str() == "filter" && !is_lossless
}
