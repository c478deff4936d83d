//! Calls that reach into other projects than the one that they are made in.
//!
//! Such a call answers to those projects' denies. Its backup stays in its own project's store, and
//! each of the others gets a note of it, so that `undo` finds it from there too.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use termaxa_audit::Project;
use termaxa_parse::{Action, Kind, Place, Plan, World, place_of};
use termaxa_policy::{Facts, Outcome, Surroundings, Verdict, site_of, takes_a_tree};
use termaxa_preview::Role;

use super::{Gate, Judgement};
use crate::context::Context;
use crate::failure::Failure;

/// The effects that change nothing where they happen.
const CHANGE_NOTHING: [Kind; 5] =
    [Kind::Nothing, Kind::Read, Kind::Network, Kind::RemoteRead, Kind::SqlRead];

/// Another project's refusal of a call.
pub(super) struct Refusal {
    /// The call, as it reads with that project's places.
    pub(super) plan: Plan,
    pub(super) verdict: Verdict,
    pub(super) outcome: Outcome,
}

impl Gate<'_> {
    /// The other projects in which `plan` does something.
    pub(super) fn other_projects_reached(&self, plan: &Plan) -> Vec<Context> {
        if let Some(remote) = &self.context.remote {
            return self.pinned_projects_reached(plan, &remote.projects);
        }
        let mut seen = HashSet::new();
        let mut folders = Vec::new();
        let mut trees = Vec::new();
        for step in &plan.steps {
            for effect in &step.effects {
                let Some(site) = site_of(step, effect) else { continue };
                folders.extend(self.other_project_around(site, &mut seen));
                if takes_a_tree(effect) {
                    trees.push(site);
                }
            }
        }
        folders.extend(self.projects_below(&trees));
        folders.sort_unstable();
        folders.dedup();
        folders.iter().map(|folder| self.context.of_other(folder)).collect()
    }

    /// A supervisor has read its policies at its start, and may not look at the agent's files.
    fn pinned_projects_reached(&self, plan: &Plan, projects: &[Context]) -> Vec<Context> {
        let roots: Vec<&Path> = projects.iter().filter_map(Context::root).collect();
        let mut reached: Vec<&Path> = Vec::new();
        for step in &plan.steps {
            for effect in &step.effects {
                let Some(site) = site_of(step, effect) else { continue };
                let innermost_around = roots.iter().filter(|root| site.starts_with(root)).max();
                reached.extend(innermost_around);
                if takes_a_tree(effect) {
                    reached.extend(roots.iter().filter(|root| root.starts_with(site)));
                }
            }
        }
        reached.retain(|root| Some(*root) != self.context.root());
        let mut others = Vec::new();
        for project in projects {
            if project.root().is_some_and(|root| reached.contains(&root)) {
                others.push(project.clone());
            }
        }
        others
    }

    /// The nearest folder at or above `site` that has a policy or a `.git`, unless it is the
    /// caller's own or has been `seen`.
    fn other_project_around<'p>(
        &self,
        site: &'p Path,
        seen: &mut HashSet<&'p Path>,
    ) -> Option<PathBuf> {
        let home = self.context.layout.home.as_deref();
        for folder in site.ancestors() {
            if self.is_own(folder) || !seen.insert(folder) {
                return None;
            }
            if Surroundings::is_top_of_a_project(folder, home) {
                return Some(folder.to_owned());
            }
        }
        None
    }

    /// Whether `folder` is one whose policy the context has weighed already.
    fn is_own(&self, folder: &Path) -> bool {
        let Some(root) = self.context.root() else { return false };
        folder == root || (folder.starts_with(root) && self.context.cwd.starts_with(folder))
    }

    /// The projects that the gate knows of inside any of `trees`.
    fn projects_below(&self, trees: &[&Path]) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        if trees.is_empty() {
            return roots;
        }
        let Ok(home) = self.context.home() else { return roots };
        for project in home.projects().unwrap_or_default() {
            if let Some(root) = project.root()
                && trees.iter().any(|tree| root.starts_with(tree))
                && !self.is_own(root)
                && root.exists()
            {
                roots.push(root.to_owned());
            }
        }
        roots
    }

    /// The first refusal by one of the `others`. One that no dialog can lift goes before the rest.
    pub(super) fn refusal_by(&self, others: &[Context], facts: &Facts) -> Option<Refusal> {
        let mut refusals = Vec::new();
        for other in others {
            if self.has_policy_of_its_own(other) {
                refusals.extend(self.refusal_of(other, facts));
            }
        }
        refusals.into_iter().min_by_key(|refusal| refusal.outcome.confirmable)
    }

    /// Whether another project has a policy that adds something to the caller's own.
    fn has_policy_of_its_own(&self, other: &Context) -> bool {
        let Some(root) = other.root() else { return false };
        // A repository inside the project, with no policy of its own, is just a part of it.
        if other.policy_path().is_none() || other.policy_path() == self.context.policy_path() {
            return false;
        }
        if self.is_another_work_tree(root) {
            return false;
        }
        self.is_users_project(other)
    }

    /// A clone that the agent made in a temp folder is not, whatever policy came with it.
    fn is_users_project(&self, other: &Context) -> bool {
        other.trusted.is_some() || !self.is_scratch(&other.cwd)
    }

    fn is_another_work_tree(&self, root: &Path) -> bool {
        let Some(own_root) = self.context.root() else { return false };
        root != own_root && main_work_tree(root) == main_work_tree(own_root)
    }

    fn is_scratch(&self, folder: &Path) -> bool {
        let place = match &self.context.remote {
            Some(remote) => place_of(folder, remote.client.world()),
            None => place_of(folder, &self.context.machine()),
        };
        matches!(place, Place::Temp | Place::Rebuildable)
    }

    fn refusal_of(&self, other: &Context, facts: &Facts) -> Option<Refusal> {
        let world: Box<dyn World> = match &self.context.remote {
            Some(remote) => (remote.world_from)(other.root()?),
            None => Box::new(other.machine().with_ownership(self.authorship())),
        };
        let plan = termaxa_parse::read(self.call, &self.context.cwd, world.as_ref());
        let verdict = other.policy.judge_visit(&plan, &other.cwd);
        let mut only_the_mode = Facts::default();
        only_the_mode.mode = facts.mode;
        let mut outcome = other.policy.settle(&verdict, &only_the_mode);
        if outcome.action() != Action::Deny {
            return None;
        }
        let folder = other.cwd.display();
        outcome.reason = format!("The policy of {folder} refuses this. {}", outcome.reason);
        Some(Refusal { plan, verdict, outcome })
    }

    /// Leaves a note of the call's backup in each other project where a person may look for it: those
    /// that it may change, and the one that the agent started in.
    pub(super) fn point_to_backup(
        &self,
        state: &Project,
        judgement: &Judgement,
    ) -> Result<(), Failure> {
        let Some(backup) = &judgement.backup else { return Ok(()) };
        let mut others = Vec::new();
        for other in self.projects_changed(judgement) {
            if self.is_users_project(&other) {
                others.push(other.state()?);
            }
        }
        if let Some(start) = &self.context.started_in
            && Some(start.as_path()) != self.context.root()
            && *start != self.context.cwd
        {
            others.push(self.context.of_other(start).state()?);
        }
        let mut noted = HashSet::from([state.id().to_owned()]);
        for other in others {
            let is_new = noted.insert(other.id().to_owned());
            if is_new {
                other.note_backup_elsewhere(state, &backup.id.to_string())?;
            }
        }
        Ok(())
    }

    /// The other projects in which the call changes something, or runs code that may.
    fn projects_changed(&self, judgement: &Judgement) -> Vec<Context> {
        let Some(impact) = &judgement.impact else { return Vec::new() };
        let targets = impact.paths.iter().filter(|target| target.role == Role::Changed);
        let mut sites: Vec<&Path> = targets.map(|target| target.path.as_path()).collect();
        sites.extend(impact.git.iter().map(|git| git.root.as_path()));
        if let Some(checkpoint) = &impact.checkpoint {
            sites.extend(checkpoint.roots.iter().map(PathBuf::as_path));
        }
        for step in &judgement.plan.steps {
            let changes =
                step.effects.iter().filter(|effect| !CHANGE_NOTHING.contains(&effect.kind()));
            sites.extend(changes.filter_map(|effect| site_of(step, effect)));
        }
        let mut seen = HashSet::new();
        let mut projects = Vec::new();
        for site in sites {
            if let Some(folder) = self.other_project_around(site, &mut seen) {
                projects.push(self.context.of_other(&folder));
            }
        }
        projects
    }
}

fn main_work_tree(root: &Path) -> PathBuf {
    Surroundings::of(root, None).main_worktree().unwrap_or_else(|| root.to_owned())
}
