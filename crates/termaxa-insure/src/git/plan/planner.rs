//! Comparing what a restore wants with the present, subject by subject.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use termaxa_preview::repo::Repository;

use super::obstacles::{self, Obstacles};
use super::{Conflict, GitPlan, Terms, pushed};
use crate::error::Result;
use crate::git::compose::{Composition, Doubt, Wish};
use crate::git::packs::Annex;
use crate::git::present::Present;
use crate::git::subject::not_in;
use crate::git::wording::{PATHS_NAMED, Titles, where_it_was};
use crate::git::{state, unhurried};
use crate::objects::Objects;
use crate::stored::git::{Change, Flags, Slot, Subject, Value};

pub(super) struct Planner<'a> {
    plan: &'a mut GitPlan,
    composition: Composition,
    repository: &'a Repository,
    present: Present<'a>,
    terms: &'a Terms<'a>,
    left: BTreeMap<Subject, Conflict>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        plan: &'a mut GitPlan,
        composition: Composition,
        repository: &'a Repository,
        terms: &'a Terms<'a>,
    ) -> Result<Self> {
        let present = Present::read(repository)?;
        Ok(Self { plan, composition, repository, present, terms, left: BTreeMap::new() })
    }

    pub(super) fn run(mut self, objects: &Objects<'_>) -> Result<()> {
        self.select();
        if !self.terms.force {
            self.stop_at_others_work();
        }
        self.add_stash_wish()?;
        if self.terms.paths.is_empty() {
            self.find_unit()?;
        }
        let is_head_wished = self.composition.wishes.contains_key(&Subject::Head);
        for (subject, wish) in mem::take(&mut self.composition.wishes) {
            let is_committed_since = !is_head_wished && self.is_committed_since(&subject);
            match self.present.value(&subject) {
                Ok(now) if now.agrees_with(&wish.wanted) => {}
                Ok(_) if is_committed_since && !self.terms.force => {
                    self.leave_for_later_work(subject, "has been committed since, and is kept");
                }
                Ok(now) => self.decide(subject, wish, now),
                Err(error) => self.leave_for_good(subject, &format!("cannot be read: {error}")),
            }
        }
        let annex = obstacles::annex_if_needed(
            &self.plan.steps,
            &self.plan.packs,
            self.repository,
            objects,
        )?;
        self.leave_what_is_blocked(annex.as_ref());
        self.report_conflicts();
        self.keep_flags()?;
        let with_objects = annex.as_ref().map_or(self.repository, |annex| &annex.repository);
        let remarks = pushed::remarks(&self.plan.steps, &self.present.refs.direct, with_objects);
        self.plan.remarks.extend(remarks);
        self.plan.titles = Titles::of(&self.plan.steps, with_objects);
        Ok(())
    }

    /// Narrows the wishes down to what the terms ask for.
    fn select(&mut self) {
        if self.terms.force {
            self.composition.dismiss_doubts();
        }
        if !self.terms.paths.is_empty() {
            self.composition.forget_stashes();
            self.composition.wishes.retain(|subject, _| {
                let (Subject::Index(path) | Subject::Flags(path)) = subject else { return false };
                let file = self.repository.absolute(path);
                self.terms.paths.iter().any(|chosen| file.starts_with(chosen))
            });
        }
        if self.terms.pushes_back {
            return;
        }
        for (subject, wish) in &self.composition.wishes {
            if let Subject::Remote { .. } = subject {
                let was = where_it_was(&wish.wanted, self.repository);
                let remark = format!("{subject} stays as it was pushed{was}");
                self.plan.remarks.push((None, remark));
            }
        }
        self.composition.wishes.retain(|subject, _| !matches!(subject, Subject::Remote { .. }));
    }

    /// Where a command took away commits that somebody else had just made, goes back only to those.
    fn stop_at_others_work(&mut self) {
        let mut lines = BTreeMap::new();
        for (subject, wish) in &mut self.composition.wishes {
            let Some(theirs) = wish.others_work.take() else { continue };
            if let (Some(tip), Some(commit)) = (wish.expected.commit(), theirs.commit())
                && self.repository.reaches(tip, commit)
            {
                continue;
            }
            let was = where_it_was(&wish.wanted, self.repository);
            let line = format!("{subject} goes back only to the work done between two calls{was}");
            lines.insert(subject.clone(), line);
            *wish = Wish::new(theirs, wish.expected.clone());
        }
        self.composition.wishes.retain(|_, wish| !wish.is_round_trip());
        // The line about its branch says the same.
        if lines.len() > 1 {
            lines.remove(&Subject::Head);
        }
        for line in lines.into_values() {
            self.plan.conflicts.push(Conflict { line, yields_to_force: true });
        }
    }

    fn add_stash_wish(&mut self) -> Result<()> {
        if self.composition.changes_stashes() {
            let now = state::stashes(self.repository)?;
            let wanted = Value::Stashes(self.composition.reverted_stashes(&now));
            let wish = Wish::new(wanted, Value::Stashes(now));
            self.composition.wishes.insert(Subject::Stashes, wish);
        }
        Ok(())
    }

    /// Finds the subjects and the files that come back together, if anything ties them.
    fn find_unit(&mut self) -> Result<()> {
        // An operation in progress makes sense only on the commit where it was.
        if self.composition.wishes.contains_key(&Subject::Operation)
            && let Some(head) = self.composition.last_head.clone()
        {
            self.wish_unchanged(Subject::Head, Value::Head(head));
        }
        let mut branches = Vec::new();
        if let Some(Wish { wanted: Value::Head(wanted), expected: Value::Head(expected), .. }) =
            self.composition.wishes.get(&Subject::Head)
        {
            branches.extend(wanted.branch.iter().chain(&expected.branch).cloned());
            // The old files suit the old branch only if it is still on its old commit.
            if let Some(branch) = wanted.branch.clone() {
                self.wish_unchanged(Subject::Ref(branch), Value::Target(wanted.commit.clone()));
            }
        }
        let mut files = self.files_of_dropped_stashes()?;
        let wishes = &self.composition.wishes;
        let drops_stashes = !files.is_empty();
        let shapes_files = wishes.keys().any(Subject::shapes_files);
        if !wishes.contains_key(&Subject::Head) && !drops_stashes && !shapes_files {
            return Ok(());
        }
        if shapes_files {
            files.extend(self.repository.checked_out_files()?);
        }
        for (subject, wish) in wishes {
            let is_of_head_branch = subject.branch().is_some_and(|name| branches.contains(&name));
            let is_dropped_stash = drops_stashes && *subject == Subject::Stashes;
            if subject.is_per_work_tree()
                || subject.shapes_files()
                || is_of_head_branch
                || is_dropped_stash
            {
                self.plan.with_head.insert(subject.clone());
            }
            if let Subject::Index(path) | Subject::Flags(path) = subject
                && !is_submodule(&wish.wanted)
                && !is_submodule(&wish.expected)
            {
                files.insert(path.clone());
            }
        }
        self.plan.files_with_head = files.iter().map(|it| self.repository.absolute(it)).collect();
        Ok(())
    }

    fn wish_unchanged(&mut self, subject: Subject, value: Value) {
        let wish = Wish::new(value.clone(), value);
        self.composition.wishes.entry(subject).or_insert(wish);
    }

    /// A stash may go only if the files that it holds come back.
    fn files_of_dropped_stashes(&self) -> Result<BTreeSet<Vec<u8>>> {
        let mut files = BTreeSet::new();
        let Some(Wish { wanted: Value::Stashes(wanted), expected: Value::Stashes(now), .. }) =
            self.composition.wishes.get(&Subject::Stashes)
        else {
            return Ok(files);
        };
        for stash in not_in(now, wanted) {
            let base = format!("{}^", stash.id);
            let arguments = ["diff-tree", "-r", "-z", "--name-only", &base, &stash.id];
            let listing = self.repository.git(unhurried()).run(&arguments, b"")?;
            let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
            files.extend(names.map(<[u8]>::to_vec));
            // The third parent of a stash holds its untracked files.
            if let Some(untracked) = self.repository.resolve(&format!("{}^3", stash.id))? {
                files.extend(self.repository.files_in(&untracked, b"")?);
            }
        }
        Ok(files)
    }

    /// Whether a later commit has changed this path, so that the old entry would stage its revert.
    fn is_committed_since(&self, subject: &Subject) -> bool {
        let Subject::Index(path) = subject else { return false };
        let then = self.composition.last_head.as_ref().and_then(|head| head.commit.as_ref());
        let now = self.present.head.commit.as_ref();
        if then == now {
            return false;
        }
        self.committed_at(then, path) != self.committed_at(now, path)
    }

    fn committed_at(&self, commit: Option<&String>, path: &[u8]) -> Option<Vec<Slot>> {
        let Some(commit) = commit else { return Some(Vec::new()) };
        self.repository.committed_at(commit, path).ok().map(state::slots)
    }

    fn decide(&mut self, subject: Subject, wish: Wish, now: Value) {
        let why = match wish.doubt {
            Some(Doubt::EndUnknown) => Some("may hold later work"),
            Some(Doubt::ChangedBetween) => Some("was also changed by something else"),
            None if now.agrees_with(&wish.expected) || self.terms.force => None,
            None => Some("has changed again since"),
        };
        match why {
            Some(why) => {
                let was = where_it_was(&wish.wanted, self.repository);
                self.leave_for_later_work(subject, &format!("{why}, and is kept{was}"));
            }
            None => {
                self.plan.steps.insert(subject, Change { from: now, to: wish.wanted });
            }
        }
    }

    fn leave_for_later_work(&mut self, subject: Subject, why: &str) {
        let line = format!("{subject} {why}");
        self.left.insert(subject, Conflict { line, yields_to_force: true });
    }

    fn leave_for_good(&mut self, subject: Subject, why: &str) {
        self.plan.steps.remove(&subject);
        let line = format!("{subject} {why}");
        self.left.insert(subject, Conflict { line, yields_to_force: false });
    }

    fn leave_what_is_blocked(&mut self, annex: Option<&Annex>) {
        let mut blocked = Vec::new();
        if let Some(annex) = annex {
            blocked = obstacles::lacking_objects(&self.plan.steps, &annex.repository);
        }
        blocked.extend(obstacles::locked(&self.plan.steps, self.repository));
        for (subject, why) in blocked {
            self.leave_for_good(subject, &why);
        }
        self.drop_unit_if_broken();
        // These depend on which of the other steps remain.
        let blocked = Obstacles::new(&self.plan.steps, &self.present, self.repository).to_refs();
        for (subject, why) in blocked {
            self.leave_for_good(subject, &why);
        }
        self.drop_unit_if_broken();
        // A branch that stays keeps its upstream.
        let kept_refs = self.left.keys().filter(|subject| matches!(subject, Subject::Ref(_)));
        let kept: Vec<_> = kept_refs.filter_map(Subject::branch).collect();
        self.plan.steps.retain(|subject, _| subject.branch().is_none_or(|it| !kept.contains(&it)));
    }

    fn drop_unit_if_broken(&mut self) {
        if self.left.keys().any(|subject| self.plan.with_head.contains(subject)) {
            self.plan.drop_unit();
        }
    }

    /// The unit has one line, for the first thing that holds it back.
    fn report_conflicts(&mut self) {
        let mut of_unit = Vec::new();
        let mut of_paths = Vec::new();
        for (subject, conflict) in mem::take(&mut self.left) {
            if self.plan.with_head.contains(&subject) {
                of_unit.push(conflict);
            } else if subject.is_per_work_tree() {
                of_paths.push(conflict);
            } else {
                self.plan.conflicts.push(conflict);
            }
        }
        of_unit.sort_by_key(|conflict| conflict.yields_to_force);
        if let Some(mut first) = of_unit.into_iter().next() {
            first.line += ". The index and the files that go with it are kept too";
            self.plan.conflicts.insert(0, first);
        }
        if of_paths.len() > PATHS_NAMED {
            let more = of_paths.len() - 1;
            of_paths.truncate(1);
            of_paths[0].line += &format!(". {more} more entries of the index are kept too");
        }
        self.plan.conflicts.append(&mut of_paths);
    }

    /// Git drops an entry's flags when the entry is set, so each gets a step that sets them again.
    fn keep_flags(&mut self) -> Result<()> {
        let mut paths = Vec::new();
        for subject in self.plan.steps.keys() {
            if let Subject::Index(path) = subject {
                paths.push(path.clone());
            }
        }
        for path in paths {
            let is_removed =
                self.plan.steps[&Subject::Index(path.clone())].to == Value::Slots(Vec::new());
            let subject = Subject::Flags(path);
            let now = self.present.value(&subject)?;
            if is_removed || now == Value::Flags(Flags::default()) {
                continue;
            }
            if self.plan.with_head.iter().any(Subject::is_per_work_tree) {
                self.plan.with_head.insert(subject.clone());
            }
            self.plan.steps.entry(subject).or_insert(Change { from: now.clone(), to: now });
        }
        Ok(())
    }
}

fn is_submodule(value: &Value) -> bool {
    matches!(value, Value::Slots(slots) if slots.iter().any(Slot::is_submodule))
}
