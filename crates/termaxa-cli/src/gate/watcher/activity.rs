//! Tells when watched files have changed, and have come to rest.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use termaxa_preview::Machine;

use crate::context::Context;

/// A change is copied once nothing has changed for this long. By then a short command's end has been
/// reported, so its work is not taken for the user's.
const QUIET_TIME: Duration = Duration::from_millis(300);
/// With a log or a build at work it is never quiet. The first copy is then taken after this long,
/// and each later one waits that much longer.
const PATIENCE: Duration = Duration::from_secs(2);
/// File times come from a coarser clock than ours.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// In a `.git`, these change with every commit, checkout and stash, and not with a mere look.
const GIT_STATE: [&str; 2] = ["logs/HEAD", "refs"];

pub(super) struct Activity {
    backed_up_at: SystemTime,
    last_look: Option<Look>,
    unsaved: Option<UnsavedChanges>,
    patience: Duration,
}

/// When the changes were seen that no backup holds yet.
#[derive(Clone, Copy)]
struct UnsavedChanges {
    first: Instant,
    latest: Instant,
}

/// What one pass over the watched paths has found.
#[derive(Default, PartialEq)]
struct Look {
    latest_change: Duration,
    /// The sum of all change times. It moves even if some other file's time lies in the future.
    total: u128,
}

impl Activity {
    pub(super) fn since(backed_up_at: SystemTime) -> Self {
        Self { backed_up_at, last_look: None, unsaved: None, patience: PATIENCE }
    }

    pub(super) fn look(&mut self, paths: &[PathBuf], context: &Context) {
        let mut look = Look::default();
        let machine = context.machine();
        let excluded = context.excluded_folders();
        for path in paths {
            look.add(path, &machine, &excluded);
        }
        let has_changed = match &self.last_look {
            Some(last) => look != *last,
            None => UNIX_EPOCH + look.latest_change + CLOCK_TICK > self.backed_up_at,
        };
        if has_changed {
            self.note_change();
        }
        self.last_look = Some(look);
    }

    pub(super) fn note_change(&mut self) {
        let latest = Instant::now();
        let first = self.unsaved.map_or(latest, |unsaved| unsaved.first);
        self.unsaved = Some(UnsavedChanges { first, latest });
    }

    pub(super) fn calls_for_a_refresh(&self) -> bool {
        let Some(unsaved) = self.unsaved else { return false };
        unsaved.latest.elapsed() >= QUIET_TIME || unsaved.first.elapsed() >= self.patience
    }

    pub(super) fn note_refresh(&mut self) {
        if self.unsaved.is_some_and(|unsaved| unsaved.latest.elapsed() < QUIET_TIME) {
            self.patience += PATIENCE;
        }
        self.unsaved = None;
    }
}

impl Look {
    fn add(&mut self, path: &Path, machine: &Machine<'_>, excluded: &[PathBuf]) {
        let Ok(metadata) = fs::symlink_metadata(path) else { return };
        let changed = change_time(&metadata);
        self.latest_change = self.latest_change.max(changed);
        self.total += changed.as_nanos();
        if !metadata.is_dir() {
            return;
        }
        let Ok(entries) = fs::read_dir(path) else { return };
        for entry in entries.flatten() {
            let below = entry.path();
            if below.ends_with(".git") {
                for name in GIT_STATE {
                    self.add(&below.join(name), machine, excluded);
                }
                continue;
            }
            let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_never_saved =
                is_directory && (excluded.contains(&below) || machine.is_rebuildable(&below));
            if !is_never_saved {
                self.add(&below, machine, excluded);
            }
        }
    }
}

#[cfg(unix)]
fn change_time(metadata: &fs::Metadata) -> Duration {
    use std::os::unix::fs::MetadataExt;

    let seconds = metadata.ctime().try_into().unwrap_or_default();
    Duration::new(seconds, metadata.ctime_nsec().try_into().unwrap_or_default())
}

/// A file that is moved in with an older time still shows, in the time of its folder.
#[cfg(windows)]
fn change_time(metadata: &fs::Metadata) -> Duration {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    modified.duration_since(UNIX_EPOCH).unwrap_or_default()
}
