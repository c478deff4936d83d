//! The machine as one session's transcript shows it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use termaxa_parse::{Act, Content, Entry, FileOp, Layout, MemoryWorld, Plan, World};

use crate::agents::transcript::{Session, Sighting};

/// The home of a session whose directory lies in nobody's.
const SOME_HOME: &str = "/home/user";
/// Past this many paths or bytes of text, a session's earlier writes are forgotten.
const PATH_LIMIT: usize = 20_000;
const TEXT_LIMIT: usize = 8 << 20;

/// Knows the project, the home, and what the session itself has written.
pub(super) struct Recollection {
    session: Arc<Session>,
    files: MemoryWorld,
    /// Paths that the session used without having made them, and the folders that they are in.
    existing: HashSet<PathBuf>,
    /// Folders that the session made. Any other may hold files that the transcript never shows.
    made: HashSet<PathBuf>,
    paths: usize,
    text_bytes: usize,
}

impl Recollection {
    pub(super) fn of(session: &Arc<Session>) -> Self {
        let home = home_around(&session.directory);
        let mut layout = Layout::new(&home, &session.directory);
        layout.project.take_if(|project| home.starts_with(project));
        Self {
            session: Arc::clone(session),
            files: MemoryWorld::new(layout),
            existing: HashSet::new(),
            made: HashSet::new(),
            paths: 0,
            text_bytes: 0,
        }
    }

    pub(super) fn is_of(&self, session: &Arc<Session>) -> bool {
        Arc::ptr_eq(&self.session, session)
    }

    /// Takes in what a call did. Whatever a policy would have said, it is taken to have run.
    pub(super) fn remember(&mut self, sighting: &Sighting, plan: &Plan) {
        if self.session.agent.is_none() {
            return;
        }
        if self.paths > PATH_LIMIT || self.text_bytes > TEXT_LIMIT {
            *self = Self::of(&self.session);
        }
        self.text_bytes += sighting.written.as_ref().map_or(0, String::len);
        for step in &plan.steps {
            for effect in &step.effects {
                if let Act::File { op, target, .. } = &effect.act
                    && let Some(path) = target.path()
                {
                    let is_folder = step.program.as_deref() == Some("mkdir");
                    self.apply(*op, path, is_folder, sighting.written.as_deref());
                }
            }
        }
    }

    fn apply(&mut self, op: FileOp, path: &Path, is_folder: bool, text: Option<&str>) {
        let known = self.files.entry(path);
        match (op, &known) {
            (FileOp::Delete | FileOp::Move, _) => {
                self.files.remove(path);
                self.made.remove(path);
            }
            (_, Some(Entry::Directory)) => {}
            (FileOp::Create, None) if is_folder => {
                if !self.existing.contains(path) {
                    self.files.add_directory(path);
                    self.made.insert(path.into());
                    self.paths += 1;
                }
            }
            (FileOp::Create | FileOp::Replace, None) => {
                let content = if self.existing.contains(path) {
                    Content::Rewritten
                } else {
                    Content::Created
                };
                self.files.add_file(path, text, content);
                self.paths += 1;
            }
            (FileOp::Replace | FileOp::Edit, Some(_)) => {
                self.files.add_file(path, text, self.files.content(path))
            }
            (_, Some(_)) => {}
            (_, None) => {
                for path in path.ancestors() {
                    if self.existing.contains(path) {
                        break;
                    }
                    self.existing.insert(path.into());
                    self.paths += 1;
                }
            }
        }
    }
}

impl World for Recollection {
    fn layout(&self) -> &Layout {
        self.files.layout()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.files.entry(path)
    }

    fn list(&self, _directory: &Path) -> Option<Vec<OsString>> {
        None
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.files.read(path, limit)
    }

    fn is_ignored(&self, _path: &Path) -> bool {
        true
    }

    fn content(&self, path: &Path) -> Content {
        match self.files.entry(path) {
            Some(Entry::Directory) if path.ancestors().any(|folder| self.made.contains(folder)) => {
                Content::Created
            }
            Some(Entry::Directory) => Content::Unsaved,
            _ => self.files.content(path),
        }
    }
}

fn home_around(directory: &Path) -> PathBuf {
    // `Users` may be under a drive, as in `C:\Users` and `/mnt/c/Users`.
    let holds_homes = |folder: &Path| {
        ["/home", "/var/home", "/usr/home"].iter().any(|known| folder == Path::new(known))
            || (folder.ends_with("Users") && folder.iter().count() <= 4)
    };
    let is_home =
        |folder: &&Path| *folder == Path::new("/root") || folder.parent().is_some_and(holds_homes);
    directory.ancestors().filter(is_home).last().unwrap_or(SOME_HOME.as_ref()).into()
}
