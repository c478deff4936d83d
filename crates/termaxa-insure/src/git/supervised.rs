//! The agent's side of a supervisor, which must not run git in the agent's repository.
//!
//! The state of the project's own repositories is read here, and restored as usual. For any other,
//! and for a remote, the supervisor is handed what the agent's account needs to do that by hand.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use termaxa_preview::repo::Repository;
use termaxa_preview::{GitLoss, Impact};

use super::take::concerned;
use super::{GitError, PlainIndexes, Result, wording};
use crate::stored::git::{GitRecord, GitState, HeadFate, RemoteTips, Subject};

/// What a command is known to lose in git.
#[derive(Default)]
pub(crate) struct Handover {
    /// For each repository, where things were.
    pub(crate) notes: Vec<String>,
    /// Packs of the lost objects, each with a description.
    pub(crate) packs: Vec<(String, File)>,
}

pub(crate) fn losses_for_supervisor(
    impact: &Impact,
    project: &Path,
    deadline: Instant,
) -> Result<Handover> {
    let mut handover = Handover::default();
    let all = concerned(impact, &[], &PlainIndexes::default());
    for concerned in all.iter().filter(|it| !it.losses.is_empty()) {
        let pushes = concerned.losses.iter().any(|loss| matches!(loss, GitLoss::Remote { .. }));
        if concerned.repository.location().starts_with(project) && !pushes {
            continue;
        }
        let place = wording::place(concerned.repository.root(), project);
        let mut record = concerned.record(project)?;
        if let Some(pack) = concerned.pack(&mut record, deadline)? {
            handover
                .packs
                .push((format!("{place}git's lost objects (for `git unpack-objects`)"), pack));
        }
        let positions = positions(&record);
        if !positions.is_empty() {
            handover.notes.push(format!("{place}git had {}", positions.join(", ")));
        }
    }
    Ok(handover)
}

/// Notes in `record` what its command changed, and packs what that turned out to lose.
pub(crate) fn end_for_supervisor(
    location: &Path,
    record: &mut GitRecord,
    deadline: Instant,
) -> Result<Option<File>> {
    let repository = Repository::open(location).filter(Repository::is_readable);
    let repository = repository.filter(|found| record.before.belongs_to(found));
    // Only the store can say more of such a repository, which a restore then compares afresh.
    let repository = repository.ok_or_else(|| GitError::Gone(location.to_owned()))?;
    let now = GitState::capture(&repository)?;
    let changes = record.changes_until(&now, &repository, deadline)?;
    let losses = record.losses(&changes, &now, &repository);
    record.changes = Some(changes);
    // If git fails here the objects are still in the repository, and the changes are known.
    let Ok(pack) = losses.pack(&repository, deadline) else { return Ok(None) };
    record.saved.extend(losses.all_tips());
    Ok(pack)
}

fn positions(record: &GitRecord) -> Vec<String> {
    let GitRecord { before, foreseen, saved, .. } = record;
    let mut positions = Vec::new();
    if foreseen.head != HeadFate::Unforeseen
        && let Some(commit) = &before.head.commit
    {
        positions.push(format!("HEAD at {commit}"));
    }
    for (name, tip) in before.refs.iter().filter(|(name, _)| foreseen.refs.contains(*name)) {
        positions.push(format!("{} at {tip}", wording::ref_name(name)));
    }
    for stash in before.stashes.iter().filter(|stash| saved.contains(&stash.id)) {
        positions.push(format!("stash \"{}\" at {}", stash.message, stash.id));
    }
    for RemoteTips { remote, tips, .. } in &foreseen.remotes {
        for (name, tip) in tips {
            let subject = Subject::Remote { remote: remote.clone(), name: name.clone() };
            positions.push(format!("{subject} at {tip}"));
        }
    }
    positions
}
