//! What was wired, and what each file held before.
//!
//! With it an uninstall can give back the same bytes, and `doctor` can miss a hook that has vanished.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::WiringError;
use super::files::{self, sha256};

const VERSION: u32 = 1;

/// A folder with one subfolder for each file that was edited. That holds a note and the backups.
#[derive(Clone, Debug)]
pub(super) struct Ledger {
    folder: PathBuf,
}

/// What is stored about one file.
#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    /// The file's path, for a person who is looking for a backup.
    file: String,
    /// The digest of the text that was left in the file.
    written: String,
    origin: Origin,
    /// How many of the folders above the file were made for it.
    new_folders: usize,
}

/// What a file was before the gate first came to it, as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    Absent,
    /// The backup with this digest.
    Saved(String),
}

/// What a file can go back to.
pub(super) enum Original {
    /// There was no file.
    Absent,
    Text(String),
    /// The file has been edited since it was wired, or its note or its backup is lost.
    Unknown,
}

impl Ledger {
    pub(super) fn at(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// Keeps a copy of `text`, and says where.
    pub(super) fn back_up(&self, file: &Path, text: &str) -> Result<PathBuf, WiringError> {
        let backup = self.backup_path(file, &sha256(text));
        // An agent's settings can hold API keys.
        files::write_private(&backup, text)?;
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
        let mut note = Note {
            version: VERSION,
            file: file.display().to_string(),
            written: sha256(after),
            origin: before.map_or(Origin::Absent, |text| Origin::Saved(sha256(text))),
            new_folders,
        };
        if let Some(earlier) = self.read_note(file) {
            note.new_folders = new_folders.max(earlier.new_folders);
            // If the file is as we last left it, it should go back to what it was before that.
            if before.is_some_and(|text| sha256(text) == earlier.written) {
                note.origin = earlier.origin;
            }
        }
        files::write_private(
            &self.note_path(file),
            &serde_json::to_string(&note).unwrap_or_default(),
        )
    }

    /// Whether `file` should hold the hook.
    pub(super) fn expects_hook(&self, file: &Path) -> bool {
        self.note_path(file).exists()
    }

    /// Whether `file` did not exist before it was wired.
    pub(super) fn made(&self, file: &Path) -> bool {
        self.read_note(file).is_some_and(|note| matches!(note.origin, Origin::Absent))
    }

    /// Whether `file` was wired, and someone else has written to it since.
    pub(super) fn was_edited(&self, file: &Path) -> bool {
        let Ok(Some(text)) = files::read(file) else { return false };
        self.expects_hook(file) && matches!(self.original(file, &text), Original::Unknown)
    }

    /// What `file`, which now holds `text`, was before it was wired.
    pub(super) fn original(&self, file: &Path, text: &str) -> Original {
        let Some(note) = self.read_note(file) else {
            return Original::Unknown;
        };
        if note.written != sha256(text) {
            return Original::Unknown;
        }
        let Origin::Saved(digest) = note.origin else {
            return Original::Absent;
        };
        match fs::read_to_string(self.backup_path(file, &digest)) {
            Ok(saved) if sha256(&saved) == digest => Original::Text(saved),
            _ => Original::Unknown,
        }
    }

    /// Drops the note, and the folders that were made for the file if they are empty. Backups stay.
    pub(super) fn forget(&self, file: &Path) {
        let new_folders = self.read_note(file).map_or(0, |note| note.new_folders);
        for folder in file.ancestors().skip(1).take(new_folders) {
            // This fails for a folder that now holds something, which is what we want.
            _ = fs::remove_dir(folder);
        }
        _ = fs::remove_file(self.note_path(file));
    }

    /// A note in another version's format is passed over. The file is then edited by its content.
    fn read_note(&self, file: &Path) -> Option<Note> {
        let bytes = fs::read(self.note_path(file)).ok()?;
        serde_json::from_slice::<Note>(&bytes).ok().filter(|note| note.version == VERSION)
    }

    fn folder_for(&self, file: &Path) -> PathBuf {
        let digest = sha256(file.as_os_str().as_encoded_bytes());
        self.folder.join(&digest[..16])
    }

    fn note_path(&self, file: &Path) -> PathBuf {
        self.folder_for(file).join("note.json")
    }

    fn backup_path(&self, file: &Path, digest: &str) -> PathBuf {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.folder_for(file).join(format!("{digest:.8}-{name}"))
    }
}
