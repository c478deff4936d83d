//! The verbs for files. Each resolves its word, reports the effect and remembers the result.

use std::rc::Rc;

use enumset::EnumSet;

use super::Reader;
use super::overlay::Made;
use super::resolve::Last;
use crate::args::listed;
use crate::word::{escape, to_path};
use crate::{Act, Content, Entry, FileOp, Location, Manner, Place, Target, Word, limits};

const SINKS: &str =
    "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom";

impl Reader<'_> {
    pub(crate) fn read(&mut self, word: &Word) {
        self.file(FileOp::Read, word, Last::Follow, EnumSet::empty());
    }

    /// Appends to a file or changes part of it, creating it if need be.
    pub(crate) fn edit(&mut self, word: &Word) {
        let is_new = self.path(word).is_some_and(|path| self.entry_at(&path).is_none());
        let op = if is_new { FileOp::Create } else { FileOp::Edit };
        let target = self.file(op, word, Last::Follow, EnumSet::empty());
        self.remember(target, |content| Made::File { text: None, content });
    }

    /// Creates a file or replaces its content, with `text` if that is known.
    pub(crate) fn write(&mut self, word: &Word, text: Option<Rc<str>>) {
        let is_new = self.path(word).is_some_and(|path| self.entry_at(&path).is_none());
        let op = if is_new { FileOp::Create } else { FileOp::Replace };
        let target = self.file(op, word, Last::Follow, EnumSet::empty());
        self.remember(target, |content| Made::File { text, content });
    }

    pub(crate) fn make_directory(&mut self, word: &Word) {
        if self.entry(word).is_none() {
            let target = self.file(FileOp::Create, word, Last::Follow, EnumSet::empty());
            self.remember(target, |content| Made::Directory { content });
        }
    }

    pub(crate) fn make_symlink(&mut self, link: &Word, to: &Word) {
        let target = self.file(FileOp::Create, link, Last::Keep, EnumSet::empty());
        if let Some(to) = to.known() {
            self.remember(target, |_| Made::Symlink(to_path(to)));
        }
    }

    pub(crate) fn delete(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.file(FileOp::Delete, word, Last::Keep, manner.into());
    }

    pub(crate) fn chmod(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.file(FileOp::Chmod, word, Last::Follow, manner.into());
    }

    /// Renames `from` to exactly `to`. The new name keeps the old one's status.
    pub(crate) fn rename(&mut self, from: &Word, to: &Word) {
        let is_directory = self.entry(from) == Some(Entry::Directory);
        let text = self.text_of(from);
        let source = self.file(FileOp::Move, from, Last::Keep, EnumSet::empty());
        let is_new = self.path(to).is_some_and(|path| self.entry_at(&path).is_none());
        let target = self.file(
            if is_new { FileOp::Create } else { FileOp::Replace },
            to,
            Last::Keep,
            EnumSet::empty(),
        );
        let content = source.and_then(|source| source.content).unwrap_or(Content::Unsaved);
        self.remember(target, |_| {
            if is_directory { Made::Directory { content } } else { Made::File { text, content } }
        });
    }

    /// The text of a file as earlier steps leave it, if that is known. It reports no effect.
    pub(crate) fn text_of(&self, word: &Word) -> Option<Rc<str>> {
        let path = self.path(word)?;
        match self.overlay.get(&path) {
            Some(Made::File { text, .. }) => text.clone(),
            _ => self.world.read(&path, limits::SCRIPT_BYTES).map(|bytes| escape(&bytes).into()),
        }
    }

    /// The working directory, as the target of a program that works on it.
    pub(crate) fn here(&self) -> Target {
        self.target(&Word::new("."), Last::Follow)
    }

    /// Moves the scope to another directory, as `-C` options do.
    pub(crate) fn change_directory(&mut self, word: &Word) {
        self.scope.directory = self.path(word).map_or_else(|| self.absolute(word), Word::from_path);
    }

    fn file(
        &mut self,
        op: FileOp,
        word: &Word,
        last: Last,
        manner: EnumSet<Manner>,
    ) -> Option<Target> {
        let is_sink = listed(SINKS, word.text()) || word.text().starts_with("/dev/fd/");
        if word.text().is_empty()
            || is_sink && !matches!(op, FileOp::Delete | FileOp::Move | FileOp::Chmod)
        {
            return None;
        }
        let mut target = self.target(word, last);
        if matches!(op, FileOp::Replace | FileOp::Move | FileOp::Delete) && target.content.is_none()
        {
            target.content = Some(match &target.location {
                Location::Exact(path) => self.content_at(path),
                _ => Content::Unsaved,
            });
            // Temp and rebuildable places are no loss until an earlier step moves real work there.
            let moved_in = target.path().and_then(|path| self.overlay.content(path));
            if matches!(target.place, Place::Temp | Place::Rebuildable)
                && moved_in == Some(Content::Unsaved)
            {
                target.place = Place::Project;
            }
        }
        self.effect_in(Act::File { op, target: target.clone() }, manner);
        Some(target)
    }

    fn remember(&mut self, target: Option<Target>, made: impl FnOnce(Content) -> Made) {
        if let Some(path) = target.as_ref().and_then(Target::path) {
            self.overlay.insert(path, made(self.overlay.content(path).unwrap_or(Content::Created)));
        }
    }
}
