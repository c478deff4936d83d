//! Looks inside a folder that is deleted or moved, for a path that a rule guards.
//!
//! Only a policy with such a rule pays for this, and only folders that could hold a match are opened.

use std::cell::Cell;
use std::collections::VecDeque;
use std::path::Path;

use termaxa_parse::{Anchors, Effect, Entry, Kind, Manner, World, is_rebuildable};

use crate::harm::is_scratch;
use crate::pattern;

/// How many names are looked at for one call. A folder that is not seen in full may hold anything.
const MOST_NAMES: usize = 100_000;

/// The folders of one call.
pub(super) struct Folders<'a> {
    world: &'a dyn World,
    anchors: &'a Anchors,
    names_seen: Cell<usize>,
}

impl<'a> Folders<'a> {
    pub(super) fn new(world: &'a dyn World, anchors: &'a Anchors) -> Self {
        Self { world, anchors, names_seen: Cell::new(0) }
    }

    /// Whether an effect on a folder also reaches a path in it that matches `pattern`.
    pub(super) fn reaches_a_match(&self, effect: &Effect, pattern: &str) -> bool {
        let Some(top) = effect.target().and_then(|target| target.path()) else { return false };
        if !reaches_contents(effect) || self.world.entry(top) != Some(Entry::Directory) {
            return false;
        }
        let mut pending = VecDeque::from([(top.to_owned(), is_scratch(effect))]);
        while let Some((folder, is_disposable)) = pending.pop_front() {
            if !self.may_hold_a_match(&folder, is_disposable, pattern) {
                continue;
            }
            for name in self.world.list(&folder).unwrap_or_default() {
                self.names_seen.set(self.names_seen.get() + 1);
                let path = folder.join(name);
                if self.names_seen.get() > MOST_NAMES || self.matches(&path, pattern) {
                    return true;
                }
                if self.world.entry(&path) == Some(Entry::Directory) {
                    let is_disposable = is_disposable || is_rebuildable(&path, self.world);
                    pending.push_back((path, is_disposable));
                }
            }
        }
        false
    }

    fn matches(&self, path: &Path, pattern: &str) -> bool {
        let names = pattern::names_for(pattern, &path.to_string_lossy(), self.anchors);
        names.iter().any(|name| pattern::matches_path(pattern, name))
    }

    fn may_hold_a_match(&self, folder: &Path, is_disposable: bool, pattern: &str) -> bool {
        for start in pattern::starts_of_path(pattern) {
            // A rule about `*/migrations/*` is not about those of a package in `node_modules`.
            let names_no_folder = start.chars().all(|c| "*./\\~".contains(c));
            if !(is_disposable && names_no_folder) && self.matches(folder, start) {
                return true;
            }
        }
        false
    }
}

fn reaches_contents(effect: &Effect) -> bool {
    match effect.kind() {
        Kind::Move => true,
        Kind::Delete | Kind::Chmod => effect.manner.contains(Manner::Recursive),
        _ => false,
    }
}
