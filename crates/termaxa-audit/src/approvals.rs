//! What a person has approved: one command once, or an unknown program from now on.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::Mark;
use crate::error::{At, Error, Result};
use crate::{Call, Decision, Project, Record, Source, Timestamp, disk, redact};

/// How long a code waits to be approved, and then to be used.
const CODE_LIFE: Duration = Duration::from_secs(60 * 60);
/// Without the characters that are read as one another.
const CODE_ALPHABET: &[u8; 32] = b"23456789abcdefghijkmnpqrstuvwxyz";
const CODE_LENGTH: usize = 6;
const WAITING_LIMIT: usize = 32;

/// A project's approvals.
#[derive(Clone, Debug)]
pub struct Approvals<'a> {
    project: &'a Project,
}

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
    used_by: Option<Mark>,
}

/// An unknown program that no longer asks in this project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Approved {
    /// The program, with its subcommand if it had one.
    pub program: String,
    /// When a person approved it.
    pub at: Timestamp,
    /// The command that they approved, redacted.
    pub command: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Codes {
    codes: Vec<Code>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Programs {
    approved: Vec<Approved>,
    asked: Vec<Asked>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Asked {
    call: Mark,
    programs: Vec<String>,
}

impl Code {
    fn is_open(&self, now: Timestamp) -> bool {
        self.used_by.is_none() && now.is_near(self.at, CODE_LIFE)
    }
}

fn subject_of(call: &Call<'_>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(call.cwd.as_os_str().as_encoded_bytes()).update(b"\0");
    hasher.update(call.command.as_bytes()).finalize().to_string()
}

/// Allow once.
impl<'a> Approvals<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project }
    }

    fn codes_file(&self) -> PathBuf {
        self.project.path.join("codes.json")
    }

    /// The code for a refusal of this exact command in this directory. A retry gets the same code.
    pub fn issue(&self, call: &Call<'_>, reason: &str) -> Result<String> {
        let file = self.codes_file();
        let mut random = [0; CODE_LENGTH];
        getrandom::fill(&mut random)
            .map_err(|error| io::Error::other(error.to_string()))
            .at(&file)?;
        let mut record = Record::of(call, Source::Hook, Decision::Ask);
        record.reason = reason.into();
        let Record { command, cwd, reason, at, .. } = record.scrubbed();
        let letter = |byte| char::from(CODE_ALPHABET[usize::from(byte) % CODE_ALPHABET.len()]);
        let (code, subject) = (random.map(letter).iter().collect(), subject_of(call));
        let fresh =
            Code { code, command, cwd, reason, at, approved: false, subject, used_by: None };
        disk::update(&file, |Codes { codes }| {
            codes.retain(|code| at.is_near(code.at, CODE_LIFE));
            match codes.iter().find(|code| code.is_open(at) && code.subject == fresh.subject) {
                Some(issued) => issued.code.clone(),
                None => {
                    disk::push_bounded(codes, fresh.clone(), WAITING_LIMIT);
                    fresh.code.clone()
                }
            }
        })
    }

    /// The codes that are neither used nor expired, oldest first.
    pub fn codes(&self) -> Result<Vec<Code>> {
        let Codes { codes } = disk::load(&self.codes_file())?.unwrap_or_default();
        Ok(codes.into_iter().filter(|code| code.is_open(Timestamp::now())).collect())
    }

    /// Lets the command of `code` through once, and records who did.
    pub fn approve(&self, code: &str) -> Result<Code> {
        let now = Timestamp::now();
        let approved = disk::update(&self.codes_file(), |Codes { codes }| {
            let open = codes
                .iter_mut()
                .find(|known| known.is_open(now) && known.code.eq_ignore_ascii_case(code))?;
            (open.approved, open.at) = (true, now);
            Some(open.clone())
        })?;
        let approved = approved.ok_or_else(|| Error::UnknownCode(code.into()))?;
        self.record(Decision::Approved, &approved.command, "may run once")?;
        Ok(approved)
    }

    /// Whether an approved code is waiting for `call`. Uses nothing up.
    pub fn is_granted(&self, call: &Call<'_>) -> Result<bool> {
        let Codes { mut codes } = disk::load(&self.codes_file())?.unwrap_or_default();
        Ok(take_grant(&mut codes, &subject_of(call), call.mark()))
    }

    /// Uses up the approved code for `call`, if there is one. Of several hooks that race for it one
    /// wins, but the same call arriving through a second config gets the same answer.
    pub fn consume(&self, call: &Call<'_>) -> Result<bool> {
        let (subject, mark) = (subject_of(call), call.mark());
        disk::update(&self.codes_file(), |Codes { codes }| take_grant(codes, &subject, mark))
    }

    fn record(&self, decision: Decision, command: &str, reason: &str) -> Result<()> {
        let mut record = self.project.event(Source::Approval, decision, command);
        record.reason = reason.into();
        self.project.log().append(record).map(drop)
    }
}

fn take_grant(codes: &mut [Code], subject: &str, call: Mark) -> bool {
    codes.iter_mut().filter(|code| code.approved && code.subject == subject).any(|code| {
        if code.is_open(call.at) {
            code.used_by = Some(call);
        }
        code.used_by.is_some_and(|user| user.echoes(&call))
    })
}

/// Ask once.
impl Approvals<'_> {
    fn programs_file(&self) -> PathBuf {
        self.project.path.join("programs.json")
    }

    /// Notes an ask whose only cause was these unknown programs, each with its subcommand.
    pub fn note_ask(&self, call: &Call<'_>, programs: &[String]) -> Result<()> {
        // A name that holds a secret can be neither stored nor matched, so it goes on asking.
        let programs = programs.iter().filter(|name| redact(name) == **name).cloned().collect();
        let ask = Asked { call: call.mark(), programs };
        disk::update(&self.programs_file(), |Programs { asked, .. }| {
            asked.retain(|earlier| !earlier.call.repeats(&ask.call));
            disk::push_bounded(asked, ask.clone(), WAITING_LIMIT);
        })
    }

    /// Approves the programs of the noted ask that `call` ends, and returns them. Call it only
    /// where running the command proves that a person said yes.
    pub fn confirm(&self, call: &Call<'_>) -> Result<Vec<String>> {
        let mark = call.mark();
        let learned = disk::update(&self.programs_file(), |Programs { approved, asked }| {
            let mut learned = Vec::new();
            for program in
                asked.extract_if(.., |ask| mark.ends(&ask.call)).flat_map(|ask| ask.programs)
            {
                if approved.iter().all(|known| known.program != program) {
                    learned.push(program.clone());
                    approved.push(Approved { program, at: mark.at, command: redact(call.command) });
                }
            }
            learned
        })?;
        for program in &learned {
            self.record(Decision::Approved, program, "no longer asks in this project")?;
        }
        Ok(learned)
    }

    /// The programs that no longer ask, oldest first.
    pub fn programs(&self) -> Result<Vec<Approved>> {
        Ok(disk::load::<Programs>(&self.programs_file())?.unwrap_or_default().approved)
    }

    /// Takes back the approvals that `name` stands for: a code, a program with one subcommand, a
    /// program with all of them, or with `None` everything. Returns what was revoked.
    pub fn revoke(&self, name: Option<&str>) -> Result<Vec<String>> {
        let is_named = |known: &str| {
            name.is_none_or(|name| known == name || known.split(' ').next() == Some(name))
        };
        let mut revoked = disk::update(&self.programs_file(), |Programs { approved, .. }| {
            let gone = approved.extract_if(.., |known| is_named(&known.program));
            gone.map(|known| known.program).collect::<Vec<_>>()
        })?;
        let now = Timestamp::now();
        revoked.extend(disk::update(&self.codes_file(), |Codes { codes }| {
            let gone = codes.extract_if(.., |code| code.is_open(now) && is_named(&code.code));
            gone.map(|code| code.command).collect::<Vec<_>>()
        })?);
        for command in &revoked {
            self.record(Decision::Revoked, command, "asks again")?;
        }
        Ok(revoked)
    }
}
