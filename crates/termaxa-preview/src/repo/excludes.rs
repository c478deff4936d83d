//! Git's ignore rules.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, iter};

use gix::bstr::{BStr, ByteSlice};
use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::{Repository, read_file};

/// The files of rules that have been read so far.
#[derive(Default)]
pub(super) struct Excludes(HashMap<PathBuf, Search>);

impl Repository {
    /// Whether a rule ignores `path` or a directory above it.
    pub(crate) fn is_excluded(&self, path: &[u8], is_directory: bool) -> bool {
        // The user's own rules rank lowest, so they cannot undo what the repository's rules ignore.
        // That spares most callers the cost of reading the configuration.
        let mut shared = vec![self.common_dir.join("info/exclude")];
        if self.excluded_by(&shared, Case::Sensitive, path, is_directory) {
            return true;
        }
        let Ok(gix) = self.gix() else { return false };
        let config = gix.config_snapshot();
        let configured = config.trusted_path("core.excludesFile").ok().flatten();
        shared.extend(configured.or_else(default_user_rules).map(|file| self.root.join(file)));
        let folds = config.boolean("core.ignoreCase") == Some(true);
        self.excluded_by(
            &shared,
            if folds { Case::Fold } else { Case::Sensitive },
            path,
            is_directory,
        )
    }

    fn excluded_by(&self, shared: &[PathBuf], case: Case, path: &[u8], is_directory: bool) -> bool {
        let mut excludes = self.excludes.borrow_mut();
        path.find_iter("/").chain([path.len()]).any(|end| {
            let (level, is_directory) = (&path[..end], is_directory || end < path.len());
            let starts = level.rfind_iter("/").map(|slash| slash + 1).chain(iter::once(0));
            let nearest_first =
                starts.map(|start| (self.absolute(&level[..start]).join(".gitignore"), start));
            let mut files = nearest_first.chain(shared.iter().map(|file| (file.clone(), 0)));
            let verdict = files.find_map(|(file, start)| {
                let rules = excludes.0.entry(file).or_insert_with_key(|file| read_rules(file));
                let name = BStr::new(&level[start..]);
                let found = rules.pattern_matching_relative_path(name, Some(is_directory), case)?;
                Some(!found.pattern.is_negative())
            });
            verdict == Some(true)
        })
    }
}

fn read_rules(file: &Path) -> Search {
    let mut rules = Search::default();
    let text = read_file(file).unwrap_or_default();
    rules
        .add_patterns_buffer(&text, file, None, Default::default())
        .map(|()| rules)
        .unwrap_or_default()
}

fn default_user_rules() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder =
        configured.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")))?;
    Some(folder.join("git/ignore"))
}
