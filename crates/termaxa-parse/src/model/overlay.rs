//! The files as the earlier steps of a command leave them.
//!
//! In `mv notes.md /tmp/x && rm /tmp/x`, the delete loses real work although the [`World`] has
//! nothing at that path. So what steps make is laid over the world, and later steps look through it.
//! Deletes are not kept: a step may fail, and what it spares can still be lost.
//!
//! A path with holes is kept under its spelling, so that `d=$(mktemp -d)` and `out-$$` are
//! recognised when a later step names them again.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::limits;
use super::target::Content;
use super::word::{HOLE, escape, is_hole};
use super::world::{Entry, Layout, World};

/// A file that a step makes. Its length is not known, so it is only taken not to be empty.
const SOME_FILE: Entry = Entry::File { len: 1 };

pub(crate) struct Overlay<'w> {
    world: &'w dyn World,
    made: BTreeMap<PathBuf, Made>,
    /// Paths whose content has gone to another name in the project, and that nothing has refilled.
    vacated: BTreeSet<PathBuf>,
    worktrees: Vec<PathBuf>,
    /// Whether anything was moved or copied. Until then, no path needs tracing to its origin.
    has_mirrors: bool,
    /// The files whose text was asked for. Their secrets may turn up in the plan.
    files_read: RefCell<BTreeMap<PathBuf, Rc<str>>>,
}

/// Something that a step has put at a path.
#[derive(Clone)]
struct Made {
    shape: Shape,
    content: Content,
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// A file, with its text if that is known.
    File(Option<Rc<str>>),
    Directory,
    Symlink(PathBuf),
    /// A copy of what the world has at another path.
    Mirror(PathBuf),
}

/// What steps do.
impl<'w> Overlay<'w> {
    pub(crate) fn new(world: &'w dyn World) -> Self {
        Self {
            world,
            made: BTreeMap::new(),
            vacated: BTreeSet::new(),
            worktrees: Vec::new(),
            has_mirrors: false,
            files_read: RefCell::default(),
        }
    }

    /// Puts something at `path`. The step may fail, so the path stays as precious as it was.
    pub(crate) fn insert(&mut self, path: &Path, shape: Shape, content: Content) {
        let content = content.max(self.made_exactly_at(path));
        self.vacated.remove(path);
        self.made.insert(path.to_owned(), Made { shape, content });
    }

    /// Puts at `to` what is at `from`.
    pub(crate) fn mirror(&mut self, from: &Path, to: &Path, content: Content) {
        let content = content.max(self.made_exactly_at(to));
        let shape = match self.shape_at(from) {
            Some(shape) => shape.clone(),
            None => Shape::Mirror(self.origin(from)),
        };
        // Copying a tree into itself, again and again, would otherwise double the overlay each time.
        let room = limits::EXPANSION.saturating_sub(self.made.len());
        let mut copies = Vec::new();
        for (path, made) in self.under(from).take(room) {
            if let Ok(relative) = path.strip_prefix(from) {
                copies.push((to.join(relative), Made { shape: made.shape.clone(), content }));
            }
        }
        self.made.extend(copies);
        self.has_mirrors = true;
        self.insert(to, shape, content);
    }

    /// Notes that the file at `path` is safe under another name, so writing there loses nothing.
    pub(crate) fn vacate(&mut self, path: &Path) {
        self.vacated.insert(path.to_owned());
    }

    pub(crate) fn add_worktree(&mut self, root: PathBuf) {
        self.worktrees.push(root);
    }
}

/// What later steps find. Every path is absolute.
impl<'w> Overlay<'w> {
    /// The files as they were before the first step.
    pub(crate) fn world(&self) -> &'w dyn World {
        self.world
    }

    pub(crate) fn layout(&self) -> &'w Layout {
        self.world.layout()
    }

    pub(crate) fn entry(&self, path: &Path) -> Option<Entry> {
        if self.made.is_empty() {
            return self.world.entry(path);
        }
        match self.shape_at(path) {
            Some(Shape::File(_)) => Some(SOME_FILE),
            Some(Shape::Directory) => Some(Entry::Directory),
            Some(Shape::Symlink(to)) => Some(Entry::Symlink(to.clone())),
            Some(Shape::Mirror(from)) => self.world.entry(from).or(Some(SOME_FILE)),
            None => match self.world.entry(&self.origin(path)) {
                // Whatever has something made in it is a directory.
                None if self.under(path).next().is_some() => Some(Entry::Directory),
                entry => entry,
            },
        }
    }

    /// Whether a directory seems to exist only because a step writes a file in it, which may fail.
    pub(crate) fn is_implied(&self, directory: &Path) -> bool {
        self.world.entry(&self.origin(directory)).is_none()
            && self.under(directory).all(|(_, made)| matches!(made.shape, Shape::File(_)))
    }

    /// The names in a directory, sorted, if they can be known.
    pub(crate) fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        let mut names = Vec::new();
        let mut has_unknown_names = false;
        for (path, _) in self.under(directory) {
            let Some(name) = path.iter().nth(directory.iter().count()) else { continue };
            if name.to_str().is_some_and(|name| name.contains(is_hole)) {
                has_unknown_names = true;
            } else {
                names.push(name.to_owned());
            }
        }
        let origin = self.origin(directory);
        if let Some(before) = self.world.list(&origin) {
            names.extend(before);
        } else {
            // The world cannot list a directory that a step makes, but that one starts out empty.
            let is_new = self.world.entry(&origin).is_none()
                && self.entry(directory) == Some(Entry::Directory);
            if !is_new || has_unknown_names {
                return None;
            }
        }
        names.sort();
        names.dedup();
        Some(names)
    }

    /// The text of a file, if it is known and within [`limits::SCRIPT_BYTES`].
    pub(crate) fn text(&self, path: &Path) -> Option<Rc<str>> {
        let text: Rc<str> = match self.shape_at(path) {
            Some(Shape::File(text)) => text.clone()?,
            _ => decode(&self.world.read(&self.origin(path), limits::SCRIPT_BYTES)?).into(),
        };
        self.files_read.borrow_mut().insert(path.to_owned(), Rc::clone(&text));
        Some(text)
    }

    /// Each file whose [`text`](Self::text) was given, with that text.
    pub(crate) fn into_files_read(self) -> BTreeMap<PathBuf, String> {
        let files = self.files_read.into_inner();
        files.into_iter().map(|(path, text)| (path, text.to_string())).collect()
    }

    /// What would be lost with a path.
    pub(crate) fn content(&self, path: &Path) -> Content {
        let before = match self.world.entry(path) {
            Some(_) => self.world.content(path),
            None => Content::Missing,
        };
        before.max(self.made_content(path).unwrap_or(Content::Missing))
    }

    /// The most precious thing that earlier steps put at, under or around `top`.
    pub(crate) fn made_content(&self, top: &Path) -> Option<Content> {
        let around = self.nearest(top).map(|(_, made)| made.content);
        let mut most = self.under(top).map(|(_, made)| made.content).max().max(around);
        // Something that was put beside it, under a name decided at run time, may have this name.
        if around == Some(Content::Created)
            && let Some(parent) = top.parent()
        {
            most = most.max(self.unnamed_in(parent).map(|made| made.content).max());
        }
        most
    }

    /// Whether a path may be more than a fixture in git, or a throwaway that the agent made.
    pub(crate) fn may_be_only_copy(&self, path: &Path) -> bool {
        !matches!(self.content(path), Content::Committed | Content::Created)
    }

    pub(crate) fn is_vacated(&self, path: &Path) -> bool {
        self.vacated.contains(path)
    }

    /// The root of the project, or of the other worktree of it, that holds `path`.
    pub(crate) fn worktree_holding(&self, path: &Path) -> Option<PathBuf> {
        let mut roots = self.layout().project.iter().chain(&self.worktrees);
        roots.find(|root| path.starts_with(root)).cloned().or_else(|| self.world.worktree(path))
    }

    fn shape_at(&self, path: &Path) -> Option<&Shape> {
        self.made.get(path).map(|made| &made.shape)
    }

    fn made_exactly_at(&self, path: &Path) -> Content {
        self.made.get(path).map_or(Content::Missing, |made| made.content)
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
        if self.has_mirrors
            && let Some((top, made)) = self.nearest(path)
            && let Shape::Mirror(from) = &made.shape
        {
            let below_top = path.iter().skip(top.iter().count());
            return from.iter().chain(below_top).collect();
        }
        path.to_owned()
    }

    /// Everything made at or under `top`.
    fn under<'a>(&'a self, top: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Made)> {
        self.made.range(top.to_owned()..).take_while(move |(path, _)| path.starts_with(top))
    }

    /// Holes sort after every other character, so these are a directory's last entries.
    fn unnamed_in<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a Made> {
        let from_holes = self.made.range(directory.join(HOLE.to_string())..);
        from_holes.take_while(move |(path, _)| path.starts_with(directory)).map(|(_, made)| made)
    }
}

/// Windows PowerShell saves its files as UTF-16, and says so in their first two bytes.
fn decode(bytes: &[u8]) -> String {
    let Some(utf16) = bytes.strip_prefix(b"\xff\xfe") else { return escape(bytes).into_owned() };
    let units: Vec<_> = utf16.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    escape(String::from_utf16_lossy(&units).as_bytes()).into_owned()
}
