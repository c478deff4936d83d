//! The state folder, and the registry that leads from a project's path to its state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::error::{At, Error, Result};
use crate::identity::Identity;
use crate::{Project, Timestamp, disk};

/// The id of the state that calls outside any project share.
const NO_PROJECT: &str = "no-project";

/// The gate's state folder: `TERMAXA_HOME`, or `~/.termaxa`. Nothing is created until it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    path: PathBuf,
}

/// One file of the registry, named after the project's path.
#[derive(Serialize, Deserialize)]
struct Registration {
    id: String,
    path: String,
    identity: Identity,
}

impl Home {
    /// Where the environment says that it is.
    pub fn locate() -> Result<Self> {
        Self::from_variables(|name| env::var_os(name))
    }

    fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let path_in = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(path) = path_in("TERMAXA_HOME") {
            return if path.is_absolute() {
                Ok(Self { path })
            } else {
                Err(Error::RelativeHome(path))
            };
        }
        let names = if cfg!(windows) { ["USERPROFILE", "HOME"] } else { ["HOME", "USERPROFILE"] };
        let home = names.into_iter().filter_map(path_in).find(|path| path.is_absolute());
        home.map(|home| Self::at(home.join(".termaxa"))).ok_or(Error::NoHome)
    }

    /// A state folder at a path of the caller's choosing.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Where it is, or will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates a private folder in it, for what all projects share.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        disk::create_folder(&path).map(|()| path)
    }

    /// The state of the project at the canonical path `root`, created if it is new. Calls with no
    /// project share the state of `None`.
    pub fn open(&self, root: Option<&Path>) -> Result<Project> {
        let Some(root) = root else { return Ok(self.project(NO_PROJECT, None, None)) };
        let identity = Identity::of(root);
        let id = match self.registered(root, identity)? {
            Some(id) => id,
            None => self.register(root, identity)?,
        };
        Ok(self.project(&id, Some(root), identity))
    }

    /// Like [`open`](Self::open), but writes nothing: `None` if the gate has never seen the project.
    pub fn find(&self, root: Option<&Path>) -> Result<Option<Project>> {
        let Some(root) = root else {
            return Ok(Some(self.open(None)?).filter(|shared| shared.path().is_dir()));
        };
        let identity = Identity::of(root);
        let id = match self.registered(root, identity)? {
            Some(id) => Some(id),
            None => self.predecessor(root, identity)?.map(|(_, known)| known.id),
        };
        Ok(id.map(|id| self.project(&id, Some(root), identity)))
    }

    /// The project whose refusal carried `code`, in any case. One whose approvals cannot be read
    /// is passed over.
    pub fn issuer_of(&self, code: &str) -> Result<Option<Project>> {
        Ok(self.projects()?.into_iter().find(|project| {
            let codes = project.approvals().codes().unwrap_or_default();
            codes.iter().any(|issued| issued.code.eq_ignore_ascii_case(code))
        }))
    }

    /// Every project that has state, deleted ones included, by path.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let mut known: Vec<_> = self.registrations()?.into_iter().map(|(_, known)| known).collect();
        known.sort_by(|a, b| (&a.path, &a.id).cmp(&(&b.path, &b.id)));
        let project = |known: &Registration| {
            self.project(&known.id, Some(known.path.as_ref()), Some(known.identity))
        };
        Ok(known.iter().map(project).chain(self.find(None)?).collect())
    }

    fn project(&self, id: &str, root: Option<&Path>, identity: Option<Identity>) -> Project {
        Project {
            id: id.into(),
            path: self.path.join("state").join(id),
            root: root.map(Into::into),
            identity,
        }
    }

    fn registry(&self) -> PathBuf {
        self.path.join("registry")
    }

    fn file_for(&self, root: &Path) -> PathBuf {
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        self.registry().join(format!("{}.json", &hash[..32]))
    }

    /// The id at `root`, if the folder there is the one that was registered, or is gone.
    fn registered(&self, root: &Path, identity: Option<Identity>) -> Result<Option<String>> {
        let known = disk::load::<Registration>(&self.file_for(root))?;
        Ok(known
            .filter(|known| identity.is_none_or(|now| now == known.identity))
            .map(|known| known.id))
    }

    fn registrations(&self) -> Result<Vec<(PathBuf, Registration)>> {
        let registry = self.registry();
        let files = disk::if_present(fs::read_dir(&registry)).at(&registry)?;
        let paths = files.into_iter().flatten().flatten().map(|file| file.path());
        // One damaged file must not hide the other projects. Its own project reports it.
        Ok(paths
            .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
            .filter_map(|path| disk::load(&path).ok()?.map(|known| (path, known)))
            .collect())
    }

    /// The state that `root` inherits: that of the same folder under its old name, or else that of
    /// the folder that was at this path before.
    fn predecessor(
        &self,
        root: &Path,
        identity: Option<Identity>,
    ) -> Result<Option<(PathBuf, Registration)>> {
        // A second mount of a folder shows it at two paths at once, and is no rename.
        let renamed = |(_, known): &(PathBuf, Registration)| {
            let old = Path::new(&known.path);
            identity.is_some_and(|identity| identity.proves(&known.identity))
                && (Identity::of(old) != identity
                    || dunce::canonicalize(old).is_ok_and(|leads_to| leads_to == root))
        };
        if let Some(found) = self.registrations()?.into_iter().find(renamed) {
            return Ok(Some(found));
        }
        let file = self.file_for(root);
        Ok(disk::load(&file)?.map(|known| (file, known)))
    }

    fn register(&self, root: &Path, identity: Option<Identity>) -> Result<String> {
        let _lock = disk::lock(&self.registry().join("lock"))?;
        let file = self.file_for(root);
        let id = match self.predecessor(root, identity)? {
            Some((old_file, known)) => {
                if old_file != file {
                    // A project that this one was renamed over stays listed, for its backups.
                    if let Some(displaced) = disk::load::<Registration>(&file)? {
                        let aside = self.registry().join(format!("{}.json", displaced.id));
                        fs::rename(&file, aside).at(&file)?;
                    }
                    fs::rename(&old_file, &file).at(&old_file)?;
                }
                known.id
            }
            None => new_id(root),
        };
        let (path, identity) = (root.to_string_lossy().into(), identity.unwrap_or_default());
        disk::store(&file, &Registration { id: id.clone(), path, identity })?;
        Ok(id)
    }
}

/// The folder's name, for people, and a suffix that a later project at the same path will not share.
fn new_id(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let name: String = name.chars().take(32).map(plain).collect();
    let seed = format!("{} {} {}", root.display(), Timestamp::now().0, std::process::id());
    format!("{name}-{:012x}", digest(seed) >> 16)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn locate(variables: &[(&str, &str)]) -> Result<Home> {
        Home::from_variables(|name| {
            variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value.into())
        })
    }

    #[test]
    fn the_environment_names_an_absolute_folder_or_none() {
        assert_eq!(locate(&[("HOME", "/h")]).unwrap(), Home::at("/h/.termaxa"));
        assert_eq!(locate(&[("HOME", "/h"), ("TERMAXA_HOME", "/s")]).unwrap(), Home::at("/s"));
        assert_eq!(
            locate(&[("HOME", "/h"), ("TERMAXA_HOME", "")]).unwrap(),
            Home::at("/h/.termaxa")
        );
        assert!(matches!(locate(&[("TERMAXA_HOME", "s")]), Err(Error::RelativeHome(_))));
        assert!(matches!(locate(&[("HOME", "")]), Err(Error::NoHome)));
        assert!(matches!(locate(&[]), Err(Error::NoHome)));
    }
}
