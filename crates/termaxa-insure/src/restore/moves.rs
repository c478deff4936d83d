//! Which of the changes are two ends of one move. Undoing one end alone could remove the last copy.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::compose::{History, Source};

/// Something that left one path and arrived at another.
pub(super) struct Move {
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
}

/// A rename keeps a file's inode, and a move to another disk keeps its content.
pub(super) fn find(histories: &BTreeMap<PathBuf, History>) -> Vec<Move> {
    let mut by_inode = HashMap::new();
    let mut by_content = HashMap::new();
    for (path, history) in histories {
        let Some(before) = history.before() else { continue };
        match history.after() {
            Some(after) if after.stat.inode == before.stat.inode => continue,
            None if before.stat.size > 0 => {
                by_content.extend(before.content().map(|content| (content, path)))
            }
            _ => {}
        }
        by_inode.insert(before.stat.inode, path);
    }

    let mut moves = Vec::new();
    for (path, history) in histories {
        let Some(after) = history.after() else { continue };
        if history.before().is_some_and(|before| before.stat.inode == after.stat.inode) {
            continue;
        }
        let by_its_content = after.content().and_then(|content| by_content.get(&content));
        if let Some(from) = by_inode.get(&after.stat.inode).or(by_its_content) {
            moves.push(Move { from: (*from).clone(), to: path.clone() });
        }
    }
    moves
}

/// The renames that single commands made, oldest first. They show where a file came from even if it
/// has been saved anew since, and so has another inode.
pub(super) fn by_each_command(sources: &[Source]) -> Vec<Move> {
    let mut moves = Vec::new();
    for source in sources {
        let mut departed = HashMap::new();
        for change in &source.changes {
            if let (Some(before), None) = (&change.before, &change.after) {
                departed.insert(before.stat.inode, &change.path);
            }
        }
        for change in &source.changes {
            if let Some(from) = change.after.as_ref().and_then(|it| departed.get(&it.stat.inode)) {
                moves.push(Move { from: (*from).clone(), to: change.path.clone() });
            }
        }
    }
    moves
}
