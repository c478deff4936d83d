//! From a word to the path that the kernel would reach.

use std::path::{Component, Path, PathBuf};

use super::Reader;
use crate::model::word::{FRESH_HOLE, HOLE, is_hole, show, to_path};
use crate::{Content, Entry, FileOp, Location, Place, Target, Word};

/// Linux's own limit.
const MAX_LINKS: usize = 40;

/// Whether a symlink in the last component is followed. A trailing slash always follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Last {
    Follow,
    Keep,
}

impl Reader<'_> {
    /// `word` under the working directory, still unresolved.
    pub(crate) fn absolute(&self, word: &Word) -> Word {
        let text = word.text();
        if text.starts_with(['/', HOLE]) || Path::new(text).is_absolute() {
            word.clone()
        } else {
            self.scope.directory.join(text)
        }
    }

    /// The local path that `word` names, following symlinks, if it is known exactly.
    pub(crate) fn path(&self, word: &Word) -> Option<PathBuf> {
        let absolute = self.absolute(word);
        let text = absolute.known().filter(|_| self.scope.host.is_none())?;
        Some(self.walk(&to_path(text), Last::Follow))
    }

    /// The home directory, as the program being read would find it.
    pub(crate) fn home(&self) -> Word {
        let usual = self.world.layout().home.as_ref().filter(|_| self.scope.host.is_none());
        let set = self.scope.environment.get("HOME").cloned();
        set.or(usual.map(Word::from_path)).unwrap_or_else(|| Word::inherited("HOME"))
    }

    /// `word` with a leading `~` expanded, for a path that no shell has seen.
    pub(crate) fn expand_home(&self, word: &Word) -> Word {
        match word.text().strip_prefix("~/").or((word.text() == "~").then_some("")) {
            Some(rest) => self.home().join(rest).written_as(word.text()),
            None => word.clone(),
        }
    }

    /// The path under which the overlay knows `word`. It may have holes for parts of names.
    pub(super) fn key(&self, word: &Word, last: Last) -> Option<PathBuf> {
        let absolute = self.absolute(word);
        let text = absolute.text();
        let is_named = !word.text().is_empty() && !text.contains(HOLE);
        (self.scope.host.is_none() && is_named).then(|| self.walk_text(text, last))
    }

    /// What `word` leads to, following symlinks.
    pub(crate) fn entry(&self, word: &Word) -> Option<Entry> {
        self.entry_at(&self.key(word, Last::Follow)?)
    }

    /// What `word` names, which may be a symlink.
    pub(crate) fn own_entry(&self, word: &Word) -> Option<Entry> {
        self.entry_at(&self.key(word, Last::Keep)?)
    }

    pub(crate) fn is_directory(&self, word: &Word) -> bool {
        self.entry(word) == Some(Entry::Directory)
    }

    /// The names in a directory, sorted, if they are known.
    pub(crate) fn names_in(&self, directory: &Word) -> Option<Vec<Word>> {
        Some(self.list_at(&self.path(directory)?)?.into_iter().map(Word::from_path).collect())
    }

    pub(crate) fn target(&self, word: &Word, last: Last) -> Target {
        self.target_of(None, word, last)
    }

    pub(super) fn target_of(&self, op: Option<FileOp>, word: &Word, last: Last) -> Target {
        let (location, place) = match crate::places::windows::locate(self, word) {
            // Another spelling of a path of this machine's, so what happens there counts too.
            Some((Location::Exact(path), place)) if place == self.place(&path) => {
                let place = self.place_for(&path, op);
                (Location::Exact(path), place)
            }
            Some(located) => located,
            None => self.locate(op, word, last),
        };
        let is_fresh = word.text().contains(FRESH_HOLE) && place != Place::Unresolved;
        Target {
            location,
            written: word.written(),
            place,
            content: is_fresh.then_some(Content::Created),
        }
    }

    fn locate(&self, op: Option<FileOp>, word: &Word, last: Last) -> (Location, Place) {
        let absolute = self.absolute(word);
        let text = absolute.text();
        if let Some(host) = &self.scope.host {
            let spelt = if word.text().starts_with('~') { word.text() } else { text };
            let place = crate::places::machine::of_foreign(spelt, op);
            return (Location::Foreign(format!("{host}:{}", show(word.text()))), place);
        }
        if !text.contains(is_hole) {
            let path = self.walk_text(text, last);
            let place = self.place_for(&path, op);
            return (Location::Exact(path), place);
        }
        match self.split_at_hole(text) {
            Some((directory, rest)) => {
                let place = self.place_within(&directory, rest, op);
                (Location::Within(directory), place)
            }
            None => (Location::Unknown, self.place_anywhere(text, op)),
        }
    }

    /// The last known directory of an absolute path with holes, and the rest, if that stays in it.
    pub(super) fn split_at_hole<'a>(&self, text: &'a str) -> Option<(PathBuf, &'a str)> {
        let hole = text.find(is_hole)?;
        let (directory, rest) = text.split_at(text[..hole].rfind('/')? + 1);
        let climbs = rest.split('/').any(|part| part == "..");
        (!climbs).then(|| (self.walk(&to_path(directory), Last::Follow), rest))
    }

    fn walk_text(&self, text: &str, last: Last) -> PathBuf {
        let follows = text.ends_with('/') || text.ends_with("/.");
        self.walk(&to_path(text), if follows { Last::Follow } else { last })
    }

    /// Resolves one component at a time, so that `link/..` goes where the kernel goes.
    fn walk(&self, path: &Path, last: Last) -> PathBuf {
        let mut pending: Vec<PathBuf> =
            path.components().rev().map(|part| part.as_os_str().into()).collect();
        let (mut resolved, mut links) = (PathBuf::new(), 0);
        // Nothing is under what is missing, so a long path costs no lookup for each of its parts.
        let mut missing_parts = 0_usize;
        while let Some(part) = pending.pop() {
            match part.components().next() {
                Some(Component::CurDir) | None => {}
                Some(Component::ParentDir) => {
                    resolved.pop();
                    missing_parts = missing_parts.saturating_sub(1);
                }
                Some(Component::RootDir | Component::Prefix(_)) => resolved.push(part),
                Some(Component::Normal(_)) if missing_parts > 0 => {
                    resolved.push(part);
                    missing_parts += 1;
                }
                Some(Component::Normal(_)) => {
                    resolved.push(part);
                    // These lead to the gate's own descriptors, not to the command's.
                    let is_ours = resolved.starts_with("/dev") || resolved.starts_with("/proc");
                    if is_ours || last == Last::Keep && pending.is_empty() {
                        continue;
                    }
                    match self.entry_at(&resolved) {
                        Some(Entry::Symlink(to)) if links < MAX_LINKS => {
                            links += 1;
                            resolved.pop();
                            pending.extend(to.iter().rev().map(PathBuf::from));
                        }
                        Some(_) => {}
                        None => missing_parts = 1,
                    }
                }
            }
        }
        resolved
    }
}
