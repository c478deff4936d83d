//! The differences between two git states.

use std::fmt;

use termaxa_preview::shown_remote;

use crate::stored::git::{Change, GitDelta, Head, Stash};

impl<T: PartialEq + Clone> Change<T> {
    /// The change between two values, if they differ.
    pub(super) fn between(from: &T, to: &T) -> Option<Self> {
        (from != to).then(|| Self { from: from.clone(), to: to.clone() })
    }

    fn reverse(&mut self) {
        std::mem::swap(&mut self.from, &mut self.to);
    }
}

/// What a delta is about, whatever its values.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Subject<'a> {
    Head,
    Ref(&'a str),
    Upstream(&'a str),
    Stashes,
    Index(&'a [u8]),
    Operation,
    Remote(&'a str, &'a str),
}

impl GitDelta {
    pub(super) fn subject(&self) -> Subject<'_> {
        match self {
            Self::Head(_) => Subject::Head,
            Self::Ref { name, .. } => Subject::Ref(name),
            Self::Upstream { key, .. } => Subject::Upstream(key),
            Self::Stashes(_) => Subject::Stashes,
            Self::Index { path, .. } => Subject::Index(path),
            Self::Operation(_) => Subject::Operation,
            Self::Remote { remote, name, .. } => Subject::Remote(remote, name),
        }
    }

    /// The delta that undoes this one.
    pub(super) fn reversed(mut self) -> Self {
        match &mut self {
            Self::Head(change) => change.reverse(),
            Self::Ref { change, .. }
            | Self::Upstream { change, .. }
            | Self::Remote { change, .. } => {
                change.reverse();
            }
            Self::Stashes(change) => change.reverse(),
            Self::Index { change, .. } => change.reverse(),
            Self::Operation(change) => change.reverse(),
        }
        self
    }
}

/// The entries of `stashes` that `others` lacks.
pub(super) fn not_in<'a>(stashes: &'a [Stash], others: &[Stash]) -> Vec<&'a Stash> {
    stashes.iter().filter(|stash| others.iter().all(|other| other.id != stash.id)).collect()
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Head => f.write_str("HEAD"),
            Self::Ref(name) | Self::Upstream(name) => f.write_str(name),
            Self::Stashes => f.write_str("the stash list"),
            Self::Index(path) => write!(f, "the staged {}", String::from_utf8_lossy(path)),
            Self::Operation => f.write_str("the merge or rebase in progress"),
            Self::Remote(remote, name) => write!(f, "{name} on {}", shown_remote(remote)),
        }
    }
}

impl fmt::Display for GitDelta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.subject();
        match self {
            Self::Head(Change { to: Head { branch: Some(branch), .. }, .. }) => {
                write!(f, "switch HEAD to {branch}")
            }
            Self::Head(Change { to, .. }) => {
                write!(f, "detach HEAD at {:.8}", to.commit.as_deref().unwrap_or_default())
            }
            Self::Ref { change, .. } | Self::Remote { change, .. } => {
                match (&change.from, &change.to) {
                    (Some(from), Some(to)) => write!(f, "move {subject} from {from:.8} to {to:.8}"),
                    (None, Some(to)) => write!(f, "create {subject} at {to:.8}"),
                    (from, None) => {
                        write!(f, "delete {subject} at {:.8}", from.as_deref().unwrap_or_default())
                    }
                }
            }
            Self::Upstream { change: Change { to: Some(_), .. }, .. } => write!(f, "set {subject}"),
            Self::Upstream { .. } => write!(f, "unset {subject}"),
            Self::Stashes(Change { from, to }) => {
                let added = not_in(to, from).into_iter().map(|stash| ("add", stash));
                let dropped = not_in(from, to).into_iter().map(|stash| ("drop", stash));
                let each = added
                    .chain(dropped)
                    .map(|(verb, stash)| format!("{verb} stash \"{}\"", stash.message));
                f.write_str(&each.collect::<Vec<_>>().join(", "))
            }
            Self::Index { path, change } => {
                let verb = match (change.from.is_empty(), change.to.is_empty()) {
                    (true, _) => "add",
                    (_, true) => "remove",
                    _ => "change",
                };
                write!(f, "{verb} {} in the index", String::from_utf8_lossy(path))
            }
            Self::Operation(Change { to, .. }) if to.is_empty() => write!(f, "end {subject}"),
            Self::Operation(_) => write!(f, "set {subject}"),
        }
    }
}
