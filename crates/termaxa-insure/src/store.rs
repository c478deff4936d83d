//! One project's backups, and how to find one.

use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::Layout;

use crate::error::{Error, Result, if_sound};
use crate::key::KeyFile;
use crate::objects::Objects;
use crate::parallel;
use crate::restore::shown;
use crate::stored::format;
use crate::tree::JustRead;
use crate::{Backup, BackupId, disk};

/// The backups of one project. Any number of processes may use it at once.
#[derive(Debug)]
pub struct Store {
    pub(crate) folder: PathBuf,
    pub(crate) state_root: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) key: KeyFile,
    /// If set, the only calls that the timeline and `undo` know of.
    pub(crate) only_calls: Option<Vec<BackupId>>,
    /// The folders that checkpoints do not enter.
    pub(crate) excluded: Vec<PathBuf>,
    /// If set, the only way to the project's files.
    pub(crate) remote: Option<crate::supply::Remote>,
    pub(crate) just_read: JustRead,
}

impl Store {
    /// The store in `folder`, which is its alone. Nothing is read or created until it is used.
    ///
    /// The machine key is kept in `state_root`. `project` is the canonical path that the project has
    /// now, or had last: restores go there, wherever it was when the backup was taken.
    pub fn open(folder: &Path, state_root: &Path, project: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            state_root: state_root.to_owned(),
            project: project.to_owned(),
            key: KeyFile::new(state_root),
            only_calls: None,
            excluded: Vec::new(),
            remote: None,
            just_read: JustRead::default(),
        }
    }

    /// The store as another project sees it: only the calls with these backups reached into that one.
    #[must_use]
    pub fn limited_to(self, calls: Vec<BackupId>) -> Self {
        Self { only_calls: Some(calls), ..self }
    }

    /// Keeps these canonical folders out of checkpoints, as if they were rebuildable. What a command
    /// is known to change in one is still saved.
    #[must_use]
    pub fn excluding(self, excluded: Vec<PathBuf>) -> Self {
        Self { excluded, ..self }
    }

    /// The project's directory.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// A path as people know it: relative to the project, if it is in it.
    pub fn relative(&self, path: &Path) -> String {
        shown(path, &self.project)
    }

    /// The ids of all backups, oldest first.
    pub fn ids(&self) -> Result<Vec<BackupId>> {
        let mut ids = Vec::new();
        for name in disk::names(&self.manifests())? {
            ids.extend(name.strip_suffix(".json").and_then(|id| id.parse::<BackupId>().ok()));
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// All backups, oldest first, less any whose manifest is damaged: [`Store::verify`] names those.
    pub fn list(&self) -> Result<Vec<Backup>> {
        self.load_all(self.ids()?)
    }

    /// The backup with this id, or the only one whose id starts with it. `b-` may be left off.
    pub fn find(&self, prefix: &str) -> Result<Backup> {
        let unknown = || Error::UnknownBackup(prefix.to_owned());
        let start = format!("b-{}", prefix.strip_prefix("b-").unwrap_or(prefix));
        if let Ok(id) = start.parse() {
            return self.load(id)?.ok_or_else(unknown);
        }
        let mut matches = self.ids()?;
        matches.retain(|id| !prefix.is_empty() && id.to_string().starts_with(&start));
        if matches.len() > 1 {
            // A prefix need only be unique among the backups that the user sees.
            let is_hidden = |id| matches!(self.load(id), Ok(Some(backup)) if !backup.is_listed());
            matches.retain(|id| !is_hidden(*id));
        }
        match matches[..] {
            [] => Err(unknown()),
            [id] => self.load(id)?.ok_or_else(unknown),
            _ => Err(Error::AmbiguousBackup { prefix: prefix.to_owned(), matches: matches.len() }),
        }
    }

    /// The bytes that all backups together take on disk.
    pub fn size(&self) -> Result<u64> {
        disk::usage(&self.folder)
    }

    /// Removes a backup, such as one whose command never ran. Its data goes at the next prune.
    pub fn discard(&self, id: BackupId) -> Result<()> {
        self.remove(id, &self.objects(disk::patiently())?)
    }

    /// Removes a backup that retention does not keep.
    pub(crate) fn remove(&self, id: BackupId, objects: &Objects<'_>) -> Result<()> {
        if let Some(backup) = self.load_if_sound(id)? {
            // On a full disk, making room matters more than being able to say what went.
            let _ = self.note_eviction(&backup);
        }
        self.drop_idle(id, objects)
    }

    /// Removes a backup whose command changed nothing.
    pub(crate) fn drop_idle(&self, id: BackupId, objects: &Objects<'_>) -> Result<()> {
        let parts = self.load_if_sound(id)?.map(|backup| backup.parts).unwrap_or_default();
        disk::remove(&self.manifest(id))?;
        self.remove_links(id)?;
        // Releasing a part may run git, which a supervisor must not do in the agent's repository.
        if self.remote.is_none() {
            for part in parts {
                // What stays costs a little disk, and must not stop the rest from being pruned.
                let _ = part.release(id, &self.project, objects);
            }
        }
        Ok(())
    }

    /// Those of `ids` whose manifests are there and sound.
    pub(crate) fn load_all(&self, ids: Vec<BackupId>) -> Result<Vec<Backup>> {
        /// So many manifests are worth a thread's while.
        const GRAIN: usize = 256;
        let mut slots: Vec<(BackupId, Option<Backup>)> =
            ids.into_iter().map(|id| (id, None)).collect();
        parallel::pooled(slots.len() > GRAIN, || {
            parallel::each(&mut slots, GRAIN, &|(id, backup)| {
                *backup = self.load_if_sound(*id)?;
                Ok::<(), Error>(())
            })
        })?;
        Ok(slots.into_iter().filter_map(|(_, backup)| backup).collect())
    }

    /// The backups that began after `id`, oldest first.
    pub(crate) fn backups_after(&self, id: BackupId) -> Result<Vec<Backup>> {
        let mut ids = self.ids()?;
        ids.retain(|other| *other > id);
        self.load_all(ids)
    }

    pub(crate) fn load(&self, id: BackupId) -> Result<Option<Backup>> {
        format::load_json(&self.manifest(id))
    }

    pub(crate) fn load_if_sound(&self, id: BackupId) -> Result<Option<Backup>> {
        Ok(if_sound(self.load(id))?.flatten())
    }

    /// Writes a manifest. Its objects must be committed, and still held by `_objects`.
    pub(crate) fn save(&self, backup: &Backup, _objects: &Objects<'_>) -> Result<()> {
        format::save_json(&self.manifest(backup.id), backup)
    }

    pub(crate) fn objects(&self, deadline: Instant) -> Result<Objects<'_>> {
        Objects::open(&self.folder, &self.key, deadline)
    }

    pub(crate) fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        layout.home = std::env::home_dir();
        layout.project = Some(self.project.clone());
        layout
    }

    pub(crate) fn manifests(&self) -> PathBuf {
        self.folder.join("manifests")
    }

    fn manifest(&self, id: BackupId) -> PathBuf {
        self.manifests().join(format!("{id}.json"))
    }
}
