//! Whether an agent really is gated.
//!
//! The project's files and the user's own can each gate it. What is wrong with one matters less
//! while the other fires.

use std::path::PathBuf;

use super::finding::{Finding, Level};
use super::hook_file::{flags, rewire};
use super::layout;
use super::site::{Scope, Site};
use crate::Agent;

/// What was found of one agent.
#[non_exhaustive]
pub struct Health {
    /// Whether a hook of its fires here.
    pub is_gated: bool,
    /// Empty if it has no hook here, and the project shows no sign of it.
    pub findings: Vec<Finding>,
}

/// What was found in one scope.
#[derive(Default)]
struct ScopeHealth {
    has_hook: bool,
    /// Of the hooks that are there, and of their files.
    hooks: Vec<Finding>,
    /// Of those that `init` wrote, and that are not there.
    gone: Vec<Finding>,
    /// Missing trust, and off switches.
    obstacles: Vec<Finding>,
}

impl ScopeHealth {
    fn fires(&self) -> bool {
        let mut findings = self.hooks.iter().chain(&self.obstacles);
        self.has_hook && findings.all(|finding| finding.level < Level::Problem)
    }

    fn into_findings(self) -> Vec<Finding> {
        [self.hooks, self.gone, self.obstacles].concat()
    }
}

impl Site {
    /// Checks an agent's hooks by running them, then everything else that could keep them from
    /// firing. Having none is a warning if the project is set up for the agent.
    pub fn examine(&self, agent: Agent) -> Health {
        let mut health = self.examine_hooks(agent);
        if health.findings.is_empty() && self.has_project() && self.is_used(agent) {
            health.findings.push(self.not_gated(agent).at_most(Level::Warning));
        }
        health
    }

    /// Like [`Self::examine`], for an agent that the user has named. Having no hook is a problem.
    pub fn examine_required(&self, agent: Agent) -> Health {
        let mut health = self.examine_hooks(agent);
        if health.findings.is_empty() {
            health.findings.push(self.not_gated(agent));
        }
        health
    }

    /// What still stands between the hooks that were just installed in `scope` and the agent obeying
    /// them: trust that the user has yet to give, and settings that switch hooks off. Nothing is run.
    pub fn obstacles(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let installed = self.as_installed(agent, scope);
        match self.user_scope(agent) {
            Some(user_scope) if scope == Scope::Project => {
                weigh(installed, self.as_installed(agent, user_scope)).findings
            }
            _ => installed.into_findings(),
        }
    }

    /// Whether a hook in the user's own settings would fire, by those settings alone.
    pub fn has_sound_user_hook(&self, agent: Agent) -> bool {
        self.user_scope(agent).is_some_and(|scope| self.as_installed(agent, scope).fires())
    }

    fn examine_hooks(&self, agent: Agent) -> Health {
        let mut shared = ScopeHealth::default();
        if self.has_project() {
            shared = self.examine_scope(agent, Scope::Project);
        }
        let user_scope = self.user_scope(agent);
        // In the home, what looks like a project's hook file is the backstop itself.
        let has_shared_hook = self.has_project() && layout::holds_hook(agent, &self.project);
        let is_wanted_here = self.enrolled.contains(&agent) || has_shared_hook;
        let mut own = match user_scope {
            Some(Scope::Backstop) if !is_wanted_here => ScopeHealth::default(),
            Some(scope) => self.examine_scope(agent, scope),
            None if is_wanted_here => self.examine_scope(agent, Scope::Backstop),
            None => self.examine_scope(agent, Scope::User),
        };
        let mut plugin = self.examine_plugin(agent);
        if !plugin.is_empty() && !own.has_hook {
            own.has_hook = true;
            own.hooks.append(&mut plugin);
            own.obstacles = self.switches(agent, Scope::User);
        }
        let is_gated_by_project_alone = shared.fires() && !own.has_hook;
        let mut health = weigh(shared, own);
        health.findings.extend(plugin.into_iter().map(|finding| finding.at_most(Level::Warning)));
        if is_gated_by_project_alone {
            health.findings.push(Finding::warning(
                format!(
                    "only the project's files gate {agent}: an older branch or `git stash -u` can \
                     take them away, and it may not read them from a subdirectory"
                ),
                rewire(agent, Scope::Backstop),
            ));
        }
        health
    }

    fn examine_scope(&self, agent: Agent, scope: Scope) -> ScopeHealth {
        let mut found = ScopeHealth::default();
        for path in self.files_read_here(agent, scope) {
            let findings = self.examine_file(agent, scope, &path);
            if findings.is_empty() && self.ledger.expects_hook(&path) {
                found.gone.push(Finding::problem(
                    format!("{agent}'s hook is gone from {}", self.display(&path)),
                    format!(
                        "{}, or `termaxa uninstall {}` if that was meant",
                        rewire(agent, scope),
                        flags(agent, scope)
                    ),
                ));
            }
            found.hooks.extend(findings);
            found.has_hook |= layout::text_with_hook(agent, &path).is_some();
        }
        if found.has_hook {
            let installed = self.as_installed(agent, scope);
            found.hooks.extend(installed.hooks);
            found.obstacles = installed.obstacles;
        }
        found
    }

    /// The health of a scope whose hooks are taken to be right.
    fn as_installed(&self, agent: Agent, scope: Scope) -> ScopeHealth {
        let files = self.hook_files(agent, scope);
        ScopeHealth {
            has_hook: true,
            hooks: files.iter().filter_map(|file| self.ignored_file(agent, file)).collect(),
            gone: Vec::new(),
            obstacles: [self.missing_trust(agent, scope), self.switches(agent, scope)].concat(),
        }
    }

    /// In a linked worktree, Claude Code also reads the main one's local settings.
    fn files_read_here(&self, agent: Agent, scope: Scope) -> Vec<PathBuf> {
        let mut files = self.hook_files(agent, scope);
        if scope == Scope::Project
            && let Some(checkout) = &self.checkout
            && let Some(main) = &checkout.main_worktree
        {
            files.extend(layout::local_file(agent, main));
        }
        files
    }

    fn not_gated(&self, agent: Agent) -> Finding {
        let scope = if self.has_project() { Scope::Project } else { Scope::User };
        Finding::problem(format!("{agent} is not gated"), rewire(agent, scope))
    }
}

/// Puts the findings of the project's scope and of the user's own together.
fn weigh(mut shared: ScopeHealth, mut own: ScopeHealth) -> Health {
    let is_gated = shared.fires() || own.fires();
    if own.fires() {
        shared.obstacles.clear();
        for gone in &mut shared.gone {
            *gone = Finding::note(format!("{}, but your own settings keep it gated", gone.text));
        }
    }
    let own_limit = if shared.fires() && !own.fires() { Level::Warning } else { Level::Problem };
    // One setting can stand in the way of both scopes, and is told once.
    own.obstacles.retain(|obstacle| !shared.obstacles.contains(obstacle));
    let mut findings = shared.into_findings();
    findings.extend(own.into_findings().into_iter().map(|finding| finding.at_most(own_limit)));
    Health { is_gated, findings }
}
