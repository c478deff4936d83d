//! The directories that a restore makes only because something comes back inside them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::backup::is_missing;
use crate::changes::FileChange;
use crate::stored::{Action, Body, FileType, Node, Stat, Step, Time};

/// The usual mode of a new directory. No restore compares it before removing one.
const MODE: u32 = 0o755;

/// A change for each such directory, so that taking the restore back removes it again.
pub(super) fn made_for(steps: &[Step], project: &Path) -> Vec<FileChange> {
    let mut known: HashSet<PathBuf> = HashSet::new();
    let mut made = BTreeMap::new();
    for step in steps {
        let (Action::Place | Action::MoveFrom(_), Some(wanted)) = (&step.action, &step.wanted)
        else {
            continue;
        };
        let path = step.path.path(project);
        for above in path.ancestors().skip(1) {
            if known.contains(above) {
                break;
            }
            known.insert(above.to_owned());
            if !is_missing(above) {
                break;
            }
            made.insert(above.to_owned(), directory_for(wanted));
        }
        // Parents come first, so a directory that has a step is known before its entries.
        if wanted.is_directory() {
            known.insert(path);
        }
    }
    made.into_iter().map(|(path, node)| FileChange::new(path, None, Some(node))).collect()
}

fn directory_for(entry: &Node) -> Node {
    let stat = Stat {
        file_type: FileType::Directory,
        mode: MODE,
        owner: entry.stat.owner,
        size: 0,
        sparse: false,
        linked: false,
        inode: 0,
        modified: Time::now(),
        changed: Time::now(),
    };
    Node::bare(stat, Body::Directory(None))
}
