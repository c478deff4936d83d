//! Git losses, in words.

use super::{Section, counted, some_of};
use crate::{Commit, Commits, Edit, GitImpact, GitLoss, LostRef, shown_remote};

pub(super) fn section(impact: &GitImpact) -> Section {
    let mut section = Section::new("git impact");
    section.row("effect", summary(impact));
    let plan = match &impact.loss {
        GitLoss::Edits { files, commits, .. } => {
            section.list("files", files.iter().map(edit));
            section.list("commits", commits.newest.iter().map(commit));
            if files.is_empty() { "copy the commits first" } else { "copy the edits first" }
        }
        GitLoss::Untracked { paths } => {
            section.list("paths", paths.iter().map(|path| path.display().to_string()));
            "copy them first"
        }
        GitLoss::Stashes { stashes } => {
            section.list("stashes", stashes.iter().map(commit));
            "copy them first"
        }
        GitLoss::Refs { refs } => {
            list_refs(&mut section, refs);
            "copy the refs and their commits first"
        }
        GitLoss::History { head, .. } => {
            list_refs(&mut section, std::slice::from_ref(head));
            "copy the present history first"
        }
        GitLoss::WorkTree { commits, .. } => {
            section.list("commits", commits.newest.iter().map(commit));
            "copy its files, its index and its commits first"
        }
        GitLoss::Unlisted { .. } => "copy the work tree and its repository first",
        GitLoss::Remote { refs, asked, .. } => {
            list_refs(&mut section, refs);
            if !asked {
                section.row("as of", "the last fetch; the remote may have more");
            }
            "copy the remote's tips first, so that a rollback can push them back"
        }
    };
    section.insurance(impact.recoverability, plan);
    section
}

pub(super) fn summary(impact: &GitImpact) -> String {
    match &impact.loss {
        GitLoss::Edits { files, commits, .. } => {
            let mut effects = Vec::new();
            if !files.is_empty() {
                let edited = counted(files.len() as u64, "file");
                effects.push(format!("discards uncommitted changes in {edited}"));
            }
            if commits.count > 0 || files.is_empty() {
                effects.push(format!("leaves {} behind", how_many(commits)));
            }
            effects.join(" and ")
        }
        GitLoss::Untracked { paths } => {
            let names =
                some_of(paths.iter().map(|path| path.display().to_string()).collect(), ", ");
            format!("deletes {} ({names})", counted(paths.len() as u64, "untracked path"))
        }
        GitLoss::Stashes { stashes } => {
            format!("drops {}", counted(stashes.len() as u64, "stash entry"))
        }
        GitLoss::Refs { refs } => {
            format!("removes {}", some_of(refs.iter().map(lost).collect(), ", "))
        }
        GitLoss::History { what, head } => format!("`git {what}` rewrites {}", short_name(head)),
        GitLoss::WorkTree { name, commits } if commits.count == 0 => {
            format!("removes the work tree {name}")
        }
        GitLoss::WorkTree { name, commits } => {
            format!("removes the work tree {name} (loses {})", how_many(commits))
        }
        GitLoss::Unlisted { what } => format!("`{what}` discards local work"),
        GitLoss::Remote { remote, refs, .. } if refs.is_empty() => {
            format!("may remove or overwrite refs on {}", shown_remote(remote))
        }
        GitLoss::Remote { remote, refs, .. } => {
            let each = refs.iter().map(done_to).collect();
            format!("{} on {}", some_of(each, ", "), shown_remote(remote))
        }
    }
}

fn list_refs(section: &mut Section, refs: &[LostRef]) {
    section.list("refs", refs.iter().map(|one| format!("{} at {:.8}", one.name, one.tip)));
    let commits = refs.iter().flat_map(|one| &one.commits).flat_map(|commits| &commits.newest);
    section.list("commits", commits.take(super::NAMED).map(commit).collect::<Vec<_>>().into_iter());
}

fn done_to(one: &LostRef) -> String {
    let verb = if one.deleted { "removes" } else { "overwrites" };
    format!("{verb} {}", lost(one))
}

/// `topic (loses 2 commits)`.
fn lost(one: &LostRef) -> String {
    let commits =
        one.commits.as_ref().map_or("commits that were never fetched".to_owned(), how_many);
    format!("{} (loses {commits})", short_name(one))
}

fn short_name(one: &LostRef) -> &str {
    let name = &one.name;
    name.strip_prefix("refs/heads/").or_else(|| name.strip_prefix("refs/")).unwrap_or(name)
}

fn how_many(commits: &Commits) -> String {
    match commits {
        Commits { stopped: true, count, .. } => format!("over {}", counted(*count, "commit")),
        Commits { count: 0, .. } => "no commits".to_owned(),
        Commits { count, .. } => counted(*count, "commit"),
    }
}

fn commit(commit: &Commit) -> String {
    format!("{:.8} {}", commit.id, commit.subject)
}

fn edit(edit: &Edit) -> String {
    let state = match (edit.staged, edit.unstaged) {
        (true, true) => "staged and unstaged",
        (true, false) => "staged",
        (false, _) => "unstaged",
    };
    format!("{} ({state})", edit.path.display())
}
