//! The way from a project's path to the id of its state.
//!
//! There is one small file for each project, named after a hash of its path, so an ordinary call
//! reads just that file. Only a path that is new, or that holds another folder than it did, has
//! every file searched for the same folder under an older name.
//!
//! A project is its folder, and not its path. A new folder at an old path gets a state of its own,
//! and the earlier one's file is set aside under its id.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::clock::Timestamp;
use crate::disk;
use crate::error::{At, Result};
use crate::identity::FolderIdentity;

pub(crate) struct Registry {
    folder: PathBuf,
}

/// What one file of the registry holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Registration {
    pub(crate) id: String,
    pub(crate) path: String,
    pub(crate) identity: FolderIdentity,
    /// The id of the project that had this path before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    predecessor: Option<String>,
}

/// A registration, and where it is stored.
struct Filed {
    file: PathBuf,
    registration: Registration,
}

impl Registry {
    pub(crate) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The id of the project at `root`, which has this `identity` unless it is gone.
    pub(crate) fn find(
        &self,
        root: &Path,
        identity: Option<FolderIdentity>,
    ) -> Result<Option<String>> {
        if let Some(id) = self.find_unchanged(root, identity)? {
            return Ok(Some(id));
        }
        Ok(self.find_changed(root, identity)?.map(|filed| filed.registration.id))
    }

    /// Whether any folder has been registered at `root`, and has not been seen elsewhere since.
    pub(crate) fn has_path(&self, root: &Path) -> bool {
        self.file_for(root).exists()
    }

    /// The id of the project that was at `root` before the folder with this `identity`.
    pub(crate) fn predecessor(
        &self,
        root: &Path,
        identity: Option<FolderIdentity>,
    ) -> Result<Option<String>> {
        let Some(known) = disk::load::<Registration>(&self.file_for(root))? else {
            return Ok(None);
        };
        if identity.is_some_and(|now| !now.is_probably(&known.identity)) {
            return Ok(Some(known.id));
        }
        Ok(known.predecessor)
    }

    /// Like [`find`](Self::find), but notes a rename, and gives a new project an id.
    pub(crate) fn find_or_register(
        &self,
        root: &Path,
        identity: Option<FolderIdentity>,
    ) -> Result<String> {
        if let Some(id) = self.find_unchanged(root, identity)? {
            return Ok(id);
        }
        let _lock = disk::lock(&self.folder.join("lock"))?;
        let id = match self.find_changed(root, identity)? {
            Some(filed) => filed.registration.id,
            None => new_id(root, identity),
        };
        self.register(&id, root, identity)?;
        Ok(id)
    }

    /// Gives the state `id` to the folder at `root`, which has this `identity`.
    pub(crate) fn assign(
        &self,
        id: &str,
        root: &Path,
        identity: Option<FolderIdentity>,
    ) -> Result<()> {
        let _lock = disk::lock(&self.folder.join("lock"))?;
        self.register(id, root, identity)
    }

    /// Files `id` under `root`, and nowhere else. The caller holds the lock.
    fn register(&self, id: &str, root: &Path, identity: Option<FolderIdentity>) -> Result<()> {
        let file = self.file_for(root);
        let mut predecessor = None;
        if let Some(known) = disk::load::<Registration>(&file)? {
            if known.id == id {
                predecessor = known.predecessor;
            } else {
                // It stays listed, for the sake of its backups and in case it was only moved.
                disk::store(&self.folder.join(format!("{}.json", known.id)), &known)?;
                predecessor = Some(known.id);
            }
        }
        let registration = Registration {
            id: id.to_owned(),
            path: root.to_string_lossy().into(),
            identity: identity.unwrap_or_default(),
            predecessor,
        };
        disk::store(&file, &registration)?;
        for filed in self.read_all()? {
            if filed.registration.id == id && filed.file != file {
                fs::remove_file(&filed.file).at(&filed.file)?;
            }
        }
        Ok(())
    }

    /// Every registration, by path.
    pub(crate) fn all(&self) -> Result<Vec<Registration>> {
        let mut all: Vec<_> =
            self.read_all()?.into_iter().map(|filed| filed.registration).collect();
        all.sort_by(|a, b| a.path.cmp(&b.path).then_with(|| a.id.cmp(&b.id)));
        Ok(all)
    }

    /// The id at `root`, if the folder there is the one that was registered, or is gone.
    fn find_unchanged(
        &self,
        root: &Path,
        identity: Option<FolderIdentity>,
    ) -> Result<Option<String>> {
        let Some(known) = disk::load::<Registration>(&self.file_for(root))? else {
            return Ok(None);
        };
        let is_another_folder = identity.is_some_and(|now| now != known.identity);
        Ok(if is_another_folder { None } else { Some(known.id) })
    }

    /// The registration of the folder at `root` under its old name, or under its old numbers.
    fn find_changed(&self, root: &Path, identity: Option<FolderIdentity>) -> Result<Option<Filed>> {
        for filed in self.read_all()? {
            if identity.is_some_and(|identity| filed.registration.was_renamed_to(root, identity)) {
                return Ok(Some(filed));
            }
        }
        let file = self.file_for(root);
        let Some(registration) = disk::load::<Registration>(&file)? else { return Ok(None) };
        if identity.is_some_and(|now| !now.is_probably(&registration.identity)) {
            return Ok(None);
        }
        Ok(Some(Filed { file, registration }))
    }

    fn read_all(&self) -> Result<Vec<Filed>> {
        let mut all = Vec::new();
        let Some(entries) = disk::if_present(fs::read_dir(&self.folder)).at(&self.folder)? else {
            return Ok(all);
        };
        for entry in entries.flatten() {
            let file = entry.path();
            // One damaged file must not hide the other projects. Its own project reports it.
            if file.extension().is_some_and(|extension| extension == "json")
                && let Ok(Some(registration)) = disk::load(&file)
            {
                all.push(Filed { file, registration });
            }
        }
        Ok(all)
    }

    fn file_for(&self, root: &Path) -> PathBuf {
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        self.folder.join(format!("{}.json", &hash[..32]))
    }
}

impl Registration {
    /// Whether the folder at `root`, which has this `identity`, is the registered one, renamed.
    fn was_renamed_to(&self, root: &Path, identity: FolderIdentity) -> bool {
        if !identity.is_certainly(&self.identity) {
            return false;
        }
        // If the folder is still at its old path too, this is a second mount of it and no rename,
        // unless what is there is only a link to the new path.
        let old_path = Path::new(&self.path);
        let is_still_at_old_path = FolderIdentity::of(old_path) == Some(identity);
        !is_still_at_old_path || dunce::canonicalize(old_path).is_ok_and(|target| target == root)
    }
}

/// The folder's name, for people, and a suffix that a later project at the same path will not share.
fn new_id(root: &Path, identity: Option<FolderIdentity>) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let seed =
        format!("{} {identity:?} {} {}", root.display(), Timestamp::now().0, std::process::id());
    let suffix = digest(seed) >> 16;
    format!("{name:.32}-{suffix:012x}")
}
