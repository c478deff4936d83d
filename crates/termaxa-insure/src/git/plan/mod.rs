//! Working out how to revert what commands changed in a repository, and nothing else.

mod obstacles;
mod planner;
mod pushed;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use termaxa_preview::repo::Repository;

use self::planner::Planner;
use super::compose::Composition;
use super::wording::Titles;
use super::{GitError, confined, wording};
use crate::error::Result;
use crate::objects::{Blob, Objects};
use crate::stored::git::{GitChanges, GitPart, GitRecord, GitRestore, GitStep, Subject, Value};
use crate::stored::{StoredPath, Time};

/// A part to revert, and when its command ran.
pub(crate) struct TimedPart<'a> {
    pub(crate) part: &'a GitPart,
    pub(crate) during: Range<Time>,
}

/// What a restore may do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms<'a> {
    /// If there are any, only what was staged at or under these absolute paths comes back.
    pub(crate) paths: &'a [PathBuf],
    /// Whether later work gives way, once it is insured.
    pub(crate) force: bool,
    /// Whether a remote's refs are pushed back. If not, they are only listed in the remarks.
    pub(crate) pushes_back: bool,
    /// The checkouts that the commands made, whose own state goes with their files.
    pub(crate) new_checkouts: &'a [&'a Path],
    /// Every part of the chosen backups, oldest first, with those whose changes are not reverted.
    pub(crate) all_parts: &'a [&'a GitPart],
}

/// What a restore would do to one repository.
///
/// `HEAD`, its branch, the index, an operation in progress, the settings that shape the checkout
/// and the files that changed with them are one unit. Half of that unit would have the next commit
/// take back a branch's work, or hold as plain text what a filter should encrypt.
#[derive(Clone, Debug)]
pub(crate) struct GitPlan {
    root: StoredPath,
    /// How each line starts.
    place: String,
    steps: GitChanges,
    titles: Titles,
    packs: Vec<Blob>,
    conflicts: Vec<Conflict>,
    /// Each holds for as long as its subject has a step, if it names one.
    remarks: Vec<(Option<Subject>, String)>,
    /// The subjects of the unit.
    with_head: BTreeSet<Subject>,
    files_with_head: Vec<PathBuf>,
    is_head_kept: bool,
}

#[derive(Clone, Debug)]
struct Conflict {
    line: String,
    yields_to_force: bool,
}

/// Plans to revert `parts`, which come oldest first. There is one plan for each repository.
pub(crate) fn plan(
    parts: &[TimedPart<'_>],
    terms: &Terms<'_>,
    project: &Path,
    objects: &Objects<'_>,
) -> Vec<GitPlan> {
    let mut groups: Vec<(Blob, Vec<&TimedPart<'_>>)> = Vec::new();
    let new_checkout_of = |timed: &TimedPart<'_>| {
        let top = timed.part.location(project, objects).ok()?;
        terms.new_checkouts.contains(&top.as_path()).then_some(top)
    };
    for timed in parts {
        let mut root = timed.part.root;
        if let Some(top) = new_checkout_of(timed) {
            // A linked work tree's branches outlive it, in the repository that it belongs to.
            let owner = parts.iter().find(|other| {
                new_checkout_of(other).is_none()
                    && adds_or_removes_work_tree(other.part, &top, objects)
            });
            let Some(owner) = owner else { continue };
            root = owner.part.root;
        }
        match groups.iter_mut().find(|(other, _)| *other == root) {
            Some((_, group)) => group.push(timed),
            None => groups.push((root, vec![timed])),
        }
    }
    let mut plans = Vec::new();
    for (_, group) in groups {
        let mut plan = GitPlan::empty(StoredPath::new(project, project));
        // A broken repository is no reason to leave the files unrestored.
        if let Err(error) = plan.fill(&group, terms, project, objects) {
            plan.steps.clear();
            let line = format!("git's state cannot be restored: {error}");
            plan.conflicts.push(Conflict { line, yields_to_force: false });
        }
        plans.push(plan);
    }
    plans
}

fn adds_or_removes_work_tree(part: &GitPart, top: &Path, objects: &Objects<'_>) -> bool {
    let Ok(GitRecord { changes: Some(changes), .. }) = part.record(objects) else { return false };
    changes.values().flat_map(|change| [&change.from, &change.to]).any(|value| match value {
        Value::WorkTree(Some(entry)) => entry.top().as_deref() == Some(top),
        _ => false,
    })
}

/// What changed in `part` and none of `plans` takes back, a line each. A turn that is still open, as
/// a supervised one may be, has seen all that its calls did too.
pub(crate) fn left_by(
    plans: &[GitPlan],
    part: &GitPart,
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<String>> {
    let record = part.record(objects)?;
    let root: StoredPath = objects.value(part.root)?;
    let mut changes = part.changes_so_far(&record, project, objects)?;
    for plan in plans.iter().filter(|plan| plan.root == root) {
        changes.retain(|subject, change| {
            !plan.steps.get(subject).is_some_and(|step| step.to.agrees_with(&change.from))
        });
    }
    Ok(wording::steps(&changes, &part.place(&record, project, objects)?))
}

impl GitPlan {
    fn empty(root: StoredPath) -> Self {
        Self {
            root,
            place: String::new(),
            steps: GitChanges::new(),
            titles: Titles::default(),
            packs: Vec::new(),
            conflicts: Vec::new(),
            remarks: Vec::new(),
            with_head: BTreeSet::new(),
            files_with_head: Vec::new(),
            is_head_kept: false,
        }
    }

    fn fill(
        &mut self,
        parts: &[&TimedPart<'_>],
        terms: &Terms<'_>,
        project: &Path,
        objects: &Objects<'_>,
    ) -> Result<()> {
        let mut composition = Composition::default();
        let mut repository = None;
        for TimedPart { part, during } in parts {
            let location = part.location(project, objects)?;
            let is_new_checkout = terms.new_checkouts.contains(&location.as_path());
            let record = part.record(objects)?;
            self.packs.extend(&part.packs);
            let mut changes = part.changes_so_far(&record, project, objects)?;
            if is_new_checkout {
                changes.retain(|subject, _| !subject.is_per_work_tree());
            } else {
                self.root = objects.value(part.root)?;
                self.place = part.place(&record, project, objects)?;
                repository = part.open(&record, project, objects)?;
            }
            if part.supplied
                && let Some(repository) = &repository
            {
                self.leave_unconfined(&mut changes, repository);
            }
            let own_head = composition.last_head.take();
            composition.add(&record, changes, during.clone());
            if is_new_checkout {
                composition.last_head = own_head;
            }
        }
        composition.make_wishes();
        let branches = composition.forget_work_trees_at(terms.new_checkouts);
        let is_here = |part: &GitPart| parts.iter().any(|timed| timed.part.root == part.root);
        if !branches.is_empty()
            && let Some(first) = terms.all_parts.iter().find(|it| is_here(it))
        {
            let older = first.record(objects)?.before.refs;
            for branch in branches {
                composition.forget_start_of(branch, &older);
            }
        }
        if composition.wishes.is_empty() && !composition.changes_stashes() {
            return Ok(());
        }
        let repository = repository.ok_or_else(|| GitError::Gone(self.root.path(project)))?;
        if parts.iter().any(|timed| timed.part.supplied) {
            confined::check(&repository, project)?;
        }
        Planner::new(self, composition, &repository, terms)?.run(objects)
    }

    fn leave_unconfined(&mut self, changes: &mut GitChanges, repository: &Repository) {
        for (subject, change) in std::mem::take(changes) {
            if confined::allows(&subject, &change, repository) {
                changes.insert(subject, change);
                continue;
            }
            let line =
                format!("{subject} is agent-supplied, so put it back from the agent's account");
            if self.conflicts.iter().all(|conflict| conflict.line != line) {
                self.conflicts.push(Conflict { line, yields_to_force: false });
            }
        }
    }

    /// What it would do, a line each.
    pub(crate) fn steps(&self) -> Vec<String> {
        wording::steps_with_titles(&self.steps, &self.place, &self.titles)
    }

    /// What it leaves although it should come back, a line each.
    pub(crate) fn conflicts(&self) -> Vec<String> {
        self.conflicts.iter().map(|conflict| format!("{}{}", self.place, conflict.line)).collect()
    }

    /// What else the user should know, a line each. None of it makes the restore incomplete.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (subject, remark) in &self.remarks {
            if subject.as_ref().is_none_or(|subject| self.steps.contains_key(subject)) {
                lines.push(format!("{}{remark}", self.place));
            }
        }
        lines
    }

    /// Whether `--force` would settle any of its conflicts.
    pub(crate) fn can_be_forced(&self) -> bool {
        self.conflicts.iter().any(|conflict| conflict.yields_to_force)
    }

    /// The work-tree files that come back together with `HEAD`, or not at all.
    pub(crate) fn files_with_head(&self) -> &[PathBuf] {
        &self.files_with_head
    }

    /// Whether `HEAD` stays as it is, and so must [its files](Self::files_with_head).
    pub(crate) fn is_head_kept(&self) -> bool {
        self.is_head_kept
    }

    /// Leaves `HEAD` and all that goes with it, because one of its files must stay.
    pub(crate) fn keep_head(&mut self) {
        if self.steps.keys().any(|subject| self.with_head.contains(subject)) {
            let line =
                "HEAD and the index are kept, since a file that goes with them cannot be restored"
                    .to_owned();
            self.conflicts.push(Conflict { line, yields_to_force: false });
        }
        self.drop_unit();
    }

    fn drop_unit(&mut self) {
        self.steps.retain(|subject, _| !self.with_head.contains(subject));
        self.is_head_kept = true;
    }

    pub(crate) fn into_restore(self) -> GitRestore {
        let mut steps = Vec::new();
        if !self.steps.is_empty() {
            steps.extend(self.packs.into_iter().map(GitStep::Pack));
        }
        steps.extend(self.steps.into_iter().map(|(subject, change)| GitStep::Set(subject, change)));
        GitRestore { root: self.root, steps, conflicts: Vec::new() }
    }
}
