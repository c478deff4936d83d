//! Every write goes through [`change`], so that a test can interrupt any one of them.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::error::{At, Error, Result, if_present};
use crate::sys;

const TEMPORARY: &str = "tmp-";

/// Whether a write must survive a loss of power.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// For what can be worked out again.
    Cached,
}

/// Makes one change to the file system at `path`.
pub(crate) fn change<T>(path: &Path, write: impl FnOnce() -> io::Result<T>) -> Result<T> {
    #[cfg(test)]
    crate::tests::faults::strike().at(path)?;
    write().at(path)
}

/// Makes one change to an entry of the user's, through a path that no link can redirect.
pub(crate) fn change_entry<T>(
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T> {
    change(path, || sys::held::beside(path, write))
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path).at(path))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    if_present(change(path, || fs::remove_file(path))).map(drop)
}

pub(crate) fn remove_tree(path: &Path) -> Result<()> {
    if_present(change_entry(path, |path| fs::remove_dir_all(path))).map(drop)
}

/// The finished files of a folder of the store, in no order.
pub(crate) fn names(folder: &Path) -> Result<Vec<String>> {
    let mut names = all_names(folder)?;
    names.retain(|name| !name.starts_with(TEMPORARY));
    Ok(names)
}

fn all_names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let Some(entries) = if_present(fs::read_dir(folder).at(folder))? else { return Ok(names) };
    for entry in entries {
        // Every name that the store gives is ASCII.
        if let Ok(name) = entry.at(folder)?.file_name().into_string() {
            names.push(name);
        }
    }
    Ok(names)
}

/// Removes every draft in a folder. No other writer may be at work there.
pub(crate) fn remove_drafts(folder: &Path) -> Result<()> {
    for name in all_names(folder)? {
        if name.starts_with(TEMPORARY) {
            remove(&folder.join(name))?;
        }
    }
    Ok(())
}

/// Removes the drafts of killed writers from a folder that holds only [`Draft::locked`] ones.
pub(crate) fn remove_abandoned_drafts(folder: &Path) -> Result<()> {
    for name in all_names(folder)? {
        let path = folder.join(name);
        let Some(file) = if_present(File::open(&path).at(&path))? else { continue };
        // An empty one may be so new that its writer has yet to lock it.
        let is_begun = file.metadata().at(&path)?.len() > 0;
        if is_begun && file.try_lock().is_ok() {
            remove(&path)?;
        }
    }
    Ok(())
}

/// Removes the files of a folder that were last written before `time`.
pub(crate) fn remove_older(folder: &Path, time: SystemTime) -> Result<()> {
    for name in all_names(folder)? {
        let path = folder.join(name);
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|modified| modified < time) {
            remove(&path)?;
        }
    }
    Ok(())
}

/// The room that a folder and all below it take, in whole blocks as `du` counts it. A file that has
/// another name somewhere takes none here.
pub(crate) fn usage(folder: &Path) -> Result<u64> {
    let mut bytes = 0;
    for name in all_names(folder)? {
        let path = folder.join(name);
        let Some(metadata) = if_present(path.symlink_metadata().at(&path))? else { continue };
        bytes += sys::room_taken(&metadata);
        if metadata.is_dir() {
            bytes += usage(&path)?;
        }
    }
    Ok(bytes)
}

/// Opens a file that only its owner can read, creating it and its folder if need be.
pub(crate) fn open_private(path: &Path) -> Result<File> {
    let mut options = sys::private_file();
    options.read(true).create(true);
    if let Some(file) = if_present(change(path, || options.open(path)))? {
        return Ok(file);
    }
    create_folder(folder_of(path))?;
    change(path, || options.open(path))
}

/// Creates a private folder, and those above it, so that they survive a loss of power.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|above| !above.exists()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    change(folder, || sys::private_folder().recursive(true).create(folder))?;
    for created in missing {
        sync_folder(folder_of(created))?;
    }
    Ok(())
}

pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    change(folder, || sys::sync_folder(folder))
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let filled = getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()));
    filled.at(Path::new("the system's random numbers"))?;
    Ok(bytes)
}

/// A file name that nobody else will pick.
pub(crate) fn random_name() -> Result<String> {
    Ok(format!("{:016x}", u64::from_le_bytes(random()?)))
}

/// A file name that stands for `key`, whatever characters that has.
pub(crate) fn name_for(key: &str) -> String {
    blake3::hash(key.as_bytes()).to_hex()[..32].to_owned()
}

/// Replaces a file in one step.
pub(crate) fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let mut draft = Draft::new(folder_of(path))?;
    draft.write(bytes)?;
    draft.publish(path, durability)
}

/// A file that no reader sees until it is whole. Dropped unpublished, it is removed.
pub(crate) struct Draft {
    file: File,
    path: PathBuf,
    published: bool,
}

impl Draft {
    pub(crate) fn new(folder: &Path) -> Result<Self> {
        let path = folder.join(format!("{TEMPORARY}{}", random_name()?));
        Ok(Self { file: open_private(&path)?, path, published: false })
    }

    /// A draft that is locked for as long as its writer lives, so that any other process can tell
    /// when it has been abandoned.
    pub(crate) fn locked(folder: &Path) -> Result<Self> {
        let draft = Self::new(folder)?;
        draft.file.lock().at(&draft.path)?;
        Ok(draft)
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        change(&self.path, || self.file.write_all(bytes))
    }

    /// Has the disk start on what is written so far, so that the sync has less to wait for.
    pub(crate) fn write_ahead(&self) {
        sys::start_writeback(&self.file);
    }

    /// Syncs a draft that nothing relies on until the folder it goes to has been synced too.
    pub(crate) fn sync_ahead_of_folder(&self) -> Result<()> {
        change(&self.path, || sys::sync_ahead_of_folder(&self.file))
    }

    pub(crate) fn publish(mut self, path: &Path, durability: Durability) -> Result<()> {
        if durability == Durability::Synced {
            change(&self.path, || self.file.sync_data())?;
        }
        change(path, || fs::rename(&self.path, path))?;
        self.published = true;
        if durability == Durability::Synced {
            sync_folder(folder_of(path))?;
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.published {
            // What stays is garbage, which the next prune removes.
            _ = remove(&self.path);
        }
    }
}

/// A lock on a file, held until it is dropped or its process dies.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    pub(crate) fn shared(path: &Path, deadline: Instant) -> Result<Self> {
        Self::wait(path, deadline, File::try_lock_shared)
    }

    pub(crate) fn exclusive(path: &Path, deadline: Instant) -> Result<Self> {
        Self::wait(path, deadline, File::try_lock)
    }

    pub(crate) fn file(&self) -> &File {
        &self.0
    }

    fn wait(
        path: &Path,
        deadline: Instant,
        try_lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self> {
        let file = open_private(path)?;
        loop {
            match try_lock(&file) {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(cause).at(path),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(Error::Busy(path.to_owned()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has forked shares the file.
        _ = self.0.unlock();
    }
}

/// How long to wait for a lock where the caller has no deadline of its own.
pub(crate) fn patiently() -> Instant {
    Instant::now() + Duration::from_secs(10)
}
