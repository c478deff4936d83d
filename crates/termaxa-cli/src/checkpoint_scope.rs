//! What the project's checkpoints cover, by its policy and by its symlinks.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use termaxa_audit::Timestamp;
use termaxa_preview::{Budget, CheckpointScope, Impact, Machine, SearchLimits, preview_linked};

use crate::context::Context;
use crate::failure::Failure;

/// How long a search of the whole project for symlinks serves.
const SEARCH_LIFETIME: Duration = Duration::from_secs(600);
const SEARCH_TIME: Duration = Duration::from_millis(500);

impl Context {
    /// The real disk, with this project's places and the scope of its checkpoints.
    pub fn machine(&self) -> Machine<'_> {
        let machine = Machine::new(self.layout.clone()).with_cloning(|file| self.can_clone(file));
        machine.with_checkpoint_scope(|| CheckpointScope {
            include: self.resolve_all(&self.policy.settings().checkpoint.include),
            exclude: self.excluded_folders(),
            links: self.known_links().unwrap_or_default(),
        })
    }

    /// What a checkpoint of `root` covers outside it. A supervisor may not look.
    pub fn linked_to(&self, root: &Path, budget: &Budget) -> Impact {
        if self.remote.is_some() {
            return Impact::default();
        }
        preview_linked(root, &self.machine(), budget)
    }

    /// The folders that the policy keeps out of checkpoints.
    pub(crate) fn excluded_folders(&self) -> Vec<PathBuf> {
        self.resolve_all(&self.policy.settings().checkpoint.exclude)
    }

    /// Searches the whole project for symlinks that lead out of it, unless that was done lately.
    pub fn refresh_links(&self) -> Result<(), Failure> {
        let Some(root) = self.root() else { return Ok(()) };
        let state = self.state()?;
        let recent = Timestamp::from(SystemTime::now() - SEARCH_LIFETIME)..=Timestamp::now();
        if let Ok(Some(links)) = state.links()
            && recent.contains(&links.at)
        {
            return Ok(());
        }
        let deadline = Instant::now() + SEARCH_TIME;
        let limits = SearchLimits {
            directories: usize::MAX,
            entries: usize::MAX,
            entries_in_all: usize::MAX,
            deadline,
        };
        let mut links = self.machine().links_out_of(root, limits);
        // The state is JSON, which cannot hold a name that is not UTF-8.
        links.retain(|link| link.to_str().is_some());
        Ok(state.keep_links(links)?)
    }

    fn can_clone(&self, file: &Path) -> bool {
        let Ok(home) = self.home() else { return false };
        // A supervisor must not touch the agent's files.
        self.remote.is_none() && termaxa_insure::can_clone(file, home.path())
    }

    fn known_links(&self) -> Option<Vec<PathBuf>> {
        let Ok(Some(state)) = self.known_state() else { return None };
        let Ok(Some(links)) = state.links() else { return None };
        Some(links.paths)
    }

    /// Where the policy's paths lead. Those that do not exist are left off.
    fn resolve_all(&self, written: &[String]) -> Vec<PathBuf> {
        written.iter().filter_map(|path| self.resolve(Path::new(path))).collect()
    }

    fn resolve(&self, written: &Path) -> Option<PathBuf> {
        let path = match written.strip_prefix("~") {
            Ok(in_home) => self.layout.home.as_ref()?.join(in_home),
            Err(_) => self.root()?.join(written),
        };
        dunce::canonicalize(path).ok()
    }
}
