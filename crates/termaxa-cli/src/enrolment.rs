//! In which projects the hooks that `init` wires have work to do.

use std::env;
use std::path::{Path, PathBuf};

use termaxa_audit::{Home, Roster};
use termaxa_harness::wiring::{self, Checkout, Reach, Scope};
use termaxa_harness::{Agent, GateRequest};
use termaxa_policy::Surroundings;

use crate::context::{Context, canonical};
use crate::failure::Failure;

/// Whether an entry with this `reach` must answer `request`. When in doubt, it must.
pub(crate) fn is_in_reach(reach: Reach, request: &GateRequest) -> bool {
    let Reach::ProjectsOf(agent) = reach else { return true };
    if request.caller.wrap_session.is_some() {
        return true;
    }
    let Ok(home) = Home::locate() else { return true };
    let Ok(roster) = home.roster() else { return true };
    let user_home = termaxa_policy::user_layout().home;
    for directory in directories_of(request) {
        let surroundings = Surroundings::of(&directory, user_home.as_deref());
        let root = listed_root(&roster, &surroundings, agent)
            .or_else(|| folder_with_hook(&surroundings, agent));
        let Some(root) = root else {
            if is_worktree_in_reach(&roster, &surroundings, agent) {
                return true;
            }
            continue;
        };
        // A clone that came with its hooks stays gated once git has taken them away, and a project
        // that has moved is listed where it is now.
        if !request.caller.is_dry_run() && !roster.is_up_to_date(root, agent.id()) {
            _ = home.enrol(root, None, agent.id());
        }
        return true;
    }
    false
}

/// Where the call runs, and where its agent started.
fn directories_of(request: &GateRequest) -> Vec<PathBuf> {
    let mut directories = vec![request.cwd.clone()];
    directories.extend(request.project_dir.clone());
    directories.extend(env::current_dir());
    directories.extend_from_slice(&request.other_roots);
    directories.dedup();
    directories.iter().map(|directory| canonical(directory)).collect()
}

fn listed_root<'a>(roster: &Roster, around: &'a Surroundings, agent: Agent) -> Option<&'a Path> {
    around.folders.iter().map(PathBuf::as_path).find(|folder| roster.lists(folder, agent.id()))
}

fn folder_with_hook(around: &Surroundings, agent: Agent) -> Option<&Path> {
    around.folders.iter().map(PathBuf::as_path).find(|folder| wiring::holds_hook(agent, folder))
}

/// Whether another worktree of the same repository is gated.
fn is_worktree_in_reach(roster: &Roster, around: &Surroundings, agent: Agent) -> bool {
    if around.repository().is_some_and(|repository| roster.lists(&repository, agent.id())) {
        return true;
    }
    let Some(main) = around.main_worktree() else { return false };
    roster.lists(&main, agent.id()) || wiring::holds_hook(agent, &main)
}

impl Context {
    /// The folder to wire agents in: the nearest with a policy or a `.git`, since agents start there.
    pub fn project_to_wire(&self) -> Option<PathBuf> {
        let surroundings = self.surroundings();
        // An accepted policy marks its folder even while git has taken the file away.
        let accepted_in = if self.trusted.is_some() { self.root() } else { None };
        let marked = accepted_in.into_iter().chain(surroundings.nearest_marked());
        let nearest = marked.max_by_key(|folder| folder.components().count());
        nearest.or(surroundings.project()).map(Path::to_owned)
    }

    /// The agents' configuration files, as seen from here.
    pub fn wiring(&self) -> Result<wiring::Site, Failure> {
        let Some(home) = &self.layout.home else {
            return Err(Failure::usage("there is no home directory", "Set HOME."));
        };
        let project = self.project_to_wire().unwrap_or_else(|| home.clone());
        let site = wiring::Site::new(home, &project, &env::current_exe()?, self.home()?.path());
        Ok(site
            .with_environment()
            .seen_from(&self.cwd)
            .in_checkout(self.checkout())
            .enrolled_for(self.enrolled_agents()?))
    }

    /// The agents for which the user's own hooks answer here, whatever the project's files hold.
    pub fn enrolled_agents(&self) -> Result<Vec<Agent>, Failure> {
        let roster = self.home()?.roster()?;
        let surroundings = self.surroundings();
        let mut agents = Agent::ALL.to_vec();
        agents.retain(|&agent| {
            listed_root(&roster, &surroundings, agent).is_some()
                || is_worktree_in_reach(&roster, &surroundings, agent)
        });
        Ok(agents)
    }

    /// Whether the user's own settings gate `agent` here, whatever becomes of the project's files.
    pub(crate) fn has_backstop(&self, agent: Agent) -> bool {
        let (Some(user_home), Ok(home)) = (&self.layout.home, self.home()) else { return false };
        let project = self.root().unwrap_or(user_home);
        // No program is wired here, so none needs to be found.
        let site =
            wiring::Site::new(user_home, project, Path::new(""), home.path()).with_variables();
        let is_in_reach = site.user_scope(agent) == Some(Scope::User)
            || self.enrolled_agents().is_ok_and(|agents| agents.contains(&agent));
        is_in_reach && site.has_sound_user_hook(agent)
    }

    /// Has the user's own hooks for `agent` answer in `project`, and in its other worktrees.
    pub fn enrol(&self, project: &Path, agent: Agent) -> Result<(), Failure> {
        let whole_checkout = self.checkout().filter(|checkout| checkout.top == project);
        let repository = whole_checkout.map(|checkout| checkout.repository);
        Ok(self.home()?.enrol(project, repository.as_deref(), agent.id())?)
    }

    /// The git checkout that the directory is in.
    pub fn checkout(&self) -> Option<Checkout> {
        let surroundings = self.surroundings();
        Some(Checkout {
            repository: surroundings.repository()?,
            main_worktree: surroundings.main_worktree(),
            top: surroundings.git_root?,
        })
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings::of(&self.cwd, self.layout.home.as_deref())
    }
}
