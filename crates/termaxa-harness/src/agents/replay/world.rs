//! The machine as one session's transcript shows it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use termaxa_parse::{
    Act, Call, Content, Entry, FileOp, Layout, MemoryWorld, Outgoing, Plan, Remotes, World,
};

use super::repository::SessionRepository;
use crate::agents::transcript::{Session, Sighting};

/// The home of a session whose directory lies in nobody's.
const UNKNOWN_HOME: &str = "/home/user";
/// Past this many paths or bytes of text, a session's earlier writes are forgotten.
const PATH_LIMIT: usize = 20_000;
const TEXT_BYTES: usize = 8 << 20;

/// Knows the project, the home, and what the session itself has written.
pub(super) struct SessionWorld {
    session: Arc<Session>,
    files: MemoryWorld,
    repository: SessionRepository,
    /// Paths that the session used without having made them, and the folders that they are in.
    preexisting: HashSet<PathBuf>,
    /// Folders that the session made. Any other may hold files that the transcript never shows.
    made_folders: HashSet<PathBuf>,
    path_count: usize,
    text_bytes: usize,
}

impl SessionWorld {
    pub(super) fn new(session: &Arc<Session>) -> Self {
        let home = home_around(&session.directory);
        let mut layout = Layout::new(&home, &session.directory);
        // A home is no project, and neither is a folder above one.
        if layout.project.as_ref().is_some_and(|project| home.starts_with(project)) {
            layout.project = None;
        }
        Self {
            session: Arc::clone(session),
            files: MemoryWorld::new(layout),
            repository: SessionRepository::default(),
            preexisting: HashSet::new(),
            made_folders: HashSet::new(),
            path_count: 0,
            text_bytes: 0,
        }
    }

    pub(super) fn belongs_to(&self, session: &Arc<Session>) -> bool {
        Arc::ptr_eq(&self.session, session)
    }

    /// Reads a call, and takes in what it did. Whatever a policy would have said, it is taken to
    /// have run.
    pub(super) fn play(&mut self, sighting: &Sighting) -> Plan {
        if sighting.branch.is_some() {
            self.repository.branch.clone_from(&sighting.branch);
        }
        if let Call::Shell { command, .. } = &sighting.call
            && self.session.agent.is_some()
        {
            self.repository.learn_owner(command, &self.session.directory);
        }
        let plan = termaxa_parse::read(&sighting.call, &sighting.cwd, self);
        // The commands of a plain list stand alone, and leave nothing for the next.
        if self.session.agent.is_some() {
            self.remember(&plan, sighting.written.as_deref());
        }
        plan
    }

    fn remember(&mut self, plan: &Plan, written: Option<&str>) {
        if self.path_count > PATH_LIMIT || self.text_bytes > TEXT_BYTES {
            let repository = std::mem::take(&mut self.repository);
            *self = Self { repository, ..Self::new(&self.session) };
        }
        self.repository.remember(plan);
        self.text_bytes += written.map_or(0, str::len);
        for step in &plan.steps {
            for effect in &step.effects {
                let Act::File { op, target, .. } = &effect.act else { continue };
                let Some(path) = target.path() else { continue };
                if *op == FileOp::Create && step.program.as_deref() == Some("mkdir") {
                    self.make_folder(path);
                } else {
                    self.apply(*op, path, written);
                }
            }
        }
    }

    fn make_folder(&mut self, path: &Path) {
        if self.files.entry(path).is_none() && !self.preexisting.contains(path) {
            self.files.add_directory(path);
            self.made_folders.insert(path.into());
            self.path_count += 1;
        }
    }

    fn apply(&mut self, op: FileOp, path: &Path, written: Option<&str>) {
        match (op, self.files.entry(path)) {
            (FileOp::Delete | FileOp::Move, _) => {
                self.files.remove(path);
                self.made_folders.remove(path);
            }
            (_, Some(Entry::Directory)) => {}
            (FileOp::Create | FileOp::Replace, None) => {
                let existed = self.preexisting.contains(path);
                let content = if existed { Content::Rewritten } else { Content::Created };
                self.files.add_file(path, written, content);
                self.path_count += 1;
            }
            (FileOp::Replace | FileOp::Edit, Some(_)) => {
                self.files.add_file(path, written, self.files.content(path));
            }
            (_, Some(_)) => {}
            (_, None) => self.note_preexisting(path),
        }
    }

    /// The `.git` of a worktree that the session added, or of the project that it was added to. A
    /// policy's `./` stands for each folder that has one.
    fn git_marker(&self, path: &Path) -> Option<Entry> {
        if self.repository.worktrees.is_empty() || !path.ends_with(".git") {
            return None;
        }
        let folder = path.parent()?;
        if folder == self.session.directory {
            Some(Entry::Directory)
        } else if self.worktree(folder).is_some_and(|top| top == folder) {
            Some(Entry::File { len: 0 })
        } else {
            None
        }
    }

    fn note_preexisting(&mut self, path: &Path) {
        for path in path.ancestors() {
            if self.preexisting.contains(path) {
                break;
            }
            self.preexisting.insert(path.into());
            self.path_count += 1;
        }
    }
}

impl World for SessionWorld {
    fn layout(&self) -> &Layout {
        self.files.layout()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.files.entry(path).or_else(|| self.git_marker(path))
    }

    /// A transcript never shows all that is in a folder.
    fn list(&self, _directory: &Path) -> Option<Vec<OsString>> {
        None
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.files.read(path, limit)
    }

    /// A transcript does not show the ignore files, so a folder with a build product's name, such
    /// as `target`, is taken for one.
    fn is_ignored(&self, _path: &Path) -> bool {
        true
    }

    fn content(&self, path: &Path) -> Content {
        if !matches!(self.files.entry(path), Some(Entry::Directory)) {
            self.files.content(path)
        } else if path.ancestors().any(|folder| self.made_folders.contains(folder)) {
            Content::Created
        } else {
            Content::Unsaved
        }
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        // Git refuses a folder that holds anything, as a home or the project does.
        let mut added = self.repository.worktrees.iter();
        added
            .find(|root| path.starts_with(root) && !self.session.directory.starts_with(root))
            .cloned()
    }

    fn branch(&self, directory: &Path) -> Option<String> {
        if directory.starts_with(&self.session.directory) {
            self.repository.branch.clone()
        } else {
            None
        }
    }

    fn remotes(&self, directory: &Path) -> Option<Remotes> {
        let project = self.layout().project.as_ref()?;
        let is_in_repository = directory.starts_with(project) || self.worktree(directory).is_some();
        if is_in_repository { Some(self.repository.remotes(project)) } else { None }
    }

    fn is_users_remote(&self, address: &str) -> bool {
        let addresses = self.repository.remotes(&self.session.directory).addresses();
        !self.repository.is_origin_agents && addresses.iter().any(|known| known == address)
    }

    fn has_unpushed_secret(&self, _directory: &Path, _remote: &str, _: Outgoing<'_>) -> bool {
        false
    }
}

/// The outermost home that `directory` is in.
pub(super) fn home_around(directory: &Path) -> PathBuf {
    let home = directory.ancestors().filter(|folder| is_home(folder)).last();
    home.unwrap_or(Path::new(UNKNOWN_HOME)).into()
}

fn is_home(folder: &Path) -> bool {
    folder == Path::new("/root") || folder.parent().is_some_and(holds_homes)
}

fn holds_homes(folder: &Path) -> bool {
    // `Users` may be under a drive, as in `C:\Users` and `/mnt/c/Users`.
    let is_users = folder.ends_with("Users") && folder.components().count() <= 4;
    is_users || ["/home", "/var/home", "/usr/home"].iter().any(|known| folder == Path::new(known))
}
