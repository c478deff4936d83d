//! Taking the gate out of a project. Nothing that only exists there is lost on the way.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_harness::Agent;
use termaxa_harness::wiring::{ConfigEdit, Finding, Scope};
use termaxa_parse::World;
use termaxa_policy::{POLICY_PATH, SCHEMA_FILE};
use termaxa_preview::repo::{PINS, Repository};

use crate::context::Context;
use crate::failure::Failure;

const GIT_TIME: Duration = Duration::from_secs(600);
/// How many digits a present time has, in milliseconds since 1970.
const MILLISECOND_DIGITS: usize = 13;

impl Context {
    /// Takes `agent`'s hook out of this project. Its backstop goes with the last project that needs it.
    pub fn unwire_project(&self, agent: Agent) -> Result<Vec<ConfigEdit>, Failure> {
        let Some(project) = self.project_to_wire() else { return Ok(Vec::new()) };
        let wiring = self.wiring()?;
        let mut edits = wiring.uninstall(agent, Scope::Project)?;
        self.home()?.withdraw(&project, agent.id())?;
        let is_needed = self.home()?.roster()?.has_agent(agent.id());
        if !is_needed && wiring.user_scope(agent) == Some(Scope::Backstop) {
            edits.extend(wiring.uninstall(agent, Scope::Backstop)?);
        }
        Ok(edits)
    }

    /// Takes `agent`'s hook for every folder out. Projects that were initialised keep their backstop.
    pub fn unwire_user(&self, agent: Agent) -> Result<Vec<ConfigEdit>, Failure> {
        let wiring = self.wiring()?;
        let is_needed = self.home()?.roster()?.has_agent(agent.id());
        match wiring.user_scope(agent) {
            Some(Scope::Backstop) if is_needed => Ok(Vec::new()),
            Some(_) if is_needed => Ok(wiring.install(agent, Scope::Backstop)?),
            _ => Ok(wiring.uninstall(agent, Scope::User)?),
        }
    }

    /// Every folder that the gate has been wired in or has seen, and that is still there.
    pub fn known_projects(&self) -> Result<Vec<PathBuf>, Failure> {
        let home = self.home()?;
        let mut roots = home.roster()?.roots();
        // A project that has moved far since the gate last saw it is known only from inside.
        if self.known_state()?.is_some() || !self.enrolled_agents()?.is_empty() {
            roots.extend(self.project_to_wire());
        }
        for state in home.projects()? {
            roots.extend(state.root().map(Path::to_owned));
        }
        roots.retain(|root| root.is_dir());
        roots.sort();
        roots.dedup();
        Ok(roots)
    }

    /// Deletes the refs by which the first release kept its backups, once their objects are safe.
    pub fn remove_refs(&self) -> Result<Option<Finding>, Failure> {
        let Some(checkout) = self.checkout() else { return Ok(None) };
        let Some(repository) = Repository::at(&checkout.top) else { return Ok(None) };
        if self.own_refs(&repository)?.is_empty() {
            return Ok(None);
        }
        let state = self.state()?;
        self.store(&state)?.move_pins()?;
        let mut text = format!("removed the backups' refs under {PINS}");

        // No backup in the store speaks of those that are left.
        let strays = self.own_refs(&repository)?;
        let git = repository.git(Instant::now() + GIT_TIME);
        let names: String = strays.iter().map(|name| format!("{name}\n")).collect();
        let theirs_alone = ["--stdin", "--not", "--branches", "--tags", "--remotes"];
        let listing = [&["rev-list", "--objects"], &theirs_alone[..]].concat();
        if !strays.is_empty() && !git.run(&listing, names.as_bytes())?.is_empty() {
            let name = format!("refs-{:.8}.bundle", blake3::hash(names.as_bytes()).to_hex());
            let bundle = state.folder("uninstalled")?.join(name).display().to_string();
            git.run(
                &[&["bundle", "create", &bundle], &theirs_alone[..]].concat(),
                names.as_bytes(),
            )?;
            text += &format!(". What only they held is in {bundle}");
        }
        let deletions: String = strays.iter().map(|name| format!("delete {name}\n")).collect();
        git.run(&["update-ref", "--stdin"], deletions.as_bytes())?;
        Ok(Some(Finding::ok(text)))
    }

    /// Termaxa 0.21 keeps refs there too, which it names `b-` and a time in milliseconds.
    fn own_refs(&self, repository: &Repository) -> Result<Vec<String>, Failure> {
        let mut names: Vec<_> = repository.refs_under(PINS)?.into_keys().collect();
        if !self.folders_of_namesake().is_empty() {
            names.retain(|name| {
                let id = name.rsplit("/b-").next().unwrap_or_default();
                let is_namesakes =
                    id.len() == MILLISECOND_DIGITS && id.bytes().all(|byte| byte.is_ascii_digit());
                !is_namesakes
            });
        }
        Ok(names)
    }

    /// Moves the project's policy into the state folder, unless git holds it for the team.
    pub fn remove_policy(&self) -> Result<Option<Finding>, Failure> {
        let Some(project) = self.project_to_wire() else { return Ok(None) };
        let policy = project.join(POLICY_PATH);
        if !policy.is_file() {
            return Ok(None);
        }
        if self.machine().is_tracked(&policy) {
            let text =
                format!("{POLICY_PATH} is committed, and stays: `git rm -r .termaxa` drops it");
            return Ok(Some(Finding::note(text)));
        }
        let text = fs::read(&policy)?;
        let name = format!("policy-{:.8}.yaml", blake3::hash(&text).to_hex());
        let copy = self.state()?.folder("uninstalled")?.join(name);
        fs::write(&copy, text)?;
        fs::remove_file(&policy)?;
        _ = fs::remove_file(policy.with_file_name(SCHEMA_FILE));
        // This fails for a folder that holds something else, which is what we want.
        _ = policy.parent().map(fs::remove_dir);
        if self.trusted.as_ref().is_some_and(|trusted| trusted.path == policy) {
            self.accept_removal_of_policy()?;
        }
        Ok(Some(Finding::ok(format!("moved {POLICY_PATH} to {}", copy.display()))))
    }
}
