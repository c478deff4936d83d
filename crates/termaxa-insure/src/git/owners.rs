//! Tells the user's own work in git from the agent's, among a backup's changes.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use termaxa_preview::repo::Repository;

use super::state;
use super::subject::not_in;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::git::{Change, GitChanges, Subject, Value};
use crate::stored::{Part, Time};
use crate::{Backup, Store, part};

/// The seconds in which a command waited for a yes. A reflog has no finer times.
struct Wait(Range<i64>);

impl Store {
    /// Notes that a turn's calls are known to have made its changes to the project's repository.
    pub(crate) fn own_git_changes(&self, turn: &mut Backup, objects: &Objects<'_>) -> Result<()> {
        for part in &mut turn.parts {
            if let Part::Git(git) = part
                && git.location(&self.project, objects)? == self.project
            {
                git.targeted = true;
            }
        }
        Ok(())
    }

    /// Drops all of a settled backup's changes to repositories. Returns the files that they removed
    /// from an index.
    pub(crate) fn disown_git_changes(
        &self,
        backup: &mut Backup,
        objects: &Objects<'_>,
    ) -> Result<HashSet<PathBuf>> {
        let mut removed = HashSet::new();
        self.revise_git_changes(backup, objects, |repository, changes| {
            for (subject, change) in std::mem::take(changes) {
                if let Subject::Index(path) = subject
                    && change.to == Value::Slots(Vec::new())
                {
                    removed.insert(repository.absolute(&path));
                }
            }
        })?;
        Ok(removed)
    }

    /// Drops the commits, checkouts and stashes from before a settled backup's command had started.
    /// Returns a line for each change to its parts that is left.
    pub(crate) fn disown_git_changes_until(
        &self,
        started: Time,
        backup: &mut Backup,
        objects: &Objects<'_>,
    ) -> Result<Vec<String>> {
        let wait = Wait(Time::from(backup.time()).0..started.0);
        self.revise_git_changes(backup, objects, |repository, changes| {
            wait.take_out_of(changes, repository);
        })
    }

    /// What a command was known to do stays its own. Returns the lines, as they are afterwards.
    fn revise_git_changes(
        &self,
        backup: &mut Backup,
        objects: &Objects<'_>,
        mut revise: impl FnMut(&Repository, &mut GitChanges),
    ) -> Result<Vec<String>> {
        let writer = objects.writer()?;
        for part in &mut backup.parts {
            let Part::Git(git) = part else { continue };
            let mut record = git.record(objects)?;
            if !git.is_targeted()
                && let Some(repository) = git.open(&record, &self.project, objects)?
                && let Some(changes) = &mut record.changes
            {
                revise(&repository, changes);
                git.set_record(&record, &writer)?;
            }
        }
        backup.stored += writer.commit()?;
        let lines = part::changes(&backup.parts, &self.project, objects)?;
        if let Some(outcome) = &mut backup.outcome {
            outcome.other = lines.len() as u64;
        }
        Ok(lines)
    }
}

impl Wait {
    /// Makes each change start from where the wait left its subject.
    fn take_out_of(&self, changes: &mut GitChanges, repository: &Repository) {
        let log_of = |name: &str| read_reflog(&repository.common_dir().join("logs").join(name));
        let head_log = read_reflog(&repository.git_dir().join("logs/HEAD"));
        let checked_out = self.last_move(&head_log);
        let commit_before = match changes.get(&Subject::Head) {
            Some(Change { from: Value::Head(head), .. }) => head.commit.clone(),
            _ => None,
        };
        for (subject, Change { from, to }) in changes.iter_mut() {
            match (subject, from, &*to) {
                (Subject::Ref(name), Value::Target(tip), _) => {
                    *tip = self.last_move(&log_of(name)).or(tip.take());
                }
                (_, Value::Head(head), Value::Head(after)) => {
                    if head_log.last().is_some_and(|(_, time)| self.0.contains(time)) {
                        head.clone_from(after);
                    } else if let Some(branch) = &head.branch {
                        head.commit = self.last_move(&log_of(branch)).or(head.commit.take());
                    }
                }
                (_, Value::Stashes(stashes), Value::Stashes(after)) => {
                    let mut added = not_in(after, stashes);
                    added.retain(|stash| {
                        seconds_in(&stash.date).is_some_and(|it| self.0.contains(&it))
                    });
                    stashes.splice(..0, added);
                }
                (Subject::Index(path), Value::Slots(slots), _) => {
                    let committed = |commit: &Option<String>| {
                        repository.committed_at(commit.as_ref()?, path).ok().map(state::slots)
                    };
                    if let Some(then) = committed(&checked_out)
                        && committed(&commit_before).is_some_and(|before| before != then)
                    {
                        *slots = then;
                    }
                }
                _ => {}
            }
        }
        changes.retain(|_, change| !change.from.agrees_with(&change.to));
    }

    /// Where the wait left a ref, if it moved then.
    fn last_move(&self, log: &[(String, i64)]) -> Option<String> {
        log.iter().rfind(|(_, time)| self.0.contains(time)).map(|(commit, _)| commit.clone())
    }
}

/// Whether a commit or a checkout was made in the work tree at `top` after `time`, and no restore has
/// taken that back.
pub(crate) fn has_head_moved_since(top: &Path, time: Time) -> bool {
    let Some(repository) = Repository::open(top) else { return false };
    let log = repository.git_dir().join("logs/HEAD");
    let is_in_a_later_second = read_reflog(&log).last().is_some_and(|(_, at)| *at > time.0);
    // A restore and `git gc` write the log as a new file, and that is no move.
    let was_added_to = fs::metadata(&log).is_ok_and(|file| {
        file.created().is_ok_and(|born| Time::from(born) <= time)
            && file.modified().is_ok_and(|written| Time::from(written) > time)
    });
    (is_in_a_later_second || was_added_to)
        && fs::read(&log).is_ok_and(|lines| !lines.ends_with(b"\ttermaxa\n"))
}

/// Each commit that a ref was set to, and when, oldest first.
fn read_reflog(file: &Path) -> Vec<(String, i64)> {
    let bytes = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().filter_map(parse_reflog_line).collect()
}

/// A line is `OLD NEW NAME <EMAIL> SECONDS ZONE`, and then a tab and a message.
fn parse_reflog_line(line: &str) -> Option<(String, i64)> {
    let fields = line.split('\t').next()?;
    let (_, date) = fields.rsplit_once("> ")?;
    Some((fields.split(' ').nth(1)?.to_owned(), seconds_in(date)?))
}

fn seconds_in(date: &str) -> Option<i64> {
    date.split(' ').next()?.parse().ok()
}
