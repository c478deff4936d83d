//! How much an effect can lose, which its path alone does not tell.

use std::path::Path;

use enumset::EnumSet;

use crate::model::word::HOLE;
use crate::reader::{Last, Reader};
use crate::{Content, FileOp, Location, Manner, Place, Target, Word};

impl Reader<'_> {
    /// Fills in the target's content, and corrects its place where the content says otherwise.
    pub(super) fn weigh_loss(&self, op: FileOp, word: &Word, last: Last, target: &mut Target) {
        let key = self.key(word, last);
        // The directory, if that is all that is known of the path.
        let directory = match &target.location {
            Location::Within(directory) if key.is_none() => Some(directory.as_path()),
            _ => None,
        };
        let made = key.as_deref().or(directory).and_then(|path| self.files.made_content(path));
        let is_safe_elsewhere =
            op == FileOp::Replace && target.path().is_some_and(|path| self.files.is_vacated(path));

        let content = if is_safe_elsewhere {
            Content::Rewritten
        } else if let Some(path) = target.path() {
            self.content_of_known_path(path, target.place)
        } else if target.content.is_none() && directory.is_some_and(|path| self.existed(path)) {
            // It may be any of the files that were there before this command.
            Content::Unsaved
        } else {
            made.max(target.content).unwrap_or(Content::Unsaved)
        };

        let has_other_copy =
            is_safe_elsewhere || matches!(content, Content::Created | Content::Committed);
        if is_scratch(target.place) && made > Some(Content::Created) {
            // Temp and rebuildable places are no loss until an earlier step moves real work there.
            target.place = Place::Project;
        } else if target.place == Place::Secret
            && has_other_copy
            && let Some(parent) = target.path().and_then(Path::parent)
        {
            // A secret is guarded because it exists nowhere else, and this one is an ordinary file.
            target.place = self.place_inside(parent);
        } else if target.place == Place::Unresolved
            && content == Content::Created
            && let Some(directory) = directory
        {
            // Whichever file it is, this command made it.
            target.place = self.place_inside(directory);
        }
        target.content = Some(content);
    }

    fn content_of_known_path(&self, path: &Path, place: Place) -> Content {
        // What these places hold changes no verdict, and they can be too vast to look through.
        let is_moot = is_scratch(place) || is_home_or_root(place) || place == Place::System;
        if is_moot && self.existed(path) { Content::Unsaved } else { self.content_at(path) }
    }

    /// Whether something was at `path` before the first step.
    fn existed(&self, path: &Path) -> bool {
        self.world.entry(path).is_some()
    }

    /// The target's place, given how much of it the effect reaches.
    pub(super) fn place_by_reach(
        &self,
        op: FileOp,
        word: &Word,
        target: &Target,
        manner: EnumSet<Manner>,
    ) -> Place {
        match (op, &target.location, target.place) {
            // A mode that locks nobody out, or that stops at the folder itself, loses nothing in it.
            (FileOp::Chmod, _, Place::WholeProject) if !manner.contains(Manner::Unbounded) => {
                Place::Project
            }
            (FileOp::Chmod, _, Place::WholeHome) if manner.is_empty() => Place::Home,
            (FileOp::Delete, Location::Within(directory), Place::Unresolved) => {
                self.place_of_matches(word, directory, manner)
            }
            (FileOp::Delete | FileOp::Move | FileOp::Chmod, Location::Exact(path), place)
                if is_glob_for_everything(&word.written()) =>
            {
                path.parent().map_or(place, |parent| self.place_of_all_in(op, parent, place))
            }
            _ => target.place,
        }
    }

    /// The place of a delete of something in `directory` that is named at run time.
    fn place_of_matches(&self, word: &Word, directory: &Path, manner: EnumSet<Manner>) -> Place {
        // A search may match anything where it starts, and so may a hole that is a whole name.
        let is_search = manner.contains(Manner::Sweeping);
        if !is_search && !word.text().ends_with(&format!("/{HOLE}")) {
            return Place::Unresolved;
        }
        let start = self.place(directory);
        if is_home_or_root(start) {
            return start;
        }
        if !is_search {
            return Place::Unresolved;
        }
        match self.place_inside(directory) {
            // The search may match what other programs keep there.
            Place::Temp => Place::Unresolved,
            inside => inside,
        }
    }

    /// The place of one entry of `directory`, when `op` is done to all of them.
    fn place_of_all_in(&self, op: FileOp, directory: &Path, own_place: Place) -> Place {
        if own_place == Place::Temp {
            // Other programs keep their work in the temp folder too.
            let empties_temp = op == FileOp::Delete && self.world.layout().is_temp_root(directory);
            return if empties_temp { Place::Outside } else { Place::Temp };
        }
        // Everything in a home directory is the home directory.
        let whole = self.place(directory);
        if is_home_or_root(whole) { whole } else { own_place }
    }
}

pub(super) fn is_scratch(place: Place) -> bool {
    matches!(place, Place::Temp | Place::Rebuildable)
}

fn is_home_or_root(place: Place) -> bool {
    matches!(place, Place::Root | Place::WholeHome)
}

/// Whether a word, as it was written, is a glob for all of a directory.
fn is_glob_for_everything(written: &str) -> bool {
    matches!(written.trim_end_matches('/').rsplit('/').next(), Some("*" | ".*" | "{*,.*}"))
}
