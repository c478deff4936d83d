//! Backups of the first release, which kept their objects by refs under `refs/termaxa/backup/`.
//!
//! A mirror push publishes such refs, so their objects are moved into the store at the first chance.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use termaxa_preview::repo::{PINS, Repository};

use super::packs::{self, Losses};
use super::{unhurried, update_refs};
use crate::disk::{self, Durability};
use crate::error::Result;
use crate::stored::Part;
use crate::stored::StoredPath;
use crate::stored::git::{
    Change, Foreseen, GitChanges, GitFormat, GitPart, GitRecord, GitState, GitStep, Head, HeadFate,
    PinnedBackup, Refs, Rest, Subject, Value,
};
use crate::{BackupId, Store};

/// The file that says that a store has been through the move.
const MOVED: &str = "pins-moved";
/// A hook gives this long to the move, and leaves the rest to the next hook.
const HOOK_SHARE: Duration = Duration::from_secs(2);

impl Store {
    /// Moves the pins, unless that has been done. Then it costs one `stat`.
    pub(crate) fn move_pins_once(&self, deadline: Instant) {
        let marker = self.folder.join(MOVED);
        // A supervisor must not run git in the agent's repository.
        if self.remote.is_some() || marker.exists() || !self.folder.exists() {
            return;
        }
        let pause = deadline.min(Instant::now() + HOOK_SHARE);
        // A pin that cannot be moved stays where it is, and `backups --prune` tries it again.
        if self.move_pins_until(pause, deadline).is_ok_and(|is_done| is_done) {
            _ = disk::replace(&marker, b"", Durability::Cached);
        }
    }

    /// Moves whatever pins are left, however long it takes.
    pub fn move_pins(&self) -> Result<()> {
        if self.remote.is_none() {
            self.move_pins_until(unhurried(), unhurried())?;
        }
        Ok(())
    }

    /// Says whether it has tried every backup. It starts on none after `pause`.
    fn move_pins_until(&self, pause: Instant, deadline: Instant) -> Result<bool> {
        let _alone = disk::Lock::exclusive(&self.folder.join("pins.lock"), pause)?;
        for id in self.ids()? {
            if Instant::now() > pause {
                return Ok(false);
            }
            match self.move_pins_of(id, deadline) {
                Ok(()) | Err(crate::Error::Git(_) | crate::Error::Damaged(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// The refs go last, so a crash at any point loses nothing.
    fn move_pins_of(&self, id: BackupId, deadline: Instant) -> Result<()> {
        let Some(mut backup) = self.load_if_sound(id)? else { return Ok(()) };
        if !backup
            .parts
            .iter()
            .any(|part| matches!(part, Part::Git(it) if it.format == GitFormat::Pinned))
        {
            return Ok(());
        }
        let objects = self.objects(deadline)?;
        let writer = objects.writer()?;
        let mut moved = Vec::new();
        for part in &mut backup.parts {
            let Part::Git(part) = part else { continue };
            let Some(repository) = Repository::open(&part.location(&self.project, &objects)?)
            else {
                continue;
            };
            let pins = of(&repository, id)?;
            if pins.is_empty() {
                continue;
            }
            let mut losses = Losses { tips: pins.values().cloned().collect(), ..Losses::default() };
            losses.keep_refs(&repository.refs()?);
            if let Some(pack) = losses.pack(&repository, deadline)? {
                part.packs.push(packs::store(pack, &writer)?);
            }
            moved.push((repository, pins));
        }
        if moved.is_empty() {
            return Ok(());
        }
        backup.stored += writer.commit()?;
        backup.notes.retain(|note| !note.contains(PINS));
        self.save(&backup, &objects)?;
        for (repository, pins) in moved {
            delete(&repository, &pins)?;
        }
        Ok(())
    }
}

/// A backup's pins: `ID` for its stash-shaped commit, and `ID.OBJECT` for any other object.
pub(super) fn of(repository: &Repository, id: BackupId) -> Result<Refs> {
    let mut pins = repository.refs_under(PINS)?;
    let own = format!("{PINS}{id}");
    pins.retain(|name, _| name.split('.').next() == Some(&own));
    Ok(pins)
}

pub(super) fn delete(repository: &Repository, pins: &Refs) -> Result<()> {
    let commands: String = pins.keys().map(|name| format!("delete {name}\n")).collect();
    Ok(update_refs(&repository.git(unhurried()), &commands)?)
}

impl PinnedBackup {
    pub(super) fn into_record(self, part: &GitPart, work_tree: StoredPath) -> GitRecord {
        let Self {
            head, refs, upstreams, stashes, staged, operation, remotes, stash, changes, ..
        } = self;
        let mut foreseen = Foreseen { remotes, stash, ..Foreseen::default() };
        // It did not say what the command was known to lose, only that there was something.
        if part.targeted && changes.is_none() {
            foreseen.head = HeadFate::Moves;
            foreseen.refs = refs.keys().cloned().collect();
        }
        let changes = changes.map(|steps| with_head(steps, &head));
        let rest = Rest::Upstreams(upstreams);
        let before = GitState { head, refs, stashes, staged, operation, rest };
        GitRecord { work_tree: Some(work_tree), before, foreseen, saved: BTreeSet::new(), changes }
    }
}

/// It noted no change to `HEAD` where only the branch under it moved.
fn with_head(steps: Vec<GitStep>, before: &Head) -> GitChanges {
    let mut changes: GitChanges = steps.into_iter().filter_map(GitStep::into_change).collect();
    let branch = before.branch.clone().map(Subject::Ref);
    if let Some(moved) = branch.and_then(|branch| changes.get(&branch)) {
        let after = Head { commit: moved.to.target().map(str::to_owned), ..before.clone() };
        let change = Change { from: Value::Head(before.clone()), to: Value::Head(after) };
        changes.entry(Subject::Head).or_insert(change);
    }
    changes
}

impl GitStep {
    /// The subject that it sets, and how, whichever release wrote it.
    pub(super) fn into_change(self) -> Option<(Subject, Change<Value>)> {
        Some(match self {
            Self::Set(subject, change) => (subject, change),
            Self::Pack(_) => return None,
            Self::Head(change) => (Subject::Head, change.map(Value::Head)),
            Self::Ref { name, change } => (Subject::Ref(name), change.map(Value::Target)),
            Self::Upstream { key, change } => {
                let subject = Subject::Setting { file: "config".to_owned(), key };
                (subject, change.map(|value| Value::Settings(Vec::from_iter(value))))
            }
            Self::Stashes(change) => (Subject::Stashes, change.map(Value::Stashes)),
            Self::Index { path, change } => (Subject::Index(path), change.map(Value::Slots)),
            Self::Operation(change) => (Subject::Operation, change.map(Value::Operation)),
            Self::Remote { remote, name, change } => {
                (Subject::Remote { remote, name }, change.map(Value::Target))
            }
        })
    }
}

impl<T> Change<T> {
    fn map(self, convert: fn(T) -> Value) -> Change<Value> {
        Change { from: convert(self.from), to: convert(self.to) }
    }
}
