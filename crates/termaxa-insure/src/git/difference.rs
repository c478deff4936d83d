//! What has changed in a repository since a command began, less what is surely not its doing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use termaxa_preview::repo::{Repository, Settings};

use super::folder::{self, Role};
use super::subject::{TRACKING, note};
use super::work_trees::{self, POINTER};
use super::{Result, present, state};
use crate::stored::git::{
    Change, Details, Flags, GitChanges, GitFile, GitRecord, GitState, Rest, Subject, Value,
    WorkTreeEntry,
};

/// The folders under `refs/` that git and its users keep. Any other is some tool's.
const GITS_OWN_REFS: [&str; 9] =
    ["heads", "tags", "remotes", "notes", "replace", "bisect", "original", "rewritten", "worktree"];
/// These say how the repository is laid out on disk, which a restore does not change back.
const FORMAT_SETTINGS: [&str; 4] = [
    "core.repositoryformatversion",
    "extensions.refstorage",
    "extensions.objectformat",
    "extensions.relativeworktrees",
];
/// Editors write settings with these in their keys whenever they notice a branch.
const EDITORS_SETTINGS: [&str; 3] = [".vscode-", ".github-pr-", ".gk-"];

impl GitRecord {
    /// What leads from the state before the command to `now`, which is the repository's present one.
    pub(super) fn changes_until(
        &self,
        now: &GitState,
        repository: &Repository,
        deadline: Instant,
    ) -> Result<GitChanges> {
        let mut comparison = Comparison {
            record: self,
            before: &self.before,
            now,
            repository,
            changes: GitChanges::new(),
        };
        if self.foreseen.only_fetches {
            comparison.add_refs();
            comparison.changes.retain(is_lost_local_ref);
            return Ok(comparison.changes);
        }
        comparison.add_head_and_stashes();
        comparison.add_index()?;
        comparison.add_rest()?;
        comparison.add_refs();
        for remote in &self.foreseen.remotes {
            remote.add_changes(&self.before, now, repository, deadline, &mut comparison.changes)?;
        }
        Ok(comparison.changes)
    }
}

fn is_lost_local_ref(subject: &Subject, change: &mut Change<Value>) -> bool {
    matches!(subject, Subject::Ref(name) if !name.starts_with(TRACKING)) && !change.from.is_absent()
}

struct Comparison<'a> {
    record: &'a GitRecord,
    before: &'a GitState,
    now: &'a GitState,
    repository: &'a Repository,
    changes: GitChanges,
}

impl Comparison<'_> {
    fn note(&mut self, subject: Subject, from: Value, to: Value) {
        note(&mut self.changes, subject, from, to);
    }

    fn add_head_and_stashes(&mut self) {
        let Self { before, now, .. } = *self;
        // In a bare repository, the branch that `HEAD` names is a branch like any other.
        if self.record.work_tree.is_some() || before.head.branch != now.head.branch {
            self.note(
                Subject::Head,
                Value::Head(before.head.clone()),
                Value::Head(now.head.clone()),
            );
        }
        let stashes = Value::Stashes(before.stashes.clone());
        self.note(Subject::Stashes, stashes, Value::Stashes(now.stashes.clone()));
        let operation = Value::Operation(before.operation.clone());
        self.note(Subject::Operation, operation, Value::Operation(now.operation.clone()));
    }

    fn add_index(&mut self) -> Result<()> {
        let before = self.before;
        let mut now = if before.head.commit == self.now.head.commit {
            self.now.staged.clone()
        } else {
            state::index_against(self.repository, &before.head)?
        };
        for (path, then) in &before.staged {
            let staged = now.remove(path).map_or_else(|| then.committed.clone(), |it| it.staged);
            let from = Value::Slots(then.staged.clone());
            self.note(Subject::Index(path.clone()), from, Value::Slots(staged));
        }
        for (path, now) in now {
            self.note(Subject::Index(path), Value::Slots(now.committed), Value::Slots(now.staged));
        }
        Ok(())
    }

    /// This comes after the settings and the work trees, whose changes tell whose a ref is.
    fn add_refs(&mut self) {
        let differing = differences(&self.before.refs, &self.now.refs);
        if differing.is_empty() {
            return;
        }
        let elsewhere = self.branches_checked_out_elsewhere();
        let written = differing.iter().filter(|(_, change)| change.to.is_some());
        let written_folders: BTreeSet<_> = written.map(|(name, _)| ref_folder(name)).collect();
        for (name, change) in &differing {
            let is_deleted = change.to.is_none();
            let is_commands = if self.record.foreseen.refs.contains(*name) {
                true
            } else if name.starts_with(TRACKING) {
                // Tracking refs follow their remote, which an undo does not take back.
                is_deleted || self.is_of_new_remote(name)
            } else if GITS_OWN_REFS.contains(&ref_folder(name)) {
                !elsewhere.contains(*name)
            } else {
                // A tool that is writing refs of its own is also the one that clears them away.
                is_deleted && !written_folders.contains(ref_folder(name))
            };
            if is_commands {
                let from = Value::Target(change.from.cloned());
                self.note(Subject::Ref((*name).clone()), from, Value::Target(change.to.cloned()));
            }
        }
    }

    /// Such a branch is moved by whoever works there.
    fn branches_checked_out_elsewhere(&self) -> Vec<String> {
        let mut branches = Vec::new();
        for sibling in self.repository.siblings() {
            let name = work_trees::name_of(&sibling).unwrap_or_default().to_owned();
            if !self.changes.contains_key(&Subject::WorkTree(name)) {
                branches.extend(sibling.branch().ok().flatten());
            }
        }
        branches
    }

    fn is_of_new_remote(&self, tracking_ref: &str) -> bool {
        let remote = tracking_ref.split('/').nth(2).unwrap_or_default();
        let url = Subject::Setting { file: "config".into(), key: format!("remote.{remote}.url") };
        self.changes.get(&url).is_some_and(|change| change.from.is_absent())
    }

    fn add_rest(&mut self) -> Result<()> {
        let Some(now) = self.now.details() else { return Ok(()) };
        match &self.before.rest {
            Rest::Upstreams(upstreams) => self.add_upstreams(upstreams, now),
            Rest::Details(before) => {
                self.add_flags(before, now)?;
                self.add_files(before, now)?;
                self.add_symbolic_refs(before, now);
                self.add_work_trees(before, now);
                Ok(())
            }
        }
    }

    /// These may also have come from the user's own settings, so only a deleted branch's count.
    fn add_upstreams(&mut self, before: &BTreeMap<String, String>, now: &Details) -> Result<()> {
        let settings = present::settings_in(now.files.get("config"))?;
        for (key, value) in before.iter().filter(|(key, _)| !settings.contains_key(*key)) {
            let subject = Subject::Setting { file: "config".into(), key: key.clone() };
            if subject.branch().is_some_and(|branch| !self.now.refs.contains_key(&branch)) {
                self.note(
                    subject,
                    Value::Settings(vec![value.clone()]),
                    Value::Settings(Vec::new()),
                );
            }
        }
        Ok(())
    }

    fn add_flags(&mut self, before: &Details, now: &Details) -> Result<()> {
        let flags_before = self.flags_outside_shared_directories(before, now)?;
        let flags_now = self.flags_outside_shared_directories(now, before)?;
        for (path, change) in differences(&flags_before, &flags_now) {
            let from = Value::Flags(change.from.copied().unwrap_or_default());
            let to = Value::Flags(change.to.copied().unwrap_or_default());
            self.note(Subject::Flags(path.clone()), from, to);
        }
        Ok(())
    }

    /// The flags of each file of `state`, but for those in a sparse directory that `other` has too.
    fn flags_outside_shared_directories(
        &self,
        state: &Details,
        other: &Details,
    ) -> Result<BTreeMap<Vec<u8>, Flags>> {
        let mut flags = state.flags.clone();
        for (directory, tree) in &state.sparse_directories {
            if other.sparse_directories.get(directory) == Some(tree) {
                continue;
            }
            for path in self.repository.files_in(tree, directory)? {
                flags.insert(path, Flags { skip_worktree: true, assume_unchanged: false });
            }
        }
        Ok(flags)
    }

    fn add_files(&mut self, before: &Details, now: &Details) -> Result<()> {
        for (path, change) in differences(&before.files, &now.files) {
            if [change.from, change.to].contains(&Some(&GitFile::NotRead)) {
                continue;
            }
            let is_commands = match folder::role(path) {
                Role::Settings => {
                    self.add_settings(path, &change)?;
                    false
                }
                // `git gc` makes `info` for a file of its own.
                Role::SetUp => change != Change { from: None, to: Some(&GitFile::Folder) },
                Role::OtherTool => {
                    !self.repository.common_dir().join(folder::top_of(path)).exists()
                }
            };
            if is_commands {
                let from = Value::File(change.from.cloned());
                self.note(Subject::File(path.clone()), from, Value::File(change.to.cloned()));
            }
        }
        Ok(())
    }

    fn add_settings(&mut self, file: &str, texts: &Change<Option<&GitFile>>) -> Result<()> {
        let before: Settings = present::settings_in(texts.from)?;
        let now = present::settings_in(texts.to)?;
        for (key, change) in differences(&before, &now) {
            let is_format = FORMAT_SETTINGS.contains(&key.as_str()) && texts.to.is_some();
            let is_editors = EDITORS_SETTINGS.iter().any(|mark| key.contains(mark));
            if is_format || is_editors {
                continue;
            }
            let from = Value::Settings(change.from.cloned().unwrap_or_default());
            let to = Value::Settings(change.to.cloned().unwrap_or_default());
            self.note(Subject::Setting { file: file.to_owned(), key: key.clone() }, from, to);
        }
        Ok(())
    }

    fn add_symbolic_refs(&mut self, before: &Details, now: &Details) {
        for (name, change) in differences(&before.symbolic_refs, &now.symbolic_refs) {
            // A fetch makes `origin/HEAD` where there is none.
            if change.from.is_some() || !name.starts_with(TRACKING) || self.is_of_new_remote(name) {
                let from = Value::Target(change.from.cloned());
                self.note(
                    Subject::SymbolicRef(name.clone()),
                    from,
                    Value::Target(change.to.cloned()),
                );
            }
        }
    }

    fn add_work_trees(&mut self, before: &Details, now: &Details) {
        for (name, change) in differences(&before.work_trees, &now.work_trees) {
            if let Change { from: Some(from), to: Some(to) } = change {
                self.add_move(name, from, to);
                continue;
            }
            // A new work tree's files are in the checkpoint only if it lies inside this one.
            if change.to.is_none() || self.holds_work_tree(name) {
                let from = Value::WorkTree(change.from.cloned());
                self.note(
                    Subject::WorkTree(name.clone()),
                    from,
                    Value::WorkTree(change.to.cloned()),
                );
            }
        }
    }

    /// Files that the backup followed move back, and their entry must then name the old place.
    fn add_move(&mut self, name: &str, from: &WorkTreeEntry, to: &WorkTreeEntry) {
        let was_inside = from.place().is_some_and(|it| it.starts_with(self.repository.root()));
        // An entry is read with its index when the command is known to take its work tree away.
        let was_foreseen = from.files.contains_key("index");
        if was_foreseen || (was_inside && self.holds_work_tree(name)) {
            let subject = work_trees::pointer_of(name);
            let from = Value::File(from.files.get(POINTER).cloned());
            self.note(subject, from, Value::File(to.files.get(POINTER).cloned()));
        }
    }

    fn holds_work_tree(&self, name: &str) -> bool {
        let linked = self.repository.linked_work_trees();
        linked.iter().any(|(other, top)| other == name && top.starts_with(self.repository.root()))
    }
}

/// `heads` for `refs/heads/main`.
fn ref_folder(name: &str) -> &str {
    name.split('/').nth(1).unwrap_or_default()
}

fn differences<'a, K: Ord, V: PartialEq>(
    before: &'a BTreeMap<K, V>,
    after: &'a BTreeMap<K, V>,
) -> Vec<(&'a K, Change<Option<&'a V>>)> {
    let mut found = Vec::new();
    if before == after {
        return found;
    }
    for (key, value) in before {
        let to = after.get(key);
        if to != Some(value) {
            found.push((key, Change { from: Some(value), to }));
        }
    }
    for (key, value) in after.iter().filter(|(key, _)| !before.contains_key(key)) {
        found.push((key, Change { from: None, to: Some(value) }));
    }
    found
}
