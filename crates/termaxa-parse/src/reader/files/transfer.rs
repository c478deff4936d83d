//! Moves and copies, after which one path has what another had.

use enumset::EnumSet;

use super::loss::is_scratch;
use crate::model::overlay::Shape;
use crate::places::classify;
use crate::reader::{Last, Reader};
use crate::{Act, Content, Entry, FileOp, Place, Target, Word};

/// The most names that a copy into an existing tree compares one by one.
const MERGE_NAMES: usize = 2_000;

impl Reader<'_> {
    /// Renames `from` to exactly `to`. The new name is as precious as the old one was.
    pub(crate) fn rename(&mut self, from: &Word, to: &Word) {
        let old_path = self.key(from, Last::Keep);
        let new_path = self.key(to, Last::Keep);
        if old_path.is_some() && old_path == new_path {
            // On a disk that ignores case, this is how a name's case is changed.
            if from.text().rsplit('/').next() != to.text().rsplit('/').next() {
                self.report(FileOp::Move, from, Last::Keep, EnumSet::empty());
            }
            return;
        }
        let mut source = self.target_for(Some(FileOp::Move), from, Last::Keep);
        self.weigh_loss(FileOp::Move, from, Last::Keep, &mut source);
        let is_directory = self.own_entry(from) == Some(Entry::Directory);
        let destination = self.target_for(Some(FileOp::Create), to, Last::Keep).place;

        let leaves_project = matches!(source.place, Place::Project | Place::Secret)
            && !matches!(destination, Place::Project | Place::Secret | Place::Unresolved);
        if leaves_project {
            // For the project, `mv src /tmp` is a delete.
            self.delete_tree(from);
        } else if source.place == Place::Unresolved && destination == Place::Project {
            // Whatever it is, it stays in the project if it starts there.
            source.place = self.target_for(Some(FileOp::Edit), from, Last::Keep).place;
            self.effect(Act::File { op: FileOp::Move, target: source.clone() });
        } else {
            self.report(FileOp::Move, from, Last::Keep, EnumSet::empty());
        }
        self.arrive(from, to, Last::Keep, content_after_move(&source));

        let is_kept = new_path.is_some() && !leaves_project && !is_directory;
        if is_kept && let Some(old_path) = old_path {
            self.files.vacate(&old_path);
        }
    }

    /// Copies `from` to exactly `to`. A directory merges with one that is already there.
    pub(crate) fn copy(&mut self, from: &Word, to: &Word) {
        self.read_tree(from);
        let mut names_left = MERGE_NAMES;
        self.merge(from, to, &mut names_left);
    }

    /// Goes down both trees, so that only the files that are really replaced are reported so.
    fn merge(&mut self, from: &Word, to: &Word, names_left: &mut usize) {
        if !self.is_directory(to) {
            self.arrive(from, to, Last::Follow, Content::Created);
            return;
        }
        let Some(names) = self.names_in(from) else {
            self.overwrite_within(to);
            return;
        };
        let is_into_scratch = self.path(to).is_some_and(|to| is_scratch(self.place_inside(&to)));
        if is_into_scratch || names.len() > *names_left {
            self.edit_within(to);
            return;
        }
        *names_left -= names.len();
        for name in names {
            let from = from.join(name.text());
            let to = to.join(name.text());
            self.deeper(|reader| reader.merge(&from, &to, names_left));
        }
    }

    /// Reports that what is at `from` takes the name `to`.
    fn arrive(&mut self, from: &Word, to: &Word, last: Last, content: Content) {
        self.report_create_or_replace(to, last);
        let (Some(old_path), Some(new_path)) = (self.key(from, last), self.key(to, last)) else {
            self.remember(to, last, Shape::File(None), content);
            return;
        };
        // `mv prepared .claude` installs hooks, although neither path is a hook config itself.
        let mut target = self.target_for(Some(FileOp::Create), to, last);
        if target.place != Place::Temp
            && let Some(guarded) = classify::guarded_within(&self.files, &new_path, &old_path)
        {
            target.place = guarded;
            self.effect(Act::File { op: FileOp::Create, target });
        }
        if !new_path.starts_with("/dev") {
            self.files.mirror(&old_path, &new_path, content);
        }
    }
}

/// What would be lost with a moved path under its new name.
fn content_after_move(source: &Target) -> Content {
    if is_scratch(source.place) {
        return Content::Created;
    }
    match source.content {
        // If the move succeeds then something was there, and nothing is known of it.
        None | Some(Content::Missing) => Content::Unsaved,
        Some(content) => content,
    }
}
