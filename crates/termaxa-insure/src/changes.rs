//! What a command changed: the difference between its snapshot and one taken at its end.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use termaxa_preview::Budget;

use crate::backup::{Intent, Snapshot, lossy};
use crate::committed::Committed;
use crate::error::Result;
use crate::head::Head;
use crate::objects::{Blob, Objects, Writer};
use crate::tree::{self, Body, Delta, Node, Root, Scan};
use crate::{Backup, Omission, Outcome, Store, disk, part};

/// A larger file is neither looked for in git nor shown line by line.
const COMPARABLE: u64 = 8 << 20;

/// What differs from a backup.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Files, links and directories, parents first.
    pub files: Vec<Change>,
    /// Repositories and databases, a line for each change.
    pub other: Vec<String>,
    /// Whether the command's end is not known, so that this also has whatever happened since.
    pub against_present: bool,
}

/// One entry that differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its absolute path.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// What happened to it.
    pub kind: ChangeKind,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// Why the backup does not hold what was there, if it does not.
    pub not_saved: Option<Omission>,
    /// The content before and after, if both can be shown.
    #[serde(skip)]
    sides: Option<[Option<Blob>; 2]>,
}

/// What happened to an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It was not there before.
    Created,
    /// Its content or its type changed.
    Modified,
    /// Only its mode, owner, attributes or time changed.
    Attributes,
    /// It is gone.
    Deleted,
}

impl ChangeKind {
    /// `created`, `modified`, `attributes` or `deleted`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Attributes => "attributes",
            Self::Deleted => "deleted",
        }
    }
}

/// What was found at the end of a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Its backup.
    pub backup: Backup,
    /// Whether the backup was dropped, because the command changed nothing.
    pub dropped: bool,
    /// What it changed.
    pub changes: Changes,
    /// Files that it deleted without being known to, whose content was not in git, not moved and not
    /// the session's own. The user should be told at once.
    pub lost: Vec<PathBuf>,
}

/// What a command was read to do, by absolute path.
pub(crate) struct Intents(HashMap<PathBuf, Vec<Intent>>);

impl Store {
    /// Works out what the call with this key changed. Where it has no backup, this costs one `stat`.
    ///
    /// A command that goes on in the `background` has no known end, and is later compared with the present.
    pub fn finish(
        &self,
        call: &str,
        background: bool,
        budget: &Budget,
    ) -> Result<Option<Finished>> {
        let Some(id) = self.claim_call(call)? else { return Ok(None) };
        let objects = self.objects(budget.deadline)?;
        let Some(mut backup) = self.load(id)? else { return Ok(None) };
        backup.asked = false;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let (mut head, writer) = (Head::load(self)?, objects.writer()?);
        let roots = self.rescan(&snapshot.roots, &mut head, &writer, Some(budget))?;
        let is_over = !background && Instant::now() < budget.deadline;
        if is_over {
            let (project, deadline) = (&self.project, budget.deadline);
            let context = part::Context { id, project, writer: &writer, deadline };
            for part in &mut backup.parts {
                // A part that cannot be finished is compared with the present when it is needed.
                let _ = part.finish(&context);
            }
        }
        let after = writer.value(&roots)?;
        backup.stored += writer.commit()?;
        head.advance(&roots, self)?;

        let deltas = tree::deltas(&snapshot.roots, &roots, &self.project, &objects)?;
        let other =
            self.part_changes(&backup, &objects).unwrap_or_else(|error| vec![error.to_string()]);
        let changes = Changes::new(&deltas, other, !is_over);
        let intents = Intents::of(&snapshot, &self.project);
        let own = match &backup.session {
            Some(session) => self.credit(session, &deltas, &intents, id)?,
            None => HashSet::new(),
        };
        let mut only_copies = self.only_copies(&deltas, &intents, &objects, budget.deadline);
        only_copies.retain(|delta| !own.contains(&delta.path));
        let count =
            |kinds: &[_]| changes.files.iter().filter(|it| kinds.contains(&it.kind)).count() as u64;
        backup.outcome = is_over.then(|| Outcome {
            created: count(&[ChangeKind::Created]),
            changed: count(&[ChangeKind::Modified, ChangeKind::Attributes]),
            deleted: count(&[ChangeKind::Deleted]),
            other: changes.other.len() as u64,
            only_copies: only_copies.len() as u64,
            after,
        });
        // A known target's backup is small, and stays in case the command is still at work.
        let is_idle = snapshot.targets.is_empty() || backup.files == 0;
        let dropped = backup.outcome.is_some_and(|outcome| outcome.is_empty())
            && is_idle
            && !backup.parts.iter().any(part::Part::is_targeted);
        if dropped {
            self.remove(id, &objects)?
        } else {
            self.save(&backup, &objects)?
        }
        let is_surprise = |delta: &&Delta| delta.new.is_none() && !intents.covers(&delta.path);
        let lost =
            only_copies.into_iter().filter(is_surprise).map(|delta| delta.path.clone()).collect();
        Ok(Some(Finished { backup, dropped, changes, lost }))
    }

    /// What a backup's command changed.
    pub fn changes(&self, backup: &Backup) -> Result<Changes> {
        let objects = self.objects(disk::patiently())?;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let deltas = self.deltas(&snapshot.roots, backup.outcome, &objects)?;
        Ok(Changes::new(&deltas, self.part_changes(backup, &objects)?, backup.outcome.is_none()))
    }

    /// A file's content before and after, an absent side being empty. There is none for a secret, a
    /// sparse or large file, or anything but a file.
    pub fn contents(&self, change: &Change) -> Result<Option<[Vec<u8>; 2]>> {
        let Some([old, new]) = change.sides else { return Ok(None) };
        let objects = self.objects(disk::patiently())?;
        let read = |side: Option<Blob>| side.map_or(Ok(Vec::new()), |blob| objects.read(blob));
        Ok(Some([read(old)?, read(new)?]))
    }

    /// How `before` differs from the end of its command or, without an outcome, from the present.
    pub(crate) fn deltas(
        &self,
        before: &[Root],
        outcome: Option<Outcome>,
        objects: &Objects<'_>,
    ) -> Result<Vec<Delta>> {
        let after = match outcome {
            Some(outcome) => objects.value(outcome.after)?,
            None => {
                let writer = objects.writer()?;
                let roots =
                    self.rescan(before, &mut Head::load(self)?, &writer, Some(&at_leisure()))?;
                writer.commit()?;
                roots
            }
        };
        tree::deltas(before, &after, &self.project, objects)
    }

    pub(crate) fn part_changes(
        &self,
        backup: &Backup,
        objects: &Objects<'_>,
    ) -> Result<Vec<String>> {
        let changes = backup.parts.iter().map(|part| part.changes(&self.project, objects));
        Ok(changes.collect::<Result<Vec<_>>>()?.concat())
    }

    fn rescan(
        &self,
        before: &[Root],
        head: &mut Head,
        writer: &Writer<'_>,
        budget: Option<&Budget>,
    ) -> Result<Vec<Root>> {
        let request = |root: &Root| {
            let path = root.spot.path(&self.project);
            head.request(path, root.reach, root.node.clone(), self, writer.objects())
        };
        let requests = before.iter().map(request).collect::<Result<Vec<_>>>()?;
        Scan::pooled(&requests, || Scan::new(self, writer, budget).run(&requests))
    }

    /// The deleted and replaced files whose content is neither at a new name nor in git.
    fn only_copies<'a>(
        &self,
        deltas: &'a [Delta],
        intents: &Intents,
        objects: &Objects<'_>,
        deadline: Instant,
    ) -> Vec<&'a Delta> {
        let arrived = deltas.iter().flat_map(|delta| &delta.new);
        let (inodes, contents): (HashSet<_>, HashSet<_>) =
            arrived.map(|node| (node.stat.inode, node.content())).unzip();
        let git = std::cell::LazyCell::new(|| Committed::open(&self.project));
        let is_only_copy = |delta: &&Delta| {
            let Some((old, content)) =
                delta.old.as_ref().and_then(|old| Some((old, old.content()?)))
            else {
                return false;
            };
            let is_gone = match delta.new {
                None => !inodes.contains(&old.stat.inode),
                Some(_) => intents.has(&delta.path, Intent::Write),
            };
            let in_git = || {
                let affordable = old.stat.size <= COMPARABLE && Instant::now() < deadline;
                let holds =
                    |git: &Committed| objects.read(content).is_ok_and(|bytes| git.holds(&bytes));
                affordable && git.as_ref().is_some_and(holds)
            };
            is_gone && old.stat.size > 0 && !contents.contains(&Some(content)) && !in_git()
        };
        deltas.iter().filter(is_only_copy).collect()
    }
}

/// The default budget, for a person who is willing to wait.
pub(crate) fn at_leisure() -> Budget {
    let mut budget = Budget::default();
    budget.deadline = Instant::now() + std::time::Duration::from_secs(3600);
    budget
}

impl Changes {
    pub(crate) fn new(deltas: &[Delta], other: Vec<String>, against_present: bool) -> Self {
        Self { files: deltas.iter().map(Change::new).collect(), other, against_present }
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.other.is_empty()
    }
}

impl Change {
    fn new(Delta { path, old, new }: &Delta) -> Self {
        let kind = match (old, new) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            (Some(old), Some(new)) if old.same_content(new) => ChangeKind::Attributes,
            _ => ChangeKind::Modified,
        };
        let side = |node: &Option<Node>| match node {
            None => Some(None),
            Some(Node { body: Body::File { content, extents: None }, stat, .. }) => {
                (stat.size <= COMPARABLE).then_some(Some(*content))
            }
            Some(_) => None,
        };
        let sides = side(old).zip(side(new)).filter(|_| !tree::is_secret(path));
        Self {
            path: path.clone(),
            kind,
            is_directory: old.as_ref().or(new.as_ref()).is_some_and(Node::is_directory),
            not_saved: old.as_ref().and_then(Node::omission),
            sides: sides.map(Into::into),
        }
    }
}

impl Intents {
    pub(crate) fn of(snapshot: &Snapshot, project: &Path) -> Self {
        let mut intents = HashMap::<_, Vec<_>>::new();
        for (spot, intent) in &snapshot.targets {
            intents.entry(spot.path(project)).or_default().push(*intent);
        }
        Self(intents)
    }

    /// Whether the command was known to touch this path, or a directory above it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.0.contains_key(above))
    }

    pub(crate) fn has(&self, path: &Path, intent: Intent) -> bool {
        self.0.get(path).is_some_and(|intents| intents.contains(&intent))
    }

    pub(crate) fn any(&self, intent: Intent) -> bool {
        self.0.values().any(|intents| intents.contains(&intent))
    }
}
