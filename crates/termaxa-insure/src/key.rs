//! The machine's secret, and the encryption that derives from it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, fs};

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use crate::disk::{self, Durability, Lock};
use crate::error::{Error, Result};
use crate::stored::format;

const TAG_LEN: usize = 16;

/// How much longer sealed bytes are than plain ones.
pub(crate) const SEAL_OVERHEAD: usize = NONCE_LEN + TAG_LEN;

/// Tells one key from another, and gives nothing away.
pub(crate) type KeyId = [u8; 8];

/// The file that holds the secret. It is read on first use, and made when something is first encrypted.
#[derive(Debug)]
pub(crate) struct KeyFile {
    path: PathBuf,
    loaded: OnceLock<Key>,
}

/// One key to encrypt with and one to address with.
pub(crate) struct Key {
    cipher: LessSafeKey,
    address_key: [u8; 32],
    fingerprint: [u8; 32],
    /// Nonces count up from a random start, which saves a system call for each object. Two
    /// processes are no likelier to meet this way than with a random nonce for each.
    first_nonce: u128,
    nonces_used: AtomicU64,
}

impl KeyFile {
    pub(crate) fn new(state_root: &Path) -> Self {
        Self { path: state_root.join("machine.key"), loaded: OnceLock::new() }
    }

    /// The key, unless its file is missing or damaged.
    pub(crate) fn get(&self) -> Result<Option<&Key>> {
        if let Some(key) = self.loaded.get() {
            return Ok(Some(key));
        }
        let Some(secret) = format::load_if_sound::<[u8; 32]>(&self.path)? else {
            return Ok(None);
        };
        let key = Key::derive(&secret, disk::random()?).ok_or_else(|| self.undecryptable())?;
        Ok(Some(self.loaded.get_or_init(|| key)))
    }

    /// The key, or a new one in place of a lost one: losing it must not stop new backups.
    pub(crate) fn get_or_create(&self) -> Result<&Key> {
        if let Some(key) = self.get()? {
            return Ok(key);
        }
        let _lock = Lock::exclusive(&self.path.with_extension("lock"), disk::patiently())?;
        // Another process may have made one while this one waited.
        if self.get()?.is_none() {
            self.set_damaged_file_aside()?;
            format::save(&self.path, &disk::random::<32>()?, Durability::Synced)?;
        }
        self.get()?.ok_or_else(|| self.undecryptable())
    }

    pub(crate) fn fingerprint(&self) -> Result<Option<[u8; 32]>> {
        Ok(self.get()?.map(|key| key.fingerprint))
    }

    pub(crate) fn id(&self) -> Result<Option<KeyId>> {
        Ok(self.get()?.map(Key::id))
    }

    /// Appends a nonce and `plain`, encrypted, to `output`. The result is bound to `label`, so that
    /// it cannot pass for something else.
    pub(crate) fn seal(&self, plain: &[u8], label: &[u8], output: &mut Vec<u8>) -> Result<()> {
        let key = self.get_or_create()?;
        let nonce = key.next_nonce();
        output.extend_from_slice(nonce.as_ref());
        let start = output.len();
        output.extend_from_slice(plain);
        let tag = key
            .cipher
            .seal_in_place_separate_tag(nonce, Aad::from(label), &mut output[start..])
            .map_err(|_| self.undecryptable())?;
        output.extend_from_slice(tag.as_ref());
        Ok(())
    }

    pub(crate) fn open(&self, sealed: &[u8], label: &[u8]) -> Result<Vec<u8>> {
        let opened = self.get()?.and_then(|key| key.open(sealed, label));
        opened.ok_or_else(|| self.undecryptable())
    }

    pub(crate) fn undecryptable(&self) -> Error {
        Error::Undecryptable(self.path.clone())
    }

    /// A key with one bad byte may yet be mended, so it is never overwritten.
    fn set_damaged_file_aside(&self) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        let aside = self.path.with_extension(format!("key.damaged-{}", disk::random_name()?));
        disk::change(&self.path, || fs::rename(&self.path, &aside))
    }
}

impl Key {
    fn derive(secret: &[u8; 32], first_nonce: [u8; 16]) -> Option<Self> {
        // These two strings are part of the format.
        let cipher_key = blake3::derive_key("termaxa 1 encryption at rest", secret);
        let address_key = blake3::derive_key("termaxa 1 addresses of secret content", secret);
        Some(Self {
            cipher: LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &cipher_key).ok()?),
            address_key,
            fingerprint: blake3::keyed_hash(&address_key, &[0; 32]).into(),
            first_nonce: u128::from_le_bytes(first_nonce),
            nonces_used: AtomicU64::new(0),
        })
    }

    pub(crate) fn id(&self) -> KeyId {
        std::array::from_fn(|at| self.fingerprint[at])
    }

    /// Hides a hash, which would give a short secret away to anyone who can guess and compare.
    pub(crate) fn address(&self, hash: &[u8; 32]) -> [u8; 32] {
        blake3::keyed_hash(&self.address_key, hash).into()
    }

    fn next_nonce(&self) -> Nonce {
        let used = self.nonces_used.fetch_add(1, Ordering::Relaxed);
        let number = self.first_nonce.wrapping_add(used.into()).to_le_bytes();
        Nonce::assume_unique_for_key(std::array::from_fn(|at| number[at]))
    }

    fn open(&self, sealed: &[u8], label: &[u8]) -> Option<Vec<u8>> {
        let (nonce, encrypted) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let mut bytes = encrypted.to_vec();
        let length = self.cipher.open_in_place(nonce, Aad::from(label), &mut bytes).ok()?.len();
        bytes.truncate(length);
        Some(bytes)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_nonce_repeats_within_or_between_processes() {
        let state = tempfile::tempdir().unwrap();
        let mut nonces = HashSet::new();
        for _ in 0..3 {
            let key = KeyFile::new(state.path());
            for _ in 0..100 {
                let mut sealed = Vec::new();
                key.seal(b"text", b"label", &mut sealed).unwrap();
                assert!(nonces.insert(sealed[..NONCE_LEN].to_vec()));
                assert_eq!(key.open(&sealed, b"label").unwrap(), b"text");
                assert!(key.open(&sealed, b"other").is_err());
            }
        }
    }
}
