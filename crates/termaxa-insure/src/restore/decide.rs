//! What becomes of one path, from its history and from what is there now.

use super::compose::{History, Run};
use super::merge::Merger;
use super::{Force, Obstacle};
use crate::Omission;
use crate::stored::{Action, FileType, Node, Owner};

/// What a restore does about one path.
pub(super) enum Fate {
    /// It is right already.
    Nothing,
    Change {
        action: Action,
        wanted: Option<Node>,
        is_merged: bool,
        /// Why it goes only part of the way back, to somebody's work that a later call destroyed.
        stopped_by: Option<Obstacle>,
    },
    Left(Obstacle),
}

/// A run that cannot be reverted.
struct Stop<'a> {
    why: Obstacle,
    run: &'a Run,
    /// The path with all later runs taken out.
    reached: Node,
}

/// Decides the fates of paths.
pub(super) struct Decider<'a> {
    pub(super) force: Force,
    pub(super) merger: Merger<'a>,
}

impl Decider<'_> {
    pub(super) fn decide(&mut self, history: &History, now: Option<&Node>) -> Fate {
        let before = history.before();
        if let Some(unseen) = before.filter(|before| before.is_unseen_directory())
            && let Some(why) = unseen.omission()
            && now.is_some()
        {
            return Fate::Left(Obstacle::Unchecked(why));
        }
        if let Some(fate) = reopen_shut(history, now) {
            return fate;
        }
        let reverted = match self.force {
            Force::Always => Ok(before.cloned()),
            Force::Never | Force::OnConflict => self.revert_all(&history.runs, now),
        };
        let mut stopped_by = None;
        let wanted = match reverted {
            Ok(wanted) => wanted,
            Err(stop) if self.force == Force::OnConflict && stop.why.can_be_forced() => {
                before.cloned()
            }
            Err(stop) if self.has_destroyed_work(&stop, now) => {
                stopped_by = Some(stop.why);
                Some(stop.reached)
            }
            Err(stop) => return Fate::Left(stop.why),
        };
        let is_merged = wanted.as_ref().is_some_and(|wanted| self.merger.has_made(wanted));
        match action_between(now, wanted.as_ref()) {
            Ok(None) => stopped_by.map_or(Fate::Nothing, Fate::Left),
            Ok(Some(action)) => Fate::Change { action, wanted, is_merged, stopped_by },
            Err(why) => Fate::Left(why),
        }
    }

    fn revert_all<'r>(
        &mut self,
        runs: &'r [Run],
        now: Option<&Node>,
    ) -> Result<Option<Node>, Box<Stop<'r>>> {
        let mut state = now.cloned();
        for run in runs.iter().rev() {
            state = match state {
                // Bringing back what is missing can lose nothing.
                None => run.before.clone(),
                Some(reached) => match self.revert(run, &reached) {
                    Ok(earlier) => earlier,
                    Err(why) => return Err(Box::new(Stop { why, run, reached })),
                },
            };
        }
        Ok(state)
    }

    /// Whether the work that stands in the way is no longer on the disk, because a later call took it.
    fn has_destroyed_work(&self, stop: &Stop<'_>, now: Option<&Node>) -> bool {
        let Some(now) = now else { return true };
        let Some(after) = &stop.run.after else { return false };
        !now.same_content(&stop.reached) && !self.merger.keeps_new_lines(now, after, &stop.reached)
    }

    /// Takes one run out of `now`.
    fn revert(&mut self, run: &Run, now: &Node) -> Result<Option<Node>, Obstacle> {
        let is_as_left = run.has_left(now);
        let Some(before) = &run.before else {
            return match (run.owner, is_as_left) {
                (Owner::Unsure, _) => Err(Obstacle::Unsure),
                (_, false) => Err(Obstacle::LaterWork),
                (_, true) => keep_the_last_copy(run, now).map(|()| None),
            };
        };
        if before.same(now) {
            return Ok(Some(now.clone()));
        }
        if run.owner == Owner::Unsure {
            let is_right = before.same_content(now) && before.same_permissions(now);
            return if is_right { Ok(Some(now.clone())) } else { Err(Obstacle::Unsure) };
        }
        let changed_content = !run.after.as_ref().is_some_and(|after| after.same_content(before));
        let mut wanted = if is_as_left {
            keep_the_last_copy(run, now)?;
            before.clone()
        } else if before.same_content(now)
            || (!changed_content && before.stat.file_type == now.stat.file_type)
        {
            now.clone()
        } else if let Some(why) = before.omission() {
            return Err(obstacle_for_unsaved(why));
        } else {
            let merged =
                run.after.as_ref().and_then(|after| self.merger.revert(before, after, now));
            merged.ok_or(Obstacle::LaterWork)?
        };
        if wanted.stat.file_type == now.stat.file_type {
            let permissions = permissions_after_revert(run, before, now, changed_content)?;
            wanted.copy_permissions(permissions);
        }
        Ok(Some(wanted))
    }
}

fn keep_the_last_copy(run: &Run, now: &Node) -> Result<(), Obstacle> {
    if run.is_moved_in && !now.stat.linked { Err(Obstacle::MovedIn) } else { Ok(()) }
}

/// Whose mode, owner and attributes a path gets: the command's change to them goes, and a later one stays.
fn permissions_after_revert<'a>(
    run: &Run,
    before: &'a Node,
    now: &'a Node,
    changed_content: bool,
) -> Result<&'a Node, Obstacle> {
    let Some(after) = &run.after else { return Ok(now) };
    if after.same_permissions(now) || before.same_permissions(now) {
        Ok(before)
    } else if after.same_permissions(before) {
        Ok(now)
    } else if changed_content {
        // Systems add attributes of their own all the time, and those must not hold up the content.
        Ok(before)
    } else {
        Err(Obstacle::LaterWork)
    }
}

/// If the command only shut a path with its mode, nothing can be compared until that is undone.
fn reopen_shut(history: &History, now: Option<&Node>) -> Option<Fate> {
    let before = history.before()?;
    let is_shut = now?.omission() == Some(Omission::Unreadable);
    if !is_shut || !history.after()?.same_content(before) || before.same(now?) {
        return None;
    }
    Some(Fate::Change {
        action: Action::Retouch,
        wanted: Some(before.clone()),
        is_merged: false,
        stopped_by: None,
    })
}

fn obstacle_for_unsaved(why: Omission) -> Obstacle {
    if why == Omission::Rebuildable { Obstacle::Rebuildable } else { Obstacle::NotSaved(why) }
}

/// The least that turns `now` into `wanted`.
fn action_between(now: Option<&Node>, wanted: Option<&Node>) -> Result<Option<Action>, Obstacle> {
    if Node::same_or_both_absent(now, wanted) {
        return Ok(None);
    }
    if let (Some(now), Some(wanted)) = (now, wanted) {
        // Attributes would reach the other names of the wrong file, or leave a link broken.
        let needs_relinking =
            wanted.stat.inode != now.stat.inode && (wanted.stat.linked || now.stat.linked);
        if wanted.same_content(now) && !needs_relinking {
            let is_link = wanted.stat.file_type == FileType::Symlink;
            return Ok(if is_link { None } else { Some(Action::Retouch) });
        }
    }
    if let Some(why) = wanted.and_then(Node::omission) {
        return Err(obstacle_for_unsaved(why));
    }
    if let Some(why) = now.and_then(Node::omission) {
        return Err(Obstacle::Uninsurable(why));
    }
    Ok(Some(match (now, wanted) {
        (_, None) => Action::Remove,
        (Some(now), Some(wanted)) if now.stat.linked && wanted.stat.inode == now.stat.inode => {
            Action::Refill
        }
        (_, Some(_)) => Action::Place,
    }))
}
