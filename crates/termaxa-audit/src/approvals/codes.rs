//! Allowing one command once.
//!
//! Where an agent cannot show an ask, the call is refused with a short code. The user approves the
//! code in a terminal of their own, and the agent's next try of exactly that command passes.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Approvals, WAITING_LIMIT};
use crate::call::Arrival;
use crate::error::{At, Error, Result};
use crate::{CallIdentity, Decision, Record, Source, Timestamp, disk};

/// How long a code waits to be approved, and then to be used.
const CODE_LIFE: Duration = Duration::from_secs(60 * 60);
/// This leaves out the characters that are mistaken for one another.
const CODE_ALPHABET: &[u8; 32] = b"23456789abcdefghijkmnpqrstuvwxyz";
const CODE_LENGTH: usize = 6;

/// A refusal that the user can lift once, with `termaxa approve`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Code {
    /// What the user types.
    pub code: String,
    /// The command, redacted.
    pub command: String,
    /// Where it would run.
    pub cwd: String,
    /// Why it was refused.
    pub reason: String,
    /// When it was issued or, later, approved.
    pub at: Timestamp,
    /// Whether the user has approved it.
    pub approved: bool,
    /// A hash of the exact command and directory.
    subject: String,
    /// The call that it let through.
    used_by: Option<Arrival>,
}

impl Code {
    /// Whether `typed` is this code, in capitals or not.
    pub(crate) fn is_named(&self, typed: &str) -> bool {
        self.code.eq_ignore_ascii_case(typed)
    }

    /// Whether it is neither used nor expired.
    fn is_open(&self, now: Timestamp) -> bool {
        self.used_by.is_none() && now.is_near(self.at, CODE_LIFE)
    }
}

/// What `codes.json` holds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct CodesFile {
    codes: Vec<Code>,
}

impl CodesFile {
    /// Adds `new`, unless a code for the same subject is open. Returns the one to give out.
    fn issue(&mut self, new: &Code) -> String {
        let now = new.at;
        self.codes.retain(|code| now.is_near(code.at, CODE_LIFE));
        for code in &self.codes {
            if code.is_open(now) && code.subject == new.subject {
                return code.code.clone();
            }
        }
        disk::push_bounded(&mut self.codes, new.clone(), WAITING_LIMIT);
        new.code.clone()
    }

    fn approve(&mut self, typed: &str, now: Timestamp) -> Option<Code> {
        for code in &mut self.codes {
            if code.is_open(now) && code.is_named(typed) {
                code.approved = true;
                code.at = now;
                return Some(code.clone());
            }
        }
        None
    }

    /// Uses up an approved code for `subject`, and returns whether this arrival may pass.
    fn consume(&mut self, subject: &str, arrival: Arrival) -> bool {
        for code in &mut self.codes {
            if !code.approved || code.subject != subject {
                continue;
            }
            if code.is_open(arrival.at) {
                code.used_by = Some(arrival);
                return true;
            }
            if code.used_by.is_some_and(|first| first.is_duplicate_of(&arrival)) {
                return true;
            }
        }
        false
    }
}

impl Approvals<'_> {
    /// The code for a refusal of this exact command in this directory. A retry gets the same code.
    pub fn issue(&self, call: &CallIdentity<'_>, reason: &str) -> Result<String> {
        let path = self.codes_path();
        // Going through a record masks the command's secrets in the reason too.
        let mut record = Record::of(call, Source::Hook, Decision::Ask);
        record.reason = reason.into();
        let record = record.redacted();
        let new = Code {
            code: random_code().at(&path)?,
            command: record.command,
            cwd: record.cwd,
            reason: record.reason,
            at: record.at,
            approved: false,
            subject: subject_of(call),
            used_by: None,
        };
        disk::update(&path, |file: &mut CodesFile| file.issue(&new))
    }

    /// The codes that are neither used nor expired, oldest first.
    pub fn codes(&self) -> Result<Vec<Code>> {
        let mut codes = self.load_codes()?.codes;
        codes.retain(|code| code.is_open(Timestamp::now()));
        Ok(codes)
    }

    /// Lets the command of `code` through once, and records who did.
    pub fn approve(&self, code: &str) -> Result<Code> {
        let now = Timestamp::now();
        let approved =
            disk::update(&self.codes_path(), |file: &mut CodesFile| file.approve(code, now))?;
        let Some(approved) = approved else {
            return Err(Error::UnknownCode(code.into()));
        };
        self.record(Decision::Approved, &approved.command, "may run once")?;
        Ok(approved)
    }

    /// Uses up the approved code for `call`, if there is one. Of several hooks that race for it one
    /// wins, but the same call arriving through a second config gets the same answer.
    pub fn consume(&self, call: &CallIdentity<'_>) -> Result<bool> {
        let subject = subject_of(call);
        let arrival = call.arrival();
        disk::update(&self.codes_path(), |file: &mut CodesFile| file.consume(&subject, arrival))
    }

    /// Removes the open code `name`, or all open codes, and returns their commands.
    pub(super) fn revoke_codes(&self, name: Option<&str>) -> Result<Vec<String>> {
        let now = Timestamp::now();
        disk::update(&self.codes_path(), |file: &mut CodesFile| {
            let revoked = file.codes.extract_if(.., |code| {
                code.is_open(now) && name.is_none_or(|name| code.is_named(name))
            });
            revoked.map(|code| code.command).collect()
        })
    }

    fn load_codes(&self) -> Result<CodesFile> {
        Ok(disk::load(&self.codes_path())?.unwrap_or_default())
    }

    fn codes_path(&self) -> PathBuf {
        self.project.path.join("codes.json")
    }
}

fn random_code() -> io::Result<String> {
    let mut random = [0; CODE_LENGTH];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    let letters = random.map(|byte| CODE_ALPHABET[usize::from(byte) % CODE_ALPHABET.len()]);
    Ok(letters.into_iter().map(char::from).collect())
}

/// This grants a permission, so it is a whole hash, and of the command before it is redacted.
fn subject_of(call: &CallIdentity<'_>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(call.cwd.as_os_str().as_encoded_bytes());
    hasher.update(b"\0");
    hasher.update(call.command.as_bytes());
    hasher.finalize().to_string()
}
