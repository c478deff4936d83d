//! The ripcord: a point in a session to which everything can be put back at once.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use termaxa_preview::{Budget, GitLoss, Impact, shown_remote};

use crate::backup::{is_missing, unhurried_budget};
use crate::changes::one_for_each_path;
use crate::disk::{self, Lock};
use crate::error::{Result, if_sound};
use crate::history::repository_of;
use crate::objects::Objects;
use crate::part;
use crate::restore::Source;
use crate::stored::Part;
use crate::stored::{Reach, Snapshot, format};
use crate::{Backup, BackupId, Changes, Occasion, Origin, Restore, Selection, Span, Store, Turn};

const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);
/// A point lists this many things that it cannot undo, and counts the rest.
const LISTED: usize = 100;

/// How long a point lasts. None lasts more than 24 hours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Lifetime {
    /// Until its session ends.
    Session,
    /// The full 24 hours.
    Day,
}

/// A session's ripcord point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// The session.
    pub session: String,
    /// What set it.
    pub reason: String,
    /// When it was set.
    pub set: SystemTime,
    /// How long it lasts.
    pub lifetime: Lifetime,
    /// The checkpoint that it returns to. There is none until the session changes something.
    pub checkpoint: Option<BackupId>,
    /// What has happened since that a pull cannot undo, such as pushes and API calls.
    pub irreversible: Vec<String>,
    /// How many more such things there were.
    pub unlisted: u64,
}

impl Point {
    /// When it expires, unless its session's end comes first.
    pub fn expires(&self) -> SystemTime {
        self.set + LONGEST
    }

    fn new(session: &str, reason: String, set: SystemTime, lifetime: Lifetime) -> Self {
        let session = session.to_owned();
        Self {
            session,
            reason,
            set,
            lifetime,
            checkpoint: None,
            irreversible: Vec::new(),
            unlisted: 0,
        }
    }

    fn note(&mut self, what: String) {
        if self.irreversible.contains(&what) {
            return;
        }
        if self.irreversible.len() < LISTED {
            self.irreversible.push(what);
        } else {
            self.unlisted += 1;
        }
    }
}

impl Store {
    /// Sets the session's point, unless it has one, and says whether it did. This takes no snapshot:
    /// the next [`Store::insure`] of the session does.
    pub fn set_ripcord(&self, session: &str, reason: &str, lifetime: Lifetime) -> Result<bool> {
        if self.ripcord(session)?.is_some() {
            return Ok(false);
        }
        let _alone = self.point_lock(session, disk::patiently())?;
        if self.ripcord(session)?.is_some() {
            return Ok(false);
        }
        self.save_point(&Point::new(session, reason.to_owned(), SystemTime::now(), lifetime))?;
        Ok(true)
    }

    /// Notes something that no restore can take back, such as a push, for the session's turn and point.
    /// `asked` is the call's key, if it waits for a yes and so may never run.
    pub fn note_irreversible(&self, session: &str, what: &str, asked: Option<&str>) -> Result<()> {
        self.run_log(session).note_irreversible(what, asked)?;
        self.note_beyond_a_pull(session, what)
    }

    /// Notes something that a pull of the session's ripcord leaves, such as a change on a database server.
    pub fn note_beyond_a_pull(&self, session: &str, what: &str) -> Result<()> {
        self.edit_point(session, disk::patiently(), |point| {
            point.note(what.to_owned());
            Ok(())
        })
    }

    /// Expires the session's point, if it lasts only as long as the session.
    pub fn end_session(&self, session: &str) -> Result<()> {
        match self.ripcord(session)? {
            Some(point) if point.lifetime == Lifetime::Session => self.expire(&point),
            _ => Ok(()),
        }
    }

    /// The session's point, if it has one that has not expired.
    pub fn ripcord(&self, session: &str) -> Result<Option<Point>> {
        let point = if_sound(format::load_json::<Point>(&self.point_file(session)))?.flatten();
        Ok(point.filter(|point| SystemTime::now() < point.expires()))
    }

    /// All points that have not expired, oldest first.
    pub fn ripcords(&self) -> Result<Vec<Point>> {
        let mut points = self.all_points()?;
        points.retain(|point| SystemTime::now() < point.expires());
        points.sort_by_key(|point| point.set);
        Ok(points)
    }

    /// The points that can be pulled in the work tree around `folder`, oldest first. A session that has
    /// changed something in the last 24 hours and crossed no tripwire has one at its start.
    pub fn points(&self, folder: Option<&Path>) -> Result<Vec<Point>> {
        let here = self.turns(folder)?;
        let everywhere = self.turns(None)?;
        let mut points = self.ripcords()?;
        points.retain(|point| {
            let is_its = |turn: &Turn| turn.session.as_ref() == Some(&point.session);
            here.iter().any(is_its) || !everywhere.iter().any(is_its)
        });
        let has_acted = |turn: &&Turn| {
            turn.has_changes()
                || turn.calls().next().is_some()
                || turn.irreversible().next().is_some()
        };
        for turn in here.iter().filter(has_acted) {
            let Some(session) = &turn.session else { continue };
            let is_recent = turn.last_active() + LONGEST > SystemTime::now();
            if is_recent && points.iter().all(|point| point.session != *session) {
                points.extend(self.start_of(session, &everywhere)?);
            }
        }
        points.sort_by_key(|point| point.set);
        Ok(points)
    }

    /// The point at a session's oldest checkpoint of the last 24 hours.
    fn start_of(&self, session: &str, turns: &[Turn]) -> Result<Option<Point>> {
        let turns: Vec<&Turn> =
            turns.iter().filter(|turn| turn.session.as_deref() == Some(session)).collect();
        let can_serve = |turn: &&Turn| {
            turn.began + LONGEST > SystemTime::now() && turn.backups[0].origin.is_a_turn()
        };
        let Some(position) = turns.iter().position(can_serve) else { return Ok(None) };
        let first = &turns[position].backups[0];
        let evicted = self.evicted_from(&Span::Session(session.to_owned()))?;
        let reason = if position == 0 && evicted.iter().all(|id| *id > first.id) {
            "the session's start"
        } else {
            "the session's oldest checkpoint of the last 24 hours, which is not its start"
        };
        let mut point = Point::new(session, reason.to_owned(), first.time(), Lifetime::Day);
        point.checkpoint = Some(first.id);
        for what in turns[position..].iter().flat_map(|turn| turn.irreversible()) {
            point.note(what.clone());
        }
        let objects = self.objects(disk::patiently())?;
        for turn in &turns[position..] {
            for call in turn.calls().filter(|call| !turn.undone.contains(&call.id)) {
                for change in self.databases_beyond_a_pull(call, &objects)? {
                    point.note(format!(
                        "a call {change} (only `termaxa rollback {}` takes that back)",
                        call.id
                    ));
                }
            }
        }
        Ok(Some(point))
    }

    /// What a call did to databases that are not files of the project, a line each.
    fn databases_beyond_a_pull(&self, call: &Backup, objects: &Objects<'_>) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for database in call.parts.iter().filter_map(Part::as_database) {
            let file = if_sound(database.file(&self.project, objects))?.flatten();
            if file.is_none_or(|file| !file.starts_with(&self.project)) {
                lines.extend(if_sound(database.change(objects))?.flatten());
            }
        }
        Ok(lines)
    }

    /// What has changed since a point, other than in the folders `left_out`.
    pub fn changes_since(&self, point: &Point, left_out: &[PathBuf]) -> Result<Changes> {
        let objects = self.objects(disk::patiently())?;
        let mut changes = Changes::default();
        if let Some(source) = self.since(point, left_out, &objects)? {
            let other = part::changes(&source.parts, &self.project, &objects)?;
            changes = Changes::new(&source.changes, other, self);
        }
        changes.against_present = true;
        Ok(changes)
    }

    /// Plans to revert everything since a point, whoever did it, other than in the folders `left_out`.
    pub fn plan_pull(&self, point: &Point, left_out: &[PathBuf]) -> Result<Restore<'_>> {
        let objects = self.objects(disk::patiently())?;
        let sources = Vec::from_iter(self.since(point, left_out, &objects)?);
        let mut reverted = Vec::new();
        for backup in self.backups_since(point)? {
            if self.databases_beyond_a_pull(&backup, &objects)?.is_empty() {
                reverted.push(backup.id);
            }
        }
        let forced = Selection { force: true, ..Selection::default() };
        let mut request =
            forced.request(Origin::RipcordPull, "termaxa ripcord pull".to_owned(), sources);
        request.pushes_back = false;
        let mut restore = Restore::plan(self, objects, request)?;
        restore.set_reverted(reverted);
        Ok(restore)
    }

    /// Takes the point's snapshot if this is the first change since it was set.
    pub(crate) fn before_change(
        &self,
        session: Option<&str>,
        irreversible: Vec<String>,
        budget: &Budget,
    ) -> Result<()> {
        let Some(session) = session else { return Ok(()) };
        self.edit_point(session, budget.deadline, |point| {
            for what in irreversible {
                point.note(what);
            }
            if point.checkpoint.is_none() {
                let occasion =
                    Occasion { session: Some(session), ..Occasion::new("ripcord point") };
                let backup = self.checkpoint(
                    Origin::RipcordPoint,
                    &Impact::default(),
                    &occasion,
                    budget,
                    &|_| {},
                )?;
                point.checkpoint = backup.map(|backup| backup.id);
            }
            Ok(())
        })
    }

    pub(crate) fn expire_old_points(&self) -> Result<()> {
        let points = self.all_points()?;
        for point in points.iter().filter(|point| SystemTime::now() >= point.expires()) {
            self.expire(point)?;
        }
        Ok(())
    }

    /// The backups that a point needs: its own, and those of its session's later commands.
    pub(crate) fn backups_since(&self, point: &Point) -> Result<Vec<Backup>> {
        let Some(first) = point.checkpoint else { return Ok(Vec::new()) };
        let mut ids = self.ids()?;
        ids.retain(|id| *id >= first);
        let mut backups = self.load_all(ids)?;
        backups.retain(|backup| backup.session.as_ref() == Some(&point.session));
        Ok(backups)
    }

    /// Compares each path with the oldest snapshot since the point that has it.
    fn since(
        &self,
        point: &Point,
        left_out: &[PathBuf],
        objects: &Objects<'_>,
    ) -> Result<Option<Source>> {
        let Some(first) = point.checkpoint else { return Ok(None) };
        let checkpoint = self.find(&first.to_string())?;
        let mut parts = Vec::new();
        let mut changes = Vec::new();
        let mut covered = Vec::<(PathBuf, Reach)>::new();
        let backups = self.backups_since(point)?;
        let checkouts = self.checkouts_used_by(&backups, objects)?;
        // Another worktree of the project may be another agent's, and a pull leaves it alone.
        let is_elsewhere = |path: &Path| {
            if left_out.iter().any(|folder| path.starts_with(folder)) {
                return true;
            }
            let is_in_project = path.starts_with(&self.project);
            is_in_project && !checkouts.is_empty() && !checkouts.contains(self.checkout_of(path))
        };
        for backup in backups {
            for git in backup.parts.iter().filter_map(Part::as_git) {
                if is_elsewhere(&git.location(&self.project, objects)?) {
                    continue;
                }
                let mut known = parts.iter().filter_map(Part::as_git);
                if known.all(|known| known.work_tree() != git.work_tree()) {
                    parts.push(Part::Git(git.reopened(objects)?));
                }
            }
            let is_covered = |path: &PathBuf, reach: Reach| {
                covered.iter().any(|(top, known)| match known {
                    Reach::Entry => top == path && reach == Reach::Entry,
                    _ => path.starts_with(top),
                })
            };
            let mut roots = objects.value::<Snapshot>(backup.before)?.roots;
            roots.retain(|root| {
                let path = root.spot.path(&self.project);
                // Only a deleted repository is put back as files. A living one has its refs reset.
                let is_lost_repository = path.ends_with(".git") && is_missing(&path);
                !is_covered(&path, root.reach) || is_lost_repository
            });
            let (mut found, _) = self.compare_with_disk(&roots, objects, &unhurried_budget())?;
            found.retain(|change| {
                !is_covered(&change.path, Reach::Entry) || repository_of(&change.path).is_some()
            });
            changes.append(&mut found);
            covered.extend(roots.iter().map(|root| (root.spot.path(&self.project), root.reach)));
        }
        changes.retain(|change| !is_elsewhere(&change.path));
        let changes = one_for_each_path(changes);
        Ok(Some(Source {
            parts,
            is_against_present: true,
            ..Source::of_files(&checkpoint, changes)
        }))
    }

    fn edit_point(
        &self,
        session: &str,
        deadline: std::time::Instant,
        edit: impl FnOnce(&mut Point) -> Result<()>,
    ) -> Result<()> {
        if self.ripcord(session)?.is_none() {
            return Ok(());
        }
        let _alone = self.point_lock(session, deadline)?;
        let Some(before) = self.ripcord(session)? else { return Ok(()) };
        let mut point = before.clone();
        edit(&mut point)?;
        if point == before { Ok(()) } else { self.save_point(&point) }
    }

    fn expire(&self, point: &Point) -> Result<()> {
        disk::remove(&self.point_file(&point.session))?;
        disk::remove(&self.point_file(&point.session).with_extension("lock"))?;
        point.checkpoint.map_or(Ok(()), |id| self.discard(id))
    }

    fn all_points(&self) -> Result<Vec<Point>> {
        let folder = self.folder.join("ripcords");
        let mut points = Vec::new();
        for name in disk::names(&folder)?.iter().filter(|name| name.ends_with(".json")) {
            points.extend(if_sound(format::load_json(&folder.join(name)))?.flatten());
        }
        Ok(points)
    }

    fn save_point(&self, point: &Point) -> Result<()> {
        format::save_json(&self.point_file(&point.session), point)
    }

    fn point_lock(&self, session: &str, deadline: std::time::Instant) -> Result<Lock> {
        Lock::exclusive(&self.point_file(session).with_extension("lock"), deadline)
    }

    fn point_file(&self, session: &str) -> PathBuf {
        self.folder.join("ripcords").join(disk::name_for(session) + ".json")
    }
}

/// What a pull could not undo of `impact`.
pub(crate) fn irreversible(impact: &Impact) -> Vec<String> {
    let mut lines = Vec::new();
    for item in &impact.uninsured {
        lines.push(format!("{} {} {}", item.action, item.service, item.name).trim().to_owned());
    }
    for git in &impact.git {
        if let GitLoss::Remote { remote, .. } = &git.loss {
            lines.push(format!("push to {}", shown_remote(remote)));
        }
    }
    lines
}
