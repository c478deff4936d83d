//! The verbs for files. Each resolves its word, reports the effect and remembers the result.

mod loss;
mod report;
mod transfer;

use std::path::Path;
use std::rc::Rc;

use enumset::EnumSet;

use super::{Last, Reader};
use crate::model::overlay::Shape;
use crate::model::word::{HOLE, to_path};
use crate::places::classify;
use crate::{Act, Content, Effect, Entry, FileOp, Manner, Place, Word, limits};

/// The longest text that is kept of a file that is built by appending. Each append copies all of it.
const APPENDED_BYTES: usize = limits::SCRIPT_BYTES / 16;

impl Reader<'_> {
    /// Reads a file's content.
    pub(crate) fn read(&mut self, word: &Word) {
        self.report(FileOp::Read, word, Last::Follow, EnumSet::empty());
    }

    /// Reads a path's name, size or listing, which gives away no key.
    pub(crate) fn list(&mut self, word: &Word) {
        let Some(mut target) = self.file_target(FileOp::Read, word, Last::Follow) else { return };
        if target.place == Place::Credentials {
            target.place = Place::Home;
        }
        self.effect(Act::File { op: FileOp::Read, target });
    }

    /// Reads everything at and under a path, hidden files too, as an archiver does.
    pub(crate) fn read_tree(&mut self, word: &Word) {
        let Some(mut target) = self.file_target(FileOp::Read, word, Last::Follow) else { return };
        if target.path().is_some_and(|path| self.holds_credentials(path)) {
            target.place = Place::Credentials;
        }
        self.effect(Act::File { op: FileOp::Read, target });
    }

    /// Changes part of a file, creating it if need be, or some of the files in a directory.
    pub(crate) fn edit(&mut self, word: &Word) {
        self.edit_leaving(word, None);
    }

    /// Reports an edit that the program may refuse, so later steps still find what was there.
    pub(crate) fn may_edit(&mut self, word: &Word) {
        self.report(FileOp::Edit, word, Last::Keep, EnumSet::empty());
    }

    /// Appends to a file, creating it if need be, with `text` if that is known.
    pub(crate) fn append(&mut self, word: &Word, text: Option<&str>) {
        let whole = text.and_then(|text| self.text_after_appending(word, text));
        self.edit_leaving(word, whole);
    }

    /// Creates or changes files in `directory` whose names cannot be known.
    pub(crate) fn edit_within(&mut self, directory: &Word) {
        self.edit(&anything_in(directory));
    }

    /// The same where the new files are meant to land on those that are there, as in a restore.
    pub(crate) fn overwrite_within(&mut self, directory: &Word) {
        if !self.scope.in_code {
            let target = self.file_target(FileOp::Edit, &anything_in(directory), Last::Follow);
            if let Some(mut target) = target
                && target.place == Place::Project
                && self.holds_unsaved_files(directory)
            {
                target.content = Some(Content::Unsaved);
                self.effect(Act::File { op: FileOp::Replace, target });
            }
        }
        self.edit_within(directory);
    }

    /// Notes that a new directory now holds files that cannot be named.
    pub(crate) fn fill(&mut self, directory: &Word) {
        self.remember(&anything_in(directory), Last::Follow, Shape::File(None), Content::Created);
    }

    /// Creates a file or replaces its content, with `text` if that is known.
    pub(crate) fn write(&mut self, word: &Word, text: Option<Rc<str>>) {
        // An output option that names a directory fills it. It does not replace it.
        if self.is_directory(word) {
            self.edit_within(word);
            return;
        }
        self.report_create_or_replace(word, Last::Follow);
        self.remember(word, Last::Follow, Shape::File(text), Content::Created);
    }

    pub(crate) fn make_directory(&mut self, word: &Word) {
        if self.entry(word).is_none() {
            self.report(FileOp::Create, word, Last::Follow, EnumSet::empty());
            self.remember(word, Last::Follow, Shape::Directory, Content::Created);
        }
    }

    /// Makes `link`, in place of whatever has its name.
    pub(crate) fn make_symlink(&mut self, link: &Word, to: &Word) {
        if matches!(self.own_entry(link), Some(Entry::Symlink(_))) {
            // Pointing a link elsewhere loses no content.
            self.report(FileOp::Edit, link, Last::Keep, EnumSet::empty());
        } else {
            self.report_create_or_replace(link, Last::Keep);
        }
        if let Some(to) = to.known() {
            self.remember(link, Last::Keep, Shape::Symlink(to_path(to)), Content::Created);
            let made = self.key(link, Last::Keep);
            self.traces.symlinks.extend(made);
        }
    }

    /// Counts `directory` as a worktree of the project from here on, if it is a new one.
    pub(crate) fn add_worktree(&mut self, directory: &Word) {
        if let Some(path) = self.path(directory)
            && self.entry_at(&path).is_none()
        {
            self.files.add_worktree(path);
        }
    }

    pub(crate) fn delete(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.report(FileOp::Delete, word, Last::Keep, manner.into());
    }

    /// Notes that a path goes whose content git holds. See [`Step::restorable_deletes`](crate::Step).
    pub(crate) fn note_restorable_delete(&mut self, word: &Word) {
        let Some(index) = self.current else { return };
        let mut target = self.target(word, Last::Keep);
        target.content = Some(Content::Committed);
        // A secret is guarded because it exists nowhere else, and this one does.
        if target.place == Place::Secret {
            target.place = Place::Project;
        }
        let mut manner = self.scope.manner | Manner::Lossless;
        if self.is_directory(word) {
            manner |= Manner::Recursive;
        }
        let act = Act::File { op: FileOp::Delete, target };
        self.steps[index].restorable_deletes.push(Effect { act, manner, via: self.scope.via });
    }

    /// Deletes a file, or a directory with all that it holds.
    pub(crate) fn delete_tree(&mut self, word: &Word) {
        if self.own_entry(word) == Some(Entry::Directory) {
            self.delete(word, Manner::Recursive);
        } else {
            self.delete(word, EnumSet::empty());
        }
    }

    /// Removes a directory only if it is empty, which loses no content.
    pub(crate) fn remove_directory(&mut self, word: &Word) {
        // It is placed as for a create, because a delete would count what it usually holds.
        let Some(mut target) = self.file_target(FileOp::Create, word, Last::Keep) else { return };
        let is_ours = matches!(target.place, Place::Project | Place::Temp | Place::Rebuildable);
        let is_reported = match self.names_in(word) {
            Some(names) => names.is_empty(),
            None => !is_ours,
        };
        if is_reported {
            target.content = Some(if is_ours { Content::Created } else { Content::Unsaved });
            self.effect(Act::File { op: FileOp::Delete, target });
        }
    }

    pub(crate) fn chmod(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.report(FileOp::Chmod, word, Last::Follow, manner.into());
    }

    /// An edit after which the file holds `text`, if that is known.
    fn edit_leaving(&mut self, word: &Word, text: Option<Rc<str>>) {
        let op = match self.entry(word) {
            Some(Entry::Directory) => return self.edit_within(word),
            None if self.is_absent(word) => FileOp::Create,
            _ => FileOp::Edit,
        };
        self.report(op, word, Last::Follow, EnumSet::empty());
        self.remember(word, Last::Follow, Shape::File(text), Content::Created);
    }

    fn text_after_appending(&self, word: &Word, text: &str) -> Option<Rc<str>> {
        let before = if self.is_absent(word) { "".into() } else { self.text_of(word)? };
        if before.len() + text.len() > APPENDED_BYTES {
            return None;
        }
        Some(format!("{before}{text}").into())
    }

    fn holds_unsaved_files(&self, directory: &Word) -> bool {
        let Some(path) = self.path(directory) else { return false };
        self.list_at(&path).is_some_and(|names| !names.is_empty())
            && self.content_at(&path) == Content::Unsaved
    }

    fn holds_credentials(&self, path: &Path) -> bool {
        let holds_home = self.world.layout().home.iter().any(|home| home.starts_with(path));
        holds_home || classify::guarded_within(&self.files, path, path) == Some(Place::Credentials)
    }

    /// Lets later steps find what this one has put at `word`.
    fn remember(&mut self, word: &Word, last: Last, shape: Shape, content: Content) {
        let absolute = self.absolute(word);
        if !self.is_on_this_machine() || absolute.text().starts_with("/dev/") {
            return;
        }
        if let Some(path) = self.key(word, last) {
            self.files.insert(&path, shape, content);
        } else if let Some((directory, _)) = self.split_at_hole(absolute.text()) {
            self.files.insert(&directory.join(HOLE.to_string()), shape, content);
        }
    }
}

fn anything_in(directory: &Word) -> Word {
    directory.join(&HOLE.to_string())
}
