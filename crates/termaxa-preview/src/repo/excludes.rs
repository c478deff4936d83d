//! Git's ignore rules.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::config::user_file;
use super::{Repository, directory_lengths, read_file};

/// The files of rules that have been read so far.
#[derive(Default)]
pub(super) struct Excludes(HashMap<PathBuf, Search>);

/// The rules that apply besides those in `.gitignore` files.
struct SharedRules {
    /// Their files, from the highest rank to the lowest.
    files: Vec<PathBuf>,
    case: Case,
}

impl Repository {
    /// Whether a rule ignores `path` or a directory above it.
    pub(crate) fn is_excluded(&self, path: &[u8], is_directory: bool) -> bool {
        // The user's own rules rank lowest, so they cannot undo what the repository's rules ignore.
        // That spares most callers the cost of reading the configuration.
        let files = vec![self.common_dir.join("info/exclude")];
        let mut shared = SharedRules { files, case: Case::Sensitive };
        if self.is_excluded_with(&shared, path, is_directory) {
            return true;
        }
        let Ok(gix) = self.gix() else { return false };
        let configured = gix.config_snapshot().trusted_path("core.excludesFile").ok().flatten();
        if let Some(file) = configured.or_else(|| user_file("ignore")) {
            shared.files.push(self.root().join(file));
        }
        if self.is_on("core.ignoreCase") {
            shared.case = Case::Fold;
        }
        self.is_excluded_with(&shared, path, is_directory)
    }

    fn is_excluded_with(&self, shared: &SharedRules, path: &[u8], is_directory: bool) -> bool {
        for slash in path.find_iter("/") {
            let is_directory = true;
            if self.is_itself_excluded(shared, &path[..slash], is_directory) {
                return true;
            }
        }
        self.is_itself_excluded(shared, path, is_directory)
    }

    /// The nearest file that has a matching rule decides.
    fn is_itself_excluded(&self, shared: &SharedRules, path: &[u8], is_directory: bool) -> bool {
        let mut files = Vec::new();
        for length in directory_lengths(path).into_iter().rev() {
            let (directory, below) = path.split_at(length);
            files.push((self.absolute(directory).join(".gitignore"), below));
        }
        files.extend(shared.files.iter().map(|file| (file.clone(), path)));

        let mut known = self.excludes.borrow_mut();
        for (file, below) in files {
            let rules = known.0.entry(file).or_insert_with_key(|file| read_rules(file));
            let below = below.as_bstr();
            let found =
                rules.pattern_matching_relative_path(below, Some(is_directory), shared.case);
            if let Some(found) = found {
                return !found.pattern.is_negative();
            }
        }
        false
    }
}

fn read_rules(file: &Path) -> Search {
    let mut rules = Search::default();
    let text = read_file(file).unwrap_or_default();
    match rules.add_patterns_buffer(&text, file, None, Default::default()) {
        Ok(()) => rules,
        Err(_) => Search::default(),
    }
}
