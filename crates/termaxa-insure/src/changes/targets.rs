//! The paths that a command was read to change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::stored::{Intent, Snapshot};

/// What a command was read to do, by absolute path.
#[derive(Default)]
pub(crate) struct KnownTargets(HashMap<PathBuf, Vec<Intent>>);

impl KnownTargets {
    pub(crate) fn of(snapshot: &Snapshot, project: &Path) -> Self {
        let mut targets = Self::default();
        for (path, intent) in
            snapshot.targets.iter().filter(|(_, intent)| *intent != Intent::Precaution)
        {
            targets.0.entry(path.path(project)).or_default().push(*intent);
        }
        targets
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the command was known to touch this path, or a directory above it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        !self.0.is_empty() && path.ancestors().any(|above| self.0.contains_key(above))
    }

    /// Whether the command was known to touch exactly this path.
    pub(crate) fn names(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// Whether the command was known to do this to exactly this path.
    pub(crate) fn has(&self, path: &Path, intent: Intent) -> bool {
        self.0.get(path).is_some_and(|intents| intents.contains(&intent))
    }

    /// Whether the command was known to do this to any path.
    pub(crate) fn has_any(&self, intent: Intent) -> bool {
        self.0.values().any(|intents| intents.contains(&intent))
    }
}
