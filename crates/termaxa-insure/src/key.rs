//! The machine's secret, and the encryption that derives from it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};

use crate::disk::{self, Durability, Lock};
use crate::error::{Error, Result};
use crate::stored::format;

const NONCE: usize = 12;

/// The file that holds the secret. It is read on first use, and made when something is first encrypted.
#[derive(Debug)]
pub(crate) struct KeyFile {
    path: PathBuf,
    loaded: OnceLock<Key>,
}

/// One key to encrypt with and one to address with.
pub(crate) struct Key {
    cipher: [u8; 32],
    address: [u8; 32],
}

impl KeyFile {
    pub(crate) fn new(state_root: &Path) -> Self {
        Self { path: state_root.join("machine.key"), loaded: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> Result<Option<&Key>> {
        if let Some(key) = self.loaded.get() {
            return Ok(Some(key));
        }
        let secret = format::load::<[u8; 32]>(&self.path).map_err(|error| match error {
            Error::Damaged(_) => self.failure(),
            error => error,
        })?;
        Ok(secret.map(|secret| self.loaded.get_or_init(|| Key::derive(&secret))))
    }

    /// Tells one key from another, and gives nothing away.
    pub(crate) fn fingerprint(&self) -> Option<[u8; 32]> {
        Some(self.get().ok()??.address(&[0; 32]))
    }

    pub(crate) fn get_or_create(&self) -> Result<&Key> {
        if self.get()?.is_none() {
            let _alone = Lock::exclusive(&self.path.with_extension("lock"), disk::patiently())?;
            if self.get()?.is_none() {
                format::save(&self.path, &disk::random::<32>()?, Durability::Synced)?;
            }
        }
        self.get()?.ok_or_else(|| self.failure())
    }

    /// Encrypts `plain` under a fresh nonce, bound to `label` so that it cannot pass for another.
    pub(crate) fn seal(&self, plain: &[u8], label: &[u8]) -> Result<Vec<u8>> {
        let nonce = disk::random::<NONCE>()?;
        let cipher = self.get_or_create()?.cipher();
        let sealed = cipher.encrypt(&nonce.into(), Payload { msg: plain, aad: label });
        Ok([&nonce[..], &sealed.map_err(|_| self.failure())?].concat())
    }

    pub(crate) fn open(&self, sealed: &[u8], label: &[u8]) -> Result<Vec<u8>> {
        let key = self.get()?.ok_or_else(|| self.failure())?;
        let (nonce, msg) = sealed.split_first_chunk::<NONCE>().ok_or_else(|| self.failure())?;
        let opened = key.cipher().decrypt(&(*nonce).into(), Payload { msg, aad: label });
        opened.map_err(|_| self.failure())
    }

    fn failure(&self) -> Error {
        Error::Undecryptable(self.path.clone())
    }
}

impl Key {
    fn derive(secret: &[u8; 32]) -> Self {
        Self {
            cipher: blake3::derive_key("termaxa 1 encryption at rest", secret),
            address: blake3::derive_key("termaxa 1 addresses of secret content", secret),
        }
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(&self.cipher.into())
    }

    /// Hides a hash, which would give a short secret away to anyone who can guess and compare.
    pub(crate) fn address(&self, hash: &[u8; 32]) -> [u8; 32] {
        blake3::keyed_hash(&self.address, hash).into()
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Key(..)")
    }
}
