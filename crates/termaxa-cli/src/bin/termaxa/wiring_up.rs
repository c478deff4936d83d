//! The part of `init` that wires agents, and says what is whose.

use std::path::{Path, PathBuf};

use termaxa_cli::{Context, Failure, checkup};
use termaxa_harness::Agent;
use termaxa_harness::wiring::{ConfigEdit, Finding, Level, Scope, Site};
use termaxa_parse::World;
use termaxa_policy::POLICY_PATH;

use crate::agents::{show_edit, show_finding};
use crate::out::{BAD, note, say};

/// What came of wiring a project.
#[derive(Default)]
pub(crate) struct Wired {
    /// How many agents could not be wired. One's broken file does not stop the others.
    pub(crate) failures: usize,
    gated: Vec<Agent>,
    shared: Vec<PathBuf>,
    personal: Vec<PathBuf>,
    /// Those of the personal files that are inside the project.
    local_files: Vec<PathBuf>,
}

pub(crate) fn wire_project(
    context: &Context,
    wiring: &Site,
    project: &Path,
    agents: &[Agent],
) -> Wired {
    let mut wired = Wired::default();
    if project.join(POLICY_PATH).exists() {
        wired.shared.push(project.join(".termaxa"));
    }
    for &agent in agents {
        match install(wiring, agent, Scope::Project) {
            Ok(edits) => wired.add(edits),
            Err(failure) => {
                note!("{BAD}error:{BAD:#} {agent} is not wired. {failure}.");
                wired.failures += 1;
                continue;
            }
        }
        wired.local_files.extend(wiring.local_file(agent, Scope::Project));
        match install_backstop(context, wiring, project, agent) {
            Ok(edits) => wired.add(edits),
            Err(failure) => show_finding(&Finding::warning(
                format!("only the project's files gate {agent}, and git can take those away"),
                failure.to_string(),
            )),
        }
        let obstacles = wiring.obstacles(agent, Scope::Project);
        for obstacle in &obstacles {
            show_finding(obstacle);
        }
        if obstacles.iter().all(|obstacle| obstacle.level < Level::Problem) {
            wired.gated.push(agent);
        }
    }
    wired
}

/// A hook that the user has wired for every folder stays so, and is only brought up to date.
fn install_backstop(
    context: &Context,
    wiring: &Site,
    project: &Path,
    agent: Agent,
) -> Result<Vec<ConfigEdit>, Failure> {
    context.enrol(project, agent)?;
    install(wiring, agent, wiring.user_scope(agent).unwrap_or(Scope::Backstop))
}

pub(crate) fn install(
    wiring: &Site,
    agent: Agent,
    scope: Scope,
) -> Result<Vec<ConfigEdit>, Failure> {
    let edits = wiring.install(agent, scope)?;
    for edit in &edits {
        show_edit(wiring, agent, edit);
    }
    Ok(edits)
}

impl Wired {
    fn add(&mut self, edits: Vec<ConfigEdit>) {
        for edit in edits {
            let files = if edit.is_shared { &mut self.shared } else { &mut self.personal };
            files.push(edit.path);
        }
    }

    pub(crate) fn show_summary(&self, context: &Context, wiring: &Site) {
        say!();
        if context.checkout().is_some() {
            self.show_what_is_whose(context, wiring);
        }
        for finding in checkup::protection(context, &self.gated) {
            show_finding(&finding);
        }
        if let Some(news) = context.news_of_namesake() {
            show_finding(&Finding::note(news));
        }
    }

    fn show_what_is_whose(&self, context: &Context, wiring: &Site) {
        let machine = context.machine();
        if !self.shared.is_empty() {
            let shared = listed(wiring, &self.shared);
            show_finding(&Finding::note(format!("to commit, and the same for everyone: {shared}")));
        }
        let mut ignored = self.shared.clone();
        ignored.retain(|file| machine.is_ignored(file) && !machine.is_tracked(file));
        if !ignored.is_empty() {
            let ignored = listed(wiring, &ignored);
            show_finding(&Finding::note(format!("ignored, so add with `git add -f`: {ignored}")));
        }
        if self.personal.is_empty() {
            return;
        }
        let personal = listed(wiring, &self.personal);
        show_finding(&Finding::note(format!("yours alone, and kept out of git: {personal}")));
        for file in &self.local_files {
            if machine.is_tracked(file) {
                let name = wiring.display(file);
                show_finding(&Finding::warning(
                    format!("{name} is personal, but it has been committed"),
                    format!("run `git rm --cached {name}`"),
                ));
            }
        }
    }
}

fn listed(wiring: &Site, files: &[PathBuf]) -> String {
    files.iter().map(|file| wiring.display(file)).collect::<Vec<_>>().join(", ")
}
