//! Whose a script is, which decides how much benefit of the doubt it gets.

use super::{Last, Reader};
use crate::places::installed;
use crate::{Content, Effect, Kind, Manner, Place, Word};

impl Reader<'_> {
    /// Whether a file came with an installed tool, and so was written by neither user nor agent.
    pub(crate) fn is_installed_tool(&self, file: &Word) -> bool {
        match self.target(file, Last::Follow).place {
            Place::System | Place::Rebuildable => true,
            Place::Home | Place::Outside => {
                self.path(file).is_some_and(|path| installed::holds(self.world.layout(), &path))
            }
            _ => false,
        }
    }

    /// Whether an effect is left to the checkpoint, because code works out its path at run time.
    ///
    /// Most paths in real code are computed, and to ask about each would be to ask about all code.
    /// But a tree that is deleted may lie beyond any checkpoint, so that passes only in a script
    /// that has a history: one that git holds, or that a tool installed.
    pub(super) fn is_left_to_checkpoint(&self, effect: &Effect) -> bool {
        let Some(script) = self.scope.code_files.last() else { return false };
        if effect.target().is_none_or(|target| target.place != Place::Unresolved) {
            return false;
        }
        let deletes_tree =
            effect.kind() == Kind::Delete && effect.manner.contains(Manner::Recursive);
        !deletes_tree || self.is_committed(script) || self.is_installed_tool(script)
    }

    fn is_committed(&self, file: &Word) -> bool {
        self.path(file).is_some_and(|path| {
            self.files.made_content(&path).is_none() && self.content_at(&path) == Content::Committed
        })
    }
}
