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
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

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
    match (options.create(true).open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_folder(folder)?;
            options.open(path).at(path)
        }
        (opened, _) => opened.at(path),
    }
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
    wait_for(|| file.try_lock()).at(path)?;
    Ok(file)
}

/// Retries a lock for as long as a hook can afford to.
pub(crate) fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if began.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_micros(500));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "it stays locked"));
            }
            result => return Ok(result?),
        }
    }
}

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
    let newer = |version| Error::Newer { path: path.into(), version };
    match serde_json::from_slice::<Versioned<T>>(bytes) {
        Ok(Versioned { version, .. }) if version > VERSION => Err(newer(version)),
        Ok(Versioned { content, .. }) => Ok(content),
        Err(cause) => Err(match serde_json::from_slice::<Versioned<()>>(bytes) {
            Ok(Versioned { version, .. }) if version > VERSION => newer(version),
            _ => Error::Damaged { path: path.into(), cause: cause.into() },
        }),
    }
}

/// Reads a document. An empty file, which a power cut can leave, counts as a missing one.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = if_present(fs::read(path)).at(path)?.filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| decode(path, &bytes)).transpose()
}

/// Replaces a document in one step, so that readers need no lock.
pub(crate) fn store<T: Serialize>(path: &Path, content: &T) -> Result<()> {
    let aside = path.with_extension(format!("{}.new", std::process::id()));
    let mut file = create(&aside, File::options().write(true).truncate(true))?;
    let stored = encode(content)
        .and_then(|bytes| file.write_all(&bytes))
        .and_then(|()| fs::rename(&aside, path));
    if stored.is_err() {
        let _ = fs::remove_file(&aside);
    }
    stored.at(path)
}

/// Applies `change` to a document. It is tried first without the lock, and if it changes nothing
/// the cost was one read. Otherwise it runs again under the lock.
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
    list.drain(..list.len().saturating_sub(limit));
}
