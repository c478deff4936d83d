//! The paths that opaque code is given.
//!
//! Nothing is known of what the code does with them, so they make no effect and change no verdict.
//! They only tell insurance where to look besides the project.

use super::{Last, Reader};
use crate::text::listed;
use crate::{FileOp, Place, Target, Word, limits};

/// The most words of one step that are tried as paths.
const MOST_WORDS: usize = 1_000;

/// Variables that say where programs and libraries are found.
const SEARCH_PATHS: &str = "PATH PYTHONPATH NODE_PATH CLASSPATH GOPATH GEM_PATH PERL5LIB RUBYLIB \
    CPATH LIBRARY_PATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH";

impl Reader<'_> {
    /// Notes on the current step which existing paths outside the project its words and variables name.
    pub(super) fn note_paths_given(&mut self) {
        let Some(index) = self.current else { return };
        if !self.is_on_this_machine() {
            return;
        }
        let arguments = self.steps[index].words.iter().skip(1);
        let variables =
            self.scope.environment.iter().filter(|(name, _)| !listed(SEARCH_PATHS, name));
        let words = arguments.chain(variables.map(|(_, value)| value));
        let texts = words.filter_map(Word::known).filter(|text| may_hold_path(text));

        let mut given = Vec::new();
        // The preview finds the links that are on the disk, and these are not there yet.
        let new_links = self.traces.symlinks.iter().filter_map(|link| link.to_str());
        for candidate in texts.flat_map(candidates).chain(new_links).take(MOST_WORDS) {
            if let Some(target) = self.existing_outside_project(candidate)
                && !given.contains(&target)
            {
                given.push(target);
            }
        }
        self.steps[index].paths_given = given;
    }

    fn existing_outside_project(&self, text: &str) -> Option<Target> {
        // No shell expands the `~` of `--data=~/notes`, but many programs do.
        let word = self.expand_home(&Word::new(text));
        let target = self.target_for(Some(FileOp::Read), &word, Last::Follow);
        let path = target.path()?;
        let project = self.world.layout().project.as_ref();
        let is_in_project = project.is_some_and(|project| path.starts_with(project));
        if is_in_project || target.place == Place::Device {
            return None;
        }
        self.world.entry(path)?;
        Some(target)
    }
}

/// Whether a word may be or hold a path, as opposed to a program's text.
fn may_hold_path(text: &str) -> bool {
    text.len() <= limits::PATH_BYTES && !text.contains('\n')
}

/// Each part of a word that may be a path: the whole, the value of `--out=PATH`, `OUT=PATH` or
/// `-oPATH`, and each item of a list or a URL such as `sqlite:///PATH`.
fn candidates(text: &str) -> Vec<&str> {
    let value = match text.split_once('=') {
        Some((_, value)) => value,
        None if text.starts_with("--") => "",
        None if text.starts_with('-') => text.get(2..).unwrap_or_default(),
        None => text,
    };
    let mut candidates = vec![value];
    if value != text && !text.starts_with('-') {
        candidates.push(text);
    }
    if value.contains([',', ':']) {
        candidates.extend(value.split([',', ':']));
    }
    candidates.retain(|candidate| !candidate.is_empty());
    candidates
}
