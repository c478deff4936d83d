//! The symlinks by which a program can leave a build folder.
//!
//! What a program does in a rebuildable folder is not worked out file by file, because none of it
//! matters. That is no longer so once the program follows links.

use std::collections::HashSet;

use super::Reader;
use crate::{Entry, Place, Word};

/// The most entries that are looked at.
const MOST_ENTRIES: usize = 25_000;

impl Reader<'_> {
    /// The links at any depth in a rebuildable folder that lead to a directory which is not
    /// rebuildable. If the folder is too large to search, an unknown word stands for the rest.
    pub(crate) fn links_out_of(&mut self, folder: &Word) -> Vec<Word> {
        let Some(top) = self.path(folder) else { return Vec::new() };
        if self.place(&top) != Place::Rebuildable || !self.looks_closely() {
            return Vec::new();
        }
        let mut links = Vec::new();
        let mut entered = HashSet::from([top]);
        let mut pending = vec![folder.clone()];
        let mut entries_seen = 0;
        while let Some(directory) = pending.pop() {
            let names = self.names_in(&directory).unwrap_or_default();
            entries_seen += names.len();
            self.spend(names.len());
            if entries_seen > MOST_ENTRIES || self.is_exhausted() {
                links.push(Word::unknown());
                break;
            }
            for name in names {
                let word = directory.join(name.text());
                let Some(real) = self.path(&word) else { continue };
                if self.entry_at(&real) != Some(Entry::Directory) || entered.contains(&real) {
                    continue;
                }
                let is_link = matches!(self.own_entry(&word), Some(Entry::Symlink(_)));
                if is_link && self.place(&real) != Place::Rebuildable {
                    links.push(word);
                } else {
                    pending.push(word);
                }
                entered.insert(real);
            }
        }
        links
    }
}
