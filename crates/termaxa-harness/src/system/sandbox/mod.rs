//! Confines a program, and all that it starts, with Linux's Landlock.
//!
//! Landlock only grants, and a grant covers a whole tree. So a folder that holds something protected
//! is granted entry by entry, around it. Such a folder takes no new entries.

#[cfg(target_os = "linux")]
mod kernel;
mod places;

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io};

use tempfile::TempDir;
use termaxa_parse::Layout;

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
        let spelt = |path: &PathBuf| match (path.strip_prefix("~"), home) {
            (Ok(below), Some(home)) => home.join(below),
            _ => project.join(path),
        };
        let mut wanted = vec![project.clone()];
        wanted.extend(home.into_iter().flat_map(|home| places::working(home, agent)));
        wanted.extend(grants.write.iter().map(spelt));
        // What lies in a writable folder may be a link that an earlier run has left there.
        let is_planted = |path: &PathBuf| {
            let holds = |top: &PathBuf| top != path && path.starts_with(top);
            wanted.iter().chain(&layout.temp).any(|top| holds(top) && is_led_out(path, top, home))
        };
        let trusted =
            |paths: Vec<PathBuf>| resolved(paths.into_iter().filter(|it| !is_planted(it)));
        let (read, mut write) =
            (trusted(grants.read.iter().map(spelt).collect()), trusted(wanted.clone()));
        write.extend(places::shared_repository(project));

        let keys = resolved(home.into_iter().flat_map(places::keys));
        let state = resolved([state.to_owned()]);
        // A key is opened only by a grant of itself, or of something in it.
        let open = |top: &PathBuf, also: &[PathBuf]| {
            let keys = keys.iter().filter(|key| !top.starts_with(key));
            around(top, &keys.chain(&state).chain(also).collect::<Vec<_>>())
        };
        let mut readable = open(&"/".into(), &[]);
        readable.extend(read.iter().flat_map(|top| open(top, &[])));
        let mut writable: Vec<_> = write.iter().flat_map(|top| open(top, &[])).collect();
        writable.extend(resolved(places::DEVICES.map(PathBuf::from)));

        let private: Vec<_> = layout.home.iter().chain(&layout.gate).cloned().collect();
        let temps = resolved(layout.temp.iter().cloned());
        let whole = temps.iter().filter(|temp| open(temp, &private) == [(*temp).clone()]);
        let whole: Vec<_> = whole.cloned().collect();
        let needs_own = temps.iter().any(|temp| !whole.contains(temp));
        let temp = needs_own.then(|| tempfile::tempdir_in(&temps[0])).transpose()?;
        writable.extend(whole.into_iter().chain(temp.iter().map(|own| own.path().to_owned())));
        Ok(Self { readable, writable, temp })
    }

    /// Starts `program` inside, or not at all. This process stays outside.
    pub fn spawn(&self, program: &mut Command) -> Result<Child, SandboxError> {
        if let Some(temp) = &self.temp {
            program.envs(["TMPDIR", "CLAUDE_CODE_TMPDIR"].map(|name| (name, temp.path())));
        }
        // Landlock binds the calling thread and what that starts.
        let start = || self.confine_this_thread().and_then(|()| Ok(program.spawn()?));
        let started = std::thread::scope(|scope| scope.spawn(start).join());
        started.unwrap_or_else(|_| Err(SandboxError::Unenforced("its thread failed".into())))
    }

    /// Whether the kernel also keeps a confined program from signalling those outside.
    pub fn stops_signals() -> bool {
        #[cfg(target_os = "linux")]
        return kernel::scopes_signals();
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

/// Those that exist, with no link left in them.
fn resolved(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Whether `path`, which is spelt as lying in `top`, is really elsewhere. A home in a temp folder is
/// not writable, so its links are the user's own.
fn is_led_out(path: &Path, top: &Path, home: Option<&Path>) -> bool {
    let is_users = home.is_some_and(|home| home.starts_with(top) && path.starts_with(home));
    let through_link = |above: &Path| above.starts_with(top) && above != top && above.is_symlink();
    !is_users && path.ancestors().any(through_link)
}

/// The fewest trees that cover `top` and none of `holes`. A link is left to its target's rules.
fn around(top: &Path, holes: &[&PathBuf]) -> Vec<PathBuf> {
    if holes.iter().any(|hole| top.starts_with(hole)) {
        Vec::new()
    } else if holes.iter().any(|hole| hole.starts_with(top)) {
        let entries = fs::read_dir(top).into_iter().flatten().flatten();
        let entries =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        entries.flat_map(|entry| around(&entry.path(), holes)).collect()
    } else {
        vec![top.to_owned()]
    }
}
