//! Where a call is made: its project, that project's state, and the policy in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use termaxa_audit::{Accepted, Home, Project};
use termaxa_insure::{Retention, Store, Vault};
use termaxa_parse::Layout;
use termaxa_policy::{Mode, POLICY_PATH, Policy, PolicyError, PolicyFile, Surroundings};
use termaxa_preview::Budget;

use crate::failure::Failure;
use crate::gate::AgentSide;

const USER_POLICY: &str = "user-policy.yaml";

/// Finding one writes nothing and cannot fail: what is wrong is kept for whoever needs that part.
#[derive(Clone)]
pub(crate) struct Site {
    /// Canonical, if it still exists.
    pub(crate) cwd: PathBuf,
    pub(crate) layout: Layout,
    pub(crate) policy: Policy,
    /// The project's own policy file, if the user has accepted it.
    pub(crate) trusted: Option<(PathBuf, Accepted)>,
    /// The policy files that can only tighten, because the user never accepted them.
    pub(crate) strangers: Vec<PathBuf>,
    /// For a supervisor, the only way to the files.
    pub(crate) agent_side: Option<Arc<dyn AgentSide>>,
    home: Result<Home, String>,
    known: Option<Project>,
}

impl Site {
    /// The site of the working directory.
    pub(crate) fn here() -> Result<Self, Failure> {
        let cwd = std::env::current_dir().map_err(|error| {
            Failure::new(format!(
                "the working directory cannot be read: {error}. Change to one that exists."
            ))
        })?;
        Ok(Self::at(&cwd, None))
    }

    /// The site of `cwd`, for an agent that may have said where it started.
    pub(crate) fn at(cwd: &Path, started_in: Option<&Path>) -> Self {
        let home = Home::locate().map_err(|error| error.to_string());
        let cwd = canonical(cwd);
        let mut layout = termaxa_policy::user_layout();
        layout.gate.extend(home.iter().map(|home| canonical(home.path())));
        layout.gate.extend(std::env::current_exe().ok().filter(|binary| !is_a_build(binary)));

        let mut around = Surroundings::of(&cwd, layout.home.as_deref());
        if let Some(start) =
            started_in.filter(|_| around.policies.is_empty() && around.git_root.is_none())
        {
            around = Surroundings::of(&canonical(start), layout.home.as_deref());
        }
        layout.project = around.project().map(Path::to_owned);
        let unknown = Policy::new(PolicyFile::default());
        let mut site = Self {
            cwd,
            layout,
            policy: unknown,
            trusted: None,
            strangers: Vec::new(),
            agent_side: None,
            home,
            known: None,
        };
        site.policy = site.load_policy(&around).unwrap_or_else(|error| Policy::invalid(&error));
        site
    }

    /// The nearest accepted policy rules, and makes its folder the project. Nearer ones can only tighten.
    fn load_policy(&mut self, around: &Surroundings) -> Result<Policy, PolicyError> {
        let (mut main, mut strangers) = (None, Vec::new());
        let main_worktree = std::iter::once_with(|| around.main_worktree()).flatten();
        for folder in around.policies.iter().cloned().chain(main_worktree) {
            let (path, is_above) = (folder.join(POLICY_PATH), around.policies.contains(&folder));
            let state = self.home.as_ref().ok().and_then(|home| home.find(Some(&folder)).ok()?);
            let file = PolicyFile::load(&path);
            let covers = |accepted: &Accepted| {
                accepted.covers(file.as_ref().map_or("", PolicyFile::fingerprint))
            };
            if let Some(accepted) =
                state.as_ref().and_then(|state| state.accepted().ok()?).filter(covers)
            {
                if is_above {
                    (self.layout.project, self.known) = (Some(folder), state);
                }
                let is_recorded =
                    file.as_ref().is_ok_and(|file| file.fingerprint() == accepted.fingerprint);
                self.trusted = Some((path, accepted));
                main = Some(
                    file.map(Policy::new)
                        .map(|policy| if is_recorded { policy.recorded() } else { policy })?,
                );
                break;
            } else if is_above {
                self.strangers.push(path);
                strangers.push(file?);
            }
        }
        let mut policy = main.map_or_else(Policy::starter, Ok)?;
        strangers.retain(|stranger| stranger.fingerprint() != policy.settings().fingerprint());
        policy = strangers.into_iter().fold(policy, Policy::tightened_by);
        match self.user_policy().filter(|path| path.exists()) {
            Some(path) => Ok(policy.beneath(PolicyFile::load(&path)?)),
            None => Ok(policy),
        }
    }

    /// The project's directory. There is none in the home directory or above it.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.layout.project.as_deref()
    }

    /// The gate's state folder.
    pub(crate) fn home(&self) -> Result<&Home, Failure> {
        self.home.as_ref().map_err(Failure::new)
    }

    /// The project's state, created if it is new.
    pub(crate) fn state(&self) -> Result<Project, Failure> {
        match &self.known {
            Some(pinned) if self.agent_side.is_some() => Ok(pinned.clone()),
            _ => Ok(self.home()?.open(self.root())?),
        }
    }

    /// The project's state, if the gate has ever seen it. Nothing is written.
    pub(crate) fn known_state(&self) -> Result<Option<Project>, Failure> {
        if self.known.is_some() {
            Ok(self.known.clone())
        } else {
            Ok(self.home()?.find(self.root())?)
        }
    }

    /// The backups of a project. Nothing is read or created until it is used.
    pub(crate) fn store(&self, state: &Project) -> Result<Store, Failure> {
        let project = state.root().unwrap_or(state.path());
        let store = Store::open(&store_path(state), self.home()?.path(), project);
        Ok(match self.agent_side.clone() {
            Some(side) => store.supplied_by(move |question| side.supply(question)),
            None => store,
        })
    }

    /// The account that a supervisor is answering.
    pub(crate) fn agent_uid(&self) -> Option<u32> {
        self.agent_side.as_ref().map(|side| side.account())
    }

    pub(crate) fn retention(&self) -> Retention {
        let retention = &self.policy.settings().retention;
        Retention::new(retention.keep, retention.days.into(), retention.size.0)
    }

    /// The policy's budget for one backup that must be done by `deadline`.
    pub(crate) fn budget(&self, deadline: Instant) -> Budget {
        let budget = &self.policy.settings().budget;
        Budget::new(budget.files, budget.size.0, deadline)
    }

    /// The policy file that a person here would edit, if there is one.
    pub(crate) fn policy_path(&self) -> Option<&Path> {
        self.strangers.first().or(self.trusted.as_ref().map(|(path, _)| path)).map(PathBuf::as_path)
    }

    /// Where the user's own policy is, or would be.
    pub(crate) fn user_policy(&self) -> Option<PathBuf> {
        self.home.as_ref().ok().map(|home| home.path().join(USER_POLICY))
    }

    /// The policy's webhook, with a named secret looked up.
    pub(crate) fn webhook_url(&self) -> Result<Option<String>, Failure> {
        let Some(notify) = self.policy.notify() else { return Ok(None) };
        let Some(name) = notify.secret() else { return Ok(Some(notify.webhook.clone())) };
        let missing = || {
            Failure::new(format!(
                "the webhook's secret is not set. Run `termaxa secret set {name}`."
            ))
        };
        Vault::open(self.home()?.path()).get(name)?.ok_or_else(missing).map(Some)
    }

    /// Fails if the policy is invalid, for subcommands that have no verdict to carry the news.
    pub(crate) fn valid_policy(&self) -> Result<&Policy, Failure> {
        self.policy.fault().map_or(Ok(&self.policy), |fault| Err(Failure::new(fault)))
    }
}

/// What a boundary needs of a site. An agent behind one can still write the project's files.
#[cfg(unix)]
impl Site {
    /// Fails if the policy is not, letter for letter, the one that the user accepted.
    pub(crate) fn require_accepted_policy(&self) -> Result<(), Failure> {
        let now = self.valid_policy()?.settings().fingerprint();
        let accepted = match &self.trusted {
            Some((_, accepted)) => Some(accepted.clone()),
            None => self.known_state()?.map(|state| state.accepted()).transpose()?.flatten(),
        };
        if accepted.is_none_or(|accepted| accepted.fingerprint == now) {
            return Ok(());
        }
        Err(Failure::new(format!(
            "{} has changed or gone since you accepted it. Read it and run `termaxa policy accept`, or `termaxa init` for a new one.",
            self.root().unwrap_or(&self.cwd).join(POLICY_PATH).display()
        )))
    }

    /// The site as it is now, with nothing left to look up later.
    pub(crate) fn pinned(self) -> Result<Self, Failure> {
        self.require_accepted_policy()?;
        Ok(Self { known: Some(self.state()?), ..self })
    }

    /// A pinned site, for one call that `side` makes in `cwd`.
    pub(crate) fn seen_through(&self, side: Arc<dyn AgentSide>, cwd: &Path) -> Self {
        let layout = side.layout().clone();
        Self { cwd: cwd.to_owned(), layout, agent_side: Some(side), ..self.clone() }
    }
}

/// Where a project's backups are.
pub(crate) fn store_path(state: &Project) -> PathBuf {
    state.path().join("store")
}

/// The mode that `TERMAXA_MODE` asks for.
pub(crate) fn mode_override() -> Option<Mode> {
    Mode::named(&std::env::var("TERMAXA_MODE").ok()?)
}

fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Somebody who works on the gate must be able to clean its build.
fn is_a_build(binary: &Path) -> bool {
    binary.iter().any(|part| part == "target")
}
