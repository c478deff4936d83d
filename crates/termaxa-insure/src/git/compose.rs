//! What a run of commands did to one repository, as one change for each subject.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use termaxa_preview::repo::Repository;

use super::subject::{TRACKING, not_in};
use super::wording::{self, Titles};
use super::work_trees;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::Time;
use crate::stored::git::{
    Change, Foreseen, GitChanges, GitPart, GitRecord, Head, HeadFate, Refs, Stash, Subject, Value,
};

/// Stands for the end of a command that is compared with the present.
const NO_END: Time = Time(i64::MAX, 0);

/// What a restore wants of one subject.
pub(super) struct Wish {
    /// Its value before the first command.
    pub(super) wanted: Value,
    /// Its value after the last. Any other is later work.
    pub(super) expected: Value,
    pub(super) doubt: Option<Doubt>,
    /// The commit that somebody else last moved it to, between two of the commands.
    pub(super) others_work: Option<Value>,
}

/// What one command did to one subject.
struct TimedChange {
    change: Change<Value>,
    doubt: Option<Doubt>,
    during: Range<Time>,
}

/// Why the way from the wanted value to the expected one may not be the commands' alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// A command's end was never reported, and it was not known to do this.
    EndUnknown,
    /// Something else changed it between two of the commands.
    ChangedBetween,
}

/// What one command did to the stash list, whose entries come and go independently.
struct StashChange {
    from: Vec<Stash>,
    to: Vec<Stash>,
    is_finished: bool,
}

#[derive(Default)]
pub(super) struct Composition {
    pub(super) wishes: BTreeMap<Subject, Wish>,
    /// What was checked out when the last command had ended.
    pub(super) last_head: Option<Head>,
    /// Each subject's changes, until [`Self::make_wishes`] joins them.
    histories: BTreeMap<Subject, Vec<TimedChange>>,
    stash_changes: Vec<StashChange>,
}

/// What `parts`, oldest first, changed in sum, a line each. What was changed back has none.
pub(crate) fn net_changes(
    parts: &[GitPart],
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<String>> {
    // A repository has a further entry for the changes that do not follow on from its last.
    let mut stretches: Vec<(String, GitChanges)> = Vec::new();
    let mut locations = BTreeMap::new();
    for part in parts {
        let record = part.record(objects)?;
        let place = part.place(&record, project, objects)?;
        locations.insert(place.clone(), part.location(project, objects)?);
        let mut apart = GitChanges::new();
        for (subject, change) in part.changes_so_far(&record, project, objects)? {
            let mut here = stretches.iter_mut().rev().filter(|(other, _)| *other == place);
            let earlier = here.find_map(|(_, changes)| changes.get_mut(&subject));
            match earlier.filter(|earlier| earlier.to.agrees_with(&change.from)) {
                Some(earlier) => earlier.to = change.to,
                None => _ = apart.insert(subject, change),
            }
        }
        if !apart.is_empty() {
            stretches.push((place, apart));
        }
    }
    let mut lines = Vec::new();
    for (place, changes) in &stretches {
        let titles = match Repository::open(&locations[place]) {
            Some(repository) => Titles::of(changes, &repository),
            None => Titles::default(),
        };
        lines.extend(wording::steps_with_titles(changes, place, &titles));
    }
    // Under a supervisor, a turn's checkpoint tells of the same changes as its calls do.
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    Ok(lines)
}

impl Wish {
    pub(super) fn new(wanted: Value, expected: Value) -> Self {
        Self { wanted, expected, doubt: None, others_work: None }
    }

    pub(super) fn is_round_trip(&self) -> bool {
        self.wanted.agrees_with(&self.expected)
    }

    fn from_history(subject: &Subject, history: Vec<TimedChange>) -> Option<Self> {
        let mut history = history.into_iter();
        let first = history.next()?;
        let mut wish = Self { doubt: first.doubt, ..Self::new(first.change.from, first.change.to) };
        let mut watched_until = first.during.end;
        for TimedChange { change, doubt, during } in history {
            let was_watched = during.start < watched_until;
            watched_until = watched_until.max(during.end);
            let has_a_gap = !wish.expected.agrees_with(&change.from);
            if has_a_gap
                && !was_watched
                && !wish.wanted.agrees_with(&change.from)
                && leaves_a_commit(subject, &change)
            {
                wish.others_work = Some(change.from);
            } else if wish.expected.agrees_with(&change.to) {
                // An earlier command that was still running has counted this change as its own.
                continue;
            }
            if has_a_gap {
                wish.doubt = wish.doubt.or(Some(Doubt::ChangedBetween));
            }
            wish.doubt = wish.doubt.or(doubt);
            wish.expected = change.to;
        }
        Some(wish)
    }
}

/// A long command may make its change after one that began later. It then starts where that ends.
fn sort_overlapping(history: &mut [TimedChange]) {
    for position in (0..history.len()).rev() {
        let long = &history[position];
        if long.during.end == NO_END {
            continue;
        }
        let comes_first = |other: &TimedChange| {
            other.during.start < long.during.end && other.change.to.agrees_with(&long.change.from)
        };
        if let Some(distance) = history[position..].iter().rposition(comes_first) {
            history[position..=position + distance].rotate_left(1);
        }
    }
}

/// Whether a change takes a local ref off a commit, or `HEAD` without a switch of branch.
fn leaves_a_commit(subject: &Subject, change: &Change<Value>) -> bool {
    match (subject, &change.from, &change.to) {
        (Subject::Ref(name), Value::Target(Some(_)), _) => !name.starts_with(TRACKING),
        (_, Value::Head(from), Value::Head(to)) => {
            from.commit.is_some() && from.branch == to.branch
        }
        _ => false,
    }
}

impl Composition {
    /// Adds the changes of the next command.
    pub(super) fn add(&mut self, record: &GitRecord, changes: GitChanges, mut during: Range<Time>) {
        let is_finished = record.changes.is_some();
        if !is_finished {
            during.end = NO_END;
        }
        let head = match changes.get(&Subject::Head) {
            Some(Change { to: Value::Head(head), .. }) => head.clone(),
            _ => record.before.head.clone(),
        };
        for (subject, change) in changes {
            if let Change { from: Value::Stashes(from), to: Value::Stashes(to) } = change {
                self.stash_changes.push(StashChange { from, to, is_finished });
                continue;
            }
            let is_own = is_finished || record.is_surely_own(&subject, &change, &head);
            let doubt = if is_own { None } else { Some(Doubt::EndUnknown) };
            let history = self.histories.entry(subject).or_default();
            history.push(TimedChange { change, doubt, during: during.clone() });
        }
        self.last_head = Some(head);
    }

    /// Joins each subject's changes into one wish, and forgets what was changed back.
    pub(super) fn make_wishes(&mut self) {
        for (subject, mut history) in std::mem::take(&mut self.histories) {
            sort_overlapping(&mut history);
            if let Some(wish) = Wish::from_history(&subject, history)
                && (!wish.is_round_trip() || wish.others_work.is_some())
            {
                self.wishes.insert(subject, wish);
            }
        }
    }

    /// Outside the project only a work tree's removal is seen, which must not bring a new one back.
    /// Returns the branches that those had checked out.
    pub(super) fn forget_work_trees_at(&mut self, new_checkouts: &[&Path]) -> Vec<String> {
        let mut passing = Vec::new();
        let mut branches = Vec::new();
        for (subject, wish) in &self.wishes {
            // An older one that was moved is new only in that place.
            if let (Subject::WorkTree(name), Value::WorkTree(Some(entry))) = (subject, &wish.wanted)
                && entry.top().is_some_and(|top| new_checkouts.contains(&top.as_path()))
                && !self.wishes.contains_key(&work_trees::pointer_of(name))
            {
                passing.push(subject.clone());
                branches.extend(entry.branch());
            }
        }
        self.wishes.retain(|subject, _| !passing.contains(subject));
        branches
    }

    /// No backup sees a branch arrive with such a work tree either. One that started at a commit of
    /// an `older` ref held nobody's work, so it is not wanted back.
    pub(super) fn forget_start_of(&mut self, branch: String, older: &Refs) {
        if older.contains_key(&branch) {
            return;
        }
        let subject = Subject::Ref(branch);
        if let Some(wish) = self.wishes.get_mut(&subject)
            && wish.others_work.is_none()
            && wish.wanted.target().is_some_and(|start| older.values().any(|tip| tip == start))
        {
            wish.wanted = Value::Target(None);
            if wish.is_round_trip() {
                self.wishes.remove(&subject);
            }
        }
    }

    pub(super) fn changes_stashes(&self) -> bool {
        !self.stash_changes.is_empty()
    }

    pub(super) fn forget_stashes(&mut self) {
        self.stash_changes.clear();
    }

    /// Takes every change for the commands' own, even where an end is not known.
    pub(super) fn dismiss_doubts(&mut self) {
        for wish in self.wishes.values_mut() {
            wish.doubt = None;
        }
        for change in &mut self.stash_changes {
            change.is_finished = true;
        }
    }

    /// The stash list `now`, less what the commands added, and with what they dropped back in place.
    pub(super) fn reverted_stashes(&self, now: &[Stash]) -> Vec<Stash> {
        let mut list = now.to_vec();
        for StashChange { from, to, is_finished } in self.stash_changes.iter().rev() {
            if *is_finished {
                list = not_in(&list, &not_in(to, from));
            }
            for stash in not_in(&not_in(from, to), &list) {
                // It goes in front of the newest entry that was older than it.
                let older: Vec<_> = from.iter().skip_while(|it| it.id != stash.id).collect();
                let position = list.iter().position(|it| older.iter().any(|old| old.id == it.id));
                list.insert(position.unwrap_or(list.len()), stash);
            }
        }
        list
    }
}

impl GitRecord {
    /// Whether a change can be put down to a command whose end is not known.
    fn is_surely_own(&self, subject: &Subject, change: &Change<Value>, head_now: &Head) -> bool {
        let is_own_branch =
            matches!(subject, Subject::Ref(name) if self.before.head.branch.as_ref() == Some(name));
        if subject.is_per_work_tree() || is_own_branch {
            return match &self.foreseen.head {
                HeadFate::Unforeseen => self.foreseen.covers(subject),
                HeadFate::EndsAt(commit) => head_now.commit.as_ref() == Some(commit),
                HeadFate::Moves => true,
            };
        }
        // Bringing back what is missing takes nothing from anybody.
        change.to.is_absent() || self.foreseen.covers(subject)
    }
}

impl Foreseen {
    /// Whether the command was known to change `subject`.
    pub(super) fn covers(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Ref(name) => self.refs.contains(name),
            Subject::Remote { .. } => true,
            _ => subject.is_per_work_tree() && self.head != HeadFate::Unforeseen,
        }
    }
}
