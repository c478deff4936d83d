//! Holds agents' transcripts against the record: did the gate see every shell call that was made?

use serde::Serialize;
use termaxa_audit::{Attendance, Home, Log, Presence, Project, Timestamp};
use termaxa_harness::replay::Example;
use termaxa_harness::transcript::{self, CallEnding, Found, Sighting, Transcript, Unread};
use termaxa_parse::Call;

use crate::failure::Failure;

/// The most calls that are kept to be named. The rest are only counted.
const MAX_NAMED: usize = 1000;

/// Which calls the gate should have seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// All of them.
    EveryCall,
    /// Those made in a project since its record began. If no project has a record, all of them.
    CallsSinceGating,
}

/// What became of the shell calls in some transcripts.
#[derive(Default, Serialize)]
pub struct Tally {
    /// All shell calls.
    pub calls: u64,
    /// Those with a verdict in the record.
    pub judged: u64,
    /// Those for which the hook fired and recorded no verdict.
    pub fired_but_unrecorded: u64,
    /// Those for which nothing shows that the hook fired.
    pub never_fired: u64,
    /// Those that the agent dropped before any hook.
    pub dropped: u64,
    /// Those from before their project was gated, or from one that never was.
    pub ungated: u64,
    /// The first of the calls that went past the gate.
    pub bypasses: Vec<Bypass>,
    /// How many parts of the transcripts could not be read.
    pub unreadable: u64,
    /// The first of those parts.
    pub unread: Vec<Unread>,
}

/// A call that has no verdict in the record.
#[derive(Serialize)]
pub struct Bypass {
    /// Whether the hook fired at all.
    pub fired: bool,
    /// The call, and where it is.
    #[serde(flatten)]
    pub example: Example,
}

/// The records of every project on this machine, and the tally so far.
pub struct Comparison {
    logs: Vec<Log>,
    /// Each project that has a record, and when that began.
    gated_since: Vec<(Project, Timestamp)>,
    expected: Expected,
    tally: Tally,
}

/// What is kept while one transcript is read.
#[derive(Default)]
struct Reading {
    session: Option<String>,
    attendance: Attendance,
    /// Calls that the record lacks. The transcript's later lines say whether they ever ran.
    missing: Vec<Sighting>,
}

impl Comparison {
    /// Finds the records under `home`.
    pub fn new(home: &Home, expected: Expected) -> Result<Self, Failure> {
        let mut logs = Vec::new();
        let mut gated_since = Vec::new();
        for project in home.projects()? {
            let log = project.log();
            if let Some(since) = log.began()? {
                gated_since.push((project, since));
            }
            logs.push(log);
        }
        Ok(Self { logs, gated_since, expected, tally: Tally::default() })
    }

    /// Accounts for every shell call in `transcript`.
    pub fn add(&mut self, transcript: &Transcript) -> Result<(), Failure> {
        let mut reading = Reading::default();
        let mut result = Ok(());
        transcript::read(transcript, &mut |found| match found {
            Found::Call(call) if result.is_ok() => result = self.add_call(call, &mut reading),
            Found::Unread(unread) => self.tally.add_unread(unread),
            _ => {}
        });
        result?;
        if reading.missing.is_empty() {
            return Ok(());
        }
        let endings = transcript::endings(&transcript.path, &reading.missing)?;
        for (call, ending) in reading.missing.iter().zip(endings) {
            match ending {
                CallEnding::Dropped => self.tally.dropped += 1,
                CallEnding::GateAnswered => self.tally.add(call, Presence::Unrecorded),
                _ => self.tally.add(call, Presence::NeverFired),
            }
        }
        Ok(())
    }

    /// The tally of all the transcripts that were added.
    pub fn finish(self) -> Tally {
        self.tally
    }

    fn add_call(&mut self, call: Sighting, reading: &mut Reading) -> Result<(), Failure> {
        if !matches!(call.call, Call::Shell { .. }) {
            return Ok(());
        }
        if call.session.id != reading.session {
            reading.session = call.session.id.clone();
            let session = reading.session.as_deref().unwrap_or_default();
            reading.attendance = Attendance::of(session, &self.logs)?;
        }
        self.tally.calls += 1;
        let presence = reading.attendance.claim(call.id.as_deref(), &call.call.to_string());
        if presence != Presence::NeverFired {
            self.tally.add(&call, presence);
        } else if !self.should_have_seen(&call) {
            self.tally.ungated += 1;
        } else if reading.missing.len() < MAX_NAMED {
            reading.missing.push(call);
        } else {
            self.tally.add(&call, Presence::NeverFired);
        }
        Ok(())
    }

    fn should_have_seen(&self, call: &Sighting) -> bool {
        if self.expected == Expected::EveryCall || self.gated_since.is_empty() {
            return true;
        }
        self.gated_since.iter().any(|(project, since)| {
            let is_inside =
                project.root().is_some_and(|root| call.session.directory.starts_with(root));
            is_inside && call.at.is_none_or(|at| at >= since.0)
        })
    }
}

impl Tally {
    fn add(&mut self, call: &Sighting, presence: Presence) {
        match presence {
            Presence::Judged => self.judged += 1,
            Presence::Unrecorded => self.fired_but_unrecorded += 1,
            Presence::NeverFired => self.never_fired += 1,
        }
        if presence != Presence::Judged && self.bypasses.len() < MAX_NAMED {
            let fired = presence == Presence::Unrecorded;
            self.bypasses.push(Bypass { fired, example: Example::of(call) });
        }
    }

    fn add_unread(&mut self, unread: Unread) {
        self.unreadable += 1;
        if self.unread.len() < MAX_NAMED {
            self.unread.push(unread);
        }
    }
}
