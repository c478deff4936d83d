//! Git's state and its changes, in plain words.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use termaxa_parse::redact;
use termaxa_preview::repo::Repository;
use termaxa_preview::shown_remote;

use super::subject::{BRANCHES, TAGS, TRACKING, not_in};
use crate::stored::git::{Change, GitChanges, GitFile, Head, Stash, Subject, Value};

/// More paths of the index than this are counted, and not named.
pub(super) const PATHS_NAMED: usize = 5;

/// A longer title of a commit is cut short.
const TITLE_CHARACTERS: usize = 50;

/// The titles of commits, by their ids. Any other commit is named by its id alone.
#[derive(Clone, Debug, Default)]
pub(super) struct Titles(HashMap<String, String>);

impl Titles {
    /// Those of the commits between which `changes` move `HEAD` and refs.
    pub(super) fn of(changes: &GitChanges, repository: &Repository) -> Self {
        let mut titles = HashMap::new();
        for change in changes.values() {
            for id in change.from.commit().into_iter().chain(change.to.commit()) {
                if let Some(title) = quoted_title(id, repository) {
                    titles.insert(id.to_owned(), title);
                }
            }
        }
        Self(titles)
    }

    fn name(&self, id: &str) -> String {
        match self.0.get(id) {
            Some(title) => format!("{id:.8} {title}"),
            None => format!("{id:.8}"),
        }
    }
}

/// The end of a line that names a value's commit, so that the user can get at it without a restore.
pub(super) fn where_it_was(value: &Value, repository: &Repository) -> String {
    let Some(id) = value.commit() else { return String::new() };
    match quoted_title(id, repository) {
        Some(title) => format!("; it was at {id:.12} {title}"),
        None => format!("; it was at {id:.12}"),
    }
}

fn quoted_title(id: &str, repository: &Repository) -> Option<String> {
    // It is redacted first, since half of a secret would not be recognised.
    let title = redact(&repository.title_of(id)?);
    if title.chars().count() > TITLE_CHARACTERS {
        return Some(format!("\"{title:.TITLE_CHARACTERS$}…\""));
    }
    Some(format!("\"{title}\""))
}

/// How a line about the repository at `top` starts. The project's own needs no name.
pub(super) fn place(top: &Path, project: &Path) -> String {
    if top == project || (project.starts_with(top) && top.join(".git").exists()) {
        return String::new();
    }
    format!("in {}: ", top.strip_prefix(project).unwrap_or(top).display())
}

/// `branch main` for `refs/heads/main`.
pub(super) fn ref_name(name: &str) -> String {
    for (folder, kind) in [(BRANCHES, "branch "), (TAGS, "tag "), (TRACKING, "")] {
        if let Some(short) = name.strip_prefix(folder) {
            return format!("{kind}{short}");
        }
    }
    name.to_owned()
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Head => f.write_str("HEAD"),
            Self::Ref(name) | Self::SymbolicRef(name) => f.write_str(&ref_name(name)),
            Self::Stashes => f.write_str("the stash list"),
            Self::Index(path) => write!(f, "the staged {}", String::from_utf8_lossy(path)),
            Self::Flags(path) => write!(f, "the index's mark on {}", String::from_utf8_lossy(path)),
            Self::Operation => f.write_str("the merge or rebase in progress"),
            // A key such as `url.https://user:token@host.insteadof` can hold a password.
            Self::Setting { key, .. } => write!(f, "the setting {}", shown_remote(key)),
            Self::File(path) => write!(f, ".git/{path}"),
            Self::WorkTree(name) => write!(f, "the work tree {name}"),
            Self::Remote { remote, name } => {
                write!(f, "{} on {}", ref_name(name), shown_remote(remote))
            }
        }
    }
}

/// What is done to make `changes`, a line each.
pub(super) fn steps(changes: &GitChanges, place: &str) -> Vec<String> {
    steps_with_titles(changes, place, &Titles::default())
}

pub(super) fn steps_with_titles(changes: &GitChanges, place: &str, titles: &Titles) -> Vec<String> {
    let mut lines = Vec::new();
    let mut index_lines = Vec::new();
    let mut flag_lines = Vec::new();
    for (subject, change) in changes.iter().filter(|(_, change)| change.from != change.to) {
        match subject {
            Subject::Index(_) => index_lines.extend(step(subject, change, titles)),
            // A path's flags come and go with its entry.
            Subject::Flags(path) if changes.contains_key(&Subject::Index(path.clone())) => {}
            Subject::Flags(_) => flag_lines.extend(step(subject, change, titles)),
            _ => lines.extend(step(subject, change, titles)),
        }
    }
    if index_lines.len() > PATHS_NAMED {
        index_lines = vec![format!("change what is staged for {} files", index_lines.len())];
    }
    if flag_lines.len() > PATHS_NAMED {
        flag_lines = vec![format!("change whether git looks at {} files", flag_lines.len())];
    }
    let all = lines.into_iter().chain(index_lines).chain(flag_lines);
    all.map(|line| format!("{place}{line}")).collect()
}

fn step(subject: &Subject, change: &Change<Value>, titles: &Titles) -> Option<String> {
    Some(match (subject, &change.from, &change.to) {
        (_, Value::Head(from), Value::Head(to)) => return head_step(from, to, titles),
        (Subject::SymbolicRef(_), _, Value::Target(Some(to))) => {
            format!("point {subject} at {}", ref_name(to))
        }
        (Subject::SymbolicRef(_), ..) => format!("delete {subject}"),
        (_, Value::Target(from), Value::Target(to)) => match (from, to) {
            (Some(from), Some(to)) => {
                format!("move {subject} from {} to {}", titles.name(from), titles.name(to))
            }
            (None, Some(to)) => format!("create {subject} at {}", titles.name(to)),
            (Some(from), None) => format!("delete {subject} at {}", titles.name(from)),
            (None, None) => return None,
        },
        (_, Value::Stashes(from), Value::Stashes(to)) => stash_step(from, to),
        (Subject::Index(path), Value::Slots(from), Value::Slots(to)) => {
            let path = String::from_utf8_lossy(path);
            match (from.is_empty(), to.is_empty()) {
                (true, _) => format!("add {path} to the index"),
                (_, true) => format!("remove {path} from the index"),
                _ => format!("change {path} in the index"),
            }
        }
        (Subject::Flags(path), _, Value::Flags(to)) => {
            let path = String::from_utf8_lossy(path);
            match (to.skip_worktree, to.assume_unchanged) {
                (true, _) => format!("mark {path} skip-worktree"),
                (_, true) => format!("mark {path} assume-unchanged"),
                _ => format!("let git look at {path}"),
            }
        }
        (_, _, Value::Operation(to)) if to.is_empty() => format!("end {subject}"),
        (_, _, Value::Operation(_)) => format!("set {subject}"),
        (_, Value::File(None), Value::File(Some(GitFile::Folder))) => return None,
        (_, Value::File(Some(GitFile::Folder)), Value::File(None)) => return None,
        (_, _, to) if to.is_absent() => format!("remove {subject}"),
        (_, from, _) if from.is_absent() => format!("add {subject}"),
        _ => format!("change {subject}"),
    })
}

/// A branch that moves under `HEAD` has a line of its own.
fn head_step(from: &Head, to: &Head, titles: &Titles) -> Option<String> {
    match &to.branch {
        Some(_) if from.branch == to.branch => None,
        Some(branch) => Some(format!("switch to {}", ref_name(branch))),
        None => {
            let commit = to.commit.as_deref().unwrap_or_default();
            Some(format!("detach HEAD at {}", titles.name(commit)))
        }
    }
}

fn stash_step(from: &[Stash], to: &[Stash]) -> String {
    let mut each = Vec::new();
    for stash in not_in(to, from) {
        each.push(format!("add stash \"{}\"", redact(&stash.message)));
    }
    for stash in not_in(from, to) {
        each.push(format!("drop stash \"{}\"", redact(&stash.message)));
    }
    if each.is_empty() { "reorder the stash list".to_owned() } else { each.join(", ") }
}
