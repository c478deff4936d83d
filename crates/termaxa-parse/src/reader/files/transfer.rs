//! Moves and copies, after which one path has what another had.

use enumset::EnumSet;

use crate::reader::overlay::Shape;
use crate::reader::{Last, Reader};
use crate::{Act, Content, Entry, FileOp, Place, Word};

/// The most names that a copy into an existing tree compares one by one.
const MERGE_NAMES: usize = 2_000;

impl Reader<'_> {
    /// Renames `from` to exactly `to`. The new name keeps the old one's status.
    pub(crate) fn rename(&mut self, from: &Word, to: &Word) {
        let (old, new) = (self.key(from, Last::Keep), self.key(to, Last::Keep));
        if old.is_some() && old == new {
            return;
        }
        let mut source = self.target_of(Some(FileOp::Move), from, Last::Keep);
        self.weigh(FileOp::Move, from, Last::Keep, &mut source);
        let is_tree = self.own_entry(from) == Some(Entry::Directory);
        let destination = self.target_of(Some(FileOp::Create), to, Last::Keep).place;
        let leaves = matches!(source.place, Place::Project | Place::Secret)
            && !matches!(destination, Place::Project | Place::Secret | Place::Unresolved);
        if leaves {
            self.delete_tree(from);
        } else if source.place == Place::Unresolved && destination == Place::Project {
            // Whatever it is, it stays in the project if it starts there.
            source.place = self.target_of(Some(FileOp::Edit), from, Last::Keep).place;
            self.effect(Act::File { op: FileOp::Move, target: source.clone() });
        } else {
            self.file(FileOp::Move, from, Last::Keep, EnumSet::empty());
        }
        let content = match (source.place, source.content) {
            (Place::Temp | Place::Rebuildable, _) => Content::Created,
            (_, None | Some(Content::Missing)) => Content::Unsaved,
            (_, Some(content)) => content,
        };
        self.arrive(from, to, Last::Keep, content);
        if let Some(old) = old.filter(|_| !is_tree && !leaves && new.is_some()) {
            self.overlay.vacate(&old);
        }
    }

    /// Copies `from` to exactly `to`. A directory merges with one that is already there.
    pub(crate) fn copy(&mut self, from: &Word, to: &Word) {
        self.read_tree(from);
        let mut budget = MERGE_NAMES;
        self.merge(from, to, &mut budget);
    }

    fn merge(&mut self, from: &Word, to: &Word, budget: &mut usize) {
        if !self.is_directory(to) {
            return self.arrive(from, to, Last::Follow, Content::Created);
        }
        let inside = self.path(to).map(|path| self.place_inside(&path));
        let Some(names) = self.names_in(from) else { return self.overwrite_within(to) };
        if names.len() > *budget || matches!(inside, Some(Place::Temp | Place::Rebuildable)) {
            return self.edit_within(to);
        }
        *budget -= names.len();
        for name in names {
            let (from, to) = (from.join(name.text()), to.join(name.text()));
            self.deeper(|reader| reader.merge(&from, &to, budget));
        }
    }

    /// Reports that what is at `from` takes the name `to`.
    fn arrive(&mut self, from: &Word, to: &Word, last: Last, content: Content) {
        self.put(to, last);
        let (Some(old), Some(new)) = (self.key(from, last), self.key(to, last)) else {
            return self.remember(to, last, Shape::File(None), content);
        };
        let mut target = self.target_of(Some(FileOp::Create), to, last);
        if let Some(place) = self.held_by(&new, &old, target.place) {
            target.place = place;
            self.effect(Act::File { op: FileOp::Create, target });
        }
        if !new.starts_with("/dev") {
            self.overlay.mirror(&old, &new, content.max(self.overlay.content_of(&new)));
        }
    }
}
