//! What was wired, and what each file held before: for an exact uninstall, and so that a hook
//! which has vanished is missed.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{WiringError, document, sha256};

const VERSION: u32 = 1;

/// A folder with one subfolder for each file that was edited.
#[derive(Clone, Debug)]
pub(super) struct Ledger(PathBuf);

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    /// For a person who is looking for a backup.
    file: String,
    /// The digest of the text that was left in the file.
    written: String,
    origin: Origin,
    /// How many of the folders above the file were made for it.
    new_folders: usize,
}

/// What a file was before the gate first came to it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    Absent,
    /// The backup with this digest.
    Saved(String),
}

impl Ledger {
    pub(super) fn at(folder: &Path) -> Self {
        Self(folder.into())
    }

    /// Keeps a copy of `text`, and says where.
    pub(super) fn back_up(&self, file: &Path, text: &str) -> Result<PathBuf, WiringError> {
        let backup = self.backup(file, &sha256(text));
        self.store(&backup, text)?;
        Ok(backup)
    }

    /// Notes that `file` went from `before` to `after`, which holds the hook.
    pub(super) fn note(
        &self,
        file: &Path,
        before: Option<&str>,
        after: &str,
        new_folders: usize,
    ) -> Result<(), WiringError> {
        let earlier = self.read(file);
        let new_folders = earlier.as_ref().map_or(0, |note| note.new_folders).max(new_folders);
        let origin = match (before.map(sha256), earlier) {
            (None, _) => Origin::Absent,
            (Some(digest), Some(note)) if digest == note.written => note.origin,
            (Some(digest), _) => Origin::Saved(digest),
        };
        let name = file.display().to_string();
        let note =
            Note { version: VERSION, file: name, written: sha256(after), origin, new_folders };
        self.store(&self.note_path(file), &serde_json::to_string(&note).unwrap_or_default())
    }

    /// Whether `file` should hold the hook.
    pub(super) fn expects(&self, file: &Path) -> bool {
        self.note_path(file).exists()
    }

    /// What `file` was before it was wired, if that is known and `text` is as it was left.
    pub(super) fn original(&self, file: &Path, text: &str) -> Option<Option<String>> {
        match self.read(file).filter(|note| note.written == sha256(text))?.origin {
            Origin::Absent => Some(None),
            Origin::Saved(digest) => {
                let saved = fs::read_to_string(self.backup(file, &digest)).ok()?;
                (sha256(&saved) == digest).then_some(Some(saved))
            }
        }
    }

    /// Drops the note, and the folders made for the file if they are empty. Backups stay.
    pub(super) fn forget(&self, file: &Path) {
        let new_folders = self.read(file).map_or(0, |note| note.new_folders);
        for folder in file.ancestors().skip(1).take(new_folders) {
            let _ = fs::remove_dir(folder);
        }
        let _ = fs::remove_file(self.note_path(file));
    }

    /// A note in another version's format is passed over: the file is then edited by its content.
    fn read(&self, file: &Path) -> Option<Note> {
        let note: Note = serde_json::from_slice(&fs::read(self.note_path(file)).ok()?).ok()?;
        (note.version == VERSION).then_some(note)
    }

    /// Settings can hold keys, so the folders are private.
    fn store(&self, path: &Path, text: &str) -> Result<(), WiringError> {
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        let folder = path.parent().unwrap_or(&self.0);
        folders.recursive(true).create(folder).map_err(WiringError::io(folder))?;
        document::write(path, Some(text))
    }

    fn folder(&self, file: &Path) -> PathBuf {
        self.0.join(&sha256(file.as_os_str().as_encoded_bytes())[..16])
    }

    fn note_path(&self, file: &Path) -> PathBuf {
        self.folder(file).join("note.json")
    }

    fn backup(&self, file: &Path, digest: &str) -> PathBuf {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.folder(file).join(format!("{digest:.8}-{name}"))
    }
}
