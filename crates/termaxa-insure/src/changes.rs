//! What a command changed: the difference between its snapshot and one taken at its end.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use termaxa_preview::Budget;

use crate::error::Result;
use crate::head::Head;
use crate::objects::{Blob, Objects, Writer};
use crate::stored::{Body, Intent, Node, Reach, Root, Snapshot, Time, lossy};
use crate::tree::{self, Delta, Scan};
use crate::{Backup, BackupId, Omission, Outcome, Store, disk};

/// A larger file is neither looked for in git nor shown line by line.
pub(crate) const COMPARABLE: u64 = 8 << 20;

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

/// What a command was read to do, by absolute path.
pub(crate) struct Intents(HashMap<PathBuf, Vec<Intent>>);

impl Store {
    /// What a backup's command changed.
    pub fn changes(&self, backup: &Backup) -> Result<Changes> {
        let objects = self.objects(disk::patiently())?;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let deltas = self.own_deltas(backup.id, &snapshot, backup.outcome, &objects)?;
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

    /// Like [`Self::deltas`], less what other calls are known to have done while the command ran.
    pub(crate) fn own_deltas(
        &self,
        id: BackupId,
        snapshot: &Snapshot,
        outcome: Option<Outcome>,
        objects: &Objects<'_>,
    ) -> Result<Vec<Delta>> {
        let others = self.concurrent(id, outcome.and_then(|it| it.overlapped_by), objects)?;
        let intents = Intents::of(snapshot, &self.project);
        let mut deltas = self.deltas(&snapshot.roots, outcome, objects)?;
        let wait = outcome.and_then(|it| it.waited_until).map(|end| id.time().into()..end);
        deltas.retain(|delta| !intents.disowns(delta, &others, wait.as_ref()));
        Ok(deltas)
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

    pub(crate) fn rescan(
        &self,
        before: &[Root],
        head: &mut Head,
        writer: &Writer<'_>,
        budget: Option<&Budget>,
    ) -> Result<Vec<Root>> {
        let (mut after, mut places, mut requests) = (before.to_vec(), Vec::new(), Vec::new());
        for (at, root) in before.iter().enumerate() {
            if self.is_living_history(root, writer.objects())? {
                continue;
            }
            let path = root.spot.path(&self.project);
            let reach =
                if matches!(root.reach, Reach::History(_)) { Reach::Tree } else { root.reach };
            requests.push(head.request(path, reach, root.node.clone(), self, writer.objects())?);
            places.push(at);
        }
        let scanned = Scan::pooled(&requests, || Scan::new(self, writer, budget).run(&requests))?;
        places.into_iter().zip(scanned).for_each(|(at, root)| after[at] = root);
        Ok(after)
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
        let sides = side(old).zip(side(new)).filter(|_| tree::may_be_shown(path));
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

    /// Whether a change is someone else's: it is not this call's known target, and it is another
    /// call's or was made during this one's `wait` for approval.
    pub(crate) fn disowns(&self, delta: &Delta, others: &Self, wait: Option<&Range<Time>>) -> bool {
        let changed = delta.new.as_ref().map(|node| node.stat.changed);
        let is_early = wait.zip(changed).is_some_and(|(wait, changed)| wait.contains(&changed));
        (is_early || !others.0.is_empty() && others.covers(&delta.path))
            && !self.covers(&delta.path)
    }

    pub(crate) fn has(&self, path: &Path, intent: Intent) -> bool {
        self.0.get(path).is_some_and(|intents| intents.contains(&intent))
    }

    pub(crate) fn any(&self, intent: Intent) -> bool {
        self.0.values().any(|intents| intents.contains(&intent))
    }
}
