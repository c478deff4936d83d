//! The timeline as a list: turns with their calls, restores, and named checkpoints.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::net::is_on_disk;
use super::worktree::NewWorkTrees;
use crate::error::{Result, if_sound};
use crate::objects::Objects;
use crate::restore::Undone;
use crate::stored::Owner;
use crate::{Backup, BackupId, Changes, Origin, Selection, Store, disk};

/// One line of the timeline.
#[derive(Clone, Debug)]
pub enum Entry {
    /// An agent's work for one prompt.
    Turn(Box<Turn>),
    /// An undo or any other restore, as the backup that takes it back.
    Restore(Box<Backup>),
    /// A checkpoint that the user named.
    Checkpoint(Box<Backup>),
}

/// All that one prompt caused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// The id of its first backup.
    pub id: BackupId,
    /// When its first call was made.
    pub began: SystemTime,
    /// Its session. A command that a person ran through the gate has none.
    pub session: Option<String>,
    /// The agent's name.
    pub agent: Option<String>,
    /// The prompt's first words, if the agent reported them.
    pub prompt: Option<String>,
    /// Whether the agent gave no sign of turns, so that this is its whole session.
    pub is_whole_session: bool,
    /// The backups of its calls and of its own checkpoints, oldest first.
    pub backups: Vec<Backup>,
    /// Those of them that have been taken back.
    pub undone: HashSet<BackupId>,
    /// Those that an undo has been through, and of which a conflict kept something.
    pub left_in_part: BTreeSet<BackupId>,
    /// For those that have been taken back at some paths, those paths.
    pub(super) settled_paths: BTreeMap<BackupId, Vec<PathBuf>>,
}

/// A file whose content an agent or a forced restore destroyed, and that now exists only in a backup.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OnlyCopy {
    /// Its absolute path.
    pub path: PathBuf,
    /// The backup that holds it.
    pub backup: BackupId,
    /// Whether it was deleted, as opposed to written over.
    pub is_deleted: bool,
}

/// What tells one turn's backups from another's.
#[derive(PartialEq, Eq, Hash)]
enum TurnKey {
    Turn(BackupId),
    /// Version 1 knew no turns.
    Session(String),
}

impl OnlyCopy {
    /// What became of it, in a word.
    pub fn fate(&self) -> &'static str {
        if self.is_deleted { "deleted" } else { "replaced" }
    }
}

impl Entry {
    /// When it began.
    pub fn time(&self) -> SystemTime {
        match self {
            Self::Turn(turn) => turn.began,
            Self::Restore(backup) | Self::Checkpoint(backup) => backup.time(),
        }
    }
}

impl Turn {
    /// The backups of its calls that changed something, or may have.
    pub fn calls(&self) -> impl Iterator<Item = &Backup> {
        self.backups
            .iter()
            .filter(|backup| backup.origin == Origin::Command && !backup.changed_nothing())
    }

    /// Its own checkpoints that found changes which no call's backup explains.
    pub fn unexplained(&self) -> impl Iterator<Item = &Backup> {
        self.backups.iter().filter(|backup| backup.origin.is_a_turn() && has_changes(backup))
    }

    /// What it did that no restore can take back, such as pushes.
    pub fn irreversible(&self) -> impl Iterator<Item = &String> {
        self.backups
            .iter()
            .filter(|backup| backup.origin.is_a_turn())
            .flat_map(|backup| &backup.notes)
    }

    /// Whether `other`, a turn in another project, was for the same prompt.
    pub fn is_same_prompt(&self, other: &Self) -> bool {
        self.session == other.session
            && self.keys().any(|key| other.keys().any(|theirs| theirs == key))
    }

    /// When it last did something.
    pub fn last_active(&self) -> SystemTime {
        self.backups.last().map_or(self.began, Backup::time)
    }

    /// Whether it is known to have changed something.
    pub fn has_changes(&self) -> bool {
        self.backups.iter().any(has_changes)
    }

    /// Whether some call of it may have changed something, and no undo has been through that call.
    pub fn awaits_an_undo(&self) -> bool {
        self.backups.iter().any(|backup| {
            let is_done =
                self.undone.contains(&backup.id) || self.left_in_part.contains(&backup.id);
            !is_done && !backup.changed_nothing()
        })
    }

    /// Whether all that it changed has been taken back.
    pub fn is_undone(&self) -> bool {
        let mut changing = self.backups.iter().filter(|backup| has_changes(backup));
        !self.undone.is_empty() && changing.all(|backup| self.undone.contains(&backup.id))
    }

    fn keys(&self) -> impl Iterator<Item = &String> {
        self.backups.iter().flat_map(|backup| &backup.turn_key)
    }

    fn new(first: &Backup) -> Self {
        Self {
            id: first.turn.unwrap_or(first.id),
            began: first.time(),
            session: first.session.clone(),
            agent: None,
            prompt: None,
            is_whole_session: first.turn.is_none() && first.session.is_some(),
            backups: Vec::new(),
            undone: HashSet::new(),
            left_in_part: BTreeSet::new(),
            settled_paths: BTreeMap::new(),
        }
    }

    fn add(&mut self, backup: Backup, undone: &Undone) {
        if backup.origin.is_a_turn() {
            self.is_whole_session = backup.origin == Origin::Session;
            if !backup.command.is_empty() {
                self.prompt = Some(backup.command.clone());
            }
        }
        if self.agent.is_none() {
            self.agent.clone_from(&backup.agent);
        }
        if undone.is_left_in_part(backup.id) {
            self.left_in_part.insert(backup.id);
        } else if undone.covers(backup.id, &[]) {
            self.undone.insert(backup.id);
        }
        let settled = undone.settled_paths(backup.id);
        if !settled.is_empty() {
            self.settled_paths.insert(backup.id, settled.to_vec());
        }
        self.backups.push(backup);
    }
}

fn has_changes(backup: &Backup) -> bool {
    backup.outcome.is_some_and(|outcome| !outcome.is_empty())
}

impl Store {
    /// All that has happened in the work tree around `folder`, oldest first.
    pub fn timeline(&self, folder: Option<&Path>) -> Result<Vec<Entry>> {
        if !self.manifests().exists() {
            return Ok(Vec::new());
        }
        self.entries(self.list()?, folder, &self.objects(disk::patiently())?)
    }

    /// The backup of the newest command that is known to have changed something in `selection`, and
    /// has not been taken back.
    pub fn last_command(&self, selection: &Selection) -> Result<Option<Backup>> {
        let vicinity = self.vicinity(selection.folder.as_deref());
        let mut undone = Undone::default();
        for id in self.ids()?.into_iter().rev() {
            let Some(backup) = self.load_if_sound(id)? else { continue };
            undone.note(&backup);
            if backup.origin != Origin::Command || !has_changes(&backup) {
                continue;
            }
            let objects = self.objects(disk::patiently())?;
            if undone.covers(id, &[]) || !self.is_in(&vicinity, &backup, &objects)? {
                continue;
            }
            let changes = self.file_changes(&backup, &objects)?;
            let mut paths: Vec<_> = changes.into_iter().map(|change| change.path).collect();
            paths.retain(|path| {
                selection.paths.is_empty() || selection.paths.iter().any(|it| path.starts_with(it))
            });
            let has_other_changes =
                selection.paths.is_empty() && backup.outcome.is_some_and(|it| it.other > 0);
            if has_other_changes || (!paths.is_empty() && !undone.covers(id, &paths)) {
                return Ok(Some(backup));
            }
        }
        Ok(None)
    }

    fn entries(
        &self,
        backups: Vec<Backup>,
        folder: Option<&Path>,
        objects: &Objects<'_>,
    ) -> Result<Vec<Entry>> {
        let undone = Undone::among(&backups);
        let vicinity = self.vicinity(folder);
        let mut entries = Vec::<Entry>::new();
        let mut positions = HashMap::<TurnKey, usize>::new();
        let mut prompts = HashMap::new();
        let mut new_work_trees = NewWorkTrees::default();
        for backup in backups {
            if backup.origin.is_a_turn() && !backup.command.is_empty() {
                prompts.insert(backup.turn.unwrap_or(backup.id), backup.command.clone());
            }
            if !self.is_in(&vicinity, &backup, objects)? {
                let turn = positions.get(&turn_key(&backup)).map(|position| &entries[*position]);
                let Some(Entry::Turn(turn)) = turn else { continue };
                if !new_work_trees.hold(&backup, turn, self, objects)? {
                    continue;
                }
            }
            match backup.origin {
                Origin::Baseline | Origin::RipcordPoint => {}
                Origin::Named => entries.push(Entry::Checkpoint(Box::new(backup))),
                Origin::Command | Origin::Turn | Origin::Session => {
                    let position = *positions.entry(turn_key(&backup)).or_insert(entries.len());
                    if position == entries.len() {
                        entries.push(Entry::Turn(Box::new(Turn::new(&backup))));
                    }
                    if let Entry::Turn(turn) = &mut entries[position] {
                        turn.add(backup, &undone);
                    }
                }
                _ if backup.changed_nothing() => {}
                _ => entries.push(Entry::Restore(Box::new(backup))),
            }
        }
        // A turn that began in another work tree has its prompt with the checkpoint there.
        for entry in &mut entries {
            if let Entry::Turn(turn) = entry
                && turn.prompt.is_none()
            {
                turn.prompt = prompts.remove(&turn.id);
            }
        }
        Ok(entries)
    }

    /// What each of `backups` that has ended changed at or below `path`. Those with nothing there are left out.
    pub fn changes_at(
        &self,
        path: &Path,
        backups: &[&Backup],
    ) -> Result<HashMap<BackupId, Changes>> {
        let objects = self.objects(disk::patiently())?;
        let mut found = HashMap::new();
        for backup in backups.iter().filter(|backup| has_changes(backup)) {
            let mut changes = if_sound(self.file_changes(backup, &objects))?.unwrap_or_default();
            changes
                .retain(|change| change.owner != Owner::Outside && change.path.starts_with(path));
            if !changes.is_empty() {
                found.insert(backup.id, Changes::new(&changes, Vec::new(), self));
            }
        }
        Ok(found)
    }

    /// Every path that a call or a turn in the work tree around `folder` is known to have changed.
    pub fn changed_paths(&self, folder: Option<&Path>) -> Result<BTreeSet<PathBuf>> {
        let turns = self.turns(folder)?;
        let mut paths = BTreeSet::new();
        if turns.is_empty() {
            return Ok(paths);
        }
        let objects = self.objects(disk::patiently())?;
        for backup in turns.iter().flat_map(|turn| &turn.backups).filter(|it| has_changes(it)) {
            let mut changes = if_sound(self.file_changes(backup, &objects))?.unwrap_or_default();
            changes.retain(|change| change.owner != Owner::Outside);
            paths.extend(changes.into_iter().map(|change| change.path));
        }
        Ok(paths)
    }

    /// The only copies that these turns destroyed and that are not back, newest first.
    pub fn only_copies(&self, turns: &[&Turn]) -> Result<Vec<OnlyCopy>> {
        let mut standing = Vec::new();
        for turn in turns {
            standing.extend(turn.backups.iter().filter(|backup| !turn.undone.contains(&backup.id)));
        }
        self.only_copies_in(standing)
    }

    /// The work that these restores were forced over and that is not back, newest first.
    pub fn overwritten_by(&self, restores: &[Backup]) -> Result<Vec<OnlyCopy>> {
        let undone = Undone::among(restores);
        self.only_copies_in(restores.iter().filter(|it| !undone.covers(it.id, &[])).collect())
    }

    /// `backups` come oldest first.
    fn only_copies_in(&self, mut backups: Vec<&Backup>) -> Result<Vec<OnlyCopy>> {
        backups.retain(|backup| backup.outcome.is_some_and(|outcome| outcome.wiped > 0));
        let mut copies = Vec::new();
        if backups.is_empty() {
            return Ok(copies);
        }
        let objects = self.objects(disk::patiently())?;
        let mut seen = HashSet::new();
        for backup in backups.into_iter().rev() {
            for change in if_sound(self.file_changes(backup, &objects))?.unwrap_or_default() {
                if !change.is_only_copy || change.owner == Owner::Outside {
                    continue;
                }
                let Some(before) = change.before else { continue };
                let is_back = is_on_disk(&change.path, Some(&before), &objects);
                if !is_back && seen.insert(change.path.clone()) {
                    copies.push(OnlyCopy {
                        path: change.path,
                        backup: backup.id,
                        is_deleted: change.after.is_none(),
                    });
                }
            }
        }
        Ok(copies)
    }
}

fn turn_key(backup: &Backup) -> TurnKey {
    match (backup.turn, &backup.session) {
        (Some(turn), _) => TurnKey::Turn(turn),
        (None, Some(session)) if !backup.origin.is_a_turn() => TurnKey::Session(session.clone()),
        (None, _) => TurnKey::Turn(backup.id),
    }
}
