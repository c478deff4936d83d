//! What a run of commands did to one repository, as one change for each subject.

use std::collections::BTreeMap;
use std::path::Path;

use super::subject::not_in;
use super::wording;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::git::{
    Change, Foreseen, GitChanges, GitPart, GitRecord, Head, HeadFate, Stash, Subject, Value,
};

/// What a restore wants of one subject.
pub(super) struct Wish {
    /// Its value before the first command.
    pub(super) wanted: Value,
    /// Its value after the last. Any other is later work.
    pub(super) expected: Value,
    pub(super) doubt: Option<Doubt>,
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
    for part in parts {
        let record = part.record(objects)?;
        let place = part.place(&record, project, objects)?;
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
    Ok(stretches.iter().flat_map(|(place, changes)| wording::steps(changes, place)).collect())
}

impl Composition {
    /// Adds the changes of the next command.
    pub(super) fn add(&mut self, record: &GitRecord, changes: GitChanges) {
        let is_finished = record.changes.is_some();
        let head = match changes.get(&Subject::Head) {
            Some(Change { to: Value::Head(head), .. }) => head.clone(),
            _ => record.before.head.clone(),
        };
        for (subject, change) in changes {
            if let Change { from: Value::Stashes(from), to: Value::Stashes(to) } = change {
                self.stash_changes.push(StashChange { from, to, is_finished });
            } else if is_finished || record.is_surely_own(&subject, &change, &head) {
                self.add_change(subject, change, None);
            } else {
                self.add_change(subject, change, Some(Doubt::EndUnknown));
            }
        }
        self.last_head = Some(head);
    }

    fn add_change(&mut self, subject: Subject, change: Change<Value>, doubt: Option<Doubt>) {
        let Some(wish) = self.wishes.get_mut(&subject) else {
            self.wishes.insert(subject, Wish { wanted: change.from, expected: change.to, doubt });
            return;
        };
        // A command with no known end has counted the later commands' changes as its own.
        if wish.expected.agrees_with(&change.to) {
            return;
        }
        if !wish.expected.agrees_with(&change.from) {
            wish.doubt = wish.doubt.or(Some(Doubt::ChangedBetween));
        }
        wish.doubt = wish.doubt.or(doubt);
        wish.expected = change.to;
    }

    /// Forgets what the commands changed and then changed back.
    pub(super) fn drop_round_trips(&mut self) {
        self.wishes.retain(|_, wish| !wish.wanted.agrees_with(&wish.expected));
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
