//! Private files, locks, and small versioned documents.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{At, Error, Result};

/// The version of every format in this crate.
pub(crate) const VERSION: u32 = 1;

/// An agent runs the command if its hook times out, so a stuck lock has to become an error first.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);
const LOCK_RETRY_PAUSE: Duration = Duration::from_micros(500);

/// Creates a folder and its parents, for the user alone.
pub(crate) fn create_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}

/// Opens a file, creating it and its folder for the user alone if they are missing.
pub(crate) fn create(path: &Path, options: &mut OpenOptions) -> Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true);
    if let Some(file) = if_present(options.open(path)).at(path)? {
        return Ok(file);
    }
    // The folder is nearly always there, so we make it only once opening has failed.
    if let Some(folder) = path.parent() {
        create_folder(folder)?;
    }
    options.open(path).at(path)
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Opens a file and locks it until it is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let file = create(path, File::options().read(true).write(true))?;
    wait_for_lock(|| file.try_lock()).at(path)?;
    Ok(file)
}

/// Retries a lock for as long as a hook can afford to.
pub(crate) fn wait_for_lock(try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        if began.elapsed() >= LOCK_TIMEOUT {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it stays locked"));
        }
        std::thread::sleep(LOCK_RETRY_PAUSE);
    }
}

/// A document as it is stored: its own fields, after a version.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn encode<T: Serialize>(content: &T) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version: VERSION, content })?)
}

pub(crate) fn decode<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    match serde_json::from_slice::<Versioned<T>>(bytes) {
        Ok(document) => {
            refuse_if_newer(path, document.version)?;
            Ok(document.content)
        }
        Err(cause) => {
            // A newer format may well not parse as ours, and must not be called damaged.
            if let Ok(header) = serde_json::from_slice::<Versioned<()>>(bytes) {
                refuse_if_newer(path, header.version)?;
            }
            Err(Error::Damaged { path: path.into(), cause: cause.into() })
        }
    }
}

fn refuse_if_newer(path: &Path, version: u32) -> Result<()> {
    if version > VERSION {
        return Err(Error::Newer { path: path.into(), version });
    }
    Ok(())
}

/// A file's bytes. A missing file has none.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(if_present(fs::read(path)).at(path)?.unwrap_or_default())
}

/// Adds `bytes` to the end of a file, in one write.
pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    create(path, File::options().append(true))?.write_all(bytes).at(path)
}

/// Reads a document. An empty file, which a power cut can leave, counts as a missing one.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = read(path)?;
    if bytes.is_empty() {
        return Ok(None);
    }
    decode(path, &bytes).map(Some)
}

/// Replaces a document in one step, so that readers need no lock.
pub(crate) fn store<T: Serialize>(path: &Path, content: &T) -> Result<()> {
    let bytes = encode(content).at(path)?;
    let aside = path.with_extension(format!("{}.new", std::process::id()));
    let mut file = create(&aside, File::options().write(true).truncate(true))?;
    let stored = file.write_all(&bytes).and_then(|()| fs::rename(&aside, path));
    if stored.is_err() {
        _ = fs::remove_file(&aside);
    }
    stored.at(path)
}

/// Applies `change` to a document, and returns its answer.
///
/// Most calls change nothing, and should cost only one read. So `change` is first tried on a copy,
/// with no lock. If it did change that, it runs again under the lock, on what the file holds by then.
pub(crate) fn update<T, R>(path: &Path, mut change: impl FnMut(&mut T) -> R) -> Result<R>
where
    T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    let before: T = load(path)?.unwrap_or_default();
    let mut trial = before.clone();
    let answer = change(&mut trial);
    if trial == before {
        return Ok(answer);
    }
    let _lock = lock(&path.with_file_name("lock"))?;
    let mut content = load(path)?.unwrap_or_default();
    let answer = change(&mut content);
    store(path, &content)?;
    Ok(answer)
}

/// Adds to a list that forgets its oldest items, so that its file stays small.
pub(crate) fn push_bounded<T>(list: &mut Vec<T>, item: T, limit: usize) {
    list.push(item);
    let excess = list.len().saturating_sub(limit);
    list.drain(..excess);
}
