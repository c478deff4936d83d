//! Where a call is made: its project, that project's state, and the policy in force.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use termaxa_audit::{Home, Log, Project};
use termaxa_harness::supervisor::Client;
use termaxa_insure::{Retention, Store, Vault};
use termaxa_parse::{Layout, World};
use termaxa_policy::{
    AcceptedPolicy, Mode, Policy, Preset, Surroundings, TrustedFile, Waiting, policy_in_force,
    user_policy_in,
};
use termaxa_preview::{Budget, ImpactSummary};

use crate::failure::Failure;

/// The variable by which `wrap --preset` reaches the hooks and shims of its run.
pub const PRESET_VARIABLE: &str = "TERMAXA_WRAP_PRESET";

/// A directory, with everything that the gate knows about it before it sees a call.
///
/// Making one writes nothing and cannot fail, because a hook must answer whatever is broken. An
/// invalid policy or a missing state folder is an error only for whoever needs that part.
#[derive(Clone)]
pub struct Context {
    /// The directory. It is canonical, if it still exists.
    pub cwd: PathBuf,
    /// The home, the project, the temp folders and the gate's own files.
    pub layout: Layout,
    /// The policy in force.
    pub policy: Policy,
    /// The project's policy file, if the user has accepted it.
    pub trusted: Option<TrustedFile<AcceptedPolicy>>,
    /// The policy files that can only tighten, because the user never accepted them.
    pub untrusted: Vec<PathBuf>,
    /// The policy text that waits for the user to accept it.
    pub waiting: Vec<Waiting>,
    /// The overlays' files.
    pub overlays: Vec<PathBuf>,
    /// The preset that `wrap --preset` has put in force.
    pub(crate) preset: Option<Preset>,
    /// The mode that `TERMAXA_MODE` asks for.
    pub(crate) mode_override: Option<Mode>,
    /// The gate's own binary, if this process is that.
    pub(crate) binary: Option<PathBuf>,
    /// Where the agent says that it started.
    pub(crate) started_in: Option<PathBuf>,
    /// In a supervisor, the only way to the agent's files.
    pub(crate) remote: Option<Remote>,
    home: Result<Home, Arc<termaxa_audit::Error>>,
    /// The project's state, if it has been looked up already.
    found_state: Option<Project>,
}

/// The agent's side of a supervised call.
#[derive(Clone)]
pub(crate) struct Remote {
    pub(crate) user_id: u32,
    pub(crate) client: Arc<dyn Client<ImpactSummary> + Send + Sync>,
    /// The agent's files, with the places that they have for the project in a folder.
    pub(crate) world_from: Arc<WorldFrom>,
    /// Every project whose policy the supervisor read at its start.
    pub(crate) projects: Arc<[Context]>,
}

type WorldFrom = dyn Fn(&Path) -> Box<dyn World> + Send + Sync;

/// What a context takes from the process that it is made in.
pub(crate) struct Environment {
    pub(crate) home: Result<Home, Arc<termaxa_audit::Error>>,
    pub(crate) layout: Layout,
    pub(crate) mode_override: Option<Mode>,
    pub(crate) preset: Option<Preset>,
    pub(crate) binary: Option<PathBuf>,
}

impl Context {
    /// The context of the working directory.
    pub fn here() -> Result<Self, Failure> {
        let cwd = env::current_dir().map_err(|error| {
            Failure::system(
                "the working directory cannot be read",
                error,
                "Change to one that exists.",
            )
        })?;
        Ok(Self::at(&cwd))
    }

    /// The context of `cwd`.
    pub fn at(cwd: &Path) -> Self {
        Self::new(Environment::of_process(), cwd, None)
    }

    /// The context of `cwd`, for an agent that may have said where it started.
    pub(crate) fn for_agent(cwd: &Path, started_in: Option<&Path>) -> Self {
        Self::new(Environment::of_process(), cwd, started_in)
    }

    pub(crate) fn new(environment: Environment, cwd: &Path, started_in: Option<&Path>) -> Self {
        let Environment { home, mut layout, mode_override, preset, binary } = environment;
        // An agent that names its directory by way of a link has a shell that does so too.
        let as_given = cwd;
        let cwd = canonical(cwd);
        if cwd != as_given {
            layout.logical_directory = Some(as_given.to_owned());
        }
        let mut surroundings = Surroundings::of(&cwd, layout.home.as_deref());
        // An agent that has wandered out of every project still answers to the one it started in.
        if surroundings.nearest_marked().is_none()
            && let Some(start) = started_in
        {
            surroundings = Surroundings::of(&canonical(start), layout.home.as_deref());
        }

        let choice = policy_in_force(&surroundings, home.as_ref().ok());
        layout.project = choice.project;
        layout.gate.extend(choice.overlays.iter().map(|path| canonical(path)));
        // In a linked worktree, the trusted file and its state are another project's.
        let mut found_state = None;
        if let Some(TrustedFile { acceptance, .. }) = &choice.trusted
            && !acceptance.accepted.is_inherited
            && acceptance.state.root() == layout.project.as_deref()
        {
            found_state = Some(acceptance.state.clone());
        }
        let context = Self {
            overlays: choice.overlays,
            preset: None,
            found_state,
            cwd,
            layout,
            policy: choice.policy,
            trusted: choice.trusted,
            untrusted: choice.untrusted,
            waiting: choice.waiting,
            mode_override,
            remote: None,
            home,
            binary,
            started_in: started_in.map(Path::to_owned),
        };
        match preset {
            Some(preset) => context.on_preset(preset),
            None => context,
        }
    }

    /// This context for one run, with `preset` in place of the one that its policy builds on.
    #[must_use]
    pub fn on_preset(self, preset: Preset) -> Self {
        Self { policy: self.policy.on_preset(preset), preset: Some(preset), ..self }
    }

    /// The context of another folder, for the same user.
    pub(crate) fn of_other(&self, folder: &Path) -> Self {
        let environment = Environment {
            home: self.home.clone(),
            layout: self.layout.clone(),
            mode_override: self.mode_override,
            preset: None,
            binary: self.binary.clone(),
        };
        Self::new(environment, folder, None)
    }

    /// The project's directory. There is none in the home directory or above it.
    pub fn root(&self) -> Option<&Path> {
        self.layout.project.as_deref()
    }

    /// The gate's state folder.
    pub fn home(&self) -> Result<&Home, Failure> {
        self.home.as_ref().map_err(|error| Arc::clone(error).into())
    }

    /// The project's state, created if it is new.
    pub fn state(&self) -> Result<Project, Failure> {
        // A supervisor keeps to the state that it started with, whatever the agent does to the folder.
        if self.remote.is_some()
            && let Some(state) = &self.found_state
        {
            return Ok(state.clone());
        }
        Ok(self.home()?.open(self.root())?)
    }

    /// The project's state, if the gate has ever seen it. Nothing is written.
    pub fn known_state(&self) -> Result<Option<Project>, Failure> {
        match &self.found_state {
            Some(state) => Ok(Some(state.clone())),
            None => Ok(self.home()?.find(self.root())?),
        }
    }

    /// The project's record, for reading. It is empty if the gate has never seen the project.
    pub fn log(&self) -> Result<Log, Failure> {
        match self.known_state()? {
            Some(state) => Ok(state.log()),
            None => Ok(Log::at(self.home()?.path().join("no-record"))),
        }
    }

    /// The backups of a project. Nothing is read or created until it is used.
    pub fn store(&self, state: &Project) -> Result<Store, Failure> {
        let project = state.root().unwrap_or(state.path());
        let store = Store::open(&store_path(state), self.home()?.path(), project)
            .excluding(self.excluded_folders());
        match self.remote.clone() {
            Some(remote) => {
                Ok(store.supplied_by(move |question| remote.client.answer_store(question)))
            }
            None => Ok(store),
        }
    }

    /// The projects in which no hook will ever run again: their folder is gone, or another has its path.
    pub fn deleted_projects(&self) -> Result<Vec<Project>, Failure> {
        let home = self.home()?;
        let mut deleted = Vec::new();
        for state in home.projects()? {
            let Some(root) = state.root() else { continue };
            let is_still_there = root.exists()
                && home.find(Some(root))?.is_some_and(|present| present.id() == state.id());
            if !is_still_there {
                deleted.push(state);
            }
        }
        Ok(deleted)
    }

    /// The account that a supervisor is answering.
    pub(crate) fn agent_uid(&self) -> Option<u32> {
        self.remote.as_ref().map(|remote| remote.user_id)
    }

    /// How long the policy keeps backups.
    pub fn retention(&self) -> Retention {
        let retention = &self.policy.settings().retention;
        Retention::new(retention.keep, retention.days.into(), retention.size.0)
    }

    /// After how long the circuit breaker releases by itself, if it does.
    pub fn breaker_resume_after(&self) -> Option<Duration> {
        self.policy.settings().circuit_breaker.resume_after.map(|span| span.0)
    }

    /// The policy's budget for one backup that must be done by `deadline`.
    pub fn budget(&self, deadline: Instant) -> Budget {
        let budget = &self.policy.settings().budget;
        Budget::new(budget.files, budget.size.0, deadline)
    }

    /// The policy file that a person here would edit, if there is one.
    pub fn policy_path(&self) -> Option<&Path> {
        let trusted = self.trusted.as_ref().map(|file| &file.path);
        self.untrusted.first().or(trusted).map(PathBuf::as_path)
    }

    /// Where the user's own policy is, or would be.
    pub fn user_policy(&self) -> Option<PathBuf> {
        self.home.as_ref().ok().map(user_policy_in)
    }

    /// The policy's webhook, with a named secret looked up.
    pub fn webhook_url(&self) -> Result<Option<String>, Failure> {
        let Some(notify) = self.policy.notify() else { return Ok(None) };
        let Some(name) = notify.secret() else { return Ok(Some(notify.webhook.clone())) };
        match Vault::open(self.home()?.path()).get(name)? {
            Some(url) => Ok(Some(url)),
            None => Err(Failure::usage(
                "the webhook's secret is not set",
                format!("Run `termaxa secret set {name}`."),
            )),
        }
    }

    /// Fails if the policy is invalid. A hook says that in its verdict, but a subcommand has none.
    pub fn valid_policy(&self) -> Result<&Policy, Failure> {
        match self.policy.fault() {
            Some(fault) => Err(Failure::Library(fault.into())),
            None => Ok(&self.policy),
        }
    }

    /// The context as it is now, with nothing left for a supervisor to look up later.
    #[cfg(unix)]
    pub(crate) fn pinned(self) -> Result<Self, Failure> {
        self.require_accepted_policy()?;
        Ok(Self { found_state: Some(self.state()?), ..self })
    }

    /// A pinned context, for one call that `remote` makes in `cwd`.
    #[cfg(unix)]
    pub(crate) fn seen_through(&self, remote: Remote, cwd: &Path) -> Self {
        let layout = remote.client.world().layout().clone();
        Self { cwd: cwd.to_owned(), layout, remote: Some(remote), ..self.clone() }
    }
}

impl Environment {
    fn of_process() -> Self {
        let home = Home::locate().map_err(Arc::new);
        let mut layout = termaxa_policy::user_layout();
        if let Ok(home) = &home {
            layout.gate.push(canonical(home.path()));
        }
        // Hooks start the binary through a link, which macOS does not resolve for us.
        let binary = env::current_exe().ok().map(|path| canonical(&path));
        if let Some(binary) = &binary
            && !is_in_a_cargo_build(binary)
        {
            layout.gate.push(binary.clone());
        }
        let mode_override = env::var("TERMAXA_MODE").ok().and_then(|name| Mode::named(&name));
        let preset = env::var(PRESET_VARIABLE).ok().and_then(|name| Preset::named(&name));
        Self { home, layout, mode_override, preset, binary }
    }
}

/// Where a project's backups are.
pub fn store_path(state: &Project) -> PathBuf {
    state.path().join("store")
}

pub(crate) fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Such a binary is not protected, so that whoever works on the gate can still run `cargo clean`.
fn is_in_a_cargo_build(binary: &Path) -> bool {
    binary.iter().any(|part| part == "target")
}
