//! Backup ids.

use std::fmt;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Lock};
use crate::error::{Error, Result};

const DIGITS: u32 = 10;
const LAST: &str = "last-id";

/// `b-` and ten base-36 digits: the microsecond at which the backup began, or later if that is
/// taken. Ids sort by age, as values and as text, even when the clock jumps back. So an id is no
/// clock: [`Backup::time`](crate::Backup::time) says when a backup began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BackupId(u64);

impl BackupId {
    /// An id above every other that the store in `folder` has given out.
    pub(crate) fn next(folder: &Path, deadline: Instant) -> Result<Self> {
        let path = folder.join(LAST);
        let lock = Lock::exclusive(&path, deadline)?;
        disk::change(&path, || {
            let mut file = lock.file();
            let mut text = Vec::new();
            file.read_to_end(&mut text)?;
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            let mut id = Self(now.as_micros() as u64);
            if let Ok(Self(last)) = String::from_utf8_lossy(&text).parse() {
                id = id.max(Self(last + 1));
            }
            file.rewind()?;
            file.write_all(id.to_string().as_bytes())?;
            Ok(id)
        })
    }

    /// The last id that the store in `folder` gave out.
    pub(crate) fn last(folder: &Path) -> Option<Self> {
        std::fs::read_to_string(folder.join(LAST)).ok()?.parse().ok()
    }

    /// The ids after which the entries of `folder` are named, oldest first.
    pub(crate) fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let names = disk::names(folder)?;
        let mut ids: Vec<Self> = names.iter().filter_map(|name| name.parse().ok()).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    /// When the backup began, or a later time if the clock had been ahead before that.
    pub fn time(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_micros(self.0)
    }
}

impl fmt::Display for BackupId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::from("b-");
        for place in (0..DIGITS).rev() {
            let digit = self.0 / 36_u64.pow(place) % 36;
            text.extend(char::from_digit(digit as u32, 36));
        }
        f.pad(&text)
    }
}

impl FromStr for BackupId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(digits) = text.strip_prefix("b-")
            && digits.len() == DIGITS as usize
            && let Ok(number) = u64::from_str_radix(digits, 36)
        {
            return Ok(Self(number));
        }
        Err(Error::UnknownBackup(text.to_owned()))
    }
}

impl From<BackupId> for String {
    fn from(id: BackupId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for BackupId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
