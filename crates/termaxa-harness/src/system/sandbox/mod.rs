//! Confines a program, and all that it starts, with Linux's Landlock.
//!
//! Landlock only grants, and a grant covers a whole tree. So a folder that holds something protected
//! is granted entry by entry, around it. Such a folder takes no new entries.

#[cfg(target_os = "linux")]
mod kernel;
mod keys;
mod packages;
mod places;
mod scrub;
mod settings;
mod trees;

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{io, thread};

use tempfile::TempDir;
use termaxa_parse::Layout;

use self::settings::{Hidden, StandInHome, Variables};
use self::trees::{around, canonical};
use crate::Agent;

/// Why a program was not started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SandboxError {
    /// The kernel cannot confine it.
    #[error(
        "this system cannot enforce the sandbox ({0}), so nothing was started. It needs Linux 6.2 or later, with Landlock enabled"
    )]
    Unenforced(String),
    /// There is no project to confine it to.
    #[error("the sandbox needs a project, and the home directory is not one. Change to a project")]
    NoProject,
    /// The program, or its temp folder, could not be made ready.
    #[error("the program could not start in the sandbox: {0}. Check its name and PATH")]
    Start(#[from] io::Error),
}

/// What a confined program may touch. It must outlive the program, whose temp folder it may hold.
#[derive(Debug)]
pub struct Sandbox {
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    /// Stands in for a temp folder that takes no new entries.
    temp: Option<TempDir>,
    /// Holds the user's settings for package managers, less their credentials.
    stand_in_home: Option<TempDir>,
    /// What the program is told, so that its tools find what they may use.
    variables: Variables,
}

/// What the policy adds. Paths are absolute, under `~`, or relative to the project.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grants<'a> {
    /// Credentials that may be read.
    pub read: &'a [PathBuf],
    /// More that may be read and written.
    pub write: &'a [PathBuf],
}

impl Sandbox {
    /// The sandbox around the project of `layout`. Nothing, not even a grant, opens `state`.
    pub fn new(
        layout: &Layout,
        state: &Path,
        agent: Option<Agent>,
        grants: Grants<'_>,
    ) -> Result<Self, SandboxError> {
        let project = layout.project.as_ref().ok_or(SandboxError::NoProject)?;
        let home = layout.home.as_deref();

        let mut to_write = vec![project.clone()];
        to_write.extend(grants.write.iter().map(|path| absolute(path, project, home)));
        let mut keys = Vec::new();
        let mut settings = Vec::new();
        if let Some(home) = home {
            places::prepare(home, project, agent);
            to_write.extend(places::caches_and_state(home, agent));
            keys = canonical(&keys::all(home, project, agent, &to_write));
            settings = settings::to_hide(home);
            keys.extend(settings.iter().map(|file| file.path.clone()));
        }
        // A folder with a hidden file in it takes no new entries, which no project could bear.
        keys.retain(|key| !key.starts_with(project));
        let mut to_read: Vec<_> =
            grants.read.iter().map(|path| absolute(path, project, home)).collect();

        // An earlier run may have left a link in a folder that it could write, to widen this one.
        let written_before = [to_write.as_slice(), &layout.temp].concat();
        to_read.retain(|path| !may_be_planted(path, &written_before, home));
        to_write.retain(|path| !may_be_planted(path, &written_before, home));

        let protected = Protected { keys, state: canonical(&[state.to_owned()]) };
        let mut readable = protected.open(Path::new("/"));
        for top in canonical(&to_read) {
            readable.extend(protected.open(&top));
        }
        let mut writable = Vec::new();
        for top in canonical(&to_write).into_iter().chain(places::shared_repository(project)) {
            writable.extend(protected.open(&top));
        }
        writable.extend(canonical(&places::DEVICES.map(PathBuf::from)));

        let mut sandbox =
            Self { readable, writable, temp: None, stand_in_home: None, variables: Vec::new() };
        sandbox.grant_temp_folders(layout, &protected)?;
        if let Some(home) = home {
            sandbox.guide_package_managers(home, project, settings)?;
        }
        Ok(sandbox)
    }

    fn guide_package_managers(
        &mut self,
        home: &Path,
        project: &Path,
        mut hidden: Vec<Hidden>,
    ) -> io::Result<()> {
        self.variables.push(("UV_TOOL_DIR", home.join(packages::UV_TOOLS).into()));
        if let Some(store) = packages::unnamed_pnpm_store(home, project) {
            self.variables
                .extend(packages::STORE_VARIABLES.map(|name| (name, store.clone().into())));
        }
        // A file that the policy grants needs no copy.
        let granted = [self.readable.as_slice(), &self.writable].concat();
        hidden.retain(|file| !granted.iter().any(|top| file.path.starts_with(top)));
        let folder = tempfile::tempdir()?;
        let stand_in = StandInHome { folder: folder.path(), home, hidden: &hidden };
        self.variables.extend(stand_in.fill(project)?);
        self.writable.push(folder.path().to_owned());
        self.stand_in_home = Some(folder);
        Ok(())
    }

    /// Grants each temp folder that holds nothing protected. One that does could take no new
    /// entries, so the program gets a temp folder of its own instead.
    fn grant_temp_folders(&mut self, layout: &Layout, protected: &Protected) -> io::Result<()> {
        let temp_folders = canonical(&layout.temp);
        let mut needs_its_own = false;
        for folder in &temp_folders {
            let mut holes = protected.holes_for(folder);
            holes.extend(layout.home.iter().chain(&layout.gate).map(PathBuf::as_path));
            if around(folder, &holes) == [folder.as_path()] {
                self.writable.push(folder.clone());
            } else {
                needs_its_own = true;
            }
        }
        if needs_its_own {
            let own = tempfile::tempdir_in(&temp_folders[0])?;
            self.writable.push(own.path().to_owned());
            self.temp = Some(own);
        }
        Ok(())
    }

    /// Starts `program` inside, or not at all. This process stays outside.
    pub fn spawn(&self, program: &mut Command) -> Result<Child, SandboxError> {
        program.envs(self.variables.iter().cloned());
        if let Some(temp) = &self.temp {
            program.env("TMPDIR", temp.path()).env("CLAUDE_CODE_TMPDIR", temp.path());
        }
        // Landlock binds the calling thread and what that starts, so we give it a thread of its own.
        let started = thread::scope(|scope| scope.spawn(|| self.confine_and_start(program)).join());
        started.unwrap_or_else(|_| Err(SandboxError::Unenforced("its thread failed".into())))
    }

    fn confine_and_start(&self, program: &mut Command) -> Result<Child, SandboxError> {
        self.confine_this_thread()?;
        Ok(program.spawn()?)
    }

    /// Whether the kernel also keeps a confined program from signalling those outside.
    pub fn stops_signals() -> bool {
        #[cfg(target_os = "linux")]
        return kernel::can_scope_signals();
        #[cfg(not(target_os = "linux"))]
        false
    }

    fn confine_this_thread(&self) -> Result<(), SandboxError> {
        #[cfg(target_os = "linux")]
        return kernel::confine(&self.readable, &self.writable).map_err(SandboxError::Unenforced);
        #[cfg(not(target_os = "linux"))]
        {
            _ = (&self.readable, &self.writable);
            Err(SandboxError::Unenforced("it is not Linux".into()))
        }
    }
}

/// What a grant of the tree around it does not open. All paths are canonical.
struct Protected {
    keys: Vec<PathBuf>,
    state: Vec<PathBuf>,
}

impl Protected {
    /// What to grant in order to open `top`.
    fn open(&self, top: &Path) -> Vec<PathBuf> {
        around(top, &self.holes_for(top))
    }

    /// A grant of a key itself, or of something in it, does open it. Nothing opens the state.
    fn holes_for(&self, top: &Path) -> Vec<&Path> {
        let closed_keys = self.keys.iter().filter(|key| !top.starts_with(key));
        closed_keys.chain(&self.state).map(PathBuf::as_path).collect()
    }
}

/// Where a path of the policy's is.
fn absolute(path: &Path, project: &Path, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(in_home), Some(home)) => home.join(in_home),
        _ => project.join(path),
    }
}

/// Whether `path` leads through a link that is inside one of the `writable` folders.
fn may_be_planted(path: &Path, writable: &[PathBuf], home: Option<&Path>) -> bool {
    for top in writable {
        // A home inside a temp folder is not writable, so the links in it are the user's own.
        if home.is_some_and(|home| home.starts_with(top) && path.starts_with(home)) {
            continue;
        }
        let mut below_top = path.ancestors().filter(|part| part.starts_with(top) && part != top);
        if below_top.any(Path::is_symlink) {
            return true;
        }
    }
    false
}
