//! How much an effect can lose, which its path alone does not tell.

use std::path::Path;

use enumset::EnumSet;

use crate::model::word::HOLE;
use crate::reader::{Last, Reader};
use crate::{Content, FileOp, Location, Manner, Place, Target, Word};

impl Reader<'_> {
    /// Looks up what would be lost, which can change the place.
    pub(super) fn weigh(&self, op: FileOp, word: &Word, last: Last, target: &mut Target) {
        let key = self.key(word, last);
        let directory = match &target.location {
            Location::Within(directory) if key.is_none() => Some(directory.as_path()),
            _ => None,
        };
        let made = key.as_deref().or(directory).and_then(|path| self.overlay.content(path));
        let is_scratch = matches!(target.place, Place::Temp | Place::Rebuildable);
        // What these hold changes no verdict, and they can be vast.
        let is_moot = is_scratch || is_whole(target.place) || target.place == Place::System;
        let is_kept = |path| op == FileOp::Replace && self.overlay.is_vacated(path);
        let is_new = |path: &Path| self.world.entry(path).is_none();
        let content = match target.path() {
            Some(path) if is_kept(path) => Content::Rewritten,
            Some(path) if is_moot && !is_new(path) => Content::Unsaved,
            Some(path) => self.content_at(path),
            None if directory.is_none_or(is_new) || target.content.is_some() => {
                made.max(target.content).unwrap_or(Content::Unsaved)
            }
            None => Content::Unsaved,
        };
        let is_spare = matches!(content, Content::Created | Content::Committed);
        let place = match (target.place, target.path(), directory) {
            // Temp and rebuildable places are no loss until an earlier step moves real work there.
            _ if is_scratch && made > Some(Content::Created) => Place::Project,
            (Place::Secret, Some(path), _) if is_spare || is_kept(path) => {
                path.parent().map_or(Place::Secret, |parent| self.place_inside(parent))
            }
            (Place::Unresolved, _, Some(directory)) if content == Content::Created => {
                self.place_inside(directory)
            }
            (place, ..) => place,
        };
        (target.place, target.content) = (place, Some(content));
    }

    /// The place, given how much of it the effect reaches.
    pub(super) fn place_in_manner(
        &self,
        op: FileOp,
        word: &Word,
        target: &Target,
        manner: EnumSet<Manner>,
    ) -> Place {
        match (op, &target.location, target.place) {
            (FileOp::Chmod, _, Place::WholeProject) if !manner.contains(Manner::Unbounded) => {
                Place::Project
            }
            (FileOp::Chmod, _, Place::WholeHome) if manner.is_empty() => Place::Home,
            // A search may match anything where it starts.
            (FileOp::Delete, Location::Within(directory), Place::Unresolved)
                if manner.contains(Manner::Sweeping) =>
            {
                match (self.place(directory), self.place_inside(directory)) {
                    (start, _) if is_whole(start) => start,
                    (_, Place::Temp) => Place::Unresolved,
                    (_, inside) => inside,
                }
            }
            // What a search or a glob finds anywhere in a home directory, as opposed to a variable.
            (FileOp::Delete, Location::Within(directory), Place::Unresolved)
                if word.text().ends_with(&format!("/{HOLE}"))
                    && is_whole(self.place(directory)) =>
            {
                self.place(directory)
            }
            // Other programs keep their work in the temp folder too.
            (FileOp::Delete, Location::Exact(path), Place::Temp)
                if is_everything(&word.written())
                    && path.parent().is_some_and(|up| self.is_temp_root(up)) =>
            {
                Place::Outside
            }
            // Everything in a home directory is the home directory.
            (FileOp::Delete | FileOp::Move | FileOp::Chmod, Location::Exact(path), place)
                if place != Place::Temp && is_everything(&word.written()) =>
            {
                let parent = path.parent().map(|parent| self.place(parent));
                parent.filter(|parent| is_whole(*parent)).unwrap_or(place)
            }
            (.., place) => place,
        }
    }

    /// The place of an ordinary file in `directory`.
    pub(super) fn place_inside(&self, directory: &Path) -> Place {
        self.place(&directory.join("_"))
    }
}

fn is_whole(place: Place) -> bool {
    matches!(place, Place::Root | Place::WholeHome)
}

/// Whether a word, as it was written, is a glob for all of a directory.
fn is_everything(written: &str) -> bool {
    matches!(written.trim_end_matches('/').rsplit('/').next(), Some("*" | ".*" | "{*,.*}"))
}
