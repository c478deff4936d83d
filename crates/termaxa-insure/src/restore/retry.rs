//! Finishing a restore that left a conflict.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::compose::oldest_first;
use super::{Source, Undone};
use crate::changes::FileChange;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::stored::{Node, Owner};
use crate::{Backup, Store, sys};

impl Store {
    /// Leaves out the paths that earlier attempts took all the way back. Any change to them since is
    /// new work, and not the conflict that `--force` is meant to overwrite.
    pub(crate) fn skip_what_came_back(
        &self,
        sources: &mut [Source],
        objects: &Objects<'_>,
    ) -> Result<()> {
        let Some(first) = sources.first() else { return Ok(()) };
        let later = self.backups_after(first.id)?;
        let undone = Undone::among(&later);
        for attempt in later.iter().filter(|backup| !undone.has_touched(backup.id)) {
            let Some(reversal) = attempt.reversal().filter(|it| it.has_conflicts) else { continue };
            let mut reverted: Vec<&mut Source> = sources.iter_mut().collect();
            reverted.retain(|source| reversal.reverts.contains(&source.id));
            let made = if_sound(self.file_changes(attempt, objects))?.unwrap_or_default();
            let done = paths_that_came_back(attempt, made, &reverted);
            for source in reverted {
                source.changes.retain(|change| !done.contains(&change.path));
            }
        }
        Ok(())
    }
}

fn paths_that_came_back(
    attempt: &Backup,
    made: Vec<FileChange>,
    reverted: &[&mut Source],
) -> HashSet<PathBuf> {
    let sources = reverted.iter().map(|source| &**source);
    let mut originals = HashMap::<&Path, Option<&Node>>::new();
    for change in oldest_first(sources, |change| change.owner != Owner::Outside) {
        originals.entry(&change.path).or_insert(change.before.as_ref());
    }

    let mut done = HashSet::new();
    for change in made {
        let Some(original) = originals.get(change.path.as_path()) else { continue };
        // A step is left out if its file changes just before it, and then nothing has written since.
        let was_written =
            sys::stat(&change.path).is_ok_and(|now| now.changed > attempt.time().into());
        if was_written && Node::same_content_or_both_absent(*original, change.after.as_ref()) {
            done.insert(change.path);
        }
    }
    done
}
