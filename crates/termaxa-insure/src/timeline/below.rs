//! In a folder of repositories, a turn's checkpoint of the folder also sees what calls did in the
//! repositories, although those are projects of their own and have the calls' backups.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Span, Turn};
use crate::error::Result;
use crate::objects::Objects;
use crate::restore::Source;
use crate::stored::{Owner, Part};
use crate::{Store, disk};

/// What the projects below a folder account for, so that the folder's own turns leave it to them.
#[derive(Clone, Debug, Default)]
pub struct Below {
    projects: Vec<PathBuf>,
    paths: HashSet<PathBuf>,
}

impl Below {
    /// Adds what a span among `turns` changed in the project of `store`, taken back since or not.
    pub fn add(&mut self, store: &Store, span: &Span, turns: &[Turn]) -> Result<()> {
        let objects = store.objects(disk::patiently())?;
        let mut backups = turns.iter().flat_map(|turn| span.all_backups_in(turn)).peekable();
        if backups.peek().is_some() {
            self.projects.push(store.project.clone());
        }
        for backup in backups.filter(|backup| backup.outcome.is_some()) {
            let mut changes = store.file_changes(backup, &objects)?;
            changes.retain(|change| change.owner == Owner::Call);
            self.paths.extend(changes.into_iter().map(|change| change.path));
        }
        Ok(())
    }

    /// Takes it out of what a turn's checkpoints found in the folder at `project`.
    pub(super) fn take_out_of(&self, source: &mut Source, project: &Path, objects: &Objects<'_>) {
        source.changes.retain(|change| !self.paths.contains(&change.path));
        source.parts.retain(|part| !self.has_repository(part, project, objects));
    }

    fn has_repository(&self, part: &Part, project: &Path, objects: &Objects<'_>) -> bool {
        let Some(git) = part.as_git() else { return false };
        git.location(project, objects).is_ok_and(|top| self.projects.contains(&top))
    }
}
