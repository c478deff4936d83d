//! A three-way comparison of each path: before the command, after it, and now.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Obstacle, Selection, Skipped};
use crate::changes::Intents;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{FileType, Node, Reach, StoredPath};
use crate::sys;
use crate::tree::{Delta, Request, Scan};
use crate::{Omission, Store, repository_of};

pub(crate) struct Terms<'a> {
    pub(crate) selection: &'a Selection,
    /// Set if the deltas may hold more than the command did. Only these are then surely its doing.
    pub(crate) unsure: Option<&'a Intents>,
}

/// One change to one entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) spot: StoredPath,
    pub(super) how: How,
    pub(super) wanted: Option<Node>,
    /// What is there now. Anything else found there later is not overwritten.
    pub(super) found: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum How {
    Remove,
    /// Move a staged entry into place, or make a directory.
    Place,
    /// Write into the file that is there, because it has other names.
    Refill,
    Retouch,
}

/// Tells real directories from links to them.
#[derive(Default)]
pub(super) struct Ancestry(HashSet<PathBuf>);

impl Ancestry {
    /// The topmost directory above `path` that is not there as one, and whether something else is.
    pub(super) fn first_gap<'a>(&mut self, path: &'a Path) -> Option<(&'a Path, bool)> {
        let unknown = path.ancestors().skip(1).take_while(|above| !self.0.contains(*above));
        for above in unknown.collect::<Vec<_>>().into_iter().rev() {
            match sys::stat(above) {
                Ok(stat) if stat.is_directory() => self.0.insert(above.to_owned()),
                Ok(_) => return Some((above, true)),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                    return Some((above, false));
                }
                // Behind a shut directory. It is checked again once that is open.
                Err(_) => return None,
            };
        }
        None
    }
}

pub(super) fn steps(
    store: &Store,
    objects: &Objects<'_>,
    mut deltas: Vec<Delta>,
    terms: &Terms<'_>,
) -> Result<(Vec<Step>, Vec<Skipped>)> {
    deltas.retain(|delta| terms.selects(delta));
    let mut ancestry = Ancestry::default();
    let gaps: Vec<_> = deltas.iter().map(|delta| ancestry.first_gap(&delta.path)).collect();
    let reachable = deltas.iter().zip(&gaps).filter(|(_, gap)| gap.is_none());
    let mut present = look(store, objects, reachable.map(|(delta, _)| delta))?.into_iter();

    let (mut planned, mut skipped) = (HashMap::new(), Vec::new());
    for (delta, gap) in deltas.iter().zip(&gaps) {
        let found = if gap.is_none() { present.next().flatten() } else { None };
        let blocker = gap.filter(|(_, is_occupied)| *is_occupied).map(|(path, _)| path);
        let gives_way = |path| planned.get(path).is_some_and(|step: &Step| step.how == How::Place);
        match decide(delta, found.as_ref(), terms) {
            Ok(None) => {}
            Ok(Some(_)) if blocker.is_some_and(|path| !gives_way(path)) => {
                skipped.push(Skipped { path: delta.path.clone(), why: Obstacle::Blocked });
            }
            Ok(Some((how, wanted))) => {
                let spot = StoredPath::new(&delta.path, &store.project);
                planned.insert(delta.path.as_path(), Step { spot, how, wanted, found });
            }
            Err(why) => skipped.push(Skipped { path: delta.path.clone(), why }),
        }
    }
    keep_repositories_whole(&mut planned, &mut skipped);
    // A directory goes only if all that is in it does.
    for Delta { path, .. } in deltas.iter().rev() {
        let Some(step) = planned.get(path.as_path()).filter(|step| step.removes_directory()) else {
            continue;
        };
        let goes = |entry: std::io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| planned.contains_key(entry.path().as_path()))
        };
        if !fs::read_dir(path).is_ok_and(|mut entries| entries.all(goes)) {
            let why = Obstacle::LaterWork;
            skipped.extend(step.wanted.is_some().then(|| Skipped { path: path.clone(), why }));
            planned.remove(path.as_path());
        }
    }
    let steps = deltas.iter().filter_map(|delta| planned.remove(delta.path.as_path())).collect();
    Ok((steps, skipped))
}

/// Half of one repository and half of another is neither. So later work anywhere in a `.git` keeps all
/// of it, and one that stays keeps its objects, which later commits may need.
fn keep_repositories_whole(planned: &mut HashMap<&Path, Step>, skipped: &mut Vec<Skipped>) {
    let mut in_use = BTreeMap::new();
    for Skipped { path, why } in skipped.iter() {
        // Even `git status` rewrites the index.
        if matches!(why, Obstacle::LaterWork | Obstacle::Unattributed) && !path.ends_with("index") {
            in_use.extend(repository_of(path).map(|folder| (folder.to_owned(), *why)));
        }
    }
    let is_in_use = |path: &Path| repository_of(path).is_some_and(|it| in_use.contains_key(it));
    let removed =
        planned.iter().filter(|(path, it)| it.how == How::Remove && path.ends_with(".git"));
    let removed: HashSet<_> = removed.map(|(path, _)| *path).collect();
    planned.retain(|path, step| {
        let may_be_needed =
            |folder: &Path| !removed.contains(folder) && path.starts_with(folder.join("objects"));
        let stays = step.how == How::Remove && repository_of(path).is_some_and(may_be_needed);
        !stays && !is_in_use(path)
    });
    skipped.retain(|it| !is_in_use(&it.path));
    skipped.extend(in_use.into_iter().map(|(path, why)| Skipped { path, why }));
}

/// Saves each entry as it is now, which is also the data of the backup that undoes the restore.
fn look<'a>(
    store: &Store,
    objects: &Objects<'_>,
    deltas: impl Iterator<Item = &'a Delta>,
) -> Result<Vec<Option<Node>>> {
    // No stat cache is trusted here: this is the only copy of what will be overwritten.
    let request = |delta: &Delta| Request {
        path: delta.path.clone(),
        reach: Reach::Entry,
        previous: None,
        same_rules: false,
    };
    let (requests, writer) = (deltas.map(request).collect::<Vec<_>>(), objects.writer()?);
    let roots = Scan::pooled(&requests, || Scan::new(store, &writer, None).run(&requests))?;
    writer.commit()?;
    Ok(roots.into_iter().map(|root| root.node).collect())
}

type Decision = Result<Option<(How, Option<Node>)>, Obstacle>;

fn decide(delta: &Delta, now: Option<&Node>, terms: &Terms<'_>) -> Decision {
    let (wanted, left) = (delta.old.as_ref(), delta.new.as_ref());
    let Some(now) = now else {
        // Bringing back what is missing can lose nothing.
        return match wanted.map(|wanted| (wanted, wanted.omission())) {
            None => Ok(None),
            Some((_, Some(why))) => Err(Obstacle::NotSaved(why)),
            Some((wanted, None)) => Ok(Some((How::Place, Some(wanted.clone())))),
        };
    };
    if wanted.is_some_and(|wanted| wanted.same(now)) {
        return Ok(None);
    }
    if terms.unsure.is_some_and(|intents| wanted.is_none() || !intents.covers(&delta.path)) {
        return Err(Obstacle::Unattributed);
    }
    if let Some(wanted) = wanted
        && let Some(decision) = retouch(wanted, left, now, terms.selection.force)
    {
        return decision;
    }
    if let Some(why) = wanted.and_then(Node::omission) {
        return Err(Obstacle::NotSaved(why));
    }
    if let Some(why) = now.omission() {
        return Err(Obstacle::Uninsurable(why));
    }
    if !terms.selection.force && !left.is_some_and(|left| left.same_content(now)) {
        return Err(Obstacle::LaterWork);
    }
    let how = match wanted {
        None => How::Remove,
        Some(wanted) if now.stat.linked && wanted.stat.inode == now.stat.inode => How::Refill,
        Some(_) => How::Place,
    };
    Ok(Some((how, wanted.cloned())))
}

/// The decision, if the content can stay: it is right already, or the command did not change it.
fn retouch(wanted: &Node, left: Option<&Node>, now: &Node, force: bool) -> Option<Decision> {
    if wanted.stat.inode != now.stat.inode && (wanted.stat.linked || now.stat.linked) {
        // It would reach the other names of the wrong file, or leave a link broken.
        return None;
    }
    let only_attributes = left.is_some_and(|left| left.same_content(wanted));
    let is_shut = now.omission() == Some(Omission::Unreadable) && only_attributes;
    if is_shut || wanted.same_content(now) {
        let is_later = left.is_none_or(|left| !left.same_permissions(now));
        return Some(if wanted.stat.file_type == FileType::Symlink && !is_shut {
            Ok(None)
        } else if is_later && !force && !is_shut && !wanted.same_permissions(now) {
            if left.is_none() { Ok(None) } else { Err(Obstacle::LaterWork) }
        } else {
            Ok(Some((How::Retouch, Some(wanted.clone()))))
        });
    }
    if force || !only_attributes || now.stat.file_type != wanted.stat.file_type {
        return None;
    }
    // The content is later work, and keeps its time. Only the permissions go back.
    let is_as_left = left.is_some_and(|left| left.same_permissions(now));
    Some(Ok((is_as_left && !wanted.same_permissions(now)).then(|| {
        let mut node = Node { xattrs: wanted.xattrs.clone(), ..now.clone() };
        (node.stat.mode, node.stat.owner) = (wanted.stat.mode, wanted.stat.owner);
        (How::Retouch, Some(node))
    })))
}

impl Terms<'_> {
    /// A selected path also needs the directories above it back.
    fn selects(&self, delta: &Delta) -> bool {
        let was_directory = delta.old.as_ref().is_some_and(Node::is_directory)
            && !delta.new.as_ref().is_some_and(Node::is_directory);
        let matches = |path: &PathBuf| {
            delta.path.starts_with(path) || (was_directory && path.starts_with(&delta.path))
        };
        self.selection.paths.is_empty() || self.selection.paths.iter().any(matches)
    }
}

impl Step {
    pub(super) fn removes_directory(&self) -> bool {
        self.how != How::Retouch && self.found.as_ref().is_some_and(Node::is_directory)
    }

    /// What is staged for it: a directory is made where it goes.
    pub(super) fn staged_node(&self) -> Option<&Node> {
        let is_written = matches!(self.how, How::Place | How::Refill);
        self.wanted.as_ref().filter(|wanted| is_written && !wanted.is_directory())
    }
}
