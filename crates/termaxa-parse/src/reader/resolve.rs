//! From a word to the path that the kernel would reach, and what is there by now.
//!
//! Nothing here reports an effect.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::{Reader, Scope};
use crate::model::target::HostPath;
use crate::model::word::{FRESH_HOLE, HOLE, is_absolute, is_hole, show, to_path};
use crate::places::{classify, system};
use crate::{Content, Entry, FileOp, Location, Place, Target, Word};

/// The most symlinks that are followed in one path, which is Linux's own limit.
const MAX_LINKS: usize = 40;

/// Whether a symlink in the last component is followed. A trailing slash always follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Last {
    Follow,
    Keep,
}

/// Where a word leads.
impl Reader<'_> {
    /// `word` under the working directory, still unresolved.
    pub(crate) fn absolute(&self, word: &Word) -> Word {
        let text = if cfg!(windows) { self.without_own_drive(word.text()) } else { word.text() };
        // A leading hole may itself be an absolute path.
        let stands_alone = text.starts_with(HOLE) || is_absolute(text);
        let absolute = if stands_alone { word.clone() } else { self.scope.directory.join(text) };
        if cfg!(windows) && self.is_on_this_machine() {
            self.as_on_windows(absolute)
        } else {
            absolute
        }
    }

    /// The local path that `word` names, following symlinks, if it is known exactly.
    pub(crate) fn path(&self, word: &Word) -> Option<PathBuf> {
        let absolute = self.absolute(word);
        if !self.is_on_this_machine() || self.is_on_other_share(&absolute) {
            return None;
        }
        Some(self.follow_links(absolute.known()?, Last::Follow))
    }

    /// The path under which the overlay knows `word`. It may have holes for parts of names.
    pub(super) fn key(&self, word: &Word, last: Last) -> Option<PathBuf> {
        let absolute = self.absolute(word);
        let is_elsewhere = !self.is_on_this_machine() || self.is_on_other_share(&absolute);
        if is_elsewhere || word.text().is_empty() || absolute.text().contains(HOLE) {
            return None;
        }
        Some(self.follow_links(absolute.text(), last))
    }

    /// The home directory, as the program being read would find it.
    pub(crate) fn home(&self) -> Word {
        if let Some(home) = self.scope.environment.get("HOME") {
            return home.clone();
        }
        match &self.world.layout().home {
            Some(home) if self.is_on_this_machine() => Word::from_path(home),
            _ => Word::inherited("HOME"),
        }
    }

    /// `word` with a leading `~` expanded, for a path that no shell has seen.
    pub(crate) fn expand_home(&self, word: &Word) -> Word {
        let text = word.text();
        let in_home = if text == "~" { Some("") } else { text.strip_prefix("~/") };
        match in_home {
            Some(rest) => self.home().join(rest).written_as(text),
            None => word.clone(),
        }
    }

    /// Moves the scope to another directory, as `-C` options do.
    pub(crate) fn change_directory(&mut self, word: &Word) {
        self.scope.directory = match self.path(word) {
            Some(path) => Word::from_path(path),
            None => self.absolute(word),
        };
    }

    /// The working directory as a new shell spells it, which decides where its `cd ..` leads.
    pub(crate) fn logical_directory(&self) -> Word {
        let Scope { directory, logical_directory, .. } = &self.scope;
        let is_another_spelling = logical_directory != directory
            && self.path(logical_directory).is_some_and(|path| Word::from_path(path) == *directory);
        if is_another_spelling { logical_directory.clone() } else { directory.clone() }
    }

    /// The working directory, as the target of a program that works on it.
    pub(crate) fn here(&self) -> Target {
        self.target(&Word::new("."), Last::Follow)
    }

    /// Where `word` is, and what kind of place that is.
    pub(crate) fn target(&self, word: &Word, last: Last) -> Target {
        self.target_for(None, word, last)
    }

    /// Like [`Self::target`], with the place that it has for `op`.
    pub(super) fn target_for(&self, op: Option<FileOp>, word: &Word, last: Last) -> Target {
        let (location, place) = match self.locate_on_drive(word) {
            // This is another spelling of a local path, so what happens there counts too.
            Some((Location::Exact(path), place)) if place == self.place(&path) => {
                let place = classify::exact(&self.files, &path, op);
                (Location::Exact(path), place)
            }
            Some(located) => located,
            None => self.locate(op, word, last),
        };
        let is_fresh = word.text().contains(FRESH_HOLE) && place != Place::Unresolved;
        let content = if is_fresh { Some(Content::Created) } else { None };
        let host = self.scope.host.clone();
        let on_host = host.map(|host| Box::new(HostPath { host, path: self.absolute(word) }));
        Target { location, written: word.written(), place, content, link: None, on_host }
    }

    fn locate(&self, op: Option<FileOp>, word: &Word, last: Last) -> (Location, Place) {
        let absolute = self.absolute(word);
        let text = absolute.text();
        if let Some(host) = &self.scope.host {
            let spelling = if word.text().starts_with('~') { word.text() } else { text };
            let place = system::place_on_other_host(spelling, op);
            (Location::Foreign(format!("{host}:{}", show(word.text()))), place)
        } else if !text.contains(is_hole) {
            let path = self.follow_links(text, last);
            let place = classify::exact(&self.files, &path, op);
            (Location::Exact(path), place)
        } else if let Some((directory, rest)) = self.split_at_hole(text) {
            let place = classify::within(&self.files, &directory, rest, op);
            (Location::Within(directory), place)
        } else {
            (Location::Unknown, classify::anywhere(text, op))
        }
    }

    /// The last known directory of an absolute path with holes, and the rest, if that stays in it.
    pub(super) fn split_at_hole<'a>(&self, text: &'a str) -> Option<(PathBuf, &'a str)> {
        let hole = text.find(is_hole)?;
        let (directory, rest) = text.split_at(text[..hole].rfind('/')? + 1);
        if rest.split('/').any(|name| name == "..") {
            return None;
        }
        Some((self.follow_links(directory, Last::Follow), rest))
    }

    /// Resolves one component at a time, so that `link/..` goes where the kernel goes.
    fn follow_links(&self, text: &str, last: Last) -> PathBuf {
        let keeps_last = last == Last::Keep && !text.ends_with('/') && !text.ends_with("/.");
        // The components that are still to come, as a stack.
        let mut pending: Vec<_> = to_path(text).iter().rev().map(PathBuf::from).collect();
        let mut resolved = PathBuf::new();
        let mut links = 0;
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
                    // Links in these lead to the gate's own descriptors, and not to the command's.
                    let is_virtual = resolved.starts_with("/dev") || resolved.starts_with("/proc");
                    if is_virtual {
                        continue;
                    }
                    let is_followed = links < MAX_LINKS && !(keeps_last && pending.is_empty());
                    match self.entry_at(&resolved) {
                        Some(Entry::Symlink(to)) if is_followed => {
                            links += 1;
                            resolved.pop();
                            pending.extend(to.iter().rev().map(PathBuf::from));
                        }
                        Some(_) => self.real_names.correct(self.world, &mut resolved),
                        None => missing_parts = 1,
                    }
                }
            }
        }
        resolved
    }
}

/// What is there, as earlier steps leave it.
impl Reader<'_> {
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

    /// Whether it is certain that nothing is there. With a hole in `word`, it never is.
    pub(super) fn is_absent(&self, word: &Word) -> bool {
        self.path(word).is_some_and(|path| self.entry_at(&path).is_none())
    }

    /// The names in a directory, sorted, if they are known.
    pub(crate) fn names_in(&self, directory: &Word) -> Option<Vec<Word>> {
        let names = self.list_at(&self.path(directory)?)?;
        Some(names.into_iter().map(Word::from_path).collect())
    }

    /// The text of a file, if that is known.
    pub(crate) fn text_of(&self, word: &Word) -> Option<Rc<str>> {
        self.files.text(&self.key(word, Last::Follow)?)
    }

    /// Whether a directory holds the gate's files or credentials.
    pub(crate) fn holds_guarded(&self, directory: &Word) -> bool {
        let Some(path) = self.path(directory) else { return false };
        classify::guarded_within(&self.files, &path, &path).is_some()
    }

    /// What is at an absolute path.
    pub(crate) fn entry_at(&self, path: &Path) -> Option<Entry> {
        self.files.entry(path)
    }

    /// The names in the directory at an absolute path, sorted, if they are known.
    pub(crate) fn list_at(&self, directory: &Path) -> Option<Vec<OsString>> {
        self.files.list(directory)
    }

    /// What would be lost with an absolute path.
    pub(crate) fn content_at(&self, path: &Path) -> Content {
        self.files.content(path)
    }

    /// Whether a directory seems to exist only because a step writes a file in it, which may fail.
    pub(crate) fn is_implied(&self, directory: &Path) -> bool {
        self.files.is_implied(directory)
    }

    /// The kind of place that an absolute path is.
    pub(crate) fn place(&self, path: &Path) -> Place {
        classify::exact(&self.files, path, None)
    }

    /// The place of an ordinary file in `directory`.
    pub(super) fn place_inside(&self, directory: &Path) -> Place {
        classify::inside(&self.files, directory)
    }
}
