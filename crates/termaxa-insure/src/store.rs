//! One project's backups, and how to find one.

use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_parse::Layout;

use crate::error::{Error, Result, if_sound};
use crate::key::KeyFile;
use crate::objects::Objects;
use crate::stored::format;
use crate::{Backup, BackupId, disk};

/// The backups of one project. Any number of processes may use it at once.
#[derive(Debug)]
pub struct Store {
    pub(crate) folder: PathBuf,
    pub(crate) state_root: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) key: KeyFile,
    /// If set, the only way to the project's files.
    pub(crate) remote: Option<crate::supply::Remote>,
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
            remote: None,
        }
    }

    /// The project's directory.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The ids of all backups, oldest first.
    pub fn ids(&self) -> Result<Vec<BackupId>> {
        let names = disk::names(&self.manifests())?;
        let ids = names.iter().filter_map(|name| name.strip_suffix(".json")?.parse().ok());
        let mut ids: Vec<_> = ids.collect();
        ids.sort_unstable();
        Ok(ids)
    }

    /// All backups, oldest first, less any whose manifest is damaged: [`Store::verify`] names those.
    pub fn list(&self) -> Result<Vec<Backup>> {
        self.ids()?.into_iter().filter_map(|id| self.load_if_sound(id).transpose()).collect()
    }

    /// The backup with this id, or the only one whose id starts with it. `b-` may be left off.
    pub fn find(&self, prefix: &str) -> Result<Backup> {
        let start = format!("b-{}", prefix.strip_prefix("b-").unwrap_or(prefix));
        let matches = match start.parse() {
            Ok(id) => vec![id],
            Err(_) if prefix.is_empty() => Vec::new(),
            Err(_) => {
                self.ids()?.into_iter().filter(|id| id.to_string().starts_with(&start)).collect()
            }
        };
        match matches[..] {
            [] => None,
            [id] => self.load(id)?,
            _ => {
                let (prefix, matches) = (prefix.to_owned(), matches.len());
                return Err(Error::AmbiguousBackup { prefix, matches });
            }
        }
        .ok_or_else(|| Error::UnknownBackup(prefix.to_owned()))
    }

    /// The bytes that all backups together take on disk.
    pub fn size(&self) -> Result<u64> {
        Objects::size(&self.folder)
    }

    /// Removes a backup, such as one whose command never ran. Its data goes at the next prune.
    pub fn discard(&self, id: BackupId) -> Result<()> {
        self.remove(id, &self.objects(disk::patiently())?)
    }

    pub(crate) fn remove(&self, id: BackupId, objects: &Objects<'_>) -> Result<()> {
        let parts = self.load_if_sound(id)?.map(|backup| backup.parts).unwrap_or_default();
        disk::remove(&self.manifest(id))?;
        // Releasing a pin runs git, which a supervisor must not do in the agent's repository.
        for part in parts.into_iter().filter(|_| self.remote.is_none()) {
            // A pin that stays costs a little disk, and must not stop the rest from being pruned.
            let _ = part.release(id, &self.project, objects);
        }
        Ok(())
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
        (layout.home, layout.project) = (std::env::home_dir(), Some(self.project.clone()));
        layout
    }

    pub(crate) fn manifests(&self) -> PathBuf {
        self.folder.join("manifests")
    }

    fn manifest(&self, id: BackupId) -> PathBuf {
        self.manifests().join(format!("{id}.json"))
    }
}
