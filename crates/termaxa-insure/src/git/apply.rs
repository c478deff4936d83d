//! Giving subjects their wanted values. Every step can be repeated, so that a journal can replay it.

use termaxa_preview::repo::{Git, Repository};

use super::present::Present;
use super::subject::not_in;
use super::{Result, folder, index, remote, state, unhurried, update_refs, work_trees};
use crate::stored::git::{Change, GitChanges, Head, Stash, Subject, Value};

pub(super) fn all(mut changes: GitChanges, repository: &Repository) -> Result<()> {
    let shapes_files = changes.keys().any(Subject::shapes_files);
    drop_done_and_overtaken(&mut changes, repository)?;
    let git = repository.git(unhurried());
    // Settings come first, because they decide how git writes the index and reaches a remote.
    set_files(&changes, repository)?;
    for (subject, change) in &changes {
        match (subject, &change.to) {
            (Subject::Setting { file, key }, Value::Settings(values)) => {
                set_setting(repository, file, key, values)?;
            }
            (Subject::WorkTree(name), Value::WorkTree(None)) => {
                work_trees::forget(repository, name)?
            }
            _ => {}
        }
    }
    set_refs(&changes, repository)?;
    index::set(&changes, repository)?;
    if shapes_files {
        index::forget_file_sizes(repository)?;
    }
    for (subject, change) in &changes {
        match (subject, &change.from, &change.to) {
            (_, _, Value::Head(head)) => set_head(repository, head)?,
            (Subject::SymbolicRef(name), _, Value::Target(Some(other))) => {
                git.run(&["symbolic-ref", "--", name, other], b"")?;
            }
            (_, Value::Stashes(from), Value::Stashes(to)) => {
                set_stashes(&git, &state::stashes(repository)?, from, to)?;
            }
            (_, _, Value::Operation(operation)) => operation.write(repository)?,
            (Subject::WorkTree(name), _, Value::WorkTree(Some(entry))) => {
                work_trees::restore(repository, name, entry)?;
            }
            (Subject::Remote { remote, name }, ..) => {
                remote::push(repository, remote, name, change)?
            }
            _ => {}
        }
    }
    Ok(())
}

/// Keeps the steps that are still to do. Somebody may have gone on working while the user was asked.
fn drop_done_and_overtaken(changes: &mut GitChanges, repository: &Repository) -> Result<()> {
    let mut present = Present::read(repository)?;
    let mut dropped = Vec::new();
    let mut overtaken = Vec::new();
    for (subject, change) in changes.iter() {
        let now = present.value(subject)?;
        // Setting an entry clears its flags, so those are set even if they are right so far.
        if now.agrees_with(&change.to) && !matches!(subject, Subject::Flags(_)) {
            dropped.push(subject.clone());
        } else if is_overtaken(&now, change) {
            overtaken.push(subject.clone());
        }
    }
    let mut head_branches = Vec::new();
    if let Some(Change { from: Value::Head(from), to: Value::Head(to) }) =
        changes.get(&Subject::Head)
    {
        head_branches.extend(from.branch.iter().chain(&to.branch).cloned().map(Subject::Ref));
    }
    if overtaken.iter().any(|it| *it == Subject::Head || head_branches.contains(it)) {
        changes
            .retain(|subject, _| !subject.is_per_work_tree() && !head_branches.contains(subject));
    }
    for subject in dropped.iter().chain(&overtaken) {
        changes.remove(subject);
    }
    Ok(())
}

/// Whether `now` is neither where a change starts nor a state on its way.
fn is_overtaken(now: &Value, change: &Change<Value>) -> bool {
    match (now, &change.from, &change.to) {
        // The commit is the branch's, which has a step of its own.
        (Value::Head(now), Value::Head(from), Value::Head(to)) if now.branch.is_some() => {
            now.branch != from.branch && now.branch != to.branch
        }
        // These take more than one call of git, between which a crash can come.
        (Value::Stashes(_) | Value::Operation(_) | Value::Flags(_) | Value::Settings(_), ..) => {
            false
        }
        (Value::Slots(slots), ..) if slots.is_empty() => false,
        _ => !now.agrees_with(&change.from),
    }
}

fn set_files(changes: &GitChanges, repository: &Repository) -> Result<()> {
    let mut files = Vec::new();
    for (subject, change) in changes {
        if let (Subject::File(path), Value::File(wanted)) = (subject, &change.to) {
            files.push((repository.common_dir().join(path), wanted.as_ref()));
        }
    }
    // What is in a folder goes before the folder, and comes after it.
    for (path, _) in files.iter().rev().filter(|(_, wanted)| wanted.is_none()) {
        folder::write(path, None)?;
    }
    for (path, wanted) in files.iter().filter(|(_, wanted)| wanted.is_some()) {
        folder::write(path, *wanted)?;
    }
    Ok(())
}

fn set_setting(repository: &Repository, file: &str, key: &str, values: &[String]) -> Result<()> {
    let file = repository.common_dir().join(file);
    let git = repository.git(unhurried()).with_variable("GIT_CONFIG", file);
    let Some((first, rest)) = values.split_first() else {
        git.run(&["config", "--unset-all", "--", key], b"")?;
        return Ok(());
    };
    git.run(&["config", "--replace-all", "--", key, first], b"")?;
    for value in rest {
        git.run(&["config", "--add", "--", key, value], b"")?;
    }
    Ok(())
}

fn set_refs(changes: &GitChanges, repository: &Repository) -> Result<()> {
    let siblings = repository.siblings();
    let elsewhere: Vec<_> = siblings.iter().filter_map(|it| it.branch().ok().flatten()).collect();
    let mut deletions = String::new();
    let mut updates = String::new();
    for (subject, change) in changes {
        match (subject, change.from.target(), change.to.target()) {
            // The plan meant to forget that work tree, but its folder has stayed.
            (Subject::Ref(name), ..) if elsewhere.contains(name) => {}
            (Subject::Ref(name), Some(from), Some(to)) => {
                updates += &format!("update {name} {to} {from}\n");
            }
            (Subject::Ref(name), None, Some(to)) => updates += &format!("create {name} {to}\n"),
            (Subject::Ref(name), Some(from), None) => {
                deletions += &format!("delete {name} {from}\n")
            }
            (Subject::SymbolicRef(name), _, None) => deletions += &format!("delete {name}\n"),
            _ => {}
        }
    }
    // They are apart, since `a/b` cannot be created in the transaction that deletes `a`.
    let git = repository.git(unhurried());
    update_refs(&git, &deletions)?;
    update_refs(&git, &updates)
}

fn set_head(repository: &Repository, head: &Head) -> Result<()> {
    let git = repository.git(unhurried());
    match (&head.branch, &head.commit) {
        (Some(branch), _) if repository.branch()?.as_ref() != Some(branch) => {
            git.run(&["symbolic-ref", "-m", "termaxa", "HEAD", branch], b"")?;
        }
        (None, Some(commit)) => update_refs(&git, &format!("update HEAD {commit}\n"))?,
        _ => {}
    }
    Ok(())
}

/// A stash list is a reflog, which can only be added to, so it is rebuilt from its oldest entry.
fn set_stashes(git: &Git<'_>, now: &[Stash], from: &[Stash], to: &[Stash]) -> Result<()> {
    let mut wanted = not_in(now, &[from, to].concat());
    wanted.extend_from_slice(to);
    let oldest_wanted = wanted.iter().rev().take(now.len()).map(|stash| &stash.id);
    let only_adds = oldest_wanted.eq(now.iter().rev().map(|stash| &stash.id));
    let mut standing = now.len();
    // An expired reflog leaves the ref behind, and setting a ref to what it is logs nothing.
    if !only_adds || now.is_empty() {
        update_refs(git, "delete refs/stash\n")?;
        standing = 0;
    }
    for stash in wanted.iter().rev().skip(standing) {
        push_stash(git, stash)?;
    }
    Ok(())
}

pub(super) fn push_stash(git: &Git<'_>, stash: &Stash) -> Result<()> {
    let as_then = git
        .clone()
        .with_variable("GIT_COMMITTER_NAME", &stash.name)
        .with_variable("GIT_COMMITTER_EMAIL", &stash.email)
        .with_variable("GIT_COMMITTER_DATE", format!("@{}", stash.date));
    let message = if stash.message.is_empty() { "restored" } else { &stash.message };
    as_then.run(&["update-ref", "--create-reflog", "-m", message, "refs/stash", &stash.id], b"")?;
    Ok(())
}
