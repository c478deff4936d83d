//! Carrying out a restore. Every step can be repeated, so that a journal can replay it.

use std::path::Path;

use termaxa_preview::repo::{Git, Repository};

use super::delta::not_in;
use super::pin::update_refs;
use super::restore::Planned;
use super::{Change, GitDelta, GitError, Result, remote, state, unhurried};
use crate::stored::git::{Head, Slot, Stash};

impl Planned {
    /// Makes the changes, and never touches a file of the work tree.
    pub(crate) fn apply(&self, root: &Path) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        let repository = Repository::at(root).ok_or_else(|| {
            std::io::Error::other(format!("{} is no longer a git work tree", root.display()))
        })?;
        let git = repository.git(unhurried());
        let mut overtaken = self.apply_refs(&repository, &git)?;
        self.apply_index(&git)?;
        let upstreams = repository.upstreams()?;
        for step in &self.steps {
            match step {
                GitDelta::Head(change) => set_head(&git, &change.to)?,
                GitDelta::Upstream { key, change } if upstreams.get(key) != change.to.as_ref() => {
                    match &change.to {
                        Some(value) => git.run(&["config", "--local", "--", key, value], b"")?,
                        None => git.run(&["config", "--local", "--unset-all", "--", key], b"")?,
                    };
                }
                GitDelta::Stashes(change) => {
                    set_stashes(&git, &state::stashes(&repository)?, change)?
                }
                GitDelta::Operation(change) => change.to.write(repository.git_dir())?,
                GitDelta::Remote { remote, name, change } => {
                    match git.remote_refs(remote)?.remove(name) {
                        now if now == change.to => {}
                        now if now == change.from => remote::push(&git, remote, name, change)?,
                        _ => overtaken.push(step.subject().to_string()),
                    }
                }
                _ => {}
            }
        }
        if overtaken.is_empty() { Ok(()) } else { Err(GitError::Overtaken(overtaken)) }
    }

    /// Returns the refs that are no longer where the plan found them.
    fn apply_refs(&self, repository: &Repository, git: &Git<'_>) -> Result<Vec<String>> {
        let refs = repository.refs()?;
        let (mut deletions, mut updates, mut overtaken) =
            (String::new(), String::new(), Vec::new());
        for step in &self.steps {
            let GitDelta::Ref { name, change } = step else { continue };
            match (refs.get(name), &change.to) {
                (now, to) if now == to.as_ref() => {}
                (now, _) if now != change.from.as_ref() => overtaken.push(name.clone()),
                (Some(from), Some(to)) => updates += &format!("update {name} {to} {from}\n"),
                (None, Some(to)) => updates += &format!("create {name} {to}\n"),
                (Some(from), None) => deletions += &format!("delete {name} {from}\n"),
                (None, None) => {}
            }
        }
        // Apart, since `a/b` cannot be created in the transaction that deletes `a`.
        update_refs(git, &deletions)?;
        update_refs(git, &updates)?;
        Ok(overtaken)
    }

    fn apply_index(&self, git: &Git<'_>) -> Result<()> {
        let changes = self.steps.iter().filter_map(|step| match step {
            GitDelta::Index { path, change } => Some((path, &change.from, &change.to)),
            _ => None,
        });
        let records = index_records(changes.clone());
        if records.is_empty() {
            return Ok(());
        }
        let git = git.clone().without_filters()?;
        git.run(&["update-index", "-z", "--index-info"], &records)?;

        let placeholders =
            changes.filter(|(_, _, slots)| slots.iter().any(|slot| slot.placeholder));
        for (path, ..) in placeholders {
            let add = ["--literal-pathspecs", "add", "--intent-to-add", "--force"];
            // This fails if the file is gone, and then there is no place to hold.
            git.run(&[&add[..], &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat(), path)
                .ok();
        }
        Ok(())
    }
}

/// The input for `git update-index -z --index-info` that takes each path from one list of slots to
/// another. Placeholders cannot be spelt there, and are left out.
pub(super) fn index_records<'a>(
    changes: impl Iterator<Item = (&'a Vec<u8>, &'a Vec<Slot>, &'a Vec<Slot>)>,
) -> Vec<u8> {
    let (mut removals, mut additions) = (Vec::new(), Vec::new());
    for (path, from, to) in changes {
        let record = |fields: String| [fields.as_bytes(), b"\t", path, b"\0"].concat();
        removals.extend(from.iter().take(1).flat_map(|slot| record(format!("0 {}", slot.id))));
        let real = to.iter().filter(|slot| !slot.placeholder);
        additions.extend(
            real.flat_map(|slot| record(format!("{:o} {} {}", slot.mode, slot.id, slot.stage))),
        );
    }
    [removals, additions].concat()
}

fn set_head(git: &Git<'_>, head: &Head) -> Result<()> {
    match (&head.branch, &head.commit) {
        (Some(branch), _) => {
            drop(git.run(&["symbolic-ref", "-m", "termaxa", "HEAD", branch], b"")?)
        }
        (None, Some(commit)) => update_refs(git, &format!("update HEAD {commit}\n"))?,
        (None, None) => {}
    }
    Ok(())
}

/// A stash list is a reflog, which can only be added to, so it is rebuilt from its oldest entry.
fn set_stashes(git: &Git<'_>, now: &[Stash], change: &Change<Vec<Stash>>) -> Result<()> {
    let mut wanted = not_in(now, &[&change.from[..], &change.to].concat());
    wanted.extend(&change.to);
    let oldest_wanted = wanted.iter().rev().take(now.len()).map(|stash| &stash.id);
    let only_adds = oldest_wanted.eq(now.iter().rev().map(|stash| &stash.id));
    let standing = if only_adds {
        now.len()
    } else {
        update_refs(git, "delete refs/stash\n")?;
        0
    };
    for stash in wanted.iter().rev().skip(standing) {
        let as_then = (git.clone())
            .with_variable("GIT_COMMITTER_NAME", &stash.name)
            .with_variable("GIT_COMMITTER_EMAIL", &stash.email)
            .with_variable("GIT_COMMITTER_DATE", format!("@{}", stash.date));
        let message = if stash.message.is_empty() { "restored" } else { &stash.message };
        as_then
            .run(&["update-ref", "--create-reflog", "-m", message, "refs/stash", &stash.id], b"")?;
    }
    Ok(())
}
