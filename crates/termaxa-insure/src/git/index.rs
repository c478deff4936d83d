//! Setting entries of the index, and their flags.

use std::collections::BTreeMap;

use termaxa_preview::repo::{Git, Repository};

use super::{GitError, Result, state, unhurried};
use crate::stored::git::{Flags, GitChanges, Slot, Subject, Value};

/// Input for `git update-index -z --index-info`.
#[derive(Default)]
pub(super) struct Records {
    removals: Vec<u8>,
    additions: Vec<u8>,
}

impl Records {
    /// Takes `path` from one list of slots to another. Placeholders cannot be spelt, and are left out.
    pub(super) fn add(&mut self, path: &[u8], from: &[Slot], to: &[Slot]) {
        if let Some(slot) = from.first() {
            self.removals.extend(record(&format!("0 {}", slot.id), path));
        }
        for slot in to.iter().filter(|slot| !slot.placeholder) {
            let fields = format!("{:o} {} {}", slot.mode, slot.id, slot.stage);
            self.additions.extend(record(&fields, path));
        }
    }

    /// Removals come first, since a file may be giving way to a directory of the same name.
    pub(super) fn write(self, git: &Git<'_>) -> Result<()> {
        let records = [self.removals, self.additions].concat();
        if !records.is_empty() {
            git.run(&["update-index", "-z", "--index-info"], &records)?;
        }
        Ok(())
    }
}

fn record(fields: &str, path: &[u8]) -> Vec<u8> {
    [fields.as_bytes(), b"\t", path, b"\0"].concat()
}

/// Makes those of `changes` that are to the index.
pub(super) fn set(changes: &GitChanges, repository: &Repository) -> Result<()> {
    if !changes.keys().any(|subject| matches!(subject, Subject::Index(_) | Subject::Flags(_))) {
        return Ok(());
    }
    let mut records = Records::default();
    let mut placeholders = Vec::new();
    let mut flags = Vec::new();
    for (subject, change) in changes {
        match (subject, &change.from, &change.to) {
            (Subject::Index(path), Value::Slots(from), Value::Slots(to)) => {
                records.add(path, from, to);
                if to.iter().any(|slot| slot.placeholder) {
                    placeholders.push(&path[..]);
                }
            }
            (Subject::Flags(path), _, Value::Flags(to)) => flags.push((&path[..], *to)),
            _ => {}
        }
    }
    let git = repository.git(unhurried()).without_filters()?;
    records.write(&git)?;
    for path in placeholders {
        let arguments = [
            "--literal-pathspecs",
            "add",
            "--intent-to-add",
            "--force",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ];
        // This fails if the file is gone, and then there is no place to hold.
        git.run(&arguments, path).ok();
    }
    set_flags(flags, repository, &git)
}

/// Has git compare resized files by their content. Otherwise it calls a file modified for
/// having another size, although a filter that has just come back turns it into the same blob.
pub(super) fn forget_file_sizes(repository: &Repository) -> Result<()> {
    if repository.work_tree().is_none() {
        return Ok(());
    }
    let fresh = read_afresh(repository)?;
    let mut records = Records::default();
    for path in fresh.resized_files()? {
        let slots = state::slots(fresh.staged_at(&path)?);
        let has_flags = state::flags(&fresh.flags_at(&path)?) != Flags::default();
        if !has_flags {
            records.add(&path, &slots, &slots);
        }
    }
    records.write(&repository.git(unhurried()).without_filters()?)
}

/// A [`Repository`] remembers the index as it first read it.
fn read_afresh(repository: &Repository) -> Result<Repository> {
    let fresh = repository.with_work_tree(repository.root());
    fresh.ok_or_else(|| GitError::Gone(repository.location().to_owned()))
}

fn set_flags(
    mut wanted: Vec<(&[u8], Flags)>,
    repository: &Repository,
    git: &Git<'_>,
) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let fresh = read_afresh(repository)?;
    // Git refuses to mark a path that is absent or in conflict.
    wanted.retain(|(path, _)| {
        fresh.staged_at(path).is_ok_and(|slots| slots.iter().any(|slot| slot.stage == 0))
    });
    let mut paths_by_option: BTreeMap<&str, Vec<u8>> = BTreeMap::new();
    for (path, flags) in wanted {
        let assume =
            if flags.assume_unchanged { "--assume-unchanged" } else { "--no-assume-unchanged" };
        let skip = if flags.skip_worktree { "--skip-worktree" } else { "--no-skip-worktree" };
        for option in [assume, skip] {
            paths_by_option.entry(option).or_default().extend([path, b"\0"].concat());
        }
    }
    for (option, paths) in paths_by_option {
        git.run(&["update-index", option, "-z", "--stdin"], &paths)?;
    }
    Ok(())
}
