//! The difference between two snapshots of the same paths. Equal subtrees are never opened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Body, Node, Omission, Root};

/// One entry that differs. A directory's entries have deltas of their own.
#[derive(Clone, Debug)]
pub(crate) struct Delta {
    pub(crate) path: PathBuf,
    pub(crate) old: Option<Node>,
    pub(crate) new: Option<Node>,
}

/// What differs between `before` and `after`, which have the same roots. Parents come first.
pub(crate) fn deltas(
    before: &[Root],
    after: &[Root],
    project: &Path,
    objects: &Objects<'_>,
) -> Result<Vec<Delta>> {
    let mut found = Vec::new();
    for (old, new) in before.iter().zip(after) {
        compare(old.spot.path(project), old.node.as_ref(), new.node.as_ref(), objects, &mut found)?;
    }
    Ok(in_order(found))
}

/// One delta for each path. Where one root leaves out what another saves, the latter speaks.
pub(crate) fn in_order(mut found: Vec<Delta>) -> Vec<Delta> {
    let is_omitted = |delta: &Delta| delta.old.as_ref().is_some_and(|old| old.omission().is_some());
    found.sort_by(|a, b| a.path.cmp(&b.path).then(is_omitted(a).cmp(&is_omitted(b))));
    found.dedup_by(|later, first| later.path == first.path);
    found
}

fn compare(
    path: PathBuf,
    old: Option<&Node>,
    new: Option<&Node>,
    objects: &Objects<'_>,
    found: &mut Vec<Delta>,
) -> Result<()> {
    use Omission::{OwnState, Rebuildable, Repository, Special};

    let (was, is) = (old.and_then(Node::omission), new.and_then(Node::omission));
    let is_noise = match (was, is) {
        (Some(Rebuildable | OwnState), _) | (_, Some(Rebuildable | OwnState | Repository)) => true,
        (Some(Special), None) => new.is_none(),
        (_, Some(Special)) => old.is_none() || was == is,
        _ => false,
    };
    if is_noise || old == new {
        return Ok(());
    }
    if !old.zip(new).is_some_and(|(old, new)| old.same(new)) {
        let (old, new) = (old.map(Node::shallow), new.map(Node::shallow));
        found.push(Delta { path: path.clone(), old, new });
    }
    if let Some((old, new)) =
        old.zip(new).filter(|(old, new)| old.is_directory() && new.is_directory())
    {
        match old.listing().zip(new.listing()) {
            Some((ours, theirs)) if ours.entries != theirs.entries => {}
            // A change of mode has shut the directory, and may have reached anything in it.
            None if is == Some(Omission::Unreadable) && !old.same(new) => {
                return old.walk(&path, objects, &mut |path, node| {
                    let shut = Node::bare(node.stat, Body::Omitted(Omission::Unreadable));
                    let saved = node.omission().is_none();
                    let (path, old) = (path.to_owned(), Some(node.shallow()));
                    found.extend(saved.then_some(Delta { path, old, new: Some(shut) }));
                    true
                });
            }
            _ => return Ok(()),
        }
    }
    let mut pairs = BTreeMap::<_, [Option<Node>; 2]>::new();
    for (side, node) in [old, new].into_iter().enumerate() {
        for (name, child) in node.map(|node| node.entries(objects)).transpose()?.unwrap_or_default()
        {
            pairs.entry(name).or_default()[side] = Some(child);
        }
    }
    pairs.into_iter().try_for_each(|(name, [old, new])| {
        compare(path.join(name), old.as_ref(), new.as_ref(), objects, found)
    })
}
