//! The files as earlier steps leave them.
//!
//! A path with holes is kept under its spelling, so that `d=$(mktemp -d)` and `out-$$` are
//! recognised when a later step names them again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Reader;
use crate::model::word::{escape, is_hole};
use crate::{Content, Entry, limits};

/// What earlier steps did. Deletes are not kept: a step may fail, and what it spares can still be lost.
#[derive(Default)]
pub(super) struct Overlay {
    made: BTreeMap<PathBuf, Made>,
    /// Paths whose content has gone to another name in the project, and that nothing has refilled.
    vacated: BTreeSet<PathBuf>,
    worktrees: Vec<PathBuf>,
    /// Whether anything was moved or copied. Until then, no path needs tracing to its origin.
    has_mirrors: bool,
    /// How many names `mktemp` has given out.
    pub(super) fresh_names: usize,
}

#[derive(Clone)]
pub(super) struct Made {
    pub(super) shape: Shape,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Shape {
    File(Option<Rc<str>>),
    Directory,
    Symlink(PathBuf),
    /// A copy of what the world has at another path.
    Mirror(PathBuf),
}

impl Overlay {
    pub(super) fn insert(&mut self, path: &Path, made: Made) {
        self.vacated.remove(path);
        self.made.insert(path.to_owned(), made);
    }

    /// Puts at `to` what is at `from`.
    pub(super) fn mirror(&mut self, from: &Path, to: &Path, content: Content) {
        let shape = self.made.get(from).map(|made| made.shape.clone());
        let shape = shape.unwrap_or_else(|| Shape::Mirror(self.origin(from)));
        // Copying a tree into itself, again and again, would otherwise double the overlay each time.
        let room = limits::EXPANSION.saturating_sub(self.made.len());
        let below = self.under(from).take(room).filter_map(|(path, made)| {
            let made = Made { shape: made.shape.clone(), content };
            Some((to.join(path.strip_prefix(from).ok()?), made))
        });
        let below: Vec<_> = below.collect();
        self.made.extend(below);
        self.has_mirrors = true;
        self.insert(to, Made { shape, content });
    }

    pub(super) fn vacate(&mut self, path: &Path) {
        self.vacated.insert(path.to_owned());
    }

    pub(super) fn is_vacated(&self, path: &Path) -> bool {
        self.vacated.contains(path)
    }

    pub(super) fn add_worktree(&mut self, root: PathBuf) {
        self.worktrees.push(root);
    }

    pub(super) fn worktree(&self, path: &Path) -> Option<PathBuf> {
        self.worktrees.iter().find(|root| path.starts_with(root)).cloned()
    }

    /// The nearest thing made at or above `path`.
    fn nearest<'a>(&'a self, path: &'a Path) -> Option<(&'a Path, &'a Made)> {
        if self.made.is_empty() {
            return None;
        }
        path.ancestors().find_map(|top| Some((top, self.made.get(top)?)))
    }

    /// Where the world has what is now at `path`.
    fn origin(&self, path: &Path) -> PathBuf {
        match self.has_mirrors.then(|| self.nearest(path)).flatten() {
            Some((top, Made { shape: Shape::Mirror(from), .. })) => {
                from.iter().chain(path.iter().skip(top.iter().count())).collect()
            }
            _ => path.to_owned(),
        }
    }

    fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Made)> {
        self.made.range(top.to_owned()..).take_while(move |(path, _)| path.starts_with(top))
    }

    /// The most precious thing that earlier steps put at or under `top`, or around it.
    pub(super) fn content(&self, top: &Path) -> Option<Content> {
        let around = self.nearest(top).map(|(_, made)| made);
        // A name that is decided at run time may be this one.
        let parent =
            top.parent().filter(|_| around.is_some_and(|made| made.content == Content::Created));
        let unnamed = parent.into_iter().flat_map(|parent| self.unnamed_in(parent));
        let made = self.under(top).map(|(_, made)| made).chain(around).chain(unnamed);
        made.map(|made| made.content).max()
    }

    /// What earlier steps put at exactly `path`.
    pub(super) fn content_of(&self, path: &Path) -> Content {
        self.made.get(path).map_or(Content::Missing, |made| made.content)
    }

    /// Holes sort after every other character, so these are a directory's last entries.
    fn unnamed_in<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a Made> {
        let from_holes = self.made.range(directory.join(crate::model::word::HOLE.to_string())..);
        from_holes.take_while(move |(path, _)| path.starts_with(directory)).map(|(_, made)| made)
    }
}

impl Reader<'_> {
    /// What is at an absolute path by now.
    pub(crate) fn entry_at(&self, path: &Path) -> Option<Entry> {
        match self.overlay.made.get(path).map(|made| &made.shape) {
            Some(Shape::File(_)) => Some(Entry::File { len: 1 }),
            Some(Shape::Directory) => Some(Entry::Directory),
            Some(Shape::Symlink(to)) => Some(Entry::Symlink(to.clone())),
            Some(Shape::Mirror(from)) => self.world.entry(from).or(Some(Entry::File { len: 1 })),
            None if self.overlay.made.is_empty() => self.world.entry(path),
            None => self
                .world
                .entry(&self.overlay.origin(path))
                .or_else(|| self.overlay.under(path).next().map(|_| Entry::Directory)),
        }
    }

    /// Whether a directory seems to exist only because a step writes a file in it, which may fail.
    pub(crate) fn is_implied(&self, path: &Path) -> bool {
        self.world.entry(&self.overlay.origin(path)).is_none()
            && self.overlay.under(path).all(|(_, made)| matches!(made.shape, Shape::File(_)))
    }

    /// The names in a directory by now, sorted.
    pub(crate) fn list_at(&self, directory: &Path) -> Option<Vec<OsString>> {
        let made = self.overlay.under(directory).filter_map(|(path, _)| {
            path.strip_prefix(directory).ok()?.iter().next().map(OsString::from)
        });
        let (unnamed, made): (Vec<_>, Vec<_>) =
            made.partition(|name| name.to_str().is_some_and(|name| name.contains(is_hole)));
        let origin = self.overlay.origin(directory);
        let is_new = || {
            unnamed.is_empty()
                && self.world.entry(&origin).is_none()
                && self.entry_at(directory) == Some(Entry::Directory)
        };
        let mut names = self.world.list(&origin).or_else(|| is_new().then(Vec::new))?;
        names.extend(made);
        names.sort();
        names.dedup();
        Some(names)
    }

    pub(super) fn text_at(&self, path: &Path) -> Option<Rc<str>> {
        match self.overlay.made.get(path).map(|made| &made.shape) {
            Some(Shape::File(text)) => text.clone(),
            _ => {
                let bytes = self.world.read(&self.overlay.origin(path), limits::SCRIPT_BYTES)?;
                Some(escape(&bytes).into())
            }
        }
    }

    /// What would be lost with a path by now.
    pub(crate) fn content_at(&self, path: &Path) -> Content {
        let before = self.world.entry(path).map(|_| self.world.content(path));
        before.max(self.overlay.content(path)).unwrap_or(Content::Missing)
    }

    /// Whether a path may be more than a fixture in git, or a throwaway that the agent made.
    pub(super) fn is_only_copy(&self, path: &Path) -> bool {
        !matches!(self.content_at(path), Content::Committed | Content::Created)
    }
}
