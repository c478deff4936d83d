//! What a backup holds besides files. Each kind of part has its own way to be saved and restored.
//!
//! To add a kind, add a variant to [`Part`] and to [`PartRestore`], and take it in [`take`]. Bulk
//! data goes in with `Writer::stream` and comes out with `Objects::stream`, both in bounded memory.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use termaxa_preview::Impact;

use crate::database::{self, DatabaseBackup, DatabaseRestore};
use crate::error::{At, Result};
use crate::git::{self, GitPart, GitRestore};
use crate::objects::{Blob, Objects, Writer};
use crate::{BackupId, Selection};

/// One part, as the manifest names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Part {
    Git(GitPart),
    Database {
        /// A [`DatabaseBackup`].
        state: Blob,
        /// The dump, or the copy of the file.
        data: Blob,
        is_sqlite: bool,
    },
    /// A dump or a pin from the agent's side of a supervisor. Loading a dump, or running git where the
    /// agent says, would give it the restorer's authority. So a restore only hands it over.
    Supplied {
        what: String,
        data: Option<Blob>,
    },
}

/// What restoring one part would do. It is journalled, and may be applied again after a crash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PartRestore {
    Git(GitRestore),
    Database(Box<DatabaseRestore>),
    Supplied { what: String, export: Option<(Blob, PathBuf)> },
}

/// What every part needs in order to be written.
pub(crate) struct Context<'a> {
    pub(crate) id: BackupId,
    pub(crate) project: &'a Path,
    pub(crate) writer: &'a Writer<'a>,
    pub(crate) deadline: Instant,
}

/// Whether `impact` needs a part saved even if it needs no file saved.
pub(crate) fn is_called_for(impact: &Impact) -> bool {
    !impact.git.is_empty() || !impact.dumps.is_empty()
}

/// Saves the parts that `impact` calls for, and returns them with their notes for the user.
pub(crate) fn take(
    impact: &Impact,
    checkpoints: &[&Path],
    context: &Context<'_>,
) -> Result<(Vec<Part>, Vec<String>)> {
    let (repositories, mut notes) = git::take(impact, checkpoints, context)?;
    let mut parts: Vec<_> = repositories.into_iter().map(Part::Git).collect();
    for part in impact.dumps.iter().filter_map(|dump| database::take(dump, context)) {
        parts.push(part?);
    }
    let gaps = impact.sql.iter().filter_map(|sql| Some((&sql.statement, sql.gap.as_ref()?)));
    notes.extend(gaps.map(|(statement, gap)| format!("{statement}: {gap}")));
    let states = impact.applies.iter().filter_map(|apply| apply.state.as_ref());
    notes.extend(states.map(|state| format!("{state} restores the state, not the resources")));
    Ok((parts, notes))
}

impl Part {
    /// Its name in a list of backups, unless it merely goes with a checkpoint.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        self.is_targeted().then_some(match self {
            Self::Git(_) => "git",
            Self::Database { is_sqlite: true, .. } => "sqlite",
            Self::Database { .. } => "pg-dump",
            Self::Supplied { data: Some(_), .. } => "dump",
            Self::Supplied { .. } => "git",
        })
    }

    /// Whether the command is known to change it.
    pub(crate) fn is_targeted(&self) -> bool {
        match self {
            Self::Git(part) => part.is_targeted(),
            Self::Database { .. } | Self::Supplied { .. } => true,
        }
    }

    /// Stands for the work tree whose git state it is.
    pub(crate) fn work_tree(&self) -> Option<Blob> {
        if let Self::Git(part) = self { Some(part.work_tree()) } else { None }
    }

    /// The same state before, to be compared with the present and not with its command's end.
    pub(crate) fn unfinished(&self, objects: &Objects<'_>) -> Result<Self> {
        let Self::Git(part) = self else { return Ok(self.clone()) };
        Ok(Self::Git(part.reopened(objects)?))
    }

    /// Everything that pruning must keep for it.
    pub(crate) fn blobs(&self) -> Vec<Blob> {
        match self {
            Self::Git(part) => part.blobs(),
            Self::Database { state, data, .. } => vec![*state, *data],
            Self::Supplied { data, .. } => Vec::from_iter(*data),
        }
    }

    /// Records the state after the command.
    pub(crate) fn finish(&mut self, context: &Context<'_>) -> Result<()> {
        match *self {
            Self::Supplied { .. } => Ok(()),
            Self::Git(ref mut part) => part.finish(&[], context),
            Self::Database { ref mut state, .. } => {
                let mut backup: DatabaseBackup = context.writer.objects().value(*state)?;
                backup.finish(context)?;
                *state = context.writer.value(&backup)?;
                Ok(())
            }
        }
    }

    /// What the command changed in it, a line each.
    pub(crate) fn changes(&self, project: &Path, objects: &Objects<'_>) -> Result<Vec<String>> {
        match *self {
            Self::Supplied { ref what, data: Some(_) } => {
                Ok(vec![format!("may have changed {what}")])
            }
            Self::Supplied { ref what, .. } => Ok(vec![what.clone()]),
            Self::Git(ref part) => part.changes(project, objects),
            Self::Database { state, .. } => {
                Ok(objects.value::<DatabaseBackup>(state)?.change().into_iter().collect())
            }
        }
    }

    /// How to restore it, or only what concerns the selected paths if there are any.
    pub(crate) fn plan(
        &self,
        selection: &Selection,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<PartRestore> {
        match *self {
            Self::Supplied { ref what, data } => {
                let name = blake3::hash(&crate::stored::format::encode(&data)?).to_hex();
                let export =
                    data.map(|data| (data, objects.folder().join("dumps").join(&name[..16])));
                Ok(PartRestore::Supplied { what: what.clone(), export })
            }
            Self::Git(ref part) => {
                let terms = git::Terms {
                    paths: &selection.paths,
                    force: selection.force,
                    pushes_back: true,
                };
                let plan = git::plan(&[part], &terms, project, objects).remove(0);
                Ok(PartRestore::Git(plan.into_restore()))
            }
            Self::Database { state, data, .. } => {
                let restore =
                    objects.value::<DatabaseBackup>(state)?.plan(data, &selection.paths, project);
                Ok(PartRestore::Database(restore.into()))
            }
        }
    }

    /// Lets go of whatever it keeps outside the store.
    pub(crate) fn release(
        &self,
        id: BackupId,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<()> {
        match *self {
            Self::Git(ref part) => part.release(id, project, objects),
            Self::Database { .. } | Self::Supplied { .. } => Ok(()),
        }
    }
}

impl PartRestore {
    /// What it would do, a line each. With no steps it is not applied.
    pub(crate) fn steps(&self) -> Vec<String> {
        match self {
            Self::Git(restore) => restore.steps(),
            Self::Database(restore) => restore.steps.clone(),
            Self::Supplied { what, export } => Vec::from_iter(
                export
                    .iter()
                    .map(|(_, file)| format!("write the copy of {what} to {}", file.display())),
            ),
        }
    }

    /// What it leaves alone because of later work, a line each.
    pub(crate) fn conflicts(&self) -> Vec<String> {
        match self {
            Self::Git(restore) => restore.conflicts(),
            Self::Database(restore) => restore.conflicts.clone(),
            Self::Supplied { what, .. } => {
                vec![format!("agent-supplied, so put it back from the agent's account: {what}")]
            }
        }
    }

    /// Saves what it would overwrite, as a part that undoes it.
    pub(crate) fn insure(&self, context: &Context<'_>) -> Result<Option<Part>> {
        match self {
            Self::Git(restore) => Ok(restore.insure(context)?.map(Part::Git)),
            Self::Database(restore) => restore.insure(context).map(Some),
            Self::Supplied { .. } => Ok(None),
        }
    }

    /// Runs once the files are back.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        match self {
            Self::Git(restore) => restore.apply(project, objects),
            Self::Database(restore) => restore.apply(project, objects),
            Self::Supplied { export: None, .. } => Ok(()),
            Self::Supplied { export: Some((data, path)), .. } => {
                let folder = objects.folder().join("dumps");
                crate::sys::private_folder().recursive(true).create(&folder).at(&folder)?;
                let mut file =
                    crate::sys::private_file().create(true).truncate(true).open(path).at(path)?;
                objects.stream(*data, |bytes| file.write_all(bytes).at(path))
            }
        }
    }
}
