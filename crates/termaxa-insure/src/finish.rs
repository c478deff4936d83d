//! The end of a command: what it changed, and whether that was the only copy of anything.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use termaxa_preview::Budget;

use crate::changes::{COMPARABLE, Intents};
use crate::committed::Committed;
use crate::error::{Result, if_sound};
use crate::head::Head;
use crate::objects::Objects;
use crate::stored::{Intent, Snapshot};
use crate::tree::{self, Delta};
use crate::{Backup, BackupId, ChangeKind, Changes, Outcome, Store, part, repository_of};

/// Allows for the time between a command's end and the hook that reports it.
const REPORTING_DELAY: Duration = Duration::from_secs(5);

/// What the agent says of how a command ran.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Ending {
    /// It goes on, so it has no known end and is later compared with the present.
    pub background: bool,
    /// How long it ran, less any wait for approval. What changed during that wait is not its doing.
    pub ran_for: Option<Duration>,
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
    /// What it deleted or cut short without being known to, and the backup does not hold.
    pub beyond_help: Vec<PathBuf>,
}

impl Store {
    /// Works out what the call with this key changed. Where it has no backup, this costs one `stat`.
    pub fn finish(&self, call: &str, ending: Ending, budget: &Budget) -> Result<Option<Finished>> {
        let Some(id) = self.claim_call(call)? else { return Ok(None) };
        let began = ending.ran_for.and_then(|ran| SystemTime::now().checked_sub(ran));
        let began = began.and_then(|began| began.checked_sub(REPORTING_DELAY));
        let waited_until = began.filter(|began| id.time() < *began).map(Into::into);
        let objects = self.objects(budget.deadline)?;
        let Some(mut backup) = self.load(id)? else { return Ok(None) };
        backup.asked = false;
        let snapshot: Snapshot = objects.value(backup.before)?;
        let (mut head, writer) = (Head::load(self)?, objects.writer()?);
        let roots = self.rescan(&snapshot.roots, &mut head, &writer, Some(budget))?;
        let is_over = !ending.background && Instant::now() < budget.deadline;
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

        let intents = Intents::of(&snapshot, &self.project);
        let overlapped_by = BackupId::last(&self.folder).filter(|last| *last > id);
        let others = self.concurrent(id, overlapped_by, &objects)?;
        let mut deltas = tree::deltas(&snapshot.roots, &roots, &self.project, &objects)?;
        let wait = waited_until.map(|end| id.time().into()..end);
        deltas.retain(|delta| !intents.disowns(delta, &others, wait.as_ref()));
        let other =
            self.part_changes(&backup, &objects).unwrap_or_else(|error| vec![error.to_string()]);
        let changes = Changes::new(&deltas, other, !is_over);
        let own = match &backup.session {
            Some(session) => self.credit(session, &deltas, &intents, id, ending.background)?,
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
            overlapped_by,
            waited_until,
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
        let named = |delta: &Delta| repository_of(&delta.path).unwrap_or(&delta.path).to_owned();
        let mut lost: Vec<_> = only_copies.into_iter().filter(is_surprise).map(named).collect();
        lost.dedup();
        let mut beyond_help = unsaved_losses(&deltas);
        beyond_help.retain(|path| !own.contains(path) && !intents.covers(path));
        Ok(Some(Finished { backup, dropped, changes, lost, beyond_help }))
    }

    /// The known targets of the calls that began after `id` and up to `last`, while it was running.
    pub(crate) fn concurrent(
        &self,
        id: BackupId,
        last: Option<BackupId>,
        objects: &Objects<'_>,
    ) -> Result<Intents> {
        let mut targets = Vec::new();
        if let Some(last) = last {
            for other in self.ids()?.into_iter().filter(|other| id < *other && *other <= last) {
                let Some(backup) = self.load_if_sound(other)?.filter(|backup| !backup.asked) else {
                    continue;
                };
                targets.extend(
                    if_sound(objects.value::<Snapshot>(backup.before))?.unwrap_or_default().targets,
                );
            }
        }
        Ok(Intents::of(&Snapshot { roots: Vec::new(), targets }, &self.project))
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
                let holds = |bytes: Vec<u8>| match &self.remote {
                    Some(remote) => remote.git_holds(bytes),
                    None => git.as_ref().is_some_and(|git| git.holds(&bytes)),
                };
                let has_git = || self.remote.is_some() || git.is_some();
                affordable && has_git() && objects.read(content).is_ok_and(holds)
            };
            is_gone && old.stat.size > 0 && !contents.contains(&Some(content)) && !in_git()
        };
        deltas.iter().filter(is_only_copy).collect()
    }
}

/// What the backup left out, and is now gone or shorter. What only grows, like a log, has lost nothing.
fn unsaved_losses(deltas: &[Delta]) -> Vec<PathBuf> {
    let arrived: BTreeSet<_> =
        deltas.iter().flat_map(|it| &it.new).map(|it| (it.stat.inode, it.stat.modified)).collect();
    let is_loss = |delta: &&Delta| match (&delta.old, &delta.new) {
        (Some(old), _) if old.omission().is_none() => false,
        (Some(old), None) => !arrived.contains(&(old.stat.inode, old.stat.modified)),
        (Some(old), Some(new)) => !old.is_directory() && new.stat.size < old.stat.size,
        (None, _) => false,
    };
    deltas.iter().filter(is_loss).map(|delta| delta.path.clone()).collect()
}
