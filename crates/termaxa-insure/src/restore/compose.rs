//! Many commands' changes to each path, joined into one history before the disk is looked at.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use crate::changes::FileChange;
use crate::git::GitPart;
use crate::objects::Blob;
use crate::stored::{Node, Owner, Part, Time};
use crate::{Backup, BackupId};

/// What one backup contributes to a restore.
pub(crate) struct Source {
    pub(crate) id: BackupId,
    /// When its command ran. It is empty if the end is not known.
    pub(crate) during: Range<Time>,
    /// The backup's [`Snapshot`](crate::stored::Snapshot).
    pub(crate) snapshot: Blob,
    pub(crate) changes: Vec<FileChange>,
    pub(crate) parts: Vec<Part>,
    /// The repositories as the backup found them, even those that did not change.
    pub(crate) repositories: Vec<GitPart>,
    /// Whether the changes reach to the present, and not to the end of the backup's command.
    pub(crate) is_against_present: bool,
    /// Whether a change to a part that the command was not known to touch may be anybody's.
    pub(crate) has_unsure_parts: bool,
    /// Whether its command may have been declined, so that the change to any part may be anybody's.
    pub(crate) may_not_have_run: bool,
    /// Whether it is a turn's checkpoint, during which the turn's calls ran.
    pub(crate) is_a_turn: bool,
}

impl Source {
    /// Changes to files alone, from the time of `backup`.
    pub(crate) fn of_files(backup: &Backup, changes: Vec<FileChange>) -> Self {
        let began = Time::from(backup.time());
        Self {
            id: backup.id,
            during: began..backup.ended().unwrap_or(began),
            snapshot: backup.before,
            changes,
            parts: Vec::new(),
            repositories: backup.parts.iter().filter_map(Part::as_git).cloned().collect(),
            is_against_present: false,
            has_unsure_parts: false,
            may_not_have_run: false,
            is_a_turn: backup.origin.is_a_turn(),
        }
    }
}

/// What happened to one path.
pub(crate) struct History {
    /// Oldest first. Between two runs, somebody else changed the path.
    pub(crate) runs: Vec<Run>,
    /// The snapshot from before the first run, and its backup.
    pub(super) snapshot: (BackupId, Blob),
}

/// An unbroken chain of changes with one owner.
pub(crate) struct Run {
    pub(crate) before: Option<Node>,
    pub(crate) after: Option<Node>,
    pub(crate) owner: Owner,
    /// Whether `after` was moved here from somewhere that is not in the backup.
    pub(super) is_moved_in: bool,
    /// What the file held on its way from `before` to `after`.
    on_the_way: Vec<Blob>,
}

impl Run {
    pub(super) fn new(before: Option<Node>, after: Option<Node>, owner: Owner) -> Self {
        Self { before, after, owner, is_moved_in: false, on_the_way: Vec::new() }
    }

    /// Whether `node` is as one of the run's changes left it, and so holds nobody else's work.
    pub(super) fn has_left(&self, node: &Node) -> bool {
        self.after.as_ref().is_some_and(|after| after.same_content(node))
            || node.content().is_some_and(|content| self.on_the_way.contains(&content))
    }
}

impl History {
    pub(crate) fn before(&self) -> Option<&Node> {
        self.runs.first()?.before.as_ref()
    }

    pub(crate) fn after(&self) -> Option<&Node> {
        self.runs.last()?.after.as_ref()
    }

    fn push(&mut self, change: FileChange) {
        let FileChange { before, after, owner, is_moved_in, .. } = change;
        let continues = |run: &&mut Run| {
            // A file from outside the backup that came and went has to be brought back.
            let takes_the_last_copy = run.is_moved_in && after.is_none();
            let mode = |node: &Option<Node>| node.as_ref().map(|node| node.stat.mode);
            run.owner == owner
                && mode(&run.after) == mode(&before)
                && !takes_the_last_copy
                && Node::same_content_or_both_absent(run.after.as_ref(), before.as_ref())
        };
        let Some(run) = self.runs.last_mut().filter(continues) else {
            self.runs.push(Run { is_moved_in, ..Run::new(before, after, owner) });
            return;
        };
        // A build may have seen the content in between, so content that came back keeps its new time.
        if let (Some(first), Some(last)) = (&mut run.before, &after)
            && first.same_content(last)
            && !before.is_some_and(|between| between.same_content(last))
        {
            first.stat.modified = last.stat.modified;
        }
        run.on_the_way.extend(run.after.as_ref().and_then(Node::content));
        run.after = after;
        run.is_moved_in |= is_moved_in;
    }
}

/// The `wanted` changes of `sources`, in the order in which they were made.
pub(super) fn oldest_first<'s>(
    sources: impl IntoIterator<Item = &'s Source>,
    wanted: impl Fn(&FileChange) -> bool,
) -> Vec<&'s FileChange> {
    let mut changes = Vec::new();
    for source in sources {
        for change in source.changes.iter().filter(|change| wanted(change)) {
            changes.push((change.position(source.id), change));
        }
    }
    changes.sort_by_key(|(position, _)| *position);
    changes.into_iter().map(|(_, change)| change).collect()
}

/// Takes the changes to files out of `sources`, and joins those to each path.
pub(crate) fn compose(sources: &mut [Source]) -> BTreeMap<PathBuf, History> {
    let mut changes = Vec::new();
    for source in sources {
        for change in std::mem::take(&mut source.changes) {
            changes.push(((source.id, source.snapshot), change));
        }
    }
    changes.sort_by_key(|((id, _), change)| change.position(*id));

    // Each source is in the order of its paths, so this is far quicker than a search for each change.
    changes.sort_by(|(_, first), (_, second)| first.path.cmp(&second.path));

    let mut histories: Vec<(PathBuf, History)> = Vec::new();
    for (snapshot, mut change) in changes {
        let path = std::mem::take(&mut change.path);
        if histories.last().is_none_or(|(last, _)| *last != path) {
            histories.push((path, History { runs: Vec::with_capacity(1), snapshot }));
        }
        if let Some((_, history)) = histories.last_mut() {
            history.push(change);
        }
    }
    BTreeMap::from_iter(histories)
}
