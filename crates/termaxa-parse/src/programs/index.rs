//! Finds a program by name, through a hash table that the compiler fills.
//!
//! The gate is a new process for every command, so a table built at start would cost every call.
//! A `const fn` cannot use iterators, which is why the loops below count by hand.

use super::TABLE;
use super::table::PackedProgram;
use crate::text::listed;

/// A power of two, and at least twice the number of names, so that probes stay short.
const SLOTS: usize = 4096;

/// Where each program is in [`TABLE`]. Positions, unlike pointers, need no relocation at start.
static INDEX: [Option<u16>; SLOTS] = build();

pub(super) fn find(name: &str) -> Option<PackedProgram> {
    let first = slot_of(name.as_bytes());
    // A name whose slot was taken is in a later one, so only an empty slot ends the search.
    for slot in first..first + SLOTS {
        let program = TABLE.program_at(usize::from(INDEX[slot % SLOTS]?));
        if listed(program.names(), name) {
            return Some(program);
        }
    }
    None
}

/// The first slot to try for a name, by the FNV-1a hash.
const fn slot_of(mut name: &[u8]) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    while let [byte, rest @ ..] = name {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        name = rest;
    }
    hash as usize % SLOTS
}

const fn build() -> [Option<u16>; SLOTS] {
    let mut index = [None; SLOTS];
    let mut at = 0;
    while at < TABLE.rows.len() {
        let program = TABLE.program_at(at);
        insert(&mut index, program.names().as_bytes(), at as u16);
        at = program.end();
    }
    index
}

/// Puts `at` in a free slot for each of the names, which have spaces between them.
const fn insert(index: &mut [Option<u16>; SLOTS], mut names: &[u8], at: u16) {
    while !names.is_empty() {
        let mut len = 0;
        while len < names.len() && !names[len].is_ascii_whitespace() {
            len += 1;
        }
        let (name, rest) = names.split_at(len);
        let mut slot = slot_of(name);
        while index[slot].is_some() {
            slot = (slot + 1) % SLOTS;
        }
        index[slot] = Some(at);
        names = rest.trim_ascii_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::known_programs;

    #[test]
    fn every_name_is_found_and_the_table_has_room() {
        let names = known_programs();
        assert!(names.len() <= SLOTS / 2);
        for name in names {
            assert!(find(name).is_some(), "{name}");
        }
        assert!(find("").is_none() && find("no-such-program").is_none());
    }

    #[test]
    fn no_name_is_listed_twice() {
        let names = known_programs();
        let twice: Vec<_> = names.windows(2).filter(|pair| pair[0] == pair[1]).collect();
        assert!(twice.is_empty(), "{twice:?}");
    }
}
