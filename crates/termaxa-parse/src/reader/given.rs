//! The paths that opaque code is given.
//!
//! Nothing is known of what the code does with them, so they make no effect and change no verdict.
//! They only tell insurance where to look besides the project.

use super::{Last, Reader};
use crate::model::word::is_absolute;
use crate::text::listed;
use crate::{Entry, FileOp, Place, Target, Word, limits};

/// The most words of one step that are tried as paths.
const MOST_WORDS: usize = 1_000;

/// A larger file that code mentions is far more likely its input than its output.
const MOST_BYTES_OF_A_MENTIONED_FILE: u64 = 16_000_000;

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

        let mut given = self.steps[index].paths_given.clone();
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

    /// Notes the files outside the project that code on the command line spells out, since any
    /// function that is not known may write them.
    pub(crate) fn note_files_mentioned(&mut self, code: &str) {
        let Some(index) = self.current else { return };
        let texts = code.split(['\'', '"', '`']).filter(|text| is_spelt_as_outside(text));
        for text in texts.take(MOST_WORDS) {
            if let Some(target) = self.existing_outside_project(text)
                && let Some(Entry::File { len }) = target.path().and_then(|it| self.world.entry(it))
                && len <= MOST_BYTES_OF_A_MENTIONED_FILE
                && !self.steps[index].paths_given.contains(&target)
            {
                self.steps[index].paths_given.push(target);
            }
        }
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

fn is_spelt_as_outside(text: &str) -> bool {
    may_hold_path(text) && (is_absolute(text) || text.starts_with("~/") || text.starts_with("../"))
}

/// Each part of a word that may be a path: the whole, the value of `--out=PATH`, `OUT=PATH` or
/// `-oPATH`, and each item of a list or a URL such as `sqlite:///PATH`. A glob that the
/// program expands itself stands for the folder in which it starts.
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
    if let Some((start, _)) = value.split_once('*')
        && let Some((folder, _)) = start.rsplit_once('/')
    {
        candidates.push(folder);
    }
    candidates.retain(|candidate| !candidate.is_empty());
    candidates
}
