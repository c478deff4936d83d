//! Which paths a restore concerns: those that were chosen, and those that must go with them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::Store;
use crate::backup::unhurried_budget;
use crate::database::sqlite;
use crate::error::Result;
use crate::objects::Objects;
use crate::restore::compose::{History, Run};
use crate::restore::moves::{self, Move};
use crate::restore::select::is_under_any;
use crate::restore::units::{Unit, UnitKind};
use crate::restore::{Force, Request};
use crate::stored::{Node, Owner, Reach, Root, Snapshot, StoredPath};

/// Applies what the user's choice says about owners, and returns the paths of the changes that stay
/// because they are somebody else's. Naming a path settles a doubt, and forcing it too takes it from anybody.
pub(super) fn settle_owners(request: &mut Request) -> Vec<PathBuf> {
    let names_paths = !request.paths.is_empty();
    let is_forced = request.force != Force::Never;
    let mut outside = Vec::new();
    for source in &mut request.sources {
        source.changes.retain_mut(|change| {
            let is_named = is_under_any(&change.path, &request.paths);
            match change.owner {
                Owner::Unsure if is_named => change.owner = Owner::Call,
                Owner::Outside if is_named && is_forced => change.owner = Owner::Call,
                Owner::Outside if is_named || !names_paths => outside.push(change.path.clone()),
                _ => {}
            }
            change.owner != Owner::Outside
        });
    }
    outside.sort_unstable();
    outside.dedup();
    outside
}

/// The names that the files at the chosen paths had before the commands renamed them.
pub(super) fn earlier_names(request: &Request) -> HashSet<PathBuf> {
    if request.paths.is_empty() {
        return HashSet::new();
    }
    let mut earlier = HashSet::new();
    for Move { from, to } in moves::by_each_command(&request.sources).into_iter().rev() {
        if is_under_any(&to, &request.paths) || earlier.contains(&to) {
            earlier.insert(from);
        }
    }
    earlier
}

/// Keeps the `chosen` paths, the rest of their units, the places that they were moved from, and the
/// directories that came or went with all of those.
pub(super) fn keep_selected(
    histories: &mut BTreeMap<PathBuf, History>,
    chosen: &[PathBuf],
    earlier_names: HashSet<PathBuf>,
    units: &[Unit],
    moves: &[Move],
) {
    if chosen.is_empty() {
        return;
    }
    let mut kept = earlier_names;
    kept.extend(histories.keys().filter(|path| is_under_any(path, chosen)).cloned());
    for Move { from, to } in moves {
        let has_no_copy =
            histories[from].before().is_some_and(|before| before.omission().is_some());
        if kept.contains(to) {
            kept.insert(from.clone());
        } else if kept.contains(from) && has_no_copy {
            kept.insert(to.clone());
        }
    }
    for unit in units {
        let members = unit.members(histories);
        if chosen.iter().any(|path| unit.contains(path))
            || members.iter().any(|it| kept.contains(it))
        {
            kept.extend(members);
        }
    }
    let above: HashSet<&Path> = kept.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    histories.retain(|path, history| {
        let was_a_directory = history.before().is_some_and(Node::is_directory)
            && !history.after().is_some_and(Node::is_directory);
        let is_a_new_directory = history.before().is_none()
            && history.after().is_some_and(|it| it.is_directory() && it.omission().is_none())
            && history.runs.iter().all(|run| run.owner == Owner::Call);
        let came_or_went = was_a_directory || is_a_new_directory;
        kept.contains(path) || (came_or_went && above.contains(path.as_path()))
    });
}

/// Adds the members of a unit that the commands did not change and that differ now. Each shows up as
/// later work, which keeps the unit as it is or, when forced, is reverted with it.
pub(super) fn add_unchanged_members(
    unit: &Unit,
    histories: &mut BTreeMap<PathBuf, History>,
    store: &Store,
    objects: &Objects<'_>,
) -> Result<()> {
    let snapshots = unit.members(histories).into_iter().map(|member| histories[&member].snapshot);
    let Some(oldest) = snapshots.min_by_key(|(id, _)| *id) else { return Ok(()) };
    if !unit.needs_every_member() {
        return Ok(());
    }
    let snapshot: Snapshot = objects.value(oldest.1)?;
    let tops = match unit.kind {
        UnitKind::Sqlite => sqlite::files_of(&unit.top).to_vec(),
        _ => vec![unit.top.clone()],
    };
    let mut roots = Vec::new();
    for top in tops {
        let node = match snapshot.find(&top, &store.project, objects)? {
            Some(node) => node,
            // A log is saved with its database if there is one, so there was none.
            None if unit.kind == UnitKind::Sqlite && top != unit.top => None,
            None => continue,
        };
        if node.as_ref().is_none_or(|node| !node.is_directory() || node.listing().is_some()) {
            roots.push(Root {
                spot: StoredPath::new(&top, &store.project),
                reach: Reach::Tree,
                node,
            });
        }
    }
    let (differences, _) = store.compare_with_disk(&roots, objects, &unhurried_budget())?;
    for difference in differences {
        let state = difference.before;
        let run = Run::new(state.clone(), state, Owner::Call);
        histories.entry(difference.path).or_insert(History { runs: vec![run], snapshot: oldest });
    }
    Ok(())
}
