//! The gate's own secrets, such as a webhook's URL.

use std::path::{Path, PathBuf};

use crate::disk::{self, Durability};
use crate::error::{Error, Result};
use crate::key::KeyFile;
use crate::stored::format;

const EXTENSION: &str = ".sealed";

/// Named secrets, one file each, under AES-256-GCM. Their names are not secret.
#[derive(Debug)]
pub struct Vault {
    folder: PathBuf,
    key: KeyFile,
}

impl Vault {
    /// The vault under the state root. Nothing is read or created until it is used.
    pub fn open(state_root: &Path) -> Self {
        Self { folder: state_root.join("vault"), key: KeyFile::new(state_root) }
    }

    /// Stores a secret, in place of any other of that name.
    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        let path = self.path(name)?;
        let mut sealed = Vec::new();
        self.key.seal(value.as_bytes(), name.as_bytes(), &mut sealed)?;
        format::save(&path, &sealed, Durability::Synced)
    }

    /// Decrypts a secret.
    pub fn get(&self, name: &str) -> Result<Option<String>> {
        let path = self.path(name)?;
        let Some(sealed) = format::load::<Vec<u8>>(&path)? else { return Ok(None) };
        let plain = self.key.open(&sealed, name.as_bytes())?;
        String::from_utf8(plain).map(Some).map_err(|_| format::unreadable(&path))
    }

    /// The secrets' names, in order.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for file in disk::names(&self.folder)? {
            if let Some(rest) = file.strip_prefix('_')
                && let Some(name) = rest.strip_suffix(EXTENSION)
            {
                names.push(name.to_owned());
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    /// Forgets a secret, and says whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let path = self.path(name)?;
        let existed = path.exists();
        disk::remove(&path)?;
        Ok(existed)
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_allowed) {
            return Err(Error::SecretName(name.to_owned()));
        }
        // The prefix keeps a name from meaning a draft, or a device on Windows.
        Ok(self.folder.join(format!("_{name}{EXTENSION}")))
    }
}
