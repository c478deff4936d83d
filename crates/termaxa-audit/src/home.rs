//! The state folder.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::disk;
use crate::error::{Error, Result};
use crate::identity::FolderIdentity;
use crate::project::Project;
use crate::registry::Registry;

/// The id of the state that calls outside any project share.
const NO_PROJECT: &str = "no-project";

/// The gate's state folder: `TERMAXA_HOME`, or `~/.termaxa`. Nothing is created until it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    path: PathBuf,
}

impl Home {
    /// Where the environment says that it is.
    pub fn locate() -> Result<Self> {
        Self::from_variables(|name| env::var_os(name))
    }

    fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let chosen = PathBuf::from(variable("TERMAXA_HOME").unwrap_or_default());
        if chosen.is_absolute() {
            return Ok(Self::at(chosen));
        }
        if !chosen.as_os_str().is_empty() {
            return Err(Error::RelativeHome(chosen));
        }
        let names = if cfg!(windows) { ["USERPROFILE", "HOME"] } else { ["HOME", "USERPROFILE"] };
        for name in names {
            let home = PathBuf::from(variable(name).unwrap_or_default());
            if home.is_absolute() {
                return Ok(Self::at(home.join(".termaxa")));
            }
        }
        Err(Error::NoHome)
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
        disk::create_folder(&path)?;
        Ok(path)
    }

    /// The state of the project at the canonical path `root`, created if it is new. Calls with no
    /// project share the state of `None`.
    pub fn open(&self, root: Option<&Path>) -> Result<Project> {
        let Some(root) = root else {
            return Ok(self.shared_state());
        };
        let identity = FolderIdentity::of(root);
        let id = self.registry().find_or_register(root, identity)?;
        Ok(self.project(&id, Some(root), identity))
    }

    /// Like [`open`](Self::open), but writes nothing: `None` if the gate has never seen the project.
    pub fn find(&self, root: Option<&Path>) -> Result<Option<Project>> {
        let Some(root) = root else {
            let shared = self.shared_state();
            return Ok(if shared.path().is_dir() { Some(shared) } else { None });
        };
        let identity = FolderIdentity::of(root);
        let id = self.registry().find(root, identity)?;
        Ok(id.map(|id| self.project(&id, Some(root), identity)))
    }

    /// Whether a project was last seen at `root`. This is quicker than [`find`](Self::find), which
    /// searches for the folder under older names.
    pub fn has_project_at(&self, root: &Path) -> bool {
        self.registry().has_path(root)
    }

    /// The state of the folder that had the path `root` before the one that is there now.
    pub fn predecessor(&self, root: &Path) -> Result<Option<Project>> {
        let identity = FolderIdentity::of(root);
        let id = self.registry().predecessor(root, identity)?;
        Ok(id.map(|id| self.project(&id, Some(root), identity)))
    }

    /// Takes the folder that is now at a deleted project's path for that project, as when a restore
    /// has brought it back.
    pub fn reclaim(&self, deleted: &Project) -> Result<()> {
        let Some(root) = deleted.root() else { return Ok(()) };
        let accepted = deleted.accepted()?;
        let identity = FolderIdentity::of(root);
        self.registry().assign(deleted.id(), root, identity)?;
        match accepted {
            Some(accepted) if !accepted.is_inherited => {
                self.project(deleted.id(), Some(root), identity).adopt(&accepted)
            }
            _ => Ok(()),
        }
    }

    /// The project with this id, deleted or not.
    pub fn project_with_id(&self, id: &str) -> Result<Option<Project>> {
        Ok(self.projects()?.into_iter().find(|project| project.id() == id))
    }

    /// The project whose refusal carried `code`, in capitals or not. One whose approvals cannot be
    /// read is passed over.
    pub fn issuer_of(&self, code: &str) -> Result<Option<Project>> {
        for project in self.projects()? {
            let issued = project.approvals().codes().unwrap_or_default();
            if issued.iter().any(|issued| issued.is_named(code)) {
                return Ok(Some(project));
            }
        }
        Ok(None)
    }

    /// Every project that has state, deleted ones included, by path.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let mut projects = Vec::new();
        for known in self.registry().all()? {
            let root = Path::new(&known.path);
            projects.push(self.project(&known.id, Some(root), Some(known.identity)));
        }
        projects.extend(self.find(None)?);
        Ok(projects)
    }

    fn shared_state(&self) -> Project {
        self.project(NO_PROJECT, None, None)
    }

    fn project(&self, id: &str, root: Option<&Path>, identity: Option<FolderIdentity>) -> Project {
        Project {
            id: id.into(),
            path: self.path.join("state").join(id),
            root: root.map(PathBuf::from),
            identity,
        }
    }

    fn registry(&self) -> Registry {
        Registry::at(self.path.join("registry"))
    }
}

#[cfg(all(test, unix))]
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
