//! The verbs for files. Each resolves its word, reports the effect and remembers the result.

mod loss;
mod transfer;

use std::path::Path;
use std::rc::Rc;

use enumset::EnumSet;

use super::Reader;
use super::overlay::{Made, Shape};
use super::resolve::Last;
use crate::model::word::{FRESH_HOLE, HOLE, may_match, show, to_path};
use crate::text::listed;
use crate::{Act, Content, Entry, FileOp, Manner, Place, Target, Word, limits};

const SINKS: &str = "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/full \
    /dev/random /dev/urandom /dev/clipboard";

impl Reader<'_> {
    pub(crate) fn read(&mut self, word: &Word) {
        self.file(FileOp::Read, word, Last::Follow, EnumSet::empty());
    }

    /// Reads a path's name, size or listing, which gives away no key.
    pub(crate) fn list(&mut self, word: &Word) {
        if let Some(mut target) = self.aim(FileOp::Read, word, Last::Follow) {
            if target.place == Place::Credentials {
                target.place = Place::Home;
            }
            self.effect(Act::File { op: FileOp::Read, target });
        }
    }

    /// Reads everything at and under a path, hidden files too, as an archiver does.
    pub(crate) fn read_tree(&mut self, word: &Word) {
        if let Some(mut target) = self.aim(FileOp::Read, word, Last::Follow) {
            if target.path().is_some_and(|path| self.holds_credentials(path)) {
                target.place = Place::Credentials;
            }
            self.effect(Act::File { op: FileOp::Read, target });
        }
    }

    /// Changes part of a file, creating it if need be, or some of the files in a directory.
    pub(crate) fn edit(&mut self, word: &Word) {
        self.edit_to(word, None);
    }

    /// Appends to a file, creating it if need be, with `text` if that is known.
    pub(crate) fn append(&mut self, word: &Word, text: Option<&str>) {
        let whole = text.and_then(|text| {
            let before = if self.is_absent(word) { "".into() } else { self.text_of(word)? };
            (before.len() + text.len() <= limits::SCRIPT_BYTES / 16)
                .then(|| [&before, text].concat().into())
        });
        self.edit_to(word, whole);
    }

    /// Creates or changes files in `directory` whose names cannot be known.
    pub(crate) fn edit_within(&mut self, directory: &Word) {
        self.edit(&directory.join(&HOLE.to_string()));
    }

    /// The same where the new files are meant to land on those that are there, as in a restore.
    pub(crate) fn overwrite_within(&mut self, directory: &Word) {
        let anything = directory.join(&HOLE.to_string());
        if !self.scope.in_code
            && let Some(mut target) = self.aim(FileOp::Edit, &anything, Last::Follow)
            && target.place == Place::Project
            && self.names_in(directory).is_some_and(|names| !names.is_empty())
            && self.path(directory).is_some_and(|path| self.content_at(&path) == Content::Unsaved)
        {
            target.content = Some(Content::Unsaved);
            self.effect(Act::File { op: FileOp::Replace, target });
        }
        self.edit_within(directory);
    }

    /// Notes that a new directory now holds files that cannot be named.
    pub(crate) fn fill(&mut self, directory: &Word) {
        let anything = directory.join(&HOLE.to_string());
        self.remember(&anything, Last::Follow, Shape::File(None), Content::Created);
    }

    /// Creates a file or replaces its content, with `text` if that is known.
    pub(crate) fn write(&mut self, word: &Word, text: Option<Rc<str>>) {
        // An output option that names a directory fills it. It does not replace it.
        if self.is_directory(word) {
            return self.edit_within(word);
        }
        self.put(word, Last::Follow);
        self.remember(word, Last::Follow, Shape::File(text), Content::Created);
    }

    pub(crate) fn make_directory(&mut self, word: &Word) {
        if self.entry(word).is_none() {
            self.file(FileOp::Create, word, Last::Follow, EnumSet::empty());
            self.remember(word, Last::Follow, Shape::Directory, Content::Created);
        }
    }

    /// Makes `link`, in place of whatever has its name.
    pub(crate) fn make_symlink(&mut self, link: &Word, to: &Word) {
        match self.own_entry(link) {
            Some(Entry::Symlink(_)) => self.file(FileOp::Edit, link, Last::Keep, EnumSet::empty()),
            _ => self.put(link, Last::Keep),
        }
        if let Some(to) = to.known() {
            self.remember(link, Last::Keep, Shape::Symlink(to_path(to)), Content::Created);
        }
    }

    /// A part of a name that no file has had, and that differs from those given out before.
    pub(crate) fn fresh_name(&mut self) -> String {
        self.overlay.fresh_names += 1;
        match self.overlay.fresh_names {
            1 => FRESH_HOLE.to_string(),
            count => format!("{FRESH_HOLE}{count}"),
        }
    }

    /// Counts `directory` as a worktree of the project from here on.
    pub(crate) fn add_worktree(&mut self, directory: &Word) {
        if let Some(path) = self.path(directory).filter(|path| self.entry_at(path).is_none()) {
            self.overlay.add_worktree(path);
        }
    }

    pub(crate) fn delete(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.file(FileOp::Delete, word, Last::Keep, manner.into());
    }

    /// Deletes a file, or a directory with all that it holds.
    pub(crate) fn delete_tree(&mut self, word: &Word) {
        let is_tree = self.own_entry(word) == Some(Entry::Directory);
        self.delete(word, if is_tree { Manner::Recursive.into() } else { EnumSet::empty() });
    }

    /// Removes a directory only if it is empty, which loses no content.
    pub(crate) fn remove_directory(&mut self, word: &Word) {
        let Some(mut target) = self.aim(FileOp::Create, word, Last::Keep) else { return };
        let is_empty = self.names_in(word).is_some_and(|names| names.is_empty());
        let is_ours = matches!(target.place, Place::Project | Place::Temp | Place::Rebuildable);
        if is_empty || !is_ours && self.names_in(word).is_none() {
            target.content = Some(if is_ours { Content::Created } else { Content::Unsaved });
            self.effect(Act::File { op: FileOp::Delete, target });
        }
    }

    pub(crate) fn chmod(&mut self, word: &Word, manner: impl Into<EnumSet<Manner>>) {
        self.file(FileOp::Chmod, word, Last::Follow, manner.into());
    }

    /// The text of a file as earlier steps leave it, if that is known. It reports no effect.
    pub(crate) fn text_of(&self, word: &Word) -> Option<Rc<str>> {
        self.text_at(&self.key(word, Last::Follow)?)
    }

    /// The working directory, as the target of a program that works on it.
    pub(crate) fn here(&self) -> Target {
        self.target(&Word::new("."), Last::Follow)
    }

    /// Moves the scope to another directory, as `-C` options do.
    pub(crate) fn change_directory(&mut self, word: &Word) {
        self.scope.directory = self.path(word).map_or_else(|| self.absolute(word), Word::from_path);
    }

    fn edit_to(&mut self, word: &Word, text: Option<Rc<str>>) {
        let op = match self.entry(word) {
            Some(Entry::Directory) => return self.edit_within(word),
            None if self.is_absent(word) => FileOp::Create,
            _ => FileOp::Edit,
        };
        self.file(op, word, Last::Follow, EnumSet::empty());
        self.remember(word, Last::Follow, Shape::File(text), Content::Created);
    }

    fn is_absent(&self, word: &Word) -> bool {
        self.path(word).is_some_and(|path| self.entry_at(&path).is_none())
    }

    /// Reports that something new takes the name `word`.
    fn put(&mut self, word: &Word, last: Last) {
        let key = self.key(word, last);
        let is_taken = key.as_deref().is_some_and(|key| {
            self.entry_at(key).is_some() && self.scope.missing.as_deref() != Some(key)
        });
        let absolute = self.absolute(word);
        let within = self.split_at_hole(absolute.text()).filter(|_| self.scope.host.is_none());
        match within {
            _ if is_taken => self.file(FileOp::Replace, word, last, EnumSet::empty()),
            Some((directory, name)) if key.is_none() => self.put_within(word, &directory, name),
            _ if key.is_some() => self.file(FileOp::Create, word, last, EnumSet::empty()),
            _ => self.file(FileOp::Replace, word, last, EnumSet::empty()),
        }
    }

    /// A name with holes replaces, at worst, the most precious entry that it could be.
    fn put_within(&mut self, word: &Word, directory: &Path, rest: &str) {
        let Some(mut target) = self.aim(FileOp::Edit, word, Last::Follow) else { return };
        let mut op = FileOp::Edit;
        if target.place == Place::Project && !rest.contains('/') {
            let names = self.list_at(directory).unwrap_or_default();
            let rivals = names.iter().filter(|name| may_match(rest, Word::from_path(name).text()));
            let rivals = rivals.map(|name| directory.join(name));
            let files = rivals.filter(|path| self.entry_at(path) != Some(Entry::Directory));
            target.content = files.map(|path| self.content_at(&path)).max();
            op = if target.content.is_some() { FileOp::Replace } else { op };
        }
        self.effect(Act::File { op, target });
    }

    fn file(&mut self, op: FileOp, word: &Word, last: Last, manner: EnumSet<Manner>) {
        // A filter such as `head` passes on all of its input, so the word is any one of its lines.
        if word.text().contains('\n') && op != FileOp::Read && self.own_entry(word).is_none() {
            let op = if op == FileOp::Create { FileOp::Replace } else { op };
            for line in word.text().lines().take(limits::EXPANSION).map(Word::new) {
                if self.own_entry(&line).is_some() {
                    self.file(op, &line, last, manner);
                }
            }
        }
        if let Some(mut target) = self.aim(op, word, last) {
            if matches!(op, FileOp::Replace | FileOp::Move | FileOp::Delete) {
                self.weigh(op, word, last, &mut target);
            }
            target.place = self.place_in_manner(op, word, &target, manner);
            self.effect_in(Act::File { op, target }, manner);
        }
    }

    /// The target, unless `word` names no file.
    fn aim(&mut self, op: FileOp, word: &Word, last: Last) -> Option<Target> {
        let text = word.text();
        // Placing a path looks at each of its ancestors.
        let work = || text.len().saturating_mul(text.matches('/').count());
        if text.len() > limits::PATH_BYTES && !self.spend(work() / 16) {
            return None;
        }
        if let Some(socket) = text.strip_prefix("/dev/tcp/").or(text.strip_prefix("/dev/udp/")) {
            let host = show(socket.split('/').next().unwrap_or(socket)).into_owned();
            self.effect(Act::Network { host });
            return None;
        }
        let descriptor = text.strip_prefix("/dev/fd/").or(text.strip_prefix("/proc/self/fd/"));
        let is_sink = text.starts_with("/dev/") && listed(SINKS, text)
            || descriptor.is_some_and(|number| !number.contains('/'));
        let takes_name = matches!(op, FileOp::Delete | FileOp::Move | FileOp::Chmod);
        (!text.is_empty() && (takes_name || !is_sink)).then(|| self.target_of(Some(op), word, last))
    }

    /// Whether a directory holds the gate's files or credentials.
    pub(crate) fn holds_guarded(&self, directory: &Word) -> bool {
        self.path(directory).is_some_and(|path| self.held_by(&path, &path, Place::Home).is_some())
    }

    fn holds_credentials(&self, path: &Path) -> bool {
        let mut homes = self.world.layout().home.iter();
        homes.any(|home| home.starts_with(path))
            || self.held_by(path, path, Place::Home) == Some(Place::Credentials)
    }

    fn remember(&mut self, word: &Word, last: Last, shape: Shape, content: Content) {
        let absolute = self.absolute(word);
        let unnamed = || Some(self.split_at_hole(absolute.text())?.0.join(HOLE.to_string()));
        let is_local = self.scope.host.is_none() && !absolute.text().starts_with("/dev/");
        if let Some(path) = self.key(word, last).or_else(unnamed).filter(|_| is_local) {
            let content = content.max(self.overlay.content_of(&path));
            self.overlay.insert(&path, Made { shape, content });
        }
    }
}
