//! The files as earlier steps leave them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Reader;
use crate::{Content, Entry};

/// What earlier steps did. Deletes are not kept: a step may fail, and what it spares can still be lost.
#[derive(Default)]
pub(super) struct Overlay(BTreeMap<PathBuf, Made>);

pub(super) enum Made {
    File { text: Option<Rc<str>>, content: Content },
    Directory { content: Content },
    Symlink(PathBuf),
}

impl Overlay {
    pub(super) fn insert(&mut self, path: &Path, made: Made) {
        self.0.insert(path.to_owned(), made);
    }

    pub(super) fn get(&self, path: &Path) -> Option<&Made> {
        self.0.get(path)
    }

    fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Made)> {
        self.0.range(top.to_owned()..).take_while(move |(path, _)| path.starts_with(top))
    }

    /// The most precious thing that earlier steps put at or under `top`.
    pub(super) fn content(&self, top: &Path) -> Option<Content> {
        let contents = self.under(top).map(|(_, made)| match made {
            Made::File { content, .. } | Made::Directory { content } => *content,
            Made::Symlink(_) => Content::Created,
        });
        contents.max_by_key(|content| *content as u8)
    }
}

impl Reader<'_> {
    /// What is at an absolute path by now.
    pub(crate) fn entry_at(&self, path: &Path) -> Option<Entry> {
        match self.overlay.get(path) {
            Some(Made::File { .. }) => Some(Entry::File { len: 1 }),
            Some(Made::Directory { .. }) => Some(Entry::Directory),
            Some(Made::Symlink(to)) => Some(Entry::Symlink(to.clone())),
            None => self
                .world
                .entry(path)
                .or_else(|| self.overlay.under(path).next().map(|_| Entry::Directory)),
        }
    }

    /// The names in a directory by now, sorted.
    pub(crate) fn list_at(&self, directory: &Path) -> Option<Vec<OsString>> {
        let made = self.overlay.under(directory);
        let made = made.filter_map(|(path, _)| {
            path.strip_prefix(directory).ok()?.iter().next().map(OsString::from)
        });
        let is_new = || self.world.entry(directory).is_none() && self.entry_at(directory).is_some();
        let mut names = self.world.list(directory).or_else(|| is_new().then(Vec::new))?;
        names.extend(made);
        names.sort();
        names.dedup();
        Some(names)
    }

    pub(super) fn content_at(&self, path: &Path) -> Content {
        let before = self.world.entry(path).map(|_| self.world.content(path));
        let contents = before.into_iter().chain(self.overlay.content(path));
        contents.max_by_key(|content| *content as u8).unwrap_or(Content::Missing)
    }
}
