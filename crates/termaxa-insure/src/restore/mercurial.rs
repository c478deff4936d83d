//! Mercurial's `dirstate`, which says what is checked out and tracked. It also caches the times of
//! files, so a mere `hg status` rewrites it.

use crate::changes::is_small_file;
use crate::objects::Objects;
use crate::stored::Node;

/// The file starts with the ids of the working copy's two parents.
const PARENTS: usize = 40;
/// An entry has a letter for its state, a mode, a size and a time, and then its name's length.
const ENTRY_HEAD: usize = 17;

/// What a dirstate says, less its cache.
#[derive(PartialEq, Eq)]
struct Meaning {
    parents: Vec<u8>,
    /// Each name, with the letter of its state.
    entries: Vec<(Vec<u8>, u8)>,
}

/// Whether two dirstates differ only in their caches. Those in any but the default format do not.
pub(super) fn say_the_same(first: &Node, second: &Node, objects: &Objects<'_>) -> bool {
    let meaning = read(first, objects);
    meaning.is_some() && meaning == read(second, objects)
}

fn read(dirstate: &Node, objects: &Objects<'_>) -> Option<Meaning> {
    if !is_small_file(dirstate) {
        return None;
    }
    let bytes = objects.read(dirstate.content()?).ok()?;
    let (parents, mut rest) = bytes.split_at_checked(PARENTS)?;
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let (head, after_head) = rest.split_first_chunk::<ENTRY_HEAD>()?;
        let length = u32::from_be_bytes(*head.last_chunk()?);
        let (name, after_name) = after_head.split_at_checked(length as usize)?;
        entries.push((name.to_vec(), head[0]));
        rest = after_name;
    }
    entries.sort_unstable();
    Some(Meaning { parents: parents.to_vec(), entries })
}
