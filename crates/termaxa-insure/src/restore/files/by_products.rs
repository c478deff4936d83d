//! Build products and logs, which every run of the tests writes again. That is nobody's work, so it
//! is no conflict.

use std::path::{Path, PathBuf};

use termaxa_parse::World;
use termaxa_preview::Machine;

use super::{FilePlan, Item};
use crate::Store;
use crate::changes::is_log;
use crate::objects::Objects;
use crate::restore::Obstacle;
use crate::restore::decide::Fate;
use crate::stored::Node;

/// How a compiled program starts on Linux, on macOS and on Windows.
const PROGRAM_STARTS: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\x00"];

impl FilePlan<'_> {
    /// Keeps those that have been written since, without counting that as a failure. One that
    /// is among the `named` paths matters to the user.
    pub(super) fn excuse_by_products(
        &mut self,
        named: &[PathBuf],
        store: &Store,
        objects: &Objects<'_>,
    ) {
        let machine = Machine::new(store.layout());
        for (path, item) in &mut self.items {
            if !matches!(item.fate, Fate::Left(Obstacle::LaterWork | Obstacle::Unsure))
                || item.now.as_ref().is_none_or(Node::is_directory)
                || named.contains(path)
                || self.units.iter().any(|unit| unit.contains(path))
            {
                continue;
            }
            if machine.is_rebuildable(path)
                || (machine.is_ignored(path) && item.is_a_rebuilt_program(objects))
            {
                item.fate = Fate::Left(Obstacle::Rebuildable);
            } else if item.is_a_longer_log(path, objects) && machine.is_ignored(path) {
                item.fate = Fate::Left(Obstacle::GrowingLog);
            }
        }
    }
}

impl Item {
    /// Whether every version of it is a compiled program.
    fn is_a_rebuilt_program(&self, objects: &Objects<'_>) -> bool {
        let is_a_program = |node: &Node| {
            start_of(node, objects)
                .is_some_and(|start| PROGRAM_STARTS.iter().any(|mark| start.starts_with(mark)))
        };
        self.now.as_ref().is_some_and(is_a_program)
            && self.history.after().is_some_and(is_a_program)
            && self.history.before().is_none_or(is_a_program)
    }

    /// Whether it has a log's name, and has only grown from the start that it had.
    fn is_a_longer_log(&self, path: &Path, objects: &Objects<'_>) -> bool {
        if !is_log(path) || !self.has_only_grown() {
            return false;
        }
        let Some(before) = self.history.before() else { return true };
        let now = self.now.as_ref().and_then(|now| start_of(now, objects));
        now.zip(start_of(before, objects)).is_some_and(|(now, before)| now.starts_with(&before))
    }
}

/// The first chunk of a saved file.
fn start_of(file: &Node, objects: &Objects<'_>) -> Option<Vec<u8>> {
    let chunks = objects.chunks(file.content()?).ok()?;
    objects.object(chunks.first()?).ok()
}
